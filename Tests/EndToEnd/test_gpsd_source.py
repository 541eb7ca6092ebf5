"""Through a real gpsd, a receiver gives the same fixes as on its port."""

import signal
import struct
import threading

import pytest
from live import VADUZ, Port, Service, burst, no_sky
from peers import Client
from support import free_port, pinfix, records, sentence, shared, wait_for
from test_ubx import NOON, WEEK, frame, pvt, sol

ELSEWHERE = (47.2, 9.6)
TRACK = ("--mode", "track", "--distance-filter", "0")
# NAV-CLOCK, which pinfix does not decode.
START, END = (frame(0x22, bytes(19) + bytes([mark])) for mark in (1, 2))
LOGS = [
    *(f"ubx/{name}" for name in ["ublox-glo", "u-blox-m8t-time", "ublox-8-time", "ublox-neo-m8t", "ublox-aek-4t"]),
    *(f"nmea/{name}" for name in ["mtk-3301", "ublox-neo-m9n-nmea", "ublox-zed-f9p_hpg1.11"]),
]


def sirf(second):
    """SiRF's binary message 2: a 3D fix in Vaduz from six satellites, to the metre."""
    place = [round(value / 100) for value in struct.unpack_from("<3i", sol(0), 18)]
    time = struct.pack(">HI", WEEK % 1024, NOON // 10 + second * 100)
    payload = struct.pack(">B3i3h3B", 2, *place, 0, 0, 0, 4, 5, 0) + time + bytes([6, *range(1, 7), *bytes(6)])
    return b"\xa0\xa2" + struct.pack(">H", len(payload)) + payload + struct.pack(">H", sum(payload)) + b"\xb0\xb3"


def disowned_then_surveyed(second):
    """gpsd's made-up sentences call the first kind valid, and the second manual input."""
    return pvt(second, ELSEWHERE, is_ok=False) if second < 4 else pvt(second, kind=5)


@pytest.fixture
def through_gpsd(peers, port, folder):
    """Starts gpsd on `port` and any other devices, and a service that reads from it."""
    started = []

    def start(*flags, others=(), named=""):
        number = free_port()
        peers.gpsd(number, port.device, *others)
        started.append(Service(folder, "--device", f"gpsd://127.0.0.1:{number}{named}", *flags))
        return started[-1]

    yield start
    for service in started:
        service.end(signal.SIGKILL)


@pytest.fixture
def other(folder):
    other = Port(folder / "other").plug()
    yield other
    other.unplug()


def decoded(data):
    return records(pinfix("decode", "-", "--config", "/dev/null", "--format", "json", stdin=data, status=None).stdout)


@pytest.mark.parametrize("name", LOGS)
def test_a_real_log_reaches_the_decoder_with_the_fixes_that_it_has_on_a_port(through_gpsd, port, name):
    log = (shared(name.split("/")[0]) / f"{name.split('/')[1]}.log").read_bytes()
    number = free_port()
    through_gpsd("--gpsd-listen", number, "--search-at-boot", "no")
    client, heard = Client(number, b'?WATCH={"raw":2};'), bytearray()
    client.next("WATCH")

    def listen():
        while END not in heard and (data := client.lines.read1()):
            heard.extend(data)

    threading.Thread(target=listen, daemon=True).start()
    port.talk(lambda _: START, period=0.1)
    wait_for(lambda: START in heard, "gpsd to pass the receiver on")
    port.hush()
    unsent = bytearray(log)

    def send():
        del unsent[: port.write(unsent[:2048])]
        return not unsent

    wait_for(send, "gpsd to take the log")
    port.talk(lambda _: END, period=0.1)
    wait_for(lambda: END in heard, "the end of the log")
    assert decoded(bytes(heard)) == decoded(log) != []


@pytest.mark.parametrize("seconds_of_nmea", [0, 4])
def test_a_ublox_is_believed_as_on_its_port_also_after_a_switch_from_nmea(through_gpsd, port, seconds_of_nmea):
    service = through_gpsd(*TRACK)
    port.talk(
        lambda second: disowned_then_surveyed(second - seconds_of_nmea) if second >= seconds_of_nmea else no_sky(0)
    )
    service.wait_for("position", 2)
    assert {(position["lat"], position["accuracy_m"]) for position in service.records("position")} == {(VADUZ[0], 8)}


def test_another_binary_protocol_comes_as_made_up_sentences_until_a_ublox_takes_its_place(through_gpsd, port):
    service = through_gpsd(*TRACK)
    port.talk(sirf)
    assert service.wait_for("position")["lat"] == pytest.approx(VADUZ[0], abs=2e-5)
    switch = port.second
    port.talk(lambda second: pvt(second, kind=5) if second > switch + 3 else pvt(second, ELSEWHERE, is_ok=False))
    wait_for(lambda: service.records("position")[-1].get("accuracy_m") == 8, "a fix from UBX")
    assert all(position["lat"] == pytest.approx(VADUZ[0], abs=2e-5) for position in service.records("position"))


@pytest.mark.parametrize("receiver", [burst, disowned_then_surveyed, sirf])
def test_a_receiver_is_heard_beside_gpsds_other_devices(through_gpsd, port, other, receiver):
    service = through_gpsd(others=[other.device])
    other.talk(lambda _: sentence("HEHDT,123.4,T"))
    port.talk(receiver)
    assert service.wait_for("fix")["lat"] == pytest.approx(VADUZ[0], abs=2e-5)


def test_of_two_receivers_the_named_one_is_heard(through_gpsd, port, other):
    service = through_gpsd(others=[other.device], named=port.device)
    other.talk(lambda second: pvt(second, ELSEWHERE))
    port.talk(sirf)
    assert service.wait_for("fix")["lat"] == pytest.approx(VADUZ[0], abs=2e-5)
