// Builds elements, and words times and places. Text reaches the page only as text nodes, never as markup.
//
// Distances and speeds come already worded, in the user's units, so they read as they do in `pinfix trips`.

const SECONDS_PER_DAY = 86400;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, action) {
  const made = element("button", "", label);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** Joins the parts that are not empty. */
function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** "1 trip" or "1,200 trips". It is empty for none. */
function counted(number, noun, plural = `${noun}s`) {
  return number > 0 ? `${number.toLocaleString("en")}\u00a0${number === 1 ? noun : plural}` : "";
}

function formatDuration(seconds) {
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  const parts = hours >= 48 ? [[Math.floor(hours / 24), "d"], [hours % 24, "h"]]
    : [[Math.floor(minutes / 60), "h"], [minutes % 60, "min"]];
  return parts.filter(([number]) => number > 0).flat().join(" ") || `${seconds} s`;
}

function formatPlace(place, separator) {
  const { lat, lng } = place.wrap();
  return Math.min(Math.max(lat, -90), 90).toFixed(7) + separator + lng.toFixed(7);
}

/**
 * Words times as the box's clock showed them, whatever the browser's time zone is.
 *
 * A time is in seconds since 1970. A log with no date gives seconds since midnight in UTC instead.
 * A day is a count of local days since 1970, or null if there is no date.
 */
class BoxClock {
  /** `offsets` lists, in order, each `time` from which local time is `offset` seconds ahead of UTC. */
  constructor(offsets) {
    this.offsets = offsets;
  }

  hasDate(time) {
    return time < 0 || time > SECONDS_PER_DAY;
  }

  offsetAt(time) {
    if (!this.hasDate(time)) return 0;
    let index = this.offsets.length - 1;
    while (index > 0 && this.offsets[index].time > time) index--;
    return this.offsets[index]?.offset ?? 0;
  }

  dayOf(time) {
    return this.hasDate(time) ? Math.floor((time + this.offsetAt(time)) / SECONDS_PER_DAY) : null;
  }

  /** "Fri 25 Dec 2026". */
  formatDay(day) {
    if (day === null) return "No date";
    const date = new Date(day * SECONDS_PER_DAY * 1000);
    return `${WEEKDAYS[date.getUTCDay()]} ${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
  }

  /** "Fri 25 Dec 2026" for one day, and "18 Oct to 2 Nov 2026" for several. */
  formatDays(first, last) {
    if (first === last) return this.formatDay(first);
    const [start, end] = [first, last].map((day) => this.formatDay(day).split(" ").slice(1));
    if (start[2] === end[2]) start.pop();
    return `${start.join(" ")} to ${end.join(" ")}`;
  }

  /** "2026-12-25 09:13:05". */
  formatNumbers(time) {
    return new Date((time + this.offsetAt(time)) * 1000).toISOString().slice(0, -".000Z".length).replace("T", " ");
  }

  /** "09:13". */
  formatMinute(time) {
    return this.formatNumbers(time).slice(-8, -3);
  }

  /** "Fri 25 Dec 2026 09:13:05". */
  formatMoment(time) {
    const reading = this.formatNumbers(time).slice(-8);
    return this.hasDate(time) ? `${this.formatDay(this.dayOf(time))} ${reading}` : `${reading} UTC`;
  }

  /** "09:13 to 09:40", or "from 09:13" with no end. The end has its day only if that differs from the start's. */
  formatSpan(start, end) {
    if (end === undefined) return `from ${this.formatMinute(start)}`;
    const endDay = this.dayOf(end) === this.dayOf(start) ? "" : `${this.formatDay(this.dayOf(end))} `;
    return `${this.formatMinute(start)} to ${endDay}${this.formatMinute(end)}`;
  }

  /** "UTC+1, UTC+2": each offset that the page's times have. */
  formatZones() {
    const names = this.offsets.map(({ offset }) => {
      const minutes = Math.round(Math.abs(offset) / 60);
      const rest = minutes % 60 ? `:${String(minutes % 60).padStart(2, "0")}` : "";
      return offset ? `UTC${offset < 0 ? "−" : "+"}${Math.floor(minutes / 60)}${rest}` : "UTC";
    });
    return [...new Set(names)].join(", ");
  }
}
