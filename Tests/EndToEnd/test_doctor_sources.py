"""pinfix doctor on pipes, connections and modems, and on the feed to chrony and gpsd's programs."""

import contextlib
import os
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from live import Port, Service, as_ordinary_user, no_sky
from test_doctor import doctor, finding, good, needs_root, spoiled
from test_ubx import pvt

SERIAL_ADVICE = re.compile(r"baud|wir(e|ing)|UART|cable|\bTX\b|udev|console|[Pp]lug")
GREETING = b'{"class":"VERSION","release":"3.22","proto_major":3,"proto_minor":14}\r\n'


@contextlib.contextmanager
def each_second(send):
    stop = threading.Event()

    def run():
        second = 0
        while not stop.wait(1):
            with contextlib.suppress(OSError):
                send(second)
            second += 1

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def server(stream, scheme="tcp", greeting=b""):
    @contextlib.contextmanager
    def serve(_):
        with socket.create_server(("127.0.0.1", 0)) as listener, contextlib.ExitStack() as stack:
            listener.setblocking(False)
            clients = []

            def send(second):
                if not clients:
                    clients.append(stack.enter_context(listener.accept()[0]))
                    clients[0].sendall(greeting)
                clients[0].sendall(stream(second))

            with each_second(send):
                yield f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"

    return serve


@contextlib.contextmanager
def no_server(_):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{reserved.getsockname()[1]}"


def pipe(stream):
    @contextlib.contextmanager
    def write(folder):
        os.mkfifo(folder / "nmea")
        with open(folder / "nmea", "r+b", buffering=0) as end, each_second(lambda second: end.write(stream(second))):
            yield folder / "nmea"

    return write


def silence(_):
    return b""


# The source, the exit status, and the finding that must come.
SOURCES = {
    "tcp": (server(good), 0, "sentences", "ok", "NMEA or UBX arrives"),
    "gpsd": (server(good, "gpsd", GREETING), 0, "satellites", "ok", "4 heard"),
    "refused": (no_server, 69, "port", "fail", "refuses the connection"),
    "silent server": (server(silence), 69, "sentences", "fail", "Nothing comes from tcp://"),
    "idle gpsd": (server(silence, "gpsd", GREETING), 69, "sentences", "fail", "gpsd has a receiver"),
    "gpsd as tcp": (server(silence, "tcp", GREETING), 65, "sentences", "fail", "Write gpsd://"),
    "spoiled server": (server(spoiled), 65, "sentences", "fail", "wrong checksum"),
    "pipe": (pipe(good), 0, "satellites", "ok", "4 heard"),
    "UBX pipe": (pipe(pvt), 0, "sentences", "ok", "good UBX frames"),
    "silent pipe": (pipe(silence), 69, "sentences", "fail", "Nothing comes from"),
    "noisy pipe": (pipe(lambda _: b"Hello, world. " * 20), 65, "sentences", "fail", "neither NMEA nor UBX"),
    "half spoiled pipe": (pipe(lambda s: good(s) + spoiled(s) * 2), 0, "sentences", "warn", "Check what sends them"),
}


@pytest.fixture(scope="module")
def examined(tmp_path_factory):
    """Doctor listens in real time, so every source is examined at once."""

    def examine(folder, source, status, *_):
        with source(folder) as device:
            return doctor(folder, "--device", device, status=status)

    with ThreadPoolExecutor(len(SOURCES)) as pool:
        yield {name: pool.submit(examine, tmp_path_factory.mktemp("d"), *row) for name, row in SOURCES.items()}


@pytest.mark.parametrize("name", SOURCES)
def test_each_source_gets_advice_that_fits_it(examined, name):
    *_, check, result, words = SOURCES[name]
    found = examined[name].result()
    assert words in finding(found, check, result)
    assert finding(found, "baud", "skip").strip() == "Only a serial port has one."
    about = [record for record in found if record.get("check") in ["port", "rights", "sentences"]]
    assert not SERIAL_ADVICE.search(" ".join(record["message"] + record.get("remedy", "") for record in about))


def test_standard_input_that_has_ended(folder):
    assert "has ended" in finding(doctor(folder, "--device=-", status=69), "port", "fail")


@needs_root
def test_a_pipe_that_may_not_be_read(folder):
    os.mkfifo(folder / "gps", 0o600)
    assert "Give the pipe to" in finding(doctor(folder, status=77, **as_ordinary_user(folder)), "rights", "fail")


def test_a_connection_is_judged_through_the_service(folder):
    with server(good)(folder) as device:
        service = Service(folder, "--device", device, "--mode", "track")
        try:
            service.wait_for("position")
            assert "The service receives" in finding(doctor(folder, "--device", device), "sentences", "ok")
        finally:
            service.end()


def test_a_modem_is_started_before_it_is_judged(folder, port):
    commands, heard = Port(folder / "at").plug(), bytearray()

    def once_started(second):
        heard.extend(commands.received())
        return good(second) if b"AT+QGPS=1\r" in heard else b""

    port.talk(once_started)
    (folder / "a.conf").write_text(f"start-command = AT+QGPS=1\nstart-port = {commands.path}\n")
    try:
        assert "4 heard" in finding(doctor(folder, "--config", folder / "a.conf"), "satellites", "ok")
    finally:
        port.hush()
        commands.unplug()
    assert "Correct 'start-port'" in finding(doctor(folder, "--config", folder / "a.conf", status=69), "port", "fail")


@pytest.fixture
def chrony(folder):
    """A socket in chronyd's place, and doctor's flags for the settings that name it."""
    (folder / "pinfix.conf").write_text(f"chrony-socket = {folder}/chrony\n")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as reader:
        reader.bind(str(folder / "chrony"))
        reader.settimeout(1)
        with each_second(lambda _: reader.recv(40)):
            yield ["--config", folder / "pinfix.conf"]


def test_samples_that_arrive_and_then_do_not(folder, port, serve, chrony):
    port.talk(good)
    serve().wait_for_state("done")
    assert "Samples arrive" in finding(doctor(folder, *chrony), "chrony", "ok")
    (folder / "chrony").unlink()
    words = finding(doctor(folder, *chrony, status=69), "chrony", "fail")
    assert "No samples arrive" in words and "chrony" in words.split("sudo ", 1)[1]


def test_a_feed_that_waits_for_the_sky(folder, port, serve, chrony):
    port.talk(no_sky)
    serve().ask()
    assert "fix" in finding(doctor(folder, *chrony, status=1), "chrony", "warn")


def test_a_feed_with_no_service_or_one_that_has_not_reloaded(folder, port, serve, chrony):
    port.talk(good)
    assert "only the service" in finding(doctor(folder, *chrony), "chrony", "warn")
    serve("--chrony-socket", "none").ask()
    assert "reload pinfix" in finding(doctor(folder, *chrony, status=78), "chrony", "fail")


def test_a_gpsd_port_that_is_taken_and_then_served(folder, port, serve):
    port.talk(good)
    settings = ["--config", folder / "pinfix.conf"]
    with socket.create_server(("127.0.0.1", 0)) as rival:
        address = rival.getsockname()
        (folder / "pinfix.conf").write_text(f"gpsd-listen = 127.0.0.1:{address[1]}\n")
        service = serve()
        service.ask()
        assert "does not listen" in finding(doctor(folder, *settings, status=69), "gpsd", "fail")
        service.end()
    serve().ask()
    with socket.create_connection(address):
        assert "1 connected" in finding(doctor(folder, *settings), "gpsd", "ok")
