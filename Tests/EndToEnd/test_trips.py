import math
import os
import random
import re

import pytest
from journals import fix, line
from live import clock
from support import pinfix, records, sentence

METRE = 1 / 111_195
# Metres a second northwards, for so many seconds. The wait at a red light is no stop.
ERRANDS = [(0, 400), (10, 300), (0, 90), (10, 300), (0, 1200), (-10, 600), (0, 400)]


def trips(journal, *flags):
    return records(pinfix("trips", "-", "--format", "json", *flags, stdin=journal).stdout)


def told(journal, *flags, zone="CET-1CEST,M3.5.0,M10.5.0/3"):
    """The lines for people, without their padding, the year or the total."""
    text = pinfix("trips", "-", *flags, stdin=journal, env={**os.environ, "TZ": zone}).stdout
    return [row for row in re.sub(" +", " ", text.replace(" 2026", "")).splitlines() if not row.startswith("Total")]


def at(seconds, metres, event="position", **keys):
    keys = {"accuracy_m": 4, "address": f"{metres} Road", **keys}
    return line(seconds, event, lat=round(47 + metres * METRE, 8), lon=9, **keys)


def drive(seconds, start, end):
    """At 10 m/s, from that second and that many metres north."""
    return "".join(at(seconds + (metres - start) // 10, metres, speed_mps=10) for metres in range(start, end + 1, 100))


@pytest.fixture(scope="module")
def errands(tmp_path_factory):
    noise, north, error, second, log = random.Random(1), 0, 0, 0, []
    for speed, duration in ERRANDS:
        for _ in range(duration):
            north, error, second = north + speed, 0.95 * error + noise.gauss(0, 1), second + 1
            where = f"47{(north + error + 100) * METRE * 60:08.5f},N,00930.00000,E"
            log.append(sentence(f"GPGGA,{clock(second)},{where},1,09,1.0,459.2,M,47.0,M,,"))
            log.append(sentence(f"GPRMC,{clock(second)},A,{where},{abs(speed) * 1.944:.1f},,251226,,,A"))
    path = tmp_path_factory.mktemp("trips") / "errands.nmea"
    path.write_bytes(b"".join(log))
    return path


@pytest.mark.parametrize("flags", [[], ["--auto-pause", "no"], ["--distance-filter", "0"], ["--distance-filter", "99"]])
def test_a_tracked_errand_is_two_trips(errands, flags):
    out, back = trips(pinfix("track", "--replay", errands, *flags).stdout)
    for trip, start in [(out, "12:06"), (back, "12:38")]:
        assert (trip["time"][11:16], trip["straight_m"]) == (start, 0)
        assert math.isclose(trip["distance_m"], 6000, rel_tol=0.03)
        assert math.isclose(trip["moving_s"], 600, rel_tol=0.05)
    assert (out["to"], out["to_lat"]) == (back["from"], back["from_lat"])


def test_significant_changes_give_straight_lines_and_no_time_moving(errands):
    found = trips(pinfix("track", "--replay", errands, "--mode", "significant", "--interval", "120").stdout)
    assert [round(trip["distance_m"], -2) for trip in found] == [6000, 6000]
    assert all(trip["straight_m"] == trip["distance_m"] and "moving_s" not in trip for trip in found)


STOPPED = line(80_000, "stopped")
RESTART = line(0, "tracking", trigger="resume", mode="track")
FIRST = "Fri 25 Dec 01:00 to 01:01 1 km 2 min moving 0 Road → 1000 Road"
STORIES = {
    "under way": (drive(0, 0, 1000), [FIRST + " (no stop recorded)"]),
    "wander": (at(0, 0) + at(20, 30) + at(40, 60) + at(60, 10) + at(9000, 40), []),
    "tunnel": (
        drive(0, 0, 1000) + line(105, "lost") + at(700, 7000, "found") + drive(700, 7000, 8000) + STOPPED,
        ["Fri 25 Dec 01:00 to 01:13 8 km 3 min moving 0 Road → 8000 Road (6 km of it in a straight line, not timed)"],
    ),
    "off for a moment": (
        drive(0, 0, 1000) + RESTART + drive(300, 1000, 2000) + STOPPED,
        ["Fri 25 Dec 01:00 to 01:06 2 km 3 min moving 0 Road → 2000 Road"],
    ),
    "driven off before the first fix": (
        drive(0, 0, 1000) + RESTART + drive(7200, 1400, 2400) + STOPPED,
        [
            FIRST,
            "Fri 25 Dec 03:00 to 03:01 1.4 km 2 min moving 1000 Road → 2400 Road"
            " (400 m of it in a straight line, not timed; left earlier)",
        ],
    ),
    "a long trip that began well before its first fix": (
        drive(0, 0, 1000) + RESTART + drive(7200, 2000, 20_000) + STOPPED,
        [FIRST, "Fri 25 Dec 03:00 to 03:30 19 km 30 min moving 1000 Road → 20000 Road (left earlier)"],
    ),
    "moved while off": (
        drive(0, 0, 1000) + RESTART + at(84_000, 50_000),
        [
            FIRST,
            "Fri 25 Dec 01:01 to Sat 26 Dec 00:20 49 km 1000 Road → 50000 Road"
            " (a straight line, at some time in between)",
        ],
    ),
    "once": (
        "".join(
            line(0, "searching") + at(hour * 3600, metres, "fix", reason="accurate")
            for hour, metres in enumerate([0, 20, 900])
        ),
        ["Fri 25 Dec 02:00 to 03:00 880 m 20 Road → 900 Road (a straight line, at some time in between)"],
    ),
    "the clock goes back": (
        drive(3600, 5000, 6000) + drive(0, 0, 1000) + STOPPED,
        ["Fri 25 Dec 02:00 to 02:01 1 km 2 min moving 5000 Road → 6000 Road", FIRST],
    ),
    "no date and no address": (
        "08:00:00Z position lat=47 lon=9\n08:00:20Z position lat=47.001 lon=9\n08:00:21Z stopped\n",
        ["08:00:00Z to 08:00:20Z 111 m 20 s moving 47, 9 → 47.001, 9"],
    ),
}


@pytest.mark.parametrize("name", STORIES)
def test_each_line_says_how_much_is_known(name):
    journal, expected = STORIES[name]
    assert told(journal) == expected


def test_a_span_is_in_local_time_and_cuts_no_trip():
    journal = drive(0, 0, 1000) + drive(82_750, 1000, 2000) + drive(84_000, 2000, 3000)
    assert [text[:16] for text in told(journal, "--since", "2026-12-26")] == ["Fri 25 Dec 23:59", "Sat 26 Dec 00:20"]
    assert told(journal, "--until", "2026-12-25T00:00Z") == [FIRST]
    assert told(journal, "--until", "2026-12-24", zone="EST5")[0].startswith("Thu 24 Dec 19:00")


def test_today_is_the_boards_day():
    def trip(day):
        return (RESTART + drive(0, 0, 1000)).replace("2026-12-25", day)

    journal = trip("2999-01-01") + trip("2001-01-01")
    assert [found["time"][:4] for found in trips(journal, "--since", "today")] == ["2999"]
    assert [found["time"][:4] for found in trips(journal, "--until", "yesterday")] == ["2001"]


def test_no_trip_is_said():
    result = pinfix("trips", "-", stdin=fix(0))
    assert (result.stdout, result.stderr) == ("", "pinfix: There is no trip yet.\n")
