"""The live page in Chromium at a phone's size, against the real service on a pty.

Set PINFIX_SCREENS to a folder to get a picture of each screen, in light and in dark.
"""

import math
import os
import re
import signal
from datetime import UTC, datetime

import pytest
from journals import AWKWARD_NAMES
from live import VADUZ, burst, clock, no_sky
from playwright.sync_api import Error, expect
from support import pinfix, sentence, wait_for
from web import PASSWORD, PIXELS

PHONE = {"viewport": {"width": 390, "height": 750}, "device_scale_factor": 2, "is_mobile": True, "has_touch": True}
# Each is a number, an elevation, an azimuth and a strength.
SATELLITES = [(2, 71, 310, 45), (5, 48, 62, 41), (7, 23, 118, 33), (9, 55, 201, 43), (13, 12, 275, 21)]
SATELLITES += [(16, 34, 248, 38), (20, 8, 30, ""), (23, 62, 140, 44), (26, 19, 335, 28), (30, 5, 170, "")]


def sky(satellites=SATELLITES):
    groups = [satellites[start : start + 4] for start in range(0, len(satellites), 4)]
    return b"".join(
        sentence(f"GPGSV,{len(groups)},{index + 1},{len(satellites)}," + ",".join(map(str, sum(group, ()))))
        for index, group in enumerate(groups)
    )


def cold(second):
    return sentence(f"GPGGA,{clock(second)},,,,,0,00,99.99,,,,,,") + sky()


def fixed(second, place=VADUZ):
    return burst(second, place) + sentence("GPGSA,A,3,02,05,07,09,16,23,,,,,,,1.8,1.0,1.5") + sky()


def moved(east, north=0):
    return (VADUZ[0] + north / 111_195, VADUZ[1] + east / 111_195 / math.cos(math.radians(VADUZ[0])))


def picture(page, name):
    for scheme in ["light", "dark"] if os.environ.get("PINFIX_SCREENS") else []:
        page.emulate_media(color_scheme=scheme)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        page.screenshot(path=f"{os.environ['PINFIX_SCREENS']}/{name}-{scheme}.png")
    page.emulate_media(color_scheme="light")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


@pytest.fixture
def visit(browser):
    """Opens a site's page, and checks at the end that it met no error and asked no other host for anything."""
    contexts, troubles, strangers = [], [], []

    def opened(site, password=PASSWORD):
        contexts.append(browser.new_context(http_credentials={"username": "pinfix", "password": password}, **PHONE))
        page = contexts[-1].new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda note: "Content Security Policy" in note.text and troubles.append(note.text))
        page.on("request", lambda request: request.url.startswith(site.address) or strangers.append(request.url))
        page.goto(site.address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert troubles == strangers == []


def test_a_search_from_cold_to_its_address_and_a_tag(serve, port, publish, visit, index):
    port.talk(cold)
    service = serve("--index", index, "--search-at-boot", "no")
    page = visit(publish("--index", index))
    expect(page.locator("#headline")).to_have_text("Idle")
    tap(page, "Get a fix")
    expect(page.locator("#headline")).to_have_text("Searching")
    expect(page.locator("#sky .satellite")).to_have_count(10)
    expect(page.locator("#bars .bar").first).to_have_text("45G02")
    expect(page.locator("#bars")).to_be_in_viewport()
    picture(page, "searching")

    port.talk(fixed)
    expect(page.locator("#headline")).to_have_text("Fix found")
    found = service.wait_for("fix")
    expect(page.locator("#address")).to_have_text(found["address"])
    expect(page.locator("#facts")).to_have_text(re.compile(r"47.13927,\s9.52250 · ±\d+ m.*\d+ s ago"))
    expect(page.locator("#map .area.last")).to_be_visible()
    wait_for(lambda: page.evaluate(PIXELS, "main-street") > 100, "the streets")
    assert "Städtle" in found["address"]

    for name in ["Good café", AWKWARD_NAMES[0]]:
        tap(page, "Tag")
        page.get_by_label("Name").fill(name)
        picture(page, "tagging")
        tap(page, "Tag it")
        expect(page.locator("#outcome")).to_contain_text(name)
        expect(page.get_by_title(name, exact=True)).to_be_visible()
    assert [tag["name"] for tag in service.records("tag")] == ["Good café", AWKWARD_NAMES[0]]
    page.locator("#outcome").tap()
    picture(page, "fix")
    tap(page, "Sky")
    expect(page.locator("#bars .used")).to_have_count(6)
    picture(page, "sky")
    tap(page, "Logbook")
    expect(page.locator("#recent")).to_contain_text(AWKWARD_NAMES[0])
    assert page.locator("b").count() == 0
    pinfix("tag", "Good café", "--rename", "Café", *service.common, "--output", service.journal)
    tap(page, "Map")
    expect(page.get_by_title("Café", exact=True)).to_be_attached()
    expect(page.get_by_title("Good café")).to_have_count(0)


def test_an_error_has_its_remedy_and_an_old_fix_looks_old(serve, port, publish, visit):
    port.talk()
    service = serve()
    service.wait_for("fix")
    service.end()
    port.unplug()
    service = serve("--timeout", 1, "--cold-start", 1, "--search-at-boot", "no")
    page = visit(publish())
    tap(page, "Get a fix")
    expect(page.locator("#headline")).to_have_text("No fix")
    expect(page.locator("#troubles")).to_contain_text(service.wait_for("error")["message"])
    picture(page, "error")
    tap(page, "Tag")
    expect(page.locator("#tag-warning")).to_be_visible()
    tap(page, "Cancel")
    service.end()
    serve("--search-at-boot", "no")
    expect(page.locator("#headline")).to_have_text("Idle")
    expect(page.locator("#place.old .age")).to_contain_text("Old fix")
    tap(page, "Map")
    picture(page, "old")


def test_a_drag_fills_the_screen_and_sounds_until_it_is_silenced(serve, port, publish, visit):
    port.talk(fixed)
    service = serve()
    service.wait_for("fix")
    page = visit(publish())
    expect(page.locator("#headline")).to_have_text("Fix found")
    tap(page, "Anchor")
    picture(page, "anchoring")
    tap(page, "Set it here")
    expect(page.locator("#watch-state")).to_have_text("The anchor watch is on")
    expect(page.locator("#watch")).to_contain_text("A locked phone makes no sound")
    expect(page.locator("#stop")).to_be_hidden()
    tap(page, "Sound here too")
    expect(page.locator("#allow-sound")).to_have_text("Test the sound")
    start = port.second

    def swing(second):
        step = min(second - start, 8)
        return fixed(second, moved(2.5 * step * math.cos(0.3 * step), 2.5 * step * math.sin(0.3 * step)))

    port.talk(swing)
    expect(page.locator("#distance")).to_have_text("20 m NW")
    expect(page.locator("#limit")).to_have_text(re.compile(r"3\d m"))
    expect(page.locator("#map .area.limit")).to_be_visible()
    assert page.evaluate("page.map.freshTrack.getLatLngs().length") > 2
    page.evaluate("showOutcome(null)")
    picture(page, "watch")

    start = port.second
    port.talk(lambda second: fixed(second, moved(-15 - 5 * min(second - start, 9), 13)))
    expect(page.locator("#alarm")).to_be_visible()
    assert page.locator("#alarm").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    expect(page.locator("#alarm-distance")).to_have_text("61 m W")
    page.wait_for_function("() => page.watch.siren.volume.gain.value === 1")
    picture(page, "alarm")
    tap(page, "Silence")
    service.wait_for("silenced")
    expect(page.locator("#watch-state")).to_contain_text("Alarm silenced")
    expect(page.locator("#alarm")).to_be_hidden()
    page.wait_for_function("() => page.watch.siren.volume.gain.value === 0")
    picture(page, "silenced")

    for choice in ["Keep it", "Lift it"]:
        assert service.records("cleared") == []
        tap(page, "Anchor")
        tap(page, "Lift the watch")
        picture(page, "lifting")
        tap(page, choice)
    service.wait_for("cleared")
    expect(page.locator("#watch")).to_be_hidden()


def test_todays_track_its_trips_and_a_download(folder, serve, publish, visit, index):
    start = datetime.now(UTC).strftime("%Y-%m-%dT00:00:00Z")
    log = pinfix("simulate", "drive", "--warm", "--at", "47.13927,9.5225", "--start", start, "--duration", 120).stdout
    flags = ["--config", "/dev/null", "--index", index, "--warm-up", 0]
    pinfix("track", "--replay", "-", "--output", folder / "fixes.log", *flags, stdin=log)
    in_utc = os.environ | {"TZ": "UTC"}
    page = visit(publish("--index", index, env=in_utc))
    expect(page.locator("#headline")).to_have_text("The service is not running")
    wait_for(lambda: page.evaluate(PIXELS, "track") > 100, "the track")
    serve("--search-at-boot", "no")
    expect(page.locator("#headline")).not_to_have_text("The service is not running")
    tap(page, "Logbook")
    expect(page.locator("#days summary")).to_contain_text("1\u00a0trip")
    picture(page, "logbook")
    with page.expect_download() as download:
        page.get_by_role("link", name="Track (GPX)").tap()
    assert download.value.suggested_filename == "fixes.gpx"
    assert download.value.path().read_text() == pinfix("export", "gpx", folder / "fixes.log", env=in_utc).stdout

    page.get_by_label("From").fill("2020-01-01")
    page.get_by_label("To", exact=True).fill("2020-01-02")
    expect(page.locator("#days")).to_have_text("There is no trip in these days.")
    with page.expect_download() as download:
        page.get_by_role("link", name="Positions (CSV)").tap()
    assert len(download.value.path().read_text().splitlines()) == 1


def test_a_wrong_password_shows_nothing(serve, port, publish, visit):
    port.talk()
    serve().wait_for("fix")
    try:
        shown = visit(publish(), password="wrong").content()
    except Error as refusal:
        shown = refusal.message
    assert "47.1" not in shown and re.search("Sign in with|ERR_INVALID_AUTH|ERR_TOO_MANY_RETRIES", shown)


def test_the_page_outlasts_a_restart_and_shows_a_lost_connection(serve, port, publish, visit, folder):
    port.talk(fixed)
    service = serve()
    site = publish()
    page = visit(site)
    expect(page.locator("#headline")).to_have_text("Fix found")
    service.end()
    expect(page.locator("#headline")).to_have_text("The service is not running")
    port.talk(no_sky)
    serve()
    expect(page.locator("#headline")).to_have_text("Searching")
    port.talk(fixed)
    expect(page.locator("#headline")).to_have_text("Fix found")

    # A box that has left the Wi-Fi closes nothing, and neither does a stopped process.
    site.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#lost")).to_contain_text("No connection to the box")
    expect(page.locator(".age")).to_be_hidden()
    picture(page, "lost")
    site.end()
    site.start()
    expect(page.locator("#lost")).to_be_hidden()

    site.end()
    (folder / "password").write_text("another")
    site.start()
    expect(page.locator("#lost")).to_contain_text("The password has changed")
