"""Every pinfix command line in the README, the manual and the help texts is accepted, and runs if it safely can.

A line runs in a scratch folder, with its own settings, journal, receiver and service. Each absolute path in the line is
moved into that folder, `setup` and `upgrade` work on a card in it, and `set-clock` only does a dry run.
"""

import contextlib
import re
import shlex
from datetime import UTC, datetime, timedelta

import pytest
from manual import SEPARATORS, Example, examples, running
from support import PINFIX, ROOT, listens, pinfix, wait_for

EXAMPLES = examples()
HARMLESS_PROGRAMS = {"pinfix", "cat", "grep", "head", "tail", "touch"}
UNSAFE = re.compile(
    r"""
      --(gpio|led|button|buzzer|power-line|board(?!\ none))     # It could drive a pin.
    | --(gpsd-listen|chrony-socket|start-port) | ://     # It could reach a socket or a port outside the folder.
    | --root | --(config|socket|device)= | [$~*] | \.\./   # It could reach a file outside the folder.
    | --on-event(?!\ \./)                                # It would run a program of this machine.
    | pinfix\ -\S+\ \S                                   # A flag before the command would hide the command.
    """,
    re.VERBOSE,
)
# Whatever file a line gives to these flags is replaced by the scratch folder's own.
OWN_FILES = {"--config": "pinfix.conf", "--socket": "control", "--device": "gps"}
ADDED_FLAGS = {
    "setup": ["--root", "card", "--board", "pi-4", "--yes"],
    "upgrade": ["--root", "card"],
    "set-clock": ["--dry-run"],
}
NEED_SERVICE = {"start", "stop", "silence", "status", "region", "doctor"}
NEED_RECEIVER = NEED_SERVICE | {"run", "once", "track", "set-clock"}
SETTINGS = """
device = gps
baud = 9600
board = none
output = var/lib/pinfix/fixes.log
index = var/lib/pinfix/maps
socket = control
warm-up = 0
[region home]
lat = 47.14
lon = 9.52
radius = 100
[region anchor]
lat = 47.14
lon = 9.52
radius = 30
"""
# One house in Vaduz and one in Zurich.
MAP = """<?xml version="1.0" encoding="UTF-8"?><osm version="0.6">
<node id="1" lat="47.1393" lon="9.5225"><tag k="addr:housenumber" v="1"/><tag k="addr:street" v="Main"/></node>
<node id="2" lat="47.3769" lon="8.5417"><tag k="addr:housenumber" v="2"/><tag k="addr:street" v="Quay"/></node>
</osm>"""
UNITS = [*ROOT.glob("packaging/*.service"), *ROOT.glob("packaging/*.socket")]
# A Raspberry Pi's card with pinfix and chrony installed.
CARD = {
    "boot/firmware/config.txt": "[all]\n",
    "boot/firmware/cmdline.txt": "console=serial0,115200 root=/dev/mmcblk0p2\n",
    "usr/sbin/chronyd": "",
    "etc/chrony/chrony.conf": "confdir /etc/chrony/conf.d\n",
    "etc/chrony/conf.d/README": "",
    **{f"usr/lib/systemd/system/{unit.name}": unit.read_text() for unit in UNITS},
}
# It gives each command the scratch settings in place of this machine's. `setup` and `upgrade` read those of the card.
WRAPPER = f"""#!/bin/bash
case $1:$# in
setup:* | upgrade:* | -* | index:1) exec "{PINFIX}" "$@" ;;
index:*) exec "{PINFIX}" "$1" "$2" --config pinfix.conf "${{@:3}}" ;;
*) exec "{PINFIX}" "$1" --config pinfix.conf "${{@:2}}" ;;
esac
"""


def with_flags(call, *flags):
    """Puts flags right after the name of the command, which is two words for `index build` and `index info`."""
    length = 2 if call[0] == "index" and call[1:] else 1
    return [*call[:length], *flags, *call[length:]]


def can_run(example):
    has_placeholder = any(re.fullmatch(r"[A-Z][A-Z,:]+|\[.*|.*(\.\.\.|…)", word) for word in example.words)
    programs = {command[0] for command in example.commands}
    return programs <= HARMLESS_PROGRAMS and not has_placeholder and not UNSAFE.search(" ".join(example.words))


def is_endless(call):
    name = call[0]
    if name == "simulate":
        return "--link" in call or "--pty" in call
    if name == "track":
        return "--replay" not in call
    return name == "run" or "--follow" in call or (name == "status" and "--watch" in call)


def script(example):
    """The line for bash, with every path in it made relative to the scratch folder."""
    words = [word for word in example.words if word != "&"]
    parts = []
    for before, word in zip(["", *words], words, strict=False):
        if before in OWN_FILES and word != "-":
            word = OWN_FILES[before]
        if word in SEPARATORS or word in ("<", ">", ">>"):
            parts.append(word)
        else:
            parts.append(shlex.quote(re.sub(r"^(--[a-z-]+=|-[a-z])?/+", r"\1", word)))
        if before == "pinfix" and not word.startswith("-"):
            parts += ADDED_FLAGS.get(word, [])
    return " ".join(parts)


def furnish(folder, example):
    """Makes the files that a user of this line would have."""
    for name in "var/lib/pinfix/maps", "media/stick", "tmp", "bin":
        (folder / name).mkdir(parents=True)
    (folder / "pinfix.conf").write_text(SETTINGS)
    for name, text in CARD.items():
        (folder / "card" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "card" / name).write_text(text)
    (folder / "bin/pinfix").write_text(WRAPPER)
    (folder / "bin/pinfix").chmod(0o755)

    start = datetime.now(UTC) - timedelta(minutes=3)
    log = pinfix("simulate", "drive", "--warm", "--duration", "120", "--start", f"{start:%Y-%m-%dT%H:%M:%SZ}").stdout
    journal = ["--config", "pinfix.conf", "--output", "var/lib/pinfix/fixes.log"]
    pinfix("track", *journal, "--replay", "-", stdin=log, cwd=folder)
    pinfix("tag", *journal, "camp", cwd=folder)
    contents = {r".*\.nmea": log, r".*\.csv": "lat,lon\n47.14,9.52\n", r".*\.osm.*": MAP, r"\./.*": "#!/bin/sh\n"}
    for word in example.words:
        for pattern, content in contents.items():
            if re.fullmatch(pattern, word):
                path = folder / word.lstrip("/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content)
                path.chmod(0o755)
    if any(call[:2] == ["index", "info"] for call in example.calls):
        pinfix("index", "build", ROOT / "docs/examples/sampleton.osm", "--config", "pinfix.conf", cwd=folder)


def run_example(example, folder):
    """Returns the exit status and the output. The status of an endless command is 0 once it has begun its work."""
    furnish(folder, example)
    names = {call[0] for call in example.calls}
    printed = folder / "printed"
    with contextlib.ExitStack() as stack, printed.open("wb") as output:
        if names & NEED_RECEIVER:
            stack.enter_context(running("pinfix simulate static --warm --rate 5 --link gps", folder))
            wait_for((folder / "gps").exists, "the receiver")
        if names & NEED_SERVICE:
            stack.enter_context(running("pinfix run", folder))
            wait_for(lambda: listens(folder / "control"), "the service")
        process = stack.enter_context(running(script(example), folder, output))

        def has_begun():
            if "run" in names:
                return (folder / "control").exists()
            # Messages begin with the program's name, and results do not.
            return re.search(r"^(?!pinfix: ).", printed.read_text(errors="replace"), re.MULTILINE)

        endless = any(map(is_endless, example.calls))
        wait_for(lambda: process.poll() is not None or (endless and has_begun()), str(example))
        return process.poll() or 0, printed.read_text(errors="replace")


def test_the_examples_are_found_and_most_of_them_run():
    lines = [example.line for example in EXAMPLES]
    assert "pinfix address -33.86 151.21" in lines, "from a help text"
    assert "pinfix tag --list" in lines, "from a sentence of the manual"
    assert sum(map(can_run, EXAMPLES)) > 0.8 * len(EXAMPLES) > 50


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_the_command_and_its_flags_are_accepted(example):
    for call in example.calls:
        # With --help nothing is run. The last word is for a sentence that names a flag without its value.
        pinfix(*with_flags(call, "--help"), "yes")


@pytest.mark.parametrize("example", list(filter(can_run, EXAMPLES)), ids=str)
def test_the_line_runs(example, folder):
    status, printed = run_example(example, folder)
    is_only_named = example.is_inline and re.search("Usage: pinfix|needs a value", printed)
    assert status == (64 if is_only_named else 0), printed


@pytest.mark.parametrize("line", ["pinfix tag --rename", "pinfix simulate fly | tail -n 1", "pinfix log --follow -x"])
def test_a_wrong_line_would_be_noticed(line, folder):
    assert run_example(Example(line, is_inline=False), folder)[0] == 64
