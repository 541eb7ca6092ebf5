import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from card import Card
from live import Port, Service
from peers import Peers
from playwright.sync_api import expect, sync_playwright
from support import pinfix, shared
from web import PASSWORD, Site


@pytest.fixture
def folder():
    """Unlike tmp_path, short enough for a socket, within reach of another user, and never in memory."""
    path = Path(tempfile.mkdtemp(prefix="pinfix-", dir="/var/tmp"))
    yield path
    shutil.rmtree(path)


@pytest.fixture
def fake_clock(folder):
    """A library to preload, which decides whether the system's clock counts as set."""
    library = folder / "fake_clock.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("fake_clock.c")], check=True)
    return library


@pytest.fixture
def suspend(folder, fake_clock):
    """A running service that has `suspend.env` finds after `suspend(seconds)` that so much time has passed."""

    def suspend(seconds):
        with (folder / "slept").open("ab") as file:
            file.write(bytes(seconds))

    files = {"SLEPT": folder / "slept", "SYNCHRONISED": folder / "synchronised", "LD_PRELOAD": fake_clock}
    suspend.env = {name: str(path) for name, path in files.items()}
    return suspend


@pytest.fixture
def port(folder):
    port = Port(folder / "gps").plug()
    yield port
    port.unplug()


@pytest.fixture
def serve(folder, port):
    """Starts the service on `port`, and ends it with the test."""
    started = []

    def start(*flags, **options):
        started.append(Service(folder, "--device", port.path, *flags, **options))
        return started[-1]

    yield start
    for service in started:
        service.process.kill()
        service.process.wait()


@pytest.fixture
def card_image(folder):
    card = Card(folder)
    yield card
    card.end()


@pytest.fixture
def peers(folder):
    peers = Peers(folder)
    yield peers
    peers.end()


@pytest.fixture
def publish(folder):
    """Starts pinfix-web, and checks at the end that it is still running and has not told its password."""
    started = []

    def start(*flags, **options):
        started.append(Site(folder, *flags, **options))
        return started[-1]

    yield start
    for site in started:
        status = site.process.poll()
        site.end()
        assert status is None and PASSWORD not in site.errors.read_text(), site.errors.read_text()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "liechtenstein"
    pinfix("index", "build", shared("osm") / "liechtenstein.osm.pbf", "-o", path)
    return path
