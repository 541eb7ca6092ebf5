"""gpsd's own programs, and clients that misbehave, on the service's gpsd socket."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from live import VADUZ, Port, burst, no_sky
from peers import SKY, Client, connect, unpacked, with_sky
from support import free_port, pinfix, records, sentence, shared, wait_for

WATCH = b'?WATCH={"enable":true,"json":true};'
PYTHON_CLIENT = """
import gps, sys
session = gps.gps(host="127.0.0.1", port=sys.argv[1], mode=gps.WATCH_ENABLE)
while session.read() == 0 and not (session.fix.mode == 3 and session.satellites): pass
print(session.fix.latitude, session.fix.longitude, session.fix.altitude, session.utc[:16], session.satellites_used)
"""
POLL_ONCE = """
import gpsd, sys
gpsd.connect(port=int(sys.argv[1]))
print(*gpsd.get_current().position(), gpsd.device()["speed"], gpsd.device()["driver"])
"""


@pytest.fixture
def served(serve, port):
    """An idle service with a gpsd port, and a receiver that talks."""

    def start(*flags, epoch=with_sky, **options):
        number = free_port()
        service = serve("--gpsd-listen", f"127.0.0.1:{number}", "--search-at-boot", "no", *flags, **options)
        service.port = number
        service.ask()
        port.talk(epoch)
        return service

    return start


def let_the_port_close(service, port, suspend):
    """Passes the minute for which the receiver stays open after its last watcher."""
    service.ask()
    suspend(60)
    wait_for(lambda: service.ask() and not service.holds(port), "the port to close")


def output(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, timeout=90, check=True, **options).stdout


def test_gpspipe_gets_reports_and_sentences_and_the_journal_gets_nothing(served, port):
    service = served()
    address = f"127.0.0.1:{service.port}"
    assert not service.holds(port)
    reports = records(output(unpacked("bin/gpspipe"), "-w", "-n", 12, address).decode())
    assert [report["class"] for report in reports[:3]] == ["VERSION", "DEVICES", "WATCH"]
    fix = [report for report in reports if report["class"] == "TPV"][-1]
    assert fix["time"].startswith("2026-12-25T12:00:") and fix["time"].endswith(".000Z")
    assert (fix["mode"], fix["lat"], fix["lon"], fix["altMSL"], fix["altHAE"]) == (3, *VADUZ, 459.2, 506.2)
    assert (fix["device"], fix["eph"]) == (str(port.path), 10)

    lines = output(unpacked("bin/gpspipe"), "-r", "-n", 11, address).splitlines(keepends=True)[3:]
    assert len(lines) >= 8 and b"".join(lines) in b"".join(map(with_sky, range(port.second + 1)))
    assert SKY in output(unpacked("bin/gpspipe"), "-R", "-n", 11, address)
    assert service.records() == [] and service.ask()["state"] == "idle"


def test_python_and_libgps_see_the_fix_and_the_sky(served, folder):
    service = served()
    modules = {"PYTHONPATH": str(unpacked("lib/python3/dist-packages")), "PYTHONDONTWRITEBYTECODE": "1"}
    seen = output(sys.executable, "-c", PYTHON_CLIENT, service.port, env=modules).decode()
    assert seen.split() == ["47.13927", "9.5225", "459.2", "2026-12-25T12:00", "2"]
    source = Path(__file__).with_name("libgps_client.c")
    (link,) = unpacked("lib").glob("*/libgps.a")
    library = ".".join(os.readlink(link.with_suffix(".so")).split(".")[:3])
    output("cc", "-I", unpacked("include"), "-o", folder / "client", source, f"-l:{library}")
    assert output(folder / "client", service.port).split() == [b"47.13927", b"9.52250", b"506.2", b"3", b"2"]


def test_gpxlogger_and_cgps_show_the_position(served, peers, folder):
    service = served()
    address = f"127.0.0.1:{service.port}"
    logger = peers.start(unpacked("bin/gpxlogger"), "-e", "sockets", "-f", folder / "log.gpx", address)
    screen, terminal = os.openpty()
    size = {"TERM": "xterm", "LINES": "40", "COLUMNS": "120"}
    peers.start(
        unpacked("bin/cgps"), "-s", "-l", "d", address, stdin=terminal, stdout=terminal, stderr=terminal, env=size
    )
    shown = bytearray()

    def shows_fix():
        if select.select([screen], [], [], 1)[0]:
            shown.extend(os.read(screen, 65536))
        return all(text in shown for text in (b"47.13927", b"3D", b"283"))

    wait_for(shows_fix, "cgps to show the fix and the sky")
    assert b"WARNING" not in shown
    wait_for(lambda: "</trkpt>" in (folder / "log.gpx").read_text(), "a point in the GPX")
    logger.terminate()
    logger.wait()
    point = ElementTree.parse(folder / "log.gpx").find(".//{*}trkpt")
    assert (float(point.get("lat")), float(point.find("{*}ele").text)) == (VADUZ[0], 506.2)


def test_satellites_are_numbered_as_gpsd_numbers_them(served, peers, folder):
    others = ["GLGSV,1,1,01,70,10,020,30", "GAGSV,1,1,01,11,20,030,31", "GBGSV,1,1,01,21,30,040,32"]

    def epoch(second):
        return with_sky(second) + b"".join(map(sentence, others))

    service, theirs, number = served(epoch=epoch), Port(folder / "theirs").plug(), free_port()
    try:
        peers.gpsd(number, theirs.device)
        theirs.talk(epoch)

        def numbers(client):
            while len(satellites := client.next("SKY").get("satellites", [])) < 6:
                pass
            return sorted((s["gnssid"], s["svid"], s["PRN"], s["el"], s["az"], s["ss"]) for s in satellites)

        assert numbers(Client(service.port, WATCH)) == numbers(Client(number, WATCH))
    finally:
        theirs.unplug()


def test_a_poller_gets_only_answers_and_never_an_old_fix(served, port):
    client = Client(served().port, b'?WATCH={"enable":true}\n')
    assert [json.loads(client.lines.readline())["class"] for _ in range(2)] == ["DEVICES", "WATCH"]

    def poll():
        client.socket.sendall(b"?POLL;\n")
        answer = json.loads(client.lines.readline())
        assert (answer["class"], answer["active"], len(answer["tpv"]), len(answer["sky"])) == ("POLL", 1, 1, 1)
        return answer

    answer = wait_for(lambda: (answer := poll())["tpv"][0]["mode"] == 3 and answer, "a fix")
    assert (answer["tpv"][0]["lat"], answer["sky"][0]["uSat"]) == (VADUZ[0], 2)
    port.hush()
    wait_for(lambda: poll()["tpv"] == [{"class": "TPV", "device": str(port.path), "mode": 1}], "the fix to lapse")


def test_a_script_that_polls_once_gets_the_fix_and_the_device_from_an_idle_service(served):
    seen = output(sys.executable, "-c", POLL_ONCE, served().port)
    assert seen.split() == [b"47.13927", b"9.5225", b"0", b"NMEA0183"]


def test_a_track_keeps_the_fix_for_a_poller_that_never_watches(served):
    service = served("--mode", "track", "--auto-pause", "no")
    service.press()
    service.wait_for("position")
    assert Client(service.port, b"?POLL;").next("POLL")["tpv"][0]["lat"] == VADUZ[0]


def test_the_receiver_stays_open_for_a_minute_after_the_last_watcher_and_its_fix_is_not_served_later(
    served, port, suspend
):
    service = served(env=suspend.env)
    watcher = Client(service.port, WATCH)
    watcher.next("TPV", mode=3)
    watcher.close()
    service.wait_for_status(lambda status: status["gpsd_clients"] == 0)
    assert Client(service.port, b"?POLL;").next("POLL")["tpv"][0]["mode"] == 3
    port.hush()
    suspend(30)
    assert Client(service.port, b"?POLL;").next("POLL")["tpv"][0]["mode"] == 1
    assert service.holds(port)
    let_the_port_close(service, port, suspend)
    # A poll waits for the receiver to open, but not for ever, and the request behind it keeps its place.
    client = Client(service.port, b'?WATCH={"enable":true};?POLL;?VERSION;')
    assert client.next("POLL")["tpv"][0]["mode"] == 1 and client.next("VERSION")


def test_clients_get_the_journals_accuracy_while_a_starting_receiver_drifts(served):
    def starting(second):
        return burst(second, (VADUZ[0] + second * 2e-4, VADUZ[1])) if second > 1 else no_sky(second)

    service = served("--accuracy", 1000, "--warm-up", 4, epoch=starting, waits=True)
    client = Client(service.port, WATCH)
    service.press()
    fix = service.wait_for("fix")
    report = client.next("TPV", time=fix["time"].replace("Z", ".000Z"))
    assert fix["accuracy_m"] > 20 and report["eph"] == pytest.approx(2 * fix["accuracy_m"], abs=0.5)


def test_the_error_bound_is_twice_the_accuracy_that_the_journal_would_get(served):
    client = Client(served(waits=True).port, WATCH)
    assert client.next("TPV", mode=3)["eph"] == 13


@pytest.mark.parametrize("mode", [3, 2])
def test_the_mode_is_that_of_gsa_whether_or_not_the_epoch_has_a_height(served, mode):
    lines = (shared("field") / "gpsd-mode.log").read_text().replace("GSA,A,3", f"GSA,A,{mode}").splitlines()
    epochs = re.findall(rb".*?RMC[^\n]*\n", b"".join(sentence(line[1:-3]) for line in lines), re.DOTALL)
    client = Client(served(epoch=lambda count: b"".join(epochs[count : count + 1])).port, WATCH)
    client.next("TPV", mode=mode)
    reports = [client.next("TPV") for _ in range(4)]
    assert [report["mode"] for report in reports] == [mode] * 4
    assert sum("altMSL" in report for report in reports) == (mode == 3)


@pytest.mark.parametrize("flags", [("--baud", "9600"), ()])
def test_a_serial_port_is_described_as_gpsd_does(served, port, suspend, flags):
    service = served(*flags, env=suspend.env)
    request = (shared("field") / "gpsd-device.txt").read_bytes()
    if not flags:
        # The speed is not known until the port has been open once.
        watcher = Client(service.port, WATCH)
        watcher.next("TPV", mode=3)
        watcher.socket.sendall(b'?WATCH={"enable":false};')
        watcher.next("WATCH", enable=False)
        let_the_port_close(service, port, suspend)
    (device,) = Client(service.port, request).next("DEVICES")["devices"]
    expected = {"path": str(port.path), "driver": "NMEA0183", "native": 0, "bps": 9600, "parity": "N", "stopbits": 1}
    assert expected.items() <= device.items()


def test_a_service_that_was_held_up_answers_with_no_old_fix(served, port):
    service = served()
    client = Client(service.port, WATCH)
    client.next("TPV", mode=3)
    service.process.send_signal(signal.SIGSTOP)
    goal = port.second + 7
    wait_for(lambda: port.second > goal, "the fix to grow old")
    client.socket.sendall(b"?POLL;")
    service.process.send_signal(signal.SIGCONT)
    (report,) = client.next("POLL")["tpv"]
    assert report["mode"] == 1 or int(report["time"][17:19]) >= goal


def test_a_fast_compass_on_the_line_does_not_hide_the_fix(served):
    client = Client(served(epoch=lambda second: burst(second) + sentence("HEHDT,123.4,T") * 60).port, WATCH)
    client.next("TPV", mode=3)
    assert [client.next("TPV")["mode"] for _ in range(3)] == [3] * 3


def test_a_watcher_sees_no_gap_while_the_button_starts_and_ends_searches(served, port):
    service = served()
    client = Client(service.port, WATCH)
    times = [client.next("TPV", mode=3)["time"]]
    for count in (1, 2):
        service.press()
        service.wait_for("fix", count)
    times += [client.next("TPV").get("time") for _ in range(4)]
    seconds = [int(time[14:16]) * 60 + int(time[17:19]) for time in times]
    assert seconds == list(range(seconds[0], seconds[0] + 5))
    assert service.events() == ["searching", "fix"] * 2 and service.holds(port)
    port.talk(no_sky)
    assert "lat" not in client.next("TPV", mode=1)


def test_nothing_that_a_client_sends_reaches_the_receiver(served, port, suspend):
    service = served(env=suspend.env)
    client = Client(service.port, WATCH)
    client.next("TPV", mode=3)
    for request in (b'?DEVICE={"hexdata":"b562"};', b"$PMTK104*37\r\n", b'?WATCH={"json":"yes"};', b"\xff\0\n"):
        client.socket.sendall(request)
        assert client.next("ERROR")["message"]
    client.socket.sendall(b'?VERSION;?DEVICES;?WATCH={"enable":false}')
    assert client.next("VERSION") == client.version
    assert client.next("DEVICES")["devices"][0]["path"] == str(port.path)
    assert port.received() == b"" and not client.next("WATCH")["enable"]
    let_the_port_close(service, port, suspend)


def test_clients_that_misbehave_are_dropped_and_the_others_go_on(served):
    service = served()
    good = Client(service.port, WATCH)
    first = good.next("TPV", mode=3)
    unfinished, long, flood = (Client(service.port, r) for r in (b"?WAT", b"?" * 1025, b"?WATCH;" * 600))
    deaf = Client(service.port, WATCH, SO_RCVBUF=1024)
    deaf.socket.sendall(b"?POLL;" * 400)
    wait_for(lambda: service.ask()["gpsd_clients"] == 1, "all but one client to be dropped")
    assert b"not finished in 5 s" in unfinished.rest()[-1]
    assert all(line.endswith(b"\r\n") for client in (deaf, long, flood) for line in client.rest())
    seconds = [int(good.next("TPV")["time"][17:19]) for _ in range(4)]
    assert seconds == [(int(first["time"][17:19]) + step) % 60 for step in range(1, 5)]


def test_past_64_clients_an_idle_one_makes_room_and_a_watcher_never_does(served):
    service = served()
    idle = Client(service.port)
    watchers = []
    for _ in range(64):
        watchers.append(Client(service.port, WATCH))
        watchers[-1].next("WATCH")
    assert b"too many clients" in idle.rest()[-1]
    assert b"already 64 clients" in connect(service.port).recv(200)
    assert all(watcher.next("TPV", mode=3) for watcher in watchers)


def test_a_binary_receiver_is_served_as_sentences(served):
    log = (shared("ubx") / "ublox-neo-m8n.log").read_bytes()
    epochs = [b"\xb5b\x01\x07" + rest for rest in log.split(b"\xb5b\x01\x07")[1:]]
    epochs = epochs or [b"\xb5b\x01\x06" + rest for rest in log.split(b"\xb5b\x01\x06")[1:]]
    client = Client(served(epoch=lambda count: epochs[count % len(epochs)]).port, b'?WATCH={"json":true,"nmea":true}')
    client.next("TPV", mode=3)
    made = client.next("sentence")["line"] + client.next("sentence")["line"]
    report = client.next("TPV")
    (fix,) = records(pinfix("decode", "-", "--format", "json", stdin=made).stdout)
    assert (fix["lat"], fix["lon"]) == pytest.approx((report["lat"], report["lon"]), abs=1e-6)


def test_a_socket_from_systemd_is_served_and_is_kept_from_hooks(serve, port, folder):
    hook = folder / "hook"
    hook.write_text(f"#!/bin/sh\n(ls -l /proc/self/fd/; env) >{folder}/part; mv {folder}/part {folder}/seen\n")
    hook.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        activate = ["sh", "-c", 'exec 3<&0 </dev/null; LISTEN_FDS=1 LISTEN_PID=$$ exec "$@"', "sh"]
        serve("--on-event", hook, launcher=activate, stdin=listener)
        port.talk(burst)
        assert Client(listener.getsockname()[1], WATCH).next("TPV", mode=3)["lat"] == VADUZ[0]
    wait_for((folder / "seen").exists, "the hook")
    assert "socket:" not in (seen := (folder / "seen").read_text()) and "LISTEN_" not in seen


def test_a_port_in_use_is_a_warning_and_a_reload_mends_it(serve, port):
    with socket.create_server(("127.0.0.1", 0)) as other:
        number = other.getsockname()[1]
        service = serve("--gpsd-listen", number)
        port.talk(burst)
        warning = service.wait_for("warning")
        assert warning["code"] == "gpsd" and "already in use" in warning["message"]
        service.wait_for("fix")
    service.process.send_signal(signal.SIGHUP)
    assert Client(number, WATCH).next("TPV", mode=3)


def test_an_address_beyond_loopback_earns_a_warning(serve):
    # In a network of its own, which has no interface, so that nothing is really exposed.
    service = serve("--gpsd-listen", "0.0.0.0:2947", launcher=["unshare", "--map-root-user", "--net"])
    warning = service.wait_for("warning")
    assert warning["code"] == "exposed" and "anyone on its network can read the position" in warning["message"]
