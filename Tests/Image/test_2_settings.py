"""The settings that need more of the system than the service, all in one boot."""

import json

import pytest
from guest import Receiver, wait_for
from live import burst
from stick import Stick

PASSWORD = "not-for-hooks"
SETTINGS = [
    "warm-up = 0",
    f"web-password = {PASSWORD}",
    "output = /media/log/fixes.log",
    "gpsd-listen = 0.0.0.0:2947",
    "chrony-socket = /run/chrony.pinfix.sock",
    "on-event = my hook.sh",
    "on-event = owntracks -t 200",
    "hook-timeout = 240",
    "hook-events = fix",
    "buzzer = 15",
]
# Notepad may save it with a byte order mark and CRLF.
HOOK = "#!/bin/sh\r\n{ cat /boot/firmware/pinfix.conf; echo $PINFIX_EVENT; } >/run/pinfix/heard 2>&1\r\n"


@pytest.fixture(scope="module")
def stick(pi):
    pi.copy_test_tools()
    pi.card.add_settings(*SETTINGS)
    pi.card.write("my hook.sh", HOOK.encode("utf-8-sig"))
    pi.card.write("mosquitto_pub", b"-h localhost\r\n-p 1884\r\n")
    pi.card.write("maps/broken.osm.pbf", b"<html>")
    pi.boot()
    stick = Stick(pi, "stick", "LOG")
    stick.plug()
    with Receiver(pi, "pl011", burst):
        yield stick


def status(pi):
    return json.loads(pi.attempt("pinfix status --format json 2>/dev/null")[1])


def test_the_journal_goes_to_the_stick_that_has_its_name(pi, stick):
    wait_for(lambda: "fixes.log" in stick.names() and b" fix " in stick.read("fixes.log"), "the fix", pause=2)


def test_a_script_from_a_pc_runs_and_cannot_read_the_passwords(pi, stick):
    wait_for(lambda: pi.succeeds("grep -qx fix /run/pinfix/heard"), "the hook", pause=2)
    assert "Permission denied" in pi.run("cat /run/pinfix/heard")
    assert not pi.succeeds(f"journalctl -b | grep -q {PASSWORD}")
    assert pi.run(f"grep -rl {PASSWORD} /run/pinfix* /media/log") == "/run/pinfix-card/web-password"


def test_the_owntracks_hook_tries_the_broker_that_the_card_names(pi, stick):
    wait_for(lambda: pi.succeeds("journalctl -b -u pinfix | grep -q 'Connection refused'"), "the attempt", pause=5)


def test_gpsds_programs_and_chrony_are_served(pi, stick):
    assert '"class":"VERSION"' in pi.run("head -n 1 </dev/tcp/127.0.0.1/2947")
    wait_for(lambda: status(pi).get("chrony") == "sending", "chrony", pause=2)


def test_the_note_names_a_bad_setting_and_a_bad_map_and_nothing_else_on_the_drive_changes(pi, stick):
    wait_for(lambda: b"broken.osm.pbf" in pi.card.read("PROBLEMS.txt"), "the note", pause=2)
    note = pi.card.read("PROBLEMS.txt")
    assert b"GPIO15" in note and len(note) == 4096
    # The seventh figure counts the sectors that were written. The note has 8, and is written at most twice.
    assert 0 < int(pi.run("cat /sys/class/block/mmcblk*p1/stat").split()[6]) <= 16
    assert pi.run("systemctl --failed --no-legend") == ""
