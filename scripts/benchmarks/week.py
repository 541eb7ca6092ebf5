"""Tracks a simulated week at 10 Hz, across a year's end, and compares the memory at its end with the first hour's."""

import json
import subprocess
import time
from pathlib import Path
from typing import IO

from programs import Memory, memory
from workbench import Command, Workbench, wait_for

WEEK: int = 7 * 86400
# In MB. A week touches a few pages that its first hour did not. A leak of one byte in each 300 epochs would be more.
MOST_GROWTH: float = 0.02


def feed(tracker: subprocess.Popen[bytes], source: IO[bytes], limit: float) -> Memory:
    """Passes on about `limit` bytes, and measures once the tracker has dealt with them."""
    assert tracker.stdin
    while limit > 0 and (chunk := source.read(1 << 16)):
        limit -= tracker.stdin.write(chunk)
    tracker.stdin.flush()
    time.sleep(0.5)
    wait_for(lambda: ") S " in Path(f"/proc/{tracker.pid}/stat").read_text(), "the tracker to catch up")
    return memory(tracker.pid)


def measure_week(bench: Workbench) -> None:
    index, place = bench.map
    drive: list[str] = ["drive", "--rate", "10", "--at", place, "--start", "2026-12-28T12:00:00Z", "--duration"]
    hour: int = sum(map(len, bench.simulate(*drive, "3600")))
    track: Command = [bench.pinfix, "track", "--replay", "-", "--config", "/dev/null", "--board", "none"]
    with (
        subprocess.Popen([bench.pinfix, "simulate", *drive, str(WEEK)], stdout=subprocess.PIPE) as receiver,
        subprocess.Popen(["tail", "-n", "1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tail,
        subprocess.Popen(
            [*track, "--index", index, "--format", "json"], stdin=subprocess.PIPE, stdout=tail.stdin
        ) as tracker,
    ):
        assert receiver.stdout
        early: Memory = feed(tracker, receiver.stdout, hour)
        late: Memory = feed(tracker, receiver.stdout, float("inf"))
        tracker.communicate()
        last: dict[str, str] = json.loads(tail.communicate()[0])
    if not last["time"].startswith("2027-01-04T11:5"):
        raise SystemExit(f"The track did not reach the week's end: {last}")
    figure: str = f"{early.anonymous:.3f}, {late.anonymous:.3f} MB"
    is_met: bool = late.anonymous - early.anonymous < MOST_GROWTH
    bench.report("anonymous memory after an hour, a week", figure, f"< +{MOST_GROWTH} MB", is_met)
