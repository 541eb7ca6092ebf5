"""The card as a PC sees it, and the emulated Pi that it is put into."""

import base64
import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from guest import RIG, WAIT_LIMIT, Guest, rig_folder, wait_for
from stick import run
from support import ROOT

IMAGE = Path(os.environ["PINFIX_IMAGE"])
UPDATE = IMAGE.with_name(IMAGE.name.replace("pinfix-", "pinfix-update-").replace(".img.xz", ".zip"))
TREE = "bcm2837-rpi-zero-2-w.dtb"
SECTOR = 512
# QEMU wants a power of two.
CARD_SIZE = 8 << 30
# QEMU's model of the watchdog restarts the board as soon as it is armed.
NO_WATCHDOG = "systemd.watchdog_sec=off"
CONSOLE = "console=ttyS1,115200"
COMMANDS_UNIT = b"""[Unit]
DefaultDependencies=no
[Service]
ExecStart=bash /boot/firmware/test/start
"""
# The chip's registers, and the bits of the first 32 lines in them.
GPIO_SET, GPIO_CLEAR, GPIO_LEVELS = 0x3F20001C, 0x3F200028, 0x3F200034
BUTTON, ACTIVITY_LED = 27, 29


class Card:
    """A freshly flashed card. Only what a PC can do changes it, which is mtools on the first partition."""

    def __init__(self, path):
        self.path, self.drive = path, f"{path}@@4M"
        with path.open("wb") as file:
            subprocess.run(["xz", "-dcT0", IMAGE], stdout=file, check=True)
        os.truncate(path, CARD_SIZE)

    def read(self, name):
        return run("mtype", "-i", self.drive, f"::{name}")

    def write(self, name, data):
        run("mcopy", "-o", "-i", self.drive, "-", f"::{name}", data=data)

    def copy(self, source, folder=""):
        run("mcopy", "-os", "-i", self.drive, source, f"::{folder}/")

    def names(self):
        return {line.removeprefix("::/") for line in run("mdir", "-/ab", "-i", self.drive).decode().splitlines()}

    def add_settings(self, *lines):
        self.write("pinfix.conf", self.read("pinfix.conf") + "".join(f"{line}\r\n" for line in lines).encode())

    def data_partition(self):
        """The type and the first byte of the second partition. The type is 0 if there is none."""
        with self.path.open("rb") as file:
            entry = file.read(SECTOR)[462:478]
        return entry[4], int.from_bytes(entry[8:12], "little") * SECTOR

    def has_data_partition_begun(self):
        with self.path.open("rb") as file:
            return any(extents(file.fileno(), self.data_partition()[1]))

    def stored(self, name):
        """The file as it would be found after a cut at this moment. It is read from a copy of the card."""
        kind, start = self.data_partition()
        if kind != 0x83:
            return ""
        copy = self.path.with_name("copy.img")
        with self.path.open("rb") as source, copy.open("wb") as target:
            target.truncate(CARD_SIZE - start)
            for offset, size in extents(source.fileno(), start):
                os.pwrite(target.fileno(), os.pread(source.fileno(), size, offset), offset - start)
        subprocess.run(["/usr/sbin/e2fsck", "-y", "-E", "journal_only", copy], capture_output=True)
        found = subprocess.run(["/usr/sbin/debugfs", "-R", f"cat {name}", copy], capture_output=True)
        return found.stdout.decode(errors="replace")


def extents(descriptor, offset):
    """The offset and size of each part of a sparse file that holds data, from `offset` on."""
    with contextlib.suppress(OSError):  # There is no data after the last part.
        while True:
            start = os.lseek(descriptor, offset, os.SEEK_DATA)
            offset = os.lseek(descriptor, start, os.SEEK_HOLE)
            yield start, offset - start


class Pi(Guest):
    def __init__(self, name):
        self.folder = rig_folder() / f"run-card-{name}"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        self.card = Card(self.folder / "disk.img")
        self.qemu = None

    def copy_test_tools(self):
        folder = self.folder / "test"
        folder.mkdir()
        for file in "card/start", "card/hands", "guest/serve":
            shutil.copy(ROOT / "scripts/rig" / file, folder)
        shutil.copy(rig_folder() / "card-tools.erofs", folder)
        self.card.copy(folder)

    def _load_as_the_firmware_does(self):
        """By its documentation, it uses `os_prefix` if the kernel and the tree are there, and checks nothing else."""
        config = dict(re.findall(r"(?m)^(\w+)[= ](\S+)", self.card.read("config.txt").decode()))
        self.prefix = config["os_prefix"]
        if not {self.prefix + config["kernel"], self.prefix + TREE} <= self.card.names():
            self.prefix = ""
        files = {"vmlinuz": config["kernel"], "initrd.img": config["initramfs"], "board.dtb": TREE}
        for target, name in (files | {"cmdline.txt": "cmdline.txt"}).items():
            (self.folder / target).write_bytes(self.card.read(self.prefix + name))

    def power_on(self, *kernel_arguments, frees_pl011=False):
        """With no arguments, the board runs the card just as it is."""
        self._load_as_the_firmware_does()
        if frees_pl011:
            run(RIG, "run", "fdtput", "-r", f"{self.folder.name}/board.dtb", "/soc/serial@7e201000/bluetooth")
        command = [RIG, "run", "/src/scripts/rig/card/boot", self.folder.name, *kernel_arguments]
        with (self.folder / "qemu.log").open("a") as log:
            self.qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.registers = wait_for(lambda: self.connect("qtest"), "QEMU", pause=0.05)
        self.registers.settimeout(WAIT_LIMIT)
        self.commands, self.received = self.registers, b""
        # QEMU has no pull-ups, so the button would begin pressed.
        self.set_button(pressed=False)
        wait_for(lambda: self.connect("monitor"), "QEMU", pause=0.05).close()
        self.monitor("cont")

    def boot(self):
        """Boots so that commands can be run. They take the mini-UART, so the receiver gets the PL011."""
        unit = (
            f"systemd.set_credential_binary=systemd.extra-unit.rig.service:{base64.b64encode(COMMANDS_UNIT).decode()}"
        )
        quiet = "systemd.show_status=0 systemd.tty.term.console=dumb"
        self.power_on(NO_WATCHDOG, CONSOLE, quiet, unit, "systemd.wants=rig.service", frees_pl011=True)
        self.commands = self.connect("mini")
        self.commands.settimeout(4 * WAIT_LIMIT)
        assert self._next_field().endswith("ready")
        wait_for(lambda: self.succeeds("test -S /run/pinfix/control"), "pinfix", pause=2)
        self.run("mount -t tracefs tracing /sys/kernel/tracing")

    def pull_the_plug(self):
        if self.qemu:
            super().pull_the_plug()
            self.registers.close()

    def takes_commands(self):
        return bool(self.qemu) and self.qemu.poll() is None and self.commands is not self.registers

    def console(self):
        return (self.folder / "console.log").read_text(errors="replace")

    def register(self, request):
        self.registers.sendall(request.encode() + b"\n")
        answer = self.registers.recv(256).split()
        assert answer[:1] == [b"OK"], f"QEMU has ended; see {self.folder}"
        return int(answer[1], 16) if answer[1:] else None

    def level(self, line):
        return self.register(f"readl {GPIO_LEVELS}") >> line & 1

    def set_button(self, pressed):
        self.register(f"writel {GPIO_CLEAR if pressed else GPIO_SET} {1 << BUTTON}")

    def push(self):
        self.run("mount_tools")
        for pressed in True, False:
            self.set_button(pressed)
            self.run("edge; sleep 0.1")
