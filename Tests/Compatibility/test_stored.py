"""The journals, tags, settings and indexes that each release stored open whole, and can be carried on.

The name of each test says which of the four it checks, so `-k "tags and 1.0.0"` selects one kind of one release.
"""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from card import Card
from compare import PARSERS, losses, parse_line, parse_lines
from released import BOX_FLAGS, BOX_REGIONS, FIRST, FORMS, JOURNALS, RELEASES, SECOND, THIRD, read, readings, run
from stage import ANCHOR, REGIONS, stage
from support import PINFIX, pinfix, wait_for

SAVED_AS = {"BOM and CR LF": ("utf-8-sig", "\r\n"), "CR": ("utf-8", "\r"), "UTF-16 with its mark": ("utf-16", "\r\n")}
# `status` leaves out these keys of a stored position, or gives them a meaning of its own.
NOT_IN_STATUS = {"time", "event", "clock", "reason", "took_s", "boot", "uptime_s", "state", "rewound"}
# What releases printed from a stored index, and was mended on purpose: a toss-up now has one order, and a house that
# the position is only near is named in `address` alone.
MENDED = {
    '"Main 09a or 7,': '"Main 7 or 09a,',
    r'(near Main 100,[^{]*)"match":"house"(.*)"house_number":"100",(.*)"Main 100"': r'\1"match":"street"\2\3"Main"',
}
# Release 1.0.0 had no `region` command and no index of format 2. Format 3 came with 1.3.0.
TOO_NEW_FOR = {FIRST: ["every-key-regions.txt", "park.txt", "gaps.txt"], SECOND: ["gaps.txt"]}
READINGS = [
    pytest.param(release, name, id=f"{release}-{kind}-{name}")
    for release in RELEASES
    for kind, commands in readings().items()
    for name in commands
    if name not in TOO_NEW_FOR.get(release, [])
]


def of(*releases):
    return pytest.mark.parametrize("release", releases, ids=str)


@pytest.fixture
def here(release):
    """A stage that holds a copy of the release's stored files."""
    with stage("json") as here:
        shutil.copytree(release.stored, here.folder, dirs_exist_ok=True)
        yield here


def lost_from(here, release, name):
    parse = PARSERS[Path(name).suffix]
    text = (release.printed / name).read_text()
    if name == "park.txt" and release is SECOND:
        for old, new in MENDED.items():
            text = re.sub(old, new, text)
    printed = parse(text)
    assert printed
    return losses(printed, parse(read(here.folder, name)))


def tags(here, journal):
    listed = run(here.folder, "tag", "--list", "--output", journal, "--format", "json").stdout
    return {tag["name"]: tag for tag in parse_lines(listed)}


def start_service(here, *flags):
    """Runs the service with stored settings. Its receiver is the log that they name, made long enough for a track."""
    (here.folder / "unchecked.nmea").write_text(re.sub(r"\*..\r", "", here.simulate("static", 150, "--compass")))
    here.make_hook()
    # Tests run side by side, so they must not share the stored port.
    command = [PINFIX, "run", "--output", here.journal, "--gpsd-listen", "none", *flags]
    here.keep(subprocess.Popen(command, cwd=here.folder))


@pytest.mark.parametrize(("release", "name"), READINGS)
def test_a_command_prints_the_values_that_the_release_printed(here, release, name):
    assert lost_from(here, release, name) == []


@of(*RELEASES)
@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(
    ("file", "name"),
    [("text.log", "text.geojson"), ("json.log", "json-last-as-json.txt"), ("as-typed.conf", "as-typed-decode.txt")],
)
def test_a_file_that_an_editor_has_saved_reads_the_same(here, release, file, name, saved_as):
    encoding, line_end = SAVED_AS[saved_as]
    (here.folder / file).write_text((release.stored / file).read_text(), encoding=encoding, newline=line_end)
    assert lost_from(here, release, name) == []


@of(*RELEASES)
@pytest.mark.parametrize("form", FORMS)
def test_each_position_in_the_journals_comes_back_with_every_key(here, release, form):
    lines = (release.stored / JOURNALS[form]).read_text().splitlines(keepends=True)
    positions = [line for line in lines if parse_line(line)["event"] in ("fix", "position")]
    assert positions
    for line in positions:
        here.journal.write_text(line)
        printed = run(here.folder, "last", here.journal, "--format", form).stdout
        assert losses(parse_line(line), parse_line(printed)) == []
        # `last` prints the stored record. With no service, `status` prints the place that pinfix has understood.
        place = {key: value for key, value in parse_line(line).items() if key not in NOT_IN_STATUS}
        printed = here.pinfix("status", "--format", form, status=69).stdout
        assert losses(place, parse_line(printed)) == []


@of(*RELEASES)
@pytest.mark.parametrize("form", FORMS)
def test_the_log_shows_each_problem_and_crossing_in_the_journals(here, release, form):
    shown_key = {"error": "message", "warning": "message", "enter": "region", "exit": "region", "inside": "region"}
    records = parse_lines((release.stored / JOURNALS[form]).read_text())
    values = [record[shown_key[record["event"]]] for record in records if record["event"] in shown_key]
    result = run(here.folder, "log", "--all", JOURNALS[form])
    assert values and result.stderr == ""
    assert [value for value in values if result.stdout.count(value) < values.count(value)] == []


@of(*RELEASES)
def test_a_track_in_the_journals_is_resumed_with_its_regions(here):
    here.journal = here.folder / JOURNALS["rotated"]
    known = len(here.written())
    here.receiver()
    here.serve("--output", here.journal, "--mode", "track", "--search-at-boot", "no")
    assert here.wait_for("tracking", after=known)["trigger"] == "resume"
    assert here.wait_for("position", after=known)["regions"] == "Büro"
    events = {record["event"] for record in here.written()[known:]}
    assert not events & {"inside", "enter"}, "the journal says that it was inside already"


@of(SECOND, THIRD)
def test_an_alarm_in_the_journals_is_raised_again_with_no_receiver(here):
    here.journal = here.folder / JOURNALS["rotated"]
    known = len(here.written())
    here.settings.write_text(REGIONS + ANCHOR)
    here.serve("--output", here.journal)
    alarm = here.wait_for("alarm", after=known)
    assert (alarm["code"], alarm["region"]) == ("outside", "anchor")


@of(*RELEASES)
@pytest.mark.parametrize("journal", JOURNALS)
def test_tags_can_be_changed_and_history_stays(here, release, journal):
    path = JOURNALS[journal]
    before = tags(here, path)
    run(here.folder, "tag", "Camp 1", "--rename", "Camp 2", "--output", path, "--socket", "control")
    assert (here.folder / path).read_bytes().startswith((release.stored / path).read_bytes())
    before["Camp 2"] = before.pop("Camp 1") | {"name": "Camp 2"}
    assert tags(here, path) == before


@of(*RELEASES)
def test_rotation_goes_on_from_the_stored_files_and_keeps_their_tags(here):
    journal, folder = JOURNALS["rotated"], here.folder / "rotated"
    before, old_files = tags(here, journal), set(folder.glob("fixes.log.2*Z"))
    flags = ["--output", journal, "--rotate-size", "2k", "--keep", "2", "--distance-filter", "0"]
    here.pinfix("track", *flags, "--replay", "-", stdin=here.simulate("walk", 200, "--warm"))
    new_files = set(folder.glob("fixes.log.2*Z"))
    assert len(new_files) == 2 and min(new_files) > max(old_files)
    assert tags(here, journal) == before != {}


@pytest.mark.parametrize(
    ("release", "file"),
    [(FIRST, "every-key.conf"), (FIRST, "as-typed.conf"), (SECOND, "as-typed.conf"), (THIRD, "as-typed.conf")],
    ids=str,
)
def test_the_service_obeys_stored_settings(here, file):
    def ask(command):
        result = run(here.folder, command, "--config", file, status=None)
        return result.returncode == 0 and parse_line(result.stdout)

    start_service(here, "--config", file)
    status = wait_for(lambda: ask("status"), "the service")
    assert (status["state"], status["mode"], status.get("code")) == ("idle", "track", None)
    assert ask("start")
    wait_for((here.folder / "heard.inside").exists, "the hook")
    here.wait_for("position")
    here.wait_for("heading")
    inside = here.wait_for("inside")
    region = [inside[key] for key in ("region", "region_lat", "region_lon", "region_radius_m")]
    assert region == ["Büro", "47.13990000", "9.51870000", "40"]
    assert inside["city"] == "Ayton", "the form is JSON, and the address is from the index"
    assert {path.suffix for path in here.folder.glob("heard.*")} == {".tracking", ".inside"}


@of(SECOND, THIRD)
def test_the_service_keeps_the_watch_in_stored_settings(here):
    start_service(here, "--config", "every-key.conf")
    wait_for(lambda: len(here.written("inside")) == 2, "both regions")
    watched = {record["region"]: (record["region_radius_m"], record.get("watch")) for record in here.written("inside")}
    assert watched == {"Büro": ("40", None), "mooring #2": ("32.5", True)}
    assert here.written("error") == []
    for name in "heard.inside", "summary.txt", "now.json":
        wait_for((here.folder / name).exists, name)


@of(*RELEASES)
def test_the_map_draws_stored_tags_and_the_streets_of_stored_indexes(here):
    run(here.folder, "map", JOURNALS["rotated"], "--index", "town.pinfix", "-o", "page.html")
    page = (here.folder / "page.html").read_text()
    assert [name for name in ('"Camp 1"', '"Café"', '"Main"', '"Côte Road"') if name not in page] == []


@of(THIRD)
def test_a_hook_and_the_count_of_fixes_go_on_from_the_files_beside_the_journals(here, release):
    for path in (release.stored / "box").glob("*fixes.log*"):
        shutil.copy(path, here.folder)
    here.make_hook()
    service = here.serve(*BOX_FLAGS)
    wait_for((here.folder / "heard.fix").exists, "the fix that the hook had missed")
    service.end()
    here.journal.unlink()
    here.receiver()
    here.serve(*BOX_FLAGS).press()
    assert here.wait_for("fix")["number"] == "2"


@of(THIRD)
def test_regions_that_the_service_kept_with_its_settings_are_listed(here):
    listed = pinfix("region", "list", *BOX_REGIONS, "--format", "json", cwd=here.folder / "box").stdout
    assert [(each["name"], each["radius_m"]) for each in parse_lines(listed)] == [("yard", "45")]


@of(THIRD)
def test_the_card_boots_with_stored_settings(here):
    card = Card(here.folder)
    (card.drive / "my-hook.sh").write_text("#!/bin/sh\n")
    assert card.boot(*(here.folder / "card.conf").read_text().splitlines()) == []
    assert "pinfix-web.socket" in card.wanted
    assert (card.run / "pinfix-card/web-password").read_text().strip() == "open # sesame"
