"""Sharing the receiver and setting the clock, from inside the units' sandboxes. These run in order, with one boot."""

import json
import time
from datetime import UTC, datetime

import pytest
from guest import Receiver, wait_for
from support import records, sentence

SOCKET, SET_CLOCK = "pinfix-gpsd.socket", "pinfix-set-clock.service"
YEAR = 365 * 86400
# Installs chrony as its package would, but without NTP servers and files that this board does not have.
INSTALL_CHRONY = """
dpkg-deb --fsys-tarfile /opt/chrony.deb | tar x -C / --keep-directory-symlink --exclude './usr/share/[dm]*'
echo 'u _chrony -' | systemd-sysusers -
grep -E '^(confdir|makestep)' /usr/share/chrony/chrony.conf >/etc/chrony/chrony.conf
"""
SERVE_NMEA = """
stty -F /dev/ttyS0 raw -echo
systemd-run --unit nmea systemd-socket-activate -l 127.0.0.1:10110 -a --inetd cat /dev/ttyS0
"""


def true_time(_):
    now = datetime.now(UTC)
    clock, where = now.strftime("%H%M%S.%f")[:9], "5200.85200,N,00421.78000,E"
    return sentence(f"GPGGA,{clock},{where},1,09,1.0,4.2,M,47.0,M,,") + sentence(
        f"GPRMC,{clock},A,{where},0.0,,{now:%d%m%y},,,A"
    )


def show(guest, unit, name):
    return guest.run(f"systemctl show --value -p {name} {unit}")


def latitudes(guest, server):
    reports = records(guest.run(f"as outsider gpspipe -w -n 6 {server}").replace("\r", ""))
    return {report["lat"] for report in reports if "lat" in report}


def doctor(guest):
    found = records(guest.attempt("pinfix doctor --format json")[1])
    return {record["check"]: record for record in found if "check" in record}


@pytest.fixture(scope="module")
def set_up(installed, first_boot):
    guest = installed
    assert guest.attempt(f"systemctl is-enabled {SOCKET} {SET_CLOCK}")[1].split() == ["disabled"] * 2
    guest.configure(device="/dev/serial0", board="none", led="none", search_at_boot="no")
    guest.run("pinfix setup --yes --gpsd --set-clock")
    yield
    guest.run(f"systemctl stop {SOCKET} {SET_CLOCK} pinfix; pinfix setup --yes --undo; systemctl daemon-reload")


def test_the_socket_listens_on_both_loopbacks_even_while_ipv6_is_switched_off(guest, set_up):
    switch = "/proc/sys/net/ipv6/conf/lo/disable_ipv6"
    with Receiver(guest, "uart", true_time):
        guest.run(f"echo 1 >{switch}; systemctl start {SOCKET} pinfix; echo 0 >{switch}")
        assert latitudes(guest, "[::1]:2947") == {52.0142}


def test_a_clock_set_to_last_year_is_right_after_boot(guest, set_up):
    guest.run("sync")
    guest.pull_the_plug()
    guest.power_on(f"systemd.clock_usec={int(time.time() - YEAR)}000000", "ipv6.disable=1")
    guest.wait_until_booted()
    assert int(guest.run("echo $EPOCHSECONDS")) < time.time() - YEAR / 2, "the boot has ended with no sky"
    with Receiver(guest, "uart", true_time):
        wait_for(lambda: int(guest.run("echo $EPOCHSECONDS")) > time.time() - YEAR / 2, "the step")
    before, told, after = time.time(), float(guest.run("echo $EPOCHREALTIME")), time.time()
    assert before - 1 < told < after + 1
    wait_for(lambda: show(guest, SET_CLOCK, "SubState") == "exited", "the unit's end")
    assert "Stepped the clock forward" in guest.run(f"journalctl -b -u {SET_CLOCK}")


def test_gpspipe_is_served_with_no_ipv6_by_a_service_with_no_network_or_capability(guest, set_up):
    assert not guest.succeeds("test -e /proc/net/if_inet6")
    with Receiver(guest, "uart", true_time):
        assert latitudes(guest, "127.0.0.1") == {52.0142}
    process = f"/proc/{guest.service('MainPID')}"
    assert guest.run(f"readlink {process}/ns/net") != guest.run("readlink /proc/1/ns/net")
    assert int(guest.run(f"grep CapBnd {process}/status").split()[1], 16) == 0
    assert guest.journal() == []


def test_the_sandbox_lets_a_gnss_device_be_opened(guest, set_up):
    # The node has no receiver behind it, so an open that gets past the sandbox fails as "no such device or address".
    guest.run("mknod -m 666 /dev/gnss0 c $(sed -n 's/ gnss$//p' /proc/devices) 0")
    guest.restart(device="/dev/gnss0", timeout=1)
    assert "no such device or address" in guest.wait_for_record("error ")


def test_a_tcp_source_and_chrony_work_through_their_drop_ins(guest, set_up):
    guest.run(INSTALL_CHRONY + SERVE_NMEA)
    try:
        with Receiver(guest, "uart", true_time):
            guest.restart(device="tcp://127.0.0.1:10110", search_at_boot="no")
            assert "sandbox keeps it from the network" in doctor(guest)["port"]["message"]
            guest.run("pinfix setup --yes --chrony; systemctl daemon-reload; systemctl restart chrony pinfix")
            assert guest.run(f"tr '\\0' ' ' </proc/{show(guest, 'chrony', 'MainPID')}/cmdline").split()[-1] == "-s"
            found = doctor(guest)
            assert [found[check]["result"] for check in ["port", "chrony", "gpsd"]] == ["ok"] * 3, json.dumps(found)
            wait_for(lambda: guest.run("chronyc -c sources").split(",")[5] != "0", "chrony to count a sample")

            # As after an earlier release's setup, and with gpsd installed since.
            guest.run("sed -i '$d' /etc/default/chrony; echo '[Socket]' >/usr/lib/systemd/system/gpsd.socket")
            found = doctor(guest)
            assert "lacks -s" in found["chrony"]["message"] and "not masked" in found["gpsd"]["message"], found
    finally:
        guest.attempt("rm -f /usr/lib/systemd/system/gpsd.socket; systemctl stop chrony nmea")
