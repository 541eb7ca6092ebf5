"""u-blox's binary protocol: in saved logs, in replays and on a live port."""

import csv
import json
import math
import struct
from datetime import datetime
from itertools import accumulate

import pytest
from live import VADUZ, burst
from support import SHARED, pinfix, records, sentence, shared

LOGS = sorted(path.stem for path in (SHARED / "ubx").glob("*.log")) or ["missing"]
OWN = ("--config", "/dev/null", "--format", "json")
WEEK = 2450
# Noon UTC on Friday 2026-12-25, in milliseconds of that GPS week.
NOON = ((5 * 24 + 12) * 3600 + 18) * 1000


def frame(number, payload):
    body = struct.pack("<BBH", 1, number, len(payload)) + payload
    return b"\xb5\x62" + body + bytes([sum(body) % 256, sum(accumulate(body)) % 256])


def pvt(second, place=VADUZ, kind=3, is_ok=True, is_invalid=False):
    """A 3D fix with a PDOP of 1.6 and a stated accuracy of 2.5 m, `second` seconds after noon."""
    time = struct.pack("<IH6BIi", NOON + second * 1000, 2026, 12, 25, 12, second // 60, second % 60, 7, 20, 0)
    where = struct.pack("<4iI", round(place[1] * 1e7), round(place[0] * 1e7), 506_200, 459_200, 2500)
    rest = bytes(32) + struct.pack("<HB", 160, is_invalid) + bytes(13)
    return frame(0x07, time + bytes([kind, is_ok, 0, 9]) + where + rest)


def sol(second):
    """The same, as an older receiver states it."""
    lat, lon = map(math.radians, VADUZ)
    squashed = 0.00669437999014
    radius = 6378137 / math.sqrt(1 - squashed * math.sin(lat) ** 2)
    x, y = ((radius + 506.2) * math.cos(lat) * part for part in (math.cos(lon), math.sin(lon)))
    z = (radius * (1 - squashed) + 506.2) * math.sin(lat)
    where = struct.pack("<3iI", round(x * 100), round(y * 100), round(z * 100), 250)
    time = struct.pack("<Iih", NOON + second * 1000, 0, WEEK)
    return frame(0x06, time + bytes([3, 13]) + where + bytes(16) + struct.pack("<HBB", 160, 0, 9) + bytes(4))


def seconds(record):
    return datetime.fromisoformat(record["time"]).timestamp()


def metres(record, row):
    north = record["lat"] - float(row["lat"])
    east = (record["lon"] - float(row["lon"])) * math.cos(math.radians(record["lat"]))
    return math.hypot(north, east) * 111_195


def expected(name):
    with (shared("ubx") / f"{name}.expected.csv").open() as file:
        return list(csv.DictReader(file))


def row_of(record, rows):
    [row] = [row for row in rows if abs(seconds(row) - seconds(record)) <= 0.002]
    return row


@pytest.mark.parametrize("name", LOGS)
def test_a_real_log_gives_its_expected_positions(name):
    rows = expected(name)
    result = pinfix("decode", shared("ubx") / f"{name}.log", *OWN, status=0 if rows else None)
    fixes = records(result.stdout)
    found = [row_of(fix, rows) for fix in fixes]
    assert found == [row for row in rows if row in found or row["contested"] == "0"]
    for fix, row in zip(fixes, found, strict=True):
        # The rows between the epochs, and some at them, are from the high-rate messages.
        assert metres(fix, row) <= 0.05 or (row["contested"], row["source"]) == ("1", "gpsd")
        assert fix["receiver_accuracy_m"] > 0
    assert rows or "no navigation message" in result.stderr or "gives no fix" in result.stderr


@pytest.mark.parametrize("name", LOGS)
def test_a_replay_of_a_real_log_stays_on_its_expected_positions(name):
    rows = expected(name)
    flags = ("--warm-up", "0", "--distance-filter", "0", "--track-accuracy", "10000")
    result = pinfix("track", "--replay", shared("ubx") / f"{name}.log", *OWN, *flags, status=0 if rows else 65)
    positions = [record for record in records(result.stdout) if record["event"] == "position"]
    assert bool(positions) == bool(rows)
    for position in positions:
        row = row_of(position, rows)
        assert metres(position, row) <= 0.05 or row["contested"] == "1"


def test_each_instant_of_a_mixed_log_gives_one_fix_and_nmea_wins():
    elsewhere = (47.2, 9.6)
    log = b"".join(pvt(second, elsewhere) + (b"" if second == 2 else burst(second)) for second in range(5))
    fixes = records(pinfix("decode", "-", *OWN, stdin=log).stdout)
    assert [fix["time"] for fix in fixes] == [f"2026-12-25T12:00:0{second}Z" for second in range(5)]
    assert [fix["lat"] for fix in fixes] == pytest.approx([VADUZ[0], VADUZ[0], 47.2, VADUZ[0], VADUZ[0]])
    [summary] = records(pinfix("decode", "-", "--summary", *OWN, stdin=log).stdout)
    assert [summary[key] for key in ("sentences", "ubx_frames", "epochs", "fixes")] == [8, 5, 5, 5]


def assert_is_the_stated_fix(fix):
    assert fix["time"].startswith("2026-12-25T12:0")
    assert (fix["lat"], fix["lon"]) == pytest.approx(VADUZ, abs=2e-7)
    assert (fix["event"], fix["accuracy_m"], fix["receiver_accuracy_m"], fix["sats"]) == ("fix", 8, 2.5, 9)
    assert "hdop" not in fix


@pytest.mark.parametrize("epoch", [pvt, sol])
def test_a_search_with_no_hdop_ends_on_pdop(epoch):
    log = b"".join(map(epoch, range(3)))
    assert_is_the_stated_fix(json.loads(pinfix("once", "--replay", "-", "--warm-up", "0", *OWN, stdin=log).stdout))


def once(port):
    return json.loads(pinfix("once", "--device", port.path, "--warm-up", "0", "--timeout", "20", *OWN).stdout)


def with_satellites_in_nmea(second):
    return pvt(second) + sentence("GPGSV,1,1,01,07,40,083,40")


def after_a_length_that_lies(second):
    return b"\xb5\x62\x02\x15\x00\x0f" + pvt(second)


@pytest.mark.parametrize("epoch", [pvt, sol, with_satellites_in_nmea, after_a_length_that_lies])
def test_a_live_port_gives_a_fix(port, epoch):
    port.talk(epoch)
    assert_is_the_stated_fix(once(port))


def test_a_live_port_with_both_protocols_gives_the_fix_of_nmea(port):
    port.talk(lambda second: pvt(second, (47.2, 9.6)) + burst(second))
    fix = once(port)
    assert (fix["lat"], fix["hdop"]) == pytest.approx((VADUZ[0], 1))


def test_a_position_that_pvt_marks_invalid_is_no_fix():
    # The shorter PVT of u-blox 7 has no such flag, and its byte may hold anything.
    older = frame(0x07, pvt(3, is_invalid=True)[6:90])
    log = pvt(0) + pvt(1, is_invalid=True) + pvt(2) + older
    fixes = records(pinfix("decode", "-", *OWN, stdin=log).stdout)
    assert [fix["time"][17:19] for fix in fixes] == ["00", "02", "03"]
