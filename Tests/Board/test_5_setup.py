"""`pinfix setup` and `pinfix doctor`, against the real unit, udev and GPIO chip."""

import pytest
from guest import ENDLESS, NO_FIX, SETTINGS, VOYAGE, Receiver, wait_for
from led import LED, SEARCHING
from support import records

BOOT_FILES = r"""
rm -rf /boot/firmware; mkdir -p /boot/firmware; cd /boot/firmware
printf 'dtparam=audio=on\narm_64bit=1\n\n[cm4]\notg_mode=1\n\n[all]\n' >config.txt
printf 'console=serial0,115200 console=ttyAMA0,115200 console=tty1 root=PARTUUID=1234abcd-02 rootwait' >cmdline.txt
"""
FINGERPRINT = "find /boot/firmware /etc/systemd/system /etc/udev/rules.d -type f -exec md5sum {} + | sort"
APPLY = "systemctl daemon-reload; udevadm control --reload; udevadm trigger --settle -s leds"


def test_setup_twice_and_undo_restore_each_boards_boot_files(guest):
    guest.run(f"echo >{SETTINGS}; {BOOT_FILES}")
    before = guest.run(FINGERPRINT)
    boards = guest.run("basename -s .board /usr/share/pinfix/boards/*").split()
    assert len(boards) >= 7
    for board in boards:
        once = guest.run(f"pinfix setup --yes --board {board} >/dev/null; {FINGERPRINT}")
        assert (once != before) == board.startswith("pi-"), board
        assert guest.run(f"pinfix setup --yes --board {board} >/dev/null; {FINGERPRINT}") == once, board
        assert guest.run(f"pinfix setup --yes --undo >/dev/null; {FINGERPRINT}") == before, board


def test_setup_masks_a_login_and_enables_a_unit_and_undo_takes_both_back(guest):
    login, socket = "serial-getty@ttyS1.service", "pinfix-gpsd.socket"
    states = f"systemctl is-enabled {login} {socket} || true"
    guest.run(f"echo >{SETTINGS}; {BOOT_FILES} systemctl enable {login}")
    try:
        guest.run("pinfix setup --yes --board pi-4 --gpsd")
        assert guest.run(states).split() == ["masked", "enabled"]
        guest.run("pinfix setup --yes --undo")
        assert guest.run(states).split() == ["enabled", "disabled"]
    finally:
        guest.run(f"systemctl unmask {login}; systemctl disable {login} {socket}")


@pytest.fixture
def set_up(guest):
    def run(flags="", **settings):
        guest.configure(**settings)
        guest.run(f"{BOOT_FILES} pinfix setup --yes {flags}; {APPLY}; systemctl start pinfix")

    yield run
    guest.run(f"systemctl stop pinfix; pinfix setup --yes --undo; {APPLY}")


def test_the_activity_led_blinks_and_is_given_back_even_after_a_crash(guest, set_up):
    trigger = "cat /sys/class/leds/ACT/trigger"
    with Receiver(guest, "uart", NO_FIX), guest.drop_in("Restart=no"):
        set_up(led="activity", **ENDLESS)
        assert "[none]" in guest.run(trigger), guest.journal()
        LED.on_the_board(guest).expect(SEARCHING)
        guest.run("systemctl kill -s KILL pinfix")
        wait_for(lambda: guest.service("ActiveState") == "failed", "the end")
        assert "[panic]" in guest.run(trigger)


def test_setup_turns_the_wired_led_on(guest, set_up):
    with Receiver(guest, "uart", NO_FIX):
        set_up("--wired-led", led="auto", **ENDLESS)
        LED(guest).expect(SEARCHING)
        assert "[panic]" in guest.run("cat /sys/class/leds/ACT/trigger")


@pytest.mark.parametrize("folder", ["/srv/gps", "/home/member/gps"])
def test_an_output_outside_the_sandbox(guest, set_up, folder):
    guest.run("install -d -m 700 -o member /home/member")
    with Receiver(guest, "uart", VOYAGE):
        set_up(output=f"{folder}/fixes.log")
        wait_for(lambda: guest.succeeds(f"as member grep -q ' fix ' {folder}/fixes.log"), "a fix there")


def findings(output):
    return {record["check"]: record["result"] for record in records(output) if "check" in record}


def test_doctor_finds_the_installed_service_well_and_tries_the_led_and_button(guest):
    with Receiver(guest, "usb", VOYAGE):
        guest.restart(**ENDLESS)
        guest.wait_for_record("fix ")
        assert findings(guest.run("pinfix doctor --format json"))["gpio"] == "ok"

        guest.run("systemctl stop pinfix")
        led = LED(guest)
        guest.run("pinfix doctor --gpio --format json >/run/doctor 2>/run/doctor.log & echo $! >/run/doctor.pid")
        wait_for(lambda: len(led.spans()) >= 2, "the LED to blink")
        guest.run("push; tail --pid $(</run/doctor.pid) -f /dev/null")
        assert findings(guest.run("cat /run/doctor"))["button"] == "ok"


def test_doctor_names_a_hook_that_the_sandbox_hides(guest):
    hook = "/home/member/hook"
    guest.run(f"install -D /bin/true {hook}")
    with Receiver(guest, "uart", VOYAGE):
        guest.restart(on_event=hook)
        guest.wait_for_record("fix ")
        status, output = guest.attempt("pinfix doctor --format json")
    assert status != 0 and findings(output)["hook"] != "ok" and f"sandbox hides {hook}" in output, output
    assert hook in guest.run("journalctl -b -u pinfix -n 10"), "the service could not run it either"
