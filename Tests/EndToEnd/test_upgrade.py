"""Files in the encodings that the first release guessed: an upgrade converts the service's, and others get advice."""

import fcntl
import json
import os
import subprocess

import pytest
from live import VADUZ, burst
from support import BIN, ROOT, pinfix, records

SETTINGS = f"uere = 2.5\nformat = json\noutput = /daten/büro.log\n[region Büro]\nlat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 100\n"  # noqa: E501
TAG = '2026-12-25T08:14:03Z tag action=add name="%s" lat=47.13927000 lon=9.52250000\n'
JOURNAL = "2026-12-25T08:13:21Z searching\n" + TAG % "Hütte €" + '08:14:04Z fix lat=1 lon=2 address="Städtle"\n'
GUESSED = pytest.mark.parametrize("encoding", ["WINDOWS-1252", "UTF-16LE", "UTF-16BE"])


def save(path, text, encoding):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def region_of_a_fix(config):
    fix = json.loads(pinfix("once", "--config", config, "--replay", "-", "--warm-up=0", stdin=burst(0)).stdout)
    return fix["accuracy_m"], fix["regions"]


def tag_names(journal):
    return [tag["name"] for tag in records(pinfix("tag", "--output", journal, "--format", "json").stdout)]


@GUESSED
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_an_upgrade_converts_settings_and_journals_once_and_keeps_copies(tmp_path, encoding, line_end):
    texts = {
        tmp_path / "etc/pinfix/pinfix.conf": SETTINGS,
        tmp_path / "etc/pinfix/boards/mine.board": "title = Büro\n",
        tmp_path / "daten/büro.log.20260101T000000Z": TAG % "Brücke",
        tmp_path / "daten/büro.log": JOURNAL,
    }
    for path, text in texts.items():
        save(path, text.replace("\n", line_end), encoding).chmod(0o640)
    before = {path: path.read_bytes() for path in texts}
    assert pinfix("upgrade", "--root", tmp_path).stderr.count("Converted") == 4
    for path, text in texts.items():
        assert path.read_text() == text and path.stat().st_mode & 0o777 == 0o640
        assert path.with_name(path.name + ".before-utf8").read_bytes() == before[path]
    assert region_of_a_fix(tmp_path / "etc/pinfix/pinfix.conf") == (2.5, "Büro")
    assert tag_names(tmp_path / "daten/büro.log") == ["Brücke", "Hütte €"]
    assert pinfix("upgrade", "--root", tmp_path).stderr == ""


def test_an_upgrade_keeps_what_was_utf8_beside_what_was_not(tmp_path):
    journal = save(tmp_path / "var/lib/pinfix/fixes.log", TAG % 'Städtle" note="caf@', "utf-8-sig")
    journal.write_bytes(journal.read_bytes().replace(b"@", b"\xe9"))
    config = save(tmp_path / "etc/pinfix/pinfix.conf", "# B@ro\n", "utf-8-sig")
    config.write_bytes(config.read_bytes().replace(b"@", b"\xfc"))
    pinfix("upgrade", "--root", tmp_path)
    assert journal.read_text("utf-8-sig") == TAG % 'Städtle" note="café'
    assert config.read_text("utf-8-sig") == "# Büro\n"


def test_an_upgrade_follows_no_link_among_the_journals_and_outwaits_no_reader(tmp_path):
    journal = save(tmp_path / "var/lib/pinfix/fixes.log", JOURNAL, "cp1252")
    other = save(tmp_path / "other", "Büro", "cp1252")
    journal.with_name("fixes.log.20260101T000000Z").symlink_to(other)
    with journal.open() as reader:
        fcntl.flock(reader, fcntl.LOCK_SH)
        pinfix("upgrade", "--root", tmp_path)
    assert (journal.read_text(), other.read_text("cp1252")) == (JOURNAL, "Büro")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_upgrade_leaves_what_needs_no_guess(tmp_path, encoding):
    save(tmp_path / "etc/pinfix/pinfix.conf", SETTINGS, encoding)
    save(tmp_path / "daten/büro.log", JOURNAL, encoding)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    pinfix("upgrade", "--root", tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize("flags", [[], ["--close-regions"]])
def test_an_upgrade_closes_each_settings_file_that_holds_a_region(tmp_path, flags):
    folder = tmp_path / "etc/pinfix"
    closed = [
        save(folder / "pinfix.conf", SETTINGS, "cp1252"),
        save(folder / "pinfix.conf.before-utf8", SETTINGS, "utf-16-be"),
        save(folder / "pinfix.conf~", "[region broken\nLatitude: 47.1\n", "utf-16"),
        save(folder / ".pinfix.conf.812.part", SETTINGS, "utf-8"),
    ]
    plain = save(folder / "pinfix.conf.orig", "mode = track\n#[region home]\n#lat = 47.1393\n", "utf-8")
    (tmp_path / "etc/group").write_text("dialout:x:77:\n")
    for path in [*closed, plain]:
        path.chmod(0o644)
    assert pinfix("upgrade", "--root", tmp_path, *flags).stderr.count("holds regions") == 4
    assert [path for path in folder.iterdir() if path.stat().st_mode & 0o777 != 0o640] == [plain]
    assert closed[-1].exists() == bool(flags), "rewriting the file removes the drafts that a kill left"
    assert os.getuid() != 0 or {path.stat().st_gid for path in closed if path.exists()} == {77}
    assert pinfix("upgrade", "--root", tmp_path, *flags).stderr == ""


@pytest.mark.parametrize(("installed", "converts"), [("1.0.0", True), ("1.1.0", False)])
def test_the_installer_converts_when_it_replaces_the_first_release(tmp_path, installed, converts):
    config = save(tmp_path / "etc/pinfix/pinfix.conf", SETTINGS, "cp1252")
    save(tmp_path / "usr/local/bin/pinfix", f"#!/bin/sh\necho pinfix {installed}\n", "ascii").chmod(0o755)
    install = [ROOT / "scripts/install", "--destdir", tmp_path]
    subprocess.run(install, env={**os.environ, "PINFIX_BIN": str(BIN)}, check=True, capture_output=True)
    assert config.read_bytes() == SETTINGS.encode("utf-8" if converts else "cp1252")
    assert config.stat().st_mode & 0o007 == 0, "it holds a region"


@GUESSED
def test_settings_elsewhere_are_refused_with_the_line_and_the_next_step(tmp_path, encoding):
    config = save(tmp_path / "my conf", SETTINGS, encoding)
    message = pinfix("once", "--config", config, status=78).stderr
    line = 3 if encoding == "WINDOWS-1252" else 1
    assert f"line {line}: The line is not UTF-8. Save the file as UTF-8." in message


@GUESSED
@pytest.mark.parametrize("command", [("export", "csv"), ("last",), ("tag", "--output")])
def test_a_journal_elsewhere_has_its_first_such_line_named(tmp_path, encoding, command):
    journal = save(tmp_path / "fixes.log", JOURNAL, encoding)
    result = pinfix(*command, journal, status=0 if encoding == "WINDOWS-1252" else None)
    line = 2 if encoding == "WINDOWS-1252" else 1
    assert f"Line {line} of {journal} is not UTF-8. Save the file as UTF-8." in result.stderr


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE"])
def test_a_log_with_no_mark_is_refused(tmp_path, encoding):
    log = save(tmp_path / "walk.nmea", burst(0).decode(), encoding)
    assert "save it as UTF-8" in pinfix("decode", log, status=65).stderr


def test_a_batch_of_positions_names_the_line_and_answers_the_rest():
    result = pinfix("address", "-", stdin="47.1391,9.5225\r47.1391°N 9.5225°E".encode("cp1252"), status=65)
    assert "Vaduz" in result.stdout.splitlines()[0]
    assert "Line 2: The line is not UTF-8. Save the file as UTF-8." in result.stderr
