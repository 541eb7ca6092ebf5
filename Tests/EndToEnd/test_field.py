"""Faults that receivers have in the field."""

import re

import pytest
from live import burst
from support import pinfix, records, sentence, shared

TIMES = [f"2026-03-14T14:20:0{second}Z" for second in range(5)]
FROM_GGA = {"alt_m": 212.4, "hdop": 0.9, "sats": 9, "accuracy_m": 4.5}
HERE = "3352.1000,S,15112.6000,E"


def log(name):
    return shared("field") / f"{name}.log"


def run(*arguments, **options):
    return records(pinfix(*arguments, "--format", "json", **options).stdout)


def without(name, kind, skip=0):
    """The log less its sentences of one kind, from its `skip`th RMC on."""
    lines = [line for line in log(name).read_bytes().splitlines(keepends=True) if line[3:6] != kind]
    start = [index for index, line in enumerate(lines) if line[3:6] == b"RMC"][skip]
    return b"".join(lines[start:])


def repeated(*bodies, start=0):
    """Twelve epochs, with the time in place of `{}`."""
    return b"".join(sentence(body.format(f"0315{second:02}")) for second in range(start, start + 12) for body in bodies)


def gga(place=HERE, quality=1, time="{}"):
    return f"GNGGA,{time},{place},{quality},08,1.0,30.0,M,,M,,"


@pytest.mark.parametrize(
    ("name", "times", "keys"),
    [
        ("position-conflict", TIMES, {"speed_mps": 1.852}),
        ("unknown-quality", TIMES, FROM_GGA | {"quality": "differential"}),
        ("rmc-status-d", TIMES, FROM_GGA | {"speed_mps": 1.852, "course_deg": 1.5, "quality": "rtk-fixed"}),
        ("sats-gns", TIMES, {"sats": 21, "hdop": 0.6, "quality": None}),
        ("no-time", TIMES, FROM_GGA),
        ("short-time", [time.replace("T14", "T08") for time in TIMES], FROM_GGA),
        ("signed-angle", TIMES, FROM_GGA),
        ("short-checksum", TIMES, {"speed_mps": pytest.approx(1.86, abs=0.02)}),
        ("split-sentence", [time[11:] for time in TIMES], FROM_GGA | {"speed_mps": None}),
        ("junk-like-bom", TIMES, FROM_GGA),
        ("stray-gll-time", TIMES, FROM_GGA),
    ],
)
def test_each_log_gives_its_five_fixes(name, times, keys):
    fixes = run("decode", log(name))
    assert [fix["time"] for fix in fixes] == times
    for second, fix in enumerate(fixes):
        assert (fix["lat"], fix["lon"]) == pytest.approx((43.20566667 + second / 60_000, -5.78533333), abs=2e-8)
        assert {key: fix.get(key) for key in keys} == keys


def test_a_search_takes_the_place_that_most_sentences_state():
    assert run("once", "--replay", log("position-conflict"))[-1]["lon"] == -5.78533333


def test_a_track_records_no_stray_gll():
    track = run("track", "--replay", log("stray-gll-time"), "--distance-filter", 0)
    times = {record["time"] for record in track if record["event"] == "position"}
    assert times and times <= set(TIMES)


def test_qzss_is_not_beidou():
    assert run("decode", log("qzss-under-pq"), "--summary")[0]["most_satellites_heard"] == 10


@pytest.mark.parametrize("skip", [0, 2])
@pytest.mark.parametrize("dropped", [None, b"GSA"])
def test_three_satellites_stay_weak_between_ggas(dropped, skip):
    data = without("sparse-gga", dropped, skip)
    fix = run("once", "--replay", "-", stdin=data)[-1]
    assert fix["accuracy_m"] >= 100 and fix["reason"] not in ("accurate", "settled")
    track = run("track", "--replay", "-", "--distance-filter", 0, stdin=data, status=None)
    # With no GSA, nothing tells of the satellites before the first GGA.
    known_from = "2026-03-14T14:20:05Z" if dropped and skip else ""
    assert [record for record in track if "lat" in record and record["time"] >= known_from] == []


def test_a_receiver_with_no_position_sentences_is_told_to_turn_one_on():
    error = run("once", "--replay", log("no-position-sentences"), status=65)[-1]
    assert error["code"] == "no-position"
    assert "no GGA, GNS, RMC or GLL" in error["message"] and "Turn one" in error["message"]


def test_empty_position_sentences_still_get_advice_about_the_sky():
    error = run("once", "--replay", "-", stdin=repeated(gga(",,,", 0), "GPGSV,1,1,01,01,10,100,30"), status=1)[-1]
    assert error["code"] == "no-signal" and "sky" in error["message"]


@pytest.mark.parametrize(
    ("bodies", "words"),
    [
        ([gga(), "GNRMC,{},A,3352.1000,N,15112.6000,E,,,020726,,"], "sentences disagree"),
        ([gga("3352.1000,S,-15112.6000,E")], "minus sign"),
        ([gga(time="")], "time is missing"),
        ([gga(quality=6)], "dead reckoning"),
        ([gga(quality=7)], "manual"),
        ([gga(quality=8)], "simulator"),
        ([gga(quality=15)], "unknown fix quality"),
        ([gga("0000.0000,N,00000.0000,E")], "0, 0"),
        ([gga("33?2.1000,S,15112.6000,E")], "unreadable"),
        ([gga("9952.1000,S,15112.6000,E")], "out of range"),
    ],
)
def test_a_refused_position_is_named_and_the_antenna_is_not_blamed(bodies, words):
    data = repeated(*bodies)
    error = run("once", "--replay", "-", stdin=data, status=65)[-1]
    track = run("track", "--replay", "-", stdin=repeated(gga()) + repeated(*bodies, start=12))
    (lost,) = [record for record in track if record["event"] == "lost"]
    assert error["code"] == lost["code"] == "no-position"
    decoded = pinfix("decode", "-", stdin=data)
    assert decoded.stdout == ""
    empty_track = pinfix("track", "--replay", "-", stdin=data, status=65)
    for message in (error["message"], lost["message"], decoded.stderr, empty_track.stderr):
        assert words in message and not re.search("antenna|sky", message)


def test_doctor_names_a_refused_position(port, folder):
    port.talk(lambda second: sentence(gga(quality=8).format(f"0315{second % 60:02}")))
    result = pinfix("doctor", "--device", port.path, "--baud", 9600, "--output", folder / "fixes.log", status=65)
    assert "simulator mode" in result.stdout and "antenna" not in result.stdout


@pytest.mark.parametrize(("date", "rollover"), [("110507", "corrected"), ("251226", None)])
def test_a_corrected_date_is_marked(port, date, rollover):
    port.talk(lambda second: burst(second, date=date))
    fix = run("once", "--device", port.path, "--baud", 9600)[-1]
    assert fix["time"].startswith("2026-12-25") and fix.get("rollover") == rollover
