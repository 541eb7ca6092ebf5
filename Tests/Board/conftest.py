"""One guest serves all of these tests, since a boot is slow. Run them with scripts/test-board."""

import os
import shutil
from pathlib import Path

import pytest
from guest import COLD_START, JOURNAL, Guest, Receiver
from support import shared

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
    """The journal after the next boot, with a receiver on USB and the button stuck down."""
    installed.power_on("rig.stuck=27")
    with Receiver(installed, "usb", COLD_START):
        installed.wait_until_booted()
        installed.wait_for_record("fix ")
    return installed.journal()


@pytest.fixture
def guest(installed, first_boot, request):
    failures = request.session.testsfailed
    yield installed
    if request.session.testsfailed > failures:
        print(installed.attempt(f"tail {JOURNAL}; journalctl -b -u pinfix -n 30")[1])
