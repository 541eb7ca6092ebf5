"""The cost of reading a van's journal of one year: one day of it, each record, and a whole export beside gpsbabel."""

import csv
import itertools
import re
import subprocess
from pathlib import Path

import van_year
from decoding import instructions, seconds
from workbench import Command, Workbench

MOST_BYTES_FOR_A_DAY: int = 3_000_000
MOST_INSTRUCTIONS: dict[str, int] = {"trips": 15_000, "export csv": 25_000, "export gpx": 25_000}
# Callgrind is slow, so it counts only the first weeks of the year.
COUNTED_RECORDS: int = 20_000
LEAST_LEAD_OVER_GPSBABEL: int = 5


def pinfix(bench: Workbench, command: str, *arguments: str | Path) -> Command:
    return [bench.pinfix, *command.split(), *arguments, "--config", "/dev/null"]


def bytes_read(bench: Workbench, command: Command, journal: Path) -> int:
    """What the command reads or maps of the journal's files. strace -y shows the path behind each descriptor."""
    trace: Path = bench.work / "trace"
    calls: str = "trace=read,pread64,readv,preadv,mmap"
    result = subprocess.run(["strace", "-fy", "-s0", "-e", calls, "-o", trace, *command], capture_output=True)
    if result.returncode != 0 or result.stderr or not result.stdout:
        raise SystemExit(f"{command} gave no clean answer: {result.stderr.decode()}")
    total: int = 0
    for call in trace.read_text().splitlines():
        if f"<{journal}" in call and (size := re.search(r"mmap\(\w+, (\d+)|= (\d+)$", call)):
            total += int(size[1] or size[2])
    if total == 0:
        raise SystemExit(f"strace saw no read of {journal} by {command}.")
    return total


def measure_last_day(bench: Workbench, journal: Path) -> None:
    for name in ("log", "trips", "export csv", "map"):
        source: Command = ["--output", journal] if name == "log" else [journal]
        count: int = bytes_read(bench, pinfix(bench, name, *source, "--since", van_year.LAST_DAY), journal)
        target: str = f"< {MOST_BYTES_FOR_A_DAY / 1e6:.0f} MB"
        bench.report(f"{name}: read for the last day", f"{count / 1e6:.2f} MB", target, count < MOST_BYTES_FOR_A_DAY)


def instructions_for_each(bench: Workbench, name: str, lines: list[str]) -> float:
    """A run on the first line alone is subtracted, since the start-up is negligible over a whole year."""
    part: Path = bench.work / "part.log"
    counts: list[int] = []
    for chosen in (lines[:1], lines):
        part.write_text("".join(chosen))
        counts.append(instructions(pinfix(bench, name, "-"), part))
    return (counts[1] - counts[0]) / (len(lines) - 1)


def measure_records(bench: Workbench) -> None:
    records: list[van_year.Record] = list(itertools.islice(van_year.records(), COUNTED_RECORDS))
    for name, most in MOST_INSTRUCTIONS.items():
        each: float = instructions_for_each(bench, name, [record.as_text() for record in records])
        bench.report(f"{name}: instructions a record", f"{each:,.0f}", f"<= {most:,}", each <= most)
    each = instructions_for_each(bench, "export csv", [record.as_json() for record in records])
    bench.note("export csv: instructions a record in JSON", f"{each:,.0f}")


def write_points(bench: Workbench, journal: Path, points: Path) -> None:
    """Writes the journal's track points with what the GPX says of them, under the headings that gpsbabel knows."""
    exported: Path = bench.work / "exported.csv"
    subprocess.run(pinfix(bench, "export csv", journal, "-o", exported), check=True)
    keys: list[str] = ["lat", "lon", "alt_m", "speed_mps", "course_deg", "hdop", "sats", "address"]
    with exported.open(newline="") as source, points.open("w", newline="") as target:
        writer = csv.writer(target)
        writer.writerow(["utc_d", "utc_t", "lat", "lon", "alt", "speed", "course", "hdop", "sat", "desc"])
        for row in csv.DictReader(source):
            if row["track"]:
                day, time = row["time"].removesuffix("Z").split("T")
                writer.writerow([day.replace("-", "/"), time, *(row[key] for key in keys)])


def measure_beside_gpsbabel(bench: Workbench, journal: Path) -> None:
    points: Path = bench.new_folder() / "points.csv"
    write_points(bench, journal, points)
    gpsbabel: Command = ["gpsbabel", "-t", "-i", "unicsv", "-f", points, "-o", "gpx", "-F", "-"]
    theirs: float = min(seconds(gpsbabel, points) for _ in range(3))
    ours: float = min(seconds(pinfix(bench, "export gpx", journal), points) for _ in range(3))
    figure: str = f"{ours:.2f} s ({theirs / ours:.1f}x)"
    is_met: bool = theirs >= LEAST_LEAD_OVER_GPSBABEL * ours
    what: str = f"export gpx of the year; gpsbabel takes {theirs:.1f} s"
    bench.report(what, figure, f">= {LEAST_LEAD_OVER_GPSBABEL}x", is_met)


def measure_history(bench: Workbench) -> None:
    journal: Path = van_year.journal(bench.cache)
    files: list[bytes] = [file.read_bytes() for file in journal.parent.iterdir()]
    count: int = sum(data.count(b"\n") for data in files)
    bench.note(f"a van's year: {count:,} records in {len(files)} files", f"{sum(map(len, files)) / 1e6:.0f} MB")
    measure_last_day(bench, journal)
    measure_records(bench)
    measure_beside_gpsbabel(bench, journal)
