"""Receivers that come, go and are found by themselves, inside the unit's sandbox."""

from guest import COLD_START, ENDLESS, NO_FIX, Receiver, wait_for


def holds(guest, device):
    return device in guest.attempt(f"ls -l /proc/{guest.service('MainPID')}/fd")[1]


def test_the_header_uart_gives_a_fix_and_is_then_closed(guest):
    assert guest.run("readlink /dev/serial0") == "ttyS0"
    with Receiver(guest, "uart", COLD_START):
        guest.restart(device="/dev/serial0", **ENDLESS)
        guest.wait_for_record("fix .*Test Quay")
        wait_for(lambda: not holds(guest, "/dev/ttyS0"), "the port to close")


def test_a_receiver_unplugged_in_mid_search_and_plugged_back_gives_a_fix(guest):
    with Receiver(guest, "usb", NO_FIX):
        guest.restart(**ENDLESS)
        wait_for(lambda: holds(guest, "/dev/ttyUSB0"), "the port to open")
    wait_for(lambda: not guest.succeeds("test -e /dev/ttyUSB0"), "the port to go")
    with Receiver(guest, "usb", COLD_START):
        guest.wait_for_record("fix ")
    assert guest.events() == ["searching", "fix"]


def test_a_receiver_first_plugged_in_after_the_start_gives_a_fix(guest):
    wait_for(lambda: not guest.succeeds("test -e /dev/ttyUSB0"), "the port to go")
    # As after a boot with no receiver, when nothing but the unit has asked for the driver.
    guest.run("systemctl stop pinfix modprobe@usbserial; modprobe -r ftdi_sio usbserial")
    guest.restart(**ENDLESS)
    guest.wait_for_record("searching")
    with Receiver(guest, "usb", COLD_START):
        guest.wait_for_record("fix ")
