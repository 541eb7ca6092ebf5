"""An extract's houses, buildings, named places and roads, read through osmium-tool and with no help from pinfix."""

import json
import math
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

Tags = dict[str, str]
# Metres east and north, as the real and imaginary parts.
Point = complex

METRES_A_DEGREE: float = 111_195
CELL_METRES: int = 100
PLACE_TAGS: dict[str, set[str]] = {
    "tourism": {"camp_site", "caravan_site", "alpine_hut", "wilderness_hut"},
    "leisure": {"park", "marina"},
    "amenity": {"hospital"},
}
DRIVABLE: re.Pattern[str] = re.compile(
    "(motorway|trunk|primary|secondary|tertiary)(_link)?|unclassified|residential|living_street|service|road"
)


def cross(a: Point, b: Point) -> float:
    return a.real * b.imag - a.imag * b.real


def distance_to_edge(point: Point, start: Point, end: Point) -> float:
    along: float = 0 if start == end else min(1, max(0, ((point - start) / (end - start)).real))
    return abs(point - start - along * (end - start))


class Shape(NamedTuple):
    """A node, as a ring of one point twice, or an area's outer rings and holes."""

    rings: list[list[Point]]

    def edges(self) -> list[tuple[Point, Point]]:
        return [edge for ring in self.rings for edge in pairwise(ring)]

    def box(self) -> tuple[float, float, float, float]:
        east: list[float] = [point.real for ring in self.rings for point in ring]
        north: list[float] = [point.imag for ring in self.rings for point in ring]
        return min(east), min(north), max(east), max(north)

    def area(self) -> float:
        """osmium winds holes against their outer rings, so they subtract."""
        origin: Point = self.rings[0][0]
        return abs(sum(cross(a - origin, b - origin) for a, b in self.edges())) / 2

    def holds(self, point: Point) -> bool:
        level: list[tuple[Point, Point]] = [(a - point, b - point) for a, b in self.edges()]
        return sum((a.imag > 0) != (b.imag > 0) and (cross(a, b) > 0) == (b.imag > 0) for a, b in level) % 2 == 1

    def distance(self, point: Point) -> float:
        return 0 if self.holds(point) else min(distance_to_edge(point, *edge) for edge in self.edges())

    def spot_on_outline(self, chance: random.Random) -> Point:
        edges: list[tuple[Point, Point]] = self.edges()
        [(a, b)] = edges if len(edges) == 1 else chance.choices(edges, [abs(b - a) for a, b in edges])
        return a + chance.random() * (b - a)

    def spot_inside(self, chance: random.Random) -> Point:
        west, south, east, north = self.box()
        while True:
            point: Point = complex(chance.uniform(west, east), chance.uniform(south, north))
            if self.holds(point):
                return point


class House(NamedTuple):
    id: str  # As in OPL: n1, w1 or r1.
    number: str
    street: str
    postcode: str
    shape: Shape

    def is_at(self, number: str, street: str) -> bool:
        """Where the map gives this house no street, only the number counts."""
        return plain(number) == plain(self.number) and plain(self.street) in ("", plain(street))


class Place(NamedTuple):
    id: str
    name: str
    shape: Shape


class Building(NamedTuple):
    id: str
    shape: Shape


class Road(NamedTuple):
    id: str
    tags: Tags
    nodes: list[tuple[int, Point]]


def plain(text: str) -> str:
    return text.strip().casefold()


def osmium(*arguments: str | Path, stdin: bytes | None = None) -> bytes:
    return subprocess.run(["osmium", *arguments], input=stdin, stdout=subprocess.PIPE, check=True).stdout


def associated_streets(extract: Path) -> dict[str, str]:
    """The street of each member of an associatedStreet relation."""
    streets: dict[str, str] = {}
    for line in osmium("tags-filter", "-R", "-f", "opl", extract, "r/type=associatedStreet").decode().splitlines():
        fields: dict[str, str] = {field[0]: field[1:] for field in line.split(" ")}
        if found := re.search("(?:^|,)name=([^,]*)", fields["T"]):
            name: str = re.sub("%([0-9a-f]+)%", lambda code: chr(int(code[1], 16)), found[1])
            streets |= {member.split("@")[0]: name for member in fields["M"].split(",")}
    return streets


def features(extract: Path) -> Iterator[dict[str, Any]]:
    """As GeoJSON, nodes first. A closed way comes as a line and as an area; a way that lacks nodes does not come."""
    output: bytes = osmium("export", "-f", "geojsonseq", "-a", "type,id,way_nodes", extract)
    for line in output.split(b"\x1e"):
        # Most lines are of no use here, and parsing them would take most of the time.
        if any(key in line for key in (b'"addr:housenumber":', b'"name":', b'"ref":', b'"building":')):
            yield json.loads(line)


def is_place(tags: Tags) -> bool:
    return tags.get("building", "no") != "no" or any(tags.get(key) in values for key, values in PLACE_TAGS.items())


def cells(west: float, south: float, east: float, north: float) -> Iterator[tuple[int, int]]:
    columns: range = range(int(west // CELL_METRES), int(east // CELL_METRES) + 1)
    return product(columns, range(int(south // CELL_METRES), int(north // CELL_METRES) + 1))


class Map:
    """Lies on one plane, true to scale at its first node. That will do for a town or a small country."""

    def __init__(self, extract: Path) -> None:
        self.extract: Path = extract
        self.name: str = extract.name.removesuffix(".osm.pbf")
        self.houses: list[House] = []
        self.places: list[Place] = []
        self.roads: list[Road] = []
        self.buildings: defaultdict[tuple[int, int], list[Building]] = defaultdict(list)
        found: Iterator[dict[str, Any]] = features(extract)
        first: dict[str, Any] = next(found)
        self.metres_east: float = METRES_A_DEGREE * math.cos(math.radians(first["geometry"]["coordinates"][1]))
        streets: dict[str, str] = associated_streets(extract)
        for feature in chain([first], found):
            self.add(feature["geometry"]["type"], feature["geometry"]["coordinates"], feature["properties"], streets)
        self.grid: defaultdict[tuple[int, int], list[House]] = defaultdict(list)
        for house in self.houses:
            for cell in cells(*house.shape.box()):
                self.grid[cell].append(house)

    def add(self, kind: str, coordinates: Any, tags: dict[str, Any], streets: dict[str, str]) -> None:
        osm_id: str = f"{tags['@type'][0]}{tags['@id']}"
        if kind == "LineString":
            is_road: bool = bool(DRIVABLE.fullmatch(tags.get("highway", ""))) and tags.get("area") != "yes"
            # osmium drops a repeated position from the line, which then no longer pairs with its nodes.
            if is_road and ("name" in tags or "ref" in tags) and len(coordinates) == len(tags["@way_nodes"]):
                nodes: zip[tuple[int, Point]] = zip(tags["@way_nodes"], self.points(coordinates), strict=True)
                self.roads.append(Road(osm_id, tags, list(nodes)))
            return
        rings: list[Any] = [[coordinates] * 2] if kind == "Point" else [ring for part in coordinates for ring in part]
        shape: Shape = Shape([self.points(ring) for ring in rings])
        if "addr:housenumber" in tags and "landuse" not in tags:
            street: str = tags.get("addr:street") or streets.get(osm_id) or tags.get("addr:place", "")
            self.houses.append(House(osm_id, tags["addr:housenumber"], street, tags.get("addr:postcode", ""), shape))
        if kind != "Point" and tags.get("building", "no") != "no":
            west, south, east, north = shape.box()
            for cell in cells(west - 1, south - 1, east + 1, north + 1):
                self.buildings[cell].append(Building(osm_id, shape))
        if kind != "Point" and "name" in tags and is_place(tags):
            self.places.append(Place(osm_id, tags["name"], shape))

    def points(self, coordinates: list[list[float]]) -> list[Point]:
        return [complex(lon * self.metres_east, lat * METRES_A_DEGREE) for lon, lat in coordinates]

    def degrees(self, point: Point) -> tuple[float, float]:
        return round(point.imag / METRES_A_DEGREE, 8), round(point.real / self.metres_east, 8)

    def building_of(self, house: House) -> Building:
        """For an address node, the nearest building within 1 m. Any other house, or a lone node, stands for itself."""
        itself: Building = Building(house.id, house.shape)
        if not house.id.startswith("n"):
            return itself
        node: Point = house.shape.rings[0][0]
        [cell] = cells(node.real, node.imag, node.real, node.imag)
        nearest: Building = min(self.buildings[cell], key=lambda each: each.shape.distance(node), default=itself)
        return nearest if nearest.shape.distance(node) < 1 else itself

    def door(self, house: House, chance: random.Random) -> Point | None:
        """The house's node or a spot on its outline, unless another address is within 1 m of that."""
        spot: Point = house.shape.spot_on_outline(chance)
        for cell in cells(spot.real - 1, spot.imag - 1, spot.real + 1, spot.imag + 1):
            for other in self.grid[cell]:
                is_same: bool = house.is_at(other.number, other.street) or other.is_at(house.number, house.street)
                if not is_same and other.shape.distance(spot) < 1:
                    return None
        return spot
