"""scripts/release refuses a commit that must not be released."""

import shutil
import subprocess

import pytest
from support import ROOT, pinfix

SOURCE = "Sources/Core/Geo/Release.swift"


@pytest.fixture
def checkout(tmp_path):
    """A repository with the project's own script and version, and a changelog that has that version."""
    for name in "scripts/release", "scripts/lib.sh", SOURCE:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "CHANGELOG.md").write_text(f"# Changelog\n\n## {version()}\n")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    commit(tmp_path)
    return tmp_path


def version():
    return pinfix("--version").stdout.split()[1]


def commit(checkout):
    subprocess.run(["git", "add", "."], cwd=checkout, check=True)
    author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    subprocess.run(["git", *author, "commit", "-qm", "Test"], cwd=checkout, check=True)


def check(checkout, *arguments, status):
    result = subprocess.run([checkout / "scripts/release", "--check", *arguments], capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stderr


def test_the_version_is_the_programs_own_and_a_tag_must_match_it(checkout):
    assert f"Version {version()}," in check(checkout, f"v{version()}", status=0)
    assert "The tag is v0.1" in check(checkout, "v0.1", status=1)


def test_a_file_that_is_not_committed_is_refused(checkout):
    (checkout / "notes.txt").touch()
    assert "notes.txt" in check(checkout, status=1)


def test_a_version_that_the_changelog_lacks_is_refused(checkout):
    (checkout / "CHANGELOG.md").write_text(f"# Changelog\n\n## {version()}1\n\nThis follows {version()}.\n")
    commit(checkout)
    assert "CHANGELOG.md has no heading" in check(checkout, status=1)


def test_a_date_in_the_future_is_refused(checkout):
    (checkout / SOURCE).write_text((checkout / SOURCE).read_text().replace("year: 2", "year: 3"))
    commit(checkout)
    assert "in the future" in check(checkout, status=1)
