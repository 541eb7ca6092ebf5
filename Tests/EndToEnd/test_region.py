"""`pinfix region`, the anchor watch and the heartbeat."""

import json
import os
import signal

import pytest
from live import VADUZ, as_ordinary_user, burst, no_sky
from support import pinfix, records, wait_for

WATCH = "[region anchor]\nlat = 47.13927\nlon = 9.5225\nradius = 30\nwatch = yes\n"


def north(metres):
    return (VADUZ[0] + metres / 111_195, VADUZ[1])


def track(folder, settings, log, *flags):
    (folder / "conf").write_text(settings)
    flags = ["--config", folder / "conf", "--format", "json", "--warm-up", 0, *flags]
    return records(pinfix("track", "--replay", "-", *flags, stdin=b"".join(log)).stdout)


def test_a_drag_and_a_lost_signal_reach_a_hook(folder):
    log = [burst(second) for second in range(300)] + [no_sky(second) for second in range(300, 350)]
    log += [burst(350 + second, north(second / 10), hdop=0.8) for second in range(400)]
    hook = ["--on-event", f"sh -c 'echo $PINFIX_EVENT $PINFIX_CODE >>{folder}/heard'", "--hook-events", "alarm,cleared"]
    written = track(folder, "mode = significant\ndefer-time = 1h\n" + WATCH, log, *hook)
    (left,) = [record for record in written if record["event"] == "exit"]
    assert north(33)[0] < left["lat"] < north(35)[0] and left["watch"] is True
    assert "paused" not in [record["event"] for record in written]
    assert (folder / "heard").read_text() == "alarm no-fix\ncleared no-fix\nalarm outside\n"


def test_a_heartbeat_goes_on_through_a_pause(folder):
    written = track(folder, "heartbeat = 2 min", map(burst, range(500)))
    times = [record["time"][14:19] for record in written if record["event"] == "position"]
    assert times == ["00:00", "02:00", "04:00", "06:00", "08:00"]
    assert "paused" in [record["event"] for record in written]


def test_700_overlapping_regions_make_no_line_that_cannot_be_read(folder):
    settings = "".join(f"[region {n:03}{'x' * 97}]\nlat=47.13927\nlon=9.5225\nradius=500\n" for n in range(700))
    written = track(folder, settings, map(burst, range(3)), "--output", folder / "log")
    assert max(map(len, (folder / "log").read_bytes().split(b"\n"))) < 8192
    (last,) = records(pinfix("last", folder / "log", "--format", "json").stdout)
    assert last["event"] == "position" and len(last["regions"].split(", ")) + last["regions_omitted"] == 700
    assert sum(record["event"] == "inside" for record in written) == 700


@pytest.mark.parametrize("hdop", ["", 2.4], ids=["no accuracy", "rough"])
def test_a_watch_is_set_on_a_swinging_boat_whose_fixes_never_improve(serve, port, hdop):
    port.talk(lambda second: burst(second, north(second * 0.3), hdop=hdop))
    service = serve("--search-at-boot", "no")
    service.ask()
    pinfix("region", "add", "anchor", *service.common, "--warm-up", 0, "--here", "--radius", 30, "--watch")
    assert service.wait_for("inside")["region_lat"] == pytest.approx(VADUZ[0], abs=1e-4)


def test_a_watch_is_set_in_a_running_service_and_its_alarm_outlives_a_restart(serve, port):
    port.talk()
    service = serve()
    service.wait_for("fix")
    port.talk(lambda second: burst(second, north(500)))
    add = ["region", "add", "anchor", *service.common, "--warm-up", 0]
    added = pinfix(*add, "--here", "--radius", 30, "--watch")
    assert "keeping the watch" in added.stdout and "No hook gets 'alarm'" in added.stderr
    assert service.wait_for("inside")["region_lat"] == pytest.approx(north(500)[0], abs=1e-6)
    assert service.ask()["watch"] == "on"

    assert "Replaced" in pinfix(*add, "47.13927,9.5225").stdout
    assert service.wait_for("alarm")["code"] == "outside"
    service.press()
    assert service.wait_for("silenced") and service.ask()["watch"] == "silenced"

    port.hush()
    service.end(signal.SIGKILL)
    service = serve()
    assert service.wait_for("alarm", 2) and service.ask()["alarm"] == "outside"
    pinfix("region", "remove", "anchor", *service.common)
    wait_for(lambda: service.events()[-2:] == ["cleared", "stopped"], "the end of the watch")
    assert service.config.read_bytes() == b""


def test_the_file_keeps_its_link_owner_and_rights(folder):
    real, link = folder / "real", folder / "conf"
    real.write_bytes(b"# caf\xe9\r\n")
    real.chmod(0o640)
    if os.getuid() == 0:
        os.chown(real, 12, 34)
    link.symlink_to(real)
    before = real.stat()
    common = ["--config", link, "--socket", folder / "none", "--format", "json"]
    added = pinfix("region", "add", "Ærø", "-33.5", "151.25", "--radius", "1km", "--watch", *common, status=69)
    assert "NOT running" in added.stderr
    listed = records(pinfix("region", "list", *common).stdout)
    assert listed == [{"name": "Ærø", "lat": -33.5, "lon": 151.25, "radius_m": 1000, "watch": True}]
    pinfix("region", "remove", "Ærø", *common)
    after = real.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert link.read_bytes() == b"# caf\xe9\r\n" and sorted(os.listdir(folder)) == ["conf", "real"]


@pytest.mark.parametrize(
    ("words", "status", "advice"),
    [
        ("add new --here", 64, "needs --radius"),
        ("add new --radius 30", 64, "either --here or"),
        ("add anchor", 64, "Say what to change"),
        ("add anchor --here --bearing 90", 64, "go together"),
        ("add anchor 1,2 --bearing 90 --distance 5", 64, "with --here"),
        ("add anchor --here --bearing 400 --distance 5", 64, "--bearing takes"),
        ("add anchor --here --bearing 40 --distance -5", 64, "--distance takes"),
        ("add new 91,2 --radius 30", 64, "91"),
        ("add new 1,2 --radius 0", 64, "--radius takes"),
        ("add anchor 1,2 --watch=maybe", 64, "yes or no"),
        ("add anchor --here --replay old.nmea", 78, "saved log"),
        ("add anchor --here --device /dev/no-such-gps", 69, "no-such-gps"),
        ("remove ankor", 65, "Did you mean 'anchor'"),
    ],
)
def test_a_refusal_changes_nothing(folder, words, status, advice):
    (folder / "conf").write_text(WATCH)
    common = ["--config", folder / "conf", "--socket", folder / "none", "--board", "none"]
    assert advice in pinfix("region", *words.split(), *common, status=status).stderr
    assert (folder / "conf").read_text() == WATCH and os.listdir(folder) == ["conf"]


def test_a_file_that_may_not_be_written_asks_for_sudo(folder):
    (folder / "conf").write_text(WATCH)
    (folder / "conf").chmod(0o444)
    result = pinfix("region", "remove", "anchor", "--config", folder / "conf", status=77, **as_ordinary_user(folder))
    assert "Use sudo" in result.stderr and (folder / "conf").read_text() == WATCH


def test_a_mistake_in_the_settings_does_not_keep_an_alarm_sounding(folder, serve):
    (folder / "pinfix.conf").write_text("mode = track\n" + WATCH)
    circle = {"region": "anchor", "region_lat": VADUZ[0], "region_lon": VADUZ[1], "region_radius_m": 30, "watch": True}
    alarm = {"time": "2026-12-25T12:00:00Z", "event": "alarm", "code": "outside", **circle}
    (folder / "fixes.log").write_text(json.dumps(alarm) + "\n")
    service = serve()
    service.wait_for("alarm", 2)
    service.config.write_text("mode = once\n" + WATCH + "timout = 90\n")
    assert "timout" in pinfix("region", "remove", "anchor", *service.common).stderr
    assert service.records("cleared") and "watch" not in service.ask()
    assert service.config.read_text() == "mode = once\ntimout = 90\n"
    assert service.ask()["mode"] == "track", "the other settings stay as they were"


def test_a_circle_is_widened_while_the_receiver_is_unplugged(folder, serve, port):
    (folder / "pinfix.conf").write_text(WATCH)
    port.unplug()
    service = serve()
    service.ask()
    assert "keeping the watch" in pinfix("region", "add", "anchor", "--radius", 45, *service.common).stdout
    assert service.config.read_text() == WATCH.replace("= 30", "= 45") and service.ask()["watch"] == "waiting"


def test_a_service_that_reads_another_file_is_not_said_to_keep_the_watch(folder, serve):
    (folder / "pinfix.conf").write_text(WATCH)
    service = serve()
    service.ask()
    (folder / "other").touch()
    other = ["--config", folder / "other", "--socket", service.socket]
    assert "NOT running" in pinfix("region", "add", "b", "1,2", "--radius", 9, "--watch", *other, status=78).stderr


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o640), (0o666, 0o640), (0o604, 0o640), (0o600, 0o600)])
def test_a_file_that_gets_a_position_is_closed_to_other_users(folder, before, after):
    config = folder / "conf"
    config.touch()
    config.chmod(before)
    own_group = config.stat().st_gid
    pinfix("region", "add", "home", "1,2", "--radius", 9, "--config", config, "--socket", folder / "none")
    if config.stat().st_gid == own_group:
        after |= before & 0o070
    assert config.stat().st_mode & 0o777 == after


def test_more_than_100_watches_are_refused(folder):
    config = folder / "conf"
    config.write_text("".join(WATCH.replace("anchor", f"w{number}") for number in range(100)))
    common = ["--config", config, "--socket", folder / "none"]
    assert "At most 100" in pinfix("region", "add", "x", "1,2", "--radius", 9, "--watch", *common, status=78).stderr
    assert "Replaced" in pinfix("region", "add", "w7", "--radius", 9, *common, status=69).stdout
    config.write_text("".join(WATCH.replace("anchor", f"w{number}") for number in range(3000)))
    refusal = pinfix("track", "--replay", "-", "--config", config, stdin=burst(0), status=78).stderr
    assert "line 501: At most 100 regions can be watched" in refusal and len(refusal.splitlines()) == 1
