#!/usr/bin/env python3
"""Scores addresses as users meet them: with position error, in named places and on the road. Needs osmium-tool.

The benchmark and the tests share these rules.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import address_scores as scores
import simulated_drives
from ground_truth import Building, House, Map, Place, Point, osmium, plain

ROOT: Path = Path(__file__).resolve().parents[2]
SIGMAS: tuple[int, ...] = (1, 2, 3, 5, 7, 10)
# Each extract gives the same number, so that none swamps the pool.
DOORS: int = 500
PLACE_POINTS: int = 200
FIXES: int = 2000
# In per cent, for each trial's kind and measure. The other measures are only reported.
TARGETS: dict[tuple[str, str], float] = {
    **{(f"{sigma} m off", "right when sure"): 95 for sigma in SIGMAS},
    ("1 m off", "sure"): 85,
    ("3 m off", "sure"): 45,
    ("named place", "named, and first"): 90,
    ("driving", "right road and ref"): 98,
    ("beside gaps", "keeps its number"): 99.5,
    ("no number, exact", "no other's given"): 90,
    ("no number, 7.5 m", "no other's given"): 90,
}


class Trial(NamedTuple):
    kind: str
    extract: str
    position: tuple[float, float]
    truth: dict[str, str]
    answer: scores.Answer
    # By each measure that applies to the answer.
    verdicts: dict[str, bool]


class Figure(NamedTuple):
    what: str
    share: scores.Share
    target: float | None
    extracts: dict[str, scores.Share]

    @property
    def is_met(self) -> bool:
        return self.target is None or (self.share.total > 0 and self.share.percent >= self.target)

    def spread(self) -> str:
        """The extracts with the lowest and the highest share."""
        ranked: list[tuple[float, str]] = sorted((s.percent, name) for name, s in self.extracts.items() if s.total)
        return " to ".join(f"{percent:.1f}% {name}" for percent, name in ranked[:1] + ranked[1:][-1:])


class Subject:
    """A pinfix with its index of one extract, and the truth to hold it to."""

    def __init__(self, pinfix: Path, extract: Path, work: Path, seed: int = 1) -> None:
        self.pinfix: Path = pinfix
        self.work: Path = work
        self.seed: int = seed
        self.map: Map = Map(extract)
        self.index: Path = self.build(extract)

    def build(self, extract: Path) -> Path:
        index: Path = self.work / extract.name.replace(".osm.pbf", ".pinfix")
        self.run("index", "build", extract, "-o", index)
        return index

    def run(self, *arguments: str | Path, text: str = "") -> bytes:
        done = subprocess.run([self.pinfix, *arguments], input=text.encode(), capture_output=True)
        if done.returncode:
            raise RuntimeError(f"{done.args} ended with status {done.returncode}: {done.stderr.decode()}")
        return done.stdout

    def records(self, *arguments: str | Path, text: str = "") -> list[scores.Answer]:
        return [json.loads(line) for line in self.run(*arguments, "--format", "json", text=text).splitlines()]

    def ask(self, points: list[Point], *options: str, index: Path | None = None) -> list[scores.Answer]:
        text: str = "".join("{:.8f},{:.8f}\n".format(*self.map.degrees(point)) for point in points)
        return self.records("address", "-", "--index", index or self.index, *options, text=text)

    def chance(self, purpose: str) -> random.Random:
        return random.Random(f"{self.seed} {self.map.name} {purpose}")


def is_line_of(house: House, line: str) -> bool:
    """Whether a street line, in any country's order, is this house's."""
    number: str = re.escape(plain(house.number))
    if not house.street:
        return re.search(f"(^|[ ,]){number}($|[ ,])", plain(line)) is not None
    street: str = re.escape(plain(house.street))
    return re.search(f"(^|, )({number},? {street}|{street},? {number})($|,)", plain(line)) is not None


def toss_ups(subject: Subject) -> Iterator[Trial]:
    world, chance = subject.map, subject.chance("doors")
    doors: list[tuple[House, Point]] = []
    while len(doors) < DOORS:
        house: House = chance.choice(world.houses)
        if (door := world.door(house, chance)) is not None:
            doors.append((house, door))
    for sigma in SIGMAS:
        points: list[Point] = [door + simulated_drives.noise(sigma, chance) for _, door in doors]
        answers: list[scores.Answer] = subject.ask(points, "--accuracy", str(1.5 * sigma))
        for (house, _), point, answer in zip(doors, points, answers, strict=True):
            is_right: bool = house.is_at(answer.get("house_number", ""), answer.get("road", ""))
            verdicts: dict[str, bool] = {
                "right house": is_right,
                "it or the alternative": is_right or is_line_of(house, answer.get("alternative", "")),
                # An interpolated number is a house too: to a reader it sounds as sure.
                "sure": "house_number" in answer and "alternative" not in answer,
            }
            if verdicts["sure"]:
                verdicts["right when sure"] = is_right
            truth: dict[str, str] = {"id": house.id, "house_number": house.number, "road": house.street}
            yield Trial(f"{sigma} m off", world.name, world.degrees(point), truth, answer, verdicts)


def named_places(subject: Subject) -> Iterator[Trial]:
    """A hut is drawn as often as a park."""
    world, chance = subject.map, subject.chance("places")
    points: list[Point] = [place.shape.spot_inside(chance) for place in chance.choices(world.places, k=PLACE_POINTS)]
    boxes = [(place.shape.box(), place) for place in sorted(world.places, key=lambda place: place.shape.area())]
    for point, answer in zip(points, subject.ask(points), strict=True):
        smallest: Place = next(
            place
            for (west, south, east, north), place in boxes
            if west <= point.real <= east and south <= point.imag <= north and place.shape.holds(point)
        )
        is_right: bool = answer.get("place") == smallest.name and answer.get("address", "").startswith(smallest.name)
        truth: dict[str, str] = {"id": smallest.id, "place": smallest.name}
        yield Trial("named place", world.name, world.degrees(point), truth, answer, {"named, and first": is_right})


def roads_driven(subject: Subject) -> Iterator[Trial]:
    world: Map = subject.map
    log: Path = subject.work / "drive.nmea"
    options: list[str | Path] = ["--distance-filter", "0", "--config", "/dev/null", "--index", subject.index]
    # A run for each drive, since the leap from one to the next is no vehicle's.
    for route in simulated_drives.drives(world, FIXES, subject.chance("drives")):
        log.write_text(simulated_drives.nmea(world, route))
        answers = [each for each in subject.records("track", "--replay", log, *options) if each["event"] == "position"]
        if len(answers) != len(route):
            raise RuntimeError(f"A drive of {len(route)} fixes in {world.name} gave {len(answers)} positions.")
        for fix, answer in zip(route, answers, strict=True):
            ref: str = fix.road.tags.get("ref", "")
            truth: dict[str, str] = {"id": fix.road.id, "road": fix.road.tags.get("name", ref), "road_ref": ref}
            is_named: bool = answer.get("road") == truth["road"]
            is_right: bool = is_named and answer.get("road_ref") == (ref or None)
            verdicts: dict[str, bool] = {
                "right road and ref": is_right,
                "right road": is_named,
                "with an alternative": "alternative" in answer,
            }
            if "alternative" not in answer:
                verdicts["right when sure"] = is_right
            yield Trial("driving", world.name, world.degrees(fix.position), truth, answer, verdicts)


def postcodes(subject: Subject) -> Iterator[Trial]:
    doors: list[scores.Row] = [row for row in scores.rows(subject.map.extract) if row["kind"] == "door"]
    for row, answer in zip(doors, scores.answers(subject.pinfix, subject.index, scores.points(doors)), strict=True):
        position: tuple[float, float] = float(row["lat"]), float(row["lon"])
        yield Trial("door", subject.map.name, position, {}, answer, {"gets a postcode": "postcode" in answer})


def without_tags(extract: Path, houses: list[House], prefix: bytes, copy: Path) -> None:
    """Copies the extract, less the houses' tags that begin with `prefix`."""
    ids: set[bytes] = {house.id.encode() for house in houses}
    lines: list[bytes] = osmium("cat", "-f", "opl,add_metadata=false", extract).splitlines(keepends=True)
    for number, line in enumerate(lines):
        if line.partition(b" ")[0] in ids:
            name, tags, rest = line.split(b" ", 2)
            kept: bytes = b"T" + b",".join(tag for tag in tags[1:].split(b",") if not tag.startswith(prefix))
            lines[number] = b" ".join([name, kept, rest])
            if kept != tags:
                ids.remove(name)
    if ids:
        raise RuntimeError(f"{len(ids)} houses of {extract} had no {prefix.decode()} to remove.")
    osmium("cat", "-F", "opl", "-O", "-o", copy, stdin=b"".join(lines))


def held_out_postcodes(subject: Subject) -> Iterator[Trial]:
    """A tenth of the houses lose their postcode, and are asked for it."""
    world, chance = subject.map, subject.chance("postcodes")
    known: list[House] = [house for house in world.houses if house.postcode]
    held_out: list[House] = chance.sample(known, len(known) // 10)
    copy: Path = subject.work / f"{world.name}-held-out.osm.pbf"
    without_tags(world.extract, held_out, b"addr:postcode=", copy)
    doors = [(house, door) for house in held_out[:DOORS] if (door := world.door(house, chance)) is not None]
    answers: list[scores.Answer] = subject.ask([door for _, door in doors], index=subject.build(copy))
    for (house, door), answer in zip(doors, answers, strict=True):
        verdicts: dict[str, bool] = {"gets one": "postcode" in answer}
        if "postcode" in answer:
            verdicts["right when given"] = plain(answer["postcode"]) == plain(house.postcode)
        truth: dict[str, str] = {"id": house.id, "postcode": house.postcode}
        yield Trial("postcode held out", world.name, world.degrees(door), truth, answer, verdicts)


def gaps(subject: Subject) -> Iterator[Trial]:
    """Half the houses lose their address. The address nodes of one building go or stay together."""
    world, chance = subject.map, subject.chance("gaps")
    homes: list[tuple[House, Building]] = [(house, world.building_of(house)) for house in world.houses]
    is_stripped: dict[str, bool] = {building.id: chance.random() < 0.5 for _, building in homes}
    stripped: list[tuple[House, Building]] = [home for home in homes if is_stripped[home[1].id]]
    kept: list[House] = [house for house, building in homes if not is_stripped[building.id]]
    copy: Path = subject.work / f"{world.name}-gaps.osm.pbf"
    without_tags(world.extract, [house for house, _ in stripped], b"addr:", copy)
    index: Path = subject.build(copy)
    yield from unnumbered_houses(subject, chance.choices(stripped, k=DOORS), index)
    doors = [(house, door) for house in chance.choices(kept, k=DOORS) if (door := world.door(house, chance))]
    for (house, door), answer in zip(doors, subject.ask([door for _, door in doors], index=index), strict=True):
        is_right: bool = house.is_at(answer.get("house_number", ""), answer.get("road", ""))
        verdicts: dict[str, bool] = {"keeps its number": is_right and "alternative" not in answer}
        truth: dict[str, str] = {"id": house.id, "house_number": house.number, "road": house.street}
        yield Trial("beside gaps", world.name, world.degrees(door), truth, answer, verdicts)


def unnumbered_houses(subject: Subject, homes: list[tuple[House, Building]], index: Path) -> Iterator[Trial]:
    """Each is asked for from a spot inside it, or at its node if it has no outline."""
    world, chance = subject.map, subject.chance("unnumbered")
    spots: list[Point] = [
        building.shape.spot_inside(chance) if building.shape.area() else building.shape.rings[0][0]
        for _, building in homes
    ]
    for kind, sigma, accuracy in [("exact", 0, 0), ("7.5 m", 0, 7.5), ("5 m off", 5, 7.5)]:
        points: list[Point] = [spot + simulated_drives.noise(sigma, chance) for spot in spots]
        options: list[str] = ["--accuracy", str(accuracy)] if accuracy else []
        for (house, _), point, answer in zip(homes, points, subject.ask(points, *options, index=index), strict=True):
            # The right number may still come, from an interpolation line or a second object with the same address.
            is_right: bool = house.is_at(answer.get("house_number", ""), answer.get("road", ""))
            is_anothers: bool = "house_number" in answer and not is_right
            says_near: bool = re.search(r"\bnear\b", answer.get("address", "")) is not None
            verdicts: dict[str, bool] = {
                "no other's given": says_near or not is_anothers,
                "none in house_number": not is_anothers,
            }
            truth: dict[str, str] = {"id": house.id, "house_number": house.number, "road": house.street}
            yield Trial(f"no number, {kind}", world.name, world.degrees(point), truth, answer, verdicts)


SECTIONS: dict[str, Callable[[Subject], Iterator[Trial]]] = {
    "toss-ups": toss_ups,
    "places": named_places,
    "driving": roads_driven,
    "postcodes": postcodes,
    "held-out": held_out_postcodes,
    "gaps": gaps,
}


def trials(pinfix: Path, extracts: list[Path], sections: list[str], seed: int = 1) -> list[Trial]:
    found: list[Trial] = []
    with tempfile.TemporaryDirectory() as work:
        for extract in extracts:
            subject: Subject = Subject(pinfix, extract, Path(work), seed)
            found += [trial for section in sections for trial in SECTIONS[section](subject)]
    return found


def figures(found: list[Trial]) -> list[Figure]:
    """Pooled over the extracts. A target with nothing to measure is missed, not left out."""
    result: list[Figure] = []
    for kind in dict.fromkeys(trial.kind for trial in found):
        own: list[Trial] = [trial for trial in found if trial.kind == kind]
        measures: list[str] = [measure for trial in own for measure in trial.verdicts]
        for measure in dict.fromkeys(measures + [measure for each, measure in TARGETS if each == kind]):
            extracts: dict[str, scores.Share] = {
                name: scores.share(measure, [trial.verdicts for trial in own if trial.extract == name])
                for name in {trial.extract for trial in own}
            }
            pooled: scores.Share = scores.share(measure, [trial.verdicts for trial in own])
            result.append(Figure(f"{kind}: {measure}", pooled, TARGETS.get((kind, measure)), extracts))
    return result


def print_figures(found: list[Trial]) -> None:
    """In the columns of addresses.py, with the spread over the extracts after them."""
    for figure in figures(found):
        ours: str = f"{figure.share.percent:.1f}% of {figure.share.total}" if figure.share.total else "none"
        target, verdict = (f">= {figure.target}%", "met" if figure.is_met else "MISSED") if figure.target else ("", "")
        print(f"{figure.what:<46} {ours:>20} {'':>12} {target:>12}  {verdict:<6}  {figure.spread()}", flush=True)


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / ".build/release", help="the folder with both programs")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds osm/")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="these sections")
    parser.add_argument("--extract", default="*", help="only this one, such as queens")
    parser.add_argument("--seed", type=int, default=1, help="another gives a sample that no rule was adjusted on")
    parser.add_argument("--trials", type=Path, help="a file for every position, truth and answer, as JSON lines")
    arguments: argparse.Namespace = parser.parse_args()
    extracts: list[Path] = sorted((arguments.shared / "osm").glob(f"{arguments.extract}.osm.pbf"))
    if not extracts:
        parser.error(f"{arguments.shared / 'osm'} has no {arguments.extract}.osm.pbf")
    found: list[Trial] = trials(arguments.bin.resolve() / "pinfix", extracts, arguments.only, arguments.seed)
    print_figures(found)
    if arguments.trials:
        lines: list[str] = [json.dumps(trial._asdict(), ensure_ascii=False) + "\n" for trial in found]
        arguments.trials.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
