"""A restart neither leaves a hook's siren on, nor ends an alarm that still holds."""

import fcntl

import pytest
from hooking import FAR_WATCH, cut_power, lines, script
from support import pinfix, wait_for


@pytest.fixture
def siren(folder):
    """The flags for a hook that notes what it hears. It fails on `cleared` while there is a file `broken`."""
    body = '[ $PINFIX_EVENT = cleared ] && [ -e broken ] && exit 1; echo "$PINFIX_EVENT $PINFIX_REGION" >>heard'
    return ["--on-event", script(folder, body), "--hook-events", "alarm, silenced, cleared"]


def hear(folder, count):
    wait_for(lambda: len(lines(folder / "heard")) >= count, "the hook")
    return lines(folder / "heard")


def test_a_siren_is_switched_off_if_its_alarm_never_reached_the_journal(serve, port, folder, siren):
    (folder / "pinfix.conf").write_text(FAR_WATCH)
    service = serve(*siren)
    service.wait_for("tracking")
    with service.journal.open() as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        port.talk()
        hear(folder, 1)
        wait_for(lambda: any(" alarm " in file.read_text() for file in folder.glob(".fixes.log.hook-*")), "the note")
        cut_power(service)
    port.hush()
    assert "alarm" not in service.events()
    for _ in range(2):
        service = serve(*siren)
        service.ask()
        hear(folder, 2)
        service.end()
    assert lines(folder / "heard") == ["alarm anchor", "cleared anchor"]


def test_an_end_that_the_hook_failed_on_is_tried_again_after_a_restart(serve, port, folder, siren):
    (folder / "pinfix.conf").write_text(FAR_WATCH)
    (folder / "broken").touch()
    port.talk()
    service = serve(*siren)
    hear(folder, 1)
    pinfix("region", "remove", "anchor", *service.common)
    service.wait_for("warning")
    service.end()
    (folder / "broken").unlink()
    serve(*siren)
    assert hear(folder, 2) == ["alarm anchor", "cleared anchor"]


@pytest.mark.parametrize("is_running", [True, False])
def test_a_restart_does_not_switch_off_a_siren_that_another_alarm_needs(serve, port, folder, siren, is_running):
    (folder / "pinfix.conf").write_text(FAR_WATCH + FAR_WATCH.replace("anchor", "stern"))
    port.talk()
    service = serve(*siren)
    hear(folder, 2)
    if is_running:
        pinfix("region", "remove", "stern", *service.common)
    service.end()
    (folder / "pinfix.conf").write_text(FAR_WATCH)
    service = serve(*siren)
    assert hear(folder, 3)[2:] == ["alarm anchor"]
    service.press()
    assert hear(folder, 5)[3:] == ["cleared stern", "silenced anchor"]


@pytest.mark.parametrize("file", ["pinfix.conf", "regions.conf"])
@pytest.mark.parametrize("typo", [("radius = 30", "radius = 3o"), ("watch", "wach")])
def test_a_mistake_in_its_region_does_not_end_an_alarm(serve, folder, file, typo):
    circle = 'region="anchor" region_lat=40 region_lon=9 region_radius_m=30 watch=yes'
    time = "2026-12-25T12:00:00Z"
    (folder / "fixes.log").write_text(f"{time} tracking trigger=boot mode=track\n{time} alarm code=outside {circle}\n")
    (folder / file).write_text(FAR_WATCH.replace(*typo))
    service = serve()
    assert service.ask()["watch"] == "alarm" and "cleared" not in service.journal.read_text()
    pinfix("region", "remove", "anchor", *service.common)
    assert "watch" not in service.ask()
    wait_for(lambda: "cleared" in service.journal.read_text(), "the end of the alarm")


def test_an_alarm_is_found_behind_a_long_track(serve, port, folder):
    (folder / "pinfix.conf").write_text(FAR_WATCH)
    port.talk()
    service = serve()
    service.wait_for("alarm")
    cut_power(service)
    position = '{"time":"2026-12-25T13:00:00Z","event":"position","lat":%s,"lon":9.5}\n'
    with service.journal.open("a") as journal:
        journal.write(position % 47.1 * 10_500 + position % 47.2)
    (folder / "pinfix.conf").write_text("")
    service = serve("--mode", "track")
    service.wait_for("cleared")
    wait_for(lambda: not (folder / ".fixes.log.alarm").exists(), "the flag to go with the old track")
