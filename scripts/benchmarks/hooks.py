"""What a hook that is catching up costs the service."""

import signal
import statistics
import time
from pathlib import Path

from live import bursts
from programs import Service
from serial_line import send
from workbench import Workbench, wait_for

BACKLOG: int = 10_000
SEARCHES: int = 5
POSITION: str = (
    "2026-12-25T08:14:03Z position lat=47.13927000 lon=9.52250000 accuracy_m=7.2 "
    'address="Städtle 34, 9490 Vaduz, Liechtenstein" match=house distance_m=3.1 uptime_s={}\n'
)
# The hook asks to wait until there is a file named 'sent', and then adds one byte to it for each position.
# It sleeps so that it is still catching up when the searches are over.
HOOK: str = """#!/bin/sh
[ -e "$1" ] || exit 75
sleep 0.001
[ "$PINFIX_EVENT" != position ] || echo >>"$1"
"""


def time_searches(service: Service, first: bytes, second: bytes) -> tuple[float, float]:
    """The median milliseconds from a press to the open port, and from the last byte to the fix's line."""
    to_port: list[float] = []
    to_line: list[float] = []
    for _ in range(SEARCHES):
        fixes: int = len(service.records("fix"))
        pressed: float = time.perf_counter()
        service.process.send_signal(signal.SIGUSR1)
        service.line.wait_until_opened()
        to_port.append(time.perf_counter() - pressed)
        send([service.line], [first], 1)
        send([service.line], [second])
        last_byte: float = time.perf_counter()
        service.wait_for("fix", fixes + 1)
        to_line.append(time.perf_counter() - last_byte)
    return 1000 * statistics.median(to_port), 1000 * statistics.median(to_line)


def measure_catching_up(bench: Workbench) -> None:
    first, second = bursts(bench, "static", 2)[:2]
    folder: Path = bench.new_folder()
    journal: Path = folder / "fixes.log"
    sent: Path = folder / "sent"
    (folder / "hook").write_text(HOOK)
    flags: list[str | Path] = ["--output", journal, "--search-at-boot", "no", "--warm-up", "0"]
    flags += ["--on-event", f"sh {folder}/hook {sent}"]

    def start() -> Service:
        service: Service = Service(bench, *flags)
        wait_for((service.journal.parent / "control").exists, "the service to start")
        service.journal = journal
        # The start writes a warning that the journal is in memory.
        wait_for(journal.exists, "the journal")
        return service

    with start() as service:
        usual: tuple[float, float] = time_searches(service, first, second)
        usual_memory: float = service.memory().anonymous
    # The backlog is in a rotated file, so that watching the live one stays quick.
    with journal.open("a") as file:
        file.writelines(POSITION.format(number) for number in range(BACKLOG))
    journal.rename(folder / "fixes.log.20261225T081403Z")
    sent.touch()
    with start() as service:
        wait_for(lambda: sent.stat().st_size > 0, "the hook to begin")
        busy: tuple[float, float] = time_searches(service, first, second)
        if sent.stat().st_size == BACKLOG:
            raise SystemExit("The hook had caught up before the searches were over.")
        for count in range(100, BACKLOG + 1, 100):
            wait_until_sent(sent, count)
        seconds: float = time.perf_counter() - service.started
        memory: float = service.memory().anonymous
    for what, without, during in zip(["press to the open port", "last byte to the line"], usual, busy, strict=True):
        figure: str = f"{during:.1f} ms ({without:.1f})"
        bench.report(f"catching up (and not): {what}", figure, "<= +20 ms", during <= without + 20)
    bench.note("catching up (and not): anonymous memory", f"{memory:.2f} MB ({usual_memory:.2f})")
    bench.note(f"catching up: {BACKLOG:,} records", f"{seconds:.0f} s")


def wait_until_sent(sent: Path, count: int) -> None:
    wait_for(lambda: sent.stat().st_size >= count, f"{count} records to be sent")
