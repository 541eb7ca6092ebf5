"""Times every command as a user calls it, on a small input and on a large one."""

import gzip
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import van_year
from programs import Service
from serial_line import send
from workbench import Command, Workbench, processor_seconds, wait_for

RUNS: int = 3
# In seconds. A Pi Zero 2 W takes some ten times as long, and a person notices about half a second.
UNFELT: float = 0.05
# A tag may lie anywhere in the journal, so the commands for tags look at every line.
TAG_SCAN: float = 0.11
# The most seconds for a year's journal as text and as JSON. Each is what the machine of docs/performance.md
# reached, and half as much again for noise. JSON is slower by what json-c takes for a line.
READERS: dict[str, tuple[float, float]] = {
    "last": (UNFELT, UNFELT),
    "log": (0.6, 7),
    "log --all": (2.8, 9.5),
    "tag --list": (TAG_SCAN, TAG_SCAN),
    "trips": (1.1, 7),
    "export csv": (1.5, 8),
    "export gpx": (1.5, 8),
    "export geojson": (1, 7.5),
    "map": (1.4, 7.5),
    "collect": (3.3, 11.5),
}
# The section `addresses` has the rows of these.
MEASURED_ELSEWHERE: frozenset[str] = frozenset({"address", "index"})
NO_SETTINGS: Command = ["--config", "/dev/null"]


class Cost(NamedTuple):
    seconds: float
    busy_seconds: float
    resident_mb: float


def cost(bench: Workbench, command: Command, stdin: Path = Path("/dev/null")) -> Cost:
    """The quickest of a few runs. The output goes to a file in memory."""
    usage: Path = bench.work_in_memory / "usage"
    costs: list[Cost] = []
    for _ in range(RUNS):
        with stdin.open("rb") as source, (bench.work_in_memory / "output").open("wb") as output:
            timed: Command = ["/usr/bin/time", "-f", "%M", "-o", usage, *command]
            start: float = time.perf_counter()
            busy_before: float = processor_seconds()
            result = subprocess.run(timed, stdin=source, stdout=output, stderr=subprocess.PIPE)
            took: float = time.perf_counter() - start
        if result.returncode != 0:
            raise SystemExit(f"{command} ended with {result.returncode}: {result.stderr.decode()}")
        costs.append(Cost(took, processor_seconds() - busy_before, int(usage.read_text()) * 1024 / 1e6))
    return min(costs)


def spelled(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


@dataclass
class Table:
    bench: Workbench
    commands: set[str] = field(default_factory=set)

    def cost(self, name: str, *arguments: str | Path) -> Cost:
        return cost(self.bench, [self.bench.pinfix, *name.split(), *arguments])

    def add(self, name: str, inputs: str, seconds: list[float], most: float, peer: str = "") -> None:
        """The last of `seconds` is that of the large input."""
        self.commands.add(name.split()[0])
        figure: str = ", ".join(map(spelled, seconds))
        self.bench.report(f"{name}: {inputs}", figure, f"<= {spelled(most)}", seconds[-1] <= most, peer)


def measure_readers(table: Table, form: str, column: int) -> None:
    bench: Workbench = table.bench
    journals: list[Path] = [van_year.journal(bench.cache, form, days) for days in (1, van_year.DAYS)]
    most_memory: float = 0
    for name, limits in READERS.items():
        stick: Path = bench.new_folder()
        extras: dict[str, Command] = {"map": ["--index", bench.map[0]], "collect": [stick, "--index", bench.map[0]]}
        flags: Command = [*NO_SETTINGS, *extras.get(name, [])]
        costs: list[Cost] = [table.cost(name, *flags, "--journal", journal) for journal in journals]
        table.add(name, f"a day, a year as {form}", [each.seconds for each in costs], limits[column])
        most_memory = max(most_memory, costs[-1].resident_mb)
        shutil.rmtree(stick)
    bench.report(f"the most resident memory of those, {form}", f"{most_memory:.0f} MB", "< 25 MB", most_memory < 25)


def receiver_logs(bench: Workbench) -> tuple[Path, Path]:
    """Ten simulated minutes, and all the real recordings in one file."""
    folder: Path = bench.new_folder()
    short: Path = folder / "short.nmea"
    long: Path = folder / "long.nmea"
    short.write_bytes(b"".join(bench.simulate("drive", "--at", bench.map[1])))
    long.write_bytes(b"".join(gzip.decompress(log.read_bytes()) for log in sorted(bench.shared.glob("tracks/*.gz"))))
    if not long.stat().st_size:
        print(f"{bench.shared / 'tracks'} has no logs, so a simulated day stands in for them.")
        long.write_bytes(b"".join(bench.simulate("drive", "--duration", "86400")))
    return short, long


def measure_logs(table: Table) -> None:
    bench: Workbench = table.bench
    logs: tuple[Path, Path] = receiver_logs(bench)
    inputs: str = f"10 min, {logs[1].stat().st_size / 1e6:.0f} MB of logs"
    gpsdecode: str = spelled(cost(bench, [bench.gpsdecode], logs[1]).seconds)
    table.add("decode", inputs, [table.cost("decode", log, *NO_SETTINGS).seconds for log in logs], 0.15, gpsdecode)
    flags: Command = [*NO_SETTINGS, "--board", "none", "--index", bench.map[0]]
    for name, most in [("once --replay", UNFELT), ("track --replay", 0.65)]:
        table.add(name, inputs, [table.cost(name, log, *flags).seconds for log in logs], most)
    pipeline: str = '"$0" decode "$1" --config /dev/null | "$0" export gpx - --config /dev/null'
    seconds: list[float] = [cost(bench, ["sh", "-c", pipeline, bench.pinfix, log]).seconds for log in logs]
    gpsbabel: float = cost(bench, ["gpsbabel", "-i", "nmea", "-f", logs[1], "-o", "gpx", "-F", "-"]).seconds
    table.add("decode | export gpx", f"likewise; gpsbabel {spelled(gpsbabel)}", seconds, gpsbabel / 4)
    seconds = [table.cost("simulate drive --duration", duration).seconds for duration in ("600", "86400")]
    table.add("simulate", "10 min, a day", seconds, 0.5)


@contextmanager
def tracking(bench: Workbench, days: int) -> Iterator[tuple[Service, float]]:
    """A service with a receiver and a journal of so many days, and the seconds that it took to open the port."""
    folder: Path = bench.new_folder()
    shutil.copytree(van_year.journal(bench.cache, days=days).parent, folder, dirs_exist_ok=True)
    journal: Path = folder / "fixes.log"
    after_the_year: list[str] = ["--start", "2027-01-01T00:00:00Z"]
    bursts: list[bytes] = bench.simulate("static", "--warm", "--at", bench.map[1], *after_the_year)
    is_done: threading.Event = threading.Event()
    with Service(
        bench, "--output", journal, "--format", "text", "--mode", "track", settings=f"output = {journal}\n"
    ) as service:
        service.line.wait_until_opened()
        took: float = time.perf_counter() - service.started

        def talk() -> None:
            for burst in bursts:
                if not is_done.is_set():
                    send([service.line], [burst], 1)

        receiver: threading.Thread = threading.Thread(target=talk)
        receiver.start()
        try:
            wait_for(lambda: re.search(rb"2027-01-01T\S+ position", journal.read_bytes()[-2000:]), "a position")
            yield service, took
        finally:
            is_done.set()
            receiver.join()
    shutil.rmtree(folder)


def measure_service(table: Table) -> None:
    """`doctor` and `set-clock` listen to the receiver for some seconds, so only their processor time tells."""
    listeners: list[str] = ["doctor --board none", "set-clock --dry-run"]
    requests: list[str] = ["status", "tag camp", "region add home 47.1,9.5 --radius 50", "silence", "stop", "start"]
    seconds: dict[str, list[float]] = {name: [] for name in ["run", *listeners, *requests]}
    for days in (1, van_year.DAYS):
        with tracking(table.bench, days) as (service, took):
            folder: Path = service.journal.parent
            flags: Command = ["--config", folder / "pinfix.conf", "--socket", folder / "control"]
            seconds["run"].append(took)
            for name in listeners:
                seconds[name].append(table.cost(name, *flags).busy_seconds)
            for name in requests:
                seconds[name].append(table.cost(name, *flags).seconds)
    for name, figures in seconds.items():
        what: str = "to the open port" if name == "run" else "processor time" if name in listeners else "start to exit"
        table.add(name.split()[0], f"{what}, after a day, a year", figures, TAG_SCAN if name == "tag camp" else UNFELT)


def measure_setup(table: Table) -> None:
    root: Path = table.bench.new_folder()
    files: dict[str, str] = {
        "boot/firmware/config.txt": "[all]\n",
        "boot/firmware/cmdline.txt": "console=serial0,115200 root=/dev/mmcblk0p2 rootwait\n",
        "proc/device-tree/compatible": "raspberrypi,4-model-b\0",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    table.add("setup", "a dry run on a card", [table.cost("setup --dry-run --root", root).seconds], UNFELT)


def measure_commands(bench: Workbench) -> None:
    table: Table = Table(bench)
    for column, form in enumerate(("text", "json")):
        measure_readers(table, form, column)
    measure_logs(table)
    measure_service(table)
    measure_setup(table)
    listed: list[str] = re.findall(
        r"^  ([a-z-]+)  ", subprocess.check_output([bench.pinfix, "--help"], text=True), re.M
    )
    missing: set[str] = {*listed} - table.commands - MEASURED_ELSEWHERE
    bench.report(f"commands with no row, of {len(listed)}", ", ".join(missing) or "none", "none", not missing)
