"""pinfix address with the built-in borders and towns alone."""

import csv
import sys

import pytest
from support import PINFIX, ROOT, pinfix, records, shared

sys.path.append(str(ROOT / "scripts/benchmarks"))
import built_in_scores  # noqa: E402


def test_countries_cities_and_states_reach_their_targets():
    figures = built_in_scores.figures(PINFIX, shared("addresses"))
    assert all(figure.share.total > 0 for figure in figures)
    assert [figure for figure in figures if not figure.is_met] == []


def test_the_borders_take_at_most_a_megabyte():
    assert (ROOT / "Sources/Storage/CTowns/borders.bin").stat().st_size <= 1_000_000


@pytest.mark.parametrize("kind", ["sea", "downtown"])
def test_the_shared_cases_hold(tmp_path, kind):
    folder = shared("addresses")
    with (folder / "CASES.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["kind"] == kind]
    assert rows
    index = tmp_path / "map.pinfix"
    for row in rows:
        pinfix("index", "build", folder / row["file"], "-o", index)
        [answer] = records(pinfix("address", row["lat"], row["lon"], "--format", "json", "--index", index).stdout)
        assert answer.get(row["key"], "(absent)") == row["right"], row
