"""The release's commands, flags, exit statuses, records, hook variables and socket requests still work."""

import json

import pytest
from compare import outline_losses
from released import RELEASE, STORED, options, run
from scenes import SCENES, stage
from support import pinfix

FLAGS = json.loads((RELEASE / "flags.json").read_text())
SURFACE = json.loads((RELEASE / "surface.json").read_text())
SETTINGS = {flag: value for flag, value in FLAGS["run"].items() if value}


def spellings(flags):
    for names, value in flags.items():
        for name in names.split():
            if not value or value.startswith("["):
                yield [name]
            if value:
                yield [f"{name}=yes"] if name.startswith("--") else [name, "yes"]


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_takes_its_released_flags(command):
    """After --help the flags are parsed, but nothing is run."""
    start = [*command.split(), "--help"]
    pinfix(*start, "--no-such-flag", status=64)
    for words in spellings(FLAGS[command]):
        pinfix(*start, *words)
    pinfix(*start, *(word for words in spellings(SETTINGS) for word in words))
    listed = options(command)
    assert [names for names in FLAGS[command] if " " in names and names not in listed] == [], "letters keep their flags"


def test_a_setting_takes_its_released_words():
    words = {flag: value.strip("[]").split("|") for flag, value in SETTINGS.items() if "|" in value}
    for flag in "--device", "--baud", "--board", "--gpio-chip":
        words[flag] = ["auto"]
    words |= {"--led": ["auto", "activity", "none"], "--button": ["auto", "none"], "--keep": ["all"]}
    words |= {"--heading-filter": ["none"], "--declination": ["none"], "--hook-events": ["all", *released_events()]}
    last = ["last", STORED / "text.log"]
    given = [f"{flag}={word}" for flag in words for word in words[flag]]
    assert [flag for flag in given if run(STORED, *last, flag, status=None).returncode != 0] == []
    run(STORED, *last, "--mode=no-such-mode", status=64)


def released_events():
    return {line.split()[1] for line in (STORED / "text.log").read_text().splitlines()}


@pytest.mark.parametrize("name", SURFACE)
def test_a_scene_plays_as_it_did(name):
    scene, form = name.split(" in ")
    with stage(form) as here:
        SCENES[scene](here)
    released = SURFACE[name]
    assert {label: here.statuses[label] for label in released["statuses"]} == released["statuses"]
    lost = {label: outline_losses(kinds, here.records[label]) for label, kinds in released["records"].items()}
    assert {label: found for label, found in lost.items() if found} == {}
