"""What every section needs: the programs, their input, and the table of results."""

import functools
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import generated_country

Command = list[str | Path]


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline: float = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        time.sleep(0.002)


def processor_seconds() -> float:
    """User and system time of all children that have ended. Unlike the clock, it leaves out other programs' turns."""
    usage: resource.struct_rusage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_row(what: str, ours: str, theirs: str, target: str, verdict: str) -> None:
    print(f"{what:<52} {ours:>18} {theirs:>10} {target:>14}  {verdict}".rstrip(), flush=True)


@dataclass
class Workbench:
    pinfix: Path
    gpsd: Path
    gpsdecode: Path
    shared: Path
    cache: Path
    work: Path
    work_in_memory: Path
    misses: int = 0

    def report(self, what: str, ours: str, target: str, is_met: bool, gpsd: str = "") -> None:
        self.misses += not is_met
        print_row(what, ours, gpsd, target, "met" if is_met else "MISSED")

    def note(self, what: str, ours: str, gpsd: str = "") -> None:
        """A figure that has no target."""
        print_row(what, ours, gpsd, "", "")

    def new_folder(self) -> Path:
        """In memory, which keeps the disk's speed out of the figures."""
        return Path(tempfile.mkdtemp(dir=self.work_in_memory))

    def simulate(self, *arguments: str) -> list[bytes]:
        """The bursts of a simulated receiver, one for each epoch."""
        log: bytes = subprocess.check_output([self.pinfix, "simulate", *arguments])
        first: bytes = log[:6]
        return [first + rest for rest in log.split(first)[1:]]

    @functools.cached_property
    def map(self) -> tuple[Path, str]:
        """An index, and the place of a house in it."""
        extract: Path = self.shared / "osm/liechtenstein.osm.pbf"
        place: str = "47.13927,9.5225"
        if not extract.exists():
            print(f"{extract} is missing, so a generated country stands in for it.")
            extract = self.work / "country.osm.pbf"
            generated_country.write(50_000, extract)
            place = "{:.7f},{:.7f}".format(*generated_country.towns(50_000)[0].door(2525))
        index: Path = self.work / "map.pinfix"
        subprocess.run([self.pinfix, "index", "build", extract, "-o", index], check=True, capture_output=True)
        return index, place

    @functools.cached_property
    def sandbox(self) -> Command:
        """A prefix that gives a program mounts and shared memory of its own, or none where that is not allowed."""
        prefix: Command = ["unshare", "--map-root-user", "--mount", "--ipc"]
        return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []
