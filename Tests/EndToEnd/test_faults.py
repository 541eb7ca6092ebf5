"""Kills, full disks, floods and stalls: nothing acknowledged is lost, and the button still answers."""

import json
import os
import random
import re
import resource
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from live import Port, Service, burst, no_sky
from support import PINFIX, wait_for

UNLIMITED = resource.RLIM_INFINITY


def connect(service):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(90)
    client.connect(str(service.socket))
    return client


def request(service, word):
    """The status, straight from the socket, or None if nothing listens."""
    with suppress(ConnectionError, FileNotFoundError), connect(service) as client:
        client.sendall(word + b"\n")
        return json.loads(client.makefile().readlines()[-1])


def kill_again_and_again(folder, times):
    folder.mkdir()
    chance = random.Random(folder.name)
    port = Port(folder / "gps")
    flags = ["--mode", "track", "--distance-filter", "0", "--baud", "460800", "--rotate-size", "100k"]
    acknowledged = set()
    for _ in range(times):
        port.plug().talk(lambda count: burst(count / 100), period=0.01)
        service = Service(folder, "--device", port.path, *flags)
        try:
            status = wait_for(lambda: (s := request(service, b"status")) and s["state"] == "tracking" and s)  # noqa: B023
            acknowledged.add(status["fix_time"])
            time.sleep(chance.random() * 0.05)  # The random moment, not a wait.
        finally:
            service.end(signal.SIGKILL)
            port.unplug()
    files = [*sorted(folder.glob("fixes.log.*")), service.journal]
    lines = [line for path in files if path.exists() for line in path.read_text().splitlines()]
    # A kill can cut a write short where it crosses a page.
    whole = [json.loads(line) for line in lines if line.endswith("}")]
    assert len(acknowledged) == times
    assert acknowledged <= {record["time"] for record in whole if record["event"] == "position"}
    triggers = [record["trigger"] for record in whole if record["event"] == "tracking"]
    assert triggers == ["boot"] + ["resume"] * (times - 1)


def test_200_kills_lose_no_acknowledged_record(folder):
    """On four journals at once, since each start takes a second to see that the receiver's clock runs."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(kill_again_and_again, [folder / name for name in "abcd"], [50] * 4))


@pytest.mark.parametrize("tail", [b'{"time":"2026-12-25T12:00:00Z","event":"fix","lat":4', b"\0" * 700])
def test_a_torn_last_line_swallows_no_record(folder, serve, tail):
    (folder / "fixes.log").write_bytes(tail)
    service = serve()
    service.ask("stop")
    assert [json.loads(line)["event"] for line in service.journal.read_bytes().splitlines()[-2:]] == [
        "searching",
        "stopped",
    ]


def test_records_wait_for_room_and_are_then_written_in_order(port, serve):
    service = serve()
    service.wait_for("searching")
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (service.journal.stat().st_size + 20, UNLIMITED))
    port.talk()
    status = service.wait_for_state("error")
    assert status["code"] == "journal" and "Free some space" in status["message"]
    port.hush()
    service.ask("start")
    service.ask("stop")
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (UNLIMITED, UNLIMITED))
    service.wait_for_state("idle")
    assert service.events() == ["searching", "fix", "searching", "stopped"]


@pytest.mark.skipif(os.getuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize(
    ("harm", "cure", "advice"),
    [
        ("cat /dev/zero >disk/filler; true", "rm disk/filler", "Free some space"),
        ("mount -o remount,ro disk", "mount -o remount,rw disk", "Remount"),
    ],
    ids=["full", "read-only"],
)
def test_a_real_disk_that_fails_and_recovers(folder, port, serve, harm, cure, advice):
    (folder / "disk").mkdir()
    mounted = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs -o size=64k disk disk && exec "$@"', "sh"]
    service = serve("--output", folder / "disk/fixes.log", "--search-at-boot", "no", launcher=mounted, cwd=folder)
    # The answer waits for the warning that this disk is in memory, whose page would leave room for more.
    service.ask("stop")
    inside = ["nsenter", "-m", "-t", str(service.process.pid), "sh", "-c"]
    subprocess.run([*inside, f"cd {folder}; rm disk/*; {harm}"], check=True, capture_output=True)
    assert advice in service.ask("start")["message"]
    port.talk()
    service.wait_for_status(lambda status: "reason" in status)
    subprocess.run([*inside, f"cd {folder}; {cure}"], check=True)
    service.wait_for_state("done")
    service.journal = Path(f"/proc/{service.process.pid}/root{folder}/disk/fixes.log")
    assert service.events() == ["searching", "fix"]


def test_a_record_is_synced_before_it_is_shown(folder):
    trace = folder / "trace"
    command = ["strace", "-y", "-e", "write,fsync,fdatasync", "-o", trace, PINFIX, "once", "--replay", "-"]
    subprocess.run([*command, "--output", folder / "journal"], input=burst(0), capture_output=True, check=True)
    calls = re.findall(r"^(\w+)\(\d+<(?:[^>]*/)?([a-z]+)", trace.read_text(), re.MULTILINE)
    append = [("write", "journal"), ("fdatasync", "journal")]
    assert calls == [*append, ("fsync", "pinfix"), *append, ("write", "pipe")]


def test_a_rotated_journal_is_synced_under_its_new_name(folder):
    """Until then, FAT has it as an empty file."""
    journal, trace = folder / "journal", folder / "trace"
    journal.write_text("2026-12-24T00:00:00Z searching\n" * 200)
    command = ["strace", "-y", "-e", "fsync", "-o", trace, PINFIX, "once", "--replay", "-", "--rotate-size", "4KB"]
    subprocess.run([*command, "--output", journal], input=burst(0), capture_output=True, check=True)
    (rotated,) = folder.glob("journal.*")
    assert f"<{rotated}>" in trace.read_text()


def test_a_moved_or_deleted_journal_is_made_again(folder, serve):
    service = serve()
    service.wait_for("searching")
    service.journal.rename(folder / "moved")
    service.ask("stop")
    assert service.events() == ["stopped"]
    service.journal.unlink()
    service.ask("start")
    assert service.events() == ["searching"]


@pytest.mark.parametrize("flood", [b"x" * 4096, b"$" + b"9," * 2000, no_sky(0) * 50], ids=["noise", "endless", "nmea"])
def test_a_flood_leaves_memory_flat_and_the_button_working(port, serve, flood):
    service = serve("--timeout", "1h")
    service.wait_for("searching")

    def pour(megabytes):
        sent = 0
        while sent < megabytes << 20:
            sent += port.write(flood) or wait_for(lambda: port.write(flood), "room in the port")

    pour(1)
    before = service.memory()
    pour(3)
    assert service.memory() - before < 256
    port.talk(lambda second: flood, period=0)
    service.press()
    service.wait_for("stopped")


def test_clients_that_stall_or_babble_do_not_hold_up_the_service(port, serve):
    service = serve()
    service.wait_for("searching")
    with ExitStack() as stack:
        for index in range(200):
            client = stack.enter_context(wait_for(lambda: try_connect(service), "a connection"))
            with suppress(ConnectionError):
                client.sendall([b"", b"sta", b"watch\n", b"x" * 5000][index % 4])
        service.press()
        service.wait_for("stopped")
        service.wait_for_state("idle")
        assert service.open_files() < 48
    assert request(service, b"frobnicate")["event"] == "error"
    with connect(service) as silent:
        assert silent.recv(1) == b""


def try_connect(service):
    with suppress(BlockingIOError):
        return connect(service)


def test_a_watcher_that_never_reads_is_dropped(port, serve):
    service = serve("--search-at-boot", "no")
    service.ask()
    with connect(service) as watcher:
        watcher.sendall(b"watch\n")
        wait_for(lambda: service.holds(port), "the port to open for the watcher")

        def is_dropped():
            for _ in range(20):
                request(service, b"start")
                request(service, b"stop")
            return not service.holds(port)

        wait_for(is_dropped, "the watcher to be dropped", seconds=240)
    port.talk(burst)
    service.press()
    service.wait_for("fix")
