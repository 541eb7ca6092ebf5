"""pinfix setup --web, on a mounted card."""

import re
import shutil
import subprocess

import pytest
from support import ROOT
from test_setup import Card
from test_setup_sharing import lines

UNITS = ["pinfix-web.socket", "pinfix-web.service"]
PASSWORD = "etc/pinfix/web-password"
LINK = "etc/systemd/system/sockets.target.wants/pinfix-web.socket"
DROP_IN = "etc/systemd/system/pinfix-web.service.d/50-pinfix-setup.conf"


@pytest.fixture
def card(tmp_path):
    card = Card(tmp_path)
    for unit in UNITS:
        card.put(f"usr/lib/systemd/system/{unit}", (ROOT / "packaging" / unit).read_bytes())
    card.put("etc/hostname", b"boat\n")
    return card


def test_the_page_gets_a_new_secret_password_and_undo_takes_it_back(card):
    card.setup("--yes")
    assert not (card.root / LINK).is_symlink() and not (card.root / PASSWORD).exists()
    passwords = set()
    for _ in range(2):
        said = card.setup("--yes", "--web").stdout
        password = (card.root / PASSWORD).read_text()
        assert re.fullmatch(r"(\w{4}-){3}\w{4}\n", password) and (card.root / PASSWORD).stat().st_mode & 0o777 == 0o600
        assert "http://boat.local:8947/" in said and "plain HTTP" in said and password.strip() not in said
        assert (card.root / LINK).is_symlink()
        assert "nothing to change" in card.setup("--yes", "--web").stdout
        assert (card.root / PASSWORD).read_text() == password
        passwords.add(password)
        assert password.strip() not in card.setup("--yes", "--undo").stdout
        assert not (card.root / LINK).is_symlink() and not (card.root / PASSWORD).exists()
    assert len(passwords) == 2


def test_the_owners_password_and_port_are_kept_and_an_empty_file_is_closed(card):
    card.put("etc/systemd/system/pinfix-web.socket.d/port.conf", b"[Socket]\nListenStream=\nListenStream=80\n")
    card.put(PASSWORD, b"my own\n")
    assert "http://boat.local:80/" in card.setup("--yes", "--web").stdout
    assert (card.root / PASSWORD).read_text() == "my own\n"
    card.put(PASSWORD, b"")
    card.setup("--yes", "--web")
    assert (card.root / PASSWORD).stat().st_size > 0 and (card.root / PASSWORD).stat().st_mode & 0o777 == 0o600


def test_the_page_may_only_read_a_journal_in_a_home(card):
    card.setup("--yes", "--web")
    assert not (card.root / DROP_IN).exists()
    card.setup("--yes", "--output", "/home/pi/gps/a.log")
    assert lines((card.root / DROP_IN).read_bytes()) == ["ProtectHome=tmpfs", 'BindReadOnlyPaths="-/home/pi/gps"']
    card.setup("--yes", "--undo")
    assert not (card.root / DROP_IN).exists()


def test_the_page_needs_its_package(tmp_path):
    assert "Install the package pinfix-web" in Card(tmp_path).setup("--yes", "--web", status=66).stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_knows_every_line_of_the_pages_units(tmp_path):
    for unit in UNITS:
        (tmp_path / unit).write_text(
            (ROOT / "packaging" / unit).read_text().replace("/usr/bin/pinfix-web", "/bin/true")
        )
    command = ["systemd-analyze", "verify", "--man=no", *(tmp_path / unit for unit in UNITS)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "pinfix-web" not in result.stderr, result.stderr
