"""A card that is full, read-only, locked or failing costs no record, and a kill leaves nothing behind for long."""

import csv
import fcntl
import io
import json
import os
import re
import resource
import socket
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from journals import fix, line
from live import burst
from support import PINFIX, pinfix, records, wait_for

TRACK = ("--mode", "track", "--distance-filter", "0", "--baud", "460800")
UNLIMITED = resource.RLIM_INFINITY
needs_root = pytest.mark.skipif(os.getuid() != 0, reason="mounting a small disk needs root")


def drive(port):
    """Ten fixes a second, at 60 m/s, so that a few seconds make a trip."""
    port.talk(lambda count: burst(count / 10, (47 + count * 6 / 111_195, 9.5)), period=0.1)


def request(service, words):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(service.socket))
        client.sendall(words.encode() + b"\n")
        return [json.loads(answer) for answer in client.makefile()]


def waiting(service):
    return [json.loads(record["line"]) for record in request(service, "flush") if record["event"] == "waiting"]


def limit_files(service, size):
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (size, UNLIMITED))


def position_times(found):
    return [record["time"] for record in found if record["event"] == "position"]


def csv_times(text):
    return position_times(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def stall(service, port, count):
    """Returns the time of every position, once `count` records wait and the receiver has been switched off."""
    wait_for(lambda: len(waiting(service)) >= count, "records that wait")
    port.hush()
    wait_for(lambda: "lost" in [record["event"] for record in waiting(service)], "the last position")
    return position_times(service.records() + waiting(service))


def collect(service, folder):
    (folder / "stick").mkdir(exist_ok=True)
    result = pinfix("collect", folder / "stick", "--output", service.journal, *service.common)
    return Path(result.stdout.strip()), result.stderr


def test_every_reader_takes_in_the_records_that_wait(port, serve, folder):
    service = serve(*TRACK)
    drive(port)
    service.wait_for("position", 3)
    limit_files(service, 0)
    times = stall(service, port, 130)
    pinfix("tag", "camp", "--output", service.journal, *service.common, status=74)
    assert len(times) > len(service.records()) + 90

    def read(*command):
        result = pinfix(*command, service.journal, *service.common[:4])
        assert re.search(r"\d+ records wait in the service's memory.*\(included here\).*Cannot write", result.stderr)
        return result.stdout

    assert csv_times(read("export", "csv")) == times
    assert csv_times(read("export", "csv", "--since", "2026-12")) == times
    assert read("export", "gpx").count("<trkpt") == len(times)
    assert records(read("trips", "--format", "json"))[0]["distance_m"] > 250
    assert all("camp" in read(*command.split()) for command in ["log", "map", "tag --list --output"])

    copy, errors = collect(service, folder)
    assert position_times(records((copy / "fixes.log").read_text())) == times
    assert csv_times((copy / "fixes.csv").read_text()) == times
    assert len((copy / "trips.csv").read_text().splitlines()) == 2
    assert "records wait" in errors and "records wait" in (copy / "notes.txt").read_text()

    (folder / "other.log").write_text(fix(0))
    other = pinfix("export", "csv", folder / "other.log", *service.common[:4])
    assert (len(other.stdout.splitlines()), other.stderr) == (2, "")


def test_a_copy_needs_no_journal_and_says_how_many_records_were_dropped(serve, folder):
    """The answer is then several times as long as the socket's buffer."""
    (folder / "card").write_text("This file is in the way of the journal's folder.")
    service = serve("--output", folder / "card/fixes.log", "--search-at-boot", "no")
    service.journal = folder / "card/fixes.log"
    service.ask()
    for number in range(300):
        request(service, f"note-copy-failure {number} {'x' * 1900}")
    copy, _ = collect(service, folder)
    dropped, *copied = records((copy / "fixes.log").read_text())
    assert [int(record["message"].split()[0]) for record in copied] == list(range(dropped["count"], 300))
    assert f"{dropped['count']} records were dropped" in (copy / "notes.txt").read_text()


def test_the_cause_of_a_failed_copy_is_in_the_journal(serve, folder):
    service = serve("--search-at-boot", "no")
    service.ask()
    request(service, "note-copy-failure The copy to /dev/sda1 failed. The stick is read-only.")
    warning = service.records("warning")[-1]
    assert (warning["code"], warning["message"]) == ("copy", "The copy to /dev/sda1 failed. The stick is read-only.")
    assert "The stick is read-only" in (folder / "where.txt").read_text()


def test_records_that_wait_at_a_stop_are_written_after_the_next_start(port, serve, folder):
    service = serve(*TRACK)
    drive(port)
    service.wait_for("position")
    with service.journal.open() as reader:
        fcntl.flock(reader, fcntl.LOCK_SH)
        times = stall(service, port, 10)
        assert service.end() == 74
        kept = folder / ".fixes.log.waiting"
        assert f"are kept in {kept}, and are written" in service.errors.read_text().splitlines()[-1]
        assert kept.stat().st_mode & 0o007 == 0
        assert csv_times(pinfix("export", "csv", *exported(service)).stdout) == times
        # A second run that cannot write either hands them on.
        service = serve(*TRACK)
        service.ask()
        assert service.end() == 74
    content = kept.read_bytes()
    # The second time, the power was cut after the records had been written and before their file was deleted.
    for _ in range(2):
        kept.write_bytes(content)
        service = serve(*TRACK)
        wait_for(lambda: not kept.exists(), "the kept records")
        assert service.end() == 0
        assert position_times(service.records()) == times
    assert [record["trigger"] for record in service.records("tracking")] == ["boot"] + ["resume"] * 3


def exported(service):
    """Flags that name the service's journal in the settings, since `export` has another use for --output."""
    config = service.config.with_name("export.conf")
    config.write_text(f"output = {service.journal}\n")
    return ["--config", config, "--socket", service.socket]


def test_with_no_folder_for_the_journal_they_are_kept_beside_the_socket(serve, folder):
    (folder / "card").write_text("This file is in the way of the journal's folder.")
    service = serve("--output", folder / "card/fixes.log")
    service.ask("stop")
    assert service.end() == 74 and f"(2) are kept in {service.socket}.waiting" in service.errors.read_text()
    service = serve("--search-at-boot", "no")
    service.wait_for("stopped")
    assert service.events() == ["searching", "stopped"]


def test_if_they_cannot_be_kept_the_last_message_counts_them(serve):
    # The limit on the size of files would also cut the messages, so they go through a pipe.
    launcher = ["bash", "-c", 'exec "$@" 2> >(cat >&2)', "bash"]
    service = serve("--search-at-boot", "no", launcher=launcher)
    service.ask()
    limit_files(service, 0)
    service.ask("start")
    service.ask("stop")
    assert service.end() == 74
    wait_for(lambda: "The records that waited (2) are lost." in service.errors.read_text(), "the last message")


def long_track(journal):
    journal.write_text("".join(line(step, "position", lat=round(40 + step * 1e-5, 8), lon=9) for step in range(25_000)))


def with_small_disks(sizes, *words, status=0):
    """Runs pinfix with a tmpfs of the given size on each folder. The program may lie in one of them."""
    mounts = "".join(f"mount -t tmpfs -o size={size} small {path} && " for path, size in sizes.items())
    command = ["unshare", "-m", "sh", "-c", f'exec 3<"$0" && {mounts} exec /proc/self/fd/3 "$@"', PINFIX, *words]
    environment = {**os.environ, "TMPDIR": str(next(iter(sizes)))}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == status, result.stderr
    return result


@needs_root
@pytest.mark.parametrize("room", ["4k", "1500k"], ids=["full", "nearly full"])
def test_a_full_card_stops_neither_a_copy_nor_an_export(folder, room):
    journal, stick, card = folder / "fixes.log", folder / "stick", folder / "card"
    long_track(journal)
    stick.mkdir()
    card.mkdir()
    plain = ["--config", "/dev/null", "--socket", folder / "control"]
    whole = pinfix("export", "gpx", journal, *plain).stdout
    assert len(whole) > 2 << 20 and len(ElementTree.fromstring(whole)[0][1]) == 25_000

    full = {card: room, "/tmp": "4k", "/dev/shm": "4k"}
    copy = Path(with_small_disks(full, "collect", stick, "--output", journal, *plain).stdout.strip())
    assert (copy / "fixes.gpx").read_text() == whole and (copy / "fixes.log").read_text() == journal.read_text()
    assert {path.name for path in copy.iterdir()} == {"fixes.log", "fixes.csv", "fixes.gpx", "trips.csv", "map.html"}
    with_small_disks(full, "export", "gpx", journal, "-o", stick / "x.gpx", *plain)
    assert (stick / "x.gpx").read_text() == whole

    # A pipe has no folder, so its track waits in memory.
    assert with_small_disks({card: room, "/tmp": "4k"}, "export", "gpx", journal, *plain).stdout == whole
    assert "no folder has room" in with_small_disks(full, "export", "gpx", journal, *plain, status=74).stderr


def test_what_a_failing_card_cannot_read_is_left_out_and_noted(folder):
    journal, stick = folder / "fixes.log", folder / "stick"
    journal.write_text("".join(fix(second) for second in range(1000)))
    stick.mkdir()
    fault = ["strace", "-o", "/dev/null", "-P", journal, "-e", "inject=pread64:error=EIO:when=2"]
    words = [PINFIX, "collect", stick, "--output", journal, "--config", "/dev/null", "--socket", folder / "control"]
    copy = Path(subprocess.run([*fault, *words], capture_output=True, text=True, check=True).stdout.strip())
    assert "4096 of its bytes are left out" in (copy / "notes.txt").read_text()
    rows = list(csv.DictReader(io.StringIO((copy / "fixes.csv").read_text())))
    assert 960 < len(rows) < 1000 and {row["lon"] for row in rows} == {"9.5225"}


def test_a_later_export_removes_the_draft_of_a_killed_one_and_not_that_of_a_running_one(folder):
    def begin(name):
        process = subprocess.Popen([PINFIX, "export", "gpx", "-", "-o", folder / name], stdin=subprocess.PIPE)
        draft = folder / f".{name}.{process.pid}.part"
        wait_for(draft.exists, "the draft")
        return process, draft

    (running, draft), (killed, _) = begin("tuesday.gpx"), begin("monday.gpx")
    killed.kill()
    killed.communicate()
    os.utime(draft, (0, 0))
    theirs = folder / ".film.mkv.4194304.part"
    theirs.touch()
    pinfix("export", "csv", "-", "-o", folder / "week.csv", stdin=fix(0))
    assert set(folder.glob(".*")) == {draft, theirs}
    running.communicate(fix(0).encode())
    assert running.returncode == 0 and "<wpt" in (folder / "tuesday.gpx").read_text()


def test_the_service_removes_the_drafts_beside_its_journal(serve, folder):
    """Process 1 is running, but a draft from an earlier boot is not its own."""
    names = [".fixes.log.number", ".fixes.log.hook-1a2b", "fixes.log", "regions.conf"]
    drafts = [folder / f".{name}.1.part" for name in names] + [folder / ".pinfix-scratch-a1B2c3"]
    for draft in drafts:
        draft.touch()
        os.utime(draft, (0, 0))
    serve("--search-at-boot", "no").ask()
    assert not any(draft.exists() for draft in drafts)
