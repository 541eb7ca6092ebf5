"""The image on QEMU's raspi3ap. Run these tests with scripts/test-image."""

import pytest
from live import VADUZ
from pi import Pi
from stick import run
from support import SHARED


@pytest.fixture(scope="module")
def pi(request):
    """A Pi with a freshly flashed card. The tests of a file share it, and run in order."""
    board = Pi(request.module.__name__.removeprefix("test_"))
    yield board
    board.pull_the_plug()


@pytest.fixture(scope="session")
def extract(tmp_path_factory):
    """A map of Vaduz, and a street that is at VADUZ on it. Without the real extract, the town is made up."""
    if (SHARED / "osm").is_dir():
        return SHARED / "osm/liechtenstein.osm.pbf", "Städtle"
    # There are enough houses that a cut can be made while they are being indexed.
    side, step = 300, 3e-4
    houses = "".join(
        f"n{row * side + column + 1} x{VADUZ[1] + column * step:.6f} y{VADUZ[0] + row * step:.6f}"
        f" Taddr:housenumber={column + 1},addr:street=Row{row},addr:city=Vaduz\n"
        for row in range(side)
        for column in range(side)
    )
    path = tmp_path_factory.mktemp("map") / "made-up.osm.pbf"
    run("osmium", "cat", "-F", "opl", "-o", path, data=houses.encode())
    return path, "Row0"
