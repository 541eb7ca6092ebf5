"""`pinfix run` and the commands that talk to it."""

import json
import os
import re
import signal
import socket
import stat
import subprocess

import pytest
from live import VADUZ, Service, as_ordinary_user, burst, no_sky
from support import PINFIX, pinfix, shared, wait_for


@pytest.mark.parametrize("is_ordinary", [False, True], ids=["own user", "ordinary user"])
def test_a_real_log_in_real_time_gives_a_fix_and_presses_start_and_stop(folder, port, serve, is_ordinary):
    epochs = re.split(rb"(?=\$GNRMC)", (shared("nmea") / "ublox-neo-m9n-nmea.log").read_bytes())[1:]
    service = serve(**(as_ordinary_user(folder) if is_ordinary else {}))
    assert service.wait_for("searching")["trigger"] == "boot"
    port.talk(lambda second: epochs[second % len(epochs)])
    fix = service.wait_for("fix")
    assert (fix["lat"], fix["lon"]) == pytest.approx((38.1105, -122.6269), abs=1e-4)
    assert (fix["reason"], fix["country_code"]) == ("accurate", "us")
    port.hush()
    wait_for(lambda: not service.holds(port), "the port to close")

    service.press()
    assert service.wait_for("searching", 2)["trigger"] == "button"
    assert "lat" not in service.ask()
    service.press()
    service.wait_for("stopped")
    assert service.end() == 0
    assert service.events() == ["searching", "fix", "searching", "stopped"]
    assert not service.socket.exists()


def test_a_simulated_receiver_at_a_house_gives_its_address(folder):
    index = folder / "li.index"
    pinfix("index", "build", shared("osm") / "liechtenstein.osm.pbf", "-o", index)
    rows = [line.split(",") for line in (shared("osm") / "liechtenstein.nominatim.csv").read_text().splitlines()]
    house = next(row for row in rows if row[5:7] == ["Vaduz", "1"] and row[7:9] == row[3:5])
    link = folder / "gps"
    command = [PINFIX, "simulate", "static", "--at", f"{house[1]},{house[2]}", "--pty", "--link", link]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as receiver:
        service = Service(folder, "--device", link, "--index", index)
        try:
            fix = service.wait_for("fix")
            assert (fix["match"], fix["house_number"], fix["road"]) == ("house", house[3], house[4])
            assert fix["address"] == f"{house[4]} {house[3]}, 9490 Vaduz, Liechtenstein"
            service.end()
            bare = pinfix("once", "--device", link, "--format", "json")
            assert json.loads(bare.stdout)["address"] == "near Vaduz, Liechtenstein"
        finally:
            service.process.kill()
            receiver.kill()


def test_a_rebuilt_index_is_picked_up(folder, port, serve):
    def build(number):
        tags = f'<tag k="addr:housenumber" v="{number}"/><tag k="addr:street" v="Hauptweg"/>'
        node = f'<node id="1" lat="{VADUZ[0]}" lon="{VADUZ[1]}">{tags}</node>'
        (folder / "map.osm").write_text(f'<osm version="0.6">{node}</osm>')
        pinfix("index", "build", folder / "map.osm", "-o", folder / "map.index")

    build(1)
    service = serve("--index", folder / "map.index")
    port.talk()
    assert service.wait_for("fix")["house_number"] == "1"
    build(2)
    service.press()
    assert service.wait_for("fix", 2)["house_number"] == "2"
    (folder / "map.index").write_bytes(b"damaged")
    service.press()
    fix = service.wait_for("fix", 3)
    assert (fix["match"], "map.index" in fix["address_error"]) == ("town", True)


def test_start_status_stop_and_last(port, serve):
    service = serve("--search-at-boot", "no")
    assert service.ask()["state"] == "idle"
    assert not service.holds(port)
    assert service.ask("start")["state"] == "searching"
    port.talk(lambda second: burst(second, (47.1 + second / 1e4, 9.52), hdop=5))
    status = service.wait_for_status(lambda status: "lat" in status)
    assert (status["state"], status["accuracy_m"], status["baud"]) == ("searching", 25, 9600)
    assert status["address"].endswith("Liechtenstein")
    assert service.ask("stop")["state"] == "done"
    assert [(r["event"], r.get("trigger"), r.get("reason")) for r in service.records()] == [
        ("searching", "command", None),
        ("fix", "command", "stopped"),
    ]
    last = json.loads(pinfix("last", "--output", service.journal, "--format", "json").stdout)
    assert (last["lat"], last["stale"]) == (status["lat"], last["age_s"] > 15)
    service.end()
    result = pinfix("status", "--socket", service.socket, "--output", service.journal, status=69)
    assert "state=not-running" in result.stdout and "systemctl start" in result.stderr


def test_the_journal_and_socket_are_closed_to_others(serve):
    service = serve(umask=0)
    service.wait_for("searching")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (service.journal, service.socket)] == [0o660, 0o660]


def test_a_second_service_is_refused_but_a_dead_one_is_replaced(folder, serve):
    first = serve()
    first.wait_for("searching")
    assert "already running" in pinfix("run", *first.common, "--output", folder / "other", status=69).stderr
    first.end(signal.SIGKILL)
    assert serve("--search-at-boot", "no").ask()["state"] == "idle"


def test_sigterm_in_a_search_writes_the_best_fix(port, serve):
    service = serve()
    port.talk(lambda second: burst(second, (47.1 + second / 1e4, 9.52), hdop=5))
    service.wait_for_status(lambda status: "lat" in status)
    assert service.end() == 0
    assert service.records()[-1]["reason"] == "stopped"


def test_a_typing_error_is_journalled_and_a_fix_still_comes(folder, port, serve):
    (folder / "pinfix.conf").write_text("uere = 4\ntimout = 90\n")
    service = serve()
    port.talk()
    assert service.wait_for("fix")["accuracy_m"] == 4
    error = service.records()[0]
    assert error["code"] == "settings" and "line 2" in error["message"] and "'timeout'" in error["message"]
    assert service.ask()["code"] == "settings"
    service.press()
    service.wait_for("fix", 2)
    assert "code" not in service.ask()


def test_a_reload_takes_good_settings_and_refuses_bad_ones(port, serve):
    service = serve()
    port.talk()
    service.wait_for("fix")
    service.config.write_text("uere = 2\nmode = significant\n")
    service.process.send_signal(signal.SIGHUP)
    service.wait_for_status(lambda status: status["mode"] == "significant")
    service.config.write_text("uere = 3\nmode = trak\n")
    service.process.send_signal(signal.SIGHUP)
    assert "'track'" in service.wait_for("error")["message"]
    service.press()
    assert service.wait_for("position")["accuracy_m"] == 2


def test_systemd_hears_of_readiness_state_and_life(folder, port, serve):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(folder / "notify"))
        systemd.settimeout(90)
        service = serve(env={**os.environ, "NOTIFY_SOCKET": str(folder / "notify"), "WATCHDOG_USEC": "400000"})
        port.talk(no_sky)
        heard = []
        while heard.count("WATCHDOG=1") < 3:
            heard.append(systemd.recv(4096).decode())
        assert heard[:2] == ["READY=1", "STATUS=searching"]
        service.process.terminate()
        while heard[-1] != "STOPPING=1":
            heard.append(systemd.recv(4096).decode())


def test_tracking_carries_on_after_a_kill_with_no_event_doubled(folder, port, serve):
    region = f"lat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 100\n"
    (folder / "pinfix.conf").write_text(f"mode = track\nsearch-at-boot = no\n[region home]\n{region}")
    service = serve()
    service.ask("start")
    port.talk()
    service.wait_for("inside")
    service.wait_for("position")
    port.hush()
    service.end(signal.SIGKILL)

    port.unplug()
    with (folder / "pinfix.conf").open("a") as config:
        config.write(f"[region added]\n{region}")
    service = serve()
    assert service.wait_for("tracking", 2)["trigger"] == "resume"
    assert service.ask()["lat"] == pytest.approx(VADUZ[0])
    port.plug().talk()
    service.wait_for("position", 2)
    service.ask("stop")
    crossings = [(r["event"], r["region"]) for r in service.records() if "region" in r]
    assert crossings == [("inside", "home"), ("inside", "added")]
    service.end()
    assert serve().ask()["state"] == "idle"


@pytest.mark.parametrize("mode", ["once", "track", "significant"])
def test_regions_are_crossed_between_boots(folder, port, serve, mode):
    home = f"[region home]\nlat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 100\n"
    (folder / "pinfix.conf").write_text(f"mode = {mode}\n{home}")
    for north, expected in [(0, ["inside"]), (0.045, ["inside", "exit"]), (0, ["inside", "exit", "enter"])]:
        service = serve()
        port.talk(lambda second, north=north: burst(second, place=(VADUZ[0] + north, VADUZ[1])))
        service.wait_for(expected[-1])
        port.hush()
        # Ten minutes pass, which is time enough for the 5 km.
        port.second += 600
        service.ask("stop")
        service.end()
        assert [record["event"] for record in service.records() if "region" in record] == expected


def test_deferred_positions_wait_and_are_written_on_sigterm(port, serve):
    service = serve("--mode", "track", "--distance-filter", "0", "--defer-time", "1h")
    port.talk()
    first = service.wait_for_status(lambda status: "fix_time" in status)["fix_time"]
    service.wait_for_status(lambda status: status["fix_time"] != first)
    assert service.events() == ["tracking"]
    service.end()
    assert len(service.records("position")) >= 2


def test_a_replay_serves_as_the_receiver(folder):
    (folder / "log").write_bytes(b"".join(burst(second, hdop=4 - second / 2, date="010107") for second in range(6)))
    service = Service(folder, "--replay", folder / "log")
    try:
        fix = service.wait_for("fix")
        assert (fix["time"], fix["took_s"]) == ("2007-01-01T12:00:04Z", 4)
        service.press()
        assert service.wait_for("fix", 2)["time"] == fix["time"]
    finally:
        service.end()


@pytest.mark.parametrize("mode", ["once", "track", "significant"])
def test_a_replay_that_cannot_be_read_is_journalled(folder, mode):
    service = Service(folder, "--replay", folder / "missing", "--mode", mode)
    try:
        assert "missing" in service.wait_for("error")["message"]
        assert "missing" in service.wait_for_status(lambda status: "message" in status)["message"]
        assert len(service.records()) == 2
    finally:
        service.end()


def test_readiness_is_repeated_while_systemds_queue_is_full(folder, serve):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(folder / "notify"))
        systemd.settimeout(30)
        with pytest.raises(BlockingIOError):
            while True:
                with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as other:
                    other.sendto(b"OTHER=1", socket.MSG_DONTWAIT, str(folder / "notify"))
        serve(env={**os.environ, "NOTIFY_SOCKET": str(folder / "notify")}).wait_for("searching")
        assert b"READY=1" in iter(lambda: systemd.recv(4096), None)


def test_regions_outlive_a_restart_after_days_of_headings(folder, port, serve):
    region = f"lat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 100\n"
    (folder / "pinfix.conf").write_text(f"mode = track\n[region harbour]\n{region}")
    start = {"time": "2026-12-25T11:00:00Z"}
    paused = {**start, "event": "paused", "lat": VADUZ[0], "lon": VADUZ[1], "regions": "harbour"}
    turns = [{**start, "event": "heading", "heading_deg": turn % 360} for turn in range(5000)]
    (folder / "fixes.log").write_text("".join(json.dumps(record) + "\n" for record in [paused, *turns]))
    service = serve()
    assert service.ask()["lat"] == VADUZ[0]
    port.talk()
    assert service.wait_for("position")["regions"] == "harbour"
    assert service.records("inside") == []
