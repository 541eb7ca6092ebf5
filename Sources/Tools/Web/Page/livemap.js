// The map of the live page. It is drawn by the exported map's code, but loads its parts from the box as it needs them.

/** After this many positions have been added to the loaded track, it is loaded again, which thins it. */
const MOST_FRESH_POINTS = 600;

class LiveMap {
  status = {};
  map = makeMap("map");
  streets = new StreetView(this.map);
  trackLines = new Lines();
  track = canvasLayer((context, tile) => drawTracks(context, tile, this.trackLines, "track"), 3).addTo(this.map);
  /** The positions that have come since the track was loaded. */
  freshTrack = L.polyline([], { className: "fresh", weight: 3.5, interactive: false }).addTo(this.map);
  tags = new Markers(this.map, [], new BoxClock([]), () => {});
  towns = [];
  placeCaptions = addCaptions(this.map, () => this.pins, () => this.towns, () => false);
  /** The box's dot and its accuracy, and the circles of a watch. */
  marks = L.layerGroup().addTo(this.map);
  /** The area and the zoom level for which the streets were last loaded. */
  loaded = null;
  isFollowing = true;
  /** What the view was last fitted to: the circle of a watch, or else the box's place. */
  framed = null;
  /** The map opens here if the status has no place, as during a search. */
  trackEnd = null;

  constructor(report) {
    this.report = report;
    this.map.fitWorld();
    this.map.attributionControl.addAttribution(`${OSM_CREDIT}, ${TOWNS_CREDIT}`);
    this.map.on("moveend", () => this.loadStreets());
    this.map.on("dragstart", () => this.follow(false));
    byId("follow").addEventListener("click", () => this.follow(true));
    new ResizeObserver(() => this.resize()).observe(byId("map"));
    onColourChange(() => this.track.redraw());
  }

  get place() {
    return this.status.lat === undefined ? null : L.latLng(this.status.lat, this.status.lon);
  }

  get watchCentre() {
    return this.status.region_lat === undefined ? null : L.latLng(this.status.region_lat, this.status.region_lon);
  }

  /** What a caption must not cover. */
  get pins() {
    return [...this.tags.shown, ...(this.place ? [{ place: this.place }] : [])];
  }

  get isShown() {
    return byId("map").clientHeight > 0;
  }

  show(status, words) {
    const wasWatching = Boolean(this.watchCentre);
    const isFirst = this.status.state === undefined;
    const isNewFix = status.fix_time !== this.status.fix_time;
    if (isFirst) addScale(this.map, { short: words.units[0], long: words.units[1] });
    this.status = status;
    if (isFirst || wasWatching !== Boolean(this.watchCentre)) this.loadTrack();
    if (isNewFix && status.state === "tracking" && !status.stale) this.extendTrack();
    this.drawMarks();
    this.keepInView();
  }

  extendTrack() {
    // The noise of a standing box is no track. A boat's swing is.
    if (!this.place || (this.status.course_deg === undefined && !this.watchCentre)) return;
    this.freshTrack.addLatLng(this.place);
    if (this.freshTrack.getLatLngs().length % MOST_FRESH_POINTS === 0) this.loadTrack();
  }

  drawMarks() {
    const { status, place, watchCentre } = this;
    this.marks.clearLayers();
    if (watchCentre) {
      this.marks.addLayer(circle(watchCentre, status.region_radius_m, "region", { weight: 2.5, fillOpacity: 0.08 }));
      this.marks.addLayer(L.circleMarker(watchCentre, { radius: 3, className: "area region", fillOpacity: 1 }));
    }
    if (watchCentre && status.watch_limit_m) {
      this.marks.addLayer(circle(watchCentre, status.watch_limit_m, "limit", { dashArray: "5 5", fillOpacity: 0 }));
    }
    if (!place) return;
    const look = status.stale ? "position" : "last";
    const dot = { kind: "position", last: !status.stale, heading: status.stale ? undefined : status.course_deg };
    if (status.accuracy_m) this.marks.addLayer(circle(place, status.accuracy_m, look, { weight: 1, fillOpacity: 0.15 }));
    this.marks.addLayer(L.marker(place, { icon: iconOf(dot), interactive: false, keyboard: false, zIndexOffset: 1000 }));
  }

  follow(isFollowing) {
    this.isFollowing = isFollowing;
    this.framed = null;
    byId("follow").hidden = isFollowing;
    this.keepInView();
  }

  resize() {
    if (!this.isShown) return;
    this.map.invalidateSize({ animate: false });
    if (this.watchCentre) this.framed = null;
    this.keepInView();
  }

  /** The map moves only when the box nears its edge, so that it lies still for reading. */
  keepInView() {
    const { status, watchCentre, map } = this;
    const place = this.place ?? (this.framed || watchCentre ? null : this.trackEnd);
    if (!this.isFollowing || !this.isShown || !(place || watchCentre)) return;
    const subject = watchCentre ? `${watchCentre} ${status.region_radius_m}` : "place";
    if (subject === this.framed && (!place || map.getBounds().pad(-0.05).contains(place))) return;
    if (watchCentre) {
      const area = watchCentre.toBounds(2 * (status.watch_limit_m ?? status.region_radius_m)).extend(place ?? watchCentre);
      map.fitBounds(area.pad(0.1), { animate: false });
    } else {
      map.setView(place, subject === this.framed ? map.getZoom() : PLACE_ZOOM, { animate: false });
    }
    this.framed = subject;
  }

  /** Loads the streets for twice the view's width and height, so that a small move needs no request. */
  async loadStreets() {
    const [view, zoom] = [this.map.getBounds(), this.map.getZoom()];
    if (!this.isShown || (this.loaded?.area.contains(view) && zoom < this.loaded.zoom + 1)) return;
    const wanted = (this.loaded = { area: view.pad(0.5), zoom });
    const [southWest, northEast] = [wanted.area.getSouthWest().wrap(), wanted.area.getNorthEast().wrap()];
    const edges = { south: Math.max(southWest.lat, -90), west: southWest.lng, north: Math.min(northEast.lat, 90),
      east: northEast.lng };
    const part = await load("streets.json", edges).catch(() => null);
    if (wanted !== this.loaded) return;
    if (!part) return (this.loaded = null);
    const middle = view.getCenter().lng;
    this.streets.show(part.streets, middle);
    this.towns = part.towns.map((town) => ({ ...town, place: placeNear(middle, town.lat, town.lon) }));
    this.placeCaptions();
  }

  /** A watch is often set the evening before, and its swing belongs on the map too. */
  async loadTrack() {
    const known = this.freshTrack.getLatLngs().length;
    const part = await load("track.json", { since: this.watchCentre ? "yesterday" : "today" }).catch(this.report);
    if (!part) return;
    this.trackLines = new Lines();
    const tracks = part.tracks.map((numbers) => unpack(numbers, 2, this.status.lon ?? 0));
    for (const points of tracks) this.trackLines.add(points);
    this.trackEnd = tracks.at(-1)?.at(-1).slice(0, 2);
    this.keepInView();
    this.track.redraw();
    if (tracks.length > 0) this.freshTrack.setLatLngs(this.freshTrack.getLatLngs().slice(Math.max(known - 1, 0)));
    this.addTags(part);
  }

  /** Finding all tags takes a pass over the whole journal, so those that others add come with the track. */
  async loadTags() {
    const part = await load("tags.json").catch(this.report);
    if (part) this.addTags(part);
  }

  addTags({ pins, offsets }) {
    const tags = new Map(this.tags.pins.map((tag) => [tag.name, tag]));
    for (const pin of pins) {
      const old = tags.get(pin.name);
      if (old?.time !== pin.time) tags.set(pin.name, { ...pin, place: L.latLng(pin.lat, pin.lon) });
    }
    const allOffsets = new Map([...this.tags.clock.offsets, ...offsets].map((change) => [change.time, change]));
    this.tags.clock = new BoxClock([...allOffsets.values()].sort((one, other) => one.time - other.time));
    this.tags.replace([...tags.values()]);
    this.placeCaptions();
  }

  findTag(name) {
    return this.tags.pins.find((tag) => tag.name === name);
  }
}
