// Draws the tracks, and shows the chosen day, trip or stop in front of them.

class TrackView {
  chosen = new Lines();

  constructor(map, tracks) {
    Object.assign(this, { map, tracks });
    const all = new Lines();
    for (const track of tracks) all.add(track);
    this.allLayer = canvasLayer((context, tile) => drawTracks(context, tile, all, "track"), 3).addTo(map);
    this.chosenLayer = canvasLayer((context, tile) => drawTracks(context, tile, this.chosen, "chosen"), 4);
    this.marks = L.layerGroup().addTo(map);
  }

  redraw() {
    this.allLayer.redraw();
    this.chosenLayer.redraw();
  }

  clear() {
    this.chosenLayer.remove();
    this.marks.clearLayers();
    this.allLayer.setOpacity(1);
  }

  /**
   * Highlights the positions from `start` to `end`, and the gaps in `trips`.
   * `frame` is given their bounds and the number of positions, so that it can move the map before anything is drawn.
   */
  highlight(start, end, trips, frame) {
    this.clear();
    const parts = tracksDuring(this.tracks, start, end);
    const bounds = boundsOf(parts);
    for (const trip of trips) bounds.extend(trip.place).extend(trip.endPlace);
    frame(bounds, parts.reduce((sum, part) => sum + part.length, 0));

    this.chosen = new Lines();
    for (const part of parts) this.chosen.add(part);
    this.chosenLayer.addTo(this.map);
    this.allLayer.setOpacity(0.3);
    for (const trip of trips) {
      const gaps = gapsOf(trip, tracksDuring(parts, trip.time, trip.end));
      this.marks.addLayer(L.polyline(gaps, { className: "gap", dashArray: "2 8", interactive: false }));
    }
  }

  /** Labels the two ends of a trip, until the next `clear` or `highlight`. */
  labelEnds(trip) {
    for (const [place, label] of [[trip.place, "Start"], [trip.endPlace, "End"]]) {
      const html = element("span", "", label);
      const icon = L.divIcon({ className: `flag ${label.toLowerCase()}`, iconSize: [0, 0], html });
      this.marks.addLayer(L.marker(place, { icon, interactive: false, keyboard: false, zIndexOffset: 3000 }));
    }
  }
}

function boundsOf(tracks) {
  const bounds = L.latLngBounds([]);
  for (const track of tracks) for (const [latitude, longitude] of track) bounds.extend(L.latLng(latitude, longitude));
  return bounds;
}
