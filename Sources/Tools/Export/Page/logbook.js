// Sorts the trips, stops, visits and fixes into local days. Every distance and total comes from pinfix.

/** Whether a visit or a position lies within a stop. A stop whose end is not known is compared by its start. */
function isDuring(stop, pin) {
  // A trip's times and a visit's can differ by this many seconds.
  const slack = 60;
  return pin.time <= (stop.end ?? stop.time) + slack && (pin.end ?? pin.time) >= stop.time - slack;
}

/**
 * Leaves one pin for each stay. A stop between two trips replaces the visits and lone positions within it, since its
 * times fit those of the trips. Where a stop's end is not known, its visit is kept instead.
 */
function withoutDoubledStays(pins) {
  const others = pins.filter((pin) => pin.kind === "visit" || (pin.kind === "position" && !pin.last));
  const doubled = new Set();
  for (const stop of pins.filter((pin) => pin.kind === "stop")) {
    for (const other of others.filter((pin) => isDuring(stop, pin))) {
      doubled.add(stop.end === undefined && other.kind === "visit" ? stop : other);
    }
  }
  return pins.filter((pin) => !doubled.has(pin));
}

/**
 * Returns the days that have a position or an entry, newest first. Each has its `entries` in the order of time.
 * `totals` are those of the days on which a trip began.
 */
function sortIntoDays(entries, tracks, totals, clock) {
  const days = new Map();
  function dayAt(time) {
    const day = clock.dayOf(time);
    if (!days.has(day)) days.set(day, { kind: "day", day, entries: [], time, end: time });
    const found = days.get(day);
    found.time = Math.min(found.time, time);
    found.end = Math.max(found.end, time);
    return found;
  }
  for (const track of tracks) for (const [, , time] of track) dayAt(time);
  // A fix comes before the trip that starts from it.
  const inOrder = (first, second) => first.time - second.time || (first.kind === "trip") - (second.kind === "trip");
  for (const entry of entries.slice().sort(inOrder)) {
    const day = dayAt(entry.time);
    day.entries.push(entry);
    entry.parent = day;
    // A trip that passes midnight belongs, whole, to the day on which it began.
    if (entry.kind === "trip") day.end = Math.max(day.end, entry.end);
  }
  const totalsByDay = new Map(totals.map((total) => [total.day ?? null, total]));
  for (const day of days.values()) day.total = totalsByDay.get(day.day);
  return [...days.values()].sort((first, second) => second.time - first.time);
}

/** The parts of the tracks that lie within a span of time. */
function tracksDuring(tracks, start, end) {
  // A span with no date that ends before it starts has passed midnight.
  const isWithin = start <= end ? ([, , time]) => time >= start && time <= end
    : ([, , time]) => time >= start || time <= end;
  return tracks.map((track) => track.filter(isWithin)).filter((part) => part.length > 0);
}

/** The straight lines that join a trip's ends and the parts of its track, where the route is not known. */
function gapsOf(trip, parts) {
  const gaps = [];
  let last = trip.place;
  for (const part of parts) {
    gaps.push([last, L.latLng(part[0][0], part[0][1])]);
    last = L.latLng(part[part.length - 1][0], part[part.length - 1][1]);
  }
  return [...gaps, [last, trip.endPlace]];
}

/** Returns the lines of an item's row: a title, and then lines of detail. */
function linesOf(item, clock) {
  const count = (kind) => item.entries.filter((entry) => entry.kind === kind).length;
  switch (item.kind) {
    case "folder":
      return [dotted(counted(count("tag"), "tag"), counted(count("region"), "region"))];
    case "day": {
      const trips = item.total ? dotted(counted(item.total.trips, "trip"), item.total.distance) : "No trip";
      return [clock.formatDay(item.day), dotted(trips, counted(count("fix"), "fix", "fixes"))];
    }
    case "trip":
      return [dotted(clock.formatSpan(item.time, item.end), item.distance), item.route, item.caveats];
    case "stop":
    case "visit":
      return [dotted(titleOf(item), clock.formatSpan(item.time, item.end)), dotted(item.region, item.address)];
    default:
      if (!item.parent) return [titleOf(item), item.address, detailsOf(item, clock)];
      return [dotted(clock.formatMinute(item.time), titleOf(item), item.accuracyText), item.address];
  }
}
