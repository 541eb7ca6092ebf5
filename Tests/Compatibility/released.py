"""The release's files, and the commands that read them."""

import re
from pathlib import Path

from support import pinfix

RELEASE = Path(__file__).with_name("1.0.0")
STORED, PRINTED = RELEASE / "stored", RELEASE / "printed"
FORMS = ["text", "json"]
JOURNALS = {"text": "text.log", "json": "json.log", "rotated": "rotated/fixes.log"}
# A house, one with no street of its own, two interpolations, a building and a street.
POINTS = "47.1399,9.5187\n47.1401,9.5192\n47.1408,9.5211\n47.1416,9.5211\n47.14073,9.5190\n47.1385,9.5200\n"


def run(folder, *arguments, **options):
    """Runs pinfix in `folder`, so that no message holds a full path, and away from this machine's own settings."""
    words = list(map(str, arguments))
    takes_settings = "--config" not in words and words[0] not in ("simulate", "export")
    return pinfix(*words, *["--config", "/dev/null"] * takes_settings, **options | {"cwd": folder})


def readings():
    """The commands whose output is in `printed`, by file name. Each runs in a copy of `stored`."""
    table = {}
    for name, journal in JOURNALS.items():
        for kind in "csv", "geojson", "gpx":
            table[f"{name}.{kind}"] = ["export", kind, journal]
        for form in FORMS:
            common = ["--output", journal, "--format", form]
            table[f"{name}-tags-as-{form}.txt"] = ["tag", "--list", *common]
            table[f"{name}-last-as-{form}.txt"] = ["last", *common]
    window = ["--since", "2026-06-01T12:01", "--until", "2026-06-01T13:02:00+01:00", "--gap", "5"]
    table["window.csv"] = ["export", "csv", JOURNALS["rotated"], *window]
    for form in FORMS:
        table[f"addresses-as-{form}.txt"] = ["address", "-", "--index", "town.pinfix", "--format", form]
    table["vague-address.txt"] = ["address", "47.1399", "9.5187", "--accuracy", "50", "--index", "town.pinfix"]
    table["index.txt"] = ["index", "info", "town.pinfix", "--format", "json"]
    for name in "every-key", "as-typed":
        table[f"{name}-decode.txt"] = ["decode", "unchecked.nmea", "--config", f"{name}.conf"]
        table[f"{name}-last.txt"] = ["last", "--config", f"{name}.conf"]
        table[f"{name}-address.txt"] = ["address", "47.1399", "9.5187", "--config", f"{name}.conf"]
    return table


def read(folder, name):
    """What a reading prints, less the age of a fix, which grows."""
    result = run(folder, *readings()[name], stdin=POINTS)
    assert result.stderr == "", f"{name}: {result.stderr}"
    return re.sub(r'( (age_s|stale)=|,"(age_s|stale)":)\w+', "", result.stdout)
