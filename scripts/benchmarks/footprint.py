"""Measures speed and footprint beside gpsd. scripts/bench prepares what it needs."""

import argparse
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import commands
import decoding
import history
import hooks
import libraries
import live
import page
import sharing
import week
from workbench import Workbench, print_row

SECTIONS: dict[str, Callable[[Workbench], None]] = {
    "commands": commands.measure_commands,
    "libraries": libraries.measure_libraries,
    "instructions": decoding.measure_instructions,
    "json": decoding.measure_json,
    "history": history.measure_history,
    "allocations": live.measure_allocations,
    "search": live.measure_search,
    "idle": live.measure_idle,
    "memory": live.measure_memory,
    "latency": live.measure_latency,
    "hooks": hooks.measure_catching_up,
    "flood": live.measure_flood,
    "serving": sharing.measure_serving,
    "clock": sharing.measure_clock,
    "page": page.measure_page,
    "week": week.measure_week,
    "significant": live.measure_significant,
}


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder with pinfix and pinfix-index")
    parser.add_argument("--shared", type=Path, required=True, help="the folder that holds nmea/ and osm/")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for work on the disk")
    parser.add_argument("--gpsd", type=Path, required=True, help="the folder in which gpsd is unpacked")
    parser.add_argument("sections", nargs="+", choices=SECTIONS)
    arguments: argparse.Namespace = parser.parse_args()
    gpsd: Path = arguments.gpsd.resolve() / "usr/sbin/gpsd"
    gpsdecode: Path = arguments.gpsd.resolve() / "usr/bin/gpsdecode"
    pinfix: Path = arguments.bin.resolve() / "pinfix"
    cache: Path = arguments.cache.resolve()
    with TemporaryDirectory(dir=cache) as work, TemporaryDirectory(dir="/dev/shm") as in_memory:
        bench: Workbench = Workbench(pinfix, gpsd, gpsdecode, arguments.shared, cache, Path(work), Path(in_memory))
        print_row("", "pinfix", "gpsd " + subprocess.check_output([gpsd, "-V"], text=True).split()[1], "target", "")
        for name in arguments.sections:
            SECTIONS[name](bench)
    if bench.misses:
        raise SystemExit(f"Targets missed: {bench.misses}. Times are only meaningful on a quiet machine.")


if __name__ == "__main__":
    main()
