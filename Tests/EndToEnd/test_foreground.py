"""`once` and `track` in the surroundings that shells give them: pipes, nohup and closed streams."""

import fcntl
import json
import os
import signal
import struct
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest
from live import burst, no_sky
from support import PINFIX, pinfix, wait_for

# The tests themselves may run under nohup, and a child would inherit that.
HEEDING_HANG_UPS = ("env", "--default-signal=HUP")


@contextmanager
def running(*arguments, launcher=(), **options):
    command = [*launcher, PINFIX, *map(str, arguments), "--format", "json"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def catches_signals(process):
    blocked = Path(f"/proc/{process.pid}/status").read_text().split("SigBlk:")[1].split()[0]
    return int(blocked, 16) >> (signal.SIGTERM - 1) & 1


def next_event(process):
    return json.loads(process.stdout.readline())["event"]


@pytest.mark.parametrize("is_written", [False, True], ids=["stopped", "written"])
def test_a_named_pipe_is_awaited_without_going_deaf(folder, is_written):
    os.mkfifo(folder / "pipe")
    with running("once", "--replay", folder / "pipe") as once:
        wait_for(lambda: catches_signals(once))
        if is_written:
            (folder / "pipe").write_bytes(burst(0))
        else:
            once.terminate()
        assert (once.wait(30), next_event(once)) == ((0, "fix") if is_written else (1, "stopped"))


def test_a_reader_that_takes_nothing_cannot_hold_off_sigterm(folder):
    (folder / "log").write_bytes(b"".join(map(burst, range(1000))))
    with running("track", "--replay", folder / "log", "--distance-filter", 0, stderr=subprocess.PIPE) as track:
        wait_for(lambda: struct.unpack("i", fcntl.ioctl(track.stdout, termios.FIONREAD, bytes(4)))[0] > 32_768)
        track.terminate()
        assert track.wait(30) == 74
        assert b"unprinted" in track.stderr.read()


@pytest.mark.parametrize(("launcher", "event"), [(HEEDING_HANG_UPS, "stopped"), (("nohup",), "position")])
def test_a_hang_up_stops_a_track_except_under_nohup(port, launcher, event):
    with running("track", "--device", port.path, launcher=launcher) as track:
        assert next_event(track) == "tracking"
        track.send_signal(signal.SIGHUP)
        port.talk()
        assert next_event(track) == event


def test_a_track_says_at_once_that_its_journal_takes_nothing(port):
    with running("track", "--device", port.path, "--output", "/dev/full", stderr=subprocess.PIPE) as track:
        port.talk()
        assert [next_event(track), next_event(track)] == ["tracking", "position"]
        os.set_blocking(track.stderr.fileno(), False)
        assert b"/dev/full" in (track.stderr.read() or b"")


@pytest.mark.parametrize(
    "log", [no_sky(0), b"".join(burst(second, hdop=20) for second in range(400))], ids=["no sky", "rough"]
)
def test_a_track_with_no_position_says_why(log):
    assert "'track-accuracy'" in pinfix("track", "--replay", "-", "--track-accuracy=50", stdin=log, status=1).stderr


def test_a_closed_input_is_an_error_and_no_wait():
    command = ["sh", "-c", 'exec "$0" once --replay - <&-', PINFIX]
    result = subprocess.run(command, capture_output=True, timeout=30)
    assert result.returncode != 0 and b"Cannot read standard input" in result.stderr
