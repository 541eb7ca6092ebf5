"""pinfix setup for chrony, the clock, gpsd's programs, and sources that are no serial port."""

import os
import re
import shutil
import subprocess

import pytest
from support import PINFIX, ROOT, pinfix
from test_setup import BOM, CMDLINE, CONFIG, DROP_IN, Card

SETTINGS = "etc/pinfix/pinfix.conf"
CLOCK = "etc/chrony/conf.d/50-pinfix-setup.conf"
CHRONY_DROP_IN = "etc/systemd/system/chrony.service.d/50-pinfix-setup.conf"
SOCKET_LINK = "etc/systemd/system/sockets.target.wants/pinfix-gpsd.socket"
CLOCK_LINK = "etc/systemd/system/multi-user.target.wants/pinfix-set-clock.service"
SOCKET_MARK = "etc/systemd/system/pinfix-gpsd.socket.d/50-pinfix-setup.conf"
CLOCK_MARK = "etc/systemd/system/pinfix-set-clock.service.d/50-pinfix-setup.conf"
UNITS = ["pinfix.service", "pinfix-gpsd.socket", "pinfix-set-clock.service"]
GPSD_UNITS = {"gpsd.socket", "gpsd.service"}
ALL = ["--chrony", "--set-clock", "--gpsd"]
NETWORK = [line for line in (ROOT / "packaging/hooks/network.conf").read_text().splitlines() if line[0] not in "#["]
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


@pytest.fixture
def card(tmp_path):
    """With the package and chrony installed."""
    card = Card(tmp_path)
    for unit in UNITS:
        card.put(f"usr/lib/systemd/system/{unit}", (ROOT / "packaging" / unit).read_bytes())
    card.put(SETTINGS, b"accuracy = 25\n")
    card.put("usr/sbin/chronyd", b"")
    card.put("etc/chrony/conf.d/README", b"")
    card.put("etc/chrony/chrony.conf", b"confdir /etc/chrony/conf.d\n")
    return card


def lines(data):
    return data and [line for line in data.decode().splitlines() if line[0] not in "#["]


@pytest.mark.parametrize(
    ("flag", "added"),
    [
        ("--gpsd", {SOCKET_LINK, SOCKET_MARK}),
        ("--set-clock", {CLOCK_LINK, CLOCK_MARK}),
        ("--chrony", {CLOCK, CHRONY_DROP_IN, SETTINGS}),
    ],
)
def test_each_flag_turns_on_only_its_own_and_leaves_the_sandbox_shut(card, flag, added):
    before = card.everything()
    after = card.round_trip(flag, "--board", "none")
    changed = {str(path.relative_to(card.root)) for path in after if after[path] != before.get(path)}
    assert changed == added


def test_a_dry_run_shows_all_three_and_a_plain_setup_keeps_them(card):
    before = card.everything()
    shown = card.setup("--dry-run", *ALL).stdout
    assert all(part in shown for part in ["+ refclock SOCK", "+ chrony-socket", "Every user"])
    assert all(f"Run systemctl enable {unit}" in shown for unit in UNITS[1:])
    assert card.everything() == before
    for flag in ALL:
        card.setup("--yes", flag)
    assert "nothing to change" in card.setup("--yes").stdout
    assert "nothing to change" in card.setup("--yes", *ALL).stdout
    card.setup("--undo", "--yes")
    assert card.everything() == before


@pytest.mark.parametrize(
    "text",
    [
        None,
        b"",
        b"chrony-socket = none\n[region home]\nlat = 47\nlon = 9\nradius = 50\n",
        BOM + b"accuracy = 25\r\n",
        b"accuracy = 25\r",
        b"# M\xfcller's boat\n",
        "\ufeffaccuracy = 25\r\n".encode("utf-16-le"),
        "\ufeffaccuracy = 25\n".encode("utf-16-be"),
    ],
)
def test_the_settings_gain_one_line_however_they_were_saved(card, text):
    path = card.root / SETTINGS
    path.unlink() if text is None else path.write_bytes(text)
    # Only a line that pinfix can read leaves the second run with nothing to change.
    after = card.round_trip("--chrony")[path]
    assert after.startswith(text or b"") and after.replace(b"\0", b"").count(b"= /run/chrony.pinfix.sock") == 1


def test_undo_keeps_what_the_owner_has_written_since(card):
    path = card.root / SETTINGS
    path.write_bytes(b"accuracy = 25")
    path.chmod(0o640)
    card.setup("--yes", "--chrony")
    path.write_bytes(path.read_bytes() + b"timeuot = 5\n")
    card.setup("--undo", "--yes")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"accuracy = 25\ntimeuot = 5\n", 0o640)


def test_a_line_that_was_overruled_moves_to_the_end(card):
    path = card.root / SETTINGS
    card.setup("--yes", "--chrony")
    path.write_bytes(path.read_bytes() + b"chrony-socket = none\n")
    assert "+ chrony-socket" in card.setup("--yes", "--chrony").stdout
    card.setup("--undo", "--yes")
    assert path.read_bytes() == b"accuracy = 25\nchrony-socket = none\n"


def test_a_socket_in_the_settings_is_honoured_until_it_is_taken_out(card):
    card.put(SETTINGS, b"chrony-socket = /run/chrony.boat.sock\n")
    after = card.round_trip()
    assert lines(after[card.root / CLOCK])[0].startswith("refclock SOCK /run/chrony.boat.sock refid GPS")
    assert all(line.endswith(" /run/chrony.boat.sock") for line in lines(after[card.root / CHRONY_DROP_IN]))
    card.setup("--yes")
    card.put(SETTINGS, b"")
    card.setup("--yes")
    assert not (card.root / CLOCK).exists() and not (card.root / CHRONY_DROP_IN).exists()


def test_the_owners_reference_clock_is_not_doubled(card):
    card.put("etc/chrony/conf.d/gps.conf", b"refclock\tSOCK  /run/chrony.pinfix.sock offset 0.1\n")
    after = card.round_trip("--chrony")
    assert card.root / CLOCK not in after and card.root / CHRONY_DROP_IN in after


def test_a_unit_that_the_owner_enabled_is_not_undone(card):
    (card.root / CLOCK_LINK).parent.mkdir(parents=True)
    (card.root / CLOCK_LINK).symlink_to("/usr/lib/systemd/system/pinfix-set-clock.service")
    assert card.root / CLOCK_LINK in card.round_trip("--set-clock")


def test_without_systemctl_nothing_changes_but_a_dry_run_works(card):
    before = card.everything()
    command = ["setup", "--root", card.root, "--gpsd"]
    environment = os.environ | {"PATH": str(card.root)}
    assert "Run systemctl enable" in pinfix(*command, "--dry-run", env=environment).stdout
    assert "need systemctl" in pinfix(*command, "--yes", env=environment, status=69).stderr
    assert card.everything() == before


def test_a_failure_of_systemctl_is_reported_and_can_be_undone(card):
    card.put("etc/systemd/system/sockets.target.wants", b"A file where the folder should be.")
    before = card.everything()
    assert "'systemctl enable pinfix-gpsd.socket' failed" in card.setup("--yes", "--gpsd", status=74).stderr
    card.setup("--undo", "--yes")
    assert card.everything() == before


def test_undo_disables_a_unit_whose_file_is_gone_and_names_one_that_is_masked(card):
    card.setup("--yes", "--gpsd", "--set-clock")
    (card.root / "usr/lib/systemd/system/pinfix-gpsd.socket").unlink()
    (card.root / "etc/systemd/system/pinfix-set-clock.service").symlink_to("/dev/null")
    assert "pinfix-set-clock.service is masked" in card.setup("--undo", "--yes").stdout
    assert not (card.root / SOCKET_LINK).is_symlink()
    assert "nothing to undo" in card.setup("--undo").stdout


def remove(path):
    return lambda card: (card.root / path).unlink()


def write(path, text):
    return lambda card: card.put(path, text.encode())


def link(path, target):
    def make(card):
        card.put(path, b"")
        (card.root / path).unlink()
        (card.root / path).symlink_to(target)

    return make


def enable_gpsd(card):
    card.put("usr/lib/systemd/system/gpsd.socket", b"")
    link("etc/systemd/system/sockets.target.wants/gpsd.socket", "/usr/lib/systemd/system/gpsd.socket")(card)


@pytest.mark.parametrize(
    ("change", "flags", "status", "words"),
    [
        (remove("usr/sbin/chronyd"), ["--chrony"], 69, "chrony is not installed. Run 'sudo apt install chrony'"),
        (write(SETTINGS, "chrony-socket = /tmp/a.sock"), [], 78, "Set it to /run/chrony.pinfix.sock"),
        (write(SETTINGS, "chrony-socket = /run/a b%n"), [], 78, "a plain name"),
        (write("boot/firmware/pinfix.conf", "chrony-socket = none"), ["--chrony"], 78, "Remove that line"),
        (link(SETTINGS, "absent.conf"), ["--chrony"], 66, "leads nowhere"),
        (remove("usr/lib/systemd/system/pinfix-gpsd.socket"), ALL, 66, "pinfix-gpsd.socket is not installed"),
        (link("etc/systemd/system/pinfix-set-clock.service", "/dev/null"), ["--set-clock"], 78, "unmask"),
        (write(SETTINGS, "device = gpsd://localhost"), ["--gpsd"], 78, "serves its programs itself"),
        (write(SETTINGS, "gpsd-listen = 0.0.0.0:2947"), ["--gpsd"], 78, "remove that setting"),
        (write(SETTINGS, ""), ["--undo", "--gpsd"], 64, "Run it alone"),
    ],
)
def test_refusals_change_nothing(card, change, flags, status, words):
    change(card)
    before = card.everything()
    assert words in card.setup("--yes", *flags, status=status).stderr
    assert card.everything() == before


def masks(everything):
    return {path.name for path, target in everything.items() if target == "/dev/null"}


@pytest.mark.parametrize("is_enabled", [False, True])
@pytest.mark.parametrize(
    ("text", "flags", "masked"),
    [
        ("", ["--gpsd"], GPSD_UNITS),
        ("gpsd-listen = 0.0.0.0:2947", [], GPSD_UNITS),
        ("gpsd-listen = 0.0.0.0:2948", [], set()),
        ("", [], set()),
    ],
)
def test_gpsd_is_masked_where_pinfix_has_its_port_since_plugging_in_starts_it(card, is_enabled, text, flags, masked):
    for unit in GPSD_UNITS:
        card.put(f"usr/lib/systemd/system/{unit}", b"[Unit]\n")
    if is_enabled:
        enable_gpsd(card)
    card.put(SETTINGS, text.encode())
    assert masks(card.round_trip(*flags)) == masked


def test_only_setups_own_mask_goes_when_the_settings_come_to_need_gpsd(card):
    enable_gpsd(card)
    link("etc/systemd/system/gpsd.service", "/dev/null")(card)
    card.setup("--yes", "--gpsd")
    assert masks(card.everything()) == GPSD_UNITS
    card.put(SETTINGS, b"device = gpsd://localhost\n")
    card.setup("--yes")
    assert masks(card.everything()) == {"gpsd.service"}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (b'# Options to pass to chrony.\nDAEMON_OPTS="-F 1"\n', "-F 1 -s"),
        (b"DAEMON_OPTS=-4\nDAEMON_OPTS='-r -F 1'\n", "-r -F 1 -s"),
        (b'#DAEMON_OPTS="-s"\n', "-s"),
        (b'DAEMON_OPTS="-s -F 1"\n', "-s -F 1"),
    ],
)
def test_chrony_restores_the_time_at_boot_for_as_long_as_it_is_set_up(card, text, options):
    path = card.root / "etc/default/chrony"
    card.put(path, text)
    after = card.round_trip("--chrony")[path]
    told = subprocess.check_output(["sh", "-c", after + b'echo "$DAEMON_OPTS"'], text=True)
    assert told == options + "\n" and after.startswith(text)
    card.setup("--yes", "--chrony")
    card.put(SETTINGS, b"")
    card.setup("--yes")
    assert path.read_bytes() == text


def test_the_boot_partition_alone_is_refused(tmp_path):
    card = Card(tmp_path, boot=".")
    assert "only the boot partition" in card.setup("--yes", "--gpsd", status=66).stderr
    assert card.config.read_bytes() == CONFIG


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (remove("usr/sbin/chronyd"), "chrony-socket is set, but chrony is not installed"),
        (write("etc/chrony/chrony.conf", "#confdir /etc/chrony/conf.d\n"), "Add the line 'confdir"),
        (write(SETTINGS, "chrony-socket = /run/gps.sock"), "AppArmor"),
        (enable_gpsd, "Run systemctl mask gpsd.socket"),
        (write(SETTINGS, "device = gpsd://127.0.0.1"), "sudo systemctl disable pinfix-gpsd.socket"),
        (write(SETTINGS, "device = -"), "no standard input"),
        (write(SETTINGS, "device = /var/lib/pinfix/nmea"), "sudo mkfifo /var/lib/pinfix/nmea"),
    ],
)
def test_what_has_gone_wrong_since_earns_a_note(card, change, words):
    assert words not in card.setup("--yes", "--chrony", "--gpsd").stdout
    change(card)
    assert words in card.setup("--yes").stdout


@pytest.mark.parametrize(
    ("device", "opened"),
    [
        ("gpsd://localhost", NETWORK),
        ("tcp://boat.invalid:10110", NETWORK),
        ("/dev/gnss0", None),
        ("-", None),
        ("/var/lib/pinfix/nmea", None),
        ("/tmp/nmea", ["PrivateTmp=no"]),
        ("/home/pi/100% nmea", ["ProtectHome=tmpfs", 'BindPaths="-/home/pi/100%% nmea"']),
    ],
)
def test_another_source_leaves_the_uart_alone_and_gets_only_what_it_needs(card, device, opened):
    after = card.round_trip(f"--device={device}")
    assert (after[card.config], after[card.cmdline]) == (CONFIG, CMDLINE)
    assert lines(after.get(card.root / DROP_IN)) == opened


def test_a_link_to_the_header_is_no_pipe(card):
    link("srv/gps", "/dev/serial0")(card)
    assert card.round_trip("--device", "/srv/gps")[card.config] != CONFIG


def test_a_pipe_that_the_service_may_not_read(card):
    os.mkfifo(card.root / "nmea", 0o600)
    assert "sudo chmod 660 /nmea" in card.setup("--yes", "--device", "/nmea").stdout


@pytest.mark.parametrize("device", ["auto", "tcp://localhost:10110"])
def test_gpsd_listen_gets_the_network_once(card, device):
    card.put(SETTINGS, f"gpsd-listen = localhost:2948\ndevice = {device}\n".encode())
    assert lines(card.round_trip("--gpsd")[card.root / DROP_IN]) == NETWORK


@needs_systemd
def test_systemd_accepts_the_units_and_drop_ins_and_only_one_may_set_the_clock(card):
    card.setup("--yes", "--device", "tcp://localhost:10110", *ALL)
    folder = card.root / "etc/systemd/system"
    (folder / "chrony.service").write_text("[Service]\nExecStart=/bin/true\n")
    for unit in UNITS:
        (folder / unit).write_text((ROOT / "packaging" / unit).read_text().replace("/usr/bin/pinfix", str(PINFIX)))

    def verify(*units, level="info"):
        command = ["systemd-analyze", "verify", "--man=no", "--recursive-errors=no", *(folder / u for u in units)]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"SYSTEMD_LOG_LEVEL": level})

    result = verify(*UNITS, "chrony.service")
    assert (result.returncode, result.stderr) == (0, "")
    assert "/bin/chmod 660 /run/chrony.pinfix.sock" in verify("chrony.service", level="debug").stdout
    for unit, capabilities, is_private in [("pinfix.service", "", "no"), (UNITS[2], "cap_sys_time", "yes")]:
        dump = verify(unit, level="debug").stdout
        assert re.search(r"CapabilityBoundingSet:(.*)", dump)[1].strip() == capabilities
        assert f"PrivateNetwork: {is_private}" in dump
