import json
import resource
import subprocess

import pytest
from journals import AWKWARD_NAMES, fix, line
from support import PINFIX, pinfix, records


@pytest.fixture
def journal(tmp_path):
    path = tmp_path / "fixes.log"
    path.write_text(fix(0, lat=1.5) + fix(60) + line(90, "searching", trigger="button"))
    return path


def command(journal):
    """With a socket of its own, so that a service on this machine hears nothing of the tests."""
    return ["tag", "--output", journal, "--socket", journal.parent / "control"]


def tag(journal, *arguments, **options):
    return pinfix(*command(journal), *arguments, **options)


def tags(journal):
    return {found["name"]: found for found in records(tag(journal, "--list", "--format", "json").stdout)}


def test_every_change_is_one_more_record(journal):
    steps = [
        (["camp", "--note", "By the river", "--category", "sleep"], "camp", {"lat": 47.13927, "accuracy_m": 4.5}),
        (["camp", "--rename", "Camp 1"], "Camp 1", {"note": "By the river", "fix_time": "2026-12-25T00:01:00Z"}),
        (["Camp 1", "--move", "-33.8568,151.2153"], "Camp 1", {"lat": -33.8568, "accuracy_m": None}),
        (["Camp 1", "--edit", "--note", ""], "Camp 1", {"lat": -33.8568, "note": None, "category": "sleep"}),
        (["Camp 1"], "Camp 1", {"lat": 47.13927, "category": "sleep"}),
    ]
    for arguments, name, expected in steps:
        before = journal.read_text()
        printed = tag(journal, *arguments).stdout
        assert journal.read_text() == before + printed
        assert printed.count("\n") == 1
        assert list(tags(journal)) == [name]
        assert {key: tags(journal)[name].get(key) for key in expected} == expected
    tag(journal, "Camp 1", "--remove")
    assert tags(journal) == {}


def test_the_address_follows_a_move_and_a_moved_tag_is_no_fix(journal):
    tag(journal, "opera")
    tag(journal, "opera", "--move", "-33.8568,151.2153")
    tag(journal, "here")
    assert tags(journal)["opera"]["address"].endswith("Australia")
    assert tags(journal)["here"]["lat"] == 47.13927


def test_awkward_names_stay_on_one_line(journal):
    for name in AWKWARD_NAMES:
        tag(journal, "--", name)
    assert list(tags(journal)) == AWKWARD_NAMES
    assert tag(journal).stdout.count("\n") == len(AWKWARD_NAMES)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["cmap", "--remove"], 65, "Did you mean 'camp'?"),
        (["camp", "--rename", "well"], 65, "already"),
        (["camp", "--move", "91,0"], 64, "--move"),
        (["camp", "--remove", "--note", "x"], 64, "--note"),
        (["--rename", "x"], 64, "needs the name"),
        ([" "], 64, "empty"),
        (["x", "--note", "n" * 2001], 64, "2000"),
    ],
)
def test_a_refused_change_writes_nothing(journal, arguments, status, words):
    tag(journal, "camp")
    tag(journal, "well")
    before = journal.read_bytes()
    assert words in tag(journal, *arguments, status=status).stderr
    assert journal.read_bytes() == before


def test_with_no_fix_there_is_nothing_to_tag(tmp_path):
    assert "no fix" in tag(tmp_path / "none.log", "camp", status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_json_journal_stays_json(journal):
    journal.write_text(fix(0, form="json", road="Städtle"))
    tag(journal, "camp")
    assert json.loads(journal.read_text().splitlines()[1])["road"] == "Städtle"


def test_tags_and_the_fix_may_be_in_a_rotated_file(journal):
    tag(journal, "old")
    journal.rename(f"{journal}.20261225T000200Z")
    tag(journal, "new")
    assert list(tags(journal)) == ["old", "new"]


def test_a_write_that_only_half_fits_is_taken_back(journal):
    before = journal.read_bytes()
    room = (len(before) + 40,) * 2
    result = tag(journal, "camp", status=74, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert "Free some space" in result.stderr
    assert journal.read_bytes() == before


def test_writers_at_once_mend_a_torn_line_once(journal):
    whole = journal.read_text()
    journal.write_text(whole + "2026-12-25T00:0")
    names = [f"tag{number}" for number in range(8)]
    writers = [subprocess.Popen([PINFIX, *command(journal), name], stdout=subprocess.DEVNULL) for name in names]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert sorted(tags(journal)) == names
    assert journal.read_text().count("\n") == whole.count("\n") + 1 + 8


def test_a_running_service_first_writes_what_it_deferred(port, serve):
    port.talk()
    service = serve("--mode", "track", "--distance-filter", "0", "--defer-time", "3600")
    first = service.wait_for_status(lambda status: "fix_time" in status)["fix_time"]
    later = service.wait_for_status(lambda status: status["fix_time"] > first)["fix_time"]
    tag(service.journal, "here", *service.common)
    assert service.wait_for("tag")["fix_time"] >= later
