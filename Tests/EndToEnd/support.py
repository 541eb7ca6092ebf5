"""Runs the real programs as a user would."""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress
from functools import reduce
from itertools import cycle, islice
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PINFIX_BIN", ROOT / ".build/release")).resolve()
PINFIX = BIN / "pinfix"
SHARED = Path(os.environ.get("PINFIX_SHARED", ROOT.parent / "shared")).resolve()
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
# These lie below the ports that the kernel hands out, and up to 32 of pytest's workers each have their own.
PORTS = cycle(range(20_000 + WORKER, 32_000, 32))


def pinfix(*arguments, stdin=b"", status=0, **options):
    """Runs pinfix to its end and checks its exit status, unless that is None. The output is text."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    result = subprocess.run([PINFIX, *map(str, arguments)], input=data, capture_output=True, timeout=300, **options)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode(errors="replace")
    assert status is None or result.returncode == status, result.stderr + result.stdout[-2000:]
    return result


def records(text):
    """The records of JSON Lines output."""
    return [json.loads(line) for line in text.split("\n") if line]


def shared(folder):
    """A folder of real test data: required under .ci/run, and a visible skip elsewhere."""
    path = SHARED / folder
    if not path.is_dir():
        if os.environ.get("PINFIX_STRICT"):
            pytest.fail(f"{path} is missing, and PINFIX_STRICT requires it")
        pytest.skip(f"{path} is missing, so tests on real data did not run")
    return path


def wait_for(condition, what="the condition", seconds=90):
    """Returns the condition's first true value. The limit only ends a test that has already failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def free_port():
    """A loopback port that no other test can take before its server has started."""
    for port in islice(PORTS, 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    pytest.fail("no loopback port is free")


def listens(path):
    """Whether a Unix socket takes connections. Its file exists a moment before it does."""
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(path)) == 0


def sentence(body):
    """An NMEA sentence with its checksum and line end."""
    return f"${body}*{reduce(int.__xor__, body.encode(), 0):02X}\r\n".encode()
