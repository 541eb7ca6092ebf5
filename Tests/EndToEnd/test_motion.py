"""Standing, moving, trips and stops: on real logs, on faults from the field, and with the power cut."""

import gzip
import json
import math
import re
import signal
import subprocess
import sys

import pytest
from live import clock
from manual import blocks
from support import PINFIX, pinfix, records, sentence, shared, wait_for

METRE = 1 / 111_195


def trips(journal, *flags):
    return records(pinfix("trips", "-", "--format", "json", *flags, stdin=journal).stdout)


def track(log, *flags):
    return pinfix("track", "--replay", "-", "--format", "json", *flags, stdin=log).stdout


def only(journal, event):
    return [record for record in records(journal) if record["event"] == event]


def field(name):
    return (shared("field") / f"{name}.log").read_bytes()


def real(name):
    return gzip.decompress((shared("tracks") / f"{name}.log.gz").read_bytes())


def epoch(second, north, speed, east=0.0, hdop=0.9):
    """A fix that many metres from 47° N, 9° E, going north."""
    where = f"47{north * METRE * 60:08.5f},N,009{east * METRE * 60 / math.cos(math.radians(47)):08.5f},E"
    return sentence(f"GPGGA,{clock(second)},{where},1,09,{hdop},459.2,M,47.0,M,,") + sentence(
        f"GPRMC,{clock(second)},A,{where},{speed * 1.944:.2f},0.0,251226,,,A"
    )


def scores():
    """The cells of the scorer's motion tables, by group and column."""
    scorer = [sys.executable, shared("tracks") / "score.py", PINFIX, "--only", "motion"]
    groups = {}
    for table in subprocess.run(scorer, capture_output=True, text=True, check=True).stdout.strip().split("\n\n"):
        header, *rows = (re.split("  +", line) for line in table.splitlines())
        groups |= {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    return groups


def size(cell):
    return float(re.search(r"[\d.]+", cell)[0])


def is_all(cell):
    """Whether a cell such as "3 of 3" or "4 for 4" has the same number twice."""
    found, _, expected = cell.split()
    return found == expected


def test_the_real_logs_reach_their_targets():
    """One test, so that parallel workers do not each run the scorer."""
    groups = scores()
    for signal_, drag, no_fix in [("weak", 90, 5), ("fair", 65, 2)]:
        row = groups[f"standing, {signal_} signal"]
        assert size(row["phantom"]) <= 5, row
        assert [row["false trips"], row["exits"], row["outside alarms"]] == ["0", "0", "0"], row
        assert is_all(row["visits"]) and is_all(row["drags caught"]), row
        assert size(row["caught by"]) <= drag and size(row["no-fix alarms"]) <= no_fix, row
    for group, median, worst in [("journeys", 1, 4), ("canyon, M8T", 7, 20), ("canyon, F9P and phones", 1, 4)]:
        row = groups[group]
        assert size(row["distance error"]) <= median and size(row["worst"]) <= worst, row
        assert all(is_all(row[column]) for column in ["right trip count", "stops visited", "exits seen"]), row
        assert row["extra visits"] == "0", row
    assert size(groups["journeys"]["exit at"]) <= 90


@pytest.mark.parametrize("name", ["car-reno", "walk-stockholm", "sail-lake"])
def test_a_track_and_its_every_epoch_give_the_same_trips(name):
    log = real(name)
    tracked = trips(track(log))
    assert tracked
    for journal in [track(log, "--distance-filter", "0"), pinfix("decode", "-", stdin=log).stdout]:
        distances = [trip["distance_m"] for trip in trips(journal)]
        assert distances == pytest.approx([trip["distance_m"] for trip in tracked], rel=0.01, abs=50)


def test_each_trip_ends_where_and_when_its_visit_begins():
    journal = track(real("car-reno"))
    ends = {(trip["end"], trip["to_lat"]) for trip in trips(journal)}
    # The log begins with a stop, at which no trip ends.
    arrivals = {(visit["arrival"], visit["lat"]) for visit in only(journal, "visit")[1:]}
    assert len(arrivals) >= 3 and arrivals <= ends


DISTANCES = {"teleport": [530], "zero-speed": [2800], "wild-first-fix": [], "parked-drift": [], "clock-step": [2800]}
ROUTES = {
    "tracked": track,
    "every epoch": lambda log: track(log, "--distance-filter", "0"),
    "decoded": lambda log: pinfix("decode", "-", stdin=log).stdout,
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", DISTANCES)
def test_a_fault_from_the_field_gives_the_true_trips(name, route):
    found = trips(ROUTES[route](field(name)))
    assert [trip["distance_m"] for trip in found] == pytest.approx(DISTANCES[name], rel=0.03)


def test_a_journal_that_was_cut_short_of_the_halt_ends_its_trip_where_the_van_stood():
    first, second = trips(field("ignition-end"))
    assert (first["to_lat"], second["from_lat"]) == pytest.approx((43.20561, 43.20561), abs=1e-4)
    assert (first["distance_m"], second["distance_m"]) == pytest.approx((610, 300), abs=10)
    assert first["end"] < "2026-03-14T14:02" and "left_earlier" not in second


@pytest.mark.parametrize(("seconds", "metres"), [(3, 900), (60, 5000), (200, 40_000)])
@pytest.mark.parametrize("route", ROUTES)
def test_a_leap_adds_no_distance(seconds, metres, route):
    def fix(second):
        return epoch(second, 420, 0, east=metres) if 300 <= second < 300 + seconds else epoch(second, second * 1.4, 1.4)

    (trip,) = trips(ROUTES[route](b"".join(map(fix, range(900)))))
    assert trip["distance_m"] == pytest.approx(1260, rel=0.03)


@pytest.mark.parametrize("metres", [200, 20_000])
def test_a_burst_of_wild_fixes_crosses_no_region(tmp_path, metres):
    settings = tmp_path / "pinfix.conf"
    settings.write_text("[region home]\nlat = 47\nlon = 9\nradius = 50\n")
    log = b"".join(epoch(second, metres * (60 <= second < 63), 0) for second in range(120))
    events = [record["event"] for record in records(track(log, "--config", settings, "--auto-pause", "no"))]
    assert events == ["tracking", "inside", "position"]


def test_an_aircraft_is_no_leap():
    (trip,) = trips(track(b"".join(epoch(second, second * 230, 230) for second in range(0, 400, 5))))
    assert trip["distance_m"] == pytest.approx(395 * 230, rel=0.02)


@pytest.mark.parametrize(("hdop", "stated"), [(0.9, 0), (8, 1.4)])
def test_a_walk_is_one_trip_despite_a_false_speed_or_a_poor_signal(hdop, stated):
    def fix(second):
        return epoch(second, 1.4 * min(second, 860 - second), stated if 100 < second < 700 else 1.4, hdop=hdop)

    (trip,) = trips(track(b"".join(map(fix, range(861)))))
    assert trip["distance_m"] == pytest.approx(1200, rel=0.03 if hdop < 1 else 0.12)


def test_a_standing_receiver_that_creeps_out_and_back_writes_no_track():
    log = b"".join(epoch(second, max(0, 60 - abs(second - 300) / 2), 0) for second in range(600))
    assert len(only(track(log), "position")) == 1


def test_a_swing_at_anchor_is_written_but_is_no_trip(tmp_path):
    settings = tmp_path / "pinfix.conf"
    settings.write_text(f"[region anchor]\nlat = {47 + 100 * METRE}\nlon = 9\nradius = 90\nwatch = yes\n")
    log = b"".join(epoch(t, 100 + 70 * math.sin(t / 70), abs(math.cos(t / 70))) for t in range(1800))
    journal = track(log, "--config", settings)
    assert len(only(journal, "position")) > 80 and len(only(journal, "visit")) == 1
    assert trips(journal) == [] and only(journal, "alarm") == []


class Van:
    """Stands until it is told to drive, and then goes north for six seconds at 30 m/s."""

    def __init__(self):
        self.north, self.seconds_to_go, self.hours_off = 0, 0, 0

    def epoch(self, second):
        speed = 30 * (self.seconds_to_go > 0)
        self.seconds_to_go -= speed > 0
        self.north += speed
        return epoch(second + self.hours_off * 3600, self.north, speed)


def test_the_van_guide_gives_each_stop_although_the_power_goes_with_the_ignition(folder, port, serve):
    (folder / "pinfix.conf").write_text(blocks("docs/guides/van-logbook.md", "ini")[0])
    van = Van()
    for hour in [0, 2, 5]:
        van.hours_off = hour
        service = serve()
        port.talk(van.epoch)

        def rests_at(north, service=service, hour=hour):
            return any(
                record["time"][11:13] == str(12 + hour)
                and record["speed_mps"] == 0
                and abs(record["lat"] - 47 - north * METRE) < METRE
                for record in service.records("position")
            )

        service.wait_for_state("tracking")
        goal = van.north + 180
        van.seconds_to_go = 6
        wait_for(lambda goal=goal, rests_at=rests_at: rests_at(goal), "the position at rest")
        service.end(signal.SIGKILL)
        port.hush()

    journal = service.journal.read_text()
    found = trips(journal)
    ends = [[round((trip[end] - 47) / METRE) for end in ["from_lat", "to_lat"]] for trip in found]
    assert ends == [[0, 180], [180, 360], [360, 540]], json.dumps(found)
    assert not any({"left_earlier", "unseen", "unfinished"} & trip.keys() for trip in found)
    stops = [(visit["arrival"], visit["departure"]) for visit in only(journal, "visit")]
    assert stops == [(found[0]["end"], found[1]["time"]), (found[1]["end"], found[2]["time"])]


def journey(*stretches, hdop=0.9, step=1):
    """A log that goes north. Each stretch is a number of seconds and a speed."""
    log, second, north = b"", 0, 0.0
    for seconds, speed in stretches:
        for _ in range(seconds // step):
            second += step
            north += speed * step
            log += epoch(second, north, speed, hdop=hdop)
    return log


def with_a_gap(log, first, last):
    """The log of a `journey` without the epochs from second `first` to second `last`."""
    lines = log.splitlines(keepends=True)
    return b"".join(lines[: 2 * (first - 1)] + lines[2 * last :])


def test_a_creeping_first_fix_does_not_put_the_departure_minutes_early():
    # The van leaves at second 1000, and has its first fix 60 m on, in a queue.
    log = journey((100, 10), (900, 0), (12, 5), (10, 0.45), (100, 10))
    journal = track(with_a_gap(log, 130, 1012))
    (visit,) = only(journal, "visit")
    assert visit["duration_s"] == pytest.approx(900, abs=60)
    assert trips(journal)[1]["time"] == visit["departure"]


@pytest.mark.parametrize(("seconds_seen", "accuracy"), [(30, 150), (400, 7)])
def test_a_stop_somewhere_in_a_gap_is_as_uncertain_as_the_gap_is_long(seconds_seen, accuracy):
    # The sky is lost while the van rolls, and found 150 m on, where it stands.
    log = journey((100, 10), (1800, 0), (15, 10), (seconds_seen, 0), (100, 10))
    (visit,) = only(track(with_a_gap(log, 101, 1915)), "visit")
    assert visit["accuracy_m"] == pytest.approx(accuracy, abs=2)


@pytest.mark.parametrize(("speed", "hdop"), [(0.6, 6), (0.7, 8), (1.2, 14)])
def test_a_slow_steady_move_in_a_poor_signal_is_one_trip_with_no_stay(speed, hdop):
    journal = track(journey((400, 0), (1800, speed), (400, 0), hdop=hdop))
    (trip,) = trips(journal)
    assert trip["distance_m"] == pytest.approx(1800 * speed, rel=0.1)
    assert len(only(journal, "visit")) == 2 and trip["time"] == only(journal, "visit")[0]["departure"]


@pytest.mark.parametrize(("speed", "step"), [(230, 1), (25, 10)])
def test_long_steps_that_take_only_seconds_are_timed(speed, step):
    (trip,) = trips(track(journey((400, 0), (200, speed), (400, 0), step=step)))
    assert trip["moving_s"] == pytest.approx(200, abs=30)


def test_a_trip_belongs_only_to_the_span_in_which_it_began():
    journal = track(journey((400, 0), (300, 20), (400, 0)))
    halfway = ("--since", "2026-12-25T12:09Z")
    assert len(trips(journal, *halfway)) == 1 and trips(journal, "--by", "month", *halfway) == []
    assert len(trips(journal, "--by", "month", "--until", halfway[1])) == 1
