import contextlib
import math
import os
import re
import shlex
import subprocess
from datetime import datetime, timedelta

import pytest
from journals import AWKWARD_NAMES, awkward_tags, fix, line
from playwright.sync_api import expect
from support import PINFIX, pinfix, records
from web import PIXELS

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}


def in_zone(zone):
    return {**os.environ, "TZ": zone}


@pytest.fixture
def show(browser, tmp_path):
    """Opens the map of a journal, and checks on leaving that the page made no request and met no error."""

    @contextlib.contextmanager
    def opened(text, *arguments, size=DESKTOP, zone="UTC"):
        (tmp_path / "my fixes.log").write_text(text)
        pinfix("map", tmp_path / "my fixes.log", "-o", tmp_path / "map.html", *arguments, env=in_zone(zone))
        # The browser is in another zone than the box.
        with browser.new_context(viewport=size, timezone_id="America/Denver") as context:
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
    journal = fix(0, trigger="button", number=1) + tag + pinfix("decode", "-", stdin=nmea).stdout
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
        expect(page.locator(".callout")).to_contain_text("MuseumStädtle 43Fri 25 Dec 2026 00:00:01 · ±6 m")
        page.locator(".leaflet-popup-close-button").click()
        drag(page, page.locator(".pin.tag"), 40, 30)
        program, *words = shlex.split(page.locator("code").inner_text())
        assert [program, *words[:3]] == ["pinfix", "tag", "Museum", "--move"]
        (moved,) = records(pinfix(*words, "--socket", tmp_path / "control", "--format", "json").stdout)
        assert 47.13 < moved["lat"] < 47.1381 and 9.5227 < moved["lon"] < 9.53
        assert moved["match"] in ["house", "street"]

        page.locator(".row.region", has_text="Old town").click()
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
        assert page.evaluate("map.getZoom()") == 18
        assert page.evaluate(PIXELS, "track") > 500
        page.locator(".pin.last").click()
        expect(page.locator(".callout")).to_contain_text("-16.8000000, -179.9980000")


def test_thousands_of_fixes_need_few_markers_and_each_can_be_found(show):
    journal = "".join(fix(n, 47 + n // 70 * 1e-3, 9 + n % 70 * 1e-3, address=f"House {n}.") for n in range(4900))
    with show(journal) as page:
        assert 20 < page.locator(".pin").count() <= 400
        page.locator("#filter").fill("house 1234.")
        page.locator(".row.fix").click()
        expect(page.locator(".callout")).to_contain_text("House 1234.")


def test_an_empty_journal_gives_a_page_that_says_so(show):
    with show("") as page:
        expect(page.locator("#summary")).to_have_text("No positions yet")


def test_with_no_index_towns_are_still_named_and_visits_timed(show):
    stays = [(300, 47.2), (5400, 47.22), (200_000, 47.24)]
    visits = "".join(line(9, "visit", lat=lat, lon=9.5, duration_s=seconds) for seconds, lat in stays)
    with show(fix(0, number=1) + visits + fix(10, lat=47.1, number=2)) as page:
        expect(page.locator(".caption.stay")).to_have_text(["2 d 8 h", "1 h 30 min", "5 min"])
        expect(page.locator(".caption.town span", has_text="Vaduz")).to_be_in_viewport()
        expect(page.locator(".leaflet-control-attribution")).to_contain_text("GeoNames")
        expect(page.locator(".pin.numbered")).to_have_text(["2", "1"])
        expect(page.locator("#pins")).to_contain_text("Visit of 1 h 30 min")


def place(time, north, speed, event="position"):
    """`north` is in steps of 55 m."""
    keys = f'lat={47.1 + north / 2000:.8f} lon=9.5 accuracy_m=4 speed_mps={speed} address="Road {north}, Vaduz"'
    return f"{time:%FT%TZ} {event} {keys}\n"


def commute(days, hours=(6, 15), first=datetime(2026, 10, 18)):
    """Each day has a drive north and one back, and a day's drives are 1.1 km longer than those of the day before."""
    journal = ""
    for day in range(days):
        steps = list(range(61 + 20 * day))
        for hour, route in zip(hours, [steps, steps[::-1]], strict=True):
            start = first + timedelta(days=day, hours=hour)
            journal += f"{start:%FT%TZ} tracking trigger=boot mode=track\n"
            for count, north in enumerate(route):
                journal += place(start + timedelta(seconds=4 * count), north, 14 if 0 < count < steps[-1] else 0)
    return journal


def distances(text):
    return re.findall(r"[\d.]+ (?:km|mi|nmi)\b", text)


@pytest.mark.parametrize(
    "flags", [[], ["--units", "imperial"], ["--units", "nautical"], ["--since", "2026-10-20T06:02Z"]], ids=" ".join
)
def test_every_distance_is_that_of_trips(show, tmp_path, flags):
    def listed(*words):
        return distances(pinfix("trips", tmp_path / "my fixes.log", *flags, *words, env=in_zone("Asia/Tokyo")).stdout)

    with show(commute(4), *flags, zone="Asia/Tokyo") as page:
        *trips, total = listed()
        assert len(trips) >= 4
        assert distances(page.locator("#summary").inner_text()) == [total]
        assert sorted(distances(" ".join(page.locator(".row.trip").all_inner_texts()))) == sorted(trips)
        days = distances(" ".join(page.locator(".row.day").all_inner_texts()))[::-1]
        # The map also shows the trip that was under way at --since, which --by leaves to the span before.
        assert days[1 if "--since" in flags else 0 :] == listed("--by", "day")


def test_times_are_those_of_the_box_on_both_sides_of_a_change_of_clocks(show):
    with show(commute(2, hours=(6, 22), first=datetime(2026, 10, 24)), zone="Europe/Vaduz") as page:
        expect(page.locator("#title")).to_have_text("24 Oct to 25 Oct 2026")
        starts = [text[:5] for text in page.locator(".row.trip").all_inner_texts()]
        assert starts == ["00:00", "07:00", "23:00", "08:00"]
        expect(page.locator("#zone")).to_have_text("Local time (UTC+2, UTC+1)")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_day_a_trip_and_a_stop_of_a_fortnight_can_be_chosen(show, size):
    with show(commute(14), size=size) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        expect(page.locator(".row.day")).to_have_count(14)
        expect(page.locator(".row.trip")).to_have_count(2)
        opening_zoom = page.evaluate("map.getZoom()")
        assert page.evaluate(PIXELS, "chosen") == 0

        page.locator(".row.day", has_text="Sun 18 Oct").click()
        expect(page.locator("[aria-current]")).to_contain_text("2 trips")
        expect(page.locator(".pin.stop:not(.faded)")).to_have_count(2)
        assert page.evaluate("map.getZoom()") > opening_zoom
        assert page.evaluate(PIXELS, "chosen") > 100

        page.locator(".row.trip").last.click()
        expect(page.locator("[aria-current]")).to_contain_text("Road 60 → Road 0")
        start, end = page.locator(".flag.start span"), page.locator(".flag.end span")
        for flag in [start, end]:
            expect(flag).to_be_in_viewport()
        assert end.bounding_box()["y"] - start.bounding_box()["y"] > size["height"] / 6

        page.locator(".row.stop", has_text="Road 60,").click()
        expect(page.locator(".callout")).to_contain_text("Stop of 8 h 56 min")
        expect(page.locator(".callout")).to_be_in_viewport(ratio=1)

        page.locator("#fit").click()
        assert page.evaluate("map.getZoom()") == opening_zoom
        assert page.evaluate(PIXELS, "chosen") == 0
        expect(page.locator("[aria-current]")).to_have_count(0)


def test_many_tags_are_folded_so_that_the_days_stay_in_sight(show):
    tags = "".join(line(n, "tag", name=f"Camp {n}", lat=47.1 + n / 1000, lon=9.51) for n in range(40))
    with show(commute(2) + tags, size=PHONE) as page:
        expect(page.locator(".row.day").first).to_be_in_viewport()
        page.locator(".row.folder", has_text="40 tags").click()
        page.locator(".row.tag", has_text="Camp 17").click()
        expect(page.locator(".callout")).to_contain_text("Camp 17")


def test_a_stop_with_a_visit_is_listed_once(show):
    lines = commute(1).splitlines(keepends=True)
    stay = " arrival=2026-10-18T06:04:00Z departure=2026-10-18T15:00:00Z duration_s=32160\n"
    lines.insert(68, place(datetime(2026, 10, 18, 15, 0, 16), 60, 0, "visit").replace("\n", stay))
    with show("".join(lines)) as page:
        expect(page.locator(".row.stop, .row.visit").filter(has_text="Road 60,")).to_have_count(1)


def test_awkward_addresses_of_trips_and_stops_stay_text(show):
    with show(commute(1).replace("Road", "</script><img src=x.png>")) as page:
        expect(page.locator(".row.trip").first).to_contain_text("</script><img src=x.png> 0")
        page.locator(".row.stop").first.click()
        expect(page.locator(".callout")).to_contain_text("</script><img src=x.png> 60")
        assert page.locator("img").count() == 0


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_swing_at_anchor_fills_much_of_the_view(show, tmp_path, size):
    (tmp_path / "boat.conf").write_text("units = imperial\n[region anchor]\nlat = 47\nlon = 9\nradius = 30\n")
    journal = ""
    for step in range(100):
        angle = math.sin(step / 5)
        lat, lon = 47 + 20 * math.cos(angle) / 111_195, 9 + 20 * math.sin(angle) / 75_835
        journal += line(60 * step, "position", lat=lat, lon=lon, accuracy_m=4, speed_mps=0.1)
    with show(journal, "--config", tmp_path / "boat.conf", size=size) as page:
        circle = page.locator(".area.region")
        expect(circle).to_be_in_viewport(ratio=1)
        assert circle.bounding_box()["width"] > min(size.values()) / 2.5
        expect(page.locator(".row.day")).to_contain_text("No trip")
        expect(page.locator(".row.region")).to_contain_text("Radius 98 ft")
        expect(page.locator(".leaflet-control-scale-line")).to_contain_text("ft")


def test_a_lone_fix_is_shown_with_the_streets_around_it(show):
    with show(fix(0)) as page:
        assert page.evaluate("map.getZoom()") == 17
        expect(page.locator(".row.fix")).to_contain_text("Städtle 32")


def test_a_fix_has_the_number_that_the_journal_gives_it(show):
    journal = fix(0, lat=47.1, trigger="boot") + fix(60, lat=47.101, trigger="button", number=41) + fix(120)
    with show(journal) as page:
        expect(page.locator(".pin.numbered")).to_have_text(["41"])
        expect(page.locator(".row.fix").nth(1)).to_contain_text("Fix 41")


def test_a_log_with_no_date_says_so(show):
    with show(re.sub(r"2026-10-18T", "", commute(1)), zone="Europe/Vaduz") as page:
        expect(page.locator(".row.day")).to_contain_text("No date")
        page.locator(".row.trip").first.click()
        assert page.evaluate(PIXELS, "chosen") > 100


def test_without_leaflet_it_says_what_to_install(tmp_path):
    result = pinfix("map", "-", "-o", tmp_path / "map.html", "--leaflet", tmp_path, stdin=fix(0), status=66)
    assert "apt install libjs-leaflet" in result.stderr
    assert list(tmp_path.iterdir()) == []
