"""Ordinary set-ups that would lose history while every write succeeds, on real mounts."""

import os
import re
import subprocess

import pytest
from support import PINFIX, pinfix, records

needs_root = pytest.mark.skipif(os.getuid() != 0, reason="mounting needs root")
OVERLAY = """mkdir rw lower root && mount -t tmpfs none rw && mkdir rw/upper rw/work &&
mount -t overlay -o lowerdir=lower,upperdir=$PWD/rw/upper,workdir=$PWD/rw/work overlay root"""
TAG = '2026-12-25T08:15:04Z tag action=add name="{}" lat=47.13927000 lon=9.52250000\n'


def mounted(script):
    """A launcher that has mounts of its own, made by `script`."""
    return ["unshare", "-m", "sh", "-c", f'{script} && exec "$@"', "sh"]


def inside(service, script):
    command = ["nsenter", "-t", str(service.process.pid), "-m", "-w", "sh", "-c", script]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def drive(seconds):
    return pinfix("simulate", "drive", "--warm", "--duration", seconds).stdout


def track(journal, *flags, seconds=100):
    plain = ["--config", "/dev/null", "--replay", "-", "--distance-filter", 0, "--warm-up", 0]
    return pinfix("track", *plain, "--output", journal, *flags, stdin=drive(seconds))


def whole(journal):
    return "".join(path.read_text() for path in [*sorted(journal.parent.glob(journal.name + ".*")), journal])


def tags(journal):
    return pinfix("tag", "--list", "--config", "/dev/null", "--output", journal, "--format", "json")


@needs_root
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("mkdir root && mount -t tmpfs none root", "is in memory"),
        (OVERLAY, "read-only root"),
        ("mkdir root", None),
    ],
)
def test_a_journal_that_power_off_will_erase_is_a_warning(serve, folder, script, words):
    service = serve("--output", folder / "root/new/fixes.log", launcher=mounted(script), cwd=folder)
    status = service.ask("stop")
    found = [record for record in records(inside(service, "cat root/new/fixes.log")) if record["event"] == "warning"]
    doctor = inside(service, f"{PINFIX} doctor --board none --config /dev/null --socket control || true")
    if words:
        assert [record["code"] for record in found] == [status["warning"]] == ["volatile"]
        assert words in status["warning_message"] and words in doctor
    else:
        assert found == [] and "warning" not in status and "power-off" not in doctor


@needs_root
@pytest.mark.parametrize("named_by", ["fstab", "unit"])
def test_a_stick_that_is_not_mounted_is_a_write_failure_until_it_comes(serve, port, folder, named_by):
    (folder / "my stick").mkdir()
    (folder / "link").symlink_to("my stick/gps")
    (folder / "fstab").write_text(f"# A comment\nLABEL=GPS {folder}/my\\040stick/ vfat nofail 0 0\n")
    (folder / "stick.mount").write_text(f"[Mount]\nWhat=/dev/sda1\nWhere={folder}/my stick\n")
    script = {
        "fstab": "touch /etc/fstab && mount --bind fstab /etc/fstab",
        "unit": "mount -t tmpfs none /run && mkdir -p /run/systemd/system && cp stick.mount /run/systemd/system",
    }[named_by]
    service = serve("--output", folder / "link/fixes.log", launcher=mounted(script), cwd=folder)
    port.talk()
    status = service.wait_for_status(lambda status: status.get("code") == "journal" and "lat" in status)
    assert f"nothing is mounted on {folder}/my stick" in status["message"] and status["state"] == "error"
    assert list((folder / "my stick").iterdir()) == []
    inside(service, "mount -t tmpfs none 'my stick' && mkdir 'my stick/gps'")
    service.wait_for_state("done")
    assert [record["event"] for record in records(inside(service, "cat link/fixes.log"))] == ["searching", "fix"]


@needs_root
def test_collect_refuses_a_stick_that_is_not_mounted_and_no_other_mount_is_looked_at(folder):
    (folder / "stick").mkdir()
    (folder / "fixes.log").write_text(TAG.format("camp"))
    (folder / "fstab").write_text(f"LABEL=GPS {folder}/stick vfat nofail\nnas:/ {folder}/nas nfs\n")
    launcher = mounted("touch /etc/fstab && mount --bind fstab /etc/fstab")
    command = [*launcher, "strace", "-o", "trace", PINFIX, "collect", folder / "stick", "--output", "fixes.log"]
    result = subprocess.run([*command, "--config", "/dev/null"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 74 and "nothing is mounted" in result.stderr and not list((folder / "stick").iterdir())
    assert f'"{folder}/nas' not in (folder / "trace").read_text()


def test_a_rotate_size_with_no_unit_deletes_nothing_and_says_so(serve, folder):
    journal = folder / "drive.log"
    assert "Write 64 MB" in track(journal, "--rotate-size", 64, "--keep", 3).stderr
    assert journal.read_text().count(" position ") == 100 and not list(folder.glob("drive.log.*"))
    assert track(journal, "--rotate-size", "64 B", "--keep", 3, seconds=5).stderr == ""
    assert len(list(folder.glob("drive.log.*"))) == 3
    service = serve("--rotate-size", 4095)
    assert "Write 4095 MB" in service.wait_for("warning")["message"] and service.ask()["warning"] == "settings"


@pytest.mark.parametrize(
    "spoilt",
    [
        TAG.format('Joe"s field'),
        TAG.format("field").replace("lat=47.13927000", "lat=47,139"),
        TAG.format("field").replace("2026-12-25T", "25.12.2026 "),
        '{"time":"2026-12-25T08:15:04Z","event":"tag","action":"add","name":"Joe"s field","lat":47.1,"lon":9.5}\n',
    ],
)
def test_a_spoilt_tag_is_reported_and_carried_over(folder, spoilt):
    journal = folder / "fixes.log"
    journal.write_text(TAG.format("camp") + spoilt)
    listed = tags(journal)
    assert f"line 2 of {journal}" in listed.stderr and [tag["name"] for tag in records(listed.stdout)] == ["camp"]
    track(journal, "--rotate-size", "4k", "--keep", 1)
    assert ' tag action=add name="camp"' not in whole(journal) and whole(journal).count(spoilt) == 1
    number, name = re.search(r"line (\d+) of (\S+)", tags(journal).stderr).groups()
    assert (folder / name).read_text().splitlines(keepends=True)[int(number) - 1] == spoilt


@needs_root
@pytest.mark.parametrize("tag_count", [0, 100])
def test_a_full_disk_is_pruned_within_what_keep_allows(serve, port, folder, tag_count):
    old = folder / "old"
    old.mkdir()
    filler = "2026-12-25T08:00:00Z searching trigger=boot\n" * 1000
    for day in "123":
        named = "".join(TAG.format(f"{day}-{number}") for number in range(tag_count))
        (old / f"fixes.log.2026120{day}T000000Z").write_text(filler + named)
    script = "mkdir disk && mount -t tmpfs -o size=256k none disk && cp old/* disk && ! cat /dev/zero >disk/rest"
    service = serve("--output", folder / "disk/fixes.log", "--keep", 2, launcher=mounted(script), cwd=folder)
    port.talk()
    service.wait_for_state("done")
    assert inside(service, "ls disk | grep Z$").split() == [f"fixes.log.2026120{day}T000000Z" for day in "23"]
    listed = inside(service, f"{PINFIX} tag --list --config /dev/null --output disk/fixes.log")
    assert len(listed.splitlines()) == 3 * tag_count


def test_only_the_tags_whose_file_goes_are_written_again(folder):
    journal = folder / "fixes.log"
    many = "".join(TAG.format(number) for number in range(5000))
    (folder / "fixes.log.20260101T000000Z").write_text(many + TAG.format("old"))
    journal.write_text(many)
    track(journal, "--rotate-size", "8k", "--keep", 1, seconds=3)
    assert whole(journal).count("action=keep") == 1
    # Tags that outweigh rotate-size must not push the positions out either.
    track(journal, "--rotate-size", "8k", "--keep", 0, seconds=1)
    track(journal, "--rotate-size", "8k", "--keep", 0, seconds=20)
    assert whole(journal).count("action=keep") == 5001 and whole(journal).count(" position ") == 20
    assert len(records(tags(journal).stdout)) == 5001
