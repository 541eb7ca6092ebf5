"""USB sticks, which a PC formats and reads, and which are plugged into the emulated board."""

import os
import re
import struct
import subprocess

MIB = 1 << 20
PARTITION_SIZE = 16 * MIB


def run(*command, data=None):
    environment = os.environ | {"LC_ALL": "C.UTF-8", "PATH": os.environ["PATH"] + ":/usr/sbin"}
    return subprocess.run(command, input=data, env=environment, stdout=subprocess.PIPE, check=True).stdout


class Stick:
    """With a FAT partition for each label, or else exFAT from end to end."""

    def __init__(self, guest, name, *labels):
        self.guest, self.name, self.image = guest, name, guest.folder / f"{name}.img"
        self.plugged = 0
        entries = [
            struct.pack("<4xB3xII", 0x0E, self._start(index) // 512, PARTITION_SIZE // 512)
            for index in range(len(labels))
        ]
        self.image.write_bytes(bytes(446) + b"".join(entries).ljust(64, b"\0") + b"\x55\xaa" if labels else b"")
        os.truncate(self.image, self._start(len(labels) or 1))
        if not labels:
            run("mkfs.exfat", self.image)
        for index, label in enumerate(labels):
            size = str(PARTITION_SIZE // 512)
            run("mformat", "-i", self._partition(index), "-v", label, "-T", size, "-h", "64", "-s", "32", "::")

    def _start(self, index):
        return MIB + index * PARTITION_SIZE

    def _partition(self, index):
        return f"{self.image}@@{self._start(index)}"

    def write(self, path, data):
        run("mcopy", "-o", "-i", self._partition(0), "-", f"::{path}", data=data)

    def fill(self, path):
        free = re.search(rb"([\d ]+) bytes free", run("mdir", "-i", self._partition(0)))
        self.write(path, bytes(int(free[1].replace(b" ", b""))))

    def read(self, path):
        return run("mtype", "-i", self._partition(0), f"::{path}")

    def names(self, partition=0):
        listing = subprocess.run(["mdir", "-/ab", "-i", self._partition(partition)], capture_output=True, text=True)
        assert listing.returncode == 0 or "not found" in listing.stderr, listing.stderr
        return {line.removeprefix("::/") for line in listing.stdout.splitlines()}

    def is_clean(self):
        """Linux marks a FAT16 partition as dirty until it is unmounted."""
        with self.image.open("rb") as image:
            image.seek(self._start(0) + 0x25)
            return image.read(1)[0] & 1 == 0

    def plug(self, *options):
        """`options` are those of a QEMU drive."""
        # QEMU frees a name some time after its device has gone.
        self.plugged += 1
        name = f"{self.name}{self.plugged}"
        drive = ",".join([f"if=none,id={name},file={self.image.name},format=raw,file.locking=off", *options])
        assert "OK" in self.guest.monitor(f"drive_add 0 {drive}")
        assert "Error" not in self.guest.monitor(f"device_add usb-storage,id={name},drive={name},removable=on")

    def pull(self):
        assert "Error" not in self.guest.monitor(f"device_del {self.name}{self.plugged}")
