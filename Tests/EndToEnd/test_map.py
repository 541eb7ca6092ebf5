import contextlib
import shlex
import subprocess

import pytest
from journals import AWKWARD_NAMES, awkward_tags, fix, line
from playwright.sync_api import expect, sync_playwright
from support import PINFIX, pinfix, records, shared

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}

# How many pixels of the canvas tiles have a colour of the page's palette.
PIXELS = """name => {
  const wanted = [1, 3, 5].map(at => parseInt(colour(name).trim().slice(at, at + 2), 16));
  let count = 0;
  for (const canvas of document.querySelectorAll("#map canvas")) {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let at = 0; at < data.length; at += 4) count += wanted.every((value, part) => data[at + part] === value);
  }
  return count;
}"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def show(browser, tmp_path):
    """Opens the map of a journal, and checks on leaving that the page made no request and met no error."""

    @contextlib.contextmanager
    def opened(text, *arguments, size=DESKTOP):
        (tmp_path / "my fixes.log").write_text(text)
        pinfix("map", tmp_path / "my fixes.log", "-o", tmp_path / "map.html", *arguments)
        with browser.new_context(viewport=size) as context:
            page = context.new_page()
            troubles, requests = [], []
            page.on("pageerror", troubles.append)
            page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
            page.on("request", lambda request: requests.append(request.url))
            page.goto((tmp_path / "map.html").as_uri())
            yield page
            assert troubles == []
            assert requests == [page.url]

    return opened


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "liechtenstein"
    pinfix("index", "build", shared("osm") / "liechtenstein.osm.pbf", "-o", path)
    return path


def drag(page, pin, right, down):
    box = pin.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=4)
    page.mouse.up()


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_walk_in_vaduz(show, index, tmp_path, size):
    nmea = pinfix("simulate", "walk", "--at", "47.13927,9.5225", "--seed", "1", "--duration", "600").stdout
    (tmp_path / "regions.conf").write_text("[region Old town]\nlat = 47.139\nlon = 9.522\nradius = 150\n")
    tag = line(1, "tag", name="Museum", lat=47.1381, lon=9.5227, accuracy_m=6, address="Städtle 43")
    journal = fix(0) + tag + pinfix("decode", "-", stdin=nmea).stdout
    with show(journal, "--index", index, "--config", tmp_path / "regions.conf", size=size) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        for name in ["track", "main-street", "label"]:
            assert page.evaluate(PIXELS, name) > 0, name
        expect(page.locator(".leaflet-control-attribution")).to_contain_text("OpenStreetMap contributors")
        for selector in [".pin.last", ".pin.last .heading", ".area.last", ".area.region", ".pin.fix", ".pin.tag"]:
            expect(page.locator(selector)).to_be_in_viewport()

        expect(page.locator(".pin.fix")).to_have_text("1")
        assert "Mühleholz" in page.evaluate("data.towns.map(town => town.name)")

        page.locator(".pin.tag").click()
        expect(page.locator(".callout")).to_contain_text("MuseumStädtle 432026-12-25 00:00:01 UTC · ±6 m")
        page.locator(".leaflet-popup-close-button").click()
        drag(page, page.locator(".pin.tag"), 40, 30)
        program, *words = shlex.split(page.locator("code").inner_text())
        assert [program, *words[:3]] == ["pinfix", "tag", "Museum", "--move"]
        (moved,) = records(pinfix(*words, "--socket", tmp_path / "control", "--format", "json").stdout)
        assert 47.13 < moved["lat"] < 47.1381 and 9.5227 < moved["lon"] < 9.53
        assert moved["match"] in ["house", "street"]

        page.locator("#pins button", has_text="Old town").click()
        expect(page.locator(".callout")).to_contain_text("Radius 150 m")


def test_awkward_names_stay_text_and_the_offered_commands_work(show, tmp_path):
    # With a socket of its own, so that a service on this machine hears nothing of the test.
    alias = f'pinfix() {{ "{PINFIX}" --socket "{tmp_path}/control" "$@"; }}; '
    moved = {}
    with show(awkward_tags() + fix(0, address="<img src=x.png>")) as page:
        for row, name in enumerate(reversed(AWKWARD_NAMES)):
            page.locator("#pins button", has=page.locator(".swatch.tag")).nth(row).click()
            assert page.locator(".callout h2").inner_text() == name
            drag(page, page.locator(".pin.tag").nth(row), 90, 0)
            moved[name] = page.locator(".move p").first.inner_text()
            subprocess.run(alias + page.locator("code").inner_text(), shell=True, check=True)
        assert page.locator("b, img").count() == 0
    stored = records(pinfix("tag", "--output", tmp_path / "my fixes.log", "--format", "json").stdout)
    assert {tag["name"]: f"Moved to {tag['lat']:.7f}, {tag['lon']:.7f}" for tag in stored} == moved


def test_a_trip_across_the_180th_meridian_stays_in_one_piece(show):
    places = [179.998, 179.999, -179.999, -179.998]
    with show("".join(line(step, "position", lat=-16.8, lon=lon) for step, lon in enumerate(places))) as page:
        assert page.evaluate("map.getZoom()") == 17
        assert page.evaluate(PIXELS, "track") > 500
        page.locator(".pin.last").click()
        expect(page.locator(".callout")).to_contain_text("-16.8000000, -179.9980000")


def test_thousands_of_fixes_need_few_markers_and_each_can_be_found(show):
    journal = "".join(fix(n, 47 + n // 70 * 1e-3, 9 + n % 70 * 1e-3, address=f"House {n}.") for n in range(4900))
    with show(journal) as page:
        assert 20 < page.locator(".pin").count() <= 400
        page.locator("#filter").fill("house 1234.")
        page.locator("#pins button").click()
        expect(page.locator(".callout")).to_contain_text("House 1234.")


def test_an_empty_journal_gives_a_page_that_says_so(show):
    with show("") as page:
        expect(page.locator("#summary")).to_have_text("No positions yet")


def test_with_no_index_towns_are_still_named_and_visits_timed(show):
    stays = [(300, 47.2), (5400, 47.22), (200_000, 47.24)]
    visits = "".join(line(9, "visit", lat=lat, lon=9.5, duration_s=seconds) for seconds, lat in stays)
    with show(fix(0) + visits + fix(10, lat=47.1)) as page:
        expect(page.locator(".caption.stay")).to_have_text(["2 d 8 h", "1 h 30 min", "5 min"])
        expect(page.locator(".caption.town span", has_text="Vaduz")).to_be_in_viewport()
        expect(page.locator(".leaflet-control-attribution")).to_contain_text("GeoNames")
        expect(page.locator(".pin.numbered")).to_have_text(["2", "1"])
        expect(page.locator("#pins")).to_contain_text("Visit of 1 h 30 min")


def test_without_leaflet_it_says_what_to_install(tmp_path):
    result = pinfix("map", "-", "-o", tmp_path / "map.html", "--leaflet", tmp_path, stdin=fix(0), status=66)
    assert "apt install libjs-leaflet" in result.stderr
    assert list(tmp_path.iterdir()) == []
