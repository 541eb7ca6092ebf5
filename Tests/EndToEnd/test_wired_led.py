"""The wired LED's pin is driven only when asked for: by `setup --wired-led`, or by an upgrade that finds it in use."""

import os
import re
import subprocess

import pytest
from support import BIN, ROOT, pinfix
from test_setup import BOM, DROP_IN, PI_4, PI_5, RULE, Card
from test_setup_sharing import SETTINGS, link

BOOT_SETTINGS = "boot/firmware/pinfix.conf"
RADXA = "radxa,zero-3w"
KEPT = "led = %s  # The default before version 1.3.0.\n"


@pytest.fixture
def card(tmp_path):
    card = Card(tmp_path)
    card.put(SETTINGS, b"accuracy = 25\n")
    card.put("usr/sbin/chronyd", b"")
    card.put("etc/chrony/conf.d/README", b"")
    return card


def keep_led(card, status=0):
    return pinfix("upgrade", "--keep-led", "--root", card.root, status=status).stderr


def changes(card, before):
    return {str(path.relative_to(card.root)): now for path, now in card.everything().items() if now != before.get(path)}


@pytest.mark.parametrize(
    ("machine", "files", "path", "line"),
    [
        (PI_4, {}, SETTINGS, "GPIO17"),
        (PI_5, {SETTINGS: "#led = auto\n[region home]\nlat = 47\nlon = 9\nradius = 50\n"}, SETTINGS, "GPIO17"),
        (PI_4, {SETTINGS: "led = 5\nLED = auto\n"}, SETTINGS, "GPIO17"),
        (PI_4, {SETTINGS: "led-error = 5\nled-done = activity\n"}, SETTINGS, "GPIO17"),
        (PI_4, {SETTINGS: "timeuot = 5\nboard = pi4\n"}, SETTINGS, "GPIO17"),
        (RADXA, {}, SETTINGS, "GPIO1"),
        ("acme,one", {SETTINGS: "board = pi-3\n"}, SETTINGS, "GPIO17"),
        ("radxa,zero3", {BOOT_SETTINGS: "board = radxa-zero-3w\n"}, SETTINGS, "GPIO1"),
        (PI_4, {BOOT_SETTINGS: "mode = track\n"}, SETTINGS, "GPIO17"),
        (PI_4, {SETTINGS: "led = 5\n", BOOT_SETTINGS: "led = auto\n"}, BOOT_SETTINGS, "GPIO17"),
        pytest.param(None, {}, SETTINGS, "GPIO17", id="a card in a chroot"),
    ],
)
def test_an_upgrade_keeps_the_pin_that_was_in_use(tmp_path, machine, files, path, line):
    old = Card(tmp_path, machine=machine)
    files = {SETTINGS: "accuracy = 25\n"} | files
    for name, text in files.items():
        old.put(name, text.encode())
    before = old.everything()
    assert f"Added 'led = {line}' to {tmp_path / path}" in keep_led(old)
    assert keep_led(old) == ""
    assert changes(old, before) == {path: (files[path] + KEPT % line).encode()}
    assert "nothing to undo" in old.setup("--undo").stdout


@pytest.mark.parametrize(
    ("machine", "files"),
    [
        (PI_4, {SETTINGS: "led = none\n"}),
        (PI_4, {SETTINGS: "led = activity\n"}),
        (PI_4, {BOOT_SETTINGS: "led = 5\n"}),
        (PI_4, {SETTINGS: "board = none\n"}),
        (PI_4, {SETTINGS: "button = 17\n"}),
        (PI_4, {SETTINGS: "power-line = pinctrl-bcm2711:17\n"}),
        (PI_4, {SETTINGS: "led-searching = 5\nled-done = 6\nled-error = none\n"}),
        # The user's own board file still gives its own default, or none.
        (PI_4, {"etc/pinfix/boards/pi-4.board": f"compatible = {PI_4}\nled = 4\n"}),
        (PI_4, {"etc/pinfix/boards/mine.board": f"compatible = {PI_4}\n"}),
        # The earlier releases did not know these boards.
        ("raspberrypi,0-compute-module", {}),
        ("raspberrypi,2-model-b-rev2", {}),
        ("radxa,zero3", {}),
        ("acme,one", {}),
    ],
)
def test_an_upgrade_turns_on_no_pin_that_was_not_in_use(tmp_path, machine, files):
    old = Card(tmp_path, machine=machine)
    for name, text in files.items():
        old.put(name, text.encode())
    before = old.everything()
    assert keep_led(old) == "" and old.everything() == before


def test_an_upgrade_by_hand_or_on_a_pc_turns_on_no_pin(tmp_path):
    new = Card(tmp_path / "pi")
    before = new.everything()
    pinfix("upgrade", "--root", new.root)
    assert new.everything() == before
    (tmp_path / "pc").mkdir()
    pinfix("upgrade", "--keep-led", "--root", tmp_path / "pc")
    assert list((tmp_path / "pc").iterdir()) == []


@pytest.mark.parametrize(
    ("text", "encoding", "end"),
    [
        ("accuracy = 25", "utf-8", "\n"),
        ("\ufeffuere = 3\r\n", "utf-8", "\r\n"),
        ("\ufeffuere = 3\n", "utf-16-le", "\n"),
    ],
)
def test_the_kept_pin_is_saved_as_the_file_was_and_through_its_link(tmp_path, text, encoding, end):
    old = Card(tmp_path)
    old.put("etc/pinfix/mine.conf", text.encode(encoding))
    (tmp_path / "etc/pinfix/mine.conf").chmod(0o640)
    (tmp_path / SETTINGS).symlink_to("mine.conf")
    keep_led(old)
    assert (tmp_path / SETTINGS).read_bytes().decode(encoding) == text.strip() + end + (KEPT % "GPIO17").strip() + end
    assert (tmp_path / SETTINGS).is_symlink() and (tmp_path / SETTINGS).stat().st_mode & 0o777 == 0o640


def test_an_upgrade_that_cannot_keep_the_pin_says_how_to_turn_it_on(tmp_path):
    old = Card(tmp_path)
    link(SETTINGS, "absent.conf")(old)
    assert "leads nowhere. A wired LED is now off" in keep_led(old, status=74)


@pytest.mark.parametrize(("installed", "keeps"), [("1.0.0", True), ("1.2.0", True), ("1.3.0", False), (None, False)])
def test_the_installer_keeps_the_pin_only_when_it_replaces_an_earlier_release(tmp_path, installed, keeps):
    old = Card(tmp_path)
    if installed:
        old.put("usr/local/bin/pinfix", f"#!/bin/sh\necho pinfix {installed}\n".encode())
        (tmp_path / "usr/local/bin/pinfix").chmod(0o755)
    install = [ROOT / "scripts/install", "--destdir", tmp_path]
    subprocess.run(install, env={**os.environ, "PINFIX_BIN": str(BIN)}, check=True, capture_output=True)
    assert re.findall(r"^led = (\w+)", (tmp_path / SETTINGS).read_text(), re.MULTILINE) == ["GPIO17"] * keeps


@pytest.mark.parametrize(("machine", "line"), [(PI_4, "GPIO17"), (RADXA, "GPIO1")])
@pytest.mark.parametrize("text", [b"", BOM + b"led = activity\r\n"])
def test_setup_turns_the_wired_led_on_and_undo_turns_it_off(tmp_path, machine, line, text):
    new = Card(tmp_path, machine=machine)
    new.put(SETTINGS, text)
    assert new.round_trip("--wired-led")[tmp_path / SETTINGS].startswith(text + f"led = {line}  #".encode())


def test_setup_offers_the_wired_led_until_it_is_on_and_needs_no_file_for_the_boards_own(card):
    for _ in range(2):
        assert "GPIO17, turn it on with: sudo pinfix setup --wired-led" in card.setup("--yes").stdout
    assert not (card.root / RULE).exists() and not (card.root / DROP_IN).exists()
    card.setup("--yes", "--wired-led")
    assert "--wired-led" not in card.setup("--yes").stdout


@pytest.mark.parametrize("has_settings", [True, False])
def test_two_flags_each_add_their_line(card, has_settings):
    if not has_settings:
        (card.root / SETTINGS).unlink()
    text = card.round_trip("--wired-led", "--chrony")[card.root / SETTINGS]
    assert b"\nled = GPIO17 " in text and b"\nchrony-socket = " in text


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        (SETTINGS, "button = 17", "for something other than the LED"),
        (SETTINGS, "board = none", "No pin for a wired LED is known"),
        (BOOT_SETTINGS, "led = none", "Remove that line"),
    ],
)
def test_setup_refuses_a_wired_led_that_would_not_work(card, path, text, words):
    card.put(path, text.encode())
    before = card.everything()
    assert words in card.setup("--yes", "--wired-led", status=78).stderr
    assert card.everything() == before


def test_setup_opens_the_led_that_a_users_board_file_makes_the_default(card):
    card.put("etc/pinfix/boards/mine.board", f"compatible = {PI_4}\nled = activity\nactivity-led = blue\n".encode())
    assert b'KERNEL=="blue"' in card.round_trip()[card.root / RULE]


def test_the_package_opens_the_own_led_of_every_shipped_board():
    files = "".join(path.read_text() for path in ROOT.glob("boards/*.board"))
    names = set(" ".join(re.findall(r"^activity-led = (.*)", files, re.MULTILINE)).split())
    rules, unit = ((ROOT / "packaging" / name).read_text() for name in ["60-pinfix.rules", "pinfix.service"])
    assert set(re.search(r'SUBSYSTEM=="leds", KERNEL=="(.*?)"', rules)[1].split("|")) == names
    assert set(re.findall(r"-/sys/class/leds/(\S+)", unit)) == names
