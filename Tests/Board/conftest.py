"""One guest serves all of these tests, since a boot is slow. Run them with scripts/test-board."""

import os
import shutil
from pathlib import Path

import pytest
from guest import JOURNAL, Guest, Receiver
from live import burst, clock
from support import sentence, shared

QUAY = (52.0142, 4.363)
USERS = "u member 1000\nm member dialout\nu outsider 1001\n"


@pytest.fixture(scope="session")
def release():
    return os.environ["PINFIX_RELEASE"]


@pytest.fixture(scope="session")
def installed(release):
    """A board on which the packages and a map were installed, and which was then shut down."""
    shared("nmea")
    guest = Guest(release)
    for file in [*os.environ["PINFIX_PACKAGES"].splitlines(), Path(__file__).with_name("quay.osm")]:
        shutil.copy(file, guest.share)
    try:
        guest.power_on()
        guest.wait_until_booted()
        guest.install()
        guest.run(f"echo '{USERS}' | systemd-sysusers -")
        guest.run("pinfix index build /mnt/quay.osm -o /var/lib/pinfix/maps/quay.pinfix")
        guest.run(f"systemctl stop pinfix; rm -f {JOURNAL}")
        guest.shut_down()
        yield guest
    finally:
        guest.pull_the_plug()


@pytest.fixture(scope="session")
def first_boot(installed):
    """The journal after the next boot, with the button stuck down and a receiver on USB that drifts for 30 s."""
    seconds_left = iter([])

    def drifting(second):
        return burst(second, (QUAY[0] + next(seconds_left, 0) * 3e-5, QUAY[1]))

    installed.power_on("rig.stuck=27")
    with Receiver(installed, "usb", lambda second: sentence(f"GPGGA,{clock(second)},,,,,0,00,,,,,,,")) as receiver:
        installed.wait_until_booted()
        seconds_left = iter(range(30, 0, -1))
        receiver.play(drifting)
        installed.wait_for_record("fix ")
    return installed.journal()


@pytest.fixture
def guest(installed, first_boot, request):
    failures = request.session.testsfailed
    yield installed
    if request.session.testsfailed > failures and installed.qemu.poll() is None:
        print(installed.attempt(f"tail {JOURNAL}; journalctl -b -u 'pinfix*' -n 30")[1])
