"""`accuracy_m` is honest under a poor sky, and a receiver that tells the truth is believed."""

import math
import re
import subprocess
import sys

import pytest
from live import VADUZ, clock
from support import PINFIX, pinfix, records, sentence, shared

KNOTS = 3600 / 1852
METRES_PER_DEGREE = 111_195


def run(*arguments, **options):
    return records(pinfix(*arguments, "--config", "/dev/null", "--format", "json", **options).stdout)


def searches():
    """The scorer's first table: for each group of real logs, its figures by column."""
    command = [sys.executable, shared("tracks") / "score.py", PINFIX, "--only", "accuracy"]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("\n\n")[0]
    header, *rows = (re.split(r"  +", line) for line in table.splitlines())
    return {
        row[0]: {key: float(cell.rstrip(" ms%")) for key, cell in zip(header[1:], row[1:], strict=True) if cell != "-"}
        for row in rows
    }


def test_real_searches_under_a_poor_sky_are_as_accurate_as_they_say():
    table = searches()
    wrong = table["canyon, M8T"]
    assert 65 <= wrong["in it"] <= 85 and wrong["in twice"] >= 80 and wrong["far off"] <= 2
    right = table["canyon, F9P and phones"]
    assert right["in twice"] >= 93 and right["far off"] == 0 and right["claim"] <= 6.5 and right["accurate"] >= 80
    weak = table["standing, weak signal"]
    assert weak["in it"] >= 60 and weak["in twice"] >= 95 and weak["far off"] == 0 and weak["claim"] <= 50
    fair = table["standing, fair signal"]
    assert fair["claim"] <= 6.9 and fair["wait"] <= 4


@pytest.mark.parametrize(("log", "estimate"), [("field/own-accuracy.log", 85), ("ubx/navisys-gr701w.log", 20)])
def test_a_worse_estimate_of_the_receiver_counts(log, estimate):
    folder, name = log.split("/")
    fix = run("once", "--replay", shared(folder) / name)[-1]
    assert fix["receiver_accuracy_m"] >= estimate and fix["reason"] != "accurate"
    assert fix["receiver_accuracy_m"] <= fix["accuracy_m"] <= 1.2 * fix["receiver_accuracy_m"]


def test_decode_and_no_warm_up_keep_to_hdop():
    log = shared("field") / "own-accuracy.log"
    decoded = records(pinfix("decode", log, "--format", "json").stdout)
    assert decoded[0]["accuracy_m"] == run("once", "--replay", log, "--warm-up", "0")[-1]["accuracy_m"] == 8


def epoch(second, north=0.0, speed=0.02, height=459.2, strength=None, stated=None, kinds=("GGA", "RMC", "GSV")):
    """A receiver that is `north` metres north of Vaduz, and heads north. Its clock reads `stated`."""
    lat = VADUZ[0] + north / METRES_PER_DEGREE
    where = f"47{(lat - 47) * 60:08.5f},N,00931.35000,E"
    time = clock(second if stated is None else stated)
    satellites = "".join(f",{number:02},40,{number * 80:03},{strength}" for number in range(1, 5))
    bodies = [
        f"GPGGA,{time},{where},1,09,1.0,{height:.1f},M,47.0,M,,",
        f"GPRMC,{time},A,{where},{speed * KNOTS:.3f},0.0,251226,,,A",
        "GPGSA,A,3,01,02,03,04,05,06,07,08,09,,,,1.8,1.0,1.5",
        f"GPGSV,1,1,04{satellites}" if strength else "",
    ]
    return b"".join(sentence(body) for body in bodies if body[2:5] in (*kinds, "GSA"))


def claims(log):
    """The accuracy of each fix that a track takes with the default `track-accuracy`."""
    track = run("track", "--replay", "-", "--distance-filter", "0", stdin=b"".join(log))
    return [record["accuracy_m"] for record in track if record["event"] == "position"]


@pytest.mark.parametrize("strength", [45, 36, None])
@pytest.mark.parametrize(("speed", "rate", "lasts"), [(0.02, 4, 30), (0.02, -4, 30), (40, 5, 150), (80, -12, 150)])
def test_a_lift_and_an_aircraft_give_fixes(speed, rate, lasts, strength):
    def height(second):
        return 3000 + rate * min(max(second - 20, 0), lasts)

    log = [epoch(second, speed * second, speed, height(second), strength) for second in range(180)]
    written = claims(log)
    assert len(written) == len(log)
    assert strength != 45 or set(written) == {6.5}
    assert run("once", "--replay", "-", stdin=b"".join(log[25:]))[-1]["event"] == "fix"


def drive(second, **options):
    """A car in a weak signal, whose speed swings between 10 and 30 m/s."""
    north = 20 * second + 50 * math.sin(second / 5)
    return epoch(second, north, 20 + 10 * math.cos(second / 5), 459 + north / 20, 28, **options)


def each_fifth(kind):
    others = tuple({"GGA", "RMC", "GSV"} - {kind})
    return [drive(second, kinds=others if second % 5 else (*others, kind)) for second in range(120)]


TRUE_LOGS = {
    "10 Hz": lambda: [drive(tenth / 10) for tenth in range(600)],
    "0.1 Hz": lambda: [drive(second) for second in range(0, 600, 10)],
    "gaps": lambda: [drive(second) for second in range(200) if second % 50 < 50 - 3 * (second // 50)],
    "GGA each fifth second": lambda: each_fifth("GGA"),
    "RMC each fifth second": lambda: each_fifth("RMC"),
    "GSV each fifth second": lambda: each_fifth("GSV"),
    **{
        f"a clock step of {step} s": lambda step=step: [
            drive(second, stated=second + step * (second > 47)) for second in range(120)
        ]
        for step in (-18, -3, -2, -1, 1, 2, 18)
    },
}


@pytest.mark.parametrize("name", TRUE_LOGS)
def test_a_receiver_that_tells_the_truth_is_not_doubted(name):
    log = TRUE_LOGS[name]()
    # A weak signal is doubted for its first 15 s, which is at most the first quarter of a log.
    written = claims(log)
    assert len(written) >= len(log) - 2 and set(written[len(log) // 4 :]) == {6.5}


def test_the_naps_of_a_paused_track_raise_no_doubt():
    log = [epoch(second, strength=28) for second in range(900)]
    track = run("track", "--replay", "-", "--heartbeat", "60", stdin=b"".join(log))
    paused = [record["event"] for record in track].index("paused")
    assert {record["accuracy_m"] for record in track[paused:] if record["event"] == "position"} == {6.5}


@pytest.mark.parametrize("folder_and_name", ["field/undated-start.log", "nmea/bundg_zeus_9.log"])
def test_the_first_fix_of_a_log_takes_its_date_from_the_next(folder_and_name):
    folder, name = folder_and_name.split("/")
    track = run("track", "--replay", shared(folder) / name, "--distance-filter", "0")
    dates = [record["time"][:11] for record in track if record["event"] == "position"]
    assert len(dates) > 1 and len(set(dates)) == 1 and dates[0].endswith("T")


def test_a_log_that_begins_without_its_date_gives_a_trip_that_since_finds():
    track = pinfix("track", "--replay", shared("field") / "undated-start.log", "--config", "/dev/null").stdout
    (trip,) = run("trips", "-", "--since", "2026-03-01", stdin=track)
    assert trip["event"] == "trip"
    gpx = pinfix("export", "gpx", "-", stdin=track).stdout
    assert gpx.count("<time>2026-03-14T") >= gpx.count("<trkpt") > 1


@pytest.mark.parametrize(("first_date", "dated"), [(4, range(30)), (10, range(30)), (11, range(11, 30)), (30, [])])
def test_fixes_wait_ten_seconds_for_a_date(first_date, dated):
    log = [epoch(second, kinds=("GGA",) if second < first_date else ("GGA", "RMC")) for second in range(30)]
    track = run("track", "--replay", "-", "--distance-filter", "0", stdin=b"".join(log))
    times = [record["time"] for record in track if record["event"] == "position"]
    assert times == [f"{'2026-12-25T' * (second in dated)}12:00:{second:02}Z" for second in range(30)]
