// The list beside the map: places with names, and then the days, each of which opens to show its entries.

const LIST_PAGE = 100;
/** If the days have no more entries than this in all, every day starts open. Otherwise only the newest does. */
const MOST_OPEN_ENTRIES = 30;
/** More tags and regions than this are folded under one row, so that they do not push the days out of sight. */
const MOST_LOOSE_PLACES = 8;

/** It shows LIST_PAGE more rows each time that the user asks for more. */
class SideList {
  rows = new Map();
  limit = LIST_PAGE;
  chosen = null;

  /** `last` and the `places` head the list. `onChoose` is called with one of them, with a day or with an entry. */
  constructor(last, places, days, clock, onChoose) {
    Object.assign(this, { clock, onChoose });
    const isFolded = places.length > MOST_LOOSE_PLACES && days.length > 0;
    this.top = [...last, ...(isFolded ? [{ kind: "folder", entries: places }] : places), ...days];
    const entryCount = days.reduce((sum, day) => sum + day.entries.length, 0);
    this.open = new Set(entryCount <= MOST_OPEN_ENTRIES ? days : days.slice(0, 1));
    this.filter = document.getElementById("filter");
    this.filter.hidden = places.length + entryCount <= 8;
    this.filter.addEventListener("input", () => this.show(LIST_PAGE));
    document.getElementById("more").addEventListener("click", () => this.show(this.limit + LIST_PAGE));
    this.show(LIST_PAGE);
  }

  /** The items that the search field and the open rows leave in the list. */
  items() {
    const query = this.filter.value.trim().toLowerCase();
    if (!query) return this.top.flatMap((item) => (this.open.has(item) ? [item, ...item.entries] : [item]));
    const matches = (item) => this.searchText(item).includes(query);
    return this.top.flatMap((item) => {
      const entries = item.entries ?? [];
      if (matches(item)) return [item, ...entries];
      const found = entries.filter(matches);
      return found.length > 0 ? [item, ...found] : [];
    });
  }

  searchText(item) {
    const numbers = item.time === undefined ? "" : this.clock.formatNumbers(item.time);
    item.searchText ??= [...linesOf(item, this.clock), item.note, item.category, numbers].join(" ").toLowerCase();
    return item.searchText;
  }

  show(limit) {
    const items = this.items();
    this.limit = limit;
    this.rows = new Map(items.slice(0, limit).map((item) => [item, this.makeRow(item)]));
    document.getElementById("pins").replaceChildren(...[...this.rows.values()].map((row) => element("li", "", row)));
    document.getElementById("more").hidden = items.length <= limit;
    this.rows.get(this.chosen)?.setAttribute("aria-current", "true");
  }

  makeRow(item) {
    const [title, ...details] = linesOf(item, this.clock).filter(Boolean);
    const row = button("", () => this.choose(item));
    row.className = `row ${item.kind}${item.parent ? " entry" : ""}`;
    if (item.entries?.length > 0) row.setAttribute("aria-expanded", this.open.has(item));
    row.append(
      element("span", `swatch ${item.last ? "last" : item.kind}`),
      element("span", "words", element("strong", "", title), ...details.map((line) => element("span", "", line))));
    return row;
  }

  /** A click opens a day or the folder, and another closes it. An open day that is not yet chosen stays open. */
  choose(item) {
    if (item.entries) {
      const closes = this.open.has(item) && (item.kind === "folder" || item === this.chosen);
      if (closes) this.open.delete(item);
      else this.open.add(item);
      this.show(this.limit);
      this.rows.get(item)?.focus({ preventScroll: true });
    }
    if (item.kind !== "folder") this.onChoose(item);
  }

  /** Marks the chosen item and scrolls to it, opening the row that holds it. With null, no item is marked. */
  mark(item) {
    this.rows.get(this.chosen)?.removeAttribute("aria-current");
    this.chosen = item;
    const holder = !this.rows.has(item) && this.top.find(({ entries }) => entries?.includes(item));
    if (holder) {
      this.open.add(holder);
      this.show(Math.max(this.limit, this.items().indexOf(item) + 1));
    }
    this.rows.get(item)?.setAttribute("aria-current", "true");
    this.rows.get(item)?.scrollIntoView({ block: "nearest" });
  }
}
