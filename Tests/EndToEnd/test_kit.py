"""The libraries, as another package sees them: the documented examples, built once against a git URL."""

import os
import re
import shutil
import subprocess

import pytest
from support import PINFIX, ROOT, pinfix

EXAMPLES = ROOT / "docs/examples"
BUILD = ["swift", "build", "-debug-info-format", "none", "--disable-index-store", "--disable-dependency-cache"]
PUBLIC_MODULES = ["Geo", "Geocoder", "NMEA", "PinfixKit"]


def run(*command, status=0, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1500, **options)
    assert result.returncode == status, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The release is a commit of the files as they are now. By version, SwiftPM also refuses unsafe flags."""
    top = tmp_path_factory.mktemp("kit")
    release, client = top / "pinfix", top / "client"
    for name in ("Sources", "Tests"):
        shutil.copytree(ROOT / name, release / name)
    shutil.copy(ROOT / "Package.swift", release)
    plain = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "1.0.0"]):
        run(*git, *step, cwd=release, env=plain)

    shutil.copytree(EXAMPLES, client, ignore=shutil.ignore_patterns(".build", "Package.resolved"))
    manifest = (client / "Package.swift").read_text()
    local = 'name: "pinfix", path: "../.."'
    assert local in manifest
    (client / "Package.swift").write_text(manifest.replace(local, f'url: "{release.as_uri()}", from: "1.0.0"'))
    assert "warning:" not in run(*BUILD, cwd=client)
    yield client / ".build/debug"
    shutil.rmtree(top)


@pytest.fixture(scope="module")
def ride(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "ride.nmea"
    path.write_text(pinfix("simulate", "bike", "--warm", "--course", "90", "--duration", "60").stdout)
    return path


def test_a_client_gets_a_fix_from_a_port(programs, port):
    port.talk()
    latitude, longitude, address = run(programs / "where-am-i", port.path).split(" ", 2)
    assert (float(latitude), float(longitude)) == pytest.approx((47.13927, 9.5225), abs=1e-6)
    assert "Vaduz" in address


def test_a_client_gets_a_fix_through_the_service(programs, serve, port):
    service = serve("--mode", "track")
    port.talk()
    service.wait_for("position")
    assert "in use by another program" in run(programs / "where-am-i", port.path, status=1)
    latitude, longitude = run(programs / "ask-service", service.socket).split()
    assert (float(latitude), float(longitude)) == pytest.approx((47.13927, 9.5225), abs=1e-6)


def test_a_client_needs_no_system_package(programs):
    built = {path.parent.stem for path in programs.glob("*.build/*.o")}
    assert "PinfixEngine" in built and not built & {"PinfixCGPIO", "PinfixRecords", "PinfixCOsmium"}
    assert not re.search("gpiod|json-c|expat", run("readelf", "-d", programs / "where-am-i"))


def test_a_client_learns_why_there_is_none(programs, tmp_path):
    assert f"Cannot open {tmp_path}/gps" in run(programs / "where-am-i", tmp_path / "gps", status=1)


def test_a_client_follows_a_log(programs, ride):
    lines = run(programs / "follow", ride).splitlines()
    assert len([line for line in lines if line.startswith("at ")]) == 4
    inside, left, heading, home = [line for line in lines if not line.startswith("at ")]
    assert (inside, left) == ("inside home", "exit home")
    assert float(heading.removeprefix("heading ")) == pytest.approx(90, abs=10)
    assert home.startswith("home is ") and "Vaduz" in home


def test_nmea_and_geocoder_stand_alone(programs, ride):
    fixes = len(pinfix("decode", ride).stdout.splitlines())
    assert run(programs / "count-fixes", input=ride.read_text()).startswith(
        f"{fixes} fixes, the last at latitude 47.13"
    )
    assert run(programs / "name-place") == "near Vaduz, Liechtenstein\n"


def test_the_manual_quotes_only_code_that_is_compiled():
    compiled = [path.read_text() for path in EXAMPLES.glob("Sources/*/*.swift")]
    blocks = re.findall(r"```swift\n(.*?)```", (ROOT / "docs/swift-api.md").read_text(), re.DOTALL)
    quotes = [block for block in blocks if ".package(" not in block]
    assert len(quotes) >= len(compiled)
    assert [quote for quote in quotes if not any(quote in source for source in compiled)] == []


def test_each_public_symbol_is_documented():
    public = []
    for path in (ROOT / "Sources").glob("*/*/*.swift"):
        lines = [line.strip() for line in path.read_text().splitlines()]
        for above, line in zip(["", *lines], lines, strict=False):
            if re.match(r"(@\w+ )*public ", line):
                public.append((path.parent.name, line, above.startswith(("///", "@"))))
    assert sorted({module for module, _, _ in public}) == PUBLIC_MODULES
    assert [line for _, line, is_documented in public if not is_documented] == []


def test_the_program_does_not_link_the_kit():
    program = PINFIX.read_bytes()
    assert (b"Geocoder" in program, b"PinfixKit" in program) == (True, False)
