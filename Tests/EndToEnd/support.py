"""Runs the real programs as a user would."""

import json
import os
import subprocess
import time
from functools import reduce
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PINFIX_BIN", ROOT / ".build/release")).resolve()
PINFIX = BIN / "pinfix"
SHARED = Path(os.environ.get("PINFIX_SHARED", ROOT.parent / "shared")).resolve()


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


def sentence(body):
    """An NMEA sentence with its checksum and line end."""
    return f"${body}*{reduce(int.__xor__, body.encode(), 0):02X}\r\n".encode()
