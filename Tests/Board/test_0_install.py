"""scripts/install on this machine, where it must touch nothing but its prefix."""

import os
import subprocess

import pytest
from support import BIN, ROOT


def install(*arguments, status=0):
    environment = os.environ | {"PINFIX_BIN": str(BIN)}
    result = subprocess.run([ROOT / "scripts/install", *arguments], env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stderr


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_any_prefix_works_and_can_be_emptied_again(tmp_path):
    prefix = tmp_path / "my programs"
    install("--prefix", prefix)
    assert {"bin/pinfix-index", "share/man/man1/pinfix.1.gz", "share/zsh/site-functions/_pinfix"} <= files(prefix)
    assert "share/man/man5/pinfix.conf.5.gz" in files(prefix)
    unknown = subprocess.run([prefix / "bin/pinfix", "once", "--board", "pi5"], capture_output=True, text=True)
    assert "Did you mean 'pi-5'?" in unknown.stderr, "it finds its board files"
    install(f"--prefix={prefix}", "--uninstall")
    assert files(prefix) == set()


def test_a_staged_install_has_the_service_and_keeps_edited_settings(tmp_path):
    install("--destdir", tmp_path)
    unit = (tmp_path / "usr/local/lib/systemd/system/pinfix.service").read_text()
    assert "ExecStart=/usr/local/bin/pinfix run" in unit and "/usr/bin/pinfix" not in unit
    (tmp_path / "etc/pinfix/pinfix.conf").write_text("timeout = 90\n")
    install("--destdir", tmp_path)
    install("--destdir", tmp_path, "--uninstall")
    assert files(tmp_path) == {"etc/pinfix/pinfix.conf"}
    assert (tmp_path / "etc/pinfix/pinfix.conf").read_text() == "timeout = 90\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--prefix"], "needs a folder"),
        (["--prefx", "/opt"], "not an option"),
        (["--prefix", "/home/me", "--service"], "cannot run from /home/me"),
        (["--uninstall"], "Nothing was installed"),
    ],
)
def test_mistakes_change_nothing(tmp_path, arguments, words):
    assert words in install("--destdir", tmp_path, *arguments, status=1)
    assert files(tmp_path) == set()
