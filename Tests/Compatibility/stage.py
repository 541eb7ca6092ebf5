"""A scratch folder in which pinfix runs with a simulated receiver and a service of its own."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

from compare import parse_lines
from live import Port, Service
from released import run
from support import PINFIX, wait_for

HOUSE = "47.1399,9.5187"
JOURNAL = "fixes.log"
REGIONS = (
    "[region Büro]\nlat = 47.1399\nlon = 9.5187\nradius = 40\n[region shop]\nlat = 47.1399\nlon = 9.5212\nradius = 60\n"
)
# A watch around a spot 110 m north of the house.
ANCHOR = "[region anchor]\nlat = 47.1409\nlon = 9.5187\nradius = 30\nwatch = yes\n"


class Stage:
    def __init__(self, folder, form, cleanup):
        self.folder = folder
        self.cleanup = cleanup
        self.journal = folder / JOURNAL
        self.settings = folder / "regions.conf"
        self.settings.write_text(REGIONS)
        self.common = ["--config", self.settings.name, "--format", form, "--board", "none"]
        self.common += ["--output", JOURNAL, "--socket", "control"]

    def pinfix(self, command, *arguments, index="town.pinfix", **options):
        return run(self.folder, command, *self.common, "--index", index, *arguments, **options)

    def simulate(self, kind, seconds, *flags, at=HOUSE, start="12:00:00"):
        when = ["--start", f"2026-06-01T{start}Z", "--duration", seconds]
        return run(self.folder, "simulate", kind, "--at", at, "--seed", 3, *when, *flags).stdout

    def written(self, event=None):
        whole_lines = self.journal.read_bytes().rpartition(b"\n")[0] if self.journal.exists() else b""
        return [record for record in parse_lines(whole_lines.decode()) if event in (None, record["event"])]

    def wait_for(self, event, after=0):
        """The first record of this event that follows the journal's first `after` records."""
        return wait_for(lambda: [each for each in self.written()[after:] if each["event"] == event], event)[0]

    def port(self):
        port = Port(self.folder / "gps").plug()
        self.cleanup.callback(port.unplug)
        return port

    def keep(self, process):
        """Ends the process when the stage is closed."""
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.kill)

    def receiver(self):
        """Starts a simulator in real time, because pinfix distrusts a receiver whose clock runs fast."""
        command = [PINFIX, "simulate", "static", "--at", HOUSE, "--warm", "--rate", "5", "--pty", "--link", "gps"]
        self.keep(subprocess.Popen([*command, "--realtime"], cwd=self.folder, stdout=subprocess.DEVNULL))
        wait_for((self.folder / "gps").exists, "the simulator's port")

    def serve(self, *flags):
        common = [*self.common, "--index", "town.pinfix"]
        service = Service(self.folder, "--device", "gps", *common, *flags, cwd=self.folder)
        self.keep(service.process)
        service.ask()
        return service

    def make_hook(self, more=""):
        """Writes the hook `./hook`. Run as `./hook heard`, it makes the file `heard.EVENT` for each event."""
        script = self.folder / "hook"
        script.write_text(f'#!/bin/sh\ntouch "$1.$PINFIX_EVENT"\n{more}\n')
        script.chmod(0o755)


@contextlib.contextmanager
def stage(form):
    # The path is short enough for a socket, and the folder is on a disk: a journal in memory would get a warning.
    with tempfile.TemporaryDirectory(prefix="pinfix-", dir="/var/tmp") as folder, contextlib.ExitStack() as cleanup:
        yield Stage(Path(folder), form, cleanup)
