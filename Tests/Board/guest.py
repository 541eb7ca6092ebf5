"""The emulated board and the receivers that can be wired to it."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

import support

RIG = support.ROOT / "scripts/rig/rig"
JOURNAL = "/var/lib/pinfix/fixes.log"
SETTINGS = "/etc/pinfix/pinfix.conf"
# Generous, since emulation on a busy machine can be many times slower than on an idle one.
WAIT_LIMIT = int(os.environ.get("PINFIX_WAIT_LIMIT", "240"))
# Real receivers' logs: a cold start in Delft, a boat under way, and a receiver that never gets a fix.
COLD_START, VOYAGE, NO_FIX = "bn-9015.log", "ais-nmea.log", "skytraq.log"
# Settings under which a search outlasts any test.
ENDLESS = {"timeout": 3000, "cold_start": 3000}


def wait_for(condition, what, pause=0.4):
    """Polls with long pauses, because each command takes much of the emulated board's processor time."""
    return support.wait_for(lambda: condition() or time.sleep(pause), what, WAIT_LIMIT)


def rig_folder():
    return Path(subprocess.check_output([RIG, "path"], text=True).strip())


class Guest:
    def __init__(self, release):
        self.release = release
        self.folder = rig_folder() / f"run-{release}"
        self.share = self.folder / "share"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.share.mkdir(parents=True)
        image = self.folder.parent / f"guest-{release}.img"
        subprocess.run(["cp", "--sparse=always", image, self.folder / "disk.img"], check=True)
        self.qemu = None

    def connect(self, name):
        # Reach the socket through its folder's descriptor, since a socket's path may have at most 107 bytes.
        folder = os.open(self.folder, os.O_PATH)
        client = socket.socket(socket.AF_UNIX)
        try:
            client.connect(f"/proc/self/fd/{folder}/{name}.sock")
        except OSError:
            client.close()
            assert self.qemu.poll() is None, f"QEMU has ended; see {self.folder}/qemu.log"
            return None
        finally:
            os.close(folder)
        return client

    def power_on(self, *kernel_arguments):
        """Returns as soon as the sockets are there, long before the guest has booted."""
        command = [RIG, "run", "/src/scripts/rig/boot", self.folder.name, *kernel_arguments]
        with (self.folder / "qemu.log").open("a") as log:
            self.qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.commands = wait_for(lambda: self.connect("commands"), "QEMU", pause=0.1)
        self.commands.settimeout(900)
        self.received = b""

    def monitor(self, command):
        """Sends a command to QEMU's monitor, and returns the answer."""
        with self.connect("monitor") as client:
            client.settimeout(WAIT_LIMIT)
            client.sendall(command.encode() + b"\n")
            answer = b""
            while answer.count(b"(qemu) ") < 2:
                chunk = client.recv(65536)
                assert chunk, f"QEMU has ended; see {self.folder}/qemu.log"
                answer += chunk
        return answer.decode().split("\n", 2)[2]

    def wait_until_booted(self):
        assert self._next_field() == "ready"
        wait_for(lambda: self.succeeds("test -S /run/systemd/private"), "systemd")
        self.run("systemctl is-system-running --wait || true")

    def shut_down(self):
        self.commands.sendall(b"systemctl poweroff\0")
        self.qemu.wait(900)
        self.commands.close()

    def pull_the_plug(self):
        """Kills QEMU, so that whatever the guest has not yet sent to its disk is lost."""
        if self.qemu:
            self.qemu.kill()
            self.qemu.wait()
            self.commands.close()

    def _next_field(self):
        while b"\0" not in self.received:
            chunk = self.commands.recv(65536)
            assert chunk, f"the guest has gone; see {self.folder}/console.log"
            self.received += chunk
        field, self.received = self.received.split(b"\0", 1)
        return field.decode(errors="replace")

    def attempt(self, script):
        """Runs bash as root, with no login. Returns the status and the output."""
        self.commands.sendall(script.encode() + b"\0")
        return int(self._next_field()), self._next_field()

    def succeeds(self, script):
        return self.attempt(script)[0] == 0

    def run(self, script):
        status, output = self.attempt(script)
        assert status == 0, f"{script}\nended with {status}:\n{output}"
        return output

    def service(self, name):
        return self.run(f"systemctl show --value -p {name} pinfix")

    def journal(self):
        return self.run(f'[ ! -e {JOURNAL} ] || echo "$(<{JOURNAL})"').splitlines()

    def synced_track(self):
        """The journal of a running track. 'start' changes nothing, and its answer promises that the lines are safe."""
        ask = "pinfix start --config /dev/null >/dev/null"
        return self.run(f'lines=$(<{JOURNAL}); {ask} && echo "$lines"').splitlines()

    def wait_for_record(self, pattern, after=0):
        """Waits for a journal line whose text after the time matches. The first `after` lines are skipped."""
        wanted = re.compile(rf"\S+ {pattern}")
        return wait_for(lambda: next(filter(wanted.match, self.journal()[after:]), None), f"a record {pattern!r}")

    def configure(self, **settings):
        """Stops the service, and gives it these settings, a wired LED, no warm-up and an empty journal."""
        settings = {"warm_up": 0, "led": "GPIO17"} | settings
        text = "".join(f"{key.replace('_', '-')} = {value}\n" for key, value in settings.items())
        self.run(
            f"systemctl stop pinfix; rm -f {JOURNAL}; echo '{text}' >{SETTINGS}; sync\n"
            "echo -1 >/sys/module/gpio_sim/parameters/grounded"
        )

    def restart(self, **settings):
        self.configure(**settings)
        self.run("systemctl start pinfix")

    @contextlib.contextmanager
    def drop_in(self, line):
        folder = "/run/systemd/system/pinfix.service.d"
        self.run(f"mkdir -p {folder}; printf '[Service]\\n{line}\\n' >{folder}/test.conf; systemctl daemon-reload")
        try:
            yield
        finally:
            self.run(f"rm -r {folder}; systemctl daemon-reload")

    def events(self):
        return [line.split()[1] for line in self.journal()]

    def mount_share(self):
        self.run("mountpoint -q /mnt || mount -t 9p -o trans=virtio share /mnt")

    def install(self, options=""):
        self.mount_share()
        self.run(f"dpkg -i {options} /mnt/*.deb")

    def level(self, line):
        return int(self.run(f'echo "$(</run/chip/sim_gpio{line}/value)"'))


def bursts(log):
    """Splits a log into what a receiver sends each second: a burst begins where the time of day changes."""
    result, current = [b""], None
    for line in log.splitlines(keepends=True):
        if line.startswith(b"#"):
            continue
        if stamp := re.match(rb"\$..(?:GGA|RMC),(\d{6})", line):
            if current not in (None, stamp[1]):
                result.append(b"")
            current = stamp[1]
        result[-1] += line
    return result


class Receiver:
    """Plays a log, a burst a second, into `usb` or `uart`. The USB bridge is plugged in while this is open."""

    def __init__(self, guest, port, name):
        self.socket = wait_for(lambda: guest.connect(port), port, pause=0.1)
        self.socket.setblocking(False)
        # What the guest is not reading must be lost, as on a wire, and not pile up here.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)
        self.play(name)
        self.unplugged = threading.Event()
        self.thread = threading.Thread(target=self._send, daemon=True)
        self.thread.start()

    def play(self, name):
        """`name` is one of the real receivers' logs, a full path, or a function from the second to its burst."""
        log = None if callable(name) else bursts((support.shared("nmea") / name).read_bytes())
        self.burst = (lambda second: log[second % len(log)]) if log else name

    def _send(self):
        sent = 0
        while not self.unplugged.wait(1):
            # QEMU stalls if nobody takes what the guest sends.
            with contextlib.suppress(OSError):
                self.socket.recv(65536)
            with contextlib.suppress(OSError):
                self.socket.send(self.burst(sent))
                sent += 1

    def unplug(self):
        self.unplugged.set()
        self.thread.join()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()
