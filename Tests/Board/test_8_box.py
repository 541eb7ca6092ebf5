"""A box with no keyboard, as docs/guides sets it up: a read-only root, settings from a PC, and sticks.

These run in order, in one boot, and end with a power cut.
"""

from types import SimpleNamespace

import pytest
from guest import JOURNAL, VOYAGE, Receiver, wait_for
from led import COPYING, LED, SAFE_TO_PULL, flashes
from stick import Stick

FSTAB = """\
LABEL=BOOTFS /boot/firmware vfat defaults,x-systemd.device-timeout=0 0 0
LABEL=PINFIX /media/pinfix vfat nofail,noexec,uid=pinfix,gid=dialout,umask=007,x-systemd.device-timeout=5 0 0
"""
LASTING = "/media/pinfix/gps/fixes.log"
REGIONS = "/media/pinfix/gps/regions.conf"
NOTEPAD = f"\ufeffmode = track\r\nheartbeat = 600\r\noutput = {JOURNAL}\r\ntimeuot = 90\r\n".encode()
THEIRS = b"Not pinfix's.\r\n"


def status(guest):
    # A command refuses settings with a mistake in them.
    return guest.run("pinfix status --config /dev/null --format text || true")


class CopyLog:
    """What the copy's unit writes to the system's log from now on."""

    def __init__(self, guest, since_boot=False):
        self.guest, self.known = guest, 0
        if not since_boot:
            self.known = len(self.text())

    def text(self):
        return self.guest.run("journalctl -q -b -t pinfix-usb-copy -o cat")[self.known :]

    def wait_for(self, *phrases):
        wait_for(lambda: all(map(self.text().__contains__, phrases)), f"{phrases} in the log", pause=1)


@pytest.fixture(scope="module")
def box(installed, first_boot):
    """The settings in /etc put the journal on an absent stick. Those on the boot partition move it to the root."""
    guest = installed
    if not guest.succeeds("test -e /usr/bin/pinfix"):
        guest.install()
    guest.configure(output=LASTING, device="/dev/serial0")
    guest.run(f"echo '{FSTAB}' >>/etc/fstab; pinfix setup --yes --usb-copy --board none; sync")
    guest.pull_the_plug()

    # As on a Pi that boots from USB, the boot partition's disk has another partition.
    card, stick = Stick(guest, "card", "BOOTFS", "SPARE"), Stick(guest, "stick", "STICK")
    card.write("pinfix.conf.txt", NOTEPAD)
    stick.write("fixes.log", THEIRS)
    guest.power_on("overlayroot=tmpfs")
    card.plug()
    stick.plug()
    guest.wait_until_booted()
    return SimpleNamespace(card=card, stick=stick)


def test_a_stick_that_is_in_at_boot_gets_the_copy_and_the_boot_disk_does_not(guest, box):
    led = LED(guest)
    CopyLog(guest, since_boot=True).wait_for("safe to pull", "2 is left alone")
    led.expect(SAFE_TO_PULL)
    assert box.stick.is_clean()
    box.stick.pull()
    copied = {name.split("/")[-1] for name in box.stick.names() if "/copy-0001" in name}
    assert copied >= {"fixes.log", "where.txt", "fixes.csv", "fixes.gpx"}
    assert box.stick.read("fixes.log") == THEIRS
    assert (box.card.names(0), box.card.names(1)) == ({"pinfix.conf.txt"}, set())


def test_the_boot_partitions_file_wins_and_its_mistake_is_on_the_led_and_the_stick(guest, box):
    assert {f'journal="{JOURNAL}"', "mode=track"} <= set(status(guest).split())
    LED(guest).expect(flashes(5))
    (where,) = [name for name in box.stick.names() if name.endswith("/where.txt")]
    words = box.stick.read(where).decode()
    assert all(part in words for part in ["pinfix.conf.txt", "timeuot", "timeout"]), words


def test_a_journal_on_the_overlay_is_called_volatile(guest, box):
    assert guest.run("stat -f -c %T /") == "overlayfs"
    assert "read-only root" in guest.wait_for_record("warning code=volatile")
    assert "gone at power-off" in status(guest)


def test_a_stick_that_is_pulled_early_does_no_harm_and_the_next_try_works(guest, box):
    earlier = {name: box.stick.read(name) for name in box.stick.names() if "." in name.split("/")[-1]}
    journal, log, led = guest.journal(), CopyLog(guest), LED(guest)
    # The stick is made so slow that the copy is still running when it is pulled.
    box.stick.plug("throttling.iops-write=1")
    led.expect(COPYING)
    mounts = "grep -sh usb-copy/stick /proc/[0-9]*/mounts || true"
    assert "nosuid,nodev,noexec" in wait_for(lambda: guest.run(mounts), "the mount")
    box.stick.pull()
    log.wait_for("pulled early")
    led.expect(flashes(6))
    assert not led.has_shown(SAFE_TO_PULL) and guest.journal()[: len(journal)] == journal

    box.stick.plug()
    log.wait_for("safe to pull")
    box.stick.pull()
    assert {name: box.stick.read(name) for name in earlier} == earlier
    assert len([name for name in box.stick.names() if name.endswith("/fixes.gpx") and ".part" not in name]) == 2


def test_exfat_gets_the_copy_and_a_full_locked_or_mounted_stick_is_left_as_it_was(guest, box):
    exfat, full, locked = Stick(guest, "exfat"), Stick(guest, "full", "FULL"), Stick(guest, "locked", "LOCKED")
    full.fill("film.mp4")
    for stick, options, outcome in [
        (full, [], ["no space left", "failed"]),
        (locked, ["readonly=on"], ["The stick is read-only"]),
        (exfat, [], ["safe to pull"]),
    ]:
        log = CopyLog(guest)
        stick.plug(*options)
        log.wait_for(*outcome)
        if stick is not exfat:
            stick.pull()
    assert (full.names(), locked.names()) == ({"film.mp4"}, set()) and full.is_clean()
    # The system's log may be kept in memory, so the causes are in pinfix's own journal too.
    causes = guest.run(f"grep ' warning code=copy ' {JOURNAL}")
    assert "no space left" in causes and "The stick is read-only" in causes

    device = guest.run("blkid -t TYPE=exfat -o device")
    assert "volatile" in guest.run(f"mount -o ro {device} /opt; cat /opt/pinfix-*/copy-0001*/fixes.log")
    # Neither disk is in fstab, and the overlay hides the root disk's own mount.
    for mounted in device, "/dev/vda":
        assert "mounted or in use" in guest.run(f"pinfix usb-copy {mounted}")
    guest.run("umount /opt")
    exfat.pull()


def test_a_late_stick_mends_the_write_failure_and_its_journal_and_a_watch_outlive_a_power_cut(guest, box):
    def fixes():
        return int(guest.run(f"grep -sc ' fix ' {LASTING} || [ -e {LASTING} ] || echo 0"))

    lasting = Stick(guest, "lasting", "PINFIX")
    with Receiver(guest, "uart", VOYAGE):
        guest.run("rm /boot/firmware/pinfix.conf.txt; systemctl restart pinfix")
        wait_for(lambda: "nothing is mounted on /media/pinfix" in status(guest), "the write failure")
        assert guest.run("ls -A /media/pinfix") == ""
        lasting.plug()
        wait_for(lambda: fixes() == 1, "the fix that waited")
        # This time the stick is there before the sandbox is made.
        guest.run("systemctl restart pinfix")
        wait_for(lambda: fixes() == 2 and "state=done" in status(guest), "the next fix")
        assert "warning" not in status(guest)

        # The ship is under way, so the circle is wide.
        added = guest.run("as member pinfix region add anchor --here --radius 5000 --watch 2>&1")
        assert f"in {REGIONS}" in added and "keeping the watch" in added and "power-off" not in added
        guest.run("as member pinfix region add anchor --radius 6000; systemctl restart pinfix")
        wait_for(lambda: "watch=on" in status(guest).split(), "the watch after a restart")
        assert not guest.succeeds(f"setpriv --reuid=65534 --regid=65534 --clear-groups cat {REGIONS}")
        guest.run("as member pinfix stop")
        acknowledged = guest.run(f"cat {LASTING}")
    guest.pull_the_plug()
    assert lasting.read("gps/fixes.log").decode().strip() == acknowledged
    assert lasting.names() == {"gps/", "gps/fixes.log", "gps/where.txt", "gps/regions.conf"}, "no copy of itself"
    assert lasting.read("gps/regions.conf").endswith(b"radius = 6000\nwatch = yes\n")
