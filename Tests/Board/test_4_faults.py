"""Freezes, clock jumps and pulled plugs."""

from guest import NO_FIX, VOYAGE, Receiver, wait_for
from led import LED, SEARCHING


def test_the_watchdog_is_fed_when_idle_and_restarts_a_frozen_service(guest):
    assert guest.service("WatchdogUSec") == "30s"
    with guest.drop_in("WatchdogSec=10"):
        guest.restart(search_at_boot="no")
        frozen, fed = guest.service("MainPID"), guest.service("WatchdogTimestampMonotonic")
        wait_for(lambda: guest.service("WatchdogTimestampMonotonic") != fed, "a ping", pause=1)
        assert guest.service("MainPID") == frozen
        guest.run(f"kill -STOP {frozen}")
        wait_for(lambda: guest.service("MainPID") not in (frozen, "0"), "a new process", pause=1)
        assert "Watchdog timeout" in guest.run("journalctl -b -u pinfix -n 20")
        wait_for(lambda: guest.succeeds("pinfix status"), "an answer")


def test_a_jump_of_the_wall_clock_changes_no_timing(guest):
    def uptime():
        return float(guest.run('echo "$(</proc/uptime)"').split()[0])

    with Receiver(guest, "uart", NO_FIX):
        guest.restart(search_at_boot="no", timeout=12, cold_start=12)
        led, start = LED(guest), uptime()
        guest.run("push; sleep 1; date -s '+1 year'; sleep 3; date -s '-2 years'")
        guest.wait_for_record("error code=no-signal")
        took = uptime() - start
        guest.run("date -s '+1 year'")
    assert 12 <= took < 60
    blinks = [time for level, time in led.writes() if level == 1]
    assert led.has_shown(SEARCHING) and sum(time < blinks[0] + 11_500 for time in blinks) in range(9, 13)


def reset(guest):
    """Pulls the plug, and boots again. A file that was never synced shows that the cut was a real one."""
    guest.run("echo lost >/var/tmp/unsynced")
    guest.pull_the_plug()
    guest.power_on()
    guest.wait_until_booted()
    assert not guest.succeeds("grep -q lost /var/tmp/unsynced")


def test_a_fix_that_the_led_acknowledged_survives_a_hard_reset(guest):
    with Receiver(guest, "uart", VOYAGE):
        guest.restart(search_at_boot="no", led_done=6)
        guest.run("push; until [ $(</run/chip/sim_gpio6/value) = 1 ]; do sleep 0.05; done")
        acknowledged = guest.journal()
    reset(guest)
    assert guest.journal() == acknowledged and guest.events() == ["searching", "fix"]


def test_tracking_carries_on_after_a_hard_reset_with_nothing_lost(guest):
    with Receiver(guest, "usb", VOYAGE):
        guest.restart(mode="track", search_at_boot="no", distance_filter=0, auto_pause="no")
        guest.run("push")
        guest.wait_for_record("position ", after=3)
        acknowledged = guest.synced_track()
        reset(guest)
    assert guest.journal()[: len(acknowledged)] == acknowledged
    with Receiver(guest, "usb", VOYAGE):
        guest.wait_for_record("position ", after=len(guest.journal()))
