"""The manual's recipes, scripts and settings, taken from its pages. test_manual.py runs the single commands."""

import contextlib
import os
import subprocess

import pytest
from manual import BOARD_PROGRAMS, PAGES, blocks, other_steps, running
from support import BIN, ROOT, listens, pinfix, wait_for

# The programs of the guides' steps that no test runs as written, each with the reason.
NOT_RUN = {
    "adduser": "The emulated board lacks it. Its user 'member' is put in dialout by systemd-sysusers.",
    "apt": "The emulated board has no network. It gets the same files from dpkg, and the names are checked there.",
    "chronyc": "It would step the clock.",
    "poweroff": "The board's tests switch it off themselves.",
    "raspi-config": "Only Raspberry Pi OS has it.",
    "reboot": "The board's tests restart it themselves.",
    "scp": "It needs a network.",
    "scripts/package": "scripts/test-board runs it.",
    "scripts/test": "It runs this test.",
    "ssh": "It needs a network.",
    "sudoedit": "It needs a person.",
    "timedatectl": "The emulated board has no D-Bus.",
    "wget": "It needs the internet.",
}
# The other blocks of this language are systemd's, which begin with a heading.
SETTINGS = [block for page in PAGES for block in blocks(page, "ini") if not block.startswith("[")]


@contextlib.contextmanager
def terminal(line, folder):
    """Runs a line as in a terminal of its own, with `folder` for /tmp. Gives a function that reads the screen."""
    screen = folder / f"screen-{abs(hash(line))}"
    with screen.open("wb") as output, running(line.replace("/tmp/", f"{folder}/"), folder, output):
        yield screen.read_text


def saved(script, path):
    path.write_text(script.replace("/var/lib/pinfix/", f"{path.parent}/"))
    path.chmod(0o755)
    return path


def test_each_other_step_of_the_guides_runs_somewhere_or_has_a_reason_not_to():
    programs = {command[0] for step in other_steps() for command in step.commands}
    assert programs == BOARD_PROGRAMS | NOT_RUN.keys() | {"scripts/demo"}


def test_the_demo_ends_with_a_street_address():
    environment = os.environ | {"PINFIX_BIN": str(BIN)}
    result = subprocess.run([ROOT / "scripts/demo"], env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    readable, record = [line for line in result.stdout.splitlines() if "52.200" in line]
    assert "Sampleton" in readable and "±" in readable and " match=house " in record


@pytest.mark.parametrize("text", SETTINGS, ids=lambda text: text.split()[0])
def test_each_block_of_settings_is_accepted(text, folder):
    def messages(settings):
        (folder / "pinfix.conf").write_text(settings)
        return pinfix("region", "list", "--config", folder / "pinfix.conf").stderr

    assert "pinfix.conf, line" not in messages(text)
    assert "pinfix.conf, line" in messages(text + "timout = 90\n")


def test_the_first_example_of_a_hook_writes_its_line(folder):
    hook = saved(blocks("docs/hooks.md", "sh")[0], folder / "tell-me")
    log = pinfix("simulate", "static").stdout
    pinfix("once", "--replay", "-", "--on-event", hook, "--config", "/dev/null", "--board", "none", stdin=log)
    assert "fix at near Vaduz, Liechtenstein\n" in (folder / "told.txt").read_text()


def test_the_anchor_watch_that_is_tried_ashore_raises_an_alarm_and_the_example_of_a_siren_hears_it(folder):
    receiver, service, watch, tail = blocks("docs/guides/anchor-watch.md", "sh")[-1].splitlines()
    (siren,) = [script for script in blocks("docs/hooks.md", "sh") if "siren on" in script]
    (folder / "bin").symlink_to(BIN)
    (folder / "boat.conf").write_text(f"on-event = {saved(siren, folder / 'siren')}\n")
    with terminal(receiver, folder), terminal(service, folder) as messages:
        wait_for(lambda: listens(folder / "boat"), "the service")
        with terminal(f"{watch} && {tail}", folder) as screen:
            wait_for(lambda: "'anchor'" in screen() and "Tracking" in screen(), "the watch")
            wait_for(lambda: "ALARM: " in screen(), "the alarm in where.txt")
        wait_for(lambda: "siren on: " in messages(), "the siren")
