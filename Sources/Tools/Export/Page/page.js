// Reads the data that `pinfix map` put in the page, and builds the map and the list from it.

const data = JSON.parse(document.getElementById("data").textContent);
const map = makeMap("map");
const clock = new BoxClock(data.offsets);

/** A track may fill the view, so that a boat's swing is seen. */
const TRACK_ZOOM = 20;
/** In metres. A region up to this radius, such as an anchor watch, is shown whole if the view lies within it. */
const SMALL_REGION = 150;

function addCredits() {
  if (data.streets.length || (data.towns.length && !data.hasBuiltInTowns) ||
    data.pins.some((pin) => pin.address && pin.match !== "town")) {
    map.attributionControl.addAttribution(OSM_CREDIT);
  }
  if (data.hasBuiltInTowns || data.pins.some((pin) => pin.match === "town")) {
    map.attributionControl.addAttribution(TOWNS_CREDIT);
  }
}

function areaOf(region) {
  return region.place.toBounds(2 * region.radius);
}

/** Moves the map to show `bounds`. `hasTrack` says whether they hold a line, and not only places. */
function frame(bounds, hasTrack) {
  map.closePopup();
  if (!bounds.isValid()) return map.fitWorld();
  const view = L.latLngBounds(bounds.getSouthWest(), bounds.getNorthEast());
  for (const region of data.regions) {
    if (region.radius <= SMALL_REGION && areaOf(region).contains(bounds.getCenter())) view.extend(areaOf(region));
  }
  const margin = Math.min(map.getSize().x, map.getSize().y) / 18;
  map.fitBounds(view, { padding: [margin, margin], maxZoom: hasTrack ? TRACK_ZOOM : PLACE_ZOOM, animate: false });
}

function spansArea(bounds) {
  return bounds.isValid() && !bounds.getSouthWest().equals(bounds.getNorthEast());
}

/** The point of a track that is nearest to a click, if any is within a finger's width. */
function trackPointAt(latlng, tracks) {
  const narrowing = Math.cos((latlng.lat * Math.PI) / 180);
  let reach = (14 * 360 * narrowing) / (256 * 2 ** map.getZoom());
  let found = null;
  for (const track of tracks) {
    for (const [latitude, longitude, time] of track) {
      const distance = Math.hypot(latitude - latlng.lat, (longitude - latlng.lng) * narrowing);
      if (distance >= reach) continue;
      reach = distance;
      found = { kind: "position", place: L.latLng(latitude, longitude), time };
    }
  }
  return found;
}

function summarize(days, pins, tracks) {
  const ofKind = (kind) => pins.filter((pin) => pin.kind === kind).length;
  const positions = tracks.reduce((sum, track) => sum + track.length, 0);
  const summary = dotted(
    data.trips.length > 0 ? dotted(counted(data.trips.length, "trip"), data.distance) : counted(positions, "position"),
    counted(ofKind("fix"), "fix", "fixes"),
    counted(ofKind("tag"), "tag"));
  const dated = days.map(({ day }) => day).filter((day) => day !== null);
  const span = dated.length > 0 && clock.formatDays(dated[dated.length - 1], dated[0]);
  document.title = `${data.title} · pinfix`;
  document.getElementById("title").textContent = span || data.title;
  document.getElementById("summary").textContent = summary || counted(pins.length, "place") || "No positions yet";
  document.getElementById("zone").textContent = clock.formatZones() && `Local time (${clock.formatZones()})`;
  Object.assign(document.getElementById("notice"), { textContent: data.notice ?? "", hidden: !data.notice });
}

/** Ties the map and the list together: what is chosen in one is shown in the other. */
class Page {
  chosen = null;

  constructor(tracks, pins) {
    this.tracks = tracks;
    this.bounds = boundsOf(tracks);
    this.hasTrack = spansArea(this.bounds);
    for (const pin of pins) this.bounds.extend(pin.place);
    // Fit the view to the regions only if there is nothing else. A distant region would shrink the trip to a dot.
    if (!this.bounds.isValid()) for (const region of data.regions) this.bounds.extend(areaOf(region));
    frame(this.bounds, this.hasTrack);

    const newestFirst = pins.slice().reverse().sort((first, second) => second.time - first.time);
    const last = pins.filter((pin) => pin.last);
    const tags = newestFirst.filter((pin) => pin.kind === "tag");
    const others = newestFirst.filter((pin) => pin.kind !== "tag" && !pin.last);
    // The last position heads the list, unless it is a fix, which has its row in its day.
    const head = last.filter((pin) => pin.kind !== "fix");
    const entries = [...others, ...last.filter((pin) => pin.kind === "fix"), ...data.trips];
    const days = sortIntoDays(entries, tracks, data.totals, clock);
    summarize(days, pins, tracks);

    for (const region of data.regions) {
      circle(region.place, region.radius, "region", { dashArray: "5 5", fillOpacity: 0.08 }).addTo(map);
    }
    for (const pin of last.filter(({ accuracy }) => accuracy > 0)) {
      circle(pin.place, pin.accuracy, "last", { weight: 1, fillOpacity: 0.15 }).addTo(map);
    }
    this.trackView = new TrackView(map, tracks);
    this.list = new SideList(head, [...tags, ...data.regions], days, clock, (item) => this.choose(item));
    this.markers = new Markers(map, [...last, ...tags, ...others], clock, (pin) => this.list.mark(pin));
    const shownPins = () => [...this.markers.shown];
    this.placeCaptions = addCaptions(map, shownPins, () => data.towns, (stay) => this.isCaptioned(stay, days));
  }

  /** On a page of many days, only the stays of the chosen day get a caption, or they would hide the tracks. */
  isCaptioned(stay, days) {
    return this.chosen ? stay.parent === this.chosen : days.length <= 3;
  }

  showEverything() {
    this.chosen = null;
    this.trackView.clear();
    this.list.mark(null);
    frame(this.bounds, this.hasTrack);
    this.restylePins();
  }

  choose(item) {
    this.chosen = item;
    this.list.mark(item);
    switch (item.kind) {
      case "day":
        this.showSpan(item, item.end, item.entries);
        break;
      case "trip":
        this.showSpan(item, item.end, [item]);
        this.trackView.labelEnds(item);
        break;
      case "stop":
      case "visit":
        this.showSpan(item, item.end ?? this.nextTripAfter(item.time), [item]);
        this.markers.open(item);
        break;
      case "region":
        this.trackView.clear();
        map.fitBounds(areaOf(item), { animate: false, padding: [30, 30] });
        map.openPopup(callout(item, clock), item.place, popupOptions(map));
        break;
      default:
        this.trackView.clear();
        map.closePopup();
        map.setView(item.movedTo ?? item.place, Math.max(map.getZoom(), PLACE_ZOOM), { animate: false });
        this.markers.open(item);
    }
    this.restylePins();
  }

  /** While a day or a trip is chosen, the pins of other days fade like their tracks. */
  restylePins() {
    const day = { day: this.chosen, trip: this.chosen?.parent }[this.chosen?.kind];
    this.markers.fade((pin) => Boolean(day && pin.parent && pin.parent !== day));
    this.placeCaptions();
  }

  nextTripAfter(time) {
    return data.trips.find((trip) => trip.time >= time)?.time ?? Infinity;
  }

  /** Highlights what happened from the item's time until `end`, and fits the view to that and to `entries`. */
  showSpan(item, end, entries) {
    const trips = entries.filter((entry) => entry.kind === "trip");
    this.trackView.highlight(item.time, end, trips, (bounds, positionCount) => {
      for (const entry of entries) bounds.extend(entry.place);
      // A parked van has a position or two, which are no reason to zoom in further than on any other place.
      frame(bounds, positionCount > 5);
    });
  }

  /** For a click that hits no pin, describes the nearest point of a track, or else the smallest region there. */
  describeClick(latlng) {
    const point = trackPointAt(latlng, this.tracks);
    const around = data.regions.filter((region) => region.place.distanceTo(latlng) <= region.radius);
    const region = around.sort((first, second) => first.radius - second.radius)[0];
    if (point || region) map.openPopup(callout(point ?? region, clock), point?.place ?? latlng, popupOptions(map));
  }
}

function start() {
  for (const item of [...data.pins, ...data.trips, ...data.regions, ...data.towns]) {
    item.place = placeNear(data.longitude, item.lat, item.lon);
  }
  for (const trip of data.trips) trip.endPlace = placeNear(data.longitude, trip.endLat, trip.endLon);
  const tracks = data.tracks.map((numbers) => unpack(numbers, 3, data.longitude));
  const page = new Page(tracks, withoutDoubledStays(data.pins));
  new StreetView(map).show(data.streets, data.longitude);
  addScale(map, { short: data.units[0], long: data.units[1] });
  addCredits();
  onColourChange(() => page.trackView.redraw());
  let closedCallout = false;
  map.on("preclick", () => (closedCallout = Boolean(document.querySelector(".leaflet-popup"))));
  map.on("click", ({ latlng }) => closedCallout || page.describeClick(latlng));
  document.getElementById("fit").addEventListener("click", () => page.showEverything());
}

start();
