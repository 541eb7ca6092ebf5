"""The serial port, and what is said when it gives no fix."""

import fcntl
import json
import os
import random
import signal
import termios
from pathlib import Path

import pytest
from live import as_ordinary_user, burst, no_sky
from support import pinfix, sentence, wait_for

UBX = bytes.fromhex("B562 0601 0300 F00401 FF18")


def once(port, *flags, status, **options):
    result = pinfix("once", "--device", port.path, "--format", "json", *flags, status=status, **options)
    return json.loads(result.stdout)


def few_satellites(second):
    return no_sky(second).split(b"$GPGSV")[0] + sentence("GPGSV,1,1,02,07,40,083,22,09,10,100,18")


def unchecked(second):
    return b"".join(line.split(b"*")[0] + b"\r\n" for line in burst(second).splitlines())


@pytest.mark.parametrize(
    ("epoch", "code", "status", "advice"),
    [
        (lambda second: b"", "no-data", 69, "TX wire"),
        (lambda second: random.Random(second).randbytes(300), "not-nmea", 65, "baud"),
        (lambda second: UBX, "not-nmea", 65, "gpsctl -n"),
        (unchecked, "not-nmea", 65, "--no-checksum"),
        (no_sky, "no-signal", 1, "No satellites heard"),
        (few_satellites, "no-signal", 1, "2 heard"),
    ],
    ids=["silent", "noise", "binary", "no checksums", "no sky", "too few"],
)
def test_each_fault_has_its_code_and_advice(port, epoch, code, status, advice):
    port.talk(epoch)
    error = once(port, "--timeout", "4", "--cold-start", "4", status=status)
    assert (error["event"], error["code"]) == ("error", code)
    assert advice in error["message"]


def test_a_port_that_cannot_be_opened_fails_at_once(folder, port):
    forever = ("--timeout", "100000")
    os.chmod(port.device, 0)
    error = once(port, *forever, status=77, **as_ordinary_user(folder))
    assert error["code"] == "permission" and "dialout" in error["message"]
    os.chmod(port.device, 0o600)
    with open(os.open(port.device, os.O_RDONLY | os.O_NOCTTY), "rb") as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        assert once(port, *forever, status=69)["code"] == "busy"
    port.unplug()
    error = once(port, *forever, status=69)
    assert error["code"] == "no-receiver" and str(port.path) in error["message"]
    port.path.write_bytes(burst(0))
    assert "--replay" in once(port, *forever, status=69)["message"]


def test_sentences_with_no_checksum_count_when_asked(port):
    port.talk(unchecked)
    assert once(port, "--no-checksum", status=0)["event"] == "fix"


@pytest.mark.parametrize("baud", [4800, 115200, 460800])
def test_the_baud_rate_is_found(port, serve, baud):
    speed = getattr(termios, f"B{baud}")
    port.talk(lambda second: burst(second, hdop=9) if port.speed == speed else b"\xf8\x80\x00\xfe" * 20)
    assert serve().wait_for_status(lambda status: "lat" in status)["baud"] == baud


def test_the_port_is_raw_exclusive_and_sent_nothing(folder, port, serve):
    service = serve()
    service.wait_for("searching")
    assert not port.echoes
    assert once(port, status=69)["code"] == "busy"
    if os.getuid() == 0:
        assert once(port, status=69, **as_ordinary_user(folder))["code"] == "busy"
    port.talk()
    service.wait_for("fix")
    assert port.received() == b""


def two_bursts(port, first, last):
    """A second apart, which shows that the receiver's clock runs."""
    port.talk(lambda second: {0: first, 1: last}.get(second, b""))


def test_two_bursts_are_enough_for_a_fix(port, serve):
    service = serve()
    service.wait_for("searching")
    two_bursts(port, burst(0), burst(1))
    assert service.wait_for("fix")["reason"] == "accurate"


def test_what_waited_in_the_port_is_discarded(port, serve):
    port.make_raw()
    with open(os.open(port.device, os.O_RDONLY | os.O_NOCTTY), "rb"):
        port.write(burst(0, (10.0, 10.0)) + burst(1, (10.0, 10.0)))
        service = serve()
        service.wait_for("searching")
        two_bursts(port, burst(2), burst(3))
        assert service.wait_for("fix")["city"] == "Vaduz"


def test_a_fix_that_waited_while_the_service_was_frozen_is_ignored(port, serve):
    service = serve()
    service.wait_for("searching")
    service.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: b") T " in Path(f"/proc/{service.process.pid}/stat").read_bytes(), "the freeze")
    port.talk(lambda second: burst(second, (10.0, 10.0)))
    wait_for(lambda: port.second > 7, "seven seconds of fixes")
    port.hush()
    service.process.send_signal(signal.SIGCONT)
    service.ask()
    port.talk()
    assert service.wait_for("fix")["city"] == "Vaduz"


def test_unplugging_and_late_plugging_are_survived(port, serve):
    port.unplug()
    service = serve()
    service.wait_for("searching")
    port.plug().talk(no_sky)
    service.wait_for_status(lambda status: "device" in status)
    port.unplug()
    assert "unplugged" in service.wait_for_status(lambda status: "waiting" in status)["waiting"]
    port.plug().talk()
    service.wait_for("fix")
    assert service.events() == ["searching", "fix"]


@pytest.mark.parametrize(("date", "day"), [("110507", "2026-12-25"), ("251226", "2026-12-25")])
def test_week_rollover_is_corrected_on_a_live_port(port, date, day):
    port.talk(lambda second: burst(second, date=date))
    assert once(port, status=0)["time"].startswith(day)


@pytest.mark.parametrize(("standby", "wake", "sleep"), [("mtk", b"\r\n", b"$PMTK161,0*28\r\n")])
def test_standby_wakes_the_receiver_and_puts_it_to_sleep(port, serve, standby, wake, sleep):
    service = serve("--standby", standby, "--baud", "9600")
    service.wait_for("searching")
    assert wait_for(port.received, "the wake command") == wake
    port.talk()
    service.wait_for("fix")
    assert wait_for(port.received, "the sleep command") == sleep


def test_a_burst_that_is_joined_late_takes_its_date_from_the_next(port, serve):
    def date_first(second):
        return b"".join(reversed(burst(second, date="040531").splitlines(keepends=True)))

    service = serve()
    service.wait_for("searching")
    two_bursts(port, date_first(0)[20:], date_first(1))
    assert service.wait_for("fix")["time"] == "2031-05-04T12:00:00Z"


def test_a_burst_that_is_joined_late_cannot_hide_a_weak_fix(port, serve):
    def weak(second):
        count, date = burst(second).splitlines(keepends=True)
        return (
            sentence(count[1:-5].decode().replace(",09,", ",03,")) + sentence("GPGSA,A,2,1,2,3,,,,,,,,,,2,1,1") + date
        )

    service = serve()
    service.wait_for("searching")
    port.talk(lambda second: weak(second)[0 if second else 20 :])
    assert service.wait_for_status(lambda status: "lat" in status)["accuracy_m"] == 100


def test_a_burst_that_breaks_off_still_gives_its_fix(port, serve):
    service = serve()
    service.wait_for("searching")
    two_bursts(port, burst(0), burst(1) + b"$GPGSV,3,1")
    assert service.wait_for("fix")["reason"] == "accurate"


def test_a_port_is_not_called_silent_as_soon_as_it_opens(serve):
    service = serve("--search-at-boot", "no")
    assert "waiting" not in service.ask("start")
    assert "silent" in service.wait_for_status(lambda status: "waiting" in status)["waiting"]
