"""A hook that ends with 75 gets what it missed, through the real service and its journal."""

import fcntl
import json
import signal

import pytest
from hooking import EVERY_EPOCH, cut_power, hurry, lines, replay, script, wait_for_places
from live import TORN_LINES
from support import pinfix, wait_for

# More positions than wait in memory, so that some must be read back from the journal.
MANY = 400


@pytest.fixture
def sender(folder):
    """A hook that adds its record to `sent`, but only once there is a file `up`."""
    return script(folder, 'echo >>tries; [ -e up ] || exit 75; read -r line; printf "%s\\n" "$line" >>sent', "sender")


def bring_up(service, folder):
    """A reload makes the next try due at once."""
    (folder / "up").touch()
    service.process.send_signal(signal.SIGHUP)


def wait_for_last(folder, name="sent"):
    wait_for(lambda: '"stopped"' in "".join(lines(folder / name)[-1:]), f"the last record in '{name}'")
    return lines(folder / name)


def journal_lines(folder):
    """The lines of all the journal's files, but for torn lines and for warnings in the JSON form."""
    files = [*sorted(folder.glob("fixes.log.*Z")), folder / "fixes.log"]
    whole = [line for file in files for line in lines(file) if line.encode() not in TORN_LINES]
    return [line for line in whole if '"event":"warning"' not in line]


@pytest.mark.parametrize("flags", [["--rotate-size", "20kB"], ["--defer-time", "3600"]], ids=["rotated", "deferred"])
def test_missed_records_are_the_same_as_live_ones_from_a_text_journal(serve, port, folder, sender, flags):
    live = script(folder, 'read -r line; printf "%s\\n" "$line" >>live', "witness")
    hooks = ["--on-event", sender, "--on-event", live, "--hook-events", "tracking, position, tag, stopped"]
    service = serve(*EVERY_EPOCH, *hooks, "--format", "text", *flags)
    hurry(port)
    wait_for(lambda: len(lines(folder / "live")) > 5, "a position")
    pinfix("tag", "camp", "--output", service.journal, *service.common)
    wait_for(lambda: port.second > MANY, "the positions")
    assert "75" in service.ask()["hook_error"]
    service.ask("stop")
    bring_up(service, folder)
    sent = wait_for_last(folder)
    # On a busy machine the other hook may be too slow for some positions.
    live_lines = wait_for_last(folder, "live")
    assert [line for line in sent if line in live_lines] == live_lines
    assert len(sent) == sum("Z position " in line for line in journal_lines(folder)) + 3
    assert "country" in json.loads(sent[2]) and "country=" not in service.journal.read_text()
    service.wait_for_status(lambda status: "hook_error" not in status)
    assert service.errors.read_text().count("is failing") == 1


def test_a_power_cut_loses_nothing_in_the_first_try_or_while_catching_up(serve, port, folder):
    body = "echo >>tries; [ -e up ] || { while [ -d /proc/$PPID ]; do sleep 0.1; done; exit 75; }"
    body += "; [ ! -e down ] || exit 75; cat >>sent"
    flags = [*EVERY_EPOCH, "--on-event", script(folder, body), "--hook-timeout", "600"]
    hurry(port)
    service = serve(*flags)
    service.wait_for("position", MANY)
    wait_for_places(folder, 1)
    cut_power(service)
    assert len(lines(folder / "tries")) == 1

    (folder / "down").touch()
    (folder / "up").touch()
    service = serve(*flags)
    service.wait_for("warning")
    port.hush()
    (folder / "down").unlink()
    wait_for(lambda: len(lines(folder / "sent")) > 20, "the hook to catch up in part")
    cut_power(service)

    service = serve(*flags)
    service.ask("stop")
    sent = wait_for_last(folder)
    written = journal_lines(folder)
    assert list(dict.fromkeys(sent)) == list(dict.fromkeys(written))
    assert len(sent) < len(written) + 20


def test_a_restart_repeats_nothing_and_a_new_hook_gets_no_old_records(serve, port, folder, sender):
    (folder / "up").touch()
    port.talk()
    for count, hooks in enumerate([["--on-event", sender], ["--on-event", sender], [], ["--on-event", sender]]):
        service = serve(*hooks, "--hook-events", "fix")
        service.wait_for("fix", count + 1)
        assert service.end() == 0
    first, second, _, fourth = service.records("fix")
    assert list(map(json.loads, lines(folder / "sent"))) == [first, second, fourth]


@pytest.mark.parametrize("arguments", [["-t 20"], ["-t 20", "-t 30"]], ids=["one", "two"])
def test_an_edited_line_keeps_its_place_over_a_restart_if_only_one_has_its_program(serve, folder, sender, arguments):
    service = serve("--on-event", sender, "--hook-events", "searching")
    service.wait_for("warning")
    assert service.end() == 0
    (folder / "up").touch()
    hooks = [word for text in arguments for word in ("--on-event", f"{sender} {text}")]
    service = serve(*hooks, "--hook-events", "searching", "--search-at-boot", "no")
    if len(arguments) == 1:
        assert json.loads(wait_for(lambda: lines(folder / "sent"))[0]) == service.records("searching")[0]
    else:
        assert "no longer names it" in service.wait_for("warning", 2)["message"]


def test_a_warning_says_that_keep_has_deleted_missed_records(serve, port, folder, sender):
    flags = ["--on-event", sender, "--hook-events", "position, stopped", "--rotate-size", "20kB", "--keep", "1"]
    hurry(port)
    service = serve(*EVERY_EPOCH, *flags)
    wait_for(lambda: lines(folder / "tries"))
    first_file = wait_for(lambda: list(folder.glob("fixes.log.*Z")), "a rotation")[0]
    wait_for(lambda: not first_file.exists(), "the first file to be deleted")
    service.ask("stop")
    assert service.end() == 0

    kept = [line for line in journal_lines(folder) if json.loads(line)["event"] in ("position", "stopped")]
    (folder / "up").touch()
    service = serve(*flags[:4], "--search-at-boot", "no")
    assert wait_for_last(folder) == kept
    wait_for(lambda: any("Raise 'keep'" in record["message"] for record in service.records("warning")), "the warning")


def as_saved_by_an_editor(journal):
    text = journal.read_bytes().replace(b"\n", b"\r\n")
    journal.unlink()
    journal.write_bytes(b"\xef\xbb\xbf# My notes\r\n" + text)


def with_a_torn_line(journal):
    journal.write_bytes(journal.read_bytes() + b'{"time":"2026-12-25T1\0\0\0')


@pytest.mark.parametrize("change", [as_saved_by_an_editor, with_a_torn_line])
def test_the_place_is_found_again_and_alarms_go_first(serve, folder, sender, change):
    flags = ["--on-event", sender, "--hook-events", "searching, position, stopped, alarm, cleared"]
    service = serve(*flags)
    service.wait_for("warning")
    assert service.end() == 0
    # The time stands still, goes back and stands still again.
    seconds = [5] * 100 + [1] * 100
    more = [f"2026-12-25T12:00:0{second}Z position lat=1.5 lon=2.5 sats={n + 1}" for n, second in enumerate(seconds)]
    more[150:150] = [f'2026-12-25T12:00:01Z {name} code=outside region="anchor"' for name in ("alarm", "cleared")]
    with service.journal.open("a") as journal:
        journal.write("\n".join([*more, "2026-12-25T12:00:02Z stopped\n"]))
    change(service.journal)

    (folder / "up").touch()
    serve(*flags, "--search-at-boot", "no")
    wait_for(lambda: len(lines(folder / "sent")) > 200)
    sent = [record.get("sats", record["event"]) for record in map(json.loads, wait_for_last(folder))]
    assert sent == ["alarm", "cleared", "searching", "stopped", *range(1, 201), "stopped"]


def test_a_hook_catches_up_from_memory_while_the_journal_cannot_be_written(serve, port, folder, sender):
    (folder / "fixes.log").mkdir()
    service = serve(*EVERY_EPOCH, "--on-event", sender, "--hook-events", "position, stopped")
    hurry(port)
    wait_for(lambda: port.second > MANY, "the positions")
    pinfix("stop", *service.common, status=None)
    bring_up(service, folder)
    sent = wait_for_last(folder)
    (folder / "fixes.log").rmdir()
    service.wait_for("stopped")
    assert sent == [line for line in journal_lines(folder) if json.loads(line)["event"] in ("position", "stopped")]


def test_records_that_a_locked_journal_kept_over_a_restart_reach_only_the_hook_that_waited(serve, port, folder, sender):
    flags = ["--on-event", sender, "--on-event", script(folder, "echo $PINFIX_EVENT >>live")]
    flags += ["--hook-events", "searching, stopped"]
    service = serve(*flags)
    service.wait_for("warning")
    with service.journal.open() as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        assert service.end() == 74
    (folder / "up").touch()
    service = serve(*flags)
    wait_for(lambda: len(lines(folder / "sent")) >= 3, "the records of both runs")
    assert service.end() == 0
    events = ["searching", "stopped"] * 2
    assert [json.loads(line)["event"] for line in lines(folder / "sent")] == lines(folder / "live") == events


def test_a_command_tries_again_and_gives_up_after_the_time_limit(folder):
    hook = script(folder, "[ -e up ] || { touch up; exit 75; }; echo $PINFIX_EVENT >>sent")
    replay("track", "--distance-filter", "0", "--on-event", hook, epochs=3)
    assert lines(folder / "sent") == ["tracking"] + ["position"] * 3
    result = replay("track", "--on-event", script(folder, "exit 75"), "--hook-timeout", "0.5", epochs=3)
    assert "misses the records that still wait" in result.stderr
