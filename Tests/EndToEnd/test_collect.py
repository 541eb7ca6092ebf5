import contextlib
import csv
import os
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path
from subprocess import PIPE
from xml.etree import ElementTree

import pytest
from journals import fix, line
from support import PINFIX, pinfix, wait_for

ROTATED = "fixes.log.20261225T000150Z"


def files(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def rows(copy):
    with (copy / "fixes.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Box:
    """A journal with one rotated file, and a folder that stands for a stick."""

    def __init__(self, folder):
        self.stick = folder / "stick"
        self.stick.mkdir()
        self.journal = folder / "fixes.log"
        (folder / ROTATED).write_text(fix(0))
        self.journal.write_text(fix(200))
        self.words = ["collect", self.stick, "--output", self.journal, "--socket", folder / "control"]

    def collect(self, *flags):
        return Path(pinfix(*self.words, *flags, env={**os.environ, "TZ": "UTC"}).stdout.strip())

    @contextlib.contextmanager
    def halfway(self):
        """A copy that has begun a file, and stands still until the block ends."""
        log = self.journal.parent / "calls"
        log.touch()
        stopper = ["strace", "-D", "-o", log, "-e", "trace=flock", "-e", "inject=flock:signal=STOP:when=1"]
        words = ["env", "--default-signal", *stopper, PINFIX, *self.words]
        process = subprocess.Popen(words, stdout=PIPE, stderr=PIPE, text=True)
        wait_for(lambda: "stopped by SIGSTOP" in log.read_text(), "the first file's turn")
        assert list(self.stick.glob("*/*.part/.*.part"))
        yield process
        process.send_signal(signal.SIGCONT)
        process.output, process.errors = process.communicate()


@pytest.fixture
def box(folder):
    return Box(folder)


def test_a_copy_holds_the_journal_and_what_a_pc_opens(box, folder):
    (folder / "where.txt").write_text("new\n")
    (folder / "where.txt.20261225T000150Z").write_text("old\n")
    copy = box.collect()
    assert re.fullmatch(r"pinfix-[a-z0-9-]+/copy-0001-2026-12-25", str(copy.relative_to(box.stick)))
    originals = ["fixes.log", ROTATED, "where.txt", "where.txt.20261225T000150Z"]
    assert set(files(copy)) == {*originals, "fixes.csv", "fixes.gpx", "trips.csv", "map.html"}
    assert [(copy / name).read_text() for name in originals] == [(folder / name).read_text() for name in originals]
    assert (copy / "fixes.csv").read_text().startswith("\ufefftime,")
    assert [row["address"] for row in rows(copy)] == ["Städtle 32, 9490 Vaduz"] * 2
    assert len(ElementTree.parse(copy / "fixes.gpx").getroot()) == 2
    assert "Städtle 32" in (copy / "map.html").read_text()


def test_each_file_of_a_copy_is_what_its_command_writes(box, folder):
    (folder / ROTATED).unlink()
    drive = pinfix("simulate", "drive", "--warm", "--duration", "300").stdout
    plain = ["--config", "/dev/null"]
    box.journal.write_text(pinfix("track", "--replay", "-", "--board", "none", *plain, stdin=drive).stdout)
    copy = box.collect()
    commands = {
        "fixes.csv": ["export", "csv", "--excel"],
        "fixes.gpx": ["export", "gpx"],
        "trips.csv": ["trips", "--format", "csv", "--excel"],
    }
    for name, command in commands.items():
        assert (copy / name).read_bytes().decode() == pinfix(*command, box.journal, *plain).stdout
    assert len((copy / "trips.csv").read_text().splitlines()) == 2


def test_nothing_that_is_there_is_changed(box, folder):
    first = box.collect()
    (first / "fixes.csv").write_text("my own sums")
    (first.parent / "COPY-0002.part").mkdir()
    (first.parent / "copy-0003-2026-12-25").symlink_to(folder / "elsewhere")
    (first.parent / ("copy-" + "9" * 30)).write_text("mine")
    before = files(folder)
    assert box.collect().name == "copy-0004-2026-12-25"
    assert {name: content for name, content in files(folder).items() if "copy-0004" not in name} == before


def test_a_link_in_place_of_the_boxs_folder_is_not_followed(box, folder):
    own = box.collect().parent
    own.rename(folder / "elsewhere")
    own.symlink_to(folder / "elsewhere")
    before = files(folder)
    assert "a link or a file has that name" in pinfix(*box.words, status=74).stderr
    assert files(folder) == before


def test_a_stick_that_takes_no_more_is_left_as_it_was(box):
    box.collect()
    before = files(box.stick)
    result = pinfix(*box.words, status=74, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
    assert re.search("map.html.*not finished", result.stderr)
    assert files(box.stick) == before


def test_a_stick_that_is_pulled_has_no_half_file_under_a_final_name(box, folder):
    first = box.collect().relative_to(box.stick)
    before = files(box.stick / first)
    with box.halfway() as process:
        box.stick.rename(folder / "pulled")
        box.stick.mkdir()
    assert process.returncode == 74 and "went away" in process.errors
    assert files(box.stick) == {}
    assert files(folder / "pulled" / first) == before
    assert all(name.endswith(".part") for name in files(folder / "pulled") if "copy-0002" in name)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_copy_leaves_nothing(box, number):
    with box.halfway() as process:
        process.send_signal(number)
    assert process.returncode == -number
    assert files(box.stick) == {}


def test_the_next_copy_removes_one_that_was_killed_but_not_one_that_is_running(box):
    with box.halfway() as running:
        unfinished = files(box.stick)
        box.collect()
        assert unfinished.items() <= files(box.stick).items()
    assert running.returncode == 0
    (box.journal.parent / "calls").unlink()
    with box.halfway() as killed:
        killed.kill()
    assert list(box.stick.glob("*/*.part"))
    assert box.collect().name == "copy-0003-2026-12-25"
    assert not list(box.stick.rglob("*.part"))


def test_a_rotation_in_mid_copy_loses_and_doubles_nothing(box, folder):
    tag = line(1, "tag", name="Camp", lat=47, lon=9)
    pruned = folder / "fixes.log.20261225T000151Z"
    pruned.write_text(tag)
    with box.halfway() as process:
        box.journal.rename(folder / "fixes.log.20261225T000400Z")
        box.journal.write_text(tag + fix(300))
        pruned.unlink()
    copied = rows(Path(process.output.strip()))
    assert [row["name"] or row["time"][14:19] for row in copied] == ["00:00", "03:20", "05:00", "Camp"]


def test_all_is_synced_before_it_returns(box, folder):
    trace = ["strace", "-y", "-o", folder / "calls", "-e", "trace=fsync,write,/^rename"]
    copy = Path(subprocess.run([*trace, PINFIX, *box.words], capture_output=True, text=True, check=True).stdout.strip())
    calls = (folder / "calls").read_text()
    synced = re.findall(r"fsync\(\d+<(.*)>\)", calls[: calls.index("write(1<")])
    assert set(files(copy)) == {name for path in synced for name in re.findall(r"/\.(.*)\.\d+\.part$", path)}
    assert synced[-3:] == [str(copy), str(copy.parent), str(box.stick)]


@pytest.mark.parametrize(
    ("text", "name", "note"),
    [
        ("", "copy-0001", "fixes.log holds no position."),
        ("$GPGGA,,\n", "copy-0001", "Skipped line 1 of fixes.log"),
        (fix(0, clock="unsynced"), "copy-0001", "The map page needs Leaflet"),
    ],
)
def test_what_a_copy_lacks_is_noted_on_the_stick(box, folder, text, name, note):
    (folder / ROTATED).unlink()
    box.journal.write_text(text)
    copy = box.collect(*["--leaflet", folder] * ("Leaflet" in note))
    assert (copy.name, (copy / "fixes.log").read_text()) == (name, text)
    assert (copy / "notes.txt").read_text().startswith(note)


def test_a_file_with_no_record_is_copied_and_each_export_is_noted_as_left_out(box, folder):
    (folder / ROTATED).unlink()
    box.journal.write_text("$GPGGA,,\n")
    copy = box.collect()
    assert set(files(copy)) == {"fixes.log", "notes.txt"}
    left_out = re.findall(r"(\S+) is left out", (copy / "notes.txt").read_text())
    assert left_out == ["fixes.csv", "fixes.gpx", "trips.csv", "map.html"]


def test_a_mistake_in_a_named_settings_file_is_noted_but_a_missing_file_is_refused(box, folder):
    (folder / "typo.conf").write_text("timout = 90\n")
    assert "timout" in (box.collect("--config", folder / "typo.conf") / "notes.txt").read_text()
    pinfix(*box.words, "--config", folder / "none.conf", status=78)


def test_a_missing_stick_or_journal_is_named(box, folder):
    assert "no journal at" in pinfix(*box.words, "--output", folder / "none.log", status=66).stderr
    shutil.rmtree(box.stick)
    assert "Mount the stick" in pinfix(*box.words, status=66).stderr
    assert not box.stick.exists()


def test_a_running_service_first_writes_what_it_deferred(port, serve, folder):
    port.talk()
    service = serve("--mode", "track", "--distance-filter", "0", "--defer-time", "3600")
    first = service.wait_for_status(lambda status: "fix_time" in status)["fix_time"]
    later = service.wait_for_status(lambda status: status["fix_time"] > first)["fix_time"]
    assert service.events() == ["tracking"]
    copy = pinfix("collect", folder, "--output", service.journal, *service.common).stdout.strip()
    assert later in [row["time"] for row in rows(Path(copy))]
