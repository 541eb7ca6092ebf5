"""Receivers that are not on a serial port of their own: pipes, servers, modems and the service."""

import os
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager

import pytest
from live import VADUZ, Port, Service, burst
from peers import Multiplexer, unpacked
from support import PINFIX, free_port, pinfix, records, sentence, wait_for

ELSEWHERE = (47.2, 9.6)
PLAIN = ("--config", "/dev/null", "--board", "none", "--format", "json", "--warm-up", "0")
TRACK = ("--mode", "track", "--distance-filter", "0")
FILLER = sentence("GPTXT,01,01,02," + "X" * 50)


def once(device, *flags, status=0, **options):
    return records(pinfix("once", *PLAIN, "--device", device, *flags, status=status, **options).stdout)[-1]


@pytest.fixture
def run(folder):
    started = []
    yield lambda *flags, **options: started.append(Service(folder, *flags, **options)) or started[-1]
    for service in started:
        service.end(signal.SIGKILL)


@contextmanager
def writing(descriptor, epoch=burst):
    """A program that writes to a pipe each second. It would wait for a full one, and die of a closed one."""
    stop, sent = threading.Event(), []

    def write():
        while not stop.wait(1):
            os.write(descriptor, epoch(len(sent)))
            sent.append(len(sent))

    thread = threading.Thread(target=write, daemon=True)
    thread.start()
    try:
        yield sent
    finally:
        stop.set()
        thread.join(5)
        os.close(descriptor)


def test_a_tcp_source_is_lost_and_found_like_a_replugged_receiver(run):
    number = free_port()
    service = run("--device", f"tcp://localhost:{number}", *TRACK)
    service.wait_for_status(lambda status: status.get("waiting_code") == "refused")
    with Multiplexer(number):
        assert service.wait_for("position")["lat"] == VADUZ[0]
        status = service.ask()
        assert status["device"] == f"tcp://localhost:{number}" and "baud" not in status
    assert service.wait_for("lost")["code"] == "no-receiver"
    with Multiplexer(number, lambda second: burst(second + 600)):
        service.wait_for("found")


def test_a_real_gpsd_is_a_source(peers, port):
    number = free_port()
    peers.gpsd(number, port.device)
    port.talk()
    assert once(f"gpsd://127.0.0.1:{number}")["lat"] == VADUZ[0]
    assert once(f"gpsd://127.0.0.1:{number}{port.device}")["lat"] == VADUZ[0]
    error = once(f"tcp://127.0.0.1:{number}", "--timeout", 2, status=65)
    assert "Write gpsd:// in place of tcp://" in error["message"]


def test_each_failure_of_a_connection_has_its_own_message(peers):
    number = free_port()
    assert "refuses the connection" in once(f"gpsd://127.0.0.1:{number}", status=69)["message"]
    no_network = ["unshare", "--map-root-user", "--net", PINFIX, "once", *PLAIN, "--device"]
    for device, words in [("tcp://127.0.0.1:9", "no route"), ("tcp://gps.invalid:9", "was not found")]:
        assert words in subprocess.run([*no_network, device], capture_output=True, text=True, timeout=90).stdout
    with socket.create_server(("127.0.0.1", number)):
        assert "Nothing comes from" in once(f"tcp://127.0.0.1:{number}", "--timeout", 1, status=69)["message"]
    with Multiplexer(number := free_port(), lambda _: b"SSH-2.0-OpenSSH\r\n"):
        assert "neither NMEA nor UBX" in once(f"tcp://127.0.0.1:{number}", "--timeout", 4, status=65)["message"]
    peers.gpsd(number := free_port())
    assert "that gpsd has a receiver" in once(f"gpsd://127.0.0.1:{number}", "--timeout", 2, status=69)["message"]


def test_a_connect_that_hangs_does_not_stall_the_service(run):
    # With its queue full, a listener ignores further attempts.
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full, socket.create_connection(full.getsockname()):
        service = run("--device", "tcp://{}:{}".format(*full.getsockname()))
        assert service.ask()["waiting_code"] == "connecting"
        service.wait_for_status(lambda status: status["waiting_code"] == "no-answer")


def test_the_service_does_not_listen_to_itself(run):
    number = free_port()
    service = run("--device", f"gpsd://localhost:{number}", "--gpsd-listen", number, "--timeout", 3)
    assert "own gpsd socket" in service.wait_for("error")["message"]
    service.wait_for_status(lambda status: status["gpsd_clients"] == 0)


@pytest.mark.parametrize("device", ["tcp://boat", "gpsd://", "udp://boat:10110", "tcp://boat:99999", "gpsd:/localhost"])
def test_a_malformed_address_is_refused(device):
    assert "gpsd://HOST[:PORT] or tcp://HOST:PORT" in pinfix("once", "--device", device, status=64).stderr


@pytest.mark.parametrize("kind", ["named", "standard input"])
def test_a_pipe_gives_a_current_fix_after_a_rest_and_never_holds_up_its_writer(run, folder, kind):
    if kind == "named":
        os.mkfifo(folder / "pipe")
        service = run("--device", folder / "pipe")
        writer = os.open(folder / "pipe", os.O_WRONLY)
    else:
        reader, writer = os.pipe()
        service = run("--device", "-", stdin=reader)
        os.close(reader)
    place = [VADUZ]
    with writing(writer, lambda second: burst(second, place[0]) + FILLER * 250) as sent:
        service.wait_for("fix")
        # More than a pipe holds.
        goal = len(sent) + 5
        wait_for(lambda: len(sent) > goal, "the writer to go on")
        place[0] = ELSEWHERE
        wait_for(lambda: len(sent) > goal + 1, "an epoch at the new place")
        service.press()
        assert service.wait_for("fix", 2)["lat"] == ELSEWHERE[0]


def test_a_named_pipe_outlives_its_writers(run, folder):
    os.mkfifo(folder / "pipe")
    service = run("--device", folder / "pipe", *TRACK)
    with writing(os.open(folder / "pipe", os.O_WRONLY)):
        service.wait_for("position")
    service.wait_for_status(lambda status: status.get("waiting_code") == "nothing-sent")
    with writing(os.open(folder / "pipe", os.O_WRONLY), lambda second: burst(second + 600)):
        service.wait_for("found")
    (folder / "pipe").unlink()
    os.mkfifo(folder / "pipe")
    with writing(os.open(folder / "pipe", os.O_RDWR), lambda second: burst(second + 1200)):
        wait_for(lambda: service.records("position")[-1]["time"] > "2026-12-25T12:20", "the new pipe")


def test_an_idle_service_keeps_its_pipe_and_shares_it(run, folder):
    os.mkfifo(folder / "pipe")
    service = run("--device", folder / "pipe", "--search-at-boot", "no")
    service.wait_for_status(lambda status: "held_pipe" in status)
    with writing(os.open(folder / "pipe", os.O_WRONLY)):
        assert once(folder / "pipe", "--socket", service.socket)["lat"] == VADUZ[0]


def test_a_saved_log_is_no_live_pipe(folder):
    log = b"".join(map(burst, range(20)))
    assert "read a saved log with --replay" in once("-", stdin=log, status=69)["message"]
    assert pinfix("once", *PLAIN, "--replay", "-", stdin=log).stderr == ""


def test_a_replay_of_gpspipe_points_to_device(peers, port, run):
    number = free_port()
    peers.gpsd(number, port.device)
    port.talk()
    gpspipe = peers.start(unpacked("bin/gpspipe"), "-r", f"127.0.0.1:{number}", stdout=subprocess.PIPE)
    service = run("--replay", "-", *TRACK, stdin=gpspipe.stdout)
    assert "Use --device - instead" in service.wait_for("warning")["message"]


def test_once_takes_its_epochs_from_the_service_and_keeps_its_own_flags(serve, port, folder):
    service = serve(*TRACK)
    port.talk()
    service.wait_for("position")
    assert once(port.path, "--socket", folder / "none", status=69)["code"] == "busy"
    fix = once(port.path, "--socket", service.socket, "--uere", 2)
    assert (fix["lat"], fix["accuracy_m"], fix["reason"]) == (VADUZ[0], 2, "accurate")
    assert once("auto", "--socket", service.socket, "--accuracy", 1, "--timeout", 3)["reason"] != "accurate"
    assert set(service.events()) == {"tracking", "position"}

    other = Port(folder / "other").plug()
    other.talk(lambda second: burst(second, ELSEWHERE))
    try:
        assert once(other.path, "--socket", service.socket)["lat"] == ELSEWHERE[0]
    finally:
        other.unplug()


def test_once_through_the_service_hears_why_there_is_no_fix(serve, port):
    service = serve(*TRACK)
    service.wait_for_status(lambda status: status.get("waiting_code") == "silent")
    assert "is silent" in once(port.path, "--socket", service.socket, "--timeout", 1, status=69)["message"]
    port.talk(lambda _: burst(0))
    assert once(port.path, "--socket", service.socket, "--timeout", 8, status=65)["code"] == "frozen"


@pytest.mark.parametrize("has_command_port", [False, True])
def test_a_modem_is_started_and_again_if_it_missed_that(serve, port, folder, has_command_port):
    commands = Port(folder / "at").plug() if has_command_port else port
    lines = ['AT+QGPSCFG="outport","usbnmea"', "AT+QGPS=1"]
    (folder / "pinfix.conf").write_text("".join(f"start-command = {line}\n" for line in lines))
    service = serve("--baud", 115200, *(["--start-port", commands.path] if has_command_port else []))
    heard = bytearray()
    wait_for(lambda: heard.extend(commands.received()) or heard.count(b"\r") == 4, "two rounds of commands")
    assert heard.decode() == "".join(line + "\r" for line in lines) * 2
    assert service.ask()["waiting_code"] == "not-started"
    port.talk()
    service.wait_for("fix")
    assert port.received() == b"" and not service.holds(commands)


def test_the_speed_is_kept_until_a_modem_has_had_every_command(serve, port):
    serve(*(word for number in range(5) for word in ("--start-command", f"AT+{number}")))
    heard = bytearray()

    def has_five():
        if commands := port.received():
            heard.extend(commands)
            port.write(b"\r\nOK\r\n")
        return heard.count(b"\r") >= 5

    wait_for(has_five, "five commands")
    assert heard.split()[:5] == [b"AT+%d" % number for number in range(5)]


def test_a_missing_command_port_is_named(port, folder):
    error = once(port.path, "--start-command", "AT", "--start-port", folder / "at", "--timeout", 1, status=69)
    assert f"Cannot open {folder}/at to start the modem" in error["message"]
