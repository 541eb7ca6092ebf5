// Shows each status, and ties the parts of the page together.

/** In milliseconds: how often the page looks for new lines in where.txt, apart from each change of state. */
const RECENT_PERIOD = 10_000;

class LivePage {
  map = new LiveMap(showError);
  watch = new WatchView();
  logbook = new LogbookView(() => this.loadNews());
  buttons = new Buttons(this.map, () => this.map.loadTags());
  stream = new StatusStream((news) => this.show(news), (seconds, trouble) => this.showSilence(seconds, trouble));
  view = null;
  state = null;
  /** When the page last heard from a running service, or began to listen again. */
  knownAt = Date.now();

  constructor() {
    for (const tab of document.querySelectorAll("nav button")) {
      tab.addEventListener("click", () => this.choose(tab.dataset.view));
    }
    document.querySelector("[data-view=map]").addEventListener("click", () => this.map.loadTags());
    document.addEventListener("visibilitychange", () => this.listenIfWanted());
    setInterval(() => this.isCutOff || document.hidden || this.logbook.loadRecent(), RECENT_PERIOD);
    this.choose("map");
    this.stream.open();
  }

  get isCutOff() {
    return document.body.classList.contains("cut-off");
  }

  /**
   * An open page keeps the receiver awake, and holds one of the browser's six connections to the box. So one that is
   * out of sight lets go, unless it is to sound an alarm.
   */
  listenIfWanted() {
    const isWanted = !document.hidden || (this.watch.isWatching && this.watch.siren.isAllowed);
    if (!isWanted) return this.stream.close();
    if (this.stream.source) return;
    this.knownAt = Date.now();
    this.stream.open();
    this.loadNews();
  }

  choose(view) {
    this.view = view;
    for (const tab of document.querySelectorAll("nav button")) {
      tab.setAttribute("aria-pressed", tab.dataset.view === view);
      byId(`${tab.dataset.view}-view`).hidden = tab.dataset.view !== view;
    }
    if (view === "logbook") this.logbook.loadTrips();
  }

  loadNews() {
    this.map.loadTrack();
    if (this.view === "logbook") this.logbook.loadTrips();
  }

  show({ status, words }) {
    document.body.classList.remove("cut-off");
    showText("lost", null);
    document.title = `${words.isSounding ? "ALARM" : words.headline} · pinfix`;
    this.showState(status, words);
    this.showPlace(status, words);
    showSky(status, words);
    this.watch.show(status, words);
    this.buttons.show(status, words);
    if (status.state === "not-running") this.showBlindness(`${words.headline}.`);
    else this.knownAt = Date.now();
    const isFirst = this.state === null;
    if (status.state !== this.state) this.noteChange(status.state);
    this.map.show(status, words);
    if (isFirst) this.map.loadTags();
  }

  /** A search is followed in the sky, and its result on the map. Whoever reads the logbook is left to it. */
  noteChange(state) {
    this.state = state;
    this.logbook.loadRecent();
    if (this.view === "logbook") return;
    if (state === "searching") this.choose("sky");
    if (state === "done" || state === "tracking") this.choose("map");
  }

  showState(status, words) {
    byId("state").className = words.tone;
    // A screen reader speaks the headline whenever it is replaced.
    if (byId("headline").textContent !== words.headline) byId("headline").textContent = words.headline;
    byId("progress").textContent = words.progress ?? "";
    const troubles = words.troubles.map(({ text, isError }) => element("li", isError ? "bad" : "warning", text));
    byId("troubles").replaceChildren(...troubles);
  }

  showPlace(status, words) {
    byId("place").hidden = status.lat === undefined;
    if (status.lat === undefined) return;
    const coordinates = `${status.lat.toFixed(5)},\u00a0${status.lon.toFixed(5)}`;
    const age = element("span", "age", status.stale ? `Old fix, ${words.age}` : words.age);
    byId("place").className = status.stale ? "old" : "";
    showText("address", status.address);
    byId("facts").replaceChildren(element("span", "", dotted(coordinates, words.accuracy, words.speed)), age);
  }

  showSilence(seconds, trouble) {
    const cause = trouble ?? "No connection to the box.";
    document.body.classList.add("cut-off");
    document.title = "No connection · pinfix";
    showText("lost", `${cause} What you see is ${formatDuration(seconds)} old.`);
    this.showBlindness(cause);
  }

  showBlindness(cause) {
    this.watch.showBlindness((Date.now() - this.knownAt) / 1000, cause);
  }
}

const page = new LivePage();
