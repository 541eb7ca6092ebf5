"""What each boot of the card image makes of its pinfix.conf."""

import json
import os
import shutil
import subprocess

import pytest
from support import ROOT, pinfix, wait_for

NETWORK = {"systemd-networkd.service", "systemd-resolved.service"}
HOTSPOT = ["hotspot-password = open sesame", "hotspot-country = li", "web-password = for the page"]
SECRET = "hunter2xyz"


@pytest.fixture
def card(card_image):
    return card_image


def test_the_shipped_file_turns_nothing_on_and_each_of_its_examples_works(card):
    text = pinfix("generate", "card-conf").stdout
    assert text.count("\n") == text.count("\r\n") and text.isascii()
    assert card.boot(*text.splitlines()) == [] and card.wanted == set() and card.drop_in == []
    assert card.lines("pinfix-card/pinfix.conf") == ["index = /boot/firmware/maps", "index = /var/lib/pinfix/maps"]
    assert not (card.run / "udev").exists() and len(list((card.run / "pinfix-card").iterdir())) == 2

    (card.drive / "my-hook.sh").write_text("#!/bin/sh\n")
    examples = [line[1:] for line in text.splitlines() if line[1:2] not in ["", " ", "#"]]
    assert card.boot(*examples, *HOTSPOT) == []


def test_a_card_with_no_settings_file_and_no_folder_of_maps_runs_on_the_defaults(card):
    card.maps.rmdir()
    assert pinfix("card-boot", "--root", card.root).stderr == ""
    assert card.lines("pinfix-card/pinfix.conf") == ["index = /var/lib/pinfix/maps"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a #b ;c = d: e", "a #b ;c = d: e"),
        ("#12345678", "#12345678"),
        ('it\'s "so" \\n $x %i', 'it\'s "so" \\n $x %i'),
        ('"two words"', "two words"),
        ("“two words”  # a comment", "two words"),
    ],
)
def test_a_password_is_the_rest_of_its_line_and_only_root_can_read_it(card, typed, meant, encoding):
    lines = [f"Web Password = {typed} ", f"hotspot_password: {typed}", "hotspot-country = GB"]
    assert card.boot(*lines, encoding=encoding) == []
    assert card.lines("pinfix-card/web-password") == [meant]
    assert card.lines("pinfix-card/hostapd.conf")[-1] == "wpa_passphrase=" + meant
    assert card.wanted == NETWORK | {"pinfix-web.socket"}
    files = [path for path in card.run.rglob("*") if path.is_file() and meant in path.read_text()]
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600, 0o600]


@pytest.mark.parametrize(
    "text",
    [
        f"web-pasword = {SECRET}",
        f"web-password {SECRET}",
        f"webpassword {SECRET}=1",
        f"wifi-key {SECRET}",
        f"web-password =\n{SECRET}",
        f"web-password =\n{SECRET}:1",
        f"web-password =\n[{SECRET}]",
        f"[web-password = {SECRET}",
        f"mode = track web-password = {SECRET}",
        f"time-zone = UTC web-password = {SECRET}",
        f"hotspot = van hotspot-password = {SECRET}\nhotspot-password = 12345678",
        f"hotspot-password = {SECRET}é",
        f"hotspot-password = {SECRET * 7}",
        f"# a note\nweb-password = {SECRET}\0",
        f"web-password = {SECRET}\t1",
        f"#web-password = {SECRET}\ntimout = 1",
    ],
)
def test_no_mistake_shows_a_password(card, text):
    assert card.boot(*text.split("\n")) and SECRET not in card.log
    assert not [path for path in card.run.rglob("*") if path.is_file() and SECRET in path.read_text()]
    elsewhere = pinfix("address", "47.1,9.5", "--config", card.drive / "pinfix.conf", status=None)
    assert SECRET not in elsewhere.stderr


def test_a_password_is_no_flag():
    assert SECRET not in pinfix("run", f"--web-password={SECRET}", status=64).stderr
    assert "password" not in pinfix("run", "--help").stdout + pinfix("generate", "conf").stdout


def test_a_hotspot_that_leads_to_nothing_is_a_mistake(card):
    (mistake,) = card.boot(*HOTSPOT[:2])
    assert "web-password" in mistake
    assert card.boot(*HOTSPOT[:2], "gpsd-listen = 192.168.4.1:2947") == []


def test_an_update_that_was_not_installed_is_a_mistake(card):
    version = pinfix("--version").stdout.split()[1]
    for name in [f"pinfix-update-{version}.zip", "._pinfix-update-99.0.0.zip"]:
        (card.drive / name).touch()
    (card.drive / "old-1").mkdir()
    assert card.boot() == []
    (card.drive / "incomplete-1").mkdir()
    (card.drive / "pinfix-update-99.0.0.zip").touch()
    partial, packed = card.boot()
    assert "only in part" in partial and "unpack" in packed


def test_the_hotspot_has_wpa2_and_its_name_cannot_add_a_line(card):
    name = "Bob's\u2028wpa=0 #é"
    assert card.boot(f'hotspot = "{name}"', *HOTSPOT) == []
    settings = dict(line.split("=", 1) for line in card.lines("pinfix-card/hostapd.conf"))
    assert bytes.fromhex(settings["ssid2"]).decode() == name
    assert [settings[key] for key in ["wpa", "rsn_pairwise", "country_code"]] == ["2", "CCMP", "LI"]
    assert card.boot("hotspot = off", *HOTSPOT) == [] and card.lines("pinfix-card/hostapd.conf") == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hotspot = van", "no valid password"),
        ("hotspot-password = 12345678", "no valid country"),
        ("hotspot-password = 1234567", "8 to 63"),
        ("hotspot-country = UK", "Did you mean 'GB'?"),
        ("web-password = yes", "the password itself"),
        ("time-zone = Vaduz", "Did you mean 'Europe/Vaduz'?"),
        ("time-zone = Europe/Berlim", "Did you mean 'Europe/Berlin'?"),
        ("time-zone = UTC+1", "Name a region"),
        ("time-zone = ../../../bin/sh", "not a time zone"),
        ("usb-copy = jes", "Did you mean 'yes'?"),
        ("device = COM3", "no port of the box"),
        ("device = /dev/cu.usbserial-1", "no port of the box"),
        ("device = -", "no port of the box"),
        ("device = gpsd://localhost", "no gpsd"),
        ("start-port = COM4", "no port of the box"),
        ("replay = drive.nmea", "no 'drive.nmea' on the card"),
        ("output = /boot/firmware/fixes.log", "cannot keep a file"),
        ("output = E:\\fixes.log", "/media/LOG/FILE"),
        ("output = /var/lib/pinfix/../fixes.log", "cannot keep a file"),
        ("output = /var/lib/pinfix/maps/fixes.log", "cannot keep a file"),
        ("output = /media/fixes", "cannot keep a file"),
        ("output = /media/USB DRIVE/fixes.log", "Rename it"),
        ("readable = /tmp/where.txt", "cannot keep a file"),
        ("latest = latest.json", "cannot keep a file"),
        ("socket = /tmp/control", "in /run/pinfix"),
        ("index = more", "no 'more' on the card"),
        ("on-event = siren.sh", "no hook 'siren.sh'"),
        ("on-event = owntracks", "a file 'mosquitto_pub' on the card"),
        ("on-event = pinfix.conf", "#!/bin/sh"),
        ("gpsd-listen = 0.0.0.0:80", "Use port 2947"),
        ("gpsd-listen = 0.0.0.0:8947", "Use port 2947"),
        ("chrony-socket = /tmp/chrony.sock", "directly in /run"),
        ("buzzer = 37", "no GPIO37"),
        ("button = 15", "kept for the receiver"),
    ],
)
def test_what_cannot_work_is_said_and_left_out_and_the_page_stays_on(card, line, words):
    (mistake,) = card.boot(line, "mode = track", "web-password = sesame")
    assert words in mistake
    assert card.lines("pinfix-card/pinfix.conf")[2:] == ["mode = track"]
    assert "pinfix-web.socket" in card.wanted and card.lines("pinfix-card/hostapd.conf") == card.drop_in == []


@pytest.mark.parametrize("line", ["device = tcp://phone:1", "gpsd-listen = 0.0.0.0:2947", "on-event = owntracks -H"])
def test_a_setting_that_needs_the_network_gets_it(card, line):
    (card.drive / "curlrc").touch()
    assert card.boot(line) == []
    assert "PrivateNetwork=no" in card.drop_in and card.wanted == NETWORK
    assert card.lines("pinfix-card/pinfix.conf")[2:] == [line]


def test_a_stick_is_mounted_by_its_name_and_opened_to_the_service(card):
    assert card.boot("output = /media/my-log/a/fixes.log", "index = /media/MAPS", "usb-copy = yes") == []
    assert "What=/dev/disk/by-label/my-log" in card.lines("systemd/system/media-my\\x2dlog.mount")
    assert "Where=/media/MAPS" in card.lines("systemd/system/media-MAPS.mount")
    assert card.drop_in == ["[Service]", 'ReadWritePaths="-/media/my-log"']
    assert card.lines("tmpfiles.d/pinfix-sticks.conf") == ["d /media/my-log 0755", "d /media/MAPS 0755"]
    link, mount, *_ = card.lines("udev/rules.d/62-pinfix-mount.rules")
    assert '"[mM][yY]-[lL][oO][gG]"' in link and "start /media/my-log" in mount
    assert "pinfix-usb-copy@" in card.lines("udev/rules.d/63-pinfix-usb-copy.rules")[0]


def test_chrony_gets_the_socket(card):
    assert card.boot("chrony-socket = /run/chrony.pinfix.sock") == [] and card.wanted == {"chrony.service"}
    assert card.lines("pinfix-card/chrony/receiver.conf")[0].startswith("refclock SOCK /run/chrony.pinfix.sock ")


def test_the_service_follows_the_card_despite_a_mistake_and_never_tells_a_password(card, port):
    hook = card.drive / "my hook.sh"
    hook.write_bytes(f'#!/bin/sh\r\necho "$PINFIX_EVENT" >>{card.folder}/heard\r\n'.encode("utf-8-sig"))
    home = ["[region home]", "lat = 47.13927", "lon = 9.5225", "radius = 100", "[regoin away]", "lat = 1"]
    lines = ["time-zone = america/new york", "on-event = my hook.sh", f"web-pasword {SECRET}", *home]
    assert len(card.boot(*lines, f"web-password = {SECRET}")) == 2
    assert card.drop_in[-1] == 'BindReadOnlyPaths=/run/pinfix-card/hook-1:"/boot/firmware/my hook.sh"'
    shutil.copy(card.run / "pinfix-card/hook-1", hook)

    port.talk()
    environment = os.environ | {"TZ": ":/run/pinfix-card/localtime", "PATH": "/boot/firmware:" + os.environ["PATH"]}
    service = card.serve("--device", port.path, env=environment)
    assert service.wait_for("fix")["regions"] == "home"
    assert "line 3" in service.wait_for("error")["message"] and service.records("warning") == []
    wait_for(lambda: (card.folder / "heard").exists() and "fix" in (card.folder / "heard").read_text(), "the hook")
    wait_for(lambda: "25 Dec 2026 07:00" in (card.folder / "where.txt").read_text(), "local time")

    service.press()
    status = service.wait_for_status(lambda status: "code" not in status)
    assert "line 3" in status["settings_error"]
    told = [json.dumps(status), *(path.read_text() for path in [service.journal, service.errors])]
    assert SECRET not in "".join(told) + (card.folder / "where.txt").read_text()


def test_another_system_says_what_to_do_in_place_of_the_cards_settings(serve, folder):
    (folder / "pinfix.conf").write_text(f"web-password = {SECRET}\ntime-zone = Europe/Vaduz\nusb-copy = no\n")
    service = serve()
    assert "pinfix setup --web" in service.wait_for("warning")["message"]
    assert "timedatectl" in service.wait_for("warning", 2)["message"]
    setup = pinfix("setup", "-n", "--root", folder, "--board", "none", "--config", folder / "pinfix.conf").stdout
    assert setup.count("only on pinfix's own card image") == 2 and SECRET not in setup + service.journal.read_text()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_knows_every_line_of_the_cards_units(card):
    (card.drive / "50% hook.sh").write_text("#!/bin/sh\n")
    assert card.boot("on-event = 50% hook.sh", "output = /media/a-b/c", "usb-copy = yes", "web-password = x") == []
    units = card.folder / "units"
    shutil.copytree(ROOT / "packaging/card/root/etc/systemd/system", units, ignore=shutil.ignore_patterns("*.wants"))
    shutil.copytree(card.run / "systemd/system", units, dirs_exist_ok=True)
    for unit in ["pinfix.service", "pinfix-web.service", "pinfix-web.socket", "pinfix-set-clock.service"]:
        shutil.copy(ROOT / "packaging" / unit, units)
    files = [path for path in units.iterdir() if path.is_file()]
    for path in files:
        text = path.read_text().replace("/usr/bin/pinfix-web", "/bin/true").replace("/usr/bin/pinfix", "/bin/true")
        path.write_text(text.replace("/usr/sbin/hostapd", "/bin/true"))
    command = ["systemd-analyze", "verify", "--man=no", *files]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and str(units) not in result.stderr, result.stderr

    dump = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    ).stdout
    assert "/run/pinfix-card/hook-1:/boot/firmware/50% hook.sh" in dump
    services = [path for path in files if path.match("pinfix*.service")]
    assert dump.count("-/boot/firmware/pinfix.conf ") == len(services) == 6


def test_the_note_is_left_alone_unless_it_is_wrong_and_on_a_read_only_disk(card):
    """Not every kernel lets a mounted disk be written, so Tests/Image shows the writing."""
    shipped = pinfix("generate", "card-note").stdout.encode()
    (card.drive / "PROBLEMS.txt").write_bytes(shipped)
    for lines, status in [([], 0), (["timout = 1"], 74)]:
        card.boot(*lines)
        service = card.serve("--search-at-boot", "no")
        errors = pinfix(*card.command("card-note"), status=status).stderr
        service.end()
    assert "not on a disk that is mounted read-only" in errors
    assert (card.drive / "PROBLEMS.txt").read_bytes() == shipped
