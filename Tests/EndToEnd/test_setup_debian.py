"""pinfix setup on plain Debian, against the script with which its package raspi-firmware rewrites the boot files."""

import os
import subprocess

import pytest
from support import ROOT
from test_setup import PI_4, PI_5, Card, active

PACKAGE = ROOT / ".build/raspi-firmware"
SCRIPT = "etc/kernel/postinst.d/z50-raspi-firmware"
DEFAULTS, CUSTOM = "etc/default/raspi-firmware", "etc/default/raspi-firmware-custom"
# The script has fixed paths, so it runs where the card's folders stand in for this machine's.
MOUNTS = """
mount --bind /dev/null "$0/dev/null" && mount --rbind "$0/dev" /dev && mount --bind "$0/etc/default" /etc/default &&
mount --bind "$0/boot" /boot && mount --bind "$0/boot/firmware" /boot/firmware && exec "$@"
"""


class DebianCard(Card):
    def __init__(self, root, defaults=b"", custom=None, machine=PI_4):
        if not PACKAGE.is_dir():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("scripts/test has not yet unpacked raspi-firmware")
        if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode != 0:
            pytest.skip("this system allows no private mounts")
        super().__init__(root, machine=machine)
        self.put(SCRIPT, (PACKAGE / SCRIPT).read_bytes())
        self.put(DEFAULTS, (PACKAGE / DEFAULTS).read_bytes() + b"ROOTPART=LABEL=RASPIROOT\n" + defaults)
        if custom is not None:
            self.put(CUSTOM, custom)
        for path in ["dev/null", "dev/ttyAMA0", "dev/ttyS1"]:
            self.put(path, b"")
        self.put("bin/dpkg", b"#!/bin/sh\necho arm64\n")
        (root / "bin/dpkg").chmod(0o755)
        self.update_kernel("6.1")

    def update_kernel(self, version):
        """Returns the consoles that the board then boots with."""
        for old in self.root.glob("boot/*-arm64"):
            old.unlink()
        for name in ["vmlinuz", "initrd.img"]:
            self.put(f"boot/{name}-{version}-arm64", b"")
        environment = os.environ | {"DEB_MAINT_PARAMS": "configure", "PATH": f"{self.root}/bin:{os.environ['PATH']}"}
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNTS, self.root, "sh", self.root / SCRIPT]
        subprocess.run(command, env=environment, check=True)
        assert f"kernel=vmlinuz-{version}-arm64" in active(self.config.read_bytes())
        words = self.cmdline.read_text().split()
        return [word.removeprefix("console=") for word in words if word.startswith("console=")]


@pytest.mark.parametrize(
    ("defaults", "consoles"),
    [
        (b"", ["tty0"]),
        (b'CONSOLES="auto"\n', ["tty0"]),
        (b"CONSOLES=ttyS1,115200\n", ["tty0"]),
        (b"CONSOLES=tty0\nexport CONSOLES='ttyGS0 ttyS1,115200 tty1'  # USB too\n", ["ttyGS0", "tty1"]),
    ],
)
def test_a_kernel_update_does_not_take_the_port_back_until_setup_is_undone(tmp_path, defaults, consoles):
    card = DebianCard(tmp_path, defaults)
    usual = card.update_kernel("6.2")
    assert "ttyS1,115200" in usual
    before = card.everything()
    card.round_trip()

    card.setup("--yes")
    assert card.update_kernel("6.12") == consoles
    assert "nothing to change" in card.setup("--yes").stdout

    card.setup("--undo", "--yes")
    assert "kernel=vmlinuz-6.12-arm64" in active(card.config.read_bytes()), "the earlier kernel has been deleted"
    assert (tmp_path / DEFAULTS).read_bytes() == before[tmp_path / DEFAULTS]
    assert card.update_kernel("6.13") == usual


@pytest.mark.parametrize(
    ("machine", "custom", "line"),
    [
        (PI_4, None, "enable_uart=1"),
        (PI_4, b"enable_uart=0\n[cm4]\notg_mode=1\n", "enable_uart=1"),
        (PI_5, None, "dtparam=uart0=on"),
    ],
)
def test_a_kernel_update_leaves_the_uart_on(tmp_path, machine, custom, line):
    card = DebianCard(tmp_path, custom=custom, machine=machine)
    assert (tmp_path / CUSTOM in card.round_trip()) == (custom is not None or machine == PI_5)
    card.setup("--yes")
    assert "ttyAMA0,115200" not in card.update_kernel("6.12")
    assert line in active(card.config.read_bytes()) and "enable_uart=0" not in active(card.config.read_bytes())
    assert "nothing to change" in card.setup("--yes").stdout
    card.setup("--undo", "--yes")
    assert b"pinfix" not in card.config.read_bytes()


def test_consoles_that_are_off_the_port_already_are_left_alone(tmp_path):
    card = DebianCard(tmp_path, b'CONSOLES="tty1"\n')
    assert "nothing to change" in card.setup("--yes").stdout


def test_what_setup_cannot_make_last_is_named(tmp_path):
    card = DebianCard(tmp_path)
    card.put("etc/default/raspi-extra-cmdline", b"quiet kgdboc=ttyS1,115200\n")
    assert "Take 'kgdboc=ttyS1,115200' out of /etc/default/raspi-extra-cmdline" in card.setup("--dry-run").stdout
    card.root = tmp_path / "boot/firmware"
    assert "Run pinfix setup on the board too" in card.setup("--dry-run", "--board", "pi-4").stdout


def test_raspberry_pi_os_has_files_of_the_same_names_and_needs_no_such_change(tmp_path):
    card = Card(tmp_path)
    card.put(SCRIPT, b"#!/bin/sh\n. /etc/default/raspi-firmware\n")
    card.put(DEFAULTS, b"#KERNEL=auto\n")
    assert card.round_trip()[tmp_path / DEFAULTS] == b"#KERNEL=auto\n"
