"""The van guide, followed on a pty. The service is killed after each drive, as the ignition would do it."""

import csv
import io
import os
import re
import signal

import pytest
from live import VADUZ, clock, no_sky
from manual import blocks
from support import pinfix, records, sentence, wait_for

METRE = 1 / 111_195
SETTINGS = blocks("docs/guides/van-logbook.md", "ini")[0]
ENVIRONMENT = {**os.environ, "TZ": "CET-1"}
# Metres a second, for each second.
SPEEDS = [4, 8, 12, 16, *[20] * 17, 16, 12, 8, 4]
LENGTH = sum(SPEEDS)
# For each drive: the hours after noon UTC, and its start and end in metres north of home.
DRIVES = [(0, 0, LENGTH), (3, LENGTH, 2 * LENGTH), (4, 2 * LENGTH, LENGTH), (6, LENGTH, 0)]
# On this drive the van is off at once, and has gone 120 m by its first fix.
HURRIED_HOUR = 4
SECONDS_TO_FIX = 8


def epoch(second, north, speed):
    lat, lon = VADUZ[0] + north * METRE, VADUZ[1]
    where = f"47{lat % 1 * 60:08.5f},N,009{lon % 1 * 60:08.5f},E"
    travel = f"{abs(speed) * 1.9438:.2f},{0 if speed > 0 else 180}" if speed else "0.0,"
    return sentence(f"GPGGA,{clock(second)},{where},1,09,1.0,459.2,M,47.0,M,,") + sentence(
        f"GPRMC,{clock(second)},A,{where},{travel},251226,,,A"
    )


def north_of_home(lat):
    return (lat - VADUZ[0]) / METRE


class Van:
    """It stands until it is given speeds, and then for three more epochs. After those its receiver is off."""

    def __init__(self, hour, north):
        self.second, self.north = hour * 3600, north
        self.speeds = []
        self.first_fix = self.second + (SECONDS_TO_FIX if hour == HURRIED_HOUR else 0)
        self.seconds_left = None

    def __call__(self, _):
        speed = self.speeds.pop(0) if self.speeds else 0
        self.second += 1
        self.north += speed
        if speed:
            self.seconds_left = 3
        elif self.seconds_left == 0:
            return b""
        elif self.seconds_left:
            self.seconds_left -= 1
        return epoch(self.second, self.north, speed) if self.second >= self.first_fix else no_sky(self.second)


def drive(serve, port, hour, start, end):
    van = Van(hour, start)
    service = serve(env=ENVIRONMENT)
    port.talk(van)
    boot = f"2026-12-25T{12 + hour}"
    if hour != HURRIED_HOUR:
        service.wait_for_status(lambda status: status.get("fix_time", "") >= boot)
    if hour == 0:
        pinfix("region", "add", "home", "--here", "--radius", 100, *service.common[:4])
    van.speeds = [speed if end > start else -speed for speed in SPEEDS]

    def is_at_end(record):
        return record["time"] >= boot and abs(north_of_home(record["lat"]) - end) < 1

    wait_for(lambda: any(map(is_at_end, service.records("position"))), "the halt")
    service.end(signal.SIGKILL)
    port.hush()
    return service


def test_the_guide_gives_each_stop_and_each_trips_true_ends(serve, port, folder):
    (folder / "pinfix.conf").write_text(SETTINGS)
    for hour, start, end in DRIVES:
        service = drive(serve, port, hour, start, end)
        # The kernel's name for its boot cannot be changed, so the journal's is.
        service.journal.write_text(re.sub(r'"boot":"\w{8}"', f'"boot":"hour{hour}"', service.journal.read_text()))

    def read(*command):
        return pinfix(
            *command, service.journal, "--config", service.config, "--since", "2026-12", env=ENVIRONMENT
        ).stdout

    trips = records(read("trips", "--format", "json"))
    ends = [north_of_home(trip[key]) for trip in trips for key in ("from_lat", "to_lat")]
    assert ends == pytest.approx([north for _, *both in DRIVES for north in both], abs=5)
    assert [trip["distance_m"] for trip in trips] == pytest.approx([LENGTH] * 4, abs=10)
    assert (trips[0]["from_name"], trips[-1]["to_name"]) == ("home", "home")

    rows = list(csv.DictReader(io.StringIO(read("trips", "--format", "csv"))))
    assert [(row["start"][:2], row["note"]) for row in rows] == [(str(13 + hour), "") for hour, *_ in DRIVES]
    assert [float(row["parked_min"]) for row in rows[:-1]] == pytest.approx([180, 60, 120], abs=2)

    assert not service.records("lost")
    visits = service.records("visit")
    assert [north_of_home(visit["lat"]) for visit in visits] == pytest.approx([LENGTH, 2 * LENGTH, LENGTH], abs=5)
    assert [visit["duration_s"] for visit in visits] == pytest.approx([10_800, 3600, 7200], abs=120)
    for told in read("log"), (folder / "where.txt").read_text():
        assert told.count(" stayed ") == 3 and "left 'home'" in told
    assert f"{VADUZ[0]:.5f}, {VADUZ[1]:.5f}" in read("log").splitlines()[-1]
