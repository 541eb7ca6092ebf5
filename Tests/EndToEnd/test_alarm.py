"""An alarm goes on until its cause has gone, and says where the boat lies."""

import json
import signal

import pytest
from live import VADUZ, burst
from support import pinfix, wait_for
from test_control import ADRIFT, ANCHOR, request


def latest(folder, condition):
    path = folder / "latest.json"
    return wait_for(lambda: path.exists() and condition(record := json.loads(path.read_text())) and record, path.name)


@pytest.fixture
def adrift(folder, port, serve):
    """Starts a service whose boat lies 222 m north of its anchor."""

    def start(*flags):
        (folder / "pinfix.conf").write_text(ANCHOR)
        service = serve(*flags)
        port.talk(lambda second: burst(second, ADRIFT))
        service.wait_for("alarm")
        return service

    return start


def test_a_silenced_alarm_returns_and_says_where_the_boat_lies(adrift, folder):
    service = adrift("--snooze", "1h", "--units", "imperial")
    where = {"watch_distance_m": 222.4, "watch_bearing_deg": 0, "watch_limit_m": 33, "region": "anchor"}
    alarm = service.records("alarm")[0]
    assert where.items() <= alarm.items() and "222 m N of the centre" in alarm["message"]
    assert (where | {"watch": "alarm", "alarm": "outside"}).items() <= service.ask().items()
    wait_for(lambda: "730 ft N of the centre" in (folder / "where.txt").read_text(), "the line for people")
    shown = latest(folder, lambda record: "alarm" in record)
    assert (shown["alarm"], shown["alarm_region"], shown["alarm_silenced"]) == ("outside", "anchor", False)
    assert shown["lat"] == pytest.approx(ADRIFT[0])

    (refusal,) = request(service, "stop-search")
    assert refusal["event"] == "error" and "anchor watch" in refusal["message"]
    status = service.ask("silence")
    assert status["watch"] == "silenced" and 3500 < status["snooze_left_s"] <= 3600
    latest(folder, lambda record: record["alarm_silenced"])
    service.ask("stop")
    latest(folder, lambda record: "alarm" not in record)


def test_an_alarm_returns_after_its_snooze_and_is_cleared_if_its_region_goes_meanwhile(adrift, folder, serve):
    service = adrift("--snooze", "0.5")
    service.press()
    service.wait_for("alarm", 2)
    service.end(signal.SIGKILL)
    pinfix("region", "remove", "anchor", *service.common)
    hook = folder / "hook"
    hook.write_text(f'#!/bin/sh\necho "$PINFIX_EVENT $PINFIX_REGION" >>{folder}/heard\n')
    hook.chmod(0o755)
    for _ in range(2):
        service = serve("--on-event", hook, "--hook-events", "alarm, silenced, cleared")
        assert "watch" not in service.ask()
        wait_for(lambda: (folder / "heard").exists() and (folder / "heard").read_text(), "the hook")
        service.end()
    alarms = [event for event in service.events() if event in ("alarm", "silenced", "cleared")]
    assert alarms == ["alarm", "silenced", "alarm", "cleared"] and (folder / "heard").read_text() == "cleared anchor\n"


@pytest.mark.parametrize("change", [("radius = 30", "radius = 500"), ("watch = yes", ""), ("anchor", "mooring")])
def test_an_alarm_is_cleared_at_the_start_if_its_circle_has_changed(folder, serve, change):
    circle = f'region="anchor" region_lat={VADUZ[0]} region_lon={VADUZ[1]} region_radius_m=30 watch=yes'
    lines = [
        "2026-12-25T12:00:00Z tracking trigger=boot mode=track",
        f"2026-12-25T12:01:00Z alarm code=no-fix {circle}",
    ]
    (folder / "fixes.log").write_text("\n".join(lines) + "\n")
    (folder / "pinfix.conf").write_text(ANCHOR.replace(*change))
    service = serve()
    assert "alarm" not in service.ask()
    service.end()
    first = json.loads(service.journal.read_text().splitlines()[2])
    assert (first["event"], first["region"], first["region_radius_m"]) == ("cleared", "anchor", 30)


def test_signals_and_commands_are_never_taken_for_a_double_press(port, serve):
    service = serve("--search-at-boot", "no")
    assert service.ask("silence")["state"] == "idle"
    states = [request(service, word)[-1]["state"] for word in ("start", "stop", "start", "stop-search")]
    assert states == ["searching", "idle", "searching", "idle"]
    for event in "searching", "stopped":
        service.press()
        service.wait_for(event, 3)


@pytest.mark.parametrize(("wiring", "warns"), [("", True), ("buzzer = 22\n", False), ("buzzer = none\n", True)])
def test_a_buzzer_counts_as_something_that_wakes_people(folder, serve, wiring, warns):
    (folder / "pinfix.conf").write_text(wiring + ANCHOR)
    service = serve()
    service.ask()
    assert any("only the LED" in record.get("message", "") for record in request(service, "check")) == warns
