"""The rows of CASES.tsv and MORE.tsv: small maps with the right answers. Their READMEs explain the columns."""

import csv
import re
import shlex
from functools import cache

import pytest
from support import pinfix, records, shared

KINDS = ["toss-up", "postcode", "place", "near", "driving", "ref", "suburb", "stray", "level-8", "downtown", "parts"]
KINDS += ["order", "sea", "repeats", "deleted", "history", "bare-ways", "csv"]
KINDS += ["next-door", "next-door-wall", "locality", "bare-ref", "said-twice", "far-village"]
ABSENT = "(absent)"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Builds each map once, and gives the index with the builder's result. No map gives an empty folder."""

    @cache
    def build(name):
        folder = tmp_path_factory.mktemp("case")
        return folder, name and pinfix("index", "build", shared("addresses") / name, "-o", folder, status=None)

    return build


def ask(row, index):
    """The exit status, and the answers for the row's position."""
    folder = shared("addresses")
    options, _, source = (part.strip() for part in row["options"].partition("<"))
    words = [*shlex.split(options), "--index", index, "--format", "json", "--config", "/dev/null"]
    if "--replay" in words:
        command = ["track", "--distance-filter", "0", *words]
    else:
        command = ["address", *words, *([] if source else [row["lat"], row["lon"]])]
    result = pinfix(*command, stdin=(folder / source).read_bytes() if source else b"", status=None, cwd=folder)

    def is_here(record):
        return all(key in record and abs(record[key] - float(row[key])) < 1e-6 for key in ["lat", "lon"])

    return result.returncode, [record for record in records(result.stdout) if is_here(record)]


def value(row, built):
    index, build = built(row["file"])
    if row["key"] == "build_status":
        return str(build.returncode)
    if row["key"] == "build_says":
        # The file's own name must not pass for the builder's words.
        return re.sub(r"/\S+", "FILE", build.stdout + build.stderr)
    assert not build or build.returncode == 0, build.stderr
    status, answers = ask(row, index)
    if row["key"] == "status":
        return str(status)
    assert answers, f"no answer for {row}"
    return str(answers[0].get(row["key"], ABSENT))


def holds(right, found):
    if right.startswith("!~"):
        return not re.search(right[2:], found)
    if right.startswith("~"):
        return found != ABSENT and bool(re.search(right[1:], found))
    return found == right


def cases():
    rows = []
    for table in ["CASES.tsv", "MORE.tsv"]:
        with open(shared("addresses") / table, encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return rows


def test_no_kind_is_left_out():
    assert {row["kind"] for row in cases()} == set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_every_row_holds(kind, built):
    rows = [row for row in cases() if row["kind"] == kind]
    assert rows
    results = [(row["file"], row["options"], row["key"], row["right"], value(row, built)) for row in rows]
    assert [result for result in results if not holds(*result[-2:])] == []
