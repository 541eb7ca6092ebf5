"""From release 1.1.0's package to the current one. Each test starts by clearing pinfix off the board."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from compare import losses, parse_lines
from guest import JOURNAL, NO_FIX, SETTINGS, Receiver
from led import DONE, LED, SEARCHING
from released import FIRST
from support import pinfix
from test_5_setup import BOOT_FILES, FINGERPRINT

MAP = "/var/lib/pinfix/maps/town.pinfix"
ROTATED = f"{JOURNAL}.20260101T000000Z"
EDITS = "device = /dev/serial0\naccuracy = 25\ntimeout = 3000\n[region Büro]\nlat = 47.1399\nlon = 9.5187\nradius = 40"
# Only the map knows the street, and only the edited settings know the region.
FIX = r'fix .*address="Main.* Ayton, Liechtenstein".* regions="Büro"'


@pytest.fixture(scope="session")
def released_package():
    if not (path := os.environ.get("PINFIX_RELEASED_PACKAGE")):
        pytest.skip("the upgrade was not tested: a shallow clone or source archive lacks the released commit")
    return path


@pytest.fixture
def old_board(released_package, guest, tmp_path):
    """The release runs with edited settings, a map and a rotated journal. It has written a fix, which is tagged."""
    folder = guest.share / "released"
    shutil.copytree(FIRST.stored, folder, dirs_exist_ok=True)
    shutil.copy(released_package, folder / "pinfix.deb")
    log = tmp_path / "town.nmea"
    log.write_text(pinfix("simulate", "static", "--at", "47.1399,9.5187", "--warm", "--duration", "3000").stdout)

    guest.mount_share()
    guest.run("dpkg --purge pinfix-index pinfix-web pinfix; rm -rf /etc/pinfix /var/lib/pinfix")
    guest.run("dpkg -i /mnt/released/pinfix.deb")
    guest.run(
        f"systemctl stop pinfix; rm -f {JOURNAL}; echo '{EDITS}' >>{SETTINGS}\n"
        f"install -m 644 /mnt/released/town.pinfix {MAP}\n"
        f"install -m 660 -o pinfix -g dialout /mnt/released/json.log {ROTATED}"
    )
    with Receiver(guest, "uart", log):
        guest.run("systemctl start pinfix")
        guest.wait_for_record(FIX)
        guest.run("as member pinfix tag Hütte --note 'By the river'")
        yield guest


def upgrade(guest):
    """Installs the new package with no terminal for dpkg to ask on, and returns the new service's first fix."""
    known = len(guest.journal())
    guest.install()
    return guest.wait_for_record("fix ", after=known)


def fingerprints(guest, *paths):
    return guest.run(f"md5sum {' '.join(paths)}; stat -c '%n %U %G %a' {' '.join(paths)}")


def listed_tags(guest):
    return parse_lines(guest.run("as member pinfix tag --list"))


def new_program():
    (package,) = [path for path in os.environ["PINFIX_PACKAGES"].splitlines() if Path(path).match("pinfix_*")]
    files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
    return subprocess.check_output(["tar", "xO", "./usr/bin/pinfix"], input=files)


def test_an_upgrade_keeps_settings_journals_maps_and_the_led_and_starts_the_new_program(old_board):
    guest = old_board
    files, journal = fingerprints(guest, ROTATED, MAP), guest.journal()
    settings = guest.run(f"cat {SETTINGS}")
    tags = listed_tags(guest)
    assert {"Hütte", "Camp 1"} <= {tag["name"] for tag in tags}, "from the live journal, and from the rotated one"

    fix = upgrade(guest)

    assert fingerprints(guest, ROTATED, MAP) == files
    assert guest.run(f"cat {SETTINGS}").startswith(settings + "\nled = GPIO17 ")
    LED(guest).expect(DONE)
    assert guest.journal()[: len(journal)] == journal
    assert losses(tags, listed_tags(guest)) == []
    assert re.search(FIX, fix)
    assert "error" not in guest.events()
    assert (guest.service("ActiveState"), guest.service("UnitFileState")) == ("active", "enabled")
    running = f"/proc/{guest.service('MainPID')}/exe"
    assert guest.run(f"readlink {running}") == "/usr/bin/pinfix", "not the old file, which is deleted"
    assert guest.run(f"md5sum {running}").split()[0] == hashlib.md5(new_program()).hexdigest()


def test_an_upgrade_closes_settings_that_hold_a_region_and_the_service_still_reads_them(old_board):
    guest = old_board
    peek = f"setpriv --reuid=65534 --regid=65534 --clear-groups cat {SETTINGS}"
    assert "47.1399" in guest.run(peek)

    assert re.search(FIX, upgrade(guest))

    assert not guest.succeeds(peek)
    assert guest.run(f"stat -c '%U %G %a' {SETTINGS}") == "root dialout 640"
    guest.run("as member pinfix region add Büro --radius 60")
    assert "radius_m=60" in guest.run("as member pinfix region list")
    assert guest.run("stat -c '%U %G %a' /var/lib/pinfix/regions.conf") == "pinfix dialout 660"
    assert guest.attempt("as member pinfix region remove Büro")[0] == 77
    guest.run("pinfix region remove Büro")
    assert "lat=" not in guest.run("as member pinfix region list")


def test_undo_takes_back_the_earlier_releases_setup(old_board):
    guest = old_board
    guest.run(BOOT_FILES)
    before = guest.run(FINGERPRINT)
    setup = "pinfix setup --yes --board pi-4 --output /srv/gps/fixes.log"
    guest.run(setup)
    assert guest.run(FINGERPRINT) != before and guest.succeeds("test -e /etc/pinfix/setup.list")

    guest.install()

    assert "nothing to change" in guest.run(setup)
    guest.run("pinfix setup --yes --undo")
    assert guest.run(FINGERPRINT) == before and not guest.succeeds("test -e /etc/pinfix/setup.list")


def test_a_fresh_install_leaves_gpio17_alone_and_lights_the_boards_own_led_at_once(guest):
    own = "/sys/class/leds/ACT"
    guest.run(
        "dpkg --purge pinfix-index pinfix-web pinfix; rm -rf /etc/pinfix /var/lib/pinfix; udevadm control --reload"
    )
    guest.run(f"udevadm settle; chgrp root {own}/brightness {own}/trigger; chmod 644 {own}/brightness {own}/trigger")
    wired, led = LED(guest), LED.on_the_board(guest)
    with Receiver(guest, "uart", NO_FIX):
        guest.install()
        led.expect(SEARCHING)
    assert wired.writes() == [] and "code=gpio" not in " ".join(guest.journal())
    guest.run("systemctl stop pinfix")
    assert "[panic]" in guest.run(f"cat {own}/trigger")
