// The logbook: the last lines of where.txt, the trips by day, and the downloads.

class LogbookView {
  recentText = null;

  /** `onNews` is called when where.txt has a new line, which means that the journal has news too. */
  constructor(onNews) {
    this.onNews = onNews;
    byId("span").addEventListener("change", () => this.loadTrips());
    byId("span").addEventListener("submit", (event) => event.preventDefault());
  }

  async loadRecent() {
    const text = await ask(addressOf("where.txt")).then((response) => response.text(), () => null);
    if (text === null || text === this.recentText) return;
    const lines = text.split("\n").filter(Boolean).reverse();
    byId("recent").replaceChildren(...(lines.length > 0 ? lines.map(rowOfLine) : [element("li", "note", "Nothing yet.")]));
    if (this.recentText !== null) this.onNews();
    this.recentText = text;
  }

  /** With no date chosen, the box chooses the last seven days. The phone's own date may not be the box's. */
  async loadTrips() {
    this.aimDownloads();
    try {
      const part = await load("trips.json", this.span);
      if (!part) return;
      if (part.since) byId("since").value = part.since;
      this.aimDownloads();
      this.showDays(part);
    } catch (error) {
      byId("days").replaceChildren(element("p", "warning", error.message));
    }
  }

  get span() {
    return [...new FormData(byId("span"))].filter(([, date]) => date);
  }

  aimDownloads() {
    for (const link of byId("downloads").children) link.href = addressOf(link.pathname, this.span);
  }

  showDays({ trips, totals, offsets }) {
    const clock = new BoxClock(offsets);
    const days = sortIntoDays(trips, [], totals, clock).map((day, index) => {
      const [date, total] = linesOf(day, clock);
      const rows = day.entries.map((trip) => {
        const [title, ...details] = linesOf(trip, clock).filter(Boolean);
        return element("li", "", element("strong", "", title), ...details.map((line) => element("span", "", line)));
      });
      const heading = element("summary", "", element("strong", "", date), element("span", "", total));
      return Object.assign(element("details", "", heading, element("ul", "", ...rows)), { open: index === 0 });
    });
    byId("days").replaceChildren(...(days.length > 0 ? days : [element("p", "note", "There is no trip in these days.")]));
  }
}

/** Two spaces part a line's time from the rest. */
function rowOfLine(line) {
  const [time, ...rest] = line.split("  ");
  return element("li", "", element("span", "", time), element("div", "", dotted(...rest)));
}
