"""pinfix setup for sticks: the copy to any of them, a journal on one, and the files that are derived from it."""

import shutil
import subprocess

import pytest
from support import ROOT, pinfix
from test_setup import DROP_IN, Card
from test_setup_sharing import SETTINGS, lines

UNIT = "pinfix-usb-copy@.service"
COPY_RULE = "etc/udev/rules.d/63-pinfix-usb-copy.rules"
COPY_DROP_IN = f"etc/systemd/system/{UNIT}.d/50-pinfix-setup.conf"
MOUNT_RULE = "etc/udev/rules.d/62-pinfix-mount.rules"


@pytest.fixture
def card(tmp_path):
    card = Card(tmp_path)
    card.put(f"usr/lib/systemd/system/{UNIT}", (ROOT / "packaging" / UNIT).read_bytes())
    return card


def test_the_copy_is_off_until_asked_for_and_leaves_the_services_sandbox_shut(card):
    assert card.root / COPY_RULE not in card.round_trip()
    assert "whole history" in card.setup("--dry-run", "--usb-copy").stdout
    after = card.round_trip("--usb-copy")
    assert b"pinfix-usb-copy@%k.service" in after[card.root / COPY_RULE] and card.root / DROP_IN not in after


def test_the_copy_stays_on_and_follows_the_journal(card):
    card.setup("--yes", "--usb-copy")
    card.setup("--yes", "--output", "/home/pi/gps/a.log")
    after = card.everything()
    assert card.root / COPY_RULE in after
    assert lines(after[card.root / COPY_DROP_IN]) == ["ProtectHome=tmpfs", 'BindPaths="-/home/pi/gps"']


def test_the_copy_needs_its_unit_and_a_disk(tmp_path):
    assert f"{UNIT} is not installed" in Card(tmp_path).setup("--yes", "--usb-copy", status=66).stderr
    assert "is not a disk" in pinfix("usb-copy", tmp_path, status=66).stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_knows_every_line_of_the_copys_unit(tmp_path):
    unit = tmp_path / UNIT.replace("@", "@sda1")
    text = (ROOT / "packaging" / UNIT).read_text()
    unit.write_text(text.replace("/usr/bin/pinfix", "/bin/true").replace("/bin/udevadm", "/bin/true"))
    result = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True, text=True)
    assert result.returncode == 0 and unit.name not in result.stderr, result.stderr


@pytest.mark.parametrize(
    ("settings", "opened"),
    [
        ("readable = /srv/a/where.txt\nlatest = /srv/b/now.json", ["/srv/a", "/srv/b"]),
        ("output = /srv/a/a.log\nlatest = /srv/a/now.json", ["/srv/a"]),
        ("readable = none\nlatest = /run/pinfix/now.json", []),
    ],
)
def test_the_derived_files_get_their_folders(card, settings, opened):
    card.put(SETTINGS, settings.encode())
    after = card.round_trip(keeps=opened)
    assert (lines(after.get(card.root / DROP_IN)) or []) == [f'ReadWritePaths="-{folder}"' for folder in opened]
    assert all(card.root / folder[1:] in after for folder in opened)


@pytest.mark.parametrize(
    ("path", "text", "point", "link"),
    [
        ("etc/fstab", "LABEL=LOG /media/log/ vfat nofail 0 0", "/media/log", "disk/by-label/LOG"),
        (
            "etc/fstab",
            '#x /media/log/gps\r\nUUID="12AB-3"\t/media/log vfat ro,nofail',
            "/media/log",
            "disk/by-uuid/12AB-3",
        ),
        ("etc/fstab", "LABEL=LOG /media/log vfat nofail,noauto 0 0", "/media/log", None),
        ("etc/fstab", "lone\nLABEL=LOG /media/my\\040log vfat nofail 0 0", "/media/my log", None),
        ("etc/systemd/system/media-log.mount", "[Mount]\nWhat=/dev/sda1\nWhere = /media/log", "/media/log", None),
    ],
)
def test_a_journal_on_a_stick_that_is_away_gets_no_folder_on_the_card(card, path, text, point, link):
    card.put(path, text.encode())
    flags = ["--output", f"{point}/gps/a.log"]
    assert f"Nothing is mounted on {point}," in card.setup("--dry-run", *flags).stdout
    after = card.round_trip(*flags, keeps=[point])
    assert [name for name in after if name.is_relative_to(card.root / point[1:])] == [card.root / point[1:]]
    assert lines(after[card.root / DROP_IN]) == [f'ReadWritePaths="-{point}"']
    rule = after.get(card.root / MOUNT_RULE)
    assert f'SYMLINK=="{link}"'.encode() in rule if link else rule is None


def test_a_partition_of_the_system_is_not_opened_whole(card):
    card.put("etc/fstab", b"/dev/sda2 / ext4 defaults 0 1\n/dev/sda3 /home ext4 defaults 0 2\n")
    after = card.round_trip("--output", "/home/pi/gps/a.log", keeps=["/home/pi/gps"])
    assert lines(after[card.root / DROP_IN]) == ["ProtectHome=tmpfs", 'BindPaths="-/home/pi/gps"']
