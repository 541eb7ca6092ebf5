// Draws streets and tracks into canvas tiles. Panning only moves finished tiles, so it is quick for any number of
// points.

const TILE = 512;
const PIECE = 128;
const MAX_ZOOM = 21;

/** Lines on Web Mercator's unit square, cut into short pieces so that a tile can skip most of them. */
class Lines {
  pieces = [];

  /** Adds a line of [latitude, longitude] pairs. `properties` are copied to each of its pieces. */
  add(points, properties) {
    let piece = null;
    let previous = null;
    for (const [latitude, longitude] of points) {
      const point = L.CRS.EPSG3857.latLngToPoint(L.latLng(latitude, longitude), 0).divideBy(256);
      // A step of more than half the world crosses the map's edge. The line is broken there, not drawn across the map.
      const jumps = previous !== null && Math.abs(point.x - previous.x) > 0.5;
      if (piece === null || jumps || piece.xy.length >= 2 * PIECE) {
        const start = previous === null || jumps ? point : previous;
        piece = { ...properties, xy: [start.x, start.y], bounds: L.bounds(start, start) };
        this.pieces.push(piece);
      }
      piece.xy.push(point.x, point.y);
      piece.bounds.extend(point);
      previous = point;
    }
  }

  within(tile) {
    const margin = 16 / tile.scale;
    const corner = L.point(tile.left, tile.top).divideBy(tile.scale);
    const size = TILE / tile.scale + margin;
    const area = L.bounds(corner.subtract([margin, margin]), corner.add([size, size]));
    return this.pieces.filter(({ bounds: { min, max } }) =>
      max.x >= area.min.x && min.x <= area.max.x && max.y >= area.min.y && min.y <= area.max.y);
  }
}

/** Makes a Leaflet layer that calls `draw(context, tile)` to paint each tile. */
function canvasLayer(draw, zIndex) {
  const layer = L.gridLayer({ tileSize: TILE, noWrap: true, maxZoom: MAX_ZOOM, updateWhenZooming: false, zIndex });
  layer.createTile = ({ x, y, z }) => {
    const canvas = document.createElement("canvas");
    const density = Math.min(window.devicePixelRatio || 1, 2);
    canvas.width = canvas.height = Math.round(TILE * density);
    const context = canvas.getContext("2d");
    context.scale(canvas.width / TILE, canvas.width / TILE);
    context.lineCap = context.lineJoin = "round";
    draw(context, { left: x * TILE, top: y * TILE, zoom: z, scale: 256 * 2 ** z });
    return canvas;
  };
  return layer;
}

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Turns the pieces into paths in a tile's pixels, and leaves out the steps that would not be visible. */
function outlines(pieces, tile, isScribble = false) {
  // A standing receiver's track crosses the same few pixels thousands of times. Count that, to skip the repeats.
  const crossings = isScribble ? new Uint8Array((TILE / 2) ** 2) : null;
  const isWorn = (x, y) => {
    if (x < 0 || x >= TILE || y < 0 || y >= TILE) return false;
    const spot = (x >> 1) + (TILE / 2) * (y >> 1);
    if (crossings[spot] === 2) return true;
    crossings[spot]++;
    return false;
  };
  return pieces.map(({ xy }) => {
    const path = new Path2D();
    let lastX = xy[0] * tile.scale - tile.left;
    let lastY = xy[1] * tile.scale - tile.top;
    let wasWorn = false;
    let isPenDown = false;
    for (let index = 2; index < xy.length; index += 2) {
      const x = xy[index] * tile.scale - tile.left;
      const y = xy[index + 1] * tile.scale - tile.top;
      const step = Math.abs(x - lastX) + Math.abs(y - lastY);
      if (step < 2 && index + 2 < xy.length) continue;
      const worn = isScribble && isWorn(x, y);
      const shows = !(worn && wasWorn && step < 24);
      if (shows && !isPenDown) path.moveTo(lastX, lastY);
      // Canvas does not draw a line of zero length, so such a line is lengthened a little.
      if (shows) path.lineTo(step === 0 ? x + 0.01 : x, y);
      [lastX, lastY, wasWorn, isPenDown] = [x, y, worn, shows];
    }
    return path;
  });
}

function stroke(context, paths, colourName, width) {
  context.strokeStyle = colour(colourName);
  context.lineWidth = width;
  for (const path of paths) context.stroke(path);
}

function drawTracks(context, tile, lines, colourName) {
  const isDense = lines.pieces.length > 100;
  const paths = outlines(lines.within(tile), tile, isDense);
  // Where lines are dense, their borders would not be visible, so they are not drawn.
  if (!isDense) stroke(context, paths, "panel", 6.5);
  stroke(context, paths, colourName, isDense ? 2.5 : 3.5);
}

function drawStreets(context, tile, pieces) {
  const ofRank = (rank) => outlines(pieces.filter((piece) => piece.rank === rank), tile);
  const width = Math.min(Math.max(1.55 ** (tile.zoom - 12.4), 0.8), 20);
  const [main, minor] = [ofRank("main"), ofRank("minor")];
  const isNear = tile.zoom >= 15;
  if (tile.zoom >= 14) stroke(context, ofRank("path"), "path", Math.max(width / 5, 0.6));
  if (tile.zoom >= 11) stroke(context, minor, "kerb", isNear ? width + 1.5 : 1);
  stroke(context, main, "kerb", width * 1.4 + 2);
  if (isNear) stroke(context, minor, "street", width);
  stroke(context, main, "main-street", width * 1.4 + 0.5);
}

/** Finds where a piece is nearly straight for `length` pixels. The places nearest to its middle come first. */
function straightPlaces({ xy }, tile, length) {
  const points = [];
  for (let index = 0; index < xy.length; index += 2) {
    points.push(L.point(xy[index] * tile.scale - tile.left, xy[index + 1] * tile.scale - tile.top));
  }
  const corners = L.LineUtil.simplify(points, 5);
  const inside = L.bounds([18, 18], [TILE - 18, TILE - 18]);
  const places = [];
  for (let index = 1; index < corners.length; index++) {
    const run = L.LineUtil.clipSegment(corners[index - 1], corners[index], inside);
    if (!run) continue;
    const [from, to] = run[0].x <= run[1].x ? run : run.reverse();
    const spare = from.distanceTo(to) - length;
    if (spare < 0) continue;
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    const along = (distance) => from.add([Math.cos(angle) * distance, Math.sin(angle) * distance]);
    for (const share of [0.5, 0.1, 0.9]) {
      places.push({ angle, at: (distance) => along(spare * share + distance) });
    }
  }
  return places;
}

/** Draws street names. Each name lies wholly within one tile, so that tiles can be drawn independently. */
function drawNames(context, tile, pieces) {
  if (tile.zoom < 14) return;
  context.font = `${tile.zoom >= 17 ? 12 : 11}px system-ui, sans-serif`;
  context.textBaseline = "middle";
  context.lineWidth = 3;
  context.strokeStyle = colour("land");
  context.fillStyle = colour("label");
  // While streets are drawn narrow, the name goes beside the street, where a track along the street does not hide it.
  const lift = tile.zoom < 19 ? -9 : 0;
  const takenCells = new Set();
  const written = new Set();
  for (const piece of pieces) {
    if (!piece.name || written.has(piece.name)) continue;
    const { width } = context.measureText(piece.name);
    for (const place of straightPlaces(piece, tile, width)) {
      const cells = [];
      for (let distance = 0; distance < width + 6; distance += 6) {
        const { x, y } = place.at(distance);
        cells.push((x >> 4) + 64 * (y >> 4));
      }
      if (cells.some((cell) => takenCells.has(cell))) continue;
      for (const cell of cells) for (const step of [0, -1, 1, -64, 64]) takenCells.add(cell + step);
      written.add(piece.name);
      context.save();
      context.translate(place.at(0).x, place.at(0).y);
      context.rotate(place.angle);
      context.strokeText(piece.name, 0, lift);
      context.fillText(piece.name, 0, lift);
      context.restore();
      break;
    }
  }
}
