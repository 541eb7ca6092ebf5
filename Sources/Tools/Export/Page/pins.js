// Pins and their callouts.

const MOST_MARKERS = 300;
const KIND_NAMES = { fix: "Fix", stop: "Stop", visit: "Visit", position: "Position", tag: "Tag", region: "Region" };

function titleOf(pin) {
  if (pin.number) return pin.last ? `Fix ${pin.number}, the last position` : `Fix ${pin.number}`;
  if (pin.seconds >= 0) return `${KIND_NAMES[pin.kind]} of ${formatDuration(pin.seconds)}`;
  return pin.name ?? (pin.last ? "Last position" : KIND_NAMES[pin.kind]);
}

function detailsOf(pin, clock) {
  if (pin.kind === "region") return `Radius ${pin.radiusText}`;
  return dotted(clock.formatMoment(pin.time), pin.accuracyText);
}

function callout(pin, clock) {
  const line = (text, className = "faint") => text && element("p", className, text);
  const heading = pin.heading !== undefined && `Heading ${Math.round(pin.heading) % 360}°`;
  return element("div", "callout",
    element("h2", "", titleOf(pin)),
    line(dotted(pin.region, pin.address), ""),
    line(pin.note, ""),
    line(pin.category && `Category: ${pin.category}`),
    line(detailsOf(pin, clock)),
    line(pin.end !== undefined && `until ${clock.formatMoment(pin.end)}`),
    line(pin.clockUnset && "The clock was not set."),
    line(dotted(heading, pin.speedText)),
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
  const height = pin.number ? 24 : pin.last ? 22 : 14;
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
  isFaded = () => false;

  constructor(map, pins, clock, onSelect) {
    Object.assign(this, { map, pins, clock, onSelect });
    this.refresh();
    map.on("moveend", () => this.pins.length > MOST_MARKERS && this.refresh());
  }

  replace(pins) {
    this.pins = pins;
    if (!pins.includes(this.selected)) this.selected = null;
    this.refresh();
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

  /** Fades the pins for which `isFaded` returns true. The others go before them where pins are thinned. */
  fade(isFaded) {
    this.isFaded = isFaded;
    this.refresh();
    for (const pin of this.shown) this.restyle(pin);
  }

  restyle(pin) {
    pin.marker.getElement().classList.toggle("faded", this.isFaded(pin));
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
      if (!spots.has(spot) || (this.isFaded(spots.get(spot)) && !this.isFaded(pin))) spots.set(spot, pin);
    }
    return spots.values();
  }

  show(pin) {
    if (this.shown.has(pin)) return;
    this.shown.add(pin);
    const draggable = Boolean(pin.commandStart);
    const zIndexOffset = draggable ? 2000 : pin.last ? 1000 : 0;
    const options = { icon: iconOf(pin), title: titleOf(pin), draggable, autoPan: true, zIndexOffset };
    const marker = L.marker(pin.place, options);
    const accuracy = !pin.last && pin.accuracy > 0 && circle(pin.place, pin.accuracy, pin.kind, { fillOpacity: 0.1 });
    pin.marker = marker.bindPopup(() => callout(pin, this.clock), popupOptions(this.map)).addTo(this.map);
    this.restyle(pin);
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

  open(pin) {
    this.show(pin);
    pin.marker.openPopup();
  }
}
