#!/usr/bin/env python3
"""Measures addresses: accuracy, speed, size and memory, beside Nominatim's figures and osmium.

Ends with status 1 if a target is missed. Needs osmium-tool, valgrind, strace and GNU time.
"""

import argparse
import csv
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import address_scores as scores
import built_in_scores
import decoding
import generated_country
import realistic_scores
import wording_scores
from workbench import processor_seconds

ROOT: Path = Path(__file__).resolve().parents[2]
BATCH_SIZE: int = 100_000
# Lookups a second in the two slow cases. Reading a row with no header costs as much as its lookup, and scattered points
# in a large country share no pages.
LEAST_SLOW_RATE: int = 30_000
# Instructions a lookup. Moscow's extract has no boundaries and its houses lack a city and a postcode, so each lookup
# there also searches its street and its neighbours for them.
INSTRUCTION_LIMITS: dict[str, int] = {"queens": 70_000, "moscow": 125_000}
# In MB. All but 1 MB is the program's own file, which the kernel shares and can drop. How much of that file it maps
# depends on how the file lies in the page cache, so one and the same program shows from 10 to 14 MB.
RESIDENT_LIMIT: int = 16
Command = list[str | Path]

missed: list[str] = []


class Build(NamedTuple):
    busy_seconds: float
    anonymous_mb: float
    size: int


def report(what: str, ours: str, target: str, is_met: bool, peer: str = "") -> None:
    """The peer is Nominatim, unless its figure names another."""
    if not is_met:
        missed.append(what)
    print(f"{what:<46} {ours:>20} {peer:>12} {target:>12}  {'met' if is_met else 'MISSED'}", flush=True)


def report_share(what: str, share: scores.Share, target: int, nominatim: str = "") -> None:
    report(what, f"{share.percent:.1f}% of {share.total}", f">= {target}%", share.percent >= target, nominatim)


def seconds(command: Command, stdin: Path | None = None) -> float:
    with open(stdin or os.devnull, "rb") as source:
        start: float = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def busy_seconds(command: Command, stdin: Path | None = None) -> float:
    start: float = processor_seconds()
    seconds(command, stdin)
    return processor_seconds() - start


def points_a_second(pinfix: Path, index: Path, lines: list[str]) -> float:
    """The best of three runs on one core, by processor time, over shuffled points, with JSON output."""
    batch: Path = index.with_suffix(".csv")
    batch.write_text("".join(random.Random(1).choices(lines, k=BATCH_SIZE)))
    core: str = str(min(os.sched_getaffinity(0)))
    command: Command = ["taskset", "-c", core, pinfix, "address", "-", "--format", "json", "--index", index]
    return BATCH_SIZE / min(busy_seconds(command, batch) for _ in range(3))


def resident_mb(command: Command) -> float:
    result: subprocess.CompletedProcess[str] = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True
    )
    return int(result.stderr.split()[-1]) * 1024 / 1e6


def anonymous_mb(pid: int) -> float:
    lines: list[str] = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "VmSwap"))) * 1024 / 1e6


def anonymous_mb_after_lookup(pinfix: Path, index: Path, line: str) -> float:
    command: Command = [pinfix, "address", "-", "--index", index]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as program:
        assert program.stdin and program.stdout
        program.stdin.write(line.encode())
        if not program.stdout.readline():
            raise SystemExit(f"The lookup in {index} failed.")
        return anonymous_mb(program.pid)


def watched_build(pinfix: Path, extract: Path, index: Path) -> Build:
    """Builds while reading the builder's anonymous memory 50 times a second."""
    peak: float = 0
    start: float = processor_seconds()
    with subprocess.Popen([pinfix, "index", "build", extract, "-o", index], stdout=subprocess.DEVNULL) as builder:
        while builder.poll() is None:
            peak = max(peak, anonymous_mb(builder.pid))
            time.sleep(0.02)
    if builder.returncode:
        raise SystemExit(f"Building {extract} failed.")
    return Build(processor_seconds() - start, peak, index.stat().st_size)


def pages_read(command: Command) -> int:
    """How many different pages of indexes a command reads. On a memory card, each may cost a seek."""
    trace: Command = ["strace", "-e", "trace=pread64", "-s", "0", *command]
    calls: list[str] = subprocess.run(trace, capture_output=True, text=True, check=True).stderr.splitlines()
    return len({call for call in calls if call.endswith("= 4096")})


def measure_beside_osmium(pinfix: Path, name: str, extracts: list[Path], work: Path) -> None:
    """By processor time, the best of three runs on each extract.

    'osmium fileinfo' only reads, which is the floor. 'osmium export' does the nearest like job: it also joins ways with
    their nodes and assembles areas, though all in memory.
    """

    def total(*command: str | Path) -> float:
        return sum(min(busy_seconds([*command, extract]) for _ in range(3)) for extract in extracts)

    ours: float = total(pinfix, "index", "build", "-o", work / "beside-osmium.pinfix")
    peers: list[tuple[str, float, float]] = [
        ("read", total("osmium", "fileinfo", "--extended", "--no-crc"), 10),
        ("export", total("osmium", "export", "--output-format", "geojsonseq"), 1.5),
    ]
    for job, theirs, limit in peers:
        figure: str = f"{ours:.2f} s ({ours / theirs:.1f}x)"
        is_met: bool = ours <= limit * theirs
        report(f"{name}: build, to osmium's {job}", figure, f"<= {limit}x", is_met, f"osmium {theirs:.1f} s")


def measure_extract(pinfix: Path, extract: Path, index: Path, nominatim: scores.Row) -> list[dict[str, bool]]:
    name: str = nominatim["name"]
    took: float = statistics.median(seconds([pinfix, "index", "build", extract, "-o", index]) for _ in range(3))
    table: list[scores.Row] = scores.rows(extract)
    points: str = scores.points(table)
    results: list[dict[str, bool]] = list(map(scores.verdicts, table, scores.answers(pinfix, index, points)))
    their_score: str = f"{100 * float(nominatim['score_address_layer']):.1f}%"
    report_share(f"{name}: number and street", scores.share("door", results), 98, their_score)
    theirs: float = float(nominatim["import_seconds"])
    report(f"{name}: build", f"{took:.2f} s ({theirs / took:.0f}x)", ">= 20x", theirs >= 20 * took, f"{theirs:.0f} s")
    size: float = index.stat().st_size / 1e6
    theirs = float(nominatim["database_mb"])
    report(f"{name}: size", f"{size:.2f} MB (1/{theirs / size:.0f})", "< 1/20", theirs > 20 * size, f"{theirs:.0f} MB")
    rate: float = points_a_second(pinfix, index, points.splitlines(keepends=True))
    theirs = float(nominatim["median_ms_per_lookup"])
    report(f"{name}: points a second", f"{rate:,.0f}", ">= 50,000", rate >= 50_000, f"{1000 / theirs:.0f}")
    once: float = 1000 * statistics.median(
        seconds([pinfix, "address", point, "--index", index]) for point in points.split()[::10]
    )
    report(f"{name}: one lookup, start to exit", f"{once:.1f} ms", "< 10 ms", once < 10, f"{theirs} ms")
    return results


def measure_damage(pinfix: Path, extract: Path, index: Path) -> None:
    points: str = scores.points(scores.rows(extract))
    intact: list[scores.Answer] = scores.answers(pinfix, index, points)
    data: bytes = index.read_bytes()
    copy: Path = index.with_suffix(".damaged")
    chance: random.Random = random.Random(1)
    silent: int = 0
    for trial in range(200):
        damaged: bytearray = bytearray(data[: chance.randrange(len(data))] if trial % 10 == 0 else data)
        for _ in range(trial % 10):
            damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        copy.write_bytes(damaged)
        pairs: zip[tuple[scores.Answer, scores.Answer]] = zip(scores.answers(pinfix, copy, points), intact, strict=True)
        silent += sum(answer != expected and "address_error" not in answer for answer, expected in pairs)
    report("200 damaged indexes: silently wrong answers", f"{silent} of {200 * len(intact):,}", "0", silent == 0)


def measure_instructions(pinfix: Path, extract: Path, index: Path) -> None:
    """A run on the first point alone is subtracted from a run on all."""
    table: list[scores.Row] = scores.rows(extract)
    batch: Path = index.with_suffix(".csv")
    counts: list[int] = []
    for part in (table[:1], table):
        batch.write_text(scores.points(part))
        counts.append(decoding.instructions([pinfix, "address", "-", "--format", "json", "--index", index], batch))
    each: float = (counts[1] - counts[0]) / (len(table) - 1)
    limit: int = INSTRUCTION_LIMITS[index.stem]
    report(f"{index.stem}: instructions a lookup", f"{each:,.0f}", f"< {limit:,}", each < limit)


def measure_table(pinfix: Path, extract: Path, index: Path) -> None:
    """A table with no header is the slowest form of input, since each row is searched for its position."""
    rows: list[str] = [f"A stop,{row['lat']},{row['lon']},a note\n" for row in scores.rows(extract)]
    rate: float = points_a_second(pinfix, index, rows)
    report(
        f"{index.stem}: rows a second, with no header",
        f"{rate:,.0f}",
        f">= {LEAST_SLOW_RATE:,}",
        rate >= LEAST_SLOW_RATE,
    )


def measure_many_indexes(pinfix: Path, extract: Path, index: Path) -> None:
    """Dated updates leave many indexes of one area in a folder."""
    batch: Path = index.with_suffix(".csv")
    batch.write_text(4 * scores.points(scores.rows(extract)))
    folder: Path = index.with_suffix(".many")
    folder.mkdir()
    took: list[float] = []
    for count in (5, 50):
        for number in range(count):
            shutil.copy(index, folder / f"{number}.pinfix")
        took.append(min(busy_seconds([pinfix, "address", "-", "--index", folder], batch) for _ in range(3)))
    ratio: float = took[1] / took[0]
    report("2,000 lookups: 50 indexes, to 5", f"{ratio:.1f}x ({took[1]:.2f} s)", "<= 10x", ratio <= 10)


def measure_extracts(pinfix: Path, folder: Path, work: Path) -> None:
    results: list[dict[str, bool]] = []
    with (folder / "MANIFEST.tsv").open() as file:
        manifest: list[scores.Row] = list(csv.DictReader(file, delimiter="\t"))
    for row in manifest:
        results += measure_extract(pinfix, folder / f"{row['name']}.osm.pbf", work / f"{row['name']}.pinfix", row)
    table: list[scores.Row] = [row for entry in manifest for row in scores.rows(folder / f"{entry['name']}.osm.pbf")]
    theirs: list[dict[str, bool]] = [scores.verdicts(row, {k: v for k, v in row.items() if v}) for row in table]
    for measure, what, target in [("own city", "the house's own city", 98), ("any city", "points with a city", 99)]:
        their_share: str = f"{scores.share(measure, theirs).percent:.1f}%"
        report_share(f"all: {what}", scores.share(measure, results), target, their_share)
    report_share("all: country agrees with Nominatim", scores.share("country", results), 98)
    report_share("all: road agrees with Nominatim, anywhere", scores.share("road", results), 80)
    measure_damage(pinfix, folder / f"{manifest[0]['name']}.osm.pbf", work / f"{manifest[0]['name']}.pinfix")
    for name in INSTRUCTION_LIMITS:
        measure_instructions(pinfix, folder / f"{name}.osm.pbf", work / f"{name}.pinfix")
    measure_table(pinfix, folder / "liechtenstein.osm.pbf", work / "liechtenstein.pinfix")
    measure_many_indexes(pinfix, folder / "liechtenstein.osm.pbf", work / "liechtenstein.pinfix")
    size: int = (work / "liechtenstein.pinfix").stat().st_size
    report("liechtenstein: index size", f"{size / 1e6:.3f} MB", "<= 0.75 MB", size <= 750_000)
    extracts: list[Path] = [folder / f"{row['name']}.osm.pbf" for row in manifest]
    measure_beside_osmium(pinfix, "all", extracts, work)
    indexes: list[Path] = [work / f"{row['name']}.pinfix" for row in manifest]
    took: float = 1000 * statistics.median(seconds([pinfix, "index", "info", *indexes]) for _ in range(21))
    report("all: index info, start to exit", f"{took:.1f} ms", "< 20 ms", took < 20)
    trials: list[realistic_scores.Trial] = realistic_scores.trials(pinfix, extracts, list(realistic_scores.SECTIONS))
    realistic_scores.print_figures(trials)
    missed.extend(figure.what for figure in realistic_scores.figures(trials) if not figure.is_met)


def measure_built_in(pinfix: Path, folder: Path) -> None:
    for what, share, target, is_met in built_in_scores.figures(pinfix, folder):
        report(f"no index: {what}", f"{share.percent:.1f}% of {share.total}", target, is_met)
    size: int = (ROOT / "Sources/Storage/CTowns/borders.bin").stat().st_size
    report("no index: size of the borders", f"{size / 1e6:.2f} MB", "<= 1 MB", size <= 1_000_000)


def measure_wording(pinfix: Path, shared: Path) -> None:
    faults: dict[str, scores.Share] = {
        "the district or village left out": wording_scores.lacking_locality(pinfix, shared / "addresses"),
        **wording_scores.misworded(pinfix, shared),
    }
    for what, share in faults.items():
        report(f"wording: {what}", f"{share.right} of {share.total:,}", "0", share.right == 0)


def measure_country(pinfix: Path, addresses: int, cache: Path, work: Path) -> None:
    folder: Path = work / "countries"
    folder.mkdir()
    builds: list[Build] = []
    for count in (addresses // 10, addresses):
        index: Path = folder / f"{count}.pinfix"
        extract: Path = cache / f"country-{count}.osm.pbf"
        if not extract.exists():
            generated_country.write(count, extract)
        builds.append(watched_build(pinfix, extract, index))
    small, large = builds
    name: str = f"{addresses:,} addresses"
    report(f"{name}: bytes an address", f"{large.size / addresses:.1f}", "<= 20", large.size <= 20 * addresses)
    report(f"{name}: builder, anonymous", f"{large.anonymous_mb:.0f} MB", "< 300 MB", large.anonymous_mb < 300)
    growth: float = large.busy_seconds / small.busy_seconds / 10
    report(f"{name}: time each, to a tenth's", f"{growth:.2f}x ({large.busy_seconds:.0f} s)", "<= 1.5x", growth <= 1.5)
    tenth: int = addresses // 10
    measure_beside_osmium(pinfix, f"{tenth:,} addresses", [cache / f"country-{tenth}.osm.pbf"], work)
    speed: float = large.size / 1e6 / min(busy_seconds([pinfix, "index", "info", index]) for _ in range(3))
    report(f"{name}: index info", f"{speed:,.0f} MB/s", ">= 500 MB/s", speed >= 500)
    chance: random.Random = random.Random(2)
    doors: list[tuple[generated_country.Town, int]] = [
        (town, chance.randrange(generated_country.TOWN_SIZE))
        for town in chance.choices(generated_country.towns(addresses), k=BATCH_SIZE)
    ]
    lines: list[str] = ["{:.7f},{:.7f}\n".format(*town.door(house)) for town, house in doors]
    resident: float = max(resident_mb([pinfix, "address", line, "--index", index]) for line in lines[:20])
    report(f"{name}: lookup, resident", f"{resident:.1f} MB", f"< {RESIDENT_LIMIT} MB", resident < RESIDENT_LIMIT)
    own: float = max(anonymous_mb_after_lookup(pinfix, index, line) for line in lines[:20])
    report(f"{name}: lookup, anonymous", f"{own:.2f} MB", "< 1 MB", own < 1)
    pages: int = max(pages_read([pinfix, "address", line, "--index", index]) for line in lines[:20])
    report(f"{name}: lookup, pages read", str(pages), "<= 30", pages <= 30)
    # The two countries' boxes overlap and their houses differ, as those of neighbours do.
    os.utime(folder / f"{tenth}.pinfix")
    door: str = "{:.7f},{:.7f}".format(*generated_country.towns(tenth)[0].door(0))
    pages = pages_read([pinfix, "address", door, "--index", folder])
    report(f"{name}: pages, with a neighbour", str(pages), "<= 80", pages <= 80)
    right: int = sum(
        (answer.get("house_number"), answer.get("road")) == town.address(house)
        for (town, house), answer in zip(doors, scores.answers(pinfix, index, "".join(lines[:5000])), strict=False)
    )
    report_share(f"{name}: number and street", scores.Share(right, 5000), 98)
    rate: float = points_a_second(pinfix, index, lines)
    report(f"{name}: points a second", f"{rate:,.0f}", f">= {LEAST_SLOW_RATE:,}", rate >= LEAST_SLOW_RATE)


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / ".build/release", help="the folder with both programs")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds osm/ and addresses/")
    parser.add_argument("--cache", type=Path, default=ROOT / ".build/bench", help="keeps the generated countries")
    parser.add_argument("--addresses", type=int, default=10_000_000, help="a multiple of 50,000, or 0 for no country")
    arguments: argparse.Namespace = parser.parse_args()
    pinfix: Path = arguments.bin.resolve() / "pinfix"
    arguments.cache.mkdir(parents=True, exist_ok=True)
    print(f"{'':<46} {'pinfix':>20} {'Nominatim':>12} {'target':>12}")
    if (arguments.shared / "addresses").is_dir():
        measure_built_in(pinfix, arguments.shared / "addresses")
        measure_wording(pinfix, arguments.shared)
    else:
        print(f"{arguments.shared / 'addresses'} is missing, so the answers with no index were not measured.")
    with tempfile.TemporaryDirectory(dir=arguments.cache) as work:
        if (arguments.shared / "osm").is_dir():
            measure_extracts(pinfix, arguments.shared / "osm", Path(work))
        else:
            print(f"{arguments.shared / 'osm'} is missing, so the real extracts were not measured.")
        if arguments.addresses:
            measure_country(pinfix, arguments.addresses, arguments.cache, Path(work))
    if missed:
        raise SystemExit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
