"""Reinstalling and removing the packages, and installing without them. These leave pinfix uninstalled."""

from guest import SETTINGS, VOYAGE, Receiver


def test_installing_over_itself_and_removal_keep_the_journal_and_settings(guest):
    with Receiver(guest, "uart", VOYAGE):
        guest.restart(search_at_boot="no", accuracy=25)
        guest.run("push")
        guest.wait_for_record("fix ")
    journal, settings, before = guest.journal(), guest.run(f"cat {SETTINGS}"), guest.service("MainPID")

    guest.install()
    assert guest.service("ActiveState") == "active" and guest.service("MainPID") != before
    assert (guest.journal(), guest.run(f"cat {SETTINGS}")) == (journal, settings)
    assert guest.run("dpkg --verify pinfix") == "", "the edited settings are not the package's"

    guest.run("systemctl stop pinfix; systemctl enable --now pinfix-gpsd.socket; systemctl start pinfix")
    guest.run("dpkg --remove pinfix-web pinfix")
    assert not guest.succeeds("systemctl is-active pinfix-gpsd.socket")
    assert guest.service("ActiveState") == "inactive" and not guest.succeeds("test -e /usr/bin/pinfix")
    assert (guest.journal(), guest.run(f"cat {SETTINGS}")) == (journal, settings)

    guest.run("dpkg --purge pinfix-web pinfix")
    assert guest.journal() == journal and guest.run("find /etc -name 'pinfix*'") == ""
    alone = guest.run("cd /var/tmp; pinfix-index build /mnt/quay.osm -o quay.pinfix")
    assert "Wrote quay.pinfix" in alone and not guest.succeeds("test -e /usr/bin/pinfix"), "as on a PC that builds maps"


def test_installing_from_a_clone_gives_the_same_service(guest):
    guest.run(
        "dpkg --purge pinfix-index pinfix-web pinfix; mountpoint -q /mnt || mount -t 9p -o trans=virtio share /mnt"
    )
    guest.run("for package in /mnt/*.deb; do dpkg-deb -x $package /var/tmp/built; done")
    known = len(guest.journal())
    with Receiver(guest, "uart", VOYAGE):
        guest.run("PINFIX_BIN=/var/tmp/built/usr/bin /src/scripts/install --prefix /opt/gps --service")
        guest.wait_for_record("fix ", after=known)
    assert guest.run(f"readlink /proc/{guest.service('MainPID')}/exe") == "/opt/gps/bin/pinfix"
    assert guest.service("UnitFileState") == "enabled"

    guest.run("/src/scripts/install --prefix /opt/gps --uninstall")
    assert guest.service("ActiveState") == "inactive"
    assert guest.run("find /opt/gps /etc -not -type d -path '*pinfix*'") == SETTINGS
