"""Makes a release write every event and every key. The journals of these scenes become the stored ones."""

import fcntl
import os
import re
import resource
import termios

from compare import parse_line
from live import as_ordinary_user, burst
from stage import ANCHOR, HOUSE, REGIONS
from support import sentence, wait_for

SCENES = []


def scene(function):
    SCENES.append(function)
    return function


def with_receiver_accuracy(log):
    def add(gga):
        return gga[0] + sentence(f"GPGST,{gga[1]},1.0,2.0,1.0,30.0,1.5,1.2,3.0").decode()

    return re.sub(r"\$..GGA,([\d.]+),.*\n", add, log)


def with_quality(log, quality):
    def change(gga):
        fields = gga[1].split(",")
        fields[6] = str(quality)
        return sentence(",".join(fields)).decode()

    return re.sub(r"\$(..GGA,[^*]*)\*.*\n", change, log)


def keep_only(stage, event):
    lines = [line for line in stage.journal.read_text().splitlines(keepends=True) if not line.startswith("#")]
    stage.journal.write_text("".join(line for line in lines if parse_line(line)["event"] == event))


@scene
def failures(stage):
    once = ["once", "--device", "gps", "--baud", "9600", "--timeout", "0.3", "--cold-start", "0"]
    stage.pinfix(*once, status=None)
    port = stage.port()
    stage.pinfix(*once, status=None)
    with open(port.device, "rb", buffering=0, opener=lambda path, flags: os.open(path, flags | os.O_NOCTTY)) as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        fcntl.ioctl(holder, termios.TIOCEXCL)
        stage.pinfix(*once, status=None)
        fcntl.ioctl(holder, termios.TIOCNXCL)
    os.chmod(port.device, 0)
    stage.journal.chmod(0o666)
    stage.pinfix(*once, status=None, **as_ordinary_user(stage.folder))
    only_satellites = "".join(re.findall(r"\$..GSV.*\n", stage.simulate("static", 30)))
    for log in "plain words\n" * 50, stage.simulate("none", 90), only_satellites:
        stage.pinfix("once", "--replay", "-", stdin=log, status=None)


@scene
def searches(stage):
    once = ["once", "--replay", "-"]
    standing = stage.simulate("static", 600, "--compass")
    # With so small an error for each unit of HDOP, the address is a house.
    exact = ["--accuracy", "20", "--uere", "1"]
    stage.pinfix(*once, *exact, stdin=with_receiver_accuracy(standing))
    never = [*once, "--accuracy", "0"]
    stage.pinfix(*never, stdin=stage.simulate("static", 2, "--warm", "--rate", "4", start="12:00:00.250"))
    stage.pinfix(*never, "--timeout", "9", "--cold-start", "0", stdin=standing)
    stage.pinfix(*never, stdin=standing)
    undated = "".join(re.findall(r"\$..GGA.*\n", standing))
    stage.pinfix(*once, *exact, stdin=undated)
    (stage.folder / "cut.pinfix").write_bytes((stage.folder / "town.pinfix").read_bytes()[:100])
    stage.pinfix(*once, index="cut.pinfix", stdin=stage.simulate("static", 600, at="47.1410,9.5215"))


@scene
def addresses(stage):
    """A flat, a toss-up, a named house, a named place and a numbered road, each with a tag."""
    places = ["47.1399,9.519", "47.1399,9.51915", "47.1399,9.521", "47.1415,9.52", "47.139,9.5219"]
    for number, place in enumerate(places):
        log = stage.simulate("static", 3, "--warm", "--wander", "0", at=place)
        stage.pinfix("once", "--replay", "-", "--warm-up", "0", "--uere", "7", index="park.pinfix", stdin=log)
        stage.pinfix("tag", f"park {number}", index="park.pinfix")


@scene
def corrections(stage):
    for quality in 2, 4, 5:
        stage.pinfix("once", "--replay", "-", stdin=with_quality(stage.simulate("static", 90, "--warm"), quality))
    # This date is 1024 weeks before 25 December 2026.
    stage.port().talk(lambda second: burst(second, date="110507"))
    stage.pinfix("once", "--device", "gps", "--baud", "9600", "--warm-up", "0")


@scene
def many_regions(stage):
    """The names of the regions do not all fit in a record."""
    latitude, longitude = HOUSE.split(",")
    names = [f"{number:02} {'x' * 97}" for number in range(42)]
    stage.settings.write_text(
        "".join(f"[region {name}]\nlat={latitude}\nlon={longitude}\nradius=99\n" for name in names)
    )
    stage.pinfix("once", "--replay", "-", stdin=stage.simulate("static", 90, "--warm"))
    keep_only(stage, "fix")


@scene
def service(stage):
    stage.settings.write_text(REGIONS + "timout = 5\n")
    faults = ["--gpio-chip", "absent", "--led", "5", "--rotate-size", "64", "--readable", "/dev/full"]
    service = stage.serve("--accuracy", "0", "--timeout", "1h", "--chrony-socket", "absent", *faults)
    stage.settings.write_text(REGIONS)
    for command in "stop", "start", "stop":
        stage.pinfix(command, status=None)
    stage.receiver()
    service.press()
    service.wait_for_status(lambda status: "lat" in status)
    stage.pinfix("stop")
    stage.wait_for("fix")
    stage.pinfix("tag", "live")
    service.end()


@scene
def full_disk(stage):
    (stage.folder / "long.nmea").write_text(stage.simulate("drive", 4000, "--warm", "--course", "0"))
    service = stage.serve("--replay", "long.nmea", "--mode", "track", "--distance-filter", "0", "--search-at-boot=no")
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (0, unlimited))
    stage.pinfix("start")
    service.wait_for_status(lambda status: status.get("fix_time", "") >= "2026-06-01T13:06")
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    stage.wait_for("warning")
    service.end()
    keep_only(stage, "warning")


@scene
def failed_rotation(stage):
    stage.journal.write_text("#" * 1100 + "\n")
    stage.journal.chmod(0o666)
    stranger = as_ordinary_user(stage.folder)
    log = stage.simulate("none", 90)
    stage.folder.chmod(0o555)
    stage.pinfix("once", "--replay", "-", "--rotate-size", "1k", stdin=log, status=None, **stranger)
    stage.folder.chmod(0o700)
    keep_only(stage, "warning")


@scene
def tags(stage):
    stage.pinfix("once", "--replay", "-", "--uere", "1", stdin=stage.simulate("static", 600))
    for arguments in [
        ["camp", "--note", 'By the "river"\n\\ 🏕', "--category", "sleep"],
        ["=1+1"],
        ["gone"],
        ["Café"],
        ["=1+1", "--edit", "--note", "<wet> & cold", "--category", "fuel"],
        ["camp", "--rename", "Camp 1"],
        ["Café", "--move", "47.1401,9.5200"],
        ["gone", "--remove"],
    ]:
        stage.pinfix("tag", *arguments)


@scene
def tracks(stage):
    east = ["--warm", "--course", "90"]
    log = stage.simulate("static", 90, "--warm", "--compass")
    log += stage.simulate("walk", 130, *east, start="12:01:30")
    log += stage.simulate("static", 420, "--warm", at="47.1399,9.5211", start="12:03:40")
    log += stage.simulate("walk", 80, *east, at="47.1399,9.5211", start="12:10:40")
    log += stage.simulate("none", 20, start="12:12:00")
    log += stage.simulate("walk", 30, *east, at="47.1399,9.5229", start="12:12:20")
    far = ["--mode", "significant", "--interval", "100", "--significant-distance", "150"]
    near = ["--distance-filter", "60", "--heading-filter", "60", "--declination", "3", "--activity", "walking"]
    for flags in far, near:
        stage.pinfix("track", "--replay", "-", *flags, stdin=log)


@scene
def watch(stage):
    """A boat lies at anchor, loses the sky, drags out of its circle, and comes back."""
    stage.settings.write_text(ANCHOR)
    centre = "47.1409,9.5187"
    log = stage.simulate("static", 90, "--warm", at=centre)
    log += stage.simulate("none", 60, start="12:01:30")
    log += stage.simulate("static", 30, "--warm", at=centre, start="12:02:30")
    log += stage.simulate("walk", 60, "--warm", "--course", "0", at=centre, start="12:03:00")
    log += stage.simulate("walk", 55, "--warm", "--course", "180", at="47.14165,9.5187", start="12:04:00")
    log += stage.simulate("static", 60, "--warm", at=centre, start="12:04:55")
    stage.pinfix("track", "--replay", "-", "--distance-filter", "60", stdin=log)


@scene
def silenced_alarm(stage):
    """The service is restarted during an alarm. The alarm is then silenced by the button, and ended by a stop."""
    stage.settings.write_text(ANCHOR)
    stage.receiver()
    service = stage.serve()
    stage.wait_for("alarm")
    service.end()
    service = stage.serve()
    wait_for(lambda: len(stage.written("alarm")) == 2, "the alarm after the restart")
    service.press()
    stage.wait_for("silenced")
    stage.pinfix("stop")
    stage.wait_for("cleared")
    service.end()
