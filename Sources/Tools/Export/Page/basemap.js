// The map itself, with its streets and its controls. The exported page and the live page both begin with this.

/** A single place is shown with the streets around it. */
const PLACE_ZOOM = 17;
const OSM_CREDIT = `© ${link("https://www.openstreetmap.org/copyright", "OpenStreetMap")} contributors`;
const TOWNS_CREDIT = `Towns: ${link("https://www.geonames.org", "GeoNames")}`;

function link(address, text) {
  return `<a href="${address}" rel="noreferrer">${text}</a>`;
}

function makeMap(id) {
  const map = L.map(id, { minZoom: 1, maxZoom: MAX_ZOOM, fadeAnimation: false, zoomControl: false, tap: false });
  L.control.zoom({ position: "bottomright" }).addTo(map);
  map.attributionControl.setPrefix(link("https://leafletjs.com", "Leaflet"));
  return map;
}

/** Canvas tiles keep the colours that they were drawn in, so they must be drawn again when the page turns dark. */
function onColourChange(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}

/** Shifts a longitude by 360° if that is nearer to `middle`, so that a trip across 180° stays in one piece. */
function longitudeNear(middle, longitude) {
  return longitude + 360 * Math.round((middle - longitude) / 360);
}

function placeNear(middle, latitude, longitude) {
  return L.latLng(latitude, longitudeNear(middle, longitude));
}

/** Unpacks a line. Each row is the difference from the row before: north and east in 1e-7 degrees, then any seconds. */
function unpack(numbers, columns, middle) {
  const sums = [0, 0, 0];
  const points = [];
  for (let index = 0; index < numbers.length; index += columns) {
    for (let column = 0; column < columns; column++) sums[column] += numbers[index + column];
    points.push([sums[0] / 1e7, longitudeNear(middle, sums[1] / 1e7), sums[2]]);
  }
  return points;
}

class StreetView {
  lines = new Lines();

  constructor(map) {
    this.layer = canvasLayer((context, tile) => {
      const streets = this.lines.within(tile);
      drawStreets(context, tile, streets);
      drawNames(context, tile, streets);
    }, 2).addTo(map);
    onColourChange(() => this.layer.redraw());
  }

  /** Replaces the streets. `middle` is the longitude around which they lie. */
  show(streets, middle) {
    this.lines = new Lines();
    for (const { name, rank, line } of streets) this.lines.add(unpack(line, 2, middle), { name, rank });
    this.layer.redraw();
  }
}

/** A scale bar in `units.long`, or close up in `units.short`. Each has a `symbol`, and a `size` in metres. */
function addScale(map, units) {
  const widest = 100;
  const bar = element("div", "leaflet-control-scale-line");
  function refresh() {
    const middle = map.getSize().y / 2;
    const metres = map.distance(map.containerPointToLatLng([0, middle]), map.containerPointToLatLng([widest, middle]));
    const unit = metres >= units.long.size ? units.long : units.short;
    const most = metres / unit.size;
    const power = 10 ** Math.floor(Math.log10(most));
    const length = power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
    bar.style.width = `${Math.round((widest * length) / most)}px`;
    bar.textContent = `${length} ${unit.symbol}`;
  }
  const control = L.control({ position: "bottomleft" });
  control.onAdd = () => bar;
  control.addTo(map);
  map.on("moveend", refresh);
  refresh();
}
