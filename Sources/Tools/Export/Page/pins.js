// Pins, their callouts and the list. Words from the journal reach the page only as text nodes, never as markup.

const MOST_MARKERS = 300;
const LIST_PAGE = 100;
const KIND_NAMES = { fix: "Fix", visit: "Visit", position: "Position", tag: "Tag", region: "Region" };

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

function formatTime(time) {
  return time ? time.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC") : "";
}

function formatLength(metres) {
  return metres < 1000 ? `${Number(metres.toFixed(1))} m` : `${Number((metres / 1000).toFixed(1)).toLocaleString("en")} km`;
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

function titleOf(pin) {
  if (pin.number) return pin.last ? `Fix ${pin.number}, the last position` : `Fix ${pin.number}`;
  if (pin.kind === "visit" && pin.seconds >= 0) return `Visit of ${formatDuration(pin.seconds)}`;
  return pin.name ?? (pin.last ? "Last position" : KIND_NAMES[pin.kind]);
}

function detailsOf(pin) {
  if (pin.kind === "region") return `Radius ${formatLength(pin.radius)}`;
  const accuracy = pin.accuracy === undefined ? "" : `±${formatLength(pin.accuracy)}`;
  return [formatTime(pin.time), accuracy].filter(Boolean).join(" · ");
}

function callout(pin) {
  const line = (text, className = "faint") => text && element("p", className, text);
  const motion = [
    pin.heading !== undefined && `Heading ${Math.round(pin.heading) % 360}°`,
    pin.speed > 0 && `${(pin.speed * 3.6).toFixed(1)} km/h`,
  ];
  return element("div", "callout",
    element("h2", "", titleOf(pin)),
    line(pin.address, ""),
    line(pin.note, ""),
    line(pin.category && `Category: ${pin.category}`),
    line(detailsOf(pin)),
    line(pin.departure && `until ${formatTime(pin.departure)}`),
    line(motion.filter(Boolean).join(" · ")),
    line(formatPlace(pin.place, ", ")),
    pin.movedTo ? moveOffer(pin) : line(pin.commandStart && "Drag the pin to correct it."));
}

/** The page cannot write to the journal, so for a dragged tag it shows the `pinfix tag` command that moves it. */
function moveOffer(pin) {
  const command = element("code", "", pin.commandStart + formatPlace(pin.movedTo, ",") + pin.commandEnd);
  const copy = button("Copy", () => {
    getSelection().selectAllChildren(command);
    // Unlike navigator.clipboard, this also works in a page that a board serves over plain HTTP.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
  const undo = button("Undo", (event) => {
    event.stopPropagation();
    pin.movedTo = null;
    pin.marker.setLatLng(pin.place).getElement().classList.remove("moved");
    pin.marker.closePopup();
  });
  return element("div", "move",
    element("p", "", `Moved to ${formatPlace(pin.movedTo, ", ")}`),
    element("p", "faint", "To store this, run:"), command, copy, undo);
}

function iconOf(pin) {
  if (pin.kind === "tag") {
    return L.divIcon({ className: "pin tag", iconSize: [30, 30], iconAnchor: [15, 34], popupAnchor: [0, -28] });
  }
  const height = pin.number ? 24 : pin.last ? 22 : 18;
  const width = pin.number ? Math.max(height, 10 + 7 * String(pin.number).length) : height;
  const cone = pin.last && pin.heading !== undefined && element("div", "heading");
  if (cone) cone.style.transform = `rotate(${pin.heading}deg)`;
  const className = `pin dot ${pin.last ? "last" : pin.kind} ${pin.number ? "numbered" : ""}`;
  return L.divIcon({ className, iconSize: [width, height], html: element("div", "", cone, pin.number) });
}

function popupOptions(map) {
  return { maxWidth: 320, maxHeight: Math.max(map.getSize().y - 110, 100), autoPanPadding: [12, 12] };
}

function circle(place, radius, className, options) {
  return L.circle(place, { radius, className: `area ${className}`, weight: 1.5, interactive: false, ...options });
}

/** Shows the pins as markers. With more than MOST_MARKERS, it shows only the newest pin at each spot in view. */
class Markers {
  shown = new Set();
  selected = null;

  constructor(map, pins, onSelect) {
    Object.assign(this, { map, pins, onSelect });
    this.refresh();
    if (pins.length > MOST_MARKERS) map.on("moveend", () => this.refresh());
  }

  refresh() {
    const wanted = new Set(this.pins.length > MOST_MARKERS ? this.thinned() : this.pins);
    for (const pin of this.shown) {
      if (wanted.has(pin) || pin === this.selected || pin.movedTo) continue;
      pin.marker.remove();
      pin.marker = null;
      this.shown.delete(pin);
    }
    for (const pin of wanted) this.show(pin);
  }

  thinned() {
    const view = this.map.getBounds().pad(0.1);
    const { x: width, y: height } = this.map.getSize();
    const spacing = Math.max(24, 1.2 * Math.sqrt((width * height) / MOST_MARKERS));
    const spots = new Map();
    for (const pin of this.pins) {
      if (!view.contains(pin.place)) continue;
      const { x, y } = this.map.project(pin.place).divideBy(spacing).floor();
      const spot = `${x} ${y} ${pin.kind === "tag"}`;
      if (!spots.has(spot)) spots.set(spot, pin);
    }
    return spots.values();
  }

  show(pin) {
    if (this.shown.has(pin)) return;
    this.shown.add(pin);
    const draggable = Boolean(pin.commandStart);
    const zIndexOffset = draggable ? 2000 : pin.last ? 1000 : 0;
    const marker = L.marker(pin.place, { icon: iconOf(pin), title: titleOf(pin), draggable, autoPan: true, zIndexOffset });
    const accuracy = !pin.last && pin.accuracy > 0 && circle(pin.place, pin.accuracy, pin.kind, { fillOpacity: 0.1 });
    pin.marker = marker.bindPopup(() => callout(pin), popupOptions(this.map)).addTo(this.map);
    marker.on("popupopen", () => {
      this.selected = pin;
      if (accuracy) accuracy.addTo(this.map);
      this.onSelect(pin);
    });
    marker.on("popupclose", () => accuracy && accuracy.remove());
    marker.on("dragend", () => {
      pin.movedTo = marker.getLatLng();
      marker.getElement().classList.add("moved");
      // The click that ends a quick drag lands on the map, and would close the callout again.
      setTimeout(() => marker.openPopup());
    });
  }

  jumpTo(pin) {
    this.map.closePopup();
    this.map.setView(pin.movedTo ?? pin.place, Math.max(this.map.getZoom(), 17), { animate: false });
    this.show(pin);
    pin.marker.openPopup();
  }
}

/** The list of pins beside the map. It shows LIST_PAGE more rows each time that the user asks for more. */
class PinList {
  rows = new Map();

  constructor(pins, onChoose) {
    Object.assign(this, { pins, onChoose });
    const filter = document.getElementById("filter");
    filter.hidden = pins.length <= 8;
    filter.addEventListener("input", () => this.search(filter.value));
    document.getElementById("more").addEventListener("click", () => this.extend());
    this.search("");
  }

  search(query) {
    const words = query.trim().toLowerCase();
    const textOf = (pin) => [titleOf(pin), pin.address, pin.note, pin.category, pin.time].join(" ").toLowerCase();
    this.matches = words ? this.pins.filter((pin) => textOf(pin).includes(words)) : this.pins;
    this.rows.clear();
    document.getElementById("pins").replaceChildren();
    this.extend();
  }

  extend() {
    for (const pin of this.matches.slice(this.rows.size, this.rows.size + LIST_PAGE)) {
      const row = button("", () => this.onChoose(pin));
      row.append(
        element("span", `swatch ${pin.last ? "last" : pin.kind}`),
        element("span", "words",
          element("strong", "", titleOf(pin)),
          pin.address && element("span", "", pin.address),
          element("span", "", detailsOf(pin))));
      this.rows.set(pin, row);
      document.getElementById("pins").append(element("li", "", row));
    }
    document.getElementById("more").hidden = this.rows.size === this.matches.length;
  }

  mark(pin) {
    document.querySelector("#pins [aria-current]")?.removeAttribute("aria-current");
    this.rows.get(pin)?.setAttribute("aria-current", "true");
    this.rows.get(pin)?.scrollIntoView({ block: "nearest" });
  }
}
