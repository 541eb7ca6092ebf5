"""The files that each release stored, and the commands that read them."""

import re
from pathlib import Path

from support import pinfix

FORMS = ["text", "json"]
JOURNALS = {"text": "text.log", "json": "json.log", "rotated": "rotated/fixes.log"}
# A house, a house with no street of its own, two interpolations, a building and a street.
TOWN_POINTS = "47.1399,9.5187\n47.1401,9.5192\n47.1408,9.5211\n47.1416,9.5211\n47.14073,9.5190\n47.1385,9.5200\n"
# A flat, a toss-up between two houses, a named house, a hut, a house within the park, the park and a numbered road.
PARK_POINTS = (
    "47.1399,9.519\n47.1399,9.51915\n47.1399,9.521\n47.1415,9.52\n47.14095,9.52\n47.1404,9.52\n47.139,9.5219\n"
)
# A house with a number, the one beside it that has none, a shed, and a building with several numbers.
GAPS_POINTS = "47.14015,9.5201\n47.14015,9.52025\n47.14015,9.51992\n47.14015,9.5206\n"
POINTS = {"park.txt": PARK_POINTS, "gaps.txt": GAPS_POINTS}
# How the files in `box` were written. With no --config, regions are kept beside the journal.
BOX_FLAGS = ["--search-at-boot", "no", "--on-event", "./hook heard", "--hook-events", "searching, fix"]
BOX_REGIONS = ["--journal", "fixes.log", "--socket", "control"]


class Release:
    """`stored` holds the files that a release wrote, and `printed` what its commands printed when they read them."""

    def __init__(self, version):
        self.version = version
        self.folder = Path(__file__).with_name(version)
        self.stored = self.folder / "stored"
        self.printed = self.folder / "printed"

    def __repr__(self):
        return self.version


FIRST, SECOND, THIRD = RELEASES = [Release("1.0.0"), Release("1.1.0"), Release("1.3.0")]


def run(folder, *arguments, **options):
    """Runs pinfix in `folder`, so that no message holds a full path, and away from this machine's own settings."""
    words = list(map(str, arguments))
    takes_settings = "--config" not in words and words[0] != "simulate"
    return pinfix(*words, *["--config", "/dev/null"] * takes_settings, **options | {"cwd": folder})


def readings():
    """The commands whose output is in `printed`, by kind and then by the output's file name.

    The kind is the stored file that they read, or "builder" for a command that needs pinfix-index.
    """
    journals, tags, settings, indexes = {}, {}, {}, {}
    for name, journal in JOURNALS.items():
        for kind in "csv", "geojson", "gpx":
            journals[f"{name}.{kind}"] = ["export", kind, journal]
        for form in FORMS:
            common = ["--output", journal, "--format", form]
            journals[f"{name}-last-as-{form}.txt"] = ["last", *common]
            tags[f"{name}-tags-as-{form}.txt"] = ["tag", "--list", *common]
    window = ["--since", "2026-06-01T12:01Z", "--until", "2026-06-01T13:02:00+01:00", "--gap", "5"]
    journals["window.csv"] = ["export", "csv", JOURNALS["rotated"], *window]
    for name in "every-key", "as-typed":
        settings[f"{name}-decode.txt"] = ["decode", "unchecked.nmea", "--config", f"{name}.conf"]
        settings[f"{name}-last.txt"] = ["last", "--config", f"{name}.conf"]
        settings[f"{name}-address.txt"] = ["address", "47.1399", "9.5187", "--config", f"{name}.conf"]
    settings["every-key-regions.txt"] = ["region", "list", "--config", "every-key.conf"]
    for form in FORMS:
        indexes[f"addresses-as-{form}.txt"] = ["address", "-", "--index", "town.pinfix", "--format", form]
    indexes["vague-address.txt"] = ["address", "47.1399", "9.5187", "--accuracy", "50", "--index", "town.pinfix"]
    indexes["park.txt"] = ["address", "-", "--accuracy", "8", "--index", "park.pinfix", "--format", "json"]
    indexes["gaps.txt"] = ["address", "-", "--index", "gaps.pinfix", "--format", "json"]
    builder = {"index.txt": ["index", "info", "town.pinfix", "--format", "json"]}
    return {"journals": journals, "tags": tags, "settings": settings, "indexes": indexes, "builder": builder}


def read(folder, name):
    """What a reading prints in a copy of `stored`. The age of a fix is left out, because it grows."""
    (command,) = [commands[name] for commands in readings().values() if name in commands]
    result = run(folder, *command, stdin=POINTS.get(name, TOWN_POINTS))
    assert result.stderr == "", f"{name}: {result.stderr}"
    printed = re.sub(r'( (min_)?age_s=|,"(min_)?age_s":)\w+', "", result.stdout)
    # A tag stores whether its fix was stale. `last` judges that anew each time.
    return re.sub(r'( stale=|,"stale":)\w+', "", printed) if command[0] == "last" else printed
