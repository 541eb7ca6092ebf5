"""The running service and gpsd, and the kernel's accounts of them."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path
from typing import NamedTuple, Self

from serial_line import SerialLine
from workbench import Command, Workbench, wait_for

# The activity LED is two files in sysfs. Plain files in a private mount let the real driver run on any machine.
WITH_LED: str = """
mount -t tmpfs none /sys/class && mkdir -p /sys/class/leds/ACT && echo '[none]' > /sys/class/leds/ACT/trigger &&
: > /sys/class/leds/ACT/brightness && exec "$@"
"""
BOARD: Path = Path(__file__).resolve().parents[2] / "boards/pi-zero-2-w.board"
# As WatchdogSec in the unit. A sign of life is due in half that time.
WATCHDOG_SECONDS: int = 30


class Usage(NamedTuple):
    wake_ups: int
    cpu_seconds: float


class Memory(NamedTuple):
    """In MB of a million bytes."""

    anonymous: float
    proportional: float
    resident: float


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def total(key: str, files: list[Path]) -> int:
    lines: list[str] = [line for file in files for line in file.read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith(key + ":"))


def memory(pid: int) -> Memory:
    # The figures in 'status' are estimates. These are counted page by page.
    rollup: list[Path] = [Path(f"/proc/{pid}/smaps_rollup")]
    return Memory(*(total(key, rollup) * 1024 / 1e6 for key in ("Anonymous", "Pss", "Rss")))


class Program:
    def __init__(self, command: Command, line: SerialLine, folder: Path, environment: dict[str, str]) -> None:
        self.line: SerialLine = line
        self.errors: Path = folder / "stderr"
        with self.errors.open("wb") as errors:
            self.started: float = time.perf_counter()
            self.process: subprocess.Popen[bytes] = subprocess.Popen(command, stderr=errors, env=environment)
        self.files: Path = Path(f"/proc/{self.process.pid}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        has_ended: bool = self.process.poll() is not None
        self.process.terminate()
        self.process.wait()
        self.line.close()
        if has_ended:
            raise SystemExit(f"{self.process.args!r} ended early:\n{self.errors.read_text()}")

    def usage(self) -> Usage:
        """Every sleep ends in a wake-up, so those are the voluntary context switches."""
        cpu_clock: int = ~self.process.pid << 3 | 2  # As clock_getcpuclockid(3) makes it.
        threads: list[Path] = list(self.files.glob("task/*/status"))
        return Usage(total("voluntary_ctxt_switches", threads), time.clock_gettime(cpu_clock))

    def memory(self) -> Memory:
        return memory(self.process.pid)

    def holds_port(self) -> bool:
        for link in (self.files / "fd").iterdir():
            try:
                if os.readlink(link) == self.line.path:
                    return True
            except FileNotFoundError:
                continue
        return False


class Gpsd(Program):
    """Read-only, which is gpsd at its cheapest. It reaches neither D-Bus nor a time server."""

    def __init__(self, bench: Workbench, baud: int) -> None:
        port: int = free_port()
        self.port: int = port
        line: SerialLine = SerialLine(baud)
        folder: Path = bench.new_folder()
        command: Command = [*bench.sandbox, bench.gpsd, "-N", "-n", "-b", "-S", str(port), "-s", str(baud), line.path]
        isolation: dict[str, str] = {"DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/none", "GPSD_SHM_KEY": str(port)}
        super().__init__(command, line, folder, {"PATH": os.environ["PATH"], **isolation})
        wait_for(self.holds_port, "gpsd to open its port")


class Service(Program):
    """`pinfix run` with an index. `is_boxed` adds what it has on a board: systemd's watchdog and an LED."""

    def __init__(
        self,
        bench: Workbench,
        *flags: str | Path,
        baud: int = 9600,
        is_boxed: bool = False,
        settings: str = "",
        history: bytes = b"",
        environment: dict[str, str] | None = None,
    ) -> None:
        folder: Path = bench.new_folder()
        line: SerialLine = SerialLine(baud)
        self.journal: Path = folder / "fixes.log"
        self.journal.write_bytes(history)
        (folder / "pinfix.conf").write_text(settings)
        command: Command = [bench.pinfix, "run", "--config", folder / "pinfix.conf", "--socket", folder / "control"]
        command += ["--output", self.journal, "--format", "json", "--index", bench.map[0]]
        command += ["--device", line.path, "--baud", str(baud), *flags]
        variables: dict[str, str] = {"PATH": os.environ["PATH"], **(environment or {})}
        self.systemd: socket.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        if is_boxed:
            self.systemd.bind(str(folder / "notify"))
            variables |= {"NOTIFY_SOCKET": str(folder / "notify"), "WATCHDOG_USEC": f"{WATCHDOG_SECONDS}000000"}
        self.has_led: bool = is_boxed and bool(bench.sandbox)
        if self.has_led:
            command += ["--board", BOARD, "--led", "activity", "--button", "none"]
            command = [*bench.sandbox, "sh", "-c", WITH_LED, "sh", *command]
        else:
            command += ["--board", "none"]
        super().__init__(command, line, folder, variables)

    def records(self, event: str | None = None) -> list[dict[str, object]]:
        lines: list[bytes] = self.journal.read_bytes().split(b"\n")[:-1]
        # The journal is in memory on purpose, and the service says so.
        found: list[dict[str, object]] = [r for r in map(json.loads, lines) if r.get("code") != "volatile"]
        return [record for record in found if event in (None, record["event"])]

    def wait_for(self, event: str, count: int = 1) -> None:
        wait_for(lambda: len(self.records(event)) >= count, f"a '{event}' record")

    def led_changes(self) -> int:
        return (self.files / "root/sys/class/leds/ACT/brightness").read_text().count("\n") if self.has_led else 0
