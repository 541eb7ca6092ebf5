"""A running service with fewer rights than doctor, or other mounts, reports its own trouble with files and hooks."""

import os
import shutil
import socket
import sys

import pytest
from live import as_ordinary_user
from support import pinfix
from test_doctor import doctor, finding, good, needs_root
from test_history import mounted
from test_index import MAP

pytestmark = needs_root

# Runs the rest of its arguments as systemd does under MemoryDenyWriteExecute=. 65 is PR_SET_MDWE, from Linux 6.3.
DENY_WRITE_EXECUTE = [
    sys.executable,
    "-c",
    "import ctypes, os, sys; assert ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) == 0; os.execvp(sys.argv[1], sys.argv[1:])",
]


@pytest.fixture
def place(folder, port):
    """A folder with a hook and an index in it, beside a receiver that every user may read."""
    port.talk(good)
    os.chmod(port.device, 0o666)
    place = folder / "place"
    place.mkdir(mode=0o755)
    (place / "hook").write_text("#!/bin/sh\ntouch $0.ran\n")
    (place / "hook").chmod(0o755)
    (folder / "a.osm").write_text(MAP)
    pinfix("index", "build", folder / "a.osm", "-o", place / "a.pinfix")
    (place / "a.pinfix").chmod(0o644)
    return place


def uses(place):
    """The service's flags for the hook and the index. No alarm comes, so the hook has no reason to run."""
    return ["--on-event", place / "hook", "--hook-events", "alarm", "--index", place / "a.pinfix"]


def examine(folder, place, status=77):
    return doctor(folder, "--index", place / "a.pinfix", status=status)


def test_a_service_with_every_right_passes_and_touches_nothing(folder, place, serve):
    serve(*uses(place), "--latest", place / "latest.json", "--search-at-boot", "no").ask()
    (folder / "maps").mkdir()  # Otherwise flags() in test_doctor.py creates it.
    before = sorted(folder.rglob("*"))
    found = examine(folder, place, status=0)
    assert "can run" in finding(found, "hook", "ok") and "is intact" in finding(found, "index", "ok")
    assert any(record.get("message") == f"{place}/latest.json can be written." for record in found)
    assert sorted(folder.rglob("*")) == before


def test_a_private_mount_hides_a_hook_and_an_index(folder, place, serve):
    serve(*uses(place), launcher=mounted(f"mount -t tmpfs none {place}")).ask()
    (folder / "a.conf").write_text(f"on-event = {place}/hook\n")
    found = doctor(folder, "--config", folder / "a.conf", status=77)
    assert f"sandbox hides {place}/hook. Install the hook in /usr/local/bin" in finding(found, "hook", "fail")
    assert f"sandbox hides {place}/a.pinfix" in finding(found, "index", "fail")


def test_a_private_mount_forbids_running_a_hook(folder, place, serve):
    serve(*uses(place), launcher=mounted(f"mount --bind -o noexec {place} {place}")).ask()
    assert "sandbox does not let it run" in finding(examine(folder, place), "hook", "fail")


@pytest.mark.parametrize(
    ("setting", "name"), [("output", "fixes.log"), ("readable", "where.txt"), ("latest", "l.json")]
)
def test_a_folder_that_is_read_only_for_the_service(folder, place, serve, setting, name):
    serve(f"--{setting}", place / name, launcher=mounted(f"mount --bind -o ro {place} {place}")).ask()
    words = finding(examine(folder, place), "journal", "fail")
    assert f"sandbox does not let it write {place}/{name}" in words and "sudo pinfix setup" in words


def test_a_journal_in_a_folder_that_only_the_service_sees(folder, place, serve):
    """This is what PrivateTmp= does to a journal in /tmp. Every write succeeds."""
    (folder / "private").mkdir()
    serve("--output", place / "fixes.log", launcher=mounted(f"mount --bind {folder}/private {place}")).ask()
    assert f"sandbox gives it a private {place}" in finding(examine(folder, place), "journal", "fail")


def test_another_user_lacks_rights_that_doctor_has(folder, place, serve):
    (place / "hook").chmod(0o700)
    (place / "a.pinfix").chmod(0o600)
    serve(*uses(place), "--output", place / "fixes.log", **as_ordinary_user(folder)).ask()
    found = examine(folder, place)
    assert "user nobody may not read and execute" in finding(found, "hook", "fail")
    assert "user nobody may not read" in finding(found, "index", "fail")
    assert f"user nobody may not create files in {place}" in finding(found, "journal", "fail")

    (place / "fixes.log").touch(mode=0o644)
    assert "sudo chown nobody:dialout" in finding(examine(folder, place), "journal", "fail")

    place.chmod(0o700)
    assert "or its user nobody may not enter a folder" in finding(examine(folder, place), "hook", "fail")


def test_a_service_that_may_not_write_to_chronys_socket(folder, place, serve):
    (folder / "pinfix.conf").write_text(f"chrony-socket = {place}/chrony\n")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as reader:
        reader.bind(str(place / "chrony"))
        (place / "chrony").chmod(0o600)
        serve(**as_ordinary_user(folder)).ask()
        found = doctor(folder, "--config", folder / "pinfix.conf", status=77)
    assert "the service may not write to" in finding(found, "chrony", "fail")


def test_a_node_hook_needs_memory_that_the_sandbox_forbids(folder, place, serve):
    if tuple(map(int, os.uname().release.split(".")[:2])) < (6, 3):
        pytest.skip("this kernel has no PR_SET_MDWE")
    shutil.copy("/bin/true", place / "node")
    (place / "hook").write_text(f"#!{place}/node\n")
    service = serve(*uses(place))
    service.ask()
    assert "can run" in finding(examine(folder, place, status=0), "hook", "ok")
    service.end()
    serve(*uses(place), launcher=DENY_WRITE_EXECUTE).ask()
    assert "MemoryDenyWriteExecute=no" in finding(examine(folder, place), "hook", "fail")


def test_a_hook_that_the_service_has_not_read_yet(folder, place, serve):
    serve().ask()
    (folder / "pinfix.conf").write_text(f"on-event = {place}/hook\n")
    assert "reload pinfix" in finding(doctor(folder, "--config", folder / "pinfix.conf"), "hook", "warn")
