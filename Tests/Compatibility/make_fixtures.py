"""Fills the release's folder from the programs in PINFIX_BIN. scripts/make-fixtures runs it."""

import re
import shutil

from released import FORMS, PRINTED, RELEASE, STORED, read, readings, run
from scenes import REGIONS, SCENES, stage
from support import ROOT, pinfix, wait_for

# Every key, with a value that is not its default where one is safe to run with.
SETTINGS = {
    "device": "gps",
    "baud": "38400",
    "replay": "unchecked.nmea",
    "no-checksum": "yes",
    "standby": "mtk",
    "mode": "track",
    "search-at-boot": "no",
    "accuracy": "25",
    "uere": "2.5",
    "timeout": "90",
    "cold-start": "120",
    "distance-filter": "20",
    "track-accuracy": "80",
    "interval": "600",
    "significant-distance": "1500",
    "activity": "cycling",
    "auto-pause": "no",
    "defer-distance": "100",
    "defer-time": "30",
    "heading-filter": "45",
    "declination": "-3.5",
    "output": "text.log",
    "format": "json",
    "rotate-size": "16MB",
    "keep": "3",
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
    "power-line": "21",
    "power-active-low": "yes",
    "on-event": "./hook heard",
    "hook-events": "inside, tracking",
    "hook-timeout": "60",
}
# The same meaning, in the other spellings that the manual allows.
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

[region Büro]
LAT: 47.1399
lon = 9.5187   # a comment
radius = 0.04 km
output = text.log
\tformat = JSON
index = town.pinfix
socket = control
on-event = ./hook heard
hook-events = inside, tracking
"""


def make_settings():
    template = pinfix("generate", "conf").stdout.partition("#[region")[0]
    text = re.sub(r"(?m)^#([a-z-]+) =.*", lambda line: f"{line[1]} = {SETTINGS[line[1]]}", template)
    (STORED / "every-key.conf").write_text(text + REGIONS)
    (STORED / "as-typed.conf").write_text(AS_TYPED)
    with stage("text") as here:
        log = here.simulate("static", 3, "--warm", "--compass")
    (STORED / "unchecked.nmea").write_text(re.sub(r"\*..\r", "", log))


def play_scenes():
    for form in FORMS:
        journal = b""
        for play in SCENES.values():
            with stage(form) as here:
                play(here)
                journal += here.journal.read_bytes() if here.journal.exists() else b""
        (STORED / f"{form}.log").write_bytes(journal)


def make_rotated_journal():
    """Tags, a change of form, and enough rotations that `keep` deletes the tags' file. The track is left running."""
    with stage("text") as here:
        SCENES["tags"](here)
        (here.folder / "walk.nmea").write_text(here.simulate("walk", 130, "--warm", "--course", "90"))
        rotating = [*here.common, "--rotate-size", "2k", "--keep", "2"]
        run(here.folder, "track", *rotating, "--replay", "walk.nmea", "--distance-filter", "12")
        here.receiver()
        service = here.serve(*rotating, "--format", "json", "--mode", "track")
        wait_for(lambda: any("boot" in record for record in here.written("position")), "a live position")
        service.end()
        assert any("action=keep" in path.read_text() for path in here.folder.glob("fixes.log*"))
        (STORED / "rotated").mkdir()
        for path in here.folder.glob("fixes.log*"):
            shutil.copyfile(path, STORED / "rotated" / path.name)


def main():
    assert pinfix("--version").stdout == f"pinfix {RELEASE.name}\n", "these are not the release's programs"
    shutil.rmtree(RELEASE, ignore_errors=True)
    STORED.mkdir(parents=True)
    PRINTED.mkdir()
    pinfix("index", "build", "all-layers.osm", "-o", STORED / "town.pinfix", cwd=ROOT / "Tests/Fuzz/seeds")
    make_settings()
    play_scenes()
    make_rotated_journal()
    for name in readings():
        (PRINTED / name).write_text(read(STORED, name))


if __name__ == "__main__":
    main()
