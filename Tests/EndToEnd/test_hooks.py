"""Hooks through the real program, and the shipped one through a real broker on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from live import VADUZ, burst
from support import ROOT, pinfix, records, sentence, wait_for

OWNTRACKS = ROOT / "packaging/hooks/owntracks"
NAMES = ["</script><b>", "=1+1", "$(date)", "two\nlines", "`date`; 'a' \"b\" \\ *", "Städtle"]


def script(folder, body, name="hook"):
    """A shell script that runs in `folder`."""
    path = folder / name
    path.write_text(f"#!/bin/sh\ncd '{folder}'\n{body}\n")
    path.chmod(0o755)
    return path


def lines(path):
    return path.read_text().split("\n")[:-1] if path.exists() else []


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


def replay(command, *flags, epochs=1, log=None, **options):
    log = log or b"".join(burst(second) for second in range(epochs))
    return pinfix(command, "--config", "/dev/null", "--replay", "-", "--format", "json", *flags, stdin=log, **options)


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


class Broker:
    """A mosquitto on a free loopback port, which wants a password, and the shipped options filled in for it."""

    def __init__(self, folder):
        self.folder = folder
        self.process = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "passwords", "van", "two words"], check=True)
        settings = [f"listener {self.port} 127.0.0.1", f"password_file {folder}/passwords", "user root", "log_type all"]
        (folder / "broker.conf").write_text("\n".join(settings) + "\n")
        self.write_options("two words")
        self.hook = f"{OWNTRACKS} -c {folder}"

    def write_options(self, password):
        options = (OWNTRACKS.parent / "mosquitto_pub").read_text()
        changes = {"homeassistant.local": "127.0.0.1", "1883": str(self.port), "#-u USER": "-u van"}
        for old, new in {**changes, "#-P PASSWORD": f"-P {password}"}.items():
            assert old in options
            options = options.replace(old, new)
        for program in ("mosquitto_pub", "mosquitto_sub"):
            (self.folder / program).write_text(options)

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        with (self.folder / "broker.log").open("w") as log:
            self.process = subprocess.Popen([program, "-c", self.folder / "broker.conf"], stderr=log)
        self.wait_for(" running")

    def wait_for(self, words):
        wait_for(lambda: words in (self.folder / "broker.log").read_text(), f"the broker to log '{words}'")

    def subscribe(self, count=1):
        """Returns a function that waits for the messages, as (topic, payload)."""
        command = ["mosquitto_sub", "-t", "owntracks/#", "-v", "-C", str(count), "-W", "90"]
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder)}
        subscriber = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        self.wait_for("SUBACK")

        def messages():
            parts = [line.split(" ", 1) for line in subscriber.communicate()[0].splitlines()]
            return [(topic, json.loads(payload)) for topic, payload in parts]

        return messages


@pytest.fixture
def broker(folder):
    broker = Broker(folder)
    yield broker
    if broker.process:
        broker.process.terminate()
        broker.process.wait()


def test_the_fix_arrives_at_a_subscriber(broker, serve, port, folder):
    broker.start()
    messages = broker.subscribe(2)
    regions = [f"[region {name}]\nlat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 50\n" for name in NAMES[:3]]
    (folder / "pinfix.conf").write_text("".join(regions))
    port.talk(lambda second: burst(second, hdop=0.05))
    service = serve("--on-event", f"{broker.hook} owntracks/anna/van", "--hook-events", "searching, fix")
    fix = service.wait_for("fix")
    service.press()
    topic, location = messages()[0]
    assert topic == "owntracks/anna/van"
    assert sorted(location.pop("inregions")) == sorted(NAMES[:3])
    assert location == {
        "_type": "location",
        "lat": fix["lat"],
        "lon": fix["lon"],
        "tst": int(datetime.fromisoformat(fix["time"]).timestamp()),
        "tid": "an",
        "acc": 1,
        "alt": 459,
        "vel": 0,
        "addr": fix["address"],
    }


def test_a_fix_waits_for_a_late_broker_and_is_kept_for_a_late_subscriber(broker, serve, port):
    port.talk()
    service = serve("--on-event", broker.hook, "--hook-timeout", "120")
    wait_for(lambda: "refused" in service.errors.read_text(), "the first try")
    broker.start()
    broker.wait_for("PUBACK")
    ((topic, location),) = broker.subscribe()()
    assert (topic, location["lat"]) == (f"owntracks/pinfix/{socket.gethostname()}", VADUZ[0])


@pytest.mark.parametrize(("flags", "accuracy"), [("", None), ("-a 25", 25)])
def test_motion_is_in_kilometres_an_hour_and_no_accuracy_is_invented(broker, flags, accuracy):
    broker.start()
    log = sentence("GPRMC,120000.50,A,4708.3562,N,00931.3500,E,10.0,359.7,010626,,,A")
    replay("once", "--on-event", f"{broker.hook} {flags}", log=log, env={**os.environ, "TZ": "Europe/Vaduz"})
    ((_, location),) = broker.subscribe()()
    assert [location.get(key) for key in ("vel", "cog", "tst", "acc")] == [19, 0, 1780315200, accuracy]


def test_a_wrong_password_or_a_missing_file_is_explained(broker, folder):
    broker.start()
    broker.write_options("wrong")
    assert "not authorised" in replay("once", "--on-event", broker.hook).stderr
    (folder / "mosquitto_pub").unlink()
    assert f"Cannot read {folder}/mosquitto_pub" in replay("once", "--on-event", broker.hook).stderr
