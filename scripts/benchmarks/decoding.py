"""The cost of decoding saved logs, beside gpsdecode."""

import json
import re
import subprocess
import time
from pathlib import Path

from workbench import Command, Workbench

# Any talker's sentence with a checksum. Comments, binary, AIS and makers' own sentences ($P...) are left out.
STANDARD_SENTENCE: re.Pattern[bytes] = re.compile(rb"\$[A-OQ-Z][A-Z]{4},[ -#%-)+-~]*\*[0-9A-Fa-f]{2}")
COPIES: int = 10


def corpus(bench: Workbench) -> bytes:
    logs: list[Path] = sorted((bench.shared / "nmea").glob("*.log"))
    if not logs:
        print(f"{bench.shared / 'nmea'} has no logs, so a simulated drive stands in for them.")
        return b"".join(bench.simulate("drive", "--duration", "3600"))
    lines: list[bytes] = [line for log in logs for line in log.read_bytes().splitlines() if not line.startswith(b"#")]
    return b"".join(sentence + b"\r\n" for line in lines for sentence in STANDARD_SENTENCE.findall(line))


def saved(bench: Workbench, data: bytes) -> Path:
    log: Path = bench.work / "log.nmea"
    log.write_bytes(data)
    return log


def instructions(command: Command, log: Path) -> int:
    """Of the whole process, from the dynamic loader on."""
    counts: Path = log.with_suffix(".callgrind")
    seconds(["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={counts}", *command], log)
    return next(int(line.split()[1]) for line in counts.read_text().splitlines() if line.startswith("summary:"))


def seconds(command: Command, log: Path) -> float:
    with log.open("rb") as source, log.with_suffix(".out").open("wb") as output:
        start: float = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=output, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def decode(bench: Workbench, *flags: str) -> Command:
    return [bench.pinfix, "decode", "-", "--config", "/dev/null", "--format", "json", *flags]


def summary(log: Path) -> dict[str, int]:
    """What the latest run on the log printed."""
    return dict(json.loads(log.with_suffix(".out").read_text()))


def measure_instructions(bench: Workbench) -> None:
    data: bytes = corpus(bench)
    log: Path = saved(bench, data)
    theirs: float = instructions([bench.gpsdecode], log) / len(data)
    once: int = instructions(decode(bench, "--summary"), log)
    counts: dict[str, int] = summary(log)
    twice: int = instructions(decode(bench, "--summary"), saved(bench, data * 2))
    what: str = f"instructions a byte, {len(data) / 1e6:.2f} MB, {counts['sentences']:,} sentences"
    bench.report(what, f"{once / len(data):.1f}", "<= 12", once <= 12 * len(data), f"{theirs:.0f}")
    steady: float = (twice - once) / len(data)
    bench.report("instructions a byte, start-up aside", f"{steady:.1f}", "<= 12", steady <= 12)
    measure_ubx(bench, nmea=(twice - once) / (summary(log)["epochs"] - counts["epochs"]))


def measure_ubx(bench: Workbench, nmea: float) -> None:
    """A run on one copy of the logs is subtracted from a run on two."""
    data: bytes = b"".join(log.read_bytes() for log in sorted((bench.shared / "ubx").glob("*.log")))
    if not data:
        print(f"{bench.shared / 'ubx'} has no logs, so UBX is not measured.")
        return
    runs: list[tuple[int, int, int]] = []
    for copies in (1, 2):
        log: Path = saved(bench, data * copies)
        runs.append((instructions(decode(bench, "--summary"), log), allocations(bench, log), summary(log)["epochs"]))
    cost, made, epochs = (twice - once for once, twice in zip(*runs, strict=True))
    bench.note("instructions an NMEA epoch, start-up aside", f"{nmea:,.0f}")
    bench.report("instructions a UBX epoch, likewise", f"{cost / epochs:,.0f}", "<= NMEA's", cost / epochs <= nmea)
    bench.report(f"allocations in {epochs} UBX epochs", str(made), "0", made == 0)


def allocations(bench: Workbench, log: Path) -> int:
    counter: Path = bench.work / "count_allocations.so"
    source: Path = Path(__file__).with_name("count_allocations.c")
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-o", counter, source], check=True)
    count: Path = bench.work / "count"
    count.write_bytes(bytes(8))
    seconds(["env", f"LD_PRELOAD={counter}", f"ALLOCATION_COUNT={count}", *decode(bench, "--summary")], log)
    return int.from_bytes(count.read_bytes(), "little")


def measure_json(bench: Workbench) -> None:
    log: Path = saved(bench, corpus(bench) * COPIES)
    size: float = log.stat().st_size / 1e6
    theirs: float = size / min(seconds([bench.gpsdecode], log) for _ in range(3))
    ours: float = size / min(seconds(decode(bench), log) for _ in range(3))
    figure: str = f"{ours:.0f} MB/s ({ours / theirs:.0f}x)"
    bench.report("decode to JSON in a file", figure, ">= 20x", ours >= 20 * theirs, f"{theirs:.1f} MB/s")
