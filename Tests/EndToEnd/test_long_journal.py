"""Journals that have grown for years: finding one day in them, and old files that someone has packed."""

import bz2
import gzip
import lzma
import os
import re
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from journals import fix, line
from support import PINFIX, pinfix, records

ENVIRONMENT = {**os.environ, "TZ": "UTC"}
PLAIN = ["--config", "/dev/null"]
FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)
DAYS = 730
LAST_DAY = f"{FIRST_DAY + timedelta(days=DAYS - 1):%Y-%m-%d}"


def day(number):
    """A boot whose first record an unset clock dates, and a drive of 100 positions that goes on from yesterday's."""
    start = FIRST_DAY + timedelta(days=number, hours=8)
    wrong = start - timedelta(days=5) if number % 2 else datetime(1970, 1, 1, tzinfo=UTC)
    lines = [f"{wrong:%FT%TZ} tracking trigger=boot mode=track clock=unsynced\n"]
    for step in range(101):
        north = step if number % 2 else 100 - step
        keys = f'lat={47 + north / 2000:.8f} lon=9.50000000 accuracy_m=5 address="{north} Road" match=house'
        event, speed = ("position", 14) if step < 100 else ("paused", 0)
        lines.append(f"{start + timedelta(seconds=4 * step):%FT%TZ} {event} {keys} speed_mps={speed}\n")
    return "".join(lines)


@pytest.fixture
def years(folder):
    """The journal of two years, 9 MB in five files."""
    for first in range(0, DAYS, 150):
        end = min(first + 150, DAYS)
        stamp = "" if end == DAYS else f".{FIRST_DAY + timedelta(days=end):%Y%m%dT%H%M%SZ}"
        (folder / f"fixes.log{stamp}").write_text("".join(map(day, range(first, end))))
    return folder / "fixes.log"


def traced(journal, *words):
    """The command line that records in the file `trace` what pinfix reads or maps."""
    calls = "trace=read,pread64,mmap"
    return ["strace", "-fy", "-s0", "-e", calls, "-o", journal.parent / "trace", PINFIX, *words, *PLAIN]


def bytes_read(journal):
    calls = [call for call in (journal.parent / "trace").read_text().splitlines() if f"<{journal}" in call]
    sizes = [re.search(r"mmap\(\w+, (\d+)|= (\d+)$", call) for call in calls]
    return sum(int(size[1] or size[2]) for size in sizes if size)


@pytest.mark.parametrize("command", ["log --all", "trips", "export csv", "export gpx", "map"])
def test_one_day_of_years_costs_a_small_part_and_gives_the_same_answer(years, command):
    words = traced(years, *command.split(), years, "--since", LAST_DAY)
    result = subprocess.run(words, capture_output=True, text=True, env=ENVIRONMENT, check=True)
    assert 0 < bytes_read(years) < 1_000_000 and result.stderr == ""
    # Standard input cannot be searched, so all of it is read.
    month = "".join(map(day, range(DAYS - 30, DAYS)))
    expected = pinfix(*command.split(), "-", "--since", LAST_DAY, *PLAIN, stdin=month, env=ENVIRONMENT).stdout
    assert re.search(r"100 Road|47\.0495", result.stdout)
    assert command == "map" or result.stdout == expected


def test_following_starts_at_the_day_too(years):
    words = traced(years, "log", "--follow", years, "--since", LAST_DAY)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
        assert "standing" in process.stdout.readline()
        process.stdout.close()
        # Printing this line to the closed pipe ends the command.
        with years.open("a") as file:
            file.write("1970-01-01T00:00:00Z stopped clock=unsynced\n")
    assert 0 < bytes_read(years) < 1_000_000


def test_an_older_log_that_is_appended_is_marked_and_hides_nothing(years):
    def replay(time):
        log = pinfix("simulate", "drive", "--warm", "--duration", 3, "--start", time).stdout
        pinfix("track", *PLAIN, "--replay", "-", "--warm-up", 0, "--distance-filter", 0, "--output", years, stdin=log)

    replay("2026-06-01T12:00:00Z")
    assert "rewound" not in years.read_text()
    replay("2026-01-01T12:00:00Z")
    assert years.read_text().count(" position rewound=yes ") == 3
    shown = pinfix("log", years, "--all", "--since", "2026-06-01", "--until", "2026-06-01", *PLAIN, env=ENVIRONMENT)
    assert shown.stdout.count("±") == 3


@pytest.mark.parametrize(("ending", "pack"), [("gz", gzip.compress), ("xz", lzma.compress), ("bz2", bz2.compress)])
def test_packed_history_is_named_by_every_reader_and_is_collected(folder, ending, pack):
    journal = folder / "fixes.log"
    journal.write_text(fix(200))
    packed = folder / f"fixes.log.20261225T000150Z.{ending}"
    packed.write_bytes(pack((fix(0) + line(1, "tag", name="camp", lat=47.1, lon=9.5)).encode()))
    for command in ("log", "trips", "last", "export csv", "map", "tag --list --output"):
        assert f"{packed} is packed" in pinfix(*command.split(), journal, *PLAIN).stderr, command
    (folder / "stick").mkdir()
    copy = Path(pinfix("collect", folder / "stick", "--output", journal, *PLAIN).stdout.strip())
    assert (copy / packed.name).read_bytes() == packed.read_bytes()
    assert (copy / "notes.txt").read_text().count(f"{packed.name} is packed") == 1


def test_a_packed_file_is_never_pruned_and_its_tags_return_when_it_is_unpacked(folder):
    journal = folder / "fixes.log"
    old = folder / "fixes.log.20261201T000000Z"
    old.write_text(line(1, "tag", name="camp", lat=47.1, lon=9.5))
    subprocess.run(["gzip", old], check=True)
    for command in ("log", "tag --list --output"):
        assert "is packed" in pinfix(*command.split(), journal, *PLAIN).stderr
    log = pinfix("simulate", "drive", "--warm", "--duration", 40).stdout
    pinfix("track", *PLAIN, "--replay", "-", "--output", journal, "--rotate-size", "100 B", "--keep", 0, stdin=log)
    subprocess.run(["gunzip", "--keep", f"{old}.gz"], check=True)
    listed = pinfix("tag", "--list", "--output", journal, "--format", "json", *PLAIN)
    assert [tag["name"] for tag in records(listed.stdout)] == ["camp"] and listed.stderr == ""
