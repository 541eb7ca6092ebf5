"""Counts the answers that a local would not write."""

import csv
import json
import re
import subprocess
import tempfile
from pathlib import Path

import address_scores as scores

# A good fix's accuracy, in metres. Toss-ups need one.
ACCURACY: str = "7.5"
WORDING_KINDS: list[str] = ["bare-ref", "said-twice"]


def answers(pinfix: Path, extract: Path, table: list[scores.Row]) -> list[scores.Answer]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([pinfix, "index", "build", extract, "-o", folder], capture_output=True, check=True)
        command: list[str | Path] = [pinfix, "address", "-", "--format", "json", "--index", folder]
        points = scores.points(table).encode()
        result = subprocess.run([*command, "--accuracy", ACCURACY], input=points, capture_output=True, check=True)
    return [json.loads(line) for line in result.stdout.splitlines()]


def cases(folder: Path) -> list[scores.Row]:
    rows: list[scores.Row] = []
    for name in ["CASES.tsv", "MORE.tsv"]:
        with (folder / name).open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return rows


def lacking_locality(pinfix: Path, folder: Path) -> scores.Share:
    """Of the cases that say which district, quarter or village an address needs, those whose answer lacks it."""
    verdicts = []
    for row in cases(folder):
        is_address = row["kind"] == "locality" and row["key"] == "address"
        is_korean_district = row["file"].endswith("-kr.osm") and row["key"] == "district"
        if is_address or is_korean_district:
            [answer] = answers(pinfix, folder / row["file"], [row])
            verdicts.append(not re.search(row["right"].removeprefix("~"), answer["address"]))
    return scores.Share(sum(verdicts), len(verdicts))


def shows_bare_ref(answer: scores.Answer) -> bool:
    """Whether a road's number stands where a house number would, or as a list with a semicolon."""
    road = answer.get("road", "")
    if not re.fullmatch(r"\d+[a-z]?|.*;.*", road):
        return False
    return bool(re.search(rf"(^|, |near ){re.escape(road)}\b", answer["address"]))


def says_number_twice(answer: scores.Answer) -> bool:
    """Whether the two numbers of a toss-up on one street are one, as in "8 or 8號" and "1-3 or 1"."""
    road, number, other = (answer.get(key, "") for key in ["road", "house_number", "alternative"])
    if not number or road not in other:
        return False
    pair = [re.sub(r"[\s,號号]", "", text.replace(road, "")).casefold() for text in (number, other)]
    shorter, longer = sorted(pair, key=len)
    parts = re.split("[-;]", longer)
    # In Moscow, "3-5 с1" is another building than 3, and "15-13" is a corner with a number in each street.
    is_range = all(map(str.isdecimal, parts)) and sorted(parts, key=int) == parts
    return shorter == longer or (shorter in parts and (is_range or ";" in longer))


def misworded(pinfix: Path, shared: Path) -> dict[str, scores.Share]:
    """The two faults, at the points of the real extracts and of the cases made for them."""
    tables = {extract: scores.rows(extract) for extract in sorted((shared / "osm").glob("*.osm.pbf"))}
    for row in cases(shared / "addresses"):
        if row["kind"] in WORDING_KINDS:
            tables.setdefault(shared / "addresses" / row["file"], []).append(row)
    found = [answer for extract, table in tables.items() for answer in answers(pinfix, extract, table)]
    return {
        "a road's bare ref": scores.Share(sum(map(shows_bare_ref, found)), len(found)),
        "one number as a toss-up": scores.Share(sum(map(says_number_twice, found)), len(found)),
    }
