"""A seeded country of any number of addresses, written as .osm.pbf through osmium-tool.

Each town has a boundary, a place node and 50 streets of 100 houses. Three houses in four are building outlines, the
rest are nodes. All carry a number, street, postcode and city. Towns come in no geographic order, as in real files.
"""

import math
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

STREETS: int = 50
HOUSES: int = 100
TOWN_SIZE: int = STREETS * HOUSES
TOWN_WIDTH: float = 0.08
BOUNDARY_POINTS: int = 200
# Each house has four node ids, each street eleven, and the boundary and the place the rest.
IDS_PER_TOWN: int = 4 * TOWN_SIZE + 11 * STREETS + BOUNDARY_POINTS + 1


class Town(NamedTuple):
    number: int
    south: float
    west: float

    def door(self, house: int) -> tuple[float, float]:
        street, place = divmod(house, HOUSES)
        wobble: float = (house * 7919 + self.number * 104729) % 1000 * 4e-8
        side: float = 0.00012 if place % 2 else -0.00026
        return self.south + 0.02 + street * 0.0008 + side + wobble, self.west + 0.03 + place // 2 * 0.0004 + wobble

    def street(self, street: int) -> str:
        return f"Street {(self.number * 31 + street) % 100_003}"

    def address(self, house: int) -> tuple[str, str]:
        return str(house % HOUSES + 1), self.street(house // HOUSES)

    def tags(self, house: int) -> str:
        number, street = self.address(house)
        return (
            f"addr:housenumber={number},addr:street={street},"
            f"addr:postcode={10000 + self.number * 5 + house // 1000},addr:city=Town {self.number}"
        ).replace(" ", "%20%")


def towns(addresses: int) -> list[Town]:
    count: int = addresses // TOWN_SIZE
    side: int = math.ceil(math.sqrt(count))
    cells: list[int] = random.Random(1).sample(range(side * side), count)
    return [Town(n, 48 + cell // side * TOWN_WIDTH, 8 + cell % side * TOWN_WIDTH) for n, cell in enumerate(cells)]


def nodes(town: Town) -> Iterator[str]:
    first: int = 1 + town.number * IDS_PER_TOWN
    for house in range(TOWN_SIZE):
        y, x = town.door(house)
        n: int = first + 4 * house
        if house % 4 == 0:
            yield f"n{n} T{town.tags(house)} x{x:.7f} y{y:.7f}\n"
            continue
        yield (
            f"n{n} x{x:.7f} y{y:.7f}\nn{n + 1} x{x + 0.00018:.7f} y{y + 0.00002:.7f}\n"
            f"n{n + 2} x{x + 0.00015:.7f} y{y + 0.00012:.7f}\nn{n + 3} x{x - 0.00003:.7f} y{y + 0.0001:.7f}\n"
        )
    first += 4 * TOWN_SIZE
    for n in range(11 * STREETS):
        yield f"n{first + n} x{town.west + 0.03 + n % 11 * 0.002:.7f} y{town.south + 0.02 + n // 11 * 0.0008:.7f}\n"
    first += 11 * STREETS
    for n in range(BOUNDARY_POINTS):
        turn: float = math.tau * n / BOUNDARY_POINTS
        x, y = town.west + 0.04 + 0.039 * math.cos(turn), town.south + 0.04 + 0.039 * math.sin(turn)
        yield f"n{first + n} x{x:.7f} y{y:.7f}\n"
    place: str = f"Tplace=town,name=Town%20%{town.number}"
    yield f"n{first + BOUNDARY_POINTS} {place} x{town.west + 0.04:.7f} y{town.south + 0.04:.7f}\n"


def ways(town: Town) -> Iterator[str]:
    first: int = 1 + town.number * IDS_PER_TOWN
    for house in range(TOWN_SIZE):
        n: int = first + 4 * house
        if house % 4:
            yield f"w{n} Tbuilding=yes,{town.tags(house)} Nn{n},n{n + 1},n{n + 2},n{n + 3},n{n}\n"
    first += 4 * TOWN_SIZE
    for street in range(STREETS):
        line: str = ",".join(f"n{first + 11 * street + n}" for n in range(11))
        yield f"w{first + street} Thighway=residential,name={town.street(street).replace(' ', '%20%')} N{line}\n"
    first += 11 * STREETS
    ring: str = ",".join(f"n{first + n % BOUNDARY_POINTS}" for n in range(BOUNDARY_POINTS + 1))
    yield f"w{first} Tboundary=administrative,admin_level=8,name=Town%20%{town.number} N{ring}\n"


def write(addresses: int, path: Path) -> None:
    draft: Path = path.with_suffix(".part")
    command: list[str] = ["osmium", "cat", "-F", "opl", "-f", "pbf,add_metadata=false", "-O", "-o", str(draft)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as osmium:
        assert osmium.stdin
        for lines in (nodes, ways):
            for town in towns(addresses):
                osmium.stdin.write("".join(lines(town)))
    if osmium.returncode:
        raise SystemExit("osmium could not write the generated country.")
    draft.rename(path)
