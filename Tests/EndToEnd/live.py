"""A receiver on a real pty, and the real service listening to it."""

import json
import os
import pwd
import shutil
import signal
import subprocess
import termios
import threading
import tty
from pathlib import Path

from support import PINFIX, pinfix, sentence, wait_for

VADUZ = (47.13927, 9.5225)
# SIGKILL ends a write at the edge of a page, as a power cut does. These are the half lines that it has left.
TORN_LINES = set()


def clock(second):
    return f"{12 + int(second) // 3600:02}{int(second) // 60 % 60:02}{second % 60:05.2f}"


def burst(second, place=VADUZ, hdop=1.0, date="251226"):
    """One epoch with a fix, `second` seconds after noon."""
    lat, lon = place
    where = f"{int(lat):02}{lat % 1 * 60:08.5f},N,{int(lon):03}{lon % 1 * 60:08.5f},E"
    return sentence(f"GPGGA,{clock(second)},{where},1,09,{hdop},459.2,M,47.0,M,,") + sentence(
        f"GPRMC,{clock(second)},A,{where},0.0,,{date},,,A"
    )


def no_sky(second):
    return sentence(f"GPGGA,{clock(second)},,,,,0,00,99.99,,,,,,") + sentence("GPGSV,1,1,01,07,40,083,")


class Port:
    """A pty behind a link, so that it can be unplugged and plugged back under the same name."""

    def __init__(self, path):
        self.path = path
        self.controller = None
        self.second = 0
        self.talker = None

    def plug(self):
        self.controller, device = os.openpty()
        self.device = os.ttyname(device)
        os.chmod(self.device, 0o666)
        os.close(device)
        os.set_blocking(self.controller, False)
        self.path.symlink_to(self.device)
        return self

    def unplug(self):
        self.hush()
        if self.controller is not None:
            self.path.unlink()
            os.close(self.controller)
            self.controller = None

    def write(self, data):
        try:
            return os.write(self.controller, data)
        except OSError:  # Nobody is reading, which a real receiver does not notice either.
            return 0

    def received(self):
        """What has been sent to the receiver since the last call."""
        try:
            return os.read(self.controller, 4096)
        except OSError:
            return b""

    def talk(self, epoch=burst, period=1):
        """Sends `epoch(count)` again and again. Echo is left to the listener to switch off."""
        self.hush()
        stop = threading.Event()

        def run():
            while not stop.is_set():
                if not self.echoes:
                    self.write(epoch(self.second))
                    self.second += 1
                stop.wait(period)

        self.talker = (threading.Thread(target=run), stop)
        self.talker[0].start()

    def hush(self):
        if self.talker:
            self.talker[1].set()
            self.talker[0].join()
            self.talker = None

    def make_raw(self):
        tty.setraw(self.controller)

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self.controller)[3] & termios.ECHO)

    @property
    def speed(self):
        return termios.tcgetattr(self.controller)[4]


def as_ordinary_user(folder):
    """Options for subprocess that run a copy of pinfix without root's rights."""
    if os.getuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    folder.chmod(0o777)
    program = shutil.copy(PINFIX, folder / "pinfix")
    return {"executable": program, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": [], "cwd": folder}


class Service:
    """`pinfix run` with its files in `folder`. It waits for no warm-up unless `waits`, as that only takes time."""

    def __init__(self, folder, *flags, launcher=(), waits=False, reads_usual_files=False, **options):
        self.journal = folder / "fixes.log"
        self.socket = folder / "control"
        self.errors = folder / "stderr"
        self.config = folder / "pinfix.conf"
        self.config.touch()
        self.common = ["--config", self.config, "--socket", self.socket, "--format", "json"]
        own = self.common[2:] if reads_usual_files else self.common
        command = [*launcher, PINFIX, "run", "--board", "none", "--output", self.journal, *own, *flags]
        command += [] if waits else ["--warm-up", "0"]
        with self.errors.open("ab") as errors:
            self.process = subprocess.Popen(list(map(str, command)), stderr=errors, **options)

    def records(self, event=None):
        lines = self.journal.read_bytes().split(b"\n")[:-1] if self.journal.is_file() else []
        records = [json.loads(line) for line in lines if line not in TORN_LINES]
        return [record for record in records if event in (None, record["event"])]

    def events(self):
        return [record["event"] for record in self.records()]

    def wait_for(self, event, count=1):
        """The `count`th record of this event, once it is in the journal.

        The record may not be synced yet. Status, hooks and the service's own messages show it only after that.
        """

        def arrived():
            assert self.process.poll() is None, self.errors.read_text()
            return self.records(event)[count - 1 :]

        return wait_for(arrived, f"{event} record {count}")[0]

    def ask(self, command="status"):
        """The status after a command, once the service answers."""

        def answer():
            result = pinfix(command, "--config", "/dev/null", *self.common[2:], status=None)
            return result.returncode == 0 and json.loads(result.stdout)

        return wait_for(answer, f"an answer to {command}")

    def wait_for_status(self, condition):
        return wait_for(lambda: condition(status := self.ask()) and status, "a status")

    def wait_for_state(self, state):
        return self.wait_for_status(lambda status: status["state"] == state)

    def press(self):
        self.process.send_signal(signal.SIGUSR1)

    def holds(self, port):
        links = Path(f"/proc/{self.process.pid}/fd").iterdir()
        return any(os.path.realpath(link) == port.device for link in links)

    def open_files(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def memory(self):
        """Anonymous memory in KiB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0])

    def end(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        status = self.process.wait(60)
        if number == signal.SIGKILL:
            self.note_torn_line()
        return status

    def note_torn_line(self):
        rest = self.journal.read_bytes().rpartition(b"\n")[2] if self.journal.is_file() else b""
        if rest and not rest.endswith(b"}"):
            TORN_LINES.add(rest)
