"""Provokes every record, answer and exit status. The release played these scenes, and each later build must too.

A scene takes a Stage, and leaves in it what it saw. Its journal also becomes part of the stored ones.
"""

import contextlib
import fcntl
import os
import re
import resource
import shutil
import socket
import subprocess
import tempfile
import termios
from pathlib import Path

from compare import parse_line, parse_lines
from live import Port, Service, as_ordinary_user
from released import STORED, run
from support import PINFIX, sentence, wait_for

HOUSE = "47.1399,9.5187"
JOURNAL = "fixes.log"
REGIONS = (
    "[region Büro]\nlat = 47.1399\nlon = 9.5187\nradius = 40\n[region shop]\nlat = 47.1399\nlon = 9.5212\nradius = 60\n"
)
# Whether a record has these depends on the machine's clock, or on what a moving receiver happens to be near.
BY_CHANCE = ["clock"]
ON_THE_MOVE = ["house_number", "road", "postcode", "line1", "line2", "distance_m"]
SCENES = {}


def scene(function):
    SCENES[function.__name__] = function
    return function


class Stage:
    """A folder with the released index, in which pinfix writes records in one form."""

    def __init__(self, folder, form, cleanup):
        self.folder = folder
        self.form = form
        self.cleanup = cleanup
        self.journal = folder / JOURNAL
        self.statuses = {}
        self.records = {}
        self.common = ["--config", "regions.conf", "--format", form, "--index", "town.pinfix", "--board", "none"]
        self.common += ["--output", JOURNAL, "--socket", "control"]
        shutil.copy(STORED / "town.pinfix", folder)
        (folder / "regions.conf").write_text(REGIONS)

    def see(self, label, records, loose=()):
        """`loose` names keys that another run need not have."""
        blanks = [*BY_CHANCE, *loose]
        self.records[label] = [{key: record[key] for key in record if key not in blanks} for record in records]

    def exits(self, label, *arguments, **options):
        result = run(self.folder, *arguments, status=None, **options)
        self.statuses[label] = result.returncode
        return result.stdout

    def prints(self, label, command, *arguments, loose=(), **options):
        self.see(label, parse_lines(self.exits(label, command, *self.common, *arguments, **options)), loose)

    def simulate(self, kind, seconds, *flags, at=HOUSE, start="12:00:00"):
        when = ["--start", f"2026-06-01T{start}Z", "--duration", seconds]
        return run(self.folder, "simulate", kind, "--at", at, "--seed", 3, *when, *flags).stdout

    def written(self, event=None):
        whole_lines = self.journal.read_bytes().rpartition(b"\n")[0] if self.journal.exists() else b""
        return [record for record in parse_lines(whole_lines.decode()) if event in (None, record["event"])]

    def port(self):
        port = Port(self.folder / "gps").plug()
        self.cleanup.callback(port.unplug)
        return port

    def keep(self, process):
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.kill)

    def receiver(self):
        """A simulator in real time, since a receiver's clock that races is no longer to be trusted."""
        command = [PINFIX, "simulate", "static", "--at", HOUSE, "--warm", "--rate", "5", "--pty", "--link", "gps"]
        self.keep(subprocess.Popen([*command, "--realtime"], cwd=self.folder, stdout=subprocess.DEVNULL))
        wait_for((self.folder / "gps").exists, "the simulator's port")

    def serve(self, *flags, **options):
        service = Service(self.folder, "--device", "gps", *self.common, *flags, cwd=self.folder, waits=True, **options)
        self.keep(service.process)
        service.ask()
        return service

    @contextlib.contextmanager
    def connect(self, word):
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(90)
            client.connect(str(self.folder / "control"))
            client.sendall(word.encode() + b"\n")
            with client.makefile(encoding="utf-8") as lines:
                yield map(parse_line, lines)

    def request(self, word):
        with self.connect(word) as answer:
            records = list(answer)
        assert [record["event"] for record in records[:-1]] == ["satellite"] * (len(records) - 1)
        return records

    def hook(self):
        """Flags for a hook that stores its variables and its input in a file named after the event."""
        script = self.folder / "hook"
        script.write_text('#!/bin/sh\n{ cat; env | grep ^PINFIX_; } >"$1.new" && mv "$1.new" "$1.$PINFIX_EVENT"\n')
        script.chmod(0o755)
        return ["--on-event", "./hook heard"]

    def see_hook(self, event, loose=()):
        path = self.folder / f"heard.{event}"
        wait_for(path.exists, f"the hook for {event}")
        line, *variables = path.read_text().splitlines()
        record, variables = parse_line(line), dict(variable.split("=", 1) for variable in variables)
        assert {key: variables.get(f"PINFIX_{key.upper()}") for key in record} == record
        self.see(f"hook input for {event}", [record], loose)
        blanks = [f"PINFIX_{key.upper()}" for key in [*BY_CHANCE, *loose]]
        self.see(f"hook variables for {event}", [dict(sorted(variables.items()))], blanks)


@contextlib.contextmanager
def stage(form):
    # Short enough for a socket, and within reach of another user.
    with tempfile.TemporaryDirectory(prefix="pinfix-") as folder, contextlib.ExitStack() as cleanup:
        yield Stage(Path(folder), form, cleanup)


def with_receiver_accuracy(log):
    def add(gga):
        return gga[0] + sentence(f"GPGST,{gga[1]},1.0,2.0,1.0,30.0,1.5,1.2,3.0").decode()

    return re.sub(r"\$..GGA,([\d.]+),.*\n", add, log)


@scene
def failures(stage):
    once = ["once", "--device", "gps", "--baud", "9600", "--timeout", "0.3", "--cold-start", "0"]
    stage.prints("no receiver", *once)
    port = stage.port()
    stage.prints("silent port", *once)
    with open(port.device, "rb", buffering=0, opener=lambda path, flags: os.open(path, flags | os.O_NOCTTY)) as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        fcntl.ioctl(holder, termios.TIOCEXCL)
        stage.prints("busy port", *once)
        fcntl.ioctl(holder, termios.TIOCNXCL)
    os.chmod(port.device, 0)
    stage.journal.chmod(0o666)
    stranger = as_ordinary_user(stage.folder)
    stage.prints("forbidden port", *once, **stranger)
    stage.prints("not NMEA", "once", "--replay", "-", stdin="plain words\n" * 50)
    stage.prints("no sky", "once", "--replay", "-", stdin=stage.simulate("none", 90))
    stage.see("journal", stage.written())


@scene
def searches(stage):
    once = ["once", "--replay", "-"]
    standing = stage.simulate("static", 600, "--compass")
    # With so small an error for each unit of HDOP, the address is a house.
    exact = ["--accuracy", "20", "--uere", "1"]
    stage.prints("accurate", *once, *exact, *stage.hook(), stdin=with_receiver_accuracy(standing))
    stage.see_hook("fix")
    never = [*once, "--accuracy", "0"]
    short = stage.simulate("static", 2, "--warm", "--rate", "4", start="12:00:00.250")
    stage.prints("short log", *never, stdin=short, loose=ON_THE_MOVE)
    stage.prints("timeout", *never, "--timeout", "9", "--cold-start", "0", stdin=standing, loose=ON_THE_MOVE)
    stage.prints("no better", *never, stdin=standing, loose=[*ON_THE_MOVE, "reason"])
    undated = "".join(re.findall(r"\$..GGA.*\n", standing))
    stage.prints("no date", *once, *exact, stdin=undated)
    (stage.folder / "cut.pinfix").write_bytes((stage.folder / "town.pinfix").read_bytes()[:100])
    elsewhere = stage.simulate("static", 600, at="47.1410,9.5215")
    flags = [flag.replace("town.pinfix", "cut.pinfix") for flag in stage.common]
    printed = stage.exits("damaged index", *once, *flags, stdin=elsewhere)
    stage.see("damaged index", parse_lines(printed), [*ON_THE_MOVE, "reason", "state"])
    stage.see("journal", stage.written(), [*ON_THE_MOVE, "reason", "state"])


@scene
def service(stage):
    """A live search ends by a stop if it has not ended by itself, so its `reason` is left open."""
    loose = [*ON_THE_MOVE, "reason"]
    with (stage.folder / "regions.conf").open("a") as settings:
        settings.write("timout = 5\n")
    endless = ["--accuracy", "0", "--timeout", "1h"]
    service = stage.serve(*endless, "--gpio-chip", "absent", "--led", "5", *stage.hook())
    (stage.folder / "regions.conf").write_text(REGIONS)
    service.wait_for_status(lambda status: "waiting_port" in status)
    for word in "status", "flush", "stop", "frobnicate":
        stage.see(f"request {word}", stage.request(word))
    # Whether the port has been tried by the time of the answer is open too.
    stage.see("request start", stage.request("start"), ["waiting", "waiting_port"])
    stage.prints("stop", "stop")
    stage.receiver()
    service.press()
    service.wait_for_status(lambda status: "lat" in status)
    stage.request("stop")
    wait_for(lambda: stage.written("fix"), "the fix")
    stage.see_hook("fix", loose)
    with stage.connect("watch") as answers:
        frame = []
        while not (frame and "sats_heard" in frame[-1]):
            frame.append(next(answers))
        stage.see("request watch", frame, loose)
        stage.prints("status", "status", loose=loose)
        for status in stage.records["status"]:
            stage.see("satellites in status", status.get("satellites", []))
    stage.prints("tag", "tag", "live", loose=loose)
    stage.see_hook("tag", loose)
    stage.see("request tagged", stage.request("tagged")[-1:], [*loose, "device", "baud", "sats_heard"])
    stage.statuses["SIGTERM"] = service.end()
    stage.prints("status with no service", "status", loose=loose)
    stage.prints("last", "last", loose=loose)
    stage.see("journal", stage.written(), loose)


@scene
def retries(stage):
    service = stage.serve("--timeout", "0.2", "--cold-start", "0")
    service.wait_for_status(lambda status: "next_search_s" in status)
    stage.see("request status", stage.request("status")[-1:], ["waiting", "waiting_port"])
    service.end()
    stage.see("journal", stage.written())


@scene
def warnings(stage):
    (stage.folder / "long.nmea").write_text(stage.simulate("drive", 4000, "--warm", "--course", "0"))
    service = stage.serve("--replay", "long.nmea", "--mode", "track", "--distance-filter", "0", "--search-at-boot=no")
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (0, unlimited))
    stage.request("start")
    service.wait_for_status(lambda status: status.get("fix_time", "") >= "2026-06-01T13:06")
    stage.see("request status", [{key: stage.request("status")[-1][key] for key in ("event", "state", "code")}])
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    stage.request("flush")
    wait_for(lambda: stage.written("warning"), "the warning")
    service.end()
    # The thousands of positions would only bloat the stored journals.
    lines = stage.journal.read_text().splitlines(keepends=True)
    stage.journal.write_text("".join(line for line in lines if parse_line(line)["event"] == "warning"))

    stage.journal.chmod(0o666)
    stranger = as_ordinary_user(stage.folder)
    log = stage.simulate("none", 90)
    with open(stage.journal, "a") as journal:
        journal.write("#" * 1100 + "\n")
    stage.folder.chmod(0o555)
    stage.exits("cannot rotate", "once", *stage.common, "--replay", "-", "--rotate-size", "1k", stdin=log, **stranger)
    stage.folder.chmod(0o700)
    stage.journal.write_text(re.sub(r"(?m)^#.*\n", "", stage.journal.read_text()))
    stage.see("journal", stage.written("warning"))


@scene
def tags(stage):
    run(stage.folder, "once", *stage.common, "--replay", "-", "--uere", "1", stdin=stage.simulate("static", 600))
    steps = {
        "add": ["camp", "--note", 'By the "river"\n\\ 🏕', "--category", "sleep"],
        "add another": ["=1+1"],
        "add a third": ["gone"],
        "add a fourth": ["Café"],
        "edit": ["=1+1", "--edit", "--note", "<wet> & cold", "--category", "fuel"],
        "rename": ["camp", "--rename", "Camp 1"],
        "move": ["Café", "--move", "47.1401,9.5200"],
        "remove": ["gone", "--remove"],
        "unknown name": ["gone", "--remove"],
        "list": ["-l"],
    }
    for label, arguments in steps.items():
        stage.prints(label, "tag", *arguments)
    stage.see("journal", stage.written("tag"))


@scene
def tracks(stage):
    east = ["--warm", "--course", "90"]
    log = stage.simulate("static", 90, "--warm", "--compass")
    log += stage.simulate("walk", 130, *east, start="12:01:30")
    log += stage.simulate("static", 420, "--warm", at="47.1399,9.5211", start="12:03:40")
    log += stage.simulate("walk", 80, *east, at="47.1399,9.5211", start="12:10:40")
    log += stage.simulate("none", 20, start="12:12:00")
    log += stage.simulate("walk", 30, *east, at="47.1399,9.5229", start="12:12:20")
    (stage.folder / "walk.nmea").write_text(log)
    track = ["track", "--replay", "walk.nmea"]
    loose = [*ON_THE_MOVE, "state"]
    far = ["--mode", "significant", "--interval", "100", "--significant-distance", "150"]
    stage.prints("significant", *track, *far, loose=loose)
    stage.records["significant"] = [record for record in stage.records["significant"] if record["event"] == "tracking"]
    start = len(stage.written())
    near = ["--distance-filter", "60", "--heading-filter", "60", "--declination", "3", "--activity", "walking"]
    stage.prints("track", *track, *near, *stage.hook(), "--hook-events", "enter, visit", loose=loose)
    stage.see_hook("enter", loose)
    stage.see_hook("visit", loose)
    stage.see("journal", stage.written()[start:], loose)


@scene
def resumption(stage):
    stage.receiver()
    for count in 1, 2:
        service = stage.serve("--mode", "track")
        wait_for(lambda count=count: len(stage.written("tracking")) == count, "the track")
        service.end()
    stage.see("journal", stage.written("tracking"))
