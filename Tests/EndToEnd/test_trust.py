"""A fix is written only once it is steady and current, and says how far it can be trusted."""

import math
import re
import resource
import subprocess
import sys
import time
from datetime import datetime

import pytest
from live import VADUZ, burst, no_sky
from support import PINFIX, pinfix, records, sentence, shared, wait_for

ELSEWHERE = (10.0, 10.0)


def metres(a, b):
    return math.hypot(a[0] - b[0], (a[1] - b[1]) * math.cos(math.radians(a[0]))) * 111_195


def place(record):
    return record["lat"], record["lon"]


def seconds(record):
    return datetime.fromisoformat(record["time"]).timestamp()


def score(*flags):
    """The rows of the scorer's table by kind, each with its figures by column, and the length of the phantom track."""
    command = [sys.executable, shared("accuracy") / "score.py", PINFIX, "--", "--config", "/dev/null", *flags]
    *table, phantom = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    header, *rows = (re.split(r"  +", line) for line in table)
    figures = {row[0]: [float(cell.rstrip(" ms%")) for cell in row[1:-1]] for row in rows}
    assert ", 0 of them with no position" in phantom
    return {kind: dict(zip(header[1:-1], row, strict=True)) for kind, row in figures.items()}, int(phantom.split()[2])


def test_real_starts_are_as_accurate_as_they_say():
    table, phantom = score()
    assert table["start"]["in 10 m"] >= 80 and table["start"]["worst"] <= 50
    for kind, least_inside, longest_wait in ("start", 68, 21), ("late", 57, 5), ("running", 66, 3):
        assert least_inside <= table[kind]["in accuracy_m"] <= 85 and table[kind]["in twice"] >= 94
        assert table[kind]["wait"] <= longest_wait
    assert phantom <= 200


def test_with_no_warm_up_nothing_waits_and_nothing_is_added():
    table, _ = score("--warm-up", "0")
    assert table["start"]["wait"] == table["running"]["wait"] == 0
    fix = records(pinfix("once", "--replay", "-", "--format", "json", "--warm-up", "0", stdin=burst(0)).stdout)[0]
    assert (fix["reason"], fix["accuracy_m"]) == ("accurate", 5)


def under_way(log):
    """The log from where its receiver begins to move with a good fix, if it ever does, and the epochs from there."""
    fixes = records(pinfix("decode", log, "--format", "json", status=None).stdout)
    moving = "".join("m" if fix.get("speed_mps", 0) > 1 and fix.get("accuracy_m", 99) < 8 else " " for fix in fixes)
    if (first := moving.find("m" * 6)) < 0:
        return None
    time_of_day = re.search(r"\d\d:\d\d:\d\d", fixes[first]["time"])[0].replace(":", "")
    start = re.search(rb"(?m)^\$.*," + time_of_day.encode(), log.read_bytes())
    return log.read_bytes()[start.start() :], fixes[first:]


@pytest.mark.parametrize(
    ("opening", "longest"), [(b"", 5), (sentence("GPRMC,,V,,,,,,,,,,N"), 12)], ids=["running", "start"]
)
def test_a_moving_receiver_gets_its_latest_place_and_is_not_kept_waiting(opening, longest):
    journeys = {log.name: found for log in sorted(shared("nmea").glob("*.log")) if (found := under_way(log))}
    assert len(journeys) >= 3
    for name, (log, fixes) in journeys.items():
        [written] = records(pinfix("once", "--replay", "-", "--format", "json", stdin=opening + log).stdout)
        assert written["reason"] == "accurate" and written["took_s"] <= longest, name
        # Not the first fix, nor one from before the search ended.
        assert (written["time"], place(written)) in [(fix["time"], place(fix)) for fix in fixes[1:]], name
        assert abs(seconds(written) - seconds(fixes[0]) - written["took_s"]) <= 1, name


def uptime(seconds):
    """A launcher under which the monotonic clock says that the board came up so long ago."""
    launcher = ["unshare", "--time", "--boottime", str(seconds - int(time.clock_gettime(time.CLOCK_BOOTTIME)))]
    if subprocess.run([*launcher, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not make a time namespace")
    return launcher


@pytest.mark.parametrize("sign", ["none", "boot", "plugged", "woken", "no fix"])
def test_each_sign_of_a_start_makes_the_search_wait(port, serve, sign):
    if sign == "plugged":
        port.unplug()
    flags = ["--warm-up", "6", *(["--standby", "mtk"] if sign == "woken" else [])]
    service = serve(*flags, waits=True, launcher=uptime(30 if sign == "boot" else 1000))
    service.wait_for("searching")
    if sign == "plugged":
        port.plug()
    port.talk(lambda second: no_sky(second) if sign == "no fix" and second < 2 else burst(second))
    # A start's error is at least 1.1 times uere more than its HDOP says, and a running receiver's 0.8 times.
    fix = service.wait_for("fix")
    assert (fix["accuracy_m"] < 7) == (sign == "none")
    assert fix["took_s"] >= 6 or sign == "none"


def test_a_drifting_start_shows_its_fix_and_writes_the_settled_one(port, serve):
    def drifting(second):
        return no_sky(second) if second < 3 else burst(second, (VADUZ[0] + max(18 - second, 0) * 2e-5, VADUZ[1]))

    service = serve(waits=True)
    service.wait_for("searching")
    port.talk(drifting)
    status = service.wait_for_status(lambda status: "lat" in status)
    assert status["state"] == "searching" and 0 < status["warm_up_s"] <= 60
    fix = service.wait_for("fix")
    assert fix["reason"] == "accurate" and metres(place(fix), VADUZ) < 1
    assert "warm_up_s" not in service.ask()


@pytest.mark.parametrize(("mode", "event"), [("once", "fix"), ("track", "position")])
@pytest.mark.parametrize("count", [1, 600])
def test_a_backlog_is_not_written(port, serve, mode, event, count):
    service = serve("--mode", mode)
    wait_for(lambda: service.holds(port) and not port.echoes and service.records(), "the port to open")
    backlog = b"".join(burst(second, ELSEWHERE, hdop=0.5) for second in range(count))
    while backlog:
        backlog = backlog[wait_for(lambda: port.write(backlog), "room in the port") :]  # noqa: B023
    port.second = 3 * 3600
    port.talk()
    assert metres(place(service.wait_for(event)), VADUZ) < 1


@pytest.mark.parametrize("period", [1, 0.02], ids=["bursts", "no pause"])
def test_a_frozen_receiver_gives_no_fix(port, period):
    port.talk(lambda _: burst(0), period)
    once = ["once", "--config", "/dev/null", "--device", port.path, "--format", "json", "--timeout", "8"]
    [error] = records(pinfix(*once, status=65).stdout)
    assert error["code"] == "frozen" and "time stands still" in error["message"]


def test_a_lone_fix_is_named_as_what_was_refused(port):
    port.talk(lambda second: b"" if second else burst(0))
    once = ["once", "--config", "/dev/null", "--device", port.path, "--format", "json", "--timeout", "4"]
    assert "no second one" in records(pinfix(*once, status=65).stdout)[0]["message"]


def test_a_track_is_lost_while_its_receiver_is_frozen(port, serve):
    service = serve("--mode", "track")
    port.talk(lambda second: burst(second if second < 4 else 3))
    assert service.wait_for("lost")["code"] == "frozen"
    port.talk()
    service.wait_for("found")


def tag(service, name):
    result = pinfix("tag", name, "--output", service.journal, *service.common)
    return records(result.stdout)[0].get("stale"), result.stderr


def test_a_tag_after_a_failed_search_is_marked_stale_until_it_is_moved(port, serve):
    service = serve("--timeout", "5", "--cold-start", "0")
    port.talk()
    service.wait_for("fix")
    assert tag(service, "fresh") == (None, "")
    port.talk(no_sky)
    service.press()
    service.wait_for("error")
    stale, warning = tag(service, "old")
    assert stale is True and re.search(r"fix is \d+ s old", warning)
    change = ["tag", "old", "--output", service.journal, *service.common]
    assert records(pinfix(*change, "--edit", "--note", "x").stdout)[0]["stale"] is True
    assert "stale" not in records(pinfix(*change, "--move", "1,2").stdout)[0]


def test_a_tag_is_on_the_newest_fix_and_waits_with_it_while_the_journal_cannot_be_written(port, serve):
    service = serve()
    port.talk()
    service.wait_for("fix")
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    port.talk(lambda second: burst(second, ELSEWHERE))
    service.press()
    service.wait_for_status(lambda status: status.get("lat") == 10 and status["state"] == "error")
    refused = pinfix("tag", "new", "--output", service.journal, *service.common, status=74)
    assert "waits in the service" in refused.stderr and not refused.stdout
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert service.wait_for("tag")["lat"] == 10


def test_a_standing_track_keeps_its_last_position_fresh(port, serve):
    service = serve("--mode", "track")
    port.talk()
    written = service.wait_for("position")
    wait_for(lambda: pinfix("last", service.journal, "--format", "json").stdout.count('"stale":true'), "it to age")
    assert service.records("position") == [written]
    assert tag(service, "here") == (None, "")
