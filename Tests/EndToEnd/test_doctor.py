"""pinfix doctor on real ptys, beside real processes that hold them."""

import fcntl
import grp
import os
import shutil
import signal
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from live import Port, as_ordinary_user, burst, clock, no_sky
from support import PINFIX, ROOT, pinfix, records, sentence, wait_for
from test_index import DOOR, MAP

UBX = bytes.fromhex("b562 0601 0300 f004 01ff 18")
needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another user")


def flags(folder):
    """Keeps doctor to the test's own files."""
    (folder / "maps").mkdir(exist_ok=True)
    own = {"socket": "control", "output": "fixes.log", "index": "maps", "device": "gps"}
    return ["--config", "/dev/null", "--board", "none", *(f"--{key}={folder / name}" for key, name in own.items())]


def doctor(folder, *more, status=0, **options):
    return records(pinfix("doctor", *flags(folder), "--format", "json", *more, status=status, **options).stdout)


def finding(found, check, result):
    """The words of the one finding with this check and result."""
    (match,) = [record for record in found if (record.get("check"), record.get("result")) == (check, result)]
    return " ".join(match.get(key, "") for key in ["message", "remedy", "command"])


def sky(*strengths):
    listed = ",".join(f"{n + 1:02},45,{n * 90:03},{strength}" for n, strength in enumerate(strengths))
    return sentence(f"GPGSV,1,1,{len(strengths):02},{listed}")


def good(second):
    return burst(second) + sky(44, 41, 38, 35)


def without_fix(*strengths):
    return lambda second: sentence(f"GPGGA,{clock(second)},,,,,0,00,99.99,,,,,,") + sky(*strengths)


def spoiled(second):
    return burst(second).replace(b"459.2", b"459.3").replace(b"251226", b"251227")


@contextmanager
def holder(folder, port, name, locks=False):
    """A process of this name with the port open."""
    program = shutil.copy(shutil.which("sleep"), folder / name)
    descriptor = os.open(port.path, os.O_RDWR | os.O_NOCTTY)
    if locks:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    process = subprocess.Popen(["sleep", "600"], executable=program, stdin=descriptor)
    os.close(descriptor)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


# What the receiver sends (given its port), flags, exit status, and the finding that must come.
STREAMS = {
    "good": (lambda _: good, [], 0, "satellites", "ok", "4 heard of 4 in view, and a fix to 5 m"),
    "no GSV": (lambda _: burst, [], 0, "satellites", "ok", "lists no satellites"),
    "weak": (lambda _: lambda s: burst(s) + sky(22, 21, 20, 33), [], 0, "satellites", "warn", "weak signal"),
    "cold": (lambda _: without_fix(44, 41, 38, 35), [], 0, "satellites", "warn", "no fix yet"),
    "too few": (lambda _: without_fix(44, 41), [], 1, "satellites", "fail", "a fix needs 4"),
    "indoors": (lambda _: no_sky, [], 1, "satellites", "fail", "open sky"),
    "swapped wires": (lambda _: lambda _: b"", [], 69, "sentences", "fail", "TX must go to the board's RX"),
    "binary": (lambda _: lambda _: UBX, [], 65, "sentences", "fail", "gpsctl"),
    "bad checksums": (lambda _: spoiled, [], 65, "sentences", "fail", "wrong checksum"),
    "some bad checksums": (lambda _: lambda s: good(s) + spoiled(s), [], 0, "sentences", "warn", "ground wire"),
    "no checksums": (lambda _: lambda s: burst(s).split(b"*")[0] + b"\r\n", [], 65, "sentences", "fail", "no-checksum"),
    "no position": (lambda _: lambda _: sentence("SDDPT,3.2,0.0"), [], 65, "sentences", "fail", "RMC and GGA"),
    "fast": (lambda port: at_38400(port), [], 0, "baud", "ok", "38400"),
    "wrong baud": (lambda port: at_38400(port), ["--baud", 4800], 78, "baud", "fail", "'baud = 38400'"),
}


def at_38400(port):
    return lambda second: good(second) if port.speed == termios.B38400 else bytes(range(128, 200))


@pytest.fixture(scope="module")
def examined(tmp_path_factory):
    """Doctor listens in real time, so every stream is examined at once."""

    def examine(folder, stream, more, status, *_):
        port = Port(folder / "gps").plug()
        try:
            port.talk(stream(port))
            return doctor(folder, *more, status=status)
        finally:
            port.unplug()

    with ThreadPoolExecutor(len(STREAMS)) as pool:
        yield {name: pool.submit(examine, tmp_path_factory.mktemp("d"), *row) for name, row in STREAMS.items()}


@pytest.mark.parametrize("name", STREAMS)
def test_what_the_receiver_sends(examined, name):
    *_, status, check, result, words = STREAMS[name]
    found = examined[name].result()
    assert words in finding(found, check, result)
    assert (found[-1]["event"], found[-1]["failures"]) == ("summary", 1 if status else 0)


def test_every_check_is_listed_with_each_satellite(examined):
    found = examined["good"].result()
    checks = "board settings service port rights baud sentences satellites gpio index journal"
    assert " ".join(record["check"] for record in found if record["event"] == "check") == checks
    assert [record["strength_dbhz"] for record in found if record["event"] == "satellite"] == [44, 41, 38, 35]


def test_a_map_among_the_indexes_is_pointed_out_until_it_is_built(folder):
    maps = folder / "maps"
    maps.mkdir(exist_ok=True)
    (maps / "vaduz.osm").write_text(MAP)
    assert f"pinfix index build {maps}/vaduz.osm -o {maps}" in finding(doctor(folder, status=None), "index", "warn")
    pinfix("index", "build", maps / "vaduz.osm", "-o", maps)
    assert [record["result"] for record in doctor(folder, status=None) if record.get("check") == "index"] == ["ok"]
    os.utime(maps / "vaduz.pinfix", (0, 0))
    assert "pinfix index build" in finding(doctor(folder, status=None), "index", "warn"), "the map is an update"


def test_an_index_of_an_older_format_is_worth_building_again(folder):
    (folder / "maps").mkdir(exist_ok=True)
    shutil.copy(ROOT / "Tests/Compatibility/1.1.0/stored/town.pinfix", folder / "maps")
    assert "town.pinfix works, but has an older format" in finding(doctor(folder, status=None), "index", "warn")


def test_a_superseded_index_is_named(folder):
    """The map's own date decides, though the older one was built last."""
    maps = folder / "maps"
    for name, date in [("new", "2026-12-01"), ("old", "2025-01-01")]:
        stamp = f"osmosis_replication_timestamp={date}T00:00:00Z"
        source = MAP if name == "new" else MAP.replace(" 32", "30")
        command = ["osmium", "cat", "-F", "osm", "--output-header", stamp, "-o", folder / f"{name}.osm.pbf"]
        subprocess.run(command, input=source.encode(), check=True)
        pinfix("index", "build", folder / f"{name}.osm.pbf", "-o", f"{maps}/")
    assert f"{maps}/old.pinfix is superseded: {maps}/new.pinfix" in finding(
        doctor(folder, status=None), "index", "warn"
    )
    [answer] = records(pinfix("address", DOOR, "--index", maps, "--accuracy", "10", "--format", "json").stdout)
    assert answer["house_number"] == "32" and "alternative" not in answer


def test_the_text_form_and_that_nothing_is_touched(folder, port):
    port.talk(good)
    assert "G01:44 G02:41 G03:38 G04:35" in pinfix("doctor", *flags(folder)).stdout
    assert port.received() == b""
    assert not (folder / "fixes.log").exists()


@pytest.mark.parametrize(
    ("name", "locks", "remedy"),
    [
        ("agetty", False, "sudo pinfix setup"),
        ("gpsd", False, "mask --now gpsd.socket"),
        ("ModemManager", False, "ID_MM_DEVICE_IGNORE"),
        ("picocom", True, "Stop it"),
    ],
)
def test_the_holder_is_named_and_left_in_peace(folder, port, name, locks, remedy):
    with holder(folder, port, name, locks) as process:
        words = finding(doctor(folder, status=69), "port", "fail")
    assert f"{name} (process {process.pid})" in words and remedy in words
    assert port.echoes


def test_a_second_reader_is_a_warning_but_the_ptys_own_feeder_is_not(folder, port):
    port.talk(good)
    own_end = os.open(port.path, os.O_RDWR | os.O_NOCTTY)
    with holder(folder, port, "cat") as process:
        assert f"cat (process {process.pid})" in finding(doctor(folder), "port", "warn")
    os.close(own_end)


@needs_root
def test_an_ordinary_user_is_sent_to_sudo_for_the_holder(folder, port):
    with holder(folder, port, "gpsd", locks=True):
        assert "sudo pinfix doctor" in finding(doctor(folder, status=69, **as_ordinary_user(folder)), "port", "fail")


@needs_root
@pytest.mark.parametrize(
    ("group", "mode", "remedy"),
    [("dialout", 0o660, "sudo usermod -aG dialout nobody"), ("root", 0o600, "chgrp dialout")],
)
def test_a_user_without_the_right(folder, port, group, mode, remedy):
    os.chown(port.device, 0, grp.getgrnam(group).gr_gid)
    os.chmod(port.device, mode)
    assert remedy in finding(doctor(folder, status=77, **as_ordinary_user(folder)), "rights", "fail")


@needs_root
def test_a_member_of_dialout_passes_and_sudo_warns_one_who_is_not(folder, port):
    dialout = grp.getgrnam("dialout").gr_gid
    os.chown(port.device, 0, dialout)
    os.chmod(port.device, 0o660)
    port.talk(good)
    member = as_ordinary_user(folder) | {"extra_groups": [dialout]}
    assert "nobody may read it" in finding(doctor(folder, **member), "rights", "ok")
    assert "usermod" in finding(doctor(folder, env={"SUDO_USER": "nobody"}), "rights", "warn")


def test_a_uart_that_is_switched_off(folder):
    (folder / "a.board").write_text(f"uart = {folder}/gps\nconfig-line = dtparam=uart9=on\n")
    words = finding(doctor(folder, "--board", folder / "a.board", status=69), "port", "fail")
    assert all(part in words for part in ["switched off", "dtparam=uart9=on", "sudo pinfix setup"])


def test_one_failure_hides_no_other(folder):
    (folder / "a.conf").write_text("timeuot = 5\nbaud = fast\n")
    (folder / "maps").mkdir()
    (folder / "maps/a\x1b[2J.pinfix").write_bytes(b"torn")
    (folder / "fixes.log").mkdir()
    more = ["--config", folder / "a.conf", "--board", "pi-44", "--gpio-chip", folder / "chip", "--led", 3]
    failed = [record["check"] for record in doctor(folder, *more, status=78) if record.get("result") == "fail"]
    assert failed == ["board", "settings", "settings", "port", "gpio", "index", "journal"]
    assert "\x1b" not in pinfix("doctor", *flags(folder), status=69).stdout


def test_gpio_with_no_lines_fails(folder):
    assert "no LED or button" in finding(doctor(folder, "--gpio", status=69), "gpio", "fail")


@pytest.mark.parametrize("searches", ["yes", "no"])
def test_a_running_service_is_asked(folder, port, serve, searches):
    port.talk(without_fix(44, 41, 38, 35))
    service = serve("--search-at-boot", searches)
    state = service.ask()["state"]
    found = doctor(folder)
    assert "The service" in finding(found, "rights", "ok") and "4 heard" in finding(found, "satellites", "warn")
    assert service.ask()["state"] == state


def test_a_port_that_is_not_the_services_is_opened(folder, port, serve):
    port.talk(good)
    serve("--search-at-boot", "no").ask()
    assert "other" in finding(doctor(folder, "--device", folder / "other", status=69), "port", "fail")


def test_the_services_troubles_get_the_same_remedies(folder, port, serve):
    port.talk(lambda _: UBX)
    (folder / "fixes.log").mkdir()
    serve().wait_for_status(lambda status: status.get("code") == "journal")
    found = doctor(folder, status=65)
    assert "gpsctl" in finding(found, "sentences", "fail") and "fixes.log" in finding(found, "journal", "fail")


def test_an_interrupt_is_not_a_pass(folder, port):
    process = subprocess.Popen([PINFIX, "doctor", *flags(folder)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    wait_for(lambda: not port.echoes, "doctor to open the port")
    process.send_signal(signal.SIGINT)
    assert b"Interrupted" in process.communicate(timeout=60)[1] and process.returncode == 1
