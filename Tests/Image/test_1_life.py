"""The life of one card, from flashing to an update. A boot is slow, so each test goes on from the one before."""

import json
import zipfile

import pytest
from guest import JOURNAL, WAIT_LIMIT, Receiver, wait_for
from led import DONE, LED, SAFE_TO_PULL, flashes
from live import VADUZ, burst
from pi import CONSOLE, NO_WATCHDOG, UPDATE
from stick import Stick, run

PAGE_PASSWORD, WIFI_PASSWORD = "for the page #1", "for the phone #2"
SETTINGS = [
    "led = GPIO17",
    "usb-copy = yes",
    "time-zone = Europe/Vaduz",
    f"web-password = {PAGE_PASSWORD}",
    "hotspot = boat",
    f"hotspot-password = {WIFI_PASSWORD}",
    "hotspot-country = LI",
]
DATA = "/dev/mmcblk*p2"


class Sky:
    """A receiver on the header, whose clock runs on from one boot to the next."""

    def __init__(self, pi):
        self.pi, self.second, self.north, self.speed = pi, 0, 0, 0
        self.receiver = None

    def boot(self):
        self.pi.boot()
        self.receiver = Receiver(self.pi, "pl011", self._burst)

    def _burst(self, _):
        self.second += 1
        self.north += self.speed
        return burst(self.second, (VADUZ[0] + self.north, VADUZ[1]))

    def cut(self):
        self.pi.pull_the_plug()
        self.receiver.unplug()


@pytest.fixture(scope="module")
def sky(pi, extract):
    pi.copy_test_tools()
    pi.card.add_settings(*SETTINGS)
    pi.card.copy(extract[0], "maps")
    return Sky(pi)


@pytest.fixture(autouse=True)
def logs(pi, request):
    failures = request.session.testsfailed
    yield
    if request.session.testsfailed > failures and pi.takes_commands():
        print(pi.attempt(f"tail {JOURNAL}; systemctl --failed; journalctl -b -n 60")[1])


def status(pi):
    return json.loads(pi.attempt("pinfix status --config /dev/null --format json")[1])


def journal_when_done(pi):
    """The journal as the box's memory has it. A status that says "done" promises that all of it is on the card."""
    wait_for(lambda: status(pi)["state"] == "done", "the end of the search")
    return pi.journal()


def indexes(pi):
    return pi.run("find /var/lib/pinfix/maps -name '*.pinfix' -printf '%i %f\\n'").splitlines()


def running_root(pi):
    """The file on the card that the root is mounted from."""
    return pi.run("cat /sys/block/loop0/loop/backing_file")


def unpack_update(folder):
    zipfile.ZipFile(UPDATE).extractall(folder)
    (update,) = folder.iterdir()
    return update


def test_the_watchdog_is_armed_as_soon_as_systemd_starts(pi, sky):
    """QEMU's watchdog restarts the board at once, which makes this the earliest cut of the first boot."""
    pi.power_on(CONSOLE, "loglevel=7", "systemd.log_target=kmsg", "systemd.log_level=info")
    wait_for(lambda: pi.qemu.poll() is not None, "the restart")
    pi.pull_the_plug()
    assert "Hostname set" in pi.console() and "Kernel panic" not in pi.console()
    assert "Reached target" not in pi.console(), "the restart came before any unit had started"


def test_a_cut_while_the_first_boot_formats_does_no_harm(pi, sky):
    pi.power_on(NO_WATCHDOG)
    wait_for(lambda: pi.card.data_partition()[0] and pi.card.has_data_partition_begun(), "mke2fs", pause=0)
    pi.pull_the_plug()
    assert pi.card.data_partition()[0] == 0xDA
    sky.boot()
    assert pi.run("findmnt -rno FSTYPE,OPTIONS /var/lib/pinfix").startswith("ext4 rw,")
    assert int(pi.run("df --output=size -BG /var/lib/pinfix | tr -cd 0-9")) >= 4


def hold_a_build(pi):
    """A small map is indexed in seconds, so its build is begun again and then held, as if the map were large."""
    processes = "/sys/fs/cgroup/system.slice/pinfix-card-maps.service/cgroup.procs"
    pi.run(
        "systemctl stop pinfix-card-maps; rm -f /var/lib/pinfix/maps/*.pinfix; systemctl start pinfix-card-maps;"
        f"until [ $(wc -l <{processes}) = 2 ]; do sleep 0.1; done; sleep 0.5;"
        f"kill -STOP $(sort -n {processes} | sed 1d)"
    )


def test_fixes_go_on_while_a_map_is_indexed_and_a_cut_costs_only_that_build(pi, sky):
    hold_a_build(pi)
    wait_for(lambda: "indexing" in status(pi), "the indexing")
    known = len(pi.journal())
    pi.run("pinfix start")
    pi.wait_for_record("fix ", after=known)
    assert indexes(pi) == []
    acknowledged = journal_when_done(pi)
    sky.cut()
    sky.boot()
    assert pi.journal()[: len(acknowledged)] == acknowledged
    sky.lines_before_cut = len(acknowledged)


def test_the_dropped_map_gives_a_street_address(pi, sky, extract):
    wait_for(lambda: indexes(pi), "the index", pause=10)
    pi.wait_for_record(f"fix .*{extract[1]}", after=sky.lines_before_cut)
    assert pi.run("ls -A /var/lib/pinfix/maps | grep -v '^.problems$'").count("\n") == 0, "the cut left nothing behind"


def test_the_receiver_sets_the_clock_and_the_zone_is_the_cards(pi, sky):
    wait_for(lambda: pi.run("date +%F") == "2026-12-25", "the clock")
    assert pi.run("date +%Z") == "CET"


def test_the_led_and_the_button_work_through_the_pis_own_driver(pi, sky):
    LED(pi).expect(DONE)
    known = len(pi.journal())
    pi.push()
    pi.wait_for_record("fix .*trigger=button", after=known)
    wait_for(lambda: pi.level(17), "the wired LED's pin")


def test_a_phone_joins_the_hotspot_and_opens_the_page(pi, sky, extract):
    def get(path, password):
        header = f"Authorization: Basic $(printf '%s' 'pinfix:{password}' | base64)"
        return pi.attempt(f'phone busybox wget -qO- --header "{header}" http://192.168.4.1{path}')

    pi.run("fit_radios")
    wait_for(lambda: pi.run("cat /sys/class/net/wlan0/operstate") == "up", "the hotspot", pause=2)
    assert "192.168.4." in pi.run(f"join boat '{WIFI_PASSWORD}'")
    assert "401" in get("/", "wrong")[1]
    assert "<html" in get("/", PAGE_PASSWORD)[1]
    assert extract[1] in get("/status.json", PAGE_PASSWORD)[1]


def test_a_stick_gets_its_copy(pi, sky, extract):
    stick, led = Stick(pi, "stick", "STICK"), LED(pi)
    stick.plug()
    led.expect(SAFE_TO_PULL)
    assert stick.is_clean()
    stick.pull()
    (copy,) = [name for name in stick.names() if name.endswith("/fixes.csv")]
    assert extract[1] in stick.read(copy).decode()


def test_nothing_has_failed_and_nothing_offers_a_login(pi, sky):
    assert pi.run("systemctl --failed --no-legend") == ""
    assert "getty" not in pi.run("systemctl list-units --state=active")
    assert pi.run("findmnt -no OPTIONS /boot/firmware").startswith("ro,")


def test_a_partial_update_leaves_the_old_system_running(pi, sky, tmp_path):
    sky.index = indexes(pi)
    acknowledged = journal_when_done(pi)
    sky.cut()
    # The PC gave the kernel its full size, and the card was pulled before the second half was written.
    update = unpack_update(tmp_path)
    kernel = (update / "vmlinuz").read_bytes()
    (update / "vmlinuz").write_bytes(kernel[: len(kernel) // 2].ljust(len(kernel), b"\0"))
    pi.card.copy(update)
    pi.card.add_settings("timeuot = 90", "mode = track")
    sky.boot()
    assert "system/" not in running_root(pi) and pi.journal()[: len(acknowledged)] == acknowledged
    assert {name for name in pi.card.names() if name.endswith("vmlinuz")} == {"vmlinuz", "incomplete-1/vmlinuz"}


def test_a_mistake_in_the_settings_shows_on_the_led_and_in_words(pi, sky):
    LED(pi).expect(flashes(5))
    wait_for(lambda: b"timeuot" in pi.card.read("PROBLEMS.txt"), "the note", pause=2)
    assert b"timeout" in pi.card.read("PROBLEMS.txt") and b"incomplete-1" in pi.card.read("PROBLEMS.txt")


def test_the_note_follows_the_indexers_list_of_problems(pi, sky):
    wait_for(lambda: pi.attempt("systemctl is-active pinfix-card-maps pinfix-card-note")[0] != 0, "both to end")
    pi.run("cd /var/lib/pinfix/maps; echo 'A map was cut short.' >.draft; chown pinfix .draft; mv .draft .problems")
    wait_for(lambda: b"cut short" in pi.card.read("PROBLEMS.txt"), "the note", pause=2)


def test_a_cut_during_a_track_and_then_an_update_keep_the_journal_the_settings_and_the_map(pi, sky, tmp_path):
    sky.speed = 2e-4
    pi.wait_for_record("position ", after=len(pi.journal()) + 4)
    acknowledged = pi.synced_track()
    sky.cut()
    settings = pi.card.read("pinfix.conf")

    # Windows unpacks the archive into a folder of its name.
    outer = tmp_path / UPDATE.stem
    unpack_update(outer)
    pi.card.copy(outer)
    pi.power_on(NO_WATCHDOG)
    # The box reads the whole update, at the 2 MB/s of QEMU's card, and then restarts.
    pi.qemu.wait(4 * WAIT_LIMIT)
    pi.pull_the_plug()
    sky.boot()
    assert pi.prefix == "system/" and "system/" in running_root(pi)
    assert pi.journal()[: len(acknowledged)] == acknowledged
    assert (pi.card.read("pinfix.conf"), indexes(pi)) == (settings, sky.index)
    pi.wait_for_record("position ", after=len(pi.journal()))


def mount_again(pi, damage):
    """Does what a boot does, without the wait for one."""
    pi.run(
        f"systemctl stop pinfix; umount /var/lib/pinfix; {damage}; systemctl restart card-data; systemctl start pinfix"
    )


def test_a_damaged_partition_is_repaired(pi, sky):
    before = pi.journal()
    mount_again(pi, f"dd if=/dev/zero of=$(echo {DATA}) bs=4096 count=1 conv=fsync")
    assert pi.journal()[: len(before)] == before
    pi.wait_for_record("position ", after=len(pi.journal()))


def test_a_partition_that_cannot_be_repaired_is_left_alone_and_the_led_says_so(pi, sky):
    """A feature that neither e2fsck nor the kernel knows makes both of them refuse it."""
    superblocks = f"dd if=$(echo {DATA}) bs=1M count=1 status=none | sha256sum"
    mount_again(pi, f"debugfs -w -R 'ssv feature_incompat 0x400002c2' {DATA}; {superblocks} >/run/before")
    wait_for(lambda: "write" in json.dumps(status(pi)), "the failure in the status")
    LED(pi).expect(flashes(4))
    assert pi.run(superblocks) == pi.run("cat /run/before")
    assert "cannot be made or repaired" in pi.run("journalctl -b -u card-data")


def test_the_drive_that_a_pc_sees_is_still_sound(pi, sky):
    sky.cut()
    drive = pi.folder / "drive.img"
    run("dd", f"if={pi.card.path}", f"of={drive}", "bs=1M", "skip=4", "count=3496", "conv=sparse", "status=none")
    run("fsck.vfat", "-n", drive)
