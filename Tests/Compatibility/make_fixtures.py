"""Makes the folder for the release whose programs are in PINFIX_BIN. scripts/make-fixtures runs it."""

import contextlib
import re
import shutil
import sys

import scenes
from compare import parse_lines
from released import BOX_FLAGS, BOX_REGIONS, FORMS, Release, read, readings, run
from stage import ANCHOR, HOUSE, REGIONS, stage
from support import ROOT, pinfix

RELEASE = Release(pinfix("--version").stdout.split()[1])
STORED = RELEASE.stored
INDEXES = {
    "town.pinfix": "all-layers.osm",
    "park.pinfix": "new-in-format-2.osm",
    "gaps.pinfix": "unnumbered-buildings.osm",
}
# Every key, each with a value that is not its default.
SETTINGS = {
    "device": "gps",
    "baud": "38400",
    "replay": "unchecked.nmea",
    "no-checksum": "yes",
    "standby": "mtk",
    "start-command": "AT+QGPS=1",
    "start-port": "modem",
    "mode": "track",
    "search-at-boot": "no",
    "accuracy": "25",
    "uere": "2.5",
    "timeout": "90",
    "cold-start": "120",
    "warm-up": "15",
    "distance-filter": "20",
    "track-accuracy": "80",
    "interval": "600",
    "significant-distance": "1500",
    "activity": "cycling",
    "auto-pause": "no",
    "heartbeat": "45",
    "defer-distance": "100",
    "defer-time": "30",
    "heading-filter": "45",
    "declination": "-3.5",
    "snooze": "120",
    "output": "text.log",
    "format": "json",
    "units": "nautical",
    "rotate-size": "16MB",
    "keep": "3",
    "readable": "summary.txt",
    "latest": "now.json",
    "index": "town.pinfix",
    "socket": "control",
    "board": "none",
    "gpio-chip": "absent",
    "led": "5",
    "led-searching": "6",
    "led-done": "13",
    "led-error": "19",
    "led-active-low": "yes",
    "button": "26",
    "button-active-low": "no",
    "buzzer": "22",
    "buzzer-active-low": "yes",
    "power-line": "21",
    "power-active-low": "yes",
    "on-event": "./hook heard",
    "hook-events": "inside, tracking",
    "hook-timeout": "60",
    "gpsd-listen": "localhost:2948",
    "chrony-socket": "chrony.sock",
}
# Much the same settings, in the other spellings that the manual allows.
AS_TYPED = """\
; typed by hand
  Device: gps
BAUD=38400
replay = "unchecked.nmea"   # in quotes
No_Checksum = YES
mode = once
mode : Track ; the last one wins
search_at_boot = no
uere = 2,5 m
timeout = 90 s
interval = 10 min
defer-time = 2 h
significant-distance = 1.5 km
declination = 3.5 W
rotate-size = 16 MB
heading-filter = 45
led-done =
board = none
Warm_Up = 0.25 min
heartbeat = off
readable = none

[region Büro]
LAT: 47.1399
lon = 9.5187   # a comment
radius = 0.04 km
Watch: No
output = text.log
\tformat = JSON
index = town.pinfix
socket = control
on-event = ./hook heard
hook-events = inside, tracking
"""


@contextlib.contextmanager
def stage_with_indexes(form):
    with stage(form) as here:
        for name in INDEXES:
            shutil.copy(STORED / name, here.folder)
        yield here


def make_settings():
    template = pinfix("generate", "conf").stdout.partition("#[region")[0]
    text = re.sub(r"(?m)^#([a-z-]+) =.*", lambda line: f"{line[1]} = {SETTINGS[line[1]]}", template)
    (STORED / "every-key.conf").write_text(text + REGIONS)
    # The status is 69 because no service runs to keep the watch. The file is changed all the same.
    mooring = ["mooring #2", HOUSE, "--radius", "32.5", "--watch"]
    run(STORED, "region", "add", *mooring, "--config", "every-key.conf", status=69)
    (STORED / "as-typed.conf").write_text(AS_TYPED)
    with stage("text") as here:
        log = here.simulate("static", 3, "--warm", "--compass")
    (STORED / "unchecked.nmea").write_text(re.sub(r"\*..\r", "", log))


def make_journal(form):
    with (STORED / f"{form}.log").open("wb") as journal:
        for play in scenes.SCENES:
            with stage_with_indexes(form) as here:
                play(here)
                journal.write(here.journal.read_bytes())


def make_rotated_journal():
    """It has tags, a change of form, and so many rotations that `keep` has deleted the file in which the tags began.

    It ends as a power cut would leave it: with a track running, and the watch `anchor` in alarm.
    """
    with stage_with_indexes("text") as here:
        scenes.tags(here)
        rotating = ["--rotate-size", "2k", "--keep", "2"]
        walk = here.simulate("walk", 130, "--warm", "--course", "90")
        here.pinfix("track", *rotating, "--replay", "-", "--distance-filter", "12", stdin=walk)
        here.settings.write_text(REGIONS + ANCHOR)
        here.receiver()
        service = here.serve(*rotating, "--format", "json", "--mode", "track")
        here.wait_for("alarm")
        service.end()
        assert any(re.search("action.{1,3}keep", path.read_text()) for path in here.folder.glob("fixes.log*"))
        (STORED / "rotated").mkdir()
        for path in here.folder.glob("fixes.log*"):
            shutil.copyfile(path, STORED / "rotated" / path.name)


def make_box():
    """The files beside a journal: a hook's place with records that it has yet to get, the fixes' count, and regions."""
    with stage_with_indexes("text") as here:
        here.make_hook("exit 75")
        here.receiver()
        service = here.serve(*BOX_FLAGS)
        service.press()
        here.wait_for("fix")
        here.wait_for("warning")
        service.end()
        (STORED / "box").mkdir()
        for path in [here.journal, *here.folder.glob(".fixes.log.*")]:
            shutil.copyfile(path, STORED / "box" / path.name)
    pinfix("region", "add", "yard", HOUSE, "--radius", "45", *BOX_REGIONS, cwd=STORED / "box")


def make_card_settings():
    """Every example in the card's file, with the passwords that it leaves empty."""
    text = re.sub(r"(?m)^#(?=[\w\[])", "", pinfix("generate", "card-conf").stdout)
    text = re.sub(r"(?m)^([a-z]+-password =)", r"\1 open # sesame", text)
    (STORED / "card.conf").write_bytes(text.replace("hotspot-country =", "hotspot-country = LI").encode())


def names_that_are_missing():
    """The events and keys in the tables of docs/journal.md that the stored JSON journal does not have."""
    manual = (ROOT / "docs/journal.md").read_text()
    tables = manual[manual.index("## Events") : manual.index("## Tags")]
    documented = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|[^|]*", tables)))
    records = parse_lines((STORED / "json.log").read_text())
    stored = {record["event"] for record in records} | {key for record in records for key in record}
    return sorted(set(documented) - stored)


def main():
    if RELEASE.folder.exists():
        sys.exit(f"{RELEASE.folder} exists. Delete it first if you mean to make it again.")
    STORED.mkdir(parents=True)
    RELEASE.printed.mkdir()
    for name, source in INDEXES.items():
        pinfix("index", "build", source, "-o", STORED / name, cwd=ROOT / "Tests/Fuzz/seeds")
    make_settings()
    for form in FORMS:
        make_journal(form)
    make_rotated_journal()
    make_box()
    make_card_settings()
    for commands in readings().values():
        for name in commands:
            (RELEASE.printed / name).write_text(read(STORED, name))
    if missing := names_that_are_missing():
        print(f"No scene wrote {', '.join(missing)}. Add one to scenes.py if the release can write them.")


if __name__ == "__main__":
    main()
