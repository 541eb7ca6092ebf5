"""`regions.conf`, in which the service keeps regions beside the journal."""

import grp
import json
import os
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from live import VADUZ, Service, as_ordinary_user, burst, no_sky
from support import PINFIX, pinfix, records, wait_for

HOME = "[region home]\nlat = 47.13927\nlon = 9.5225\nradius = 100\n"
needs_root = pytest.mark.skipif(os.getuid() != 0, reason="mounting and changing user need root")


def region(service, *words, **options):
    return pinfix("region", *words, "--socket", service.socket, "--format", "json", **options)


def listed(service):
    return {item.pop("name"): item for item in records(region(service, "list").stdout)}


def connect(service, line):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(60)
    client.connect(str(service.socket))
    client.sendall(line.encode() + b"\n")
    return client


def answer(client):
    with client, client.makefile() as lines:
        return [json.loads(line) for line in lines]


@pytest.fixture
def idle(serve):
    service = serve("--search-at-boot", "no")
    service.ask()
    return service


def test_the_service_sets_moves_widens_and_lifts_a_watch_that_outlives_a_power_cut(folder, serve, port):
    port.talk(lambda count: burst(count / 5), period=0.2)
    service = serve()
    service.wait_for("fix")
    port.talk(lambda count: burst(count / 5, (47.2, 9.5)), period=0.2)
    added = region(service, "add", "anchor", "--here", "--radius", 30, "--watch")
    assert f"in {folder}/regions.conf: 30 m around 47.2,9.5, watched, from a fix good to 5 m" in added.stdout
    assert service.wait_for("inside")["region_lat"] == 47.2 and len(service.records("fix")) == 1
    stored, journal = (folder / "regions.conf").stat(), service.journal.stat()
    assert (stored.st_mode, stored.st_uid, stored.st_gid) == (journal.st_mode, journal.st_uid, journal.st_gid)

    region(service, "add", "anchor", "--here", "--bearing", 180, "--distance", 20)
    assert "It was 30 m around" in region(service, "add", "anchor", "--radius", 45).stdout
    expected = {"lat": pytest.approx(47.2 - 20 / 111_195, abs=1e-7), "lon": 9.5, "radius_m": 45, "watch": True}
    assert listed(service) == {"anchor": expected}

    service.end(signal.SIGKILL)
    service = serve()
    service.wait_for_status(lambda status: status.get("watch") == "on")
    assert "It was 45 m around" in region(service, "remove", "anchor").stdout
    assert service.ask()["mode"] == "once" and service.events()[-1] == "stopped"
    assert listed(service) == {} and service.config.read_text() == ""


def test_a_fix_that_is_too_poor_or_does_not_come_changes_nothing(folder, serve, port):
    service = serve("--search-at-boot", "no", "--accuracy", 50, "--timeout", 4)
    service.ask()
    add = ["add", "anchor", "--here", "--radius", 30, "--watch"]
    port.talk(lambda count: burst(count / 5, hdop=4), period=0.2)
    assert "good only to 20 m, and this circle needs 15 m" in region(service, *add, status=1).stderr
    port.talk(lambda count: no_sky(count / 5), period=0.2)
    region(service, *add, status=1)
    port.unplug()
    region(service, *add, status=69)
    assert not (folder / "regions.conf").exists() and service.events() == []


def test_a_search_ends_with_its_client_or_with_the_regions_removal(idle, port):
    region(idle, "add", "anchor", "1,2", "--radius", 30)
    with connect(idle, 'set-region name="anchor" here=yes'):
        wait_for(lambda: idle.holds(port), "the search")
    wait_for(lambda: not idle.holds(port), "the end of the search")
    client = connect(idle, 'set-region name="anchor" here=yes radius_m=9')
    wait_for(lambda: idle.holds(port), "the search")
    region(idle, "remove", "anchor")
    assert "removed meanwhile" in answer(client)[0]["message"] and listed(idle) == {}


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        'name="a" radius_m=9',
        'name="a" lat=1 lon=2',
        'name="a" lat=91 lon=2 radius_m=9',
        'name="a" lat=1 lon=2 radius_m=-9',
        'name="a" lat=1 lon=2 radius=9',
        'name="a" lat=1 lon=2 radius_m=9 watch=7',
        'name="a" lat=1 lon=2 radius_m=9 here=yes',
        'name="a" here=yes radius_m=9 bearing_deg=5',
        'name="a]\\nmode = track\\n[region b" lat=1 lon=2 radius_m=9',
    ],
)
def test_a_bad_request_is_refused(folder, idle, arguments):
    (refusal,) = answer(connect(idle, "set-region " + arguments))
    assert refusal["exit_status"] == 64 and not (folder / "regions.conf").exists()


@pytest.mark.parametrize("runs", [True, False], ids=["service", "no service"])
def test_commands_at_once_lose_nothing(folder, idle, runs):
    if not runs:
        idle.end()
    with ThreadPoolExecutor(8) as pool:
        add = ["1,2", "--radius", 9, "--output", idle.journal]
        list(pool.map(lambda name: region(idle, "add", name, *add), "abcdefgh"))
    assert (folder / "regions.conf").read_text().count("[region ") == 8


def test_it_sets_nothing_but_regions_and_keeps_a_line_with_a_mistake(folder, serve):
    text = "mode = track\n[region typo]\nlat = 4x7\nlon = 9\nradius = 5\n" + HOME
    (folder / "regions.conf").write_text(text)
    service = serve("--search-at-boot", "no")
    status = service.ask()
    assert status["mode"] == "once" and "regions.conf, line 1: This file holds only regions" in status["message"]
    region(service, "add", "b", "1,2", "--radius", 9)
    assert list(listed(service)) == ["home", "b"] and (folder / "regions.conf").read_text().startswith(text)
    assert (folder / "regions.conf").stat().st_mode & 0o007 == 0


def test_a_link_in_its_place_is_not_followed(folder):
    (folder / "other").write_text("mine\n")
    (folder / "regions.conf").symlink_to("other")
    add = ["region", "add", "a", "1,2", "--radius", 9, "--output", folder / "log", "--socket", folder / "none"]
    assert "not a plain file" in pinfix(*add, status=78).stderr and (folder / "other").read_text() == "mine\n"


def test_track_trips_and_collect_use_its_regions(folder):
    (folder / "regions.conf").write_text(HOME)
    journal = ["--output", folder / "fixes.log"]
    drive = pinfix("simulate", "drive", "--warm", "--at", "{},{}".format(*VADUZ), "--duration", 120).stdout.encode()
    assert 'regions="home"' in pinfix("track", "--replay", "-", "--warm-up", 0, *journal, stdin=drive).stdout
    (folder / "regions.conf").write_text(HOME.replace("home", "depot"))
    assert "depot" in pinfix("trips", *journal).stdout
    (folder / "stick").mkdir()
    pinfix("collect", folder / "stick", *journal)
    assert any("depot" in path.read_text() for path in (folder / "stick").rglob("trips.*"))


def test_a_region_of_a_settings_file_is_overruled_and_removed_from_both(folder, serve):
    (folder / "pinfix.conf").write_text(HOME)
    service = serve("--search-at-boot", "no")
    service.ask()
    region(service, "add", "home", "--radius", 50)
    pinfix("region", "add", "home", "--radius", 60, *service.common)
    assert listed(service)["home"]["radius_m"] == 60 and service.config.read_text() == HOME
    assert f"set in {service.config}" in region(service, "remove", "home", status=77).stderr
    assert listed(service)["home"]["radius_m"] == 60
    pinfix("region", "remove", "home", *service.common)
    assert (service.config.read_text(), (folder / "regions.conf").read_text()) == ("", "")


def in_own_mounts(script):
    """The start of a command that runs after `script`, whose mounts nobody else sees."""
    return ["unshare", "-m", "sh", "-c", script + ' && exec "$@"', "sh"]


@needs_root
def test_a_region_in_etc_and_on_the_boot_partition_goes_with_sudo_and_stays_whole_without(folder):
    paths = [folder / "etc/pinfix/pinfix.conf", folder / "boot/firmware/pinfix.conf", folder / "regions.conf"]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HOME)
    program = as_ordinary_user(folder)["executable"]
    mounts = in_own_mounts("mount --bind boot /boot && mount --bind etc /etc")
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]

    def run(*words):
        flags = ["--output", "fixes.log", "--socket", "none"]
        return subprocess.run([*mounts, *words, *flags], cwd=folder, capture_output=True, text=True)

    refused = run(*user, program, "region", "remove", "home")
    assert refused.returncode == 77 and "Use sudo" in refused.stderr
    assert [path.read_text() for path in paths] == [HOME] * 3
    assert run(program, "region", "remove", "home").returncode == 0
    assert [path.read_text() for path in paths] == [""] * 3

    paths[0].chmod(0o640)
    denied = run(*user, program, "once")
    assert denied.returncode == 77 and "Cannot read /etc/pinfix/pinfix.conf" in denied.stderr
    assert "Going on without that file" in run(*user, program, "last").stderr


@needs_root
def test_root_leaves_the_file_to_the_services_user_and_others_need_not_read_it(folder):
    home = folder / "lib"
    home.mkdir(0o750)
    os.chown(home, 12, 34)
    flags = ["--output", home / "fixes.log", "--socket", folder / "none"]
    assert "not running" in pinfix("region", "add", "a", "1,2", "--radius", 9, *flags).stdout
    stored = (home / "regions.conf").stat()
    assert (stored.st_mode & 0o777, stored.st_uid, stored.st_gid) == (0o660, 12, grp.getgrnam("dialout").gr_gid)
    outsider = as_ordinary_user(folder)
    assert "Cannot read" in pinfix("region", "list", *flags, status=77, **outsider).stderr
    assert pinfix("trips", "-", *flags, stdin=b"", **outsider).stderr.count("regions.conf") == 0


@needs_root
def test_a_full_card_loses_no_region(folder):
    (folder / "card").mkdir()
    (folder / "before").write_text(HOME)
    region = f"{PINFIX} region --output card/fixes.log --socket none"
    script = f"{region} add a 1,2 --radius 9; echo $?; cmp before card/regions.conf; {region} remove home; ls -A card"
    fill = "mount -t tmpfs -o size=16k tmpfs card && cp before card/regions.conf && ! cp /bin/sh card/rest"
    result = subprocess.run(
        [*in_own_mounts(fill), "sh", "-ec", script.replace("; echo", " || echo")],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and "Free some space" in result.stderr, result.stderr
    assert result.stdout.startswith("74\nRemoved") and result.stdout.endswith("\nregions.conf\nrest\n")


@needs_root
def test_a_watch_begins_when_its_stick_is_mounted_and_a_reload_without_the_stick_keeps_it(folder, port):
    for name in ("etc", "stick"):
        (folder / name).mkdir()
    (folder / "etc/fstab").write_text(f"tmpfs {folder}/stick tmpfs nofail 0 0\n")
    shutil.copy("/etc/group", folder / "etc")
    (folder / "stored").write_text(HOME + "watch = yes\n")
    flags = ["--device", port.path, "--output", folder / "stick/fixes.log", "--search-at-boot", "no"]
    service = Service(folder, *flags, launcher=in_own_mounts(f"mount --bind {folder}/etc /etc"))

    def beside_service(script):
        subprocess.run(
            ["nsenter", "-m", "-t", str(service.process.pid), "sh", "-ec", f"cd {folder}; {script}"], check=True
        )

    try:
        assert "watch" not in service.ask()
        beside_service("mkdir new; mount -t tmpfs tmpfs new; cp stored new/regions.conf; mount --bind new stick")
        service.wait_for_status(lambda status: status.get("watch") == "waiting")
        beside_service("umount -l stick")
        assert answer(connect(service, "reload"))[-1]["watch"] == "waiting"
    finally:
        service.end(signal.SIGKILL)
