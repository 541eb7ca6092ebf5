"""The LEDs, the button and the power line, through the kernel's GPIO interface."""

from guest import COLD_START, ENDLESS, JOURNAL, NO_FIX, VOYAGE, Receiver, wait_for
from led import DONE_BUT_INACCURATE, LED, SEARCHING, TAGGED, TRACKING, flashes


def test_a_press_starts_a_search_and_the_next_stops_it(guest):
    with Receiver(guest, "uart", NO_FIX):
        guest.restart(search_at_boot="no", **ENDLESS)
        assert (guest.level(17), guest.level(27)) == (0, 1), "the LED is off, and the pull-up holds the button's line"
        guest.run("push")
        guest.wait_for_record("searching trigger=button")
        LED(guest).expect(SEARCHING)
        guest.run("push")
        wait_for(lambda: "state=idle" in guest.run("pinfix status --format text"), "the stop to be on the disk")
        led = LED(guest)
        guest.run("sleep 1.5")
        assert guest.events() == ["searching", "stopped"]
        assert guest.level(17) == 0 and led.spans() == []


def test_a_press_with_twenty_bounces_counts_once(guest):
    def bounce():
        guest.restart(search_at_boot="no", **ENDLESS)
        longest_gaps = guest.run("bounce down; sleep 0.2; bounce up").split()
        # If the host stalled the guest for longer than this, the bounces rightly counted as two presses.
        return max(map(int, longest_gaps)) < 25_000

    with Receiver(guest, "uart", NO_FIX):
        wait_for(bounce, "bounces in quick succession")
        guest.wait_for_record("searching")
        guest.run("sleep 1")
        assert guest.events() == ["searching"]


def test_a_missed_accuracy_winks_twice_and_a_hold_tags_only_a_current_fix(guest):
    def hold_until(pattern):
        guest.run("pull down")
        guest.wait_for_record(pattern)
        guest.run("pull up; sleep 1")

    with Receiver(guest, "uart", VOYAGE) as receiver:
        guest.restart(accuracy=1, timeout=5, cold_start=0)
        guest.wait_for_record("fix ")
        led = LED(guest)
        led.expect(DONE_BUT_INACCURATE)
        wait_for(lambda: "stale=yes" in guest.run("pinfix last --format text"), "the fix to age")
        hold_until("tag")
        assert guest.events() == ["searching", "fix", "searching", "fix", "tag"]
        wait_for(lambda: led.has_shown(TAGGED) or guest.run("push 2.5; sleep 1"), "the flicker")
        receiver.play(NO_FIX)
        wait_for(lambda: "stale=yes" in guest.run("pinfix last --format text"), "the fix to age")
        hold_until("warning")
    assert guest.events()[-3:] == ["searching", "error", "warning"]
    LED(guest).expect(flashes(3))


def test_tracking_flashes(guest):
    with Receiver(guest, "uart", VOYAGE):
        guest.restart(mode="track", auto_pause="no")
        guest.wait_for_record("position ")
        LED(guest).expect(TRACKING)


def test_receiver_trouble_flashes_twice(guest):
    guest.restart(device="/dev/ttyACM7", timeout=2)
    guest.wait_for_record("error code=no-receiver")
    LED(guest).expect(flashes(2))


def test_no_signal_flashes_three_times(guest):
    with Receiver(guest, "uart", NO_FIX):
        guest.restart(timeout=6, cold_start=6)
        guest.wait_for_record("error code=no-signal")
    LED(guest).expect(flashes(3))


def test_a_journal_that_cannot_be_written_flashes_four_times(guest):
    with Receiver(guest, "uart", VOYAGE):
        guest.restart(search_at_boot="no")
        guest.run(f"rm -f {JOURNAL}; install -m 0 /dev/null {JOURNAL}; push")
        LED(guest).expect(flashes(4))
        guest.run(f"rm {JOURNAL}")
        guest.wait_for_record("fix ")


def test_a_typing_error_flashes_five_times_and_a_fix_still_comes(guest):
    with Receiver(guest, "uart", COLD_START):
        guest.restart(timeuot=90)
        assert "timeout" in guest.wait_for_record("error code=settings")
        guest.wait_for_record("fix ")
    LED(guest).expect(flashes(5))


def test_one_led_per_state_either_polarity_and_the_power_line(guest):
    wiring = {"led_searching": 5, "led_done": "GPIO6", "led_error": "pinctrl-bcm2835:13", "led_active_low": "yes"}
    wiring |= {"button": 22, "button_active_low": "no", "power_line": 23}
    with Receiver(guest, "uart", NO_FIX) as receiver:
        guest.restart(search_at_boot="no", **wiring, **ENDLESS)
        assert [guest.level(line) for line in (5, 6, 13, 22, 23)] == [1, 1, 1, 0, 0]
        guest.run("pull up 22; sleep 0.2; pull down 22")
        LED(guest, 5).expect(SEARCHING)
        assert [guest.level(line) for line in (6, 13, 23)] == [1, 1, 1]
        receiver.play(VOYAGE)
        wait_for(lambda: [guest.level(line) for line in (5, 6, 13, 23)] == [1, 0, 1, 0], "the LED for done")


def test_a_busy_line_is_reported_and_costs_no_fix(guest):
    guest.run("systemctl stop pinfix")
    number = LED(guest).number
    guest.run(f"echo {number} >/sys/class/gpio/export")
    try:
        with Receiver(guest, "uart", VOYAGE):
            guest.restart()
            guest.wait_for_record("fix ")
        assert "'sysfs' holds it" in guest.wait_for_record("warning code=gpio")
    finally:
        guest.run(f"echo {number} >/sys/class/gpio/unexport")
    wait_for(lambda: guest.level(17) == 1, "the service to take the freed line")


def test_the_led_goes_out_when_the_service_stops_or_is_killed(guest):
    with Receiver(guest, "uart", VOYAGE), guest.drop_in("Restart=no"):
        for end in "systemctl stop pinfix", "systemctl kill -s KILL pinfix":
            guest.restart()
            guest.wait_for_record("fix ")
            led = LED(guest)
            guest.run(end)
            wait_for(lambda: guest.service("ActiveState") in ("inactive", "failed"), "the end")
            # A simulated line falls back to 0 by itself, and a Pi's does not: so look for the write.
            assert [level for level, _ in led.writes()][-1:] == [0], end
