"""The image with nothing of the tests in it, seen only from outside."""

import re
import subprocess
import time

import pytest
from guest import Receiver, wait_for
from live import burst
from pi import ACTIVITY_LED, NO_WATCHDOG
from support import ROOT


def test_a_pc_finds_what_it_needs_on_the_card(pi):
    assert pi.card.names() >= {"pinfix.conf", "maps/", "README.txt", "LICENCES.txt", "SOURCES.txt"}
    readme = pi.card.read("README.txt").decode("ascii")
    assert readme.startswith("REFUSE ANY OFFER TO FORMAT") and readme.count("\n") == readme.count("\r\n") <= 25
    sources = {line.split(" ")[0] for line in pi.card.read("SOURCES.txt").decode().splitlines()}
    assert sources >= {"linux", "busybox", "systemd", "glibc", "raspi-firmware", "firmware-nonfree"}
    assert all(name in pi.card.read("LICENCES.txt") for name in [b"Broadcom", b"GNU GENERAL PUBLIC", b"doc/pinfix/"])
    assert max(map(len, pi.card.read("config.txt").splitlines())) <= 98, "the firmware ignores the rest of a line"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("etc/hosts", "127.0.1.1 workshop\n"),
        ("etc/resolv.conf", "search example.org\n"),
        ("etc/machine-id", "0123456789abcdef\n"),
        ("var/lib/dpkg/status", "from http://mirror.example/debian\n"),
        ("etc/shadow", "root::20000::::::\n"),
        ("etc/shadow", "pi:$y$hash:20000::::::\n"),
        ("usr/sbin/agetty", ""),
    ],
)
def test_the_build_refuses_a_login_or_a_trace_of_the_builder(tmp_path, path, text):
    def check():
        command = [ROOT / "scripts/rig/card/check-root", tmp_path]
        return subprocess.run(command, input="workshop\nhttp://mirror.example/\n", capture_output=True, text=True)

    for name in "etc/passwd", "etc/shadow", path:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (tmp_path / "etc/shadow").write_text("root:*:20000::::::\n")
    assert check().returncode == 0
    (tmp_path / path).write_text(text)
    assert check().returncode == 1


def test_the_first_boot_finds_the_header_and_writes_a_fix(pi):
    """QEMU's mini-UART works only at 115200 baud, and has no clock. So this shows only that the port is found."""
    pi.card.add_settings("baud = 115200")
    pi.power_on(NO_WATCHDOG)
    with Receiver(pi, "mini", burst):
        wait_for(lambda: " fix " in pi.card.stored("fixes.log"), "a fix on the card", pause=2)
        # The kernel's own heartbeat is dark for most of the time. This LED is lit at level 0.
        wait_for(lambda: not any(pi.level(ACTIVITY_LED) for _ in pauses(2)), "a steady light")
    assert "lat=47.139" in pi.card.stored("fixes.log")
    assert "warning" not in pi.card.stored("fixes.log")
    assert not re.search("[a-z]{4}", pi.console()), "no words may be sent to the receiver, such as a login prompt"


def pauses(seconds):
    for _ in range(10 * seconds):
        yield time.sleep(0.1)
