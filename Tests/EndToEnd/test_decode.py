import csv
import random
import re
import shutil
import subprocess

import pytest
from support import PINFIX, pinfix, records, sentence, shared

GGA = "GPGGA,120000,4730.0000,S,00915.0000,W,1,08,0.9,455.5,M,48.0,M,,"
LOG = sentence(GGA) + sentence("GPRMC,120000,A,4730.0000,S,00915.0000,W,3.6,90.5,010626,,")

# Column, key, tolerance, and whether a record may have it from another sentence when the row has none.
COLUMNS = [
    ("lat", "lat", 1e-7, False),
    ("lon", "lon", 1e-7, False),
    ("alt_msl", "alt_m", 1e-3, False),
    ("sats", "sats", 0, False),
    ("hdop", "hdop", 1e-3, True),
    ("speed_mps", "speed_mps", 1e-3, True),
    ("course", "course_deg", 1e-3, True),
]


def clock(record):
    time = record["time"].split("T")[-1].removesuffix("Z")
    return time if "." in time else time + ".000"


def stated(row, column):
    """A row's number, or None where it is empty or a receiver's way to say that it does not know."""
    value = float(row[column]) if row[column] else None
    is_unknown = (column in ("sats", "hdop") and value == 0) or (column == "hdop" and value and value >= 99)
    return None if is_unknown else value


def test_every_real_log_gives_its_expected_fixes_and_no_others():
    logs = sorted(shared("nmea").glob("*.log"))
    assert logs
    for log in logs:
        rows = list(csv.DictReader(log.with_suffix(".expected.csv").read_text().splitlines()))
        result = pinfix("decode", log, "--format", "json", status=None)
        assert result.returncode == 0 or (not rows and "--no-checksum" in result.stderr), log.name
        optional = {row["utc"] for row in rows if row["contested"] == "1"}
        rows = [row for row in rows if row["utc"] not in optional]
        fixes = [fix for fix in records(result.stdout) if clock(fix) not in optional]
        assert [clock(fix) for fix in fixes] == [row["utc"] for row in rows], log.name
        for fix, row in zip(fixes, rows, strict=True):
            assert fix["time"].startswith(row["date"]), (log.name, row)
            for column, key, tolerance, may_be_filled in COLUMNS:
                if row[column] or not may_be_filled:
                    assert fix.get(key) == pytest.approx(stated(row, column), abs=tolerance), (log.name, key, row)


def test_text_is_the_default_and_uere_scales_the_accuracy():
    assert pinfix("decode", "-", "--uere", 10, stdin=LOG).stdout == (
        "2026-06-01T12:00:00Z fix lat=-47.50000000 lon=-9.25000000 accuracy_m=9 alt_m=455.5 hdop=0.9 sats=8"
        " speed_mps=1.852 course_deg=90.5\n"
    )


def test_the_summary_counts():
    log = LOG + sentence("GPGSV,1,1,02,01,10,100,30,02,10,100,") + sentence("GPTXT,hello") + f"${GGA}*00\n".encode()
    assert pinfix("decode", "-", "--summary", stdin=log).stdout == (
        "2026-06-01T12:00:00Z summary sentences=4 bad_checksums=1 epochs=1 fixes=1 most_satellites_heard=1"
        " skipped=1 missing_checksums=0\n"
    )


def test_a_log_saved_by_windows_gives_the_same():
    saved = ("# my walk\r\n" + LOG.decode().lower().rstrip()).encode("utf-16")
    assert pinfix("decode", "-", stdin=saved).stdout == pinfix("decode", "-", stdin=LOG).stdout != ""


def test_sentences_with_no_checksum_need_the_flag():
    assert "--no-checksum" in pinfix("decode", "-", stdin=f"${GGA}\n", status=65).stderr
    assert pinfix("decode", "-", "--no-checksum", stdin=f"${GGA}\n").stdout.startswith("12:00:00Z fix lat=-47.5")


def test_what_is_not_a_log_is_refused(tmp_path):
    assert "no NMEA" in pinfix("decode", "-", stdin=random.Random(1).randbytes(200_000), status=65).stderr
    assert "absent.log" in pinfix("decode", tmp_path / "absent.log", status=66).stderr


def test_noise_with_no_line_end_keeps_memory_flat():
    def peak_kilobytes():
        with open(f"/proc/{process.pid}/status") as status:
            return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])

    with subprocess.Popen([PINFIX, "decode", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"$GPGGA," + b"9" * 1_000_000)
        before = peak_kilobytes()
        process.stdin.write(b"9" * 8_000_000)
        assert peak_kilobytes() - before < 1000
        assert b" fix " in process.communicate(LOG)[0]


def test_ten_copies_of_a_log_take_no_more_allocations_than_one(tmp_path):
    if "debug" in PINFIX.parts:
        pytest.skip("unoptimised code allocates in every loop")
    assert shutil.which("valgrind"), "install valgrind"

    def allocations(name, log):
        (tmp_path / name).write_bytes(log)
        result = subprocess.run(["valgrind", PINFIX, "decode", "--summary", tmp_path / name], capture_output=True)
        assert result.returncode == 0 and b"ERROR SUMMARY: 0 errors" in result.stderr, result.stderr.decode()
        return re.search(rb"([\d,]+) allocs", result.stderr)[1]

    log = pinfix("simulate", "walk", "--compass", "--duration", 60).stdout.encode() + random.Random(1).randbytes(2000)
    assert allocations("one", log) == allocations("ten", log * 10)
