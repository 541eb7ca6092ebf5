"""Scores answers with no index against borders.csv and cities.csv. The benchmark and the tests share these rules."""

import csv
import re
import tempfile
import unicodedata
from pathlib import Path
from typing import NamedTuple

import address_scores as scores

# For each band of borders.csv on land: its name, and the share of wrong countries to stay under, in per cent.
BANDS: dict[str, tuple[str, float]] = {
    "5km": ("within 5 km of a border", 2),
    "20km": ("within 20 km", 0.5),
    "inland": ("elsewhere on land", 1),
}


class Figure(NamedTuple):
    what: str
    share: scores.Share
    target: str
    is_met: bool


def answered(pinfix: Path, path: Path) -> list[tuple[scores.Row, scores.Answer]]:
    with path.open(encoding="utf-8") as file:
        table = list(csv.DictReader(file))
    with tempfile.TemporaryDirectory() as empty:
        return list(zip(table, scores.answers(pinfix, Path(empty), scores.points(table)), strict=True))


def plain(name: str) -> str:
    """Without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFD", name.casefold()) if not unicodedata.combining(c))


def share(verdicts: list[bool]) -> scores.Share:
    return scores.Share(sum(verdicts), len(verdicts))


def shows_state(row: scores.Row, answer: scores.Answer) -> bool:
    return re.search(f", ({row['state']}|{row['state_code']}),", answer.get("address", "")) is not None


def figures(pinfix: Path, folder: Path) -> list[Figure]:
    found = []
    points = answered(pinfix, folder / "borders.csv")
    for band, (where, limit) in BANDS.items():
        wrong = share([a.get("country_code") != row["country_code"] for row, a in points if row["band"] == band])
        found.append(Figure(f"wrong country {where}", wrong, f"< {limit}%", wrong.percent < limit))
    named = share(["country_code" in a or a["match"] != "none" for row, a in points if row["band"] == "sea"])
    found.append(Figure("a country on the high seas", named, "0", named.right == 0))
    points = answered(pinfix, folder / "cities.csv")
    cities = share([plain(a.get("city", "")) in plain(row["city"]).split("|") for row, a in points])
    states = share([shows_state(row, a) for row, a in points if row["state"]])
    for what, right in [("a big city named as itself", cities), ("the state shown", states)]:
        found.append(Figure(what, right, ">= 95%", right.total > 0 and right.percent >= 95))
    return found
