"""What the service costs on a live port, beside gpsd."""

import signal
import statistics
import subprocess
import threading
import time
from pathlib import Path

from programs import WATCHDOG_SECONDS, Gpsd, Memory, Program, Service, Usage
from serial_line import send
from workbench import Workbench, wait_for

# No fix is this accurate, and a moving receiver never settles.
ENDLESS_SEARCH: list[str] = ["--accuracy", "0.1", "--timeout", "3600"]
# Long enough for a running receiver to prove steady.
LEAD_SECONDS: int = 6
FILLER: bytes = b"$GPTXT,01,01,02,ANTSTATUS=OK*3B\r\n"
TTY_BUFFER: int = 4095
# A search's time is mostly that of waking with cold caches, and gpsd's varies by a factor of two between runs.
MOST_SHARE_OF_GPSD: float = 0.75
# In MB. About 0.4 MB of each is the program's tables of pointers, which loading at a random address must rewrite.
MOST_MEMORY: float = 1.0
MOST_MEMORY_TRACKING: float = 1.1


def bursts(bench: Workbench, kind: str, seconds: int, rate: int = 1) -> list[bytes]:
    return bench.simulate(kind, "--warm", "--at", bench.map[1], "--duration", str(seconds), "--rate", str(rate))


def usage_while_fed(programs: list[Program], epochs: list[bytes], rate: int) -> list[Usage]:
    before: list[Usage] = [program.usage() for program in programs]
    send([program.line for program in programs], epochs, rate)
    after: list[Usage] = [program.usage() for program in programs]
    return [Usage(b.wake_ups - a.wake_ups, b.cpu_seconds - a.cpu_seconds) for a, b in zip(before, after, strict=True)]


def stop_for_fix(service: Service) -> None:
    """Proves that a search which wrote nothing was running, and was decoding what it was sent."""
    service.process.send_signal(signal.SIGUSR1)
    service.wait_for("fix")
    if [record.get("reason") for record in service.records()] != [None, "stopped"]:
        raise SystemExit(f"The search did not last: {service.records()}")


def measure_search(bench: Workbench) -> None:
    seconds: int = 15
    for rate, baud, limit in [(1, 9600, 4.5), (10, 115200, 25)]:
        epochs: list[bytes] = bursts(bench, "drive", LEAD_SECONDS + seconds, rate)
        with Service(bench, *ENDLESS_SEARCH, baud=baud, is_boxed=True) as service, Gpsd(bench, baud) as gpsd:
            service.wait_for("searching")
            send([service.line, gpsd.line], epochs[: LEAD_SECONDS * rate], rate)
            ours, theirs = usage_while_fed([service, gpsd], epochs[LEAD_SECONDS * rate :], rate)
            if service.has_led and service.led_changes() < 2 * seconds:
                raise SystemExit("The LED did not blink.")
            stop_for_fix(service)
        case: str = f"{rate} Hz at {baud} baud"
        wake_ups: float = ours.wake_ups / seconds + (0 if service.has_led else 2)
        what: str = f"{case}: wake-ups a second, {'with the LED' if service.has_led else '2 added for the LED'}"
        bench.report(what, f"{wake_ups:.1f}", f"<= {limit}", wake_ups <= limit, f"{theirs.wake_ups / seconds:.0f}")
        share: float = ours.cpu_seconds / theirs.cpu_seconds
        figure: str = f"{1000 * ours.cpu_seconds / seconds:.2f} ms ({share:.0%})"
        their_figure: str = f"{1000 * theirs.cpu_seconds / seconds:.2f} ms"
        target: str = f"<= {MOST_SHARE_OF_GPSD:.0%}"
        bench.report(f"{case}: CPU time a second", figure, target, share <= MOST_SHARE_OF_GPSD, their_figure)


def measure_idle(bench: Workbench) -> None:
    seconds: int = WATCHDOG_SECONDS // 2
    epochs: list[bytes] = bursts(bench, "static", LEAD_SECONDS + seconds)
    with Service(bench) as bare, Service(bench, is_boxed=True) as boxed:
        for service in (bare, boxed):
            service.wait_for("searching")
        send([bare.line, boxed.line], epochs[:LEAD_SECONDS], 1)
        for service in (bare, boxed):
            service.wait_for("fix")
        changes: int = boxed.led_changes()
        bare_usage, boxed_usage = usage_while_fed([bare, boxed], epochs[LEAD_SECONDS:], 1)
        changes = boxed.led_changes() - changes
    what: str = f"idle: wake-ups in {seconds} s"
    bench.report(f"{what}, no LED or watchdog", str(bare_usage.wake_ups), "0", bare_usage.wake_ups == 0)
    count: int = boxed_usage.wake_ups
    bench.report(f"{what}, {changes} LED changes, 1 watchdog", str(count), f"<= {changes + 1}", count <= changes + 1)


def measure_memory(bench: Workbench) -> None:
    waiting: list[bytes] = bench.simulate("none", "--duration", str(LEAD_SECONDS))
    with Service(bench, "--warm-up", "2", is_boxed=True) as service, Gpsd(bench, 9600) as gpsd:
        service.wait_for("searching")
        send([service.line, gpsd.line], waiting, 1)
        searching: Memory = service.memory()
        send([service.line, gpsd.line], bursts(bench, "static", LEAD_SECONDS), 1)
        service.wait_for("fix")
        if "road" not in service.records("fix")[0]:
            raise SystemExit(f"The fix has no street address: {service.records()}")
        ours: Memory = service.memory()
        theirs: Memory = gpsd.memory()
    for what, size in [("while searching", searching.anonymous), ("after a fix with its address", ours.anonymous)]:
        peer: str = f"{theirs.anonymous:.2f} MB"
        bench.report(f"anonymous memory {what}", f"{size:.2f} MB", f"< {MOST_MEMORY} MB", size < MOST_MEMORY, peer)
    bench.note("PSS after the fix", f"{ours.proportional:.2f} MB", f"{theirs.proportional:.2f} MB")
    bench.note("resident memory after the fix", f"{ours.resident:.2f} MB", f"{theirs.resident:.2f} MB")
    with Service(bench, "--mode", "track", is_boxed=True) as service:
        service.wait_for("tracking")
        send([service.line], bursts(bench, "drive", 40), 1)
        if len(service.records("position")) < 10:
            raise SystemExit(f"The drive was not tracked: {service.records()}")
        size = service.memory().anonymous
    what = "anonymous memory after tracking a drive for 40 s"
    bench.report(what, f"{size:.2f} MB", f"< {MOST_MEMORY_TRACKING} MB", size < MOST_MEMORY_TRACKING)


def measure_allocations(bench: Workbench) -> None:
    counter: Path = bench.work / "count_allocations.so"
    source: Path = Path(__file__).with_name("count_allocations.c")
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-o", counter, source], check=True)
    latitude, longitude = map(float, bench.map[1].split(","))
    regions: str = "".join(
        f"[region r{n}]\nlat = {latitude + (n // 40 - 12.5) / 100}\nlon = {longitude + (n % 40 - 19.5) / 100}\n"
        "radius = 20\n"
        for n in range(1000)
    )
    tracking: list[str] = ["--mode", "track", "--distance-filter", "10000"]
    epochs: list[bytes] = bursts(bench, "drive", 6, 100)
    for what, flags, settings in [("searching", ENDLESS_SEARCH, ""), ("tracking, 1,000 regions", tracking, regions)]:
        count: Path = bench.new_folder() / "count"
        count.write_bytes(bytes(8))
        preload: dict[str, str] = {"LD_PRELOAD": str(counter), "ALLOCATION_COUNT": str(count)}
        with Service(bench, *flags, baud=460800, is_boxed=True, settings=settings, environment=preload) as service:
            service.line.wait_until_opened()
            send([service.line], epochs[:100], 100, piece=64)
            before: int = int.from_bytes(count.read_bytes(), "little")
            written: int = len(service.records())
            send([service.line], epochs[100:], 100, piece=64)
            made: int = int.from_bytes(count.read_bytes(), "little") - before
            if before == 0 or len(service.records()) != written:
                raise SystemExit(f"Nothing was counted, or a record was written: {service.records()}")
            if settings:
                service.wait_for("position")
            else:
                stop_for_fix(service)
        bench.report(f"allocations in {len(epochs) - 100} epochs: {what}", str(made), "0", made == 0)


def milliseconds_to_open(bench: Workbench, history: bytes) -> float:
    with Service(bench, history=history) as service:
        service.line.wait_until_opened()
        return 1000 * (time.perf_counter() - service.started)


def milliseconds_to_line(service: Service, first: bytes, second: bytes) -> float:
    """The second burst shows that the receiver's clock runs, and so ends a search that has no warm-up."""
    service.process.send_signal(signal.SIGUSR1)
    service.line.wait_until_opened()
    fixes: int = len(service.records("fix"))
    send([service.line], [first], 1)
    send([service.line], [second])
    last_byte: float = time.perf_counter()
    service.wait_for("fix", fixes + 1)
    return 1000 * (time.perf_counter() - last_byte)


def measure_latency(bench: Workbench) -> None:
    first, second = bursts(bench, "static", 2)[:2]
    with Service(bench, "--search-at-boot", "no", "--warm-up", "0") as service:
        wait_for((service.journal.parent / "control").exists, "the service to start")
        time.sleep(0.2)
        # Blank lines before the burst move its last byte through the time between two reads.
        worst: float = max(milliseconds_to_line(service, first, b"\r\n" * n + second) for n in range(0, 100, 10))
        history: bytes = service.journal.read_bytes()
    bench.report("last byte to the line, worst of 10", f"{worst:.0f} ms", "<= 150 ms", worst <= 150)
    history *= 10_000_000 // len(history)
    start: float = statistics.median(milliseconds_to_open(bench, history) for _ in range(21))
    bench.report("start to the open port, 10 MB journal, median of 21", f"{start:.1f} ms", "<= 20 ms", start <= 20)


def flood(bench: Workbench, *flags: str) -> tuple[int, Memory]:
    """Reports the epochs that a track loses, and returns the longest backlog and the memory at the end."""
    # The receiver's clock must keep pace, so each epoch is filled up to the 461 bytes that the line carries meanwhile.
    epochs: list[bytes] = [b + FILLER * round((461 - len(b)) / len(FILLER)) for b in bursts(bench, "drive", 20, 100)]
    backlogs: list[int] = []
    with Service(bench, "--mode", "track", "--distance-filter", "0", *flags, baud=460800) as service:
        service.wait_for("tracking")
        send([service.line], epochs, piece=32, after_each_piece=lambda: backlogs.append(service.line.backlog()))
        time.sleep(1)
        lost: int = len(epochs) - len(service.records("position"))
        bench.report(f"full line, {' '.join(flags)}: epochs lost", f"{lost} of {len(epochs):,}", "0", lost == 0)
        return max(backlogs), service.memory()


def measure_flood(bench: Workbench) -> None:
    fullest, memory = flood(bench, "--baud", "460800")
    bench.report("full line: most bytes waiting", str(fullest), f"< {TTY_BUFFER}", fullest < TTY_BUFFER)
    bench.note("full line: anonymous memory, tracking", f"{memory.anonymous:.2f} MB")
    # As on USB, where the bytes come faster than the speed that is set.
    flood(bench, "--baud", "auto")


def measure_significant(bench: Workbench) -> None:
    interval: float = 8.3
    searches: int = 3
    samples: list[bool] = []
    with Service(bench, "--mode", "significant", "--interval", str(interval)) as service:
        service.wait_for("tracking")
        seconds: int = int(interval * searches)
        epochs: list[bytes] = bursts(bench, "static", seconds)
        sender: threading.Thread = threading.Thread(target=send, args=([service.line], epochs, 1))
        sender.start()
        while sender.is_alive():
            samples.append(service.holds_port())
            time.sleep(0.01)
        service.wait_for("position")
    openings: int = sum(is_open and not was_open for was_open, is_open in zip([False, *samples], samples, strict=False))
    each: float = seconds * statistics.mean(samples) / openings
    figure: str = f"{each:.1f} s ({each / 300:.1%})"
    is_met: bool = openings >= searches and each / 300 < 0.05
    bench.report("significant: port open in each 300 s interval", figure, "< 5%", is_met)
