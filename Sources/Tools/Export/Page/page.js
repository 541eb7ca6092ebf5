// Reads the data that `pinfix map` put in the page, and builds the map and the list from it.

const data = JSON.parse(document.getElementById("data").textContent);
const map = L.map("map", { minZoom: 1, maxZoom: 20, fadeAnimation: false, zoomControl: false, tap: false });
const bounds = L.latLngBounds([]);

/** Shifts a longitude by 360° if that is nearer to the data, so that a trip across 180° stays in one piece. */
function nearData(longitude) {
  return longitude + 360 * Math.round((data.longitude - longitude) / 360);
}

/** Unpacks a line. Each row is the difference from the row before: north and east in 1e-7 degrees, then any seconds. */
function unpack(numbers, columns) {
  const sums = [0, 0, 0];
  const points = [];
  for (let index = 0; index < numbers.length; index += columns) {
    for (let column = 0; column < columns; column++) sums[column] += numbers[index + column];
    points.push([sums[0] / 1e7, nearData(sums[1] / 1e7), sums[2]]);
  }
  return points;
}

function link(address, text) {
  return `<a href="${address}" rel="noreferrer">${text}</a>`;
}

function addLayers(tracks) {
  const osmCredit = `© ${link("https://www.openstreetmap.org/copyright", "OpenStreetMap")} contributors`;
  const streetLines = new Lines();
  for (const { name, rank, line } of data.streets) streetLines.add(unpack(line, 2), { name, rank });
  const trackLines = new Lines();
  for (const track of tracks) trackLines.add(track);

  const drawn = canvasLayer((context, tile) => {
    const streets = streetLines.within(tile);
    drawStreets(context, tile, streets);
    drawNames(context, tile, streets);
    drawTracks(context, tile, trackLines);
  }).addTo(map);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawn.redraw());

  L.control.zoom({ position: "bottomright" }).addTo(map);
  L.control.scale({ imperial: false }).addTo(map);
  map.attributionControl.setPrefix(link("https://leafletjs.com", "Leaflet"));
  if (data.streets.length || (data.towns.length && !data.hasBuiltInTowns) ||
    data.pins.some((pin) => pin.address && pin.match !== "town")) {
    map.attributionControl.addAttribution(osmCredit);
  }
  if (data.hasBuiltInTowns || data.pins.some((pin) => pin.match === "town")) {
    map.attributionControl.addAttribution(`Towns: ${link("https://www.geonames.org", "GeoNames")}`);
  }
}

function addPins() {
  const newestFirst = data.pins.slice().reverse();
  const pins = [
    ...newestFirst.filter((pin) => pin.last),
    ...newestFirst.filter((pin) => pin.kind === "tag"),
    ...newestFirst.filter((pin) => pin.kind !== "tag" && !pin.last),
  ];
  const areas = new Map(data.regions.map((region) =>
    [region, circle(region.place, region.radius, "region", { dashArray: "5 5", fillOpacity: 0.08 }).addTo(map)]));
  if (pins[0]?.last && pins[0].accuracy > 0) {
    circle(pins[0].place, pins[0].accuracy, "last", { weight: 1, fillOpacity: 0.15 }).addTo(map);
  }
  const list = new PinList([...pins, ...data.regions], (pin) => {
    if (!areas.has(pin)) return markers.jumpTo(pin);
    map.fitBounds(areas.get(pin).getBounds(), { animate: false, padding: [30, 30] });
    list.mark(pin);
    map.openPopup(callout(pin), pin.place, popupOptions(map));
  });
  const markers = new Markers(map, pins, (pin) => list.mark(pin));
  addCaptions(map, markers, data.towns);
}

/** For a click that hits no pin, describes the nearest point of a track, or else the smallest region there. */
function describeClick({ latlng }, tracks) {
  const narrowing = Math.cos((latlng.lat * Math.PI) / 180);
  let reach = (14 * 360 * narrowing) / (256 * 2 ** map.getZoom());
  let found = null;
  for (const track of tracks) {
    for (const [latitude, longitude, seconds] of track) {
      const distance = Math.hypot(latitude - latlng.lat, (longitude - latlng.lng) * narrowing);
      if (distance >= reach) continue;
      reach = distance;
      // In a log without dates, times are seconds since midnight. Show only the time of day for those.
      const time = new Date(seconds * 1000).toISOString().slice(seconds >= 0 && seconds <= 86400 ? 11 : 0);
      found = { kind: "position", place: L.latLng(latitude, longitude), time };
    }
  }
  const around = data.regions.filter((region) => region.place.distanceTo(latlng) <= region.radius);
  const region = around.sort((first, second) => first.radius - second.radius)[0];
  if (found || region) map.openPopup(callout(found ?? region), found?.place ?? latlng, popupOptions(map));
}

function summarize(tracks) {
  const count = (number, noun, plural = `${noun}s`) => number && `${number.toLocaleString("en")}\u00a0${number === 1 ? noun : plural}`;
  const ofKind = (kind) => data.pins.filter((pin) => pin.kind === kind).length;
  const counts = [
    data.metres > 0 && formatLength(Math.round(data.metres)),
    count(tracks.reduce((sum, track) => sum + track.length, 0), "position"),
    count(ofKind("fix"), "fix", "fixes"),
    count(ofKind("visit"), "visit"),
    count(ofKind("tag"), "tag"),
  ].filter(Boolean);
  const days = [...new Set([data.firstDay, data.lastDay])].filter(Boolean).join(" to ");
  document.title = `${data.title} · pinfix`;
  document.getElementById("title").textContent = days || data.title;
  document.getElementById("summary").textContent = counts.join(" · ") || "No positions yet";
  Object.assign(document.getElementById("notice"), { textContent: data.notice ?? "", hidden: !data.notice });
}

function fit() {
  map.closePopup();
  if (bounds.isValid()) map.fitBounds(bounds, { padding: [44, 44], maxZoom: 17, animate: false });
  else map.fitWorld();
}

function start() {
  const tracks = data.tracks.map((numbers) => unpack(numbers, 3));
  for (const pin of [...data.pins, ...data.regions, ...data.towns]) pin.place = L.latLng(pin.lat, nearData(pin.lon));
  data.pins.filter((pin) => pin.kind === "fix").forEach((pin, index) => (pin.number = index + 1));
  for (const pin of data.pins) bounds.extend(pin.place);
  for (const track of tracks) for (const point of track) bounds.extend(L.latLng(point[0], point[1]));
  // Fit the view to the regions only if there is nothing else. A distant region would shrink the trip to a dot.
  if (!bounds.isValid()) for (const region of data.regions) bounds.extend(region.place.toBounds(2 * region.radius));
  summarize(tracks);
  fit();
  addLayers(tracks);
  addPins();
  let closedCallout = false;
  map.on("preclick", () => (closedCallout = Boolean(document.querySelector(".leaflet-popup"))));
  map.on("click", (event) => closedCallout || describeClick(event, tracks));
  document.getElementById("fit").addEventListener("click", fit);
}

start();
