"""Help, usage errors, settings files and the generated documents."""

import json
import re
import subprocess

import pytest
from live import VADUZ, burst
from support import ROOT, pinfix

COMMANDS = "run once track start stop status last tag address index decode simulate export map doctor setup".split()  # noqa: SIM905
SETTINGS = f"uere = 2.5\nformat = json\n\n[region Büro]\nlat = {VADUZ[0]}\nlon = {VADUZ[1]}\nradius = 100\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_help(command):
    assert f"\n  {command} " in pinfix("--help").stdout
    assert pinfix(command, "--help").stdout.startswith(f"Usage: pinfix {command}")


def test_version():
    assert re.fullmatch(r"pinfix \d+\.\d+\.\d+\n", pinfix("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 64, "Name a command"),
        (["stauts"], 64, "Did you mean 'status'?"),
        (["once", "--timout", "3"], 64, "Did you mean '--timeout'?"),
        (["once", "--timeout"], 64, "needs a value"),
        (["once", "--timeout", "soon"], 64, "--timeout takes seconds"),
        (["once", "--timeout", "1e400"], 64, "--timeout takes seconds"),
        (["once", "extra"], 64, "'extra' is not expected"),
        (["once", "--config", "/no/such/file"], 78, "/no/such/file"),
        (["once", "--config", "/dev/zero"], 78, "too large"),
        (["once", "--replay", "/no/such/log"], 66, "/no/such/log"),
        (["once", "--replay", "/dev/null"], 65, "is empty"),
        (["last", "--output", "/no/such/journal"], 66, "no journal"),
        (["stop", "--socket", "/no/such/socket"], 69, "not running"),
    ],
)
def test_mistakes_are_explained(arguments, status, message):
    assert message in pinfix(*arguments, status=status).stderr


@pytest.mark.parametrize(
    "saved",
    [
        SETTINGS.encode(),
        SETTINGS.replace("\n", "\r\n").encode("utf-8-sig"),
        SETTINGS.replace("\n", "\r").encode(),
        SETTINGS.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + SETTINGS).encode("utf-16-be"),
        SETTINGS.replace("uere = 2.5", '\t UERE="2,5 m"  # measured').replace("json", "“JSON”").rstrip().encode(),
    ],
    ids=["clean", "BOM and CRLF", "CR", "UTF-16", "UTF-16 big-endian", "typed"],
)
def test_settings_as_people_save_them(tmp_path, saved):
    (tmp_path / "conf").write_bytes(saved)
    fix = json.loads(
        pinfix("once", "--config", tmp_path / "conf", "--replay", "-", "--warm-up=0", stdin=burst(0)).stdout
    )
    assert (fix["accuracy_m"], fix["regions"]) == (2.5, "Büro")


def test_an_empty_flag_clears_the_files_replay(tmp_path, port):
    (tmp_path / "conf").write_text(f"replay = /no/such/log\ndevice = {port.path}\n")
    port.talk()
    assert " fix " in pinfix("once", "--config", tmp_path / "conf", "--replay", "").stdout


def test_a_hook_whose_every_word_is_quoted_gets_its_arguments(tmp_path):
    (tmp_path / "my hooks").mkdir()
    hook = tmp_path / "my hooks/say"
    hook.write_text('#!/bin/sh\nprintf "<%s>" "$@"\n')
    hook.chmod(0o755)
    (tmp_path / "conf").write_text(f'on-event = "{hook}" "shed #2" "b c"\nhook-events = fix\n')
    assert pinfix("once", "--config", tmp_path / "conf", "--replay", "-", stdin=burst(0)).stderr == "<shed #2><b c>"


def test_a_flag_wins_and_only_a_flag_makes_once_write_a_journal(tmp_path):
    (tmp_path / "conf").write_text(f"uere = 2\noutput = {tmp_path}/from-file\n")
    once = ("once", "--config", tmp_path / "conf", "--replay", "-", "--warm-up=0")
    assert " accuracy_m=3 " in pinfix(*once, "--uere", "3", stdin=burst(0)).stdout
    printed = pinfix(*once, "--output", tmp_path / "from-flag", stdin=burst(0)).stdout
    assert not (tmp_path / "from-file").exists()
    assert (tmp_path / "from-flag").read_text().endswith(printed)


def test_the_journal_flag_names_the_journal_for_writers_and_readers(tmp_path):
    journal = tmp_path / "trip.log"
    fix = pinfix("once", "--replay", "-", "--warm-up=0", "--journal", journal, stdin=burst(0)).stdout
    for flag in "--journal", "--output":
        assert pinfix("last", flag, journal).stdout.startswith(fix.partition(" accuracy_m")[0])
    pinfix("export", "csv", "--journal", journal, "--output", tmp_path / "trip.csv")
    assert (tmp_path / "trip.csv").read_text() == pinfix("export", "csv", journal).stdout
    # The map page's commands for editing tags must name that journal too.
    assert pinfix("map", "--journal", journal).stdout == pinfix("map", journal).stdout


def test_a_journal_that_cannot_be_written_still_leaves_the_fix_on_stdout():
    result = pinfix("once", "--replay", "-", "--output", "/dev/full", stdin=burst(0), status=74)
    assert " fix " in result.stdout and "Free some space" in result.stderr


def test_each_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return ["", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)]

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("docs/guides/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_each_source_file_that_the_architecture_names_exists():
    sources = [str(path) for path in [ROOT / "Package.swift", *(ROOT / "Sources").rglob("*.swift")]]
    named = re.findall(r"`([\w/+]+\.swift)`", (ROOT / "docs/architecture.md").read_text())
    missing = [name for name in named if not any(path.endswith(f"/{name}") for path in sources)]
    assert len(named) > 50
    assert missing == []


@pytest.mark.parametrize(
    ("words", "offered"),
    [("tra", "track"), ("once --cold", "--cold-start"), ("once --format j", "json"), ("simulate wa", "walk")],
)
def test_bash_completes(words, offered):
    script = pinfix("generate", "bash").stdout
    script += f'COMP_WORDS=(pinfix {words}); COMP_CWORD={len(words.split())}; _pinfix; echo "${{COMPREPLY[@]}}"'
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == offered + "\n"


def test_zsh_accepts_its_completion():
    subprocess.run(["zsh", "-n"], input=pinfix("generate", "zsh").stdout, text=True, check=True)
