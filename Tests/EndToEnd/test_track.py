"""Searches and tracks through the real command, on real logs and on made-up journeys."""

import csv
import math
import random
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from support import PINFIX, pinfix, records, sentence, shared

METRES_PER_DEGREE = 111_195.08
START = datetime(2026, 12, 31, 23, 50, tzinfo=UTC)
LAT, LON = 47.14, 9.52


def replay(command, log, *flags, status=0):
    return records(pinfix(command, "--replay", log, "--format", "json", *flags, status=status).stdout)


def only(found, *events):
    return [record for record in found if record["event"] in events]


def apart(first, second):
    north = float(first["lat"]) - float(second["lat"])
    east = (float(first["lon"]) - float(second["lon"])) * math.cos(math.radians(float(first["lat"])))
    return math.hypot(north, east) * METRES_PER_DEGREE


def time_of_day(record):
    clock = record["time"].split("T")[-1].removesuffix("Z")
    return clock if "." in clock else clock + ".000"


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def real_logs():
    """Each log that holds a fix, with its fixes as an independent decoder read them."""
    for log in sorted(shared("nmea").glob("*.log")):
        if rows := [row for row in read_rows(log.with_suffix(".expected.csv")) if row["contested"] == "0"]:
            yield log, rows


def is_usable(row):
    return 0 < float(row["hdop"] or 0) <= 10 and row["sats"] not in ("1", "2", "3")


def test_with_no_warm_up_a_search_ends_at_the_first_accurate_fix():
    rows = read_rows(shared("nmea") / "first-fix.csv")
    ends = {row["name"]: replay("once", shared("nmea") / f"{row['name']}.log", "--warm-up=0")[-1] for row in rows}
    accurate = [row for row in rows if ends[row["name"]]["reason"] == "accurate"]
    assert {end["reason"] for end in ends.values()} <= {"accurate", "settled"}
    assert len(accurate) > 0.9 * len(rows)
    for row in accurate:
        end = ends[row["name"]]
        assert time_of_day(end) == row["utc"], row["name"]
        assert apart(end, row) < 0.02, row["name"]
        assert end["accuracy_m"] == pytest.approx(float(row["accuracy_m"]), abs=0.051), row["name"]


def test_every_log_that_holds_a_fix_ends_with_one():
    ends = {log.name: replay("once", log, status=None)[-1]["event"] for log, _ in real_logs()}
    assert ends and {name for name, event in ends.items() if event != "fix"} == set()


def test_filter_zero_writes_every_usable_epoch():
    for log, rows in real_logs():
        written = only(replay("track", log, "--distance-filter", 0, "--warm-up=0", status=None), "position")
        times = {time_of_day(record) for record in written}
        in_order = [rows[0]] + [row for before, row in pairwise(rows) if row["utc"] > before["utc"]]
        assert [row["utc"] for row in in_order if is_usable(row) and row["utc"] not in times] == [], log.name


@pytest.mark.parametrize("metres", [3, 10, 50])
def test_positions_are_the_filter_apart_and_cover_the_movement(metres):
    moving = 0
    for log, rows in real_logs():
        # The fixes of a slow receiver may be wander, which is not written.
        fast = [row for row in rows if is_usable(row) and float(row["speed_mps"] or 0) >= 3]
        if not any(apart(row, fast[0]) > 50 for row in fast):
            continue
        moving += 1
        written = only(replay("track", log, "--distance-filter", metres, "--warm-up=0"), "position")
        steps = [apart(before, record) for before, record in pairwise(written) if record.get("speed_mps", 0) >= 0.5]
        assert all(step > metres - 0.01 for step in steps), log.name
        # A lone fix off the track is a wild jump; two in a row would be a stretch.
        missed = [all(apart(row, record) > metres for record in written) for row in fast]
        assert not any(map(all, pairwise(missed))), log.name
    assert moving > 0


class Journey:
    """A log of one epoch a second along an east-west line, with an error that wanders."""

    def __init__(self, east=0.0, wander=2.0):
        self.east, self.wander, self.seconds = east, wander, 0
        self.random = random.Random(1)
        self.error = [0.0, 0.0]
        self.lines = []

    def stand(self, seconds):
        for _ in range(seconds):
            self.step(0)
        return self

    def drive(self, to):
        steps = math.ceil(abs(to - self.east) / 14)
        for metres in [(to - self.east) / steps] * steps:
            self.step(metres)
        return self

    def step(self, metres):
        self.east += metres
        self.error = [0.95 * part + self.random.gauss(0, 0.312 * self.wander) for part in self.error]
        lat, lon = LAT + self.error[0] / METRES_PER_DEGREE, longitude(self.east + self.error[1])
        where = f"{int(lat):02}{lat % 1 * 60:08.5f},N,{int(lon):03}{lon % 1 * 60:08.5f},E"
        clock, date = (START + timedelta(seconds=self.seconds)).strftime("%H%M%S %d%m%y").split()
        motion = f"{abs(metres) * 1.944:.1f},{270 if metres < 0 else 90}"
        self.lines.append(sentence(f"GPGGA,{clock},{where},1,08,1.0,455,M,48,M,,"))
        self.lines.append(sentence(f"GPRMC,{clock},A,{where},{motion},{date},,,A"))
        self.seconds += 1

    def save(self, folder):
        path = folder / "journey.nmea"
        path.write_bytes(b"".join(self.lines))
        return path


def longitude(east):
    return LON + east / METRES_PER_DEGREE / math.cos(math.radians(LAT))


def seconds_in(text):
    return (datetime.fromisoformat(text) - START).total_seconds()


@pytest.fixture
def home(tmp_path):
    """Flags for a region of 100 m around the origin, among a thousand others."""
    circles = [("home", LAT, LON)] + [(f"far{n}", LAT + 0.1 + n / 1000, LON) for n in range(1000)]
    path = tmp_path / "pinfix.conf"
    path.write_text("".join(f"[region {name}]\nlat = {lat}\nlon = {lon}\nradius = 100\n" for name, lat, lon in circles))
    return ["--config", path]


@pytest.mark.parametrize("pause", ["yes", "no"])
def test_an_hour_on_a_regions_edge_gives_at_most_one_event(tmp_path, home, pause):
    found = replay("track", Journey(east=100, wander=5).stand(3600).save(tmp_path), *home, f"--auto-pause={pause}")
    assert len(only(found, "inside", "enter", "exit")) <= 1
    assert len(only(found, "paused", "resumed")) == (pause == "yes")


def test_a_drive_through_a_region_gives_one_enter_and_one_exit(tmp_path, home):
    found = replay("track", Journey(east=-500, wander=5).drive(500).save(tmp_path), *home)
    crossings = [(record["event"], record["region"]) for record in only(found, "inside", "enter", "exit")]
    assert crossings == [("enter", "home"), ("exit", "home")]


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    journey, stays = Journey(wander=3), []
    for hours, goal in [(8, 12_000), (9, 0), (6, None)]:
        stays.append((journey.east, journey.seconds, journey.stand(hours * 3600).seconds))
        if goal is not None:
            journey.drive(6000).stand(90).drive(goal)
    return journey.save(tmp_path_factory.mktemp("day")), stays


@pytest.mark.parametrize(("mode", "slack"), [("track", 10), ("significant", 310)])
def test_a_day_of_home_office_and_back_gives_three_visits(day, mode, slack):
    log, stays = day
    found = replay("track", log, "--mode", mode)
    assert only(found, "lost") == []
    for visit, (east, arrival, departure) in zip(only(found, "visit"), stays, strict=True):
        assert apart(visit, {"lat": LAT, "lon": longitude(east)}) < 3
        assert seconds_in(visit["arrival"]) == pytest.approx(arrival, abs=slack)
        assert seconds_in(visit["departure"]) == pytest.approx(departure, abs=slack)
        assert visit["address"]


@pytest.mark.parametrize("hours", [5, -5])
def test_a_wild_timestamp_loses_no_other_fix(tmp_path, hours):
    journey = Journey().drive(140)
    journey.seconds += hours * 3600
    journey.step(14)
    journey.seconds -= hours * 3600
    found = replay("track", journey.drive(294).save(tmp_path), "--distance-filter", 0)
    assert {seconds_in(record["time"]) for record in only(found, "position")} >= set(range(21)) - {10}
    assert only(found, "lost") == []


def test_a_gap_in_a_log_is_a_lost_signal(tmp_path):
    journey = Journey(wander=0).drive(28)
    journey.seconds += 600
    found = replay("track", journey.drive(56).save(tmp_path))
    events = [record["event"] for record in only(found, "position", "lost", "found")]
    assert events == ["position", "position", "lost", "found", "position", "position"]


def own_memory(process):
    """Kilobytes of heap and stack. Mapped files are left out: the kernel takes those pages back at will."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s*(\d+)", status)[1])


def test_a_week_at_ten_hertz_needs_no_more_memory_than_an_hour(tmp_path, home):
    week, output = 7 * 86_400, tmp_path / "week.json"
    simulate = ["simulate", "walk", "--warm", "--rate=10", f"--duration={week}", "--start=2026-12-28T12:00:00Z"]
    track = ["track", "--replay", "-", "--format=json", "--distance-filter=50", *home]
    with (
        output.open("wb") as file,
        subprocess.Popen([PINFIX, *simulate], stdout=subprocess.PIPE) as receiver,
        subprocess.Popen([PINFIX, *track], stdin=subprocess.PIPE, stdout=file) as tracker,
    ):
        epochs = 0
        while epochs < 36_000:
            chunk = receiver.stdout.read(65_536)
            assert chunk
            epochs += chunk.count(b"GGA")
            tracker.stdin.write(chunk)
        after_an_hour = own_memory(tracker)
        shutil.copyfileobj(receiver.stdout, tracker.stdin)
        after_a_week = own_memory(tracker)
    assert (receiver.returncode, tracker.returncode) == (0, 0)
    assert after_a_week - after_an_hour <= 16
    found = records(output.read_text())
    assert only(found, "lost") == []
    times = [seconds_in(record["time"]) for record in only(found, "position")]
    assert times[-1] - times[0] > week - 600
    assert all(0 < later - earlier < 600 for earlier, later in pairwise(times))


@pytest.mark.parametrize("hours", [5, -5])
def test_a_wild_timestamp_on_the_first_fix_does_not_end_the_search(hours):
    def rough(second, hdop):
        clock = (START + timedelta(seconds=second)).strftime("%H%M%S")
        return sentence(f"GPGGA,{clock},4708.4,N,00931.2,E,1,08,{hdop},455,M,48,M,,")

    log = rough(hours * 3600, 5) + rough(1, 4) + rough(2, 3) + rough(3, 1)
    assert records(pinfix("once", "--replay", "-", "--format", "json", stdin=log).stdout)[0]["reason"] == "accurate"


@pytest.mark.parametrize(("metres", "positions"), [(20, 2), (500, 1)])
def test_the_last_step_of_a_log_counts_unless_it_is_wild(tmp_path, metres, positions):
    journey = Journey(wander=0).stand(5)
    journey.step(metres)
    assert len(only(replay("track", journey.save(tmp_path)), "position")) == positions


def replayed(*bodies, flags=()):
    log = b"".join(sentence(body) for body in bodies)
    return records(pinfix("track", "--replay", "-", "--format", "json", *flags, stdin=log).stdout)


def standing(second, date=None):
    time = f"{second // 3600 % 24:02}{second // 60 % 60:02}{second % 60:02}"
    place = "4708.3562,N,00931.3500,E"
    return f"GPRMC,{time},A,{place},0.0,,{date},,,A" if date else f"GPGGA,{time},{place},1,09,1.0,459.2,M,47.0,M,,"


def test_a_heading_before_the_first_fix_is_not_dated_by_the_receivers_unset_clock(port, serve):
    service = serve("--mode", "track", "--heading-filter", "5")
    port.talk(lambda second: sentence(f"GPRMC,0000{second % 60:02},V,,,,,,,060180,,,N") + sentence("HCHDT,90.0,T"))
    assert service.wait_for("heading")["time"][:4] == service.records("tracking")[0]["time"][:4]


def test_a_visit_across_midnight_with_no_date_has_its_length():
    (visit,) = only(replayed(*map(standing, range(18 * 3600, 33 * 3600 + 1, 5))), "visit")
    assert visit["duration_s"] == pytest.approx(15 * 3600, abs=10)
    assert (visit["arrival"], visit["departure"]) == ("18:00:00Z", "09:00:00Z")


def test_a_clock_that_is_set_back_does_not_shorten_a_visit():
    seconds = [*range(43_200, 43_600), *range(40_000, 40_400)]
    (visit,) = only(replayed(*(standing(second, "251226") for second in seconds)), "visit")
    assert visit["duration_s"] == pytest.approx(800, abs=2)
    assert seconds_in(visit["departure"]) - seconds_in(visit["arrival"]) == visit["duration_s"]


@pytest.mark.parametrize("dates", [("311226", "010127"), (None, None)])
def test_no_fix_is_dropped_at_a_leap_second(dates):
    before = [standing(86_398, dates[0]), standing(86_399, dates[0])]
    leap = before[1].replace("235959", "235960")
    found = replayed(*before, leap, standing(0, dates[1]), standing(1, dates[1]), flags=("--distance-filter", "0"))
    times = [record["time"][-9:-1] for record in only(found, "position")]
    assert times == ["23:59:58", "23:59:59", "23:59:60", "00:00:00", "00:00:01"]
