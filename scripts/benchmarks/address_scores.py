"""Scores pinfix's answers against a NAME.nominatim.csv. The benchmark and the tests share these rules."""

import csv
import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, str]
Answer = dict[str, Any]


class Share(NamedTuple):
    right: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.right / self.total if self.total else 100


def rows(extract: Path) -> list[Row]:
    with extract.with_name(extract.name.replace(".osm.pbf", ".nominatim.csv")).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def points(table: list[Row]) -> str:
    return "".join(f"{row['lat']},{row['lon']}\n" for row in table)


def answers(pinfix: Path, index: Path, text: str) -> list[Answer]:
    command: list[str | Path] = [pinfix, "address", "-", "--format", "json", "--index", index]
    output: bytes = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def verdicts(row: Row, answer: Answer) -> dict[str, bool]:
    """Whether the answer is right, by each measure that applies to the row."""

    def same(key: str, column: str) -> bool:
        return str(answer.get(key, "")).strip().casefold() == row[column].strip().casefold()

    result: dict[str, bool] = {"any city": "city" in answer}
    if row["kind"] == "door" and row["src_is_nearest"] == "1":
        result["door"] = same("house_number", "src_housenumber") and (
            not row["src_street"] or same("road", "src_street")
        )
        if row["src_city"]:
            result["own city"] = same("city", "src_city")
    if row["country_code"]:
        result["country"] = same("country_code", "country_code")
    if row["kind"] == "anywhere" and row["road"]:
        result["road"] = same("road", "road")
    return result


def share(measure: str, results: list[dict[str, bool]]) -> Share:
    scored: list[bool] = [result[measure] for result in results if measure in result]
    return Share(sum(scored), len(scored))
