"""The steps of the guides that need an installed pinfix but do not call it, taken from their pages."""

import os
from fnmatch import fnmatch
from pathlib import Path

import pytest
from guest import VOYAGE, Receiver
from manual import BOARD_PROGRAMS, blocks, other_steps

STEPS = [step for step in other_steps() if step.commands[0][0] in BOARD_PROGRAMS and "/tmp/" not in step.line]
# The tests are root already.
AS_A_USER = 'sudo() { "$@"; }; cd /var/tmp\n'
DROP_IN = "/etc/systemd/system/pinfix.service.d/network.conf"


@pytest.fixture(scope="module")
def in_use(installed, first_boot):
    guest = installed
    with Receiver(guest, "uart", VOYAGE):
        guest.restart()
        guest.wait_for_record("fix ")
    guest.mount_share()
    guest.run("pinfix setup --yes --web --board none; cp /mnt/quay.osm /var/tmp/germany-latest.osm.pbf")
    yield
    leftovers = f"/var/tmp/germany* /var/lib/pinfix/maps/germany.pinfix /etc/pinfix/curlrc {DROP_IN}"
    guest.run(f"rm -f {leftovers}; pinfix setup --yes --undo; systemctl daemon-reload")


@pytest.mark.parametrize("step", STEPS, ids=str)
def test_the_step_works(step, guest, in_use):
    guest.run("systemctl reset-failed; systemctl start pinfix")
    if step.words[0] == "tail":
        assert guest.run(f"{step} | head -n 1")
    else:
        guest.run(AS_A_USER + step.line)
    if "-u" in step.words:
        guest.run(f"systemctl cat {step.words[-1]}")


def test_the_copied_index_and_the_servers_password_can_be_read_by_the_service(guest, in_use):
    guest.run("as pinfix cat /var/lib/pinfix/maps/germany.pinfix /etc/pinfix/curlrc >/dev/null")
    assert not guest.succeeds("as member cat /etc/pinfix/curlrc")


def test_the_drop_in_for_hooks_gives_the_service_the_network(guest, in_use):
    def has_network():
        return guest.run(f"readlink /proc/{guest.service('MainPID')}/ns/net") == guest.run("readlink /proc/1/ns/net")

    assert not has_network()
    guest.run(AS_A_USER + blocks("docs/hooks.md", "sh")[-1])
    assert has_network()


def test_each_package_that_a_guide_installs_is_one_that_was_built():
    built = [Path(path).name for path in os.environ["PINFIX_PACKAGES"].splitlines()]
    patterns = [word for step in other_steps() for word in step.words if word.startswith("./")]
    matches = [name for pattern in patterns for name in built if fnmatch(f"./{name}", pattern)]
    assert sorted(matches) == sorted(built)
