"""What the control socket's requests do, and what the commands that use it say during an alarm."""

import json
import signal
import socket

import pytest
from live import VADUZ, burst, no_sky
from support import pinfix, records

ANCHOR = f"[region anchor]\nlat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 30\nwatch = yes\n"
ADRIFT = (VADUZ[0] + 0.002, VADUZ[1])


def request(service, line):
    """The records that answer one line on the socket."""
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(90)
        client.connect(str(service.socket))
        client.sendall(line.encode() + b"\n")
        return records(client.makefile().read())


@pytest.fixture
def alarm(folder, port, serve):
    """A service whose boat has left its circle. Its newest place is the `exit`, as it writes no more positions."""
    (folder / "pinfix.conf").write_text(ANCHOR)
    service = serve("--distance-filter", "5000")
    port.talk()
    service.wait_for("inside")
    port.talk(lambda second: burst(second, ADRIFT))
    service.wait_for("alarm")
    return service


def test_watch_status(alarm, port, serve):
    alarm.end()
    port.unplug()
    assert [record["event"] for record in alarm.records() if "lat" in record][-1] == "exit"
    service = serve()
    assert service.ask()["watch"] == "alarm"
    pinfix("region", "add", "anchor", f"{VADUZ[0]},{VADUZ[1]}", "--radius", "500", *service.common)
    assert service.ask()["watch"] == "waiting"
    assert service.ask("stop")["watch"] == "off"


def test_stop_during_an_alarm_says_that_the_watch_is_off(alarm):
    assert alarm.ask("stop")["watch"] == "off"


def test_mistake_blocks(alarm, folder):
    alarm.config.write_text(f"timout = 90\noutput = {alarm.journal}\nsocket = {alarm.socket}\n" + ANCHOR)
    commands = {
        "status": "watch=alarm",
        "last": "lat=47.14",
        "tag x": 'name="x"',
        "export csv": "47.14",
        f"map -o {folder}/map.html": "",
        "stop": "watch=off",
    }
    for command, expected in commands.items():
        result = pinfix(*command.split(), "--config", alarm.config)
        assert "timout" in result.stderr and expected in result.stdout, command
    assert (folder / "map.html").stat().st_size > 0
    assert alarm.events()[-2:] == ["cleared", "stopped"] and len(alarm.records("tag")) == 1


def test_a_mistake_in_the_settings_blocks_neither_silence_nor_the_removal_of_a_watch(alarm):
    alarm.config.write_text(f"timout = 90\noutput = {alarm.journal}\nsocket = {alarm.socket}\n" + ANCHOR)
    assert "watch=silenced" in pinfix("silence", "--config", alarm.config).stdout
    assert "timout" in pinfix("region", "remove", "anchor", "--config", alarm.config).stderr
    alarm.wait_for("cleared")
    assert "watch" not in alarm.ask()


def test_a_program_tags_through_the_socket(port, serve):
    service = serve("--mode", "track")
    service.ask()
    assert [(record["event"], record["exit_status"]) for record in request(service, "tag")] == [("error", 1)]
    port.talk()
    service.wait_for("position")
    stored, status = request(service, r'tag name="Joe\"s" note="By the river"')
    assert (stored["name"], stored["note"], stored["lat"], status["state"]) == (
        'Joe"s',
        "By the river",
        VADUZ[0],
        "tracking",
    )
    assert stored.pop("age_s") < 15 and service.records("tag") == [stored]
    assert request(service, "tag")[0]["name"].startswith("2026-12-25-12")
    request(service, "change-tag " + json.dumps(stored | {"action": "remove"}))
    listed = pinfix("tag", "--output", service.journal, *service.common)
    assert 'Joe"s' not in [tag["name"] for tag in records(listed.stdout)] and len(records(listed.stdout)) == 1


@pytest.mark.parametrize("line", ["tagged", "stop now", "tag camp", 'tag name=" "', f'tag note="{"n" * 2001}"'])
def test_a_bad_request_is_refused_and_changes_nothing(port, serve, line):
    service = serve("--mode", "track")
    port.talk()
    service.wait_for("position")
    (refusal,) = request(service, line)
    assert (refusal["event"], refusal["exit_status"]) == ("error", 64) and refusal["message"]
    assert service.events() == ["tracking", "position"]


def test_a_command_that_follows_a_reload_has_the_new_settings(serve):
    service = serve("--search-at-boot", "no")
    service.ask()
    for mode in "track", "significant", "once":
        service.config.write_text(f"mode = {mode}\n")
        service.process.send_signal(signal.SIGHUP)
        assert request(service, "status")[-1]["mode"] == mode


@pytest.mark.parametrize("is_lost", [False, True])
def test_after_a_stop_a_tag_names_the_fix_that_status_shows(port, serve, is_lost):
    service = serve("--mode", "track", "--distance-filter", "5000")
    port.talk()
    service.wait_for_state("tracking")
    port.talk(lambda second: burst(second, (VADUZ[0] + 0.0002, VADUZ[1])))
    service.wait_for_status(lambda status: status["lat"] != VADUZ[0])
    if is_lost:
        port.talk(no_sky)
        service.wait_for("lost")
    service.ask("stop")
    stored, status = request(service, "tag")
    assert (stored["lat"], stored.get("stale", False)) == (status["lat"], status["stale"])
    assert status["stale"] or not is_lost
