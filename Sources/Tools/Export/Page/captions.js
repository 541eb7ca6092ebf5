// Captions on the map: the length of each stay, and town names. A caption that would cover another is left out.

/** The lowest zoom levels at which a city, a town, a village and a hamlet are named. */
const TOWN_ZOOMS = [3, 6, 8, 13];
const MOST_CAPTIONS = 80;

/**
 * `shownPins` and `towns` return what is on the map now, and `isCaptioned` says which stays get a caption.
 * Returns a function that places the captions anew.
 */
function addCaptions(map, shownPins, towns, isCaptioned) {
  const layer = L.layerGroup().addTo(map);
  const boxAround = (point, width, height) =>
    L.bounds(point.subtract([width / 2, height / 2]), point.add([width / 2, height / 2]));

  function refresh() {
    layer.clearLayers();
    const view = L.bounds([0, 0], map.getSize());
    const pins = shownPins();
    const taken = pins.map(({ place, kind }) => {
      const point = map.latLngToContainerPoint(place);
      return kind === "tag" ? boxAround(point.subtract([0, 18]), 28, 30) : boxAround(point, 20, 20);
    });
    let count = 0;
    /** Puts a caption at the first of its offsets from `place` where it covers no other caption. */
    function put(place, text, className, offsetsFor) {
      const width = 8 * text.length + 8;
      const point = map.latLngToContainerPoint(place);
      if (count >= MOST_CAPTIONS || !view.contains(point)) return;
      for (const offset of offsetsFor(width)) {
        const box = boxAround(point.add(offset), width, 18);
        if (!view.contains(box) || taken.some((other) => other.overlaps(box))) continue;
        const icon = L.divIcon({
          className: `caption ${className}`, iconSize: [0, 0], iconAnchor: [-offset[0], -offset[1]],
          html: element("span", "", text),
        });
        layer.addLayer(L.marker(place, { icon, interactive: false, keyboard: false, zIndexOffset: -1000 }));
        taken.push(box);
        count++;
        return;
      }
    }
    const stays = pins.filter((pin) => pin.seconds >= 0 && isCaptioned(pin));
    for (const stay of stays.sort((first, second) => second.seconds - first.seconds)) {
      put(stay.place, formatDuration(stay.seconds), "stay",
        (width) => [[width / 2 + 11, 0], [-width / 2 - 11, 0], [0, 21], [0, -21]]);
    }
    const named = towns().filter(({ rank }) => map.getZoom() >= TOWN_ZOOMS[rank]);
    for (const town of named.sort((first, second) => first.rank - second.rank)) {
      put(town.place, town.name, `town rank-${town.rank}`, () => [[0, 0], [0, -22], [0, 22], [0, -34], [0, 34]]);
    }
  }

  refresh();
  map.on("moveend", refresh);
  return refresh;
}
