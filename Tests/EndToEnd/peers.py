"""Debian's real gpsd, its clients and chronyd, on loopback, and the plain sockets that stand in for the rest."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from live import VADUZ, burst
from support import ROOT, sentence, wait_for

UNPACKED = ROOT / ".build/unpacked/usr"
SKY = sentence("GPGSA,A,3,02,07,,,,,,,,,,,1.8,1.0,1.5") + sentence("GPGSV,1,1,03,02,45,080,33,07,40,283,41,46,30,190,")


def unpacked(name):
    if not UNPACKED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("scripts/test has not yet unpacked gpsd and chrony")
    return UNPACKED / name


def with_sky(second):
    return burst(second) + SKY


def burst_at(moment, place=VADUZ):
    """One epoch that names `moment`, in seconds since 1970."""
    when = datetime.fromtimestamp(round(moment, 2), UTC)
    seconds = (when.hour - 12) * 3600 + when.minute * 60 + when.second + when.microsecond / 1e6
    return burst(seconds, place, date=f"{when:%d%m%y}")


def ahead_by(seconds):
    """For `Port.talk`: a receiver whose time is so far ahead of this machine's."""
    return lambda _: burst_at(time.time() + seconds)


def connect(port, **options):
    """A connection to a server that may still be starting."""

    def attempt():
        with suppress(ConnectionRefusedError):
            connection = socket.socket()
            for name, value in options.items():
                connection.setsockopt(socket.SOL_SOCKET, getattr(socket, name), value)
            connection.settimeout(90)
            connection.connect(("127.0.0.1", port))
            return connection

    return wait_for(attempt, f"a server on port {port}")


class Client:
    """Speaks gpsd's protocol by hand."""

    def __init__(self, port, request=b"", **options):
        self.socket = connect(port, **options)
        self.lines = self.socket.makefile("rb")
        self.version = self.next("VERSION")
        self.socket.sendall(request)

    def next(self, kind, **fields):
        for line in self.lines:
            assert line.endswith(b"\r\n")
            report = json.loads(line) if line.startswith(b"{") else {"class": "sentence", "line": line}
            if report["class"] == kind and fields.items() <= report.items():
                return report
        raise AssertionError(f"the server hung up before a {kind}")

    def rest(self):
        """All that comes until the server hangs up."""
        lines = []
        with suppress(ConnectionResetError):
            lines.extend(self.lines)
        return lines

    def close(self):
        self.lines.close()
        self.socket.close()


class Peers:
    """Starts the unpacked programs, and ends them with the test."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def start(self, *command, **options):
        self.started.append(subprocess.Popen(list(map(str, command)), **options))
        return self.started[-1]

    def gpsd(self, port, *devices):
        """Read-only, and cut off from this machine's D-Bus and from the shared memory of its time servers."""
        alone = ["unshare", "--map-root-user", "--ipc"]
        variables = {"PATH": os.environ["PATH"], "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/none"}
        control = [] if devices else ["-F", self.folder / "gpsd.control"]
        command = [unpacked("sbin/gpsd"), "-N", "-b", "-S", port, *control, *devices]
        process = self.start(*alone, *command, env=variables, stderr=subprocess.DEVNULL)
        connect(port).close()
        return process

    def chronyd(self, **options):
        """With -x it never touches the clock. It opens no network port. Returns the process and its socket."""
        home = self.folder / "chrony"
        home.mkdir(exist_ok=True)
        home.chmod(0o777)
        lines = [f"refclock SOCK {home}/sock refid GPS poll 0 filter 1", "port 0", "cmdport 0", "bindcmdaddress /"]
        lines += [f"pidfile {home}/pid", f"logdir {home}", "log refclocks"]
        (home / "conf").write_text("\n".join(lines) + "\n")
        options["executable"] = shutil.copy(unpacked("sbin/chronyd"), home / f"chronyd-{len(self.started)}")
        with (home / "errors").open("wb") as errors:
            process = self.start(
                "chronyd", "-x", "-d", "-U", "-u", "nobody", "-f", home / "conf", stderr=errors, **options
            )
        wait_for((home / "sock").exists, "chrony's socket")
        return process, home / "sock"

    def end(self):
        for process in self.started:
            process.kill()
            process.wait()


class Multiplexer:
    """A server of plain NMEA, as a boat or a phone has. It sends `epoch(count)` each second to its latest client."""

    def __init__(self, port, epoch=burst):
        self.listener = socket.create_server(("127.0.0.1", port))
        self.listener.setblocking(False)
        self.client = None
        self.stop = threading.Event()
        self.thread = threading.Thread(target=self.run, args=(epoch,))
        self.thread.start()

    def run(self, epoch):
        start = time.monotonic()
        while not self.stop.wait(1):
            with suppress(BlockingIOError):
                self.client = self.listener.accept()[0]
            if self.client:
                with suppress(OSError):
                    self.client.sendall(epoch(round(time.monotonic() - start)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop.set()
        self.thread.join()
        self.listener.close()
        if self.client:
            self.client.close()
