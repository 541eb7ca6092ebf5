"""What pinfix does to receivers, other serial devices and a board's LED: real ptys in a made-up /dev and /sys."""

import os
import re
import signal
import struct
import subprocess
import termios
from fnmatch import fnmatchcase

import pytest
from live import Port, Service, burst, no_sky
from support import PINFIX, ROOT, pinfix, records, wait_for


def ubx(message, payload=b""):
    body = bytes.fromhex(message) + struct.pack("<H", len(payload)) + payload
    first = second = 0
    for byte in body:
        first = (first + byte) % 256
        second = (second + first) % 256
    return b"\xb5\x62" + body + bytes([first, second])


HOUR = 3_600_000
SHORT = ubx("0241", struct.pack("<2I", HOUR, 2))
LONG = ubx("0241", struct.pack("<4I", 0, HOUR, 6, 8))
ASK_VERSION = ubx("0A04")
MOUNTS = """
mount --rbind /dev/pts "$0/dev/pts" && mount --bind /dev/null "$0/dev/null" &&
mount --rbind "$0/dev" /dev && mount --bind "$0/sys" /sys && exec "$@"
"""


class Machine:
    """Programs that are started here see only the test's own ports and LEDs."""

    def __init__(self, root):
        self.root = root
        self.launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNTS, root]
        self.ports = []
        self.services = []
        (root / "dev/pts").mkdir(parents=True)
        (root / "dev/null").touch()
        (root / "sys").mkdir()

    def put(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)
        return self.root / path

    def plug(self, name):
        self.ports.append(Port(self.root / "dev" / name).plug())
        return self.ports[-1]

    def uart(self, name, alias, serves_bluetooth=False):
        """One of a Pi's two, as the mainline kernel shows it."""
        tree = "sys/firmware/devicetree/base"
        self.put(f"{tree}/aliases/{alias}", f"/soc/{alias}\0")
        self.put(f"{tree}/soc/{alias}/{'bluetooth/' * serves_bluetooth}name", "")
        device = self.put(f"sys/class/tty/{name}/device/uevent", "").parent
        (device / "of_node").symlink_to(f"../../../../firmware/devicetree/base/soc/{alias}")
        return self.plug(name)

    def serve(self, *flags):
        self.services.append(Service(self.root, *flags, launcher=self.launcher))
        return self.services[-1]

    def doctor(self, *flags, check="port"):
        own = ["--config", "/dev/null", "--socket", self.root / "control", "--output", self.root / "fixes.log"]
        command = [*self.launcher, PINFIX, "doctor", *own, "--format", "json", *flags]
        found = records(subprocess.run(command, capture_output=True, text=True, timeout=300).stdout)
        return [record for record in found if record.get("check") == check]


@pytest.fixture
def machine(folder):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode != 0:
        pytest.skip("this system allows no private mounts")
    machine = Machine(folder)
    yield machine
    for service in machine.services:
        service.process.kill()
        service.process.wait()
    for port in machine.ports:
        port.unplug()


def pi(name):
    return ["--board", ROOT / f"boards/{name}.board", "--button", "none"]


@pytest.mark.parametrize(
    ("board", "name", "flags", "dark"),
    [
        ("pi-4", "ACT", [], "0"),
        ("pi-4", "ACT", ["--led-active-low", "yes"], "255"),
        ("pi-400", "PWR", [], "0"),
        ("radxa-zero-3w", "board-led", [], "0"),
        ("pi-5", "ACT", ["--led", "activity"], "255"),
        ("pi-cm5", "ACT", ["--led-active-low", "yes"], "0"),
    ],
)
def test_the_activity_led_is_lit_for_a_fix_and_dark_without_the_service(machine, board, name, flags, dark):
    brightness = machine.put(f"sys/class/leds/{name}/brightness", "")
    trigger = machine.put(f"sys/class/leds/{name}/trigger", "none [mmc0]")
    machine.plug("ttyUSB0").talk()
    service = machine.serve(*pi(board), *flags)
    service.wait_for("fix")
    wait_for(lambda: brightness.read_text().split()[-1] != dark, "the light")
    assert service.end() == 0
    levels = brightness.read_text().split()
    assert (levels[0], levels[-1]) == (dark, dark)
    assert trigger.read_text() == "mmc0\n"


@pytest.mark.parametrize("led", ["auto", "activity"])
def test_a_board_that_lacks_its_own_led_has_a_problem_only_if_that_was_asked_for(machine, led):
    machine.plug("ttyUSB0").talk()
    service = machine.serve(*pi("pi-cm4"), "--led", led)
    service.wait_for("fix")
    assert ("No activity LED" in (machine.root / "fixes.log").read_text()) == (led == "activity")
    assert service.end() == 0
    settings = machine.put("wiring.conf", f"led = {led}\nbutton = none\n")
    (found,) = machine.doctor(*pi("pi-cm4")[:2], "--config", settings, check="gpio")
    assert found["result"] == {"auto": "skip", "activity": "fail"}[led]


@pytest.mark.parametrize("usb_id", ["2C7Cp0121", "2C7Cp0125", "2C7Cp0296", "1E0Ep9001", "1546p01A8"])
def test_modemmanager_is_kept_off_only_the_second_at_port_of_each_known_modem(usb_id):
    rules = (ROOT / "packaging/60-pinfix.rules").read_text()
    patterns = re.search(r'ATTRS{modalias}=="(.*)", ENV{ID_MM_PORT_IGNORE}="1"', rules)[1].split("|")
    # This is how the kernel spells the modalias of a USB interface.
    aliases = {number: f"usb:v{usb_id}d0318dc00dsc00dp00icFFisc00ip00in{number:02X}" for number in range(6)}
    ignored = [number for number, alias in aliases.items() if any(fnmatchcase(alias, each) for each in patterns)]
    assert ignored == ([] if usb_id.startswith("1546") else [3])


def test_setup_opens_the_power_led_of_a_pi_400(machine):
    machine.put("proc/device-tree/compatible", "raspberrypi,400\0brcm,bcm2711\0")
    machine.put("etc/pinfix/pinfix.conf", "led = activity\ndevice = /dev/ttyUSB0\n")
    pinfix("setup", "--root", machine.root, "--yes")
    assert '|PWR"' in (machine.root / "etc/udev/rules.d/61-pinfix-activity-led.rules").read_text()
    assert "/leds/PWR" in (machine.root / "etc/systemd/system/pinfix.service.d/50-pinfix-setup.conf").read_text()


def commands_to_ublox(port, service, hardware):
    """Plays a u-blox until pinfix has a fix and lets go. Returns what came after the wake bytes."""
    heard = bytearray()

    def epoch(second):
        heard.extend(news := port.received())
        answer = ubx("0A04", b"ROM CORE".ljust(30, b"\0") + hardware.ljust(10, b"\0"))
        return (answer if hardware and ASK_VERSION in news else b"") + (burst if second > 4 else no_sky)(second)

    port.talk(epoch)
    service.wait_for("fix")
    wait_for(lambda: port.echoes, "the port to be let go")
    port.hush()
    heard.extend(port.received())
    assert heard.startswith(b"\xff" * 8)
    return bytes(heard).lstrip(b"\xff")


@pytest.mark.parametrize(
    ("hardware", "sleep"),
    [(b"00040007", SHORT), (b"00190000", SHORT), (b"000A0000", LONG), (b"", LONG + SHORT)],
    ids=["6", "9", "M10", "no answer"],
)
def test_each_ublox_is_sent_the_form_that_it_takes(port, serve, hardware, sleep):
    assert commands_to_ublox(port, serve("--standby", "ublox"), hardware) == ASK_VERSION + sleep


@pytest.mark.parametrize("name", ["ttyACM0", "gps0"])
def test_force_is_never_sent_to_a_receivers_own_usb_port(machine, port, name):
    node = machine.put("dev/ttyACM0", "")
    (machine.root / "dev/gps0").symlink_to("ttyACM0")
    machine.launcher += ["sh", "-c", f'mount --bind {port.device} /dev/{node.name} && exec "$@"', "sh"]
    service = machine.serve("--device", f"/dev/{name}", "--standby", "ublox")
    assert commands_to_ublox(port, service, b"000A0000") == SHORT


def test_a_receiver_that_misses_its_wake_command_gets_another(port, serve):
    service = serve("--standby", "mtk", "--baud", "9600")
    for _ in range(2):
        assert wait_for(port.received, "a wake command").startswith(b"\r\n")
    port.talk()
    service.wait_for("fix")


def set_up_by_its_owner(port):
    modes = termios.tcgetattr(port.controller)
    modes[0] |= termios.IXOFF
    modes[4:6] = [termios.B1200] * 2
    termios.tcsetattr(port.controller, termios.TCSANOW, modes)
    return termios.tcgetattr(port.controller)


def test_another_device_is_left_as_it_was_once_the_receiver_is_found(machine):
    other, receiver = machine.plug("ttyUSB0"), machine.plug("ttyUSB1")
    modes = set_up_by_its_owner(other)
    service = machine.serve()
    wait_for(lambda: not other.echoes, "the port to open")
    receiver.talk()
    service.wait_for("fix")
    assert termios.tcgetattr(other.controller) == modes


@pytest.mark.parametrize("command", ["run", "once", "track"])
def test_a_port_is_left_as_it_was_on_sigterm(machine, command):
    other = machine.plug("ttyUSB0")
    modes = set_up_by_its_owner(other)
    if command == "run":
        process = machine.serve().process
    else:
        process = subprocess.Popen([*machine.launcher, PINFIX, command, "--config", "/dev/null", "--board", "none"])
    wait_for(lambda: not other.echoes, "the port to open")
    process.send_signal(signal.SIGTERM)
    process.wait(60)
    assert termios.tcgetattr(other.controller) == modes


def test_a_device_that_is_no_receiver_is_left_alone_until_it_is_replugged(machine):
    other = machine.plug("ttyUSB0")
    modes = set_up_by_its_owner(other)
    other.talk(lambda second: b"temperature 21.5\r\n", period=0.1)
    service = machine.serve("--timeout", "3000", "--cold-start", "3000")
    wait_for(lambda: not other.echoes, "the port to open")
    wait_for(lambda: termios.tcgetattr(other.controller) == modes, "the port to be let go")
    service.ask("stop")
    service.ask("start")
    assert "ttyUSB0 sends data that is not NMEA" in service.wait_for_status(lambda now: "waiting" in now)["waiting"]
    assert not service.holds(other)
    # While the old pty is open, the new one cannot be given its number.
    held = os.dup(other.controller)
    other.unplug()
    other.plug().talk()
    os.close(held)
    service.wait_for("fix")


def test_with_no_serial0_the_header_is_found_and_bluetooth_left_alone(machine):
    bluetooth, header = machine.uart("ttyAMA0", "serial0", serves_bluetooth=True), machine.uart("ttyS1", "serial1")
    service = machine.serve(*pi("pi-4"), "--led", "none")
    service.wait_for_status(lambda status: "ttyS1 is silent" in status.get("waiting", ""))
    assert bluetooth.echoes
    header.talk()
    service.wait_for("fix")


def test_doctor_and_setup_know_the_header_by_the_same_name(machine):
    machine.uart("ttyAMA0", "serial0", serves_bluetooth=True)
    header = machine.uart("ttyS1", "serial1")
    header.talk()
    (found,) = machine.doctor(*pi("pi-4")[:2])
    assert found["result"] == "ok" and found["message"].startswith("/dev/ttyS1")
    (found,) = machine.doctor(*pi("pi-4")[:2], "--device", "/dev/serial0")
    assert "header's UART is /dev/ttyS1" in found["message"]

    machine.put("boot/firmware/config.txt", "enable_uart=1\n")
    cmdline = machine.put("boot/firmware/cmdline.txt", "console=tty0 console=ttyS1,115200 root=/dev/sda2\n")
    pinfix("setup", "--root", machine.root, "--yes", "--board", "pi-4")
    assert cmdline.read_text() == "console=tty0 root=/dev/sda2\n"

    header.unplug()
    (found,) = machine.doctor(*pi("pi-4")[:2])
    assert "switched off" in found["message"]


def shadowing(machine, *folders):
    """Lets the machine's programs see its own copies of these folders too."""
    for folder in folders:
        (machine.root / folder).mkdir(parents=True, exist_ok=True)
    binds = " && ".join(f'mount --bind "$0/{folder}" /{folder}' for folder in folders)
    machine.launcher += ["sh", "-c", binds + ' && exec "$@"', machine.root]


def test_doctor_warns_before_a_kernel_update_on_debian_takes_the_port(machine):
    shadowing(machine, "boot", "etc/default")
    machine.uart("ttyS1", "serial1").talk()
    machine.put("boot/firmware/config.txt", "# It is automatically generated upon install or update\nenable_uart=1\n")
    machine.put("boot/firmware/cmdline.txt", "console=tty0 root=/dev/sda2\n")
    assert "next kernel update" in machine.doctor(*pi("pi-4")[:2])[-1]["message"]
    pinfix("setup", "--root", machine.root, "--yes", "--board", "pi-4")
    assert [found["result"] for found in machine.doctor(*pi("pi-4")[:2])] == ["ok"]


def test_the_unit_leaves_the_ipc_objects_of_its_shared_group_alone():
    lines = (ROOT / "packaging/pinfix.service").read_text().splitlines()
    assert "Group=dialout" in lines and not any(line.startswith("RemoveIPC") for line in lines)
