"""What people and scripts read at a glance, and the settings that a PC can edit."""

import json
import os
import re
import select
import subprocess
from datetime import UTC, datetime

import pytest
from live import VADUZ
from support import PINFIX, pinfix, records, wait_for

VIENNA = {**os.environ, "TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
PLACE = 'lat=47.13927000 lon=9.52250000 accuracy_m=7.2 address="Städtle 34, 9490 Vaduz, Liechtenstein" match=house'
JOURNAL = f"""2026-07-01T23:30:00Z error code=no-signal message="No satellites heard." clock=unsynced
2026-12-25T08:13:21Z searching trigger=boot
2026-12-25T08:14:03Z fix {PLACE}
2026-12-25T08:15:00Z position {PLACE}
2026-12-25T08:16:00Z exit {PLACE} region="anchor"
2026-12-25T08:17:00Z visit {PLACE} duration_s=1500
2026-12-25T08:18:00Z tag action=add name="a\\u001b[2J" {PLACE} stale=yes
2026-12-25T08:19:00Z tag action=keep name="old" {PLACE}
"""
HOUSE = "Städtle 34, 9490 Vaduz, Liechtenstein"
LINES = [
    "Thu  2 Jul 01:30  Error: No satellites heard.  (clock not set)",
    "Fri 25 Dec 09:13  Searching",
    f"Fri 25 Dec 09:14  {HOUSE}  ±7 m  47.13927, 9.52250",
    f"Fri 25 Dec 09:16  {HOUSE}  left 'anchor'  ±7 m  47.13927, 9.52250",
    f"Fri 25 Dec 09:17  {HOUSE}  stayed 25 min  ±7 m  47.13927, 9.52250",
    f"Fri 25 Dec 09:18  {HOUSE}  tagged 'a\\u001b[2J' on an old fix  ±7 m  47.13927, 9.52250",
]


def without_year(text):
    """Whether a line shows its year depends on the year in which the test runs."""
    return re.sub(r"(?m)^(.{10}) \d{4}", r"\1", text.rstrip())


def log(*arguments, **options):
    return without_year(pinfix("log", "--config", "/dev/null", *arguments, env=VIENNA, **options).stdout).splitlines()


def test_log_prints_local_times_and_the_address_first():
    assert log("-", stdin=JOURNAL) == LINES
    assert log("-", "--since", "2026-12-25T09:16", stdin=JOURNAL) == LINES[3:]
    assert log("-", "--until", "2026-07-02", stdin=JOURNAL) == LINES[:1]
    assert len(log("-", "--all", stdin=JOURNAL)) == len(LINES) + 1


def test_log_shows_the_year_of_a_record_from_another_year():
    year = datetime.now(UTC).year
    journal = "".join(f"{year + offset}-07-01T10:00:00Z stopped\n" for offset in (-1, 0, 1))
    printed = pinfix("log", "--config", "/dev/null", "-", stdin=journal, env={**os.environ, "TZ": "UTC"}).stdout
    times = [text[5:].removesuffix("  Stopped") for text in printed.splitlines()]
    assert times == [f"1 Jul {year - 1} 10:00", "1 Jul 10:00", f"1 Jul {year + 1} 10:00"]


def test_a_journal_saved_as_utf_16_is_read_and_then_converted_once(serve, port, folder):
    journal = folder / "fixes.log"
    saved = JOURNAL.replace("\n", "\r\n").encode("utf-16")
    journal.write_bytes(saved)
    (folder / "where.txt").write_bytes("Earlier\r\n".encode("utf-16"))
    plain = ["--config", "/dev/null", "--output", journal]
    assert pinfix("last", *plain).stdout.startswith("2026-12-25T08:16:00Z exit ")
    assert HOUSE in pinfix("status", *plain, "--socket", folder / "none", status=69).stdout
    assert journal.read_bytes() == saved
    service = serve("--mode", "track", "--search-at-boot", "no")
    service.wait_for_status(lambda status: "resume" in journal.read_text(errors="replace"))
    service.end()
    assert log(journal)[: len(LINES)] == LINES and journal.read_text().startswith(JOURNAL)
    assert (folder / "where.txt").read_text().startswith("Earlier\n")
    assert [path.read_bytes() for path in folder.glob("fixes.log.*")] == [saved]


def test_last_names_a_mistake_in_the_settings_and_goes_on(folder):
    (folder / "fixes.log").write_text(JOURNAL)
    (folder / "conf").write_text(f"timout = 90\noutput = {folder}/fixes.log\n")
    result = pinfix("last", "--config", folder / "conf")
    assert "timout" in result.stderr and HOUSE in result.stdout


def test_log_follows_half_lines_and_rotations(folder, peers):
    journal = folder / "fixes.log"
    first, second, third = JOURNAL.splitlines(keepends=True)[:3]
    journal.write_text(first + second[:25])
    command = [PINFIX, "log", "--config", "/dev/null", "--follow", journal]
    output = peers.start(*command, stdout=subprocess.PIPE, text=True, env=VIENNA).stdout
    assert without_year(output.readline()) == LINES[0]
    with journal.open("a") as file:
        file.write(second[25:])
    journal.rename(folder / "fixes.log.20261225T000000Z")
    (folder / "fixes.log.20261225T000001Z").write_text(third)
    journal.write_text(first)
    assert [without_year(output.readline()) for _ in range(3)] == [*LINES[1:3], LINES[0]]

    # As an editor saves it. What it holds is not printed again.
    (folder / "edited").write_text(first)
    (folder / "edited").rename(journal)

    def hears_more():
        with journal.open("a") as file:
            file.write(second)
        return select.select([output], [], [], 0.3)[0]

    wait_for(hears_more, "a line after the edit")
    assert without_year(output.readline()) == LINES[1]


def test_where_names_each_new_year_once(folder):
    journal, readable = folder / "fixes.log", folder / "where.txt"
    journal.write_text(JOURNAL)
    readable.write_text("Tue 31 Dec 23:59  Stopped\n")
    os.utime(readable, (1_577_800_000, 1_577_800_000))
    for name in "first", "second":
        pinfix("tag", name, "--config", "/dev/null", "--output", journal, "--socket", folder / "none")
    lines = readable.read_text().splitlines()
    assert [without_year(line) != line for line in lines] == [False, True, False]


def test_where_and_latest_follow_the_journal(serve, port, folder):
    service = serve(env=VIENNA)
    port.talk()
    fix = service.wait_for("fix")
    service.wait_for_state("done")
    pinfix("tag", "camp", *service.common, "--output", service.journal, env=VIENNA)
    text = (folder / "where.txt").read_text()
    lines = text.splitlines()
    assert without_year(text).splitlines() == log(service.journal) and len(lines) == 3
    assert without_year(lines[1]) == f"Fri 25 Dec 13:00  {fix['address']}  ±5 m  47.13927, 9.52250"
    assert json.loads((folder / "latest.json").read_text()) == fix
    assert {(folder / name).stat().st_mode & 0o777 for name in ("where.txt", "latest.json")} == {0o660}
    service.end()
    (folder / "latest.json").unlink()
    serve("--search-at-boot", "no")
    wait_for((folder / "latest.json").exists, "the last run's position")
    assert json.loads((folder / "latest.json").read_text())["time"] == fix["time"]


def test_latest_has_the_positions_that_the_journal_defers(serve, port, folder):
    service = serve("--mode", "track", "--distance-filter", 0, "--defer-time", 1000)
    port.talk()
    wait_for(lambda: (folder / "latest.json").exists(), "a position")
    assert json.loads((folder / "latest.json").read_text())["lat"] == VADUZ[0] and not service.records("position")


def test_where_rotates_and_is_pruned_with_the_journal(serve, folder):
    service = serve("--rotate-size", "1 B", "--keep", 2)
    for command in ("stop", "start", "stop"):
        service.ask(command)
    journals, readable = (
        sorted(path.suffix for path in folder.glob(f"{name}.*")) for name in ("fixes.log", "where.txt")
    )
    assert journals == readable and len(journals) == 2
    assert "Stopped" in (folder / "where.txt").read_text()


@pytest.mark.parametrize("fault", ["folder", "journal", "none"])
def test_files_for_people_never_fail_or_spoil_a_fix(serve, port, folder, fault):
    path = {"folder": folder, "journal": folder / "fixes.log", "none": "none"}[fault]
    service = serve("--readable", path, "--latest", path)
    port.talk()
    service.wait_for_state("done")
    assert service.events() == ["searching", *["warning"] * (fault == "folder"), "fix"]
    assert not (folder / "where.txt").exists() and not (folder / "latest.json").exists()


@pytest.mark.parametrize("kept", [0, 1, 3])
def test_the_lines_that_a_power_cut_took_from_where_txt_are_written_again(serve, port, folder, kept):
    port.talk()
    service = serve()
    service.wait_for("fix")
    pinfix("tag", "camp", *service.common, "--output", service.journal)
    service.end()
    whole = (folder / "where.txt").read_text().splitlines()
    assert len(whole) == 3
    (folder / "where.txt").write_text("".join(line + "\n" for line in whole[:kept]))
    serve("--search-at-boot", "no", "--units", "imperial" if kept == 3 else "metric").ask()
    assert (folder / "where.txt").read_text().splitlines() == whole


def test_a_fix_costs_one_sync(serve, port, folder):
    service = serve("--search-at-boot", "no")
    service.ask("start")
    trace = folder / "trace"
    command = ["strace", "-f", "-e", "trace=fsync,fdatasync,sync,syncfs", "-o", trace, "-p", service.process.pid]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE) as strace:
        assert b"attached" in strace.stderr.readline()
        port.talk()
        service.wait_for_state("done")
        strace.terminate()
    assert trace.read_text().count("sync(") == 1 and (folder / "latest.json").exists()


@pytest.mark.skipif(os.getuid() != 0, reason="mounting needs root")
@pytest.mark.parametrize(("name", "encoding"), [("pinfix.conf", "utf-8-sig"), ("pinfix.conf.txt", "utf-16")])
def test_the_boot_partitions_file_wins_and_its_mistakes_are_told(serve, port, folder, name, encoding):
    region = "[region {}]\nlat = 47.13927\nlon = {}\nradius = 50\n"
    for path in ("boot/firmware", "etc/pinfix"):
        (folder / path).mkdir(parents=True)
    own = "uere = 2\naccuracy = 3\nmode = track\n" + region.format("Städtle", 1) + region.format("home", VADUZ[1])
    (folder / "etc/pinfix/pinfix.conf").write_text(own)
    edited = "uere = 4\nmode = trak\n" + region.format("Städtle", VADUZ[1])
    (folder / "boot/firmware" / name).write_bytes(edited.replace("\n", "\r\n").encode(encoding))
    script = 'mount --bind boot /boot && mount -t overlay -o lowerdir=etc:/etc none /etc && exec "$@"'
    launcher = ["unshare", "-m", "sh", "-c", script, "sh"]
    service = serve("--config", "/etc/pinfix/pinfix.conf", launcher=launcher, cwd=folder)
    port.talk()
    position = service.wait_for("position")
    assert (position["accuracy_m"], position["regions"]) == (4, "Städtle, home")
    assert service.ask()["code"] == "settings"
    inside = ["nsenter", "-t", str(service.process.pid), "-m", PINFIX]
    shown = subprocess.run([*inside, "log", service.journal], capture_output=True, text=True, check=True)
    assert "inside 'home'" in shown.stdout and "line 2" in shown.stderr
    assert f"/boot/firmware/{name}, line 2: mode is" in (folder / "where.txt").read_text()


@pytest.mark.parametrize(
    ("content", "mode", "words"),
    [
        (b"#!/bin/sh\ntouch $0.ran\n", 0o755, None),
        (b"#!/usr/bin/env sh\n", 0o755, None),
        (None, 0, "does not exist"),
        (b"#!/bin/sh\n", 0o644, "lacks read or execute permission"),
        (b"#!/bin/sh\r\n", 0o755, "LF line ends"),
        (b"\xef\xbb\xbf#!/bin/sh\n", 0o755, "no byte order mark"),
        (b"echo\n", 0o755, "names no interpreter"),
        (b"#!/usr/bin/env pyhton\n", 0o755, "The interpreter 'pyhton'"),
    ],
)
def test_doctor_checks_a_hook_without_running_it(folder, content, mode, words):
    hook = folder / "my hook"
    if content:
        hook.write_bytes(content)
        hook.chmod(mode)
    (folder / "conf").write_text(f'on-event = "{hook}" argument\ndevice = {folder}/none\nboard = none\n')
    result = pinfix("doctor", "--config", folder / "conf", "--socket", folder / "none", "--format", "json", status=None)
    (finding,) = (record for record in records(result.stdout) if record.get("check") == "hook")
    assert finding["result"] == ("fail" if words else "ok") and not (folder / "my hook.ran").exists()
    assert words is None or words in finding["message"] + finding["remedy"]
