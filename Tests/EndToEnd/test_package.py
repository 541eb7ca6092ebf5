"""What dpkg does with the settings file, in a root of the test's own."""

import os
import shutil
import subprocess

import pytest
from support import PINFIX, ROOT

pytestmark = pytest.mark.skipif(
    os.getuid() != 0 or not all(map(shutil.which, ["dpkg", "systemd-sysusers"])), reason="needs root, dpkg and systemd"
)
EDITED = "accuracy = 25\n"


def run(*command, **options):
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """Made in a copy, to leave dist/ alone, and around a stub, since a debug build cannot be packaged."""
    copy = tmp_path_factory.mktemp("checkout")
    names = ["scripts", "packaging", "boards", "docs", "README.md", "CHANGELOG.md", "LICENSE"]
    run("cp", "-r", *(ROOT / name for name in names), copy)
    (copy / "stub.c").write_text(f'#include <unistd.h>\nint main(int n, char **v) {{ return execv("{PINFIX}", v); }}\n')
    run("cc", "-o", copy / "pinfix", copy / "stub.c")
    shutil.copy(copy / "pinfix", copy / "pinfix-web")
    return run(copy / "scripts/package", "--no-index", "native", env=os.environ | {"PINFIX_BIN": str(copy)}).split()


@pytest.fixture
def package(packages):
    return packages[0]


@pytest.fixture
def dpkg(tmp_path):
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    options = [f"--root={root}", f"--log={tmp_path}/log", "--force-script-chrootless", "--force-depends"]
    return lambda *arguments: run("dpkg", *options, *arguments)


@pytest.fixture
def settings(tmp_path):
    return tmp_path / "root/etc/pinfix/pinfix.conf"


def test_the_settings_are_made_once_and_go_only_with_a_purge(package, dpkg, settings, tmp_path):
    dpkg("-i", package)
    assert settings.read_text() == (tmp_path / "root/usr/share/pinfix/pinfix.conf").read_text()
    assert settings.stat().st_mode & 0o777 == 0o644
    settings.write_text(EDITED)
    dpkg("-i", package)
    assert dpkg("--verify", "pinfix") == ""
    dpkg("--remove", "pinfix")
    assert settings.read_text() == EDITED
    dpkg("--purge", "pinfix")
    assert not settings.parent.exists()


def earlier_package(folder, version):
    """Only version 1.0.0 had the settings as a conffile."""
    files = {
        "DEBIAN/control": f"Package: pinfix\nVersion: {version}\nArchitecture: all\nMaintainer: -\nDescription: -\n"
    }
    if version.startswith("1.0.0"):
        files |= {"DEBIAN/conffiles": "/etc/pinfix/pinfix.conf\n", "etc/pinfix/pinfix.conf": "# As first released.\n"}
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    run("dpkg-deb", "--build", folder)
    return f"{folder}.deb"


@pytest.mark.parametrize(
    ("version", "edit", "was_removed"),
    [
        (None, None, False),
        ("1.0.0+debian13", None, False),
        ("1.0.0+debian13", "# Büro\n", False),
        ("1.1.0+debian12", EDITED, False),
        ("1.2.0+debian13", EDITED, False),
        ("1.0.0+debian13", EDITED, True),
    ],
)
def test_only_an_upgrade_turns_the_wired_led_on_and_only_once(
    package, dpkg, settings, tmp_path, version, edit, was_removed
):
    def leds():
        return [line.split()[2] for line in settings.read_text().splitlines() if line.startswith("led =")]

    (tmp_path / "root/proc/device-tree").mkdir(parents=True)
    (tmp_path / "root/proc/device-tree/compatible").write_text("raspberrypi,model-zero-2-w\0")
    if version:
        dpkg("-i", earlier_package(tmp_path / "old", version))
    if edit:
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(edit, "cp1252")
    if was_removed:
        dpkg("--remove", "pinfix")
    dpkg("-i", package)
    assert leds() == (["GPIO17"] if version else []) and settings.read_text().startswith(edit or "#")
    settings.write_text(EDITED)
    dpkg("-i", package)
    assert leds() == []


def test_an_upgrade_from_a_conffile_asks_nothing_and_keeps_the_edits(package, dpkg, settings, tmp_path):
    dpkg("-i", earlier_package(tmp_path / "old", "1.0.0"))
    settings.write_text(EDITED)
    for _ in range(2):
        dpkg("-i", package)
        assert settings.read_text() == EDITED
        assert sorted(os.listdir(settings.parent)) == ["boards", "pinfix.conf"]
    dpkg("--purge", "pinfix")
    assert not settings.parent.exists()


def test_the_optional_units_are_installed_but_off_and_a_purge_takes_their_links(package, dpkg, tmp_path):
    root = tmp_path / "root"
    dpkg("-i", package)
    assert "/usr/share/doc/pinfix/docs/guides/clock.md" in run("dpkg-deb", "--contents", package)
    assert [link.name for link in root.glob("etc/systemd/system/*/pinfix*")] == ["pinfix.service"]
    run(PINFIX, "setup", "--root", root, "--board", "none", "--yes", "--gpsd", "--set-clock")
    dpkg("-i", package)
    units = ["pinfix-gpsd.socket", "pinfix-set-clock.service"]
    assert run("systemctl", "--root", root, "is-enabled", *units).split() == ["enabled"] * 2
    dpkg("--purge", "pinfix")
    assert list(root.glob("etc/systemd/**/pinfix*")) == []


def test_a_purge_ends_the_copy_to_sticks(package, dpkg, tmp_path):
    root = tmp_path / "root"
    dpkg("-i", package)
    run(PINFIX, "setup", "--root", root, "--board", "none", "--yes", "--usb-copy")
    (rule,) = root.glob("etc/udev/rules.d/*")
    dpkg("--purge", "pinfix")
    assert not rule.exists()


def test_the_page_is_off_until_setup_and_a_purge_takes_its_password(packages, dpkg, tmp_path):
    root = tmp_path / "root"
    dpkg("-i", *packages)
    assert list(root.glob("etc/**/*web*")) == []
    run(PINFIX, "setup", "--root", root, "--board", "none", "--yes", "--web")
    assert run("systemctl", "--root", root, "is-enabled", "pinfix-web.socket") == "enabled\n"
    dpkg("--purge", "pinfix-web")
    assert list(root.glob("etc/**/*web*")) == []
