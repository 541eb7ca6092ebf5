"""What serving gpsd's clients costs, and how good the time for chrony is, beside gpsd on the same bytes."""

import json
import select
import selectors
import socket
import statistics
import struct
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

from live import LEAD_SECONDS, bursts, usage_while_fed
from programs import Gpsd, Service, Usage, free_port
from serial_line import BITS_PER_BYTE, send, sleep_until
from workbench import Workbench, wait_for

# An epoch needs two wake-ups: its first byte gives its time, and the end of its burst its report. The CPU time is
# mostly theirs, and varies with how cold the caches are.
MOST_WAKE_UPS: int = 25


class Watchers:
    """Clients that read all the time. The first of each server notes when each line comes."""

    def __init__(self, ports: list[int], count: int, wishes: str = '"json":true') -> None:
        self.selector: selectors.DefaultSelector = selectors.DefaultSelector()
        self.chunks: list[list[tuple[float, bytes]]] = [[] for _ in ports]
        self.is_open: bool = True
        for chunks, port in zip(self.chunks, ports, strict=True):
            for number in range(count):
                client: socket.socket = socket.create_connection(("127.0.0.1", port))
                client.sendall(f'?WATCH={{"enable":true,{wishes}}};\n'.encode())
                self.selector.register(client, selectors.EVENT_READ, None if number else chunks)
        self.thread: threading.Thread = threading.Thread(target=self.read)
        self.thread.start()

    def read(self) -> None:
        while self.is_open:
            for key, _ in self.selector.select(0.1):
                assert isinstance(key.fileobj, socket.socket)
                data: bytes = key.fileobj.recv(65536)
                if key.data is not None:
                    key.data.append((time.perf_counter(), data))

    def finish(self) -> list[list[tuple[float, dict[str, object]]]]:
        """Each server's reports, with the time at which each was whole."""
        self.is_open = False
        self.thread.join()
        found: list[list[tuple[float, dict[str, object]]]] = []
        for chunks in self.chunks:
            found.append([])
            rest: bytes = b""
            for moment, data in chunks:
                *lines, rest = (rest + data).split(b"\r\n")
                found[-1] += [(moment, json.loads(line)) for line in lines]
        return found


def delays(reports: list[tuple[float, dict[str, object]]], starts: list[float], first: datetime) -> list[float]:
    """In ms, from the first byte of each burst to its first report with a height. The bursts are at 10 Hz."""
    found: dict[int, float] = {}
    for moment, report in reports:
        if report["class"] == "TPV" and "alt" in report and "time" in report:
            index: int = round(10 * (datetime.fromisoformat(str(report["time"])) - first).total_seconds())
            if 0 <= index < len(starts):
                found.setdefault(index, 1000 * (moment - starts[index]))
    if len(found) < 0.99 * len(starts):
        raise SystemExit(f"Only {len(found)} of {len(starts)} epochs were reported.")
    return list(found.values())


def stated_time(burst: bytes) -> datetime:
    fields: list[str] = burst.decode().split(",")
    return datetime.strptime(fields[9] + fields[1], "%d%m%y%H%M%S.%f").replace(tzinfo=UTC)


def measure_serving(bench: Workbench) -> None:
    seconds: int = 15
    lead: int = 10 * LEAD_SECONDS
    epochs: list[bytes] = bursts(bench, "drive", LEAD_SECONDS + seconds, 10)
    for count in (1, 20):
        port: int = free_port()
        flags: list[str] = ["--gpsd-listen", f"127.0.0.1:{port}", "--search-at-boot", "no"]
        with Service(bench, *flags, baud=115200, is_boxed=True) as service, Gpsd(bench, 115200) as gpsd:
            wait_for((service.journal.parent / "control").exists, "the service to start")
            time.sleep(0.2)
            watchers: Watchers = Watchers([port, gpsd.port], count)
            send([service.line, gpsd.line], epochs[:lead], 10)
            start: float = time.perf_counter()
            usage: list[Usage] = usage_while_fed([service, gpsd], epochs[lead:], 10)
            starts: list[float] = [start + index / 10 for index in range(len(epochs) - lead)]
            ours, theirs = (delays(reports, starts, stated_time(epochs[lead])) for reports in watchers.finish())
        case: str = f"{count} {'client' if count == 1 else 'clients'} at 10 Hz"
        share: float = usage[0].cpu_seconds / usage[1].cpu_seconds
        our_cpu, their_cpu = (f"{1000 * used.cpu_seconds / seconds:.1f} ms" for used in usage)
        bench.report(f"{case}: CPU time a second", f"{our_cpu} ({share:.0%})", "<= 100%", share <= 1, their_cpu)
        our_rate, their_rate = (used.wake_ups / seconds for used in usage)
        is_met: bool = our_rate <= MOST_WAKE_UPS
        bench.report(
            f"{case}: wake-ups a second", f"{our_rate:.0f}", f"<= {MOST_WAKE_UPS}", is_met, f"{their_rate:.0f}"
        )
        our_delay, their_delay = (f"{statistics.median(found):.0f} ms" for found in (ours, theirs))
        bench.note(f"{case}: first byte to report, median", our_delay, their_delay)
    length: float = statistics.median(map(len, epochs)) * BITS_PER_BYTE / 115.2
    bench.note("the burst itself, median", f"{length:.0f} ms")


def offset_in(report: dict[str, object]) -> float:
    """gpsd's TOFF is the sample that it gives a time server."""
    real, clock = (int(str(report[f"{key}_sec"])) + int(str(report[f"{key}_nsec"])) / 1e9 for key in ("real", "clock"))
    return real - clock


def measure_clock(bench: Workbench) -> None:
    """Each burst begins at the very second that it names, so a perfect offset is 0."""
    seconds: int = 35
    path: Path = bench.new_folder() / "chrony"
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as chrony,
        Service(bench, "--chrony-socket", path, "--search-at-boot", "no") as service,
        Gpsd(bench, 9600) as gpsd,
    ):
        chrony.bind(str(path))
        watchers: Watchers = Watchers([gpsd.port], 1, '"json":true,"pps":true')
        first: int = int(time.time()) + 2
        start: str = datetime.fromtimestamp(first, UTC).isoformat()
        ours: list[float] = []
        for second, burst in enumerate(
            bench.simulate("static", "--warm", "--duration", str(seconds), "--start", start)
        ):
            sleep_until(time.perf_counter() + first + second - time.time())
            send([service.line, gpsd.line], [burst])
            if select.select([chrony], [], [], 0.2)[0]:
                ours.append(struct.unpack_from("d", chrony.recv(40), 16)[0])
        theirs: list[float] = [offset_in(report) for _, report in watchers.finish()[0] if report["class"] == "TOFF"]
    if min(len(ours), len(theirs)) < seconds - 10:
        raise SystemExit(f"Too few samples in {seconds} s: {len(ours)} from pinfix, and {len(theirs)} from gpsd.")
    offset: float = statistics.median(ours)
    figure: str = f"{1000 * offset:.1f} ms"
    their_figure: str = f"{1000 * statistics.median(theirs):.1f} ms"
    bench.report("time samples at 9600 baud: offset, median", figure, "within 500 ms", abs(offset) < 0.5, their_figure)
    bench.note(
        "time samples: jitter, standard deviation", *(f"{1000 * statistics.stdev(s):.2f} ms" for s in (ours, theirs))
    )
