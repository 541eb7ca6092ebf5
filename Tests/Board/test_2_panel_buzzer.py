"""The buzzer's line during an anchor watch, through the kernel's GPIO interface."""

from guest import SETTINGS, Receiver, wait_for
from led import LED
from support import sentence

BUZZER = 22
ANCHOR = "[region anchor]\nlat = 47.1\nlon = 9.5\nradius = 30\nwatch = yes"


class Boat:
    """It lies at its anchor until it drags, and then stops 80 m to the north: too near to end a silence early."""

    def __init__(self):
        self.north = 0
        self.drags = False

    def burst(self, second):
        speed = 4 if self.drags and self.north < 80 else 0
        self.north += speed
        clock = f"{12 + second // 3600:02}{second // 60 % 60:02}{second % 60:02}.00"
        where = f"47{6 + self.north / 1853:08.5f},N,00930.00000,E"
        return sentence(f"GPGGA,{clock},{where},1,09,1.0,459.2,M,47.0,M,,") + sentence(
            f"GPRMC,{clock},A,{where},{speed * 1.944:.1f},0.0,251226,,,A"
        )


def test_the_buzzer_sounds_through_a_drag_goes_quiet_at_a_press_and_returns(guest):
    def levels():
        return [level for level, _ in line.writes()]

    boat = Boat()
    with Receiver(guest, "uart", boat.burst):
        guest.configure(buzzer=BUZZER, snooze=5)
        guest.run(f"echo '{ANCHOR}' >>{SETTINGS}; systemctl start pinfix")
        guest.wait_for_record("inside ")
        assert guest.level(BUZZER) == 0
        line = LED(guest, BUZZER)
        boat.drags = True
        assert "watch_bearing_deg=0" in guest.wait_for_record("alarm code=outside")
        guest.run("systemctl reload pinfix; sleep 2")
        assert levels() == [1] and guest.level(BUZZER) == 1, "it is steady, also across a reload"

        guest.run("push")
        wait_for(lambda: levels() == [1, 0, 1], "the silence and the return")
        level, milliseconds = line.spans()[-1]
        assert level == 0 and milliseconds > 4000
        wait_for(lambda: guest.events().count("alarm") == 2, "the second alarm's record")
        assert guest.events().count("silenced") == 1

        # A simulated line falls back to 0 by itself, and a Pi's does not: so look for the write.
        guest.run("systemctl stop pinfix")
        assert levels()[:4] == [1, 0, 1, 0] and levels()[-1] == 0
        guest.run("systemctl start pinfix")
        wait_for(lambda: guest.level(BUZZER) == 1, "the alarm after the restart")
        guest.run("pinfix stop")
        wait_for(lambda: guest.level(BUZZER) == 0, "the end of the alarm")


def test_a_double_press_starts_a_search_and_does_not_cancel_it(guest):
    def press_twice():
        guest.restart(search_at_boot="no", device="/dev/ttyACM7", timeout=3000)
        microseconds = guest.run(
            "push 0.1; first=${EPOCHREALTIME/./}; sleep 0.1; push 0.1; echo $((${EPOCHREALTIME/./} - first))"
        )
        # If the host stalled the guest for longer than this, the presses rightly counted as two.
        return int(microseconds) < 900_000

    wait_for(press_twice, "two presses in quick succession")
    guest.wait_for_record("searching")
    guest.run("sleep 1")
    assert guest.events() == ["searching"]
