import os
import re
import select
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from support import PINFIX, pinfix, records


def fixes(*arguments):
    return records(pinfix("decode", "-", "--format", "json", stdin=pinfix("simulate", *arguments).stdout).stdout)


@contextmanager
def simulator(*arguments):
    with subprocess.Popen([PINFIX, "simulate", *map(str, arguments)], stdout=subprocess.PIPE) as process:
        try:
            yield process, process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def read_until(path, pattern):
    port, data = os.open(path, os.O_RDONLY | os.O_NOCTTY), b""
    while not (found := re.search(pattern, data)):
        assert select.select([port], [], [], 60)[0], data
        data += os.read(port, 4096)
    os.close(port)
    return found


def test_a_seed_gives_the_same_bytes():
    first, again, other = (pinfix("simulate", "bike", "--seed", seed).stdout for seed in (5, 5, 6))
    assert first == again != other


def test_a_pipe_gets_ten_minutes_from_a_cold_start():
    track = fixes("static", "--at", "-33.8568,-70.6483")
    assert (track[0]["time"], track[0]["sats"]) == ("2026-06-01T12:00:06Z", 3)
    assert track[-1]["time"] == "2026-06-01T12:09:59Z"
    assert (track[-1]["lat"], track[-1]["lon"]) == pytest.approx((-33.8568, -70.6483), abs=2e-5)


def test_options_shape_the_track():
    options = "--warm --course 180 --rate 4 --duration 2 --wander 0 --at 1,2 --start 2026-12-31T23:59:59Z"
    track = fixes("drive", *options.split())
    assert len(track) == 8
    assert (track[0]["lat"], track[0]["lon"]) == (1, 2)
    assert (track[-1]["time"], track[-1]["course_deg"]) == ("2027-01-01T00:00:00.750Z", 180)


def test_none_hears_nothing():
    log = pinfix("simulate", "none", "--duration", 20).stdout
    assert "epochs=20 fixes=0 most_satellites_heard=0" in pinfix("decode", "-", "--summary", stdin=log).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("wlak", "'walk'"),
        ("walk --at 91,0", "--at"),
        ("walk --seed x", "--seed"),
        ("walk --rate 0", "--rate"),
        ("walk --duration nan", "--duration"),
        ("walk --start 12:00", "--start"),
        ("static --course 90", "--course"),
        ("walk --fast --realtime", "--fast"),
    ],
)
def test_bad_options_are_named(arguments, cause):
    assert cause in pinfix("simulate", *arguments.split(), status=64).stderr


def test_a_closed_pipe_ends_it_quietly():
    command = [PINFIX, "simulate", "walk", "--duration", "1e9"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_pty_serves_one_reader_after_another_and_cleans_up(tmp_path):
    link = tmp_path / "gps"
    link.symlink_to("/dev/pts/99999")
    started = datetime.now(UTC).replace(microsecond=0, tzinfo=None)
    with simulator("static", "--warm", "--rate", 10, "--pty", "--link", link) as (process, path):
        assert os.readlink(link) == path
        stamps = [read_until(link, rb"\$GPRMC,([\d.]+),A,.*,(\d{6}),,,A\*..\r\n").groups() for _ in range(2)]
    times = [datetime.strptime((date + time).decode(), "%d%m%y%H%M%S.%f") for time, date in stamps]
    assert started <= times[0] < times[1] <= datetime.now(UTC).replace(tzinfo=None)
    assert process.returncode == 0 and not link.is_symlink()


def test_a_pty_that_nobody_reads_does_not_stall():
    pinfix("simulate", "walk", "--pty", "--warm", "--rate", 100, "--duration", 1.5)


def test_a_fast_pty_waits_for_its_reader():
    with simulator("walk", "--pty", "--fast", "--warm") as (process, path):
        assert read_until(path, rb"GPGSV,3,3[^$]*\r\n\$GPRMC,120959").string.count(b"$GPRMC") == 600


def test_a_link_never_replaces_a_file(tmp_path):
    (tmp_path / "mine").write_text("precious")
    assert "exists" in pinfix("simulate", "walk", "--link", tmp_path / "mine", status=74).stderr
    assert (tmp_path / "mine").read_text() == "precious"
