"""The time, for a real chronyd -x and for set-clock. Neither runs with the right to set this machine's clock."""

import os
import socket
import struct
import subprocess
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from live import as_ordinary_user, burst, no_sky
from peers import ahead_by, burst_at
from support import PINFIX, free_port, pinfix, sentence, wait_for
from test_ubx import pvt

DAY = 86400
# Far enough to be after the release, whatever this machine's date.
AHEAD = max(0, datetime(2026, 12, 25, tzinfo=UTC).timestamp() - time.time()) + 3 * DAY
UNTRUSTED = {
    "no fix": no_sky,
    "states no date": lambda second: burst(second).split(b"\n")[0] + b"\n",
    "does not keep pace": lambda second: burst(second * 1.2),
    "before this release": lambda second: burst(second, date="010226"),
    "in 2038, which is too far ahead": lambda second: burst(second, date="060180"),
}


@pytest.fixture
def clock(folder, fake_clock):
    files = {name: folder / name for name in ("synchronised", "steps")}
    variables = {name.upper(): str(path) for name, path in files.items()} | {"LD_PRELOAD": str(fake_clock)}
    options = {**as_ordinary_user(folder), "env": variables}
    flags = ["set-clock", "--config", "/dev/null", "--board", "none", "--socket", folder / "control"]
    return SimpleNamespace(
        **files, options=options, flags=flags, set=lambda *more, **rest: pinfix(*flags, *more, **options, **rest)
    )


@pytest.fixture
def chrony(folder):
    """A socket that keeps the samples, to be looked at."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(folder / "sock"))
        listener.settimeout(90)
        yield listener


def test_chronyd_takes_the_samples_and_again_after_a_restart(serve, port, peers, folder):
    user = {key: value for key, value in as_ordinary_user(folder).items() if key != "executable"}
    chronyd, path = peers.chronyd(**user)
    service = serve("--chrony-socket", path)
    port.talk(ahead_by(AHEAD))
    said = path.with_name("errors")
    wait_for(lambda: "Selected source GPS" in said.read_text(), "chronyd to choose the source")
    wrong = wait_for(lambda: said.read_text().partition("System clock wrong by ")[2].split()[:1], "chronyd's verdict")
    assert float(wrong[0]) == pytest.approx(AHEAD, abs=1)
    assert service.events() == ["searching", "fix"] and service.holds(port)

    chronyd.terminate()
    chronyd.wait()
    status = service.wait_for_status(lambda status: status["chrony"] == "failing")
    assert "Start chrony" in status["chrony_message"]
    peers.chronyd(**user)
    service.wait_for_status(lambda now: now["chrony"] == "sending" and now["chrony_samples"] > status["chrony_samples"])


def test_a_sample_is_stamped_at_the_start_of_its_burst(serve, port, folder, chrony):
    serve("--chrony-socket", folder / "sock")
    ends = {}

    def slowly(_):
        """Begins a burst, and pauses in mid-sentence as a slow line would."""
        named = round(time.time() + AHEAD, 2)
        data = burst_at(named)
        port.write(data[:100])
        time.sleep(0.4)
        ends[named] = time.time()
        return data[100:]

    port.talk(slowly, period=0.6)
    seconds, microseconds, offset, *rest = struct.unpack("qqdiiii", chrony.recv(100))
    stamp = seconds + microseconds / 1e6
    assert rest == [0, 0, 0, 0x534F434B]
    assert stamp < ends[round(stamp + offset, 2)]


def test_ubx_after_the_same_instant_in_nmea_does_not_move_the_next_stamp(serve, port, folder, chrony):
    serve("--chrony-socket", folder / "sock")
    starts = {}

    def both(_):
        second = int(time.monotonic() + 1)
        time.sleep(second - time.monotonic())
        starts[second % 3600] = time.time()
        port.write(burst(second % 3600))
        time.sleep(0.1)
        return pvt(second % 3600)

    port.talk(both, period=0.1)
    seconds, microseconds, offset = struct.unpack_from("qqd", chrony.recv(100))
    stamp = seconds + microseconds / 1e6
    assert stamp >= starts[round(stamp + offset) % 3600]


def test_a_socket_that_takes_nothing_earns_one_warning(serve, port, folder):
    service = serve("--chrony-socket", folder / "missing")
    port.talk(ahead_by(AHEAD))
    assert service.wait_for("warning")["code"] == "chrony"
    goal = port.second + 2
    wait_for(lambda: port.second > goal, "two more samples")
    assert len(service.records("warning")) == 1


@pytest.mark.parametrize("cause", UNTRUSTED)
def test_a_time_that_cannot_be_trusted_goes_neither_to_chrony_nor_to_the_clock(
    serve, port, folder, chrony, clock, cause
):
    service = serve("--chrony-socket", folder / "sock")
    service.ask()
    service.socket.chmod(0o666)
    port.talk(UNTRUSTED[cause])
    assert cause in clock.set("--timeout", 7, "--cold-start", 0, status=1).stderr
    status = service.ask()
    assert (status["chrony"], status["chrony_samples"]) == ("waiting", 0) and cause in status["chrony_message"]
    assert not clock.steps.exists()


def at_9600_baud(port, bytes_a_second):
    """For `Port.talk` with a short period: a receiver that drops the sentences that its buffer has no room for."""
    filler = sentence("GPGSV,1,1,04,02,45,080,33,07,40,283,41,09,30,190,35,11,20,100,30")
    line = SimpleNamespace(second=None, clock=0, queue=bytearray())

    def send(_):
        now = time.time()
        line.second = line.second or int(now)
        for second in range(line.second + 1, int(now) + 1):
            line.second = second
            if not line.queue:
                line.clock = second
            epoch = burst_at(second + int(AHEAD))
            for message in [epoch] + [filler] * ((bytes_a_second - len(epoch)) // len(filler)):
                line.queue += message if len(line.queue) + len(message) <= 2000 else b""
        data = bytes(line.queue[: int((now - line.clock) * 960)])
        del line.queue[: len(data)]
        line.clock += len(data) / 960
        return data

    port.talk(send, period=0.005)


@pytest.mark.parametrize("is_behind_gpsd", [False, True])
def test_no_time_is_taken_from_a_saturated_line(serve, port, peers, folder, chrony, clock, is_behind_gpsd):
    source = []
    if is_behind_gpsd:
        peers.gpsd(number := free_port(), port.device)
        source = ["--device", f"gpsd://127.0.0.1:{number}"]
    service = serve("--chrony-socket", folder / "sock", *source)
    service.ask()
    service.socket.chmod(0o666)
    at_9600_baud(port, 1200)
    remedy = "Raise the speed in the receiver's settings, or turn its GSV sentences off."
    assert remedy in clock.set("--timeout", 10, "--cold-start", 0, status=1).stderr
    status = service.wait_for_status(lambda status: status.get("line_load") == "saturated")
    assert status["chrony_samples"] == 0 and remedy in status["chrony_message"] and not clock.steps.exists()
    service.wait_for("fix")


def test_doctor_names_a_saturated_line(port, folder):
    at_9600_baud(port, 1200)
    flags = ["--config", "/dev/null", "--board", "none", "--socket", folder / "none", "--output", folder / "log"]
    report = pinfix("doctor", "--device", port.path, *flags, status=None).stdout
    assert "more to say than its line can carry" in " ".join(report.split())


def test_a_busy_line_that_has_time_to_spare_keeps_its_time(port, clock):
    at_9600_baud(port, 900)
    clock.set("--device", port.path)
    assert float(clock.steps.read_text()) == pytest.approx(int(AHEAD), abs=0.5)


def test_set_clock_steps_once_and_says_so(port, clock):
    port.talk(ahead_by(AHEAD))
    assert "would be stepped forward" in clock.set("--device", port.path, "--dry-run").stdout
    assert not clock.steps.exists()
    assert clock.set("--device", port.path).stdout.startswith("Stepped the clock forward by ")
    assert list(map(float, clock.steps.read_text().split())) == pytest.approx([AHEAD], abs=1)


def test_set_clock_has_an_idle_service_open_the_port(serve, port, clock):
    service = serve("--search-at-boot", "no")
    service.ask()
    service.socket.chmod(0o666)
    port.talk(ahead_by(AHEAD))
    del clock.options["env"]["STEPS"]
    assert "Cannot step the clock forward" in clock.set(status=77).stderr
    assert service.records() == []


def test_set_clock_leaves_a_clock_that_is_or_becomes_synchronised(port, clock):
    port.talk(lambda _: sentence("GPGSV,1,1,00"))
    command = list(map(str, [PINFIX, *clock.flags, "--device", port.path]))
    waiting = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **clock.options)
    wait_for(lambda: port.second > 0, "set-clock to open the port")
    clock.synchronised.touch()
    assert "synchronised, so it was left alone" in waiting.communicate(timeout=90)[0] and waiting.returncode == 0
    assert "synchronised" in clock.set("--device", os.devnull).stdout
    assert not clock.steps.exists()


def test_set_clock_names_a_missing_receiver_at_once(clock, folder):
    assert "The clock was not set. Cannot open" in clock.set("--device", folder / "none", status=69).stderr
