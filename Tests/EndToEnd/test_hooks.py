"""Hooks through the real program."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
from hooking import FAR_WATCH, NAMES, lines, replay, script
from live import VADUZ, burst
from support import pinfix, records, wait_for


@pytest.fixture
def spy(folder):
    """A hook that notes all that it is given. Calling the fixture returns the notes."""
    (folder / "spy.py").write_text(
        "import json, os, sys\n"
        "seen = {'stdin': sys.stdin.read(), 'arguments': sys.argv[1:], 'environment': dict(os.environ)}\n"
        f"print(json.dumps(seen), file=open('{folder}/seen', 'a'))\n"
    )

    def seen():
        return [json.loads(line) for line in lines(folder / "seen")]

    seen.command = f"{sys.executable} -IS {folder}/spy.py"
    return seen


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_a_hook_gets_the_record_on_stdin_and_in_variables(spy):
    inherited = {**os.environ, "PINFIX_REGION": "stale", "WATCHDOG_USEC": "1", "KEPT": "yes"}
    fix = replay("once", "--on-event", spy.command, env=inherited).stdout
    searching, seen = spy()
    assert searching["environment"]["PINFIX_EVENT"] == "searching"
    assert seen["stdin"] == fix
    spelled = json.loads(fix, parse_float=str, parse_int=str)
    variables = {name: value for name, value in seen["environment"].items() if name.startswith(("PINFIX", "WATCH"))}
    assert variables == {f"PINFIX_{key.upper()}": value for key, value in spelled.items()}
    assert seen["environment"]["KEPT"] == "yes"


def test_no_shell_sees_the_command(spy, folder):
    words = ["$(date)", "$PINFIX_LAT", "*", ">", "out", ";", "true"]
    replay("once", "--hook-events", "fix", "--on-event", f"{spy.command} {' '.join(words)} 'a b'", cwd=folder)
    assert [seen["arguments"] for seen in spy()] == [[*words, "a b"]]


def test_names_stay_plain_text(serve, port, spy):
    port.talk()
    service = serve("--on-event", spy.command, "--hook-events", "tag")
    service.wait_for("fix")
    for name in NAMES:
        pinfix("tag", "--output", service.journal, *service.common, "--note", name, "--", name)
    wait_for(lambda: len(spy()) == len(NAMES), "the tags")
    for key in ("name", "note"):
        assert [json.loads(seen["stdin"])[key] for seen in spy()] == NAMES
        assert [seen["environment"][f"PINFIX_{key.upper()}"] for seen in spy()] == NAMES


def test_a_hook_starts_after_its_record_is_in_the_journal(serve, port, folder):
    port.talk()
    serve("--on-event", script(folder, "tail -n 1 fixes.log >>seen"), "--hook-events", "fix")
    assert json.loads(wait_for(lambda: lines(folder / "seen"))[0])["event"] == "fix"


def test_a_hook_inherits_no_port_and_cannot_spoil_the_output(serve, port, folder):
    hook = script(folder, "echo chatter; readlink /proc/self/fd/* >files; echo >done")
    service = serve("--on-event", hook)
    wait_for((folder / "done").exists)
    assert service.holds(port)
    assert [
        name for name in lines(folder / "files") if "/dev/pts" in name or "socket" in name or "signal" in name
    ] == []
    result = replay("once", "--on-event", hook)
    assert ([record["event"] for record in records(result.stdout)], result.stderr) == (["fix"], "chatter\n" * 2)


def test_the_time_limit_kills_the_whole_group(serve, folder):
    hook = script(folder, "trap '' TERM; sleep 600 & echo $$ $! >>processes; wait")
    service = serve("--on-event", hook, "--hook-timeout", "2")
    processes = wait_for(lambda: lines(folder / "processes"))[0].split()
    wait_for(lambda: not any(map(is_running, processes)), "the hook and its child to die")
    wait_for(lambda: "hook-timeout" in service.errors.read_text(), "the warning")
    service.press()
    wait_for(lambda: len(lines(folder / "processes")) == 2, "the next record's hook")
    assert service.end() == 0


def test_a_hanging_hook_delays_neither_journal_nor_button_nor_other_hooks(serve, port, folder):
    port.talk()
    hanging = script(folder, "echo $$ >>processes; exec sleep 600", "hanging")
    quick = script(folder, "echo $PINFIX_EVENT >>events", "quick")
    service = serve("--on-event", hanging, "--on-event", quick, "--hook-timeout", "3600")
    service.wait_for("fix")
    service.press()
    service.wait_for("fix", 2)
    wait_for(lambda: lines(folder / "events") == ["searching", "fix"] * 2, "the other hook")
    (process,) = wait_for(lambda: lines(folder / "processes"))
    assert is_running(process)
    assert service.end() == 0
    wait_for(lambda: not is_running(process), "the hook to end with the service")


@pytest.mark.parametrize(
    ("body", "warning"),
    [("exit 3", "failed with status 3"), ("kill -KILL $$", "died of signal 9"), (None, "no such file or directory")],
)
def test_a_failing_hook_is_named_once_and_changes_nothing(folder, body, warning):
    hook = script(folder, body) if body else folder / "hook"
    result = replay("track", "--distance-filter", "0", "--on-event", hook, epochs=5)
    assert [record["event"] for record in records(result.stdout)] == ["tracking"] + ["position"] * 5
    (message,) = result.stderr.splitlines()
    assert str(hook) in message and warning in message


def test_a_slow_hook_misses_the_oldest_positions_and_nothing_else(serve, port, folder):
    hook = script(folder, "until [ -e open ]; do sleep 0.1; done; echo $PINFIX_EVENT $PINFIX_TIME >>seen")
    service = serve("--mode", "track", "--distance-filter", "0", "--on-event", hook, "--hook-timeout", "600")
    service.wait_for("tracking")
    service.ask("stop")
    service.ask("start")
    port.talk(lambda count: burst(count / 100), period=0.01)
    service.wait_for("position", 280)
    service.ask("stop")
    service.wait_for("stopped", 2)
    written = [f"{record['event']} {record['time']}" for record in service.records()]
    # The first record runs, and 256 wait.
    missed = [line for line in written if line.startswith("position")][: len(written) - 257]
    (folder / "open").touch()
    wait_for(lambda: len(lines(folder / "seen")) == 257, "the hook to catch up")
    assert lines(folder / "seen") == [line for line in written if line not in missed]
    wait_for(lambda: "too slow" in service.errors.read_text(), "the warning")
    assert service.errors.read_text().count("too slow") == 1


def test_a_replay_loses_no_record_to_a_hook_that_it_never_waits_for(folder):
    """The hook waits until the journal is complete."""
    wait = "until [ -e open ] || grep -qs visit fixes.log; do sleep 0.1; done; : >open"
    hook = script(folder, f"{wait}; echo $PINFIX_EVENT $PINFIX_TIME >>seen")
    flags = ["--distance-filter", "0", "--output", folder / "fixes.log", "--hook-timeout", "600"]
    result = replay("track", *flags, "--on-event", hook, epochs=400)
    written = [f"{record['event']} {record['time']}" for record in records(result.stdout)]
    assert len(written) > 400
    assert (lines(folder / "seen"), result.stderr) == (written, "")


def test_a_hanging_hook_does_not_hold_up_the_end_for_each_position(folder):
    hook = script(folder, "echo $PINFIX_EVENT >>seen; exec sleep 600")
    result = replay("track", "--distance-filter", "0", "--on-event", hook, "--hook-timeout", "1", epochs=50)
    assert lines(folder / "seen").count("position") < 10
    assert "hook-timeout" in result.stderr and "misses some records" in result.stderr


def test_a_reload_changes_the_hook(serve, folder):
    (folder / "pinfix.conf").write_text(f"on-event = {script(folder, 'echo old >>seen', 'old')}\n")
    service = serve()
    wait_for(lambda: lines(folder / "seen"))
    service.config.write_text(f"on-event = {script(folder, 'echo new >>seen', 'new')}\nmode = track\n")
    service.process.send_signal(signal.SIGHUP)
    service.wait_for_status(lambda status: status["mode"] == "track")
    service.press()
    assert wait_for(lambda: lines(folder / "seen")[1:]) == ["new"]


def test_more_hooks_than_the_limit_are_refused_and_not_started(serve, folder):
    hook = script(folder, 'echo "$1" >>seen')
    (folder / "pinfix.conf").write_text("".join(f"on-event = {hook} {number}\n" for number in range(40)))
    refusal = pinfix("once", "--config", folder / "pinfix.conf", "--replay", "/dev/null", status=78)
    assert "line 33: There are more than 32 hooks" in refusal.stderr and not lines(folder / "seen")
    service = serve("--hook-events", "error")
    assert "more than 32 hooks" in service.wait_for("error")["message"]
    wait_for(lambda: len(lines(folder / "seen")) >= 32, "the hooks within the limit")
    assert service.end() == 0
    assert sorted(map(int, lines(folder / "seen"))) == list(range(32))


def test_the_siren_stays_on_while_one_of_two_watches_has_an_alarm(folder):
    """The boat goes out to 100 m, back to 50 m, and home."""
    hook = script(folder, "case $PINFIX_EVENT in alarm) echo on ;; silenced | cleared) echo off ;; esac >>seen")
    circle = f"lat = {VADUZ[0]}\nlon = {VADUZ[1]}\nwatch = yes\n"
    (folder / "boat.conf").write_text("".join(f"[region r{size}]\nradius = {size}\n{circle}" for size in (30, 60)))

    def siren(way):
        (folder / "seen").write_text("")
        log = b"".join(burst(second, (VADUZ[0] + metres / 111_195, VADUZ[1])) for second, metres in enumerate(way))
        flags = ["--config", folder / "boat.conf", "--replay", "-", "--format", "json", "--on-event", hook]
        events = [record["event"] for record in records(pinfix("track", *flags, stdin=log).stdout)]
        return events.count("cleared"), lines(folder / "seen")

    way = [0] * 30 + list(range(100)) + [100] * 60 + list(range(100, 50, -1)) + [50] * 90
    assert siren(way) == (1, ["on", "on"])
    assert siren(way + list(range(50, 0, -1)) + [0] * 90) == (2, ["on", "on", "off", "off"])


def test_an_alarm_whose_hook_is_killed_sounds_again_and_is_reported(serve, port, folder):
    hook = script(folder, "echo $PINFIX_EVENT >>seen; [ $PINFIX_EVENT != alarm ] || exec sleep 600")
    settings = f"on-event = {hook}\nhook-events = alarm, silenced, cleared\n"
    (folder / "pinfix.conf").write_text(f"{settings}hook-timeout = 0.5\n{FAR_WATCH}")
    port.talk()
    service = serve()
    wait_for(lambda: lines(folder / "seen").count("alarm") >= 3, "the alarm to sound again")
    (warning,) = service.records("warning")
    assert warning["code"] == "hook" and "hook-timeout" in warning["message"]
    assert service.ask()["hook_error"] == warning["message"]
    doctor = pinfix("doctor", *service.common, "--board", "none", "--output", service.journal, status=None)
    (finding,) = [record for record in records(doctor.stdout) if record.get("check") == "hook"]
    assert doctor.returncode != 0 and "hook-timeout" in finding["message"]
    service.press()
    wait_for(lambda: lines(folder / "seen")[-1] == "silenced", "the siren to stop")
    service.wait_for_status(lambda status: "hook_error" not in status)
