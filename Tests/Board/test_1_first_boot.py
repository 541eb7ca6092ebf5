"""What the package does by itself. These run first: later tests change the settings and clear the journal."""

import re

from guest import JOURNAL, NO_FIX, Receiver
from led import DONE, LED


def test_a_boot_gives_the_settled_fix_with_its_address_and_nobody_logged_in(guest, first_boot):
    assert [line.split()[1] for line in first_boot] == ["searching", "fix"]
    assert "trigger=boot" in first_boot[0] and "reason=accurate" in first_boot[1]
    assert re.search(r'lat=52\.01420+ lon=4\.3630+ .*address="[^"]*Test Quay.*" match=house', first_boot[1])


def test_the_board_is_recognised_and_the_right_libgpiod_drives_it(guest, release):
    library = {"bookworm": "libgpiod.so.2", "trixie": "libgpiod.so.3"}[release]
    assert library in guest.run(f"cat /proc/{guest.service('MainPID')}/maps")
    assert re.findall(r'line +(\d+):.*"?pinfix', guest.run("gpioinfo")) == ["27"]


def test_the_boards_own_led_shows_the_fix_and_gpio17_is_left_alone(guest):
    LED.on_the_board(guest).expect(DONE)
    assert re.search(r"line +17:.*input", guest.run("gpioinfo | grep -E 'line +17:'"))


def test_only_dialout_reads_the_journal_or_uses_the_socket(guest, first_boot):
    assert guest.run(f"as member tail -n 1 {JOURNAL}") == first_boot[-1]
    assert "Test Quay" in guest.run("as member pinfix status")
    assert "Test Quay" in guest.run("as member pinfix address 52.0142 4.363")
    assert "Permission denied" in guest.attempt(f"as outsider tail {JOURNAL}")[1]
    for command in "status", "start", "last":
        status, output = guest.attempt(f"as outsider pinfix {command}")
        assert status == 77 and "permission denied" in output, output
    assert guest.run(f"stat -c '%U %G %a' {JOURNAL} /run/pinfix/control").split("\n") == ["pinfix dialout 660"] * 2


def test_the_unit_is_sound_and_sandboxed(guest):
    assert guest.run("systemd-analyze verify --man=no --recursive-errors=no pinfix.service") == ""
    exposure = float(re.search(r"exposure level.*: (\d+\.\d)", guest.run("systemd-analyze security pinfix"))[1])
    print("exposure", exposure)
    assert exposure <= 2.5
    assert guest.service("StatusText")
    assert "network" not in guest.service("After") and "multi-user.target" not in guest.service("Before")
    assert re.findall(r"(\w+):", guest.run(f"cat /proc/{guest.service('MainPID')}/net/dev")) == ["lo"]


def test_a_button_stuck_down_at_boot_does_nothing_and_nor_does_its_release(guest, first_boot):
    assert guest.level(27) == 0
    with Receiver(guest, "usb", NO_FIX):
        guest.run("pull up; sleep 1")
        assert guest.journal() == first_boot
        guest.run("push")
        guest.wait_for_record("searching trigger=button")
        assert guest.events() == ["searching", "fix", "searching"]
