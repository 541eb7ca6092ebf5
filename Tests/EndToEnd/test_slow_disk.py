"""A disk that takes its time holds up neither the receiver nor the status, and nothing is shown before it is safe."""

import fcntl
import json
import os
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from journals import fix
from live import burst
from support import PINFIX, pinfix, records, wait_for

TRACK = ("--mode", "track", "--distance-filter", "0")


@pytest.fixture
def disk(folder):
    library = folder / "slow_disk.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("slow_disk.c")], check=True)
    flags = {name: folder / name for name in ("hold_sync", "sync_waits", "slow_read", "slow_sync", "hold_read")}
    variables = {name.upper(): str(path) for name, path in flags.items()}
    return SimpleNamespace(**flags, env={**os.environ, **variables, "LD_PRELOAD": str(library)})


def let_epochs_pass(port, count):
    goal = port.second + count
    wait_for(lambda: port.second >= goal, f"{count} epochs")


def assert_unbroken(found):
    seconds = [int(r["time"][14:16]) * 60 + int(r["time"][17:19]) for r in found if r["event"] == "position"]
    assert len(seconds) > 8 and seconds == list(range(seconds[0], seconds[-1] + 1))
    assert "lost" not in [record["event"] for record in found]


def test_a_long_sync_loses_no_position_and_status_answers_meanwhile(port, serve, disk):
    service = serve(*TRACK, env=disk.env)
    port.talk()
    service.wait_for("position")
    disk.hold_sync.touch()
    wait_for(disk.sync_waits.exists, "a sync")
    unsafe = service.records("position")[-1]["time"]
    let_epochs_pass(port, 8)
    status = service.ask()
    assert status["state"] == "tracking" and status["fix_time"] < unsafe
    disk.hold_sync.unlink()
    service.wait_for("position", 12)
    assert_unbroken(service.records())


def test_tag_on_slow_card(port, serve, disk):
    """With syncs of 1.2 s the service holds the journal's lock nearly all the time."""
    service = serve(*TRACK, env=disk.env)
    port.talk(lambda second: burst(second, (47 + second * 14 / 111_195, 9.5)))
    service.wait_for("position")
    disk.slow_sync.touch()
    printed = [pinfix("tag", f"stop {count}", "--output", service.journal, *service.common) for count in range(10)]
    assert [result.stderr for result in printed] == [""] * 10
    assert service.records("tag") == [json.loads(result.stdout) for result in printed]
    places = [tag["lat"] for tag in service.records("tag")]
    assert places == sorted(places) and places[0] < places[-1]
    assert all("Liechtenstein" in tag["address"] or "Switzerland" in tag["address"] for tag in service.records("tag"))


def test_tags_wait_for_each_other_on_a_slow_card_with_no_service(folder, disk):
    journal = folder / "fixes.log"
    journal.write_text(fix(0))
    disk.slow_sync.touch()
    flags = ["--output", journal, "--socket", folder / "control", "--format", "json"]
    writers = [subprocess.Popen([PINFIX, "tag", name, *flags], env=disk.env) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0] * 3
    assert sorted(tag["name"] for tag in records(pinfix("tag", "--list", *flags).stdout)) == list("abc")


def test_an_index_that_cannot_be_read_holds_up_neither_status_nor_positions(folder, port, serve, disk):
    (folder / "town.pinfix").write_bytes(bytes(4096))
    service = serve(*TRACK, "--index", folder / "town.pinfix", env=disk.env)
    service.ask()
    disk.hold_read.touch()
    port.talk()
    let_epochs_pass(port, 4)
    assert service.ask()["device"] == str(port.path)
    first = service.wait_for("position")
    assert "address" not in first and "in time" in first["address_error"]
    disk.hold_read.unlink()
    wait_for(lambda: "address" in service.records("position")[-1], "an address")
    assert_unbroken(service.records())


def test_settings_that_cannot_be_read_hold_up_no_command(port, serve, disk):
    service = serve("--search-at-boot", "no", env=disk.env)
    service.ask()
    service.config.write_text("mode = track\n")
    disk.hold_read.touch()
    service.process.send_signal(signal.SIGHUP)
    port.talk()
    assert service.ask("start")["mode"] == "once"
    service.wait_for("fix")
    disk.hold_read.unlink()
    service.wait_for_status(lambda status: status["mode"] == "track")


def test_an_alarm_reaches_its_hook_while_a_sync_hangs(folder, port, serve, disk):
    (folder / "pinfix.conf").write_text("[region anchor]\nlat = 40\nlon = 9\nradius = 30\nwatch = yes\n")
    disk.hold_sync.touch()
    service = serve("--on-event", f"touch {folder}/siren", "--hook-events", "alarm", env=disk.env)
    port.talk()
    wait_for((folder / "siren").exists, "the siren")
    # Only after 30 s would the write count as failed, which lets every event go.
    assert service.ask().get("code") != "journal" and not service.records("alarm")


def test_nor_does_it_in_the_foreground(folder, port, disk):
    journal = folder / "fixes.log"
    disk.hold_sync.touch()
    command = [PINFIX, "track", "--device", port.path, *TRACK, "--format", "json", "--output", journal]
    with subprocess.Popen(command, env=disk.env, stdout=subprocess.PIPE, text=True) as process:
        port.talk()
        let_epochs_pass(port, 12)
        process.send_signal(signal.SIGINT)
        disk.hold_sync.unlink()
        printed = process.communicate(timeout=90)[0]
    assert printed == journal.read_text()
    assert_unbroken(records(printed))


def test_done_waits_for_the_sync_and_so_does_the_hook(folder, port, serve, disk):
    hook = ("--on-event", f"touch {folder}/told", "--hook-events", "fix")
    service = serve(*hook, env=disk.env)
    service.ask("start")
    disk.hold_sync.touch()
    port.talk()
    wait_for(disk.sync_waits.exists, "a sync")
    assert service.events() == ["searching", "fix"]
    assert service.ask()["state"] == "searching" and not (folder / "told").exists()
    disk.hold_sync.unlink()
    service.wait_for_state("done")
    wait_for((folder / "told").exists, "the hook")


def test_records_are_written_while_keep_looks_for_tags(folder, port, serve, disk):
    line = '{"time":"2026-01-01T00:00:00Z","event":"%s","name":"camp","lat":1,"lon":2}\n'
    (folder / "fixes.log").write_text(line % "tag" + line % "fix" * 100_000)
    service = serve(*TRACK, "--rotate-size", "1MB", "--keep", "0", "--search-at-boot", "no", env=disk.env)
    service.ask()
    disk.slow_read.touch()
    service.ask("start")
    port.talk()
    service.wait_for("position", 10)
    assert service.ask()["state"] == "tracking" and list(folder.glob("fixes.log.*"))
    disk.slow_read.unlink()
    wait_for(lambda: not list(folder.glob("fixes.log.*")), "the old file to go")
    assert json.loads(pinfix("tag", "--output", service.journal, "--format", "json").stdout)["name"] == "camp"
    assert_unbroken(service.records())


def test_a_search_in_the_foreground_finishes_what_keep_has_begun(folder, port, disk):
    line = '{"time":"2026-01-01T00:00:00Z","event":"fix","lat":1,"lon":2}\n'
    (folder / "fixes.log").write_text(line)
    (folder / "fixes.log.20260101T000000Z").write_text(line * 6000)
    disk.slow_read.touch()
    port.talk()
    flags = ["--config", "/dev/null", "--output", folder / "fixes.log", "--keep", "0", "--warm-up", "0"]
    pinfix("once", "--device", port.path, *flags, env=disk.env)
    assert not list(folder.glob("fixes.log.*"))


def test_a_readers_lock_loses_no_position(port, serve):
    service = serve(*TRACK)
    port.talk(burst)
    service.wait_for("position")
    with service.journal.open() as reader:
        fcntl.flock(reader, fcntl.LOCK_SH)
        assert "locked" in service.wait_for_status(lambda status: status.get("code") == "journal")["message"]
        let_epochs_pass(port, 10)
    service.wait_for_state("tracking")
    assert_unbroken(service.records())
