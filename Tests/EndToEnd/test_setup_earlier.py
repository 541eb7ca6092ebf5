"""pinfix setup and its undo, on cards that earlier releases have set up.

earlier_setups/COMMIT.json holds what that commit's program changed on each card. To record another release, run this
file as a script with its program: PINFIX_BIN=FOLDER python test_setup_earlier.py COMMIT SCENE...
"""

import json
import sys
import tempfile
from pathlib import Path

import pytest
from support import ROOT
from test_setup import DROP_IN, PI_4, PI_5, REST, Card
from test_setup_sharing import CLOCK, CLOCK_LINK, SETTINGS, UNITS

RECORDINGS = Path(__file__).with_name("earlier_setups")
STICK = "LABEL=LOG /media/log vfat nofail 0 0\n"
CONFIG = b"dtparam=audio=on\nenable_uart=0\n[cm4]\notg_mode=1"
# Each scene is a board, its settings file and the flags for setup.
SCENES = {
    "home": (PI_4, "led = activity\noutput = /home/pi/gps/a.log\n", []),
    "pi-5": (PI_5, "output = /tmp/gps/a.log\n", []),
    "shared": (
        PI_4,
        "output = /media/log/gps/a.log\nlatest = /srv/gps/now.json\ngpsd-listen = localhost:2948\n",
        ["--chrony", "--set-clock", "--gpsd", "--usb-copy"],
    ),
    "no-settings": (PI_4, None, ["--chrony"]),
}
RECORDED = [(path.stem, scene) for path in sorted(RECORDINGS.glob("*.json")) for scene in json.loads(path.read_text())]


def make_card(root, scene):
    """A card with the package and chrony, and with logins on two serial ports, of which the user has masked one."""
    machine, settings, _ = SCENES[scene]
    card = Card(root, config=CONFIG, cmdline=b"console=serial0,115200 " + REST + b"\n", machine=machine)
    for unit in [*UNITS, "pinfix-usb-copy@.service"]:
        card.put(f"usr/lib/systemd/system/{unit}", (ROOT / "packaging" / unit).read_bytes())
    card.put("usr/sbin/chronyd", b"")
    card.put("etc/chrony/chrony.conf", b"confdir /etc/chrony/conf.d\n")
    card.put("etc/fstab", STICK.encode())
    if settings is not None:
        card.put(SETTINGS, settings.encode())
    units = root / "etc/systemd/system"
    (units / "getty.target.wants").mkdir()
    for port in ["ttyS0", "ttyAMA0"]:
        (units / f"getty.target.wants/serial-getty@{port}.service").symlink_to("/lib/systemd/system/a@.service")
    (units / "serial-getty@ttyS0.service").symlink_to("/dev/null")
    return card


def record(scene):
    """Runs setup, and returns each path that it changed: a file's text, a link's target, or None for a folder."""
    with tempfile.TemporaryDirectory() as folder:
        card = make_card(Path(folder), scene)
        before = card.everything()
        card.setup("--yes", *SCENES[scene][2])
        changes = {}
        for path, content in sorted(card.everything().items()):
            if path in before and before[path] == content:
                continue
            name = str(path.relative_to(card.root))
            if isinstance(content, bytes):
                changes[name] = {"text": content.decode()}
            else:
                changes[name] = content and {"link": content}
        return changes


def set_up_by(commit, scene, root):
    """Returns the card as that release left it, and everything that was on it before."""
    card = make_card(root, scene)
    before = card.everything()
    for name, change in json.loads((RECORDINGS / f"{commit}.json").read_text())[scene].items():
        if change is None:
            (root / name).mkdir()
        elif "link" in change:
            (root / name).symlink_to(change["link"])
        else:
            (root / name).write_text(change["text"])
    assert (root / "etc/pinfix/setup.list").exists()
    return card, before


def files(everything):
    return {path: content for path, content in everything.items() if content is not None}


def test_both_releases_are_recorded():
    assert {commit for commit, _ in RECORDED} >= {"6a8da56", "ee7f8a1"}


@pytest.mark.parametrize(("commit", "scene"), RECORDED)
def test_setup_finds_nothing_to_change_and_undo_takes_everything_back(tmp_path, commit, scene):
    card, before = set_up_by(commit, scene, tmp_path)
    assert "nothing to change" in card.setup("--yes", *SCENES[scene][2]).stdout
    card.setup("--undo", "--yes")
    assert card.everything() == before


@pytest.mark.parametrize(("commit", "scene"), RECORDED)
def test_setup_with_other_settings_gives_the_same_files_as_on_a_new_card(tmp_path, commit, scene):
    card, before = set_up_by(commit, scene, tmp_path / "earlier")
    new = make_card(tmp_path / "new", scene)
    for each in card, new:
        each.setup("--yes", *SCENES[scene][2], "--gpsd", "--output", "/srv/b/a.log", "--led", "none")
    written = files(card.everything())
    for path, content in files(new.everything()).items():
        # The earlier releases gave units no mark, and began a new settings file with no comment.
        is_mark = path.parent.name.startswith(("serial-getty", "pinfix-gpsd", "pinfix-set-clock"))
        if not is_mark and path.name != "pinfix.conf":
            assert written[card.root / path.relative_to(new.root)] == content
    assert not list(card.root.glob("etc/udev/rules.d/61-*"))
    card.setup("--undo", "--yes")
    assert files(card.everything()) == files(before)


@pytest.mark.parametrize("runs_again", [False, True])
@pytest.mark.parametrize("commit", ["6a8da56", "ee7f8a1"])
def test_undo_keeps_edits_to_the_boot_files_and_the_drop_in(tmp_path, commit, runs_again):
    card, _ = set_up_by(commit, "home", tmp_path)
    card.config.write_bytes(card.config.read_bytes().replace(b"uart=1\n", b"uart=1\ndtparam=spi=on\n"))
    card.cmdline.write_bytes(card.cmdline.read_bytes().replace(b"5a1b2c3d", b"00c0ffee"))
    if runs_again:
        card.cmdline.write_bytes(b"console=serial0,115200 " + card.cmdline.read_bytes())
        card.setup("--yes")
        assert b"serial0" not in card.cmdline.read_bytes()
    drop_in = (tmp_path / DROP_IN).read_bytes() + b"ReadWritePaths=/srv/hooks\n"
    card.put(DROP_IN, drop_in)

    assert "so it stays" in card.setup("--undo", "--yes").stdout

    assert card.config.read_bytes() == CONFIG + b"\n[all]\ndtparam=spi=on\n"
    assert card.cmdline.read_bytes() == b"console=serial0,115200 " + REST.replace(b"5a1b2c3d", b"00c0ffee") + b"\n"
    assert (tmp_path / DROP_IN).read_bytes() == drop_in
    assert not list(tmp_path.rglob("*.pinfix-*")) and not list(tmp_path.glob("etc/udev/rules.d/*"))


def test_undo_keeps_a_tuned_reference_clock_and_a_unit_that_is_not_in_the_list(tmp_path):
    card, _ = set_up_by("ee7f8a1", "no-settings", tmp_path)
    tuned = (tmp_path / CLOCK).read_bytes().replace(b"offset 0.2", b"offset 0.135")
    card.put(CLOCK, tuned)
    card.put(SETTINGS, (tmp_path / SETTINGS).read_bytes() + b"accuracy = 25\n")
    (tmp_path / CLOCK_LINK).parent.mkdir()
    (tmp_path / CLOCK_LINK).symlink_to("/usr/lib/systemd/system/pinfix-set-clock.service")
    card.setup("--undo", "--yes")
    assert ((tmp_path / CLOCK).read_bytes(), (tmp_path / SETTINGS).read_bytes()) == (tuned, b"accuracy = 25\n")
    assert (tmp_path / CLOCK_LINK).is_symlink()


if __name__ == "__main__":
    recording = {scene: record(scene) for scene in sys.argv[2:]}
    (RECORDINGS / f"{sys.argv[1]}.json").write_text(json.dumps(recording, indent=1) + "\n")
