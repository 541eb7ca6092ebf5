"""Trips as rows and totals, units, local dates, and numbered fixes."""

import csv
import gzip
import io
import os
import re
import signal
import subprocess
import termios
from pathlib import Path

import pytest
from journals import AWKWARD_NAMES, fix, line
from support import PINFIX, pinfix, records, shared, wait_for

METRE = 1 / 111_195
VIENNA = "CET-1CEST,M3.5.0,M10.5.0/3"
HOME, WORK = "Gapont 2b, 9495 Triesen, Liechtenstein", "Städtle 34, 9490 Vaduz, Liechtenstein"
REGIONS = "[region town]\nlat = 47\nlon = 9\nradius = 2000\n[region home]\nlat = 47\nlon = 9\nradius = 100\n"


def drive(day, minute, start, end, home=HOME, **keys):
    """From rest to rest at 10 m/s, between two places that lie so many metres north of home."""
    text = line(minute * 60, "tracking", trigger="boot", mode="track")
    for metres in range(start, end + (1 if end > start else -1), 100 if end > start else -100):
        place = {"lat": round(47 + metres * METRE, 8), "lon": 9, "accuracy_m": 4, "address": WORK if metres else home}
        speed = 0 if metres in (start, end) else 10
        text += line(minute * 60 + abs(metres - start) // 10, "position", **place, speed_mps=speed, **keys)
    return text.replace("2026-12-25", day)


# In Vienna the second drive passes midnight, and the third is on the first day of December.
JOURNAL = drive("2026-11-30", 420, 0, 6000) + drive("2026-11-30", 1375, 6000, 0) + drive("2026-11-30", 1410, 0, 3000)
JOURNAL += line(0, "stopped", clock="unsynced")


def run(command, *flags, journal=JOURNAL, zone=VIENNA, config="/dev/null", **options):
    environment = {**os.environ, "TZ": zone}
    return pinfix(*command.split(), "-", "--config", config, *flags, stdin=journal, env=environment, **options)


def lines(*flags, **options):
    """What `trips` prints, without its padding or the year of a day."""
    text = re.sub(" +", " ", run("trips", *flags, **options).stdout)
    return re.sub(r"(\d \w{3}) 2026", r"\1", text).splitlines()


def rows(*flags, **options):
    return list(csv.reader(io.StringIO(run("trips", "--format", "csv", *flags, **options).stdout)))


@pytest.fixture
def config(folder):
    (folder / "pinfix.conf").write_text(REGIONS)
    return folder / "pinfix.conf"


def test_a_row_for_each_trip_in_local_time(config):
    home = f"home ({HOME})"
    assert rows(config=config) == [
        ["date", "start", "end", "distance_km", "moving_min", "parked_min", "from", "to", "end_date", "note"],
        ["2026-11-30", "08:00", "08:10", "6", "10", "945", home, WORK, "2026-11-30", ""],
        ["2026-11-30", "23:55", "00:05", "6", "10", "25", WORK, home, "2026-12-01", ""],
        ["2026-12-01", "00:30", "00:35", "3", "5", "", home, WORK, "2026-12-01", ""],
    ]


def test_the_last_trip_of_a_month_knows_how_long_it_was_parked():
    assert [row[5] for row in rows("--since", "2026-11", "--until", "2026-11")[1:]] == ["945", "25"]


def test_lines_lead_with_the_smallest_region_and_end_with_a_total(config):
    assert lines(config=config) == [
        "Mon 30 Nov 08:00 to 08:10 6 km 10 min moving home (Gapont 2b) → Städtle 34, 9490 Vaduz",
        "Mon 30 Nov 23:55 to 00:05 6 km 10 min moving Städtle 34, 9490 Vaduz → home (Gapont 2b)",
        "Tue 1 Dec 00:30 to 00:35 3 km 5 min moving home (Gapont 2b) → Städtle 34, 9490 Vaduz",
        "Total, 3 trips 15 km 25 min moving",
    ]
    assert len(lines("--until", "2026-11-30T12:00")) == 1
    found = records(run("trips", "--format", "json", config=config).stdout)
    assert [(trip.get("from_name"), trip.get("to_name")) for trip in found] == [
        ("home", None),
        (None, "home"),
        ("home", None),
    ]


def test_a_region_that_was_removed_still_names_its_trips():
    (trip,) = records(run("trips", "--format", "json", journal=drive("2026-11-30", 0, 0, 500, regions="yard")).stdout)
    assert (trip["from_name"], trip["to_name"]) == ("yard", "yard")


def test_totals_by_local_day_and_month():
    assert lines("--by", "day") == ["Mon 30 Nov 2 trips 12 km 20 min moving", "Tue 1 Dec 1 trip 3 km 5 min moving"]
    assert lines("--by", "month", zone="UTC") == ["Nov 2026 3 trips 15 km 25 min moving"]
    assert rows("--by", "month") == [
        ["date", "trips", "distance_km", "moving_min"],
        ["2026-11", "2", "12", "20"],
        ["2026-12", "1", "3", "5"],
    ]
    days = records(run("trips", "--by", "day", "--format", "json").stdout)
    assert [(day["time"], day["date"], day["trips"]) for day in days] == [
        ("2026-11-29T23:00:00Z", "2026-11-30", 2),
        ("2026-11-30T23:00:00Z", "2026-12-01", 1),
    ]


@pytest.mark.parametrize(("stop", "distances"), [("24 min", ["6", "6", "3"]), ("30min", ["6", "9"]), ("20h", ["15"])])
def test_stop_is_the_halt_that_ends_a_trip(stop, distances):
    assert [row[3] for row in rows("--stop", stop)[1:]] == distances


@pytest.mark.parametrize(
    "flags", [["--stop", "soon"], ["--stop", "0"], ["--by", "week"], ["--format", "xls"], ["--excel"]]
)
def test_a_bad_option_is_named(flags):
    assert flags[0] in run("trips", *flags, status=64).stderr


@pytest.mark.parametrize("excel", [[], ["--excel"]])
def test_no_address_is_taken_for_a_formula(excel):
    for name in [*AWKWARD_NAMES, "@x", "+1", "\t=1", "\x1b" * 40]:
        _, row = rows(*excel, journal=drive("2026-11-30", 0, 0, 500, home=name))
        assert row[6].lstrip()[0] not in "=+-@" and row[6].lstrip("'") == name.replace("\x1b", "\ufffd")


def test_collect_puts_the_trips_on_the_stick(folder, config):
    (folder / "fixes.log").write_text(JOURNAL)
    flags = ["--config", config, "--output", folder / "fixes.log", "--socket", folder / "none"]
    copy = Path(pinfix("collect", folder, *flags, env={**os.environ, "TZ": VIENNA}).stdout.strip())
    with (copy / "trips.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == rows(config=config)


def test_on_a_narrow_terminal_the_places_get_a_line_of_their_own(folder):
    (folder / "fixes.log").write_text(JOURNAL)
    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 80))
    subprocess.run([PINFIX, "trips", "--config", "/dev/null", folder / "fixes.log"], stdout=device, check=True)
    shown = b""
    while not re.search(b"Total.*\n", shown):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(device)
    shown = shown.decode().splitlines()
    assert max(map(len, shown)) <= 80 and shown[1] == "    Gapont 2b, 9495 Triesen → Städtle 34, 9490 Vaduz"


@pytest.mark.parametrize(
    ("units", "distance", "accuracy", "column"),
    [
        ("imperial", "3.7 mi", "±13 ft", ["distance_mi", "3.73"]),
        ("nautical", "3.2 nmi", "±4 m", ["distance_nmi", "3.24"]),
    ],
)
def test_units_change_what_people_read_and_no_record(units, distance, accuracy, column):
    assert f" {distance} " in lines("--units", units)[0]
    assert f" {accuracy} " in run("log", "--units", units).stdout
    table = rows("--units", units)
    assert [row[-1] for row in table[:2]] == column and [row[:-1] for row in table] == rows()
    assert run("trips", "--format", "json", "--units", units).stdout == run("trips", "--format", "json").stdout


def test_a_date_is_the_same_local_day_in_every_command():
    journal = pinfix("track", "--config", "/dev/null", "--replay", shared("field") / "local-day.log").stdout
    for command, sign in [("trips", "→"), ("log", "±"), ("export csv", "position"), ("export gpx", "<trkpt")]:
        for day, has_drive in [
            ("2026-03-14", True),
            ("2026-03-13", False),
            ("2026-03-13Z", True),
            ("2026-03-14Z", False),
        ]:
            shown = run(command, "--since", day, "--until", day, journal=journal, zone="AEST-10AEDT,M10.1.0,M4.1.0/3")
            assert (sign in shown.stdout) == has_drive, (command, day)


def test_a_day_on_which_the_clocks_go_back_has_25_hours():
    times = ["24T21:59:59", "24T22:00:00", "25T22:59:59", "25T23:00:00"]
    journal = "".join(f"2026-10-{time}Z fix lat=47 lon=9 reason=accurate\n" for time in times)
    table = run("export csv", "--since", "2026-10-25", "--until", "2026-10-25", journal=journal).stdout
    assert [row[8:19] for row in table.splitlines()[1:]] == times[1:3]


@pytest.fixture
def unset_clock(folder, fake_clock):
    return {"TZ": "UTC", "LD_PRELOAD": str(fake_clock), "SYNCHRONISED": str(folder / "synchronised")}


def test_today_goes_by_the_receiver_while_the_clock_is_not_set(folder, unset_clock):
    (folder / "fixes.log").write_text(drive("2099-01-01", 60, 0, 1000) + drive("2099-01-02", 60, 1000, 0))
    flags = [folder / "fixes.log", "--config", "/dev/null", "--since", "today", "--until", "today"]
    for command, day in [("trips", "Fri  2 Jan 01:"), ("log", "Fri  2 Jan 01:"), ("export csv", "2099-01-02")]:
        result = pinfix(*command.split(), *flags, env=unset_clock)
        assert day in result.stdout and not re.search("1 Jan|2099-01-01", result.stdout)
        assert "The clock is not set, so today is taken to be 2099-01-02" in result.stderr
    (folder / "synchronised").touch()
    assert pinfix("trips", *flags, env=unset_clock).stderr == "pinfix: There is no trip in that span of time.\n"


def test_a_fix_from_an_earlier_boot_has_no_age_while_the_clock_is_not_set(folder, unset_clock):
    (folder / "fixes.log").write_text(fix(0, boot="earlier", uptime_s=50).replace("2026", "2020"))
    flags = ["--config", "/dev/null", "--output", folder / "fixes.log", "--socket", folder / "none", "--format", "json"]
    (last,) = records(pinfix("last", *flags, env=unset_clock).stdout)
    assert "age_s" not in last and last["min_age_s"] > 86400 and last["stale"]
    assert "The tagged fix is at least " in pinfix("tag", "x", *flags, env=unset_clock).stderr
    (folder / "synchronised").touch()
    (last,) = records(pinfix("last", *flags, env=unset_clock).stdout)
    assert "min_age_s" not in last and last["age_s"] > 86400


def test_the_buttons_fixes_are_numbered_across_power_cuts_and_rotation(serve, port, folder):
    def boot():
        service = serve("--rotate-size", "1 B", "--keep", 1, "--units", "imperial")
        wait_for_fix(service, "boot", None)
        return service

    def wait_for_fix(service, trigger, number):
        wanted = ("done", trigger, number)
        service.wait_for_status(lambda now: (now["state"], now.get("trigger"), now.get("number")) == wanted)

    port.talk()
    service = boot()
    for number in 1, 2:
        service.press()
        wait_for_fix(service, "button", number)
    service.ask("start")
    wait_for_fix(service, "command", None)
    service.end(signal.SIGKILL)
    service = boot()
    assert not any('"number"' in path.read_text() for path in folder.glob("fixes.log*"))
    service.press()
    wait_for_fix(service, "button", 3)
    wait_for(lambda: "  Fix 3  ±16 ft  " in (folder / "where.txt").read_text(), "the number in where.txt")
    *_, row = csv.DictReader(io.StringIO(pinfix("export", "csv", service.journal, "--config", "/dev/null").stdout))
    assert (row["trigger"], row["number"]) == ("button", "3")


def test_a_real_drive_is_told_in_a_few_lines():
    log = gzip.decompress((shared("tracks") / "car-reno.log.gz").read_bytes())
    journal = pinfix("track", "--config", "/dev/null", "--replay", "-", stdin=log).stdout
    told = run("log", journal=journal).stdout
    assert told.count(" stayed ") == journal.count("Z visit ") > 0
    # The one loss that is left lasts 20 minutes.
    assert told.count("Lost") == 1 and len(told.splitlines()) <= 12
    assert "straight line" not in run("trips", journal=journal).stdout


def test_log_shows_where_a_van_stood_with_its_power_off():
    told = run("log", journal=(shared("field") / "ignition-end.log").read_text()).stdout.splitlines()
    assert any("18:00" in text and "43.20561, -5.80000" in text for text in told)
    assert "last position" in told[-1]
