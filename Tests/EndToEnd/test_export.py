import csv
import gzip
import io
import json
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from journals import AWKWARD_NAMES, awkward_tags, fix, line
from support import PINFIX, pinfix, records, shared, wait_for

GPX = {"": "http://www.topografix.com/GPX/1/1"}
WALK = [(round(-33.85 + step * 1e-4, 8), round(-70.6 - step * 1.2345e-4, 8)) for step in range(20)]


@pytest.fixture
def journal(tmp_path):
    """A fix, then a walk with a gap in it: half in a rotated text file, half in a JSON one."""
    steps = [(100 + step, lat, lon) for step, (lat, lon) in enumerate(WALK)]
    old = "".join(line(time, "position", lat=lat, lon=lon, alt_m=-3.5) for time, lat, lon in steps[:10])
    new = [line(time, "position", "json", lat=lat, lon=lon, speed_mps=1.25, sats=7) for time, lat, lon in steps[10:]]
    new.insert(5, line(115, "lost", "json"))
    (tmp_path / "fixes.log.20261225T000150Z").write_text(fix(0) + old)
    (tmp_path / "fixes.log").write_text("".join(new))
    return tmp_path / "fixes.log"


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return result.stdout


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_gpsbabel_reads_every_point(journal, tmp_path):
    pinfix("export", "gpx", journal, "-o", tmp_path / "out.gpx")
    again = ElementTree.fromstring(run("gpsbabel", "-i", "gpx", "-f", tmp_path / "out.gpx", "-o", "gpx", "-F", "-"))
    assert len(again.findall("trk", GPX)) == 1
    segments = [
        [(float(point.get("lat")), float(point.get("lon"))) for point in segment.iterfind("trkpt", GPX)]
        for segment in again.iterfind("trk/trkseg", GPX)
    ]
    assert segments == [WALK[:15], WALK[15:]]
    assert [name.text for name in again.iterfind("wpt/name", GPX)] == ["Städtle 32, 9490 Vaduz"]
    assert again.findtext(".//trkpt/time", namespaces=GPX) == "2026-12-25T00:01:40Z"


def test_ogrinfo_reads_every_point(journal, tmp_path):
    pinfix("export", "geojson", journal, "-o", tmp_path / "out.geojson")
    shapes = [text.strip() for text in run("ogrinfo", "-ro", "-al", "-q", tmp_path / "out.geojson").splitlines()]
    lines = [shape[shape.index("(") + 1 : -1].split(",") for shape in shapes if shape.startswith("LINESTRING")]
    tracks = [[(float(point.split()[1]), float(point.split()[0])) for point in points] for points in lines]
    assert tracks == [WALK[:15], WALK[15:]]
    assert "POINT (9.5225 47.13927)" in shapes


def gpx_of(journal, *flags):
    return ElementTree.fromstring(pinfix("export", "gpx", "-", *flags, stdin=journal).stdout)


def shape(document):
    """How many points each segment of each track has."""
    return [[len(segment) for segment in track.iterfind("trkseg", GPX)] for track in document.iterfind("trk", GPX)]


def tracked(name):
    return pinfix("track", "--config", "/dev/null", "--replay", shared("field") / name).stdout


def drive(start, north, count=30):
    """A position every 2 s at 11 m/s. `north` is in steps of 22 m."""
    return "".join(
        line(start + 2 * step, "position", lat=47 + (north + step) * 2e-4, lon=9, speed_mps=11) for step in range(count)
    )


def stand(times, north):
    return "".join(line(time, "position", lat=47 + north * 2e-4, lon=9, speed_mps=0) for time in times)


def test_a_ride_under_a_bridge_is_one_track_of_two_segments():
    ((before, after),) = shape(gpx_of(tracked("gpx-fragments.log")))
    assert before > 30 and after > 30


@pytest.mark.parametrize(
    ("journal", "tracks", "waypoints"),
    [
        (drive(0, 0) + line(60, "lost") + drive(80, 40), [[30, 30]], 0),
        (drive(0, 0) + line(60, "tracking") + drive(80, 40), [[30, 30]], 0),
        (drive(0, 0) + line(60, "lost") + drive(1000, 500), [[30, 30]], 0),
        (drive(0, 0) + stand([60], 30) + drive(160, 31), [[61]], 0),
        (drive(0, 0) + stand([60], 30) + drive(460, 31), [[31], [30]], 0),
        (stand([0], 0) + drive(400, 1), [[30]], 1),
        (stand([0], 0) + line(10, "lost") + drive(100, 1), [[31]], 0),
        (stand([0, 60, 120], 0) + drive(600, 1), [[30], [3]], 0),
        (drive(0, 0) + drive(0, 0), [[30], [30]], 0),
    ],
    ids=["loss", "restart", "tunnel", "wait", "stop", "lone-start", "loss-at-start", "heartbeats", "two-recordings"],
)
def test_a_trip_is_one_track_and_comes_first(journal, tracks, waypoints):
    document = gpx_of(journal)
    assert (shape(document), len(document.findall("wpt", GPX))) == (tracks, waypoints)


@pytest.mark.parametrize("name", ["car-reno", "car-then-walk", "sail-lake"])
def test_a_real_journey_has_a_track_for_each_trip_and_every_position(name, tmp_path):
    (tmp_path / "log").write_bytes(gzip.decompress((shared("tracks") / f"{name}.log.gz").read_bytes()))
    journal = pinfix("track", "--config", "/dev/null", "--replay", tmp_path / "log").stdout
    document = gpx_of(journal)
    of_trips = [track for track in document.iterfind("trk", GPX) if track.find("desc", GPX) is None]
    assert len(of_trips) == len(records(pinfix("trips", "-", "--format", "json", stdin=journal).stdout)) > 0
    lone = [point for point in document.iterfind("wpt", GPX) if point.find("type", GPX) is None]
    assert len(document.findall(".//trkpt", GPX)) + len(lone) == journal.count("Z position ")


def test_a_numbered_fix_has_its_number_in_its_name():
    document = gpx_of(fix(0, trigger="boot") + fix(60, trigger="button", number=7))
    names = [name.text for name in document.iterfind("wpt/name", GPX)]
    assert names == ["Städtle 32, 9490 Vaduz", "Fix 7: Städtle 32, 9490 Vaduz"]


def point_lengths(journal):
    """For each line of the GeoJSON, how many numbers its points have."""
    features = json.loads(pinfix("export", "geojson", "-", stdin=journal).stdout)["features"]
    lines = [feature["geometry"]["coordinates"] for feature in features if feature["geometry"]["type"] == "LineString"]
    return [{len(point) for point in points} for points in lines]


def test_a_line_has_heights_only_if_every_point_has_one():
    assert point_lengths(tracked("mixed-height.log")) == [{2}]
    journal = ""
    for missing in [0, None, 2, None]:
        for step in range(3):
            journal += line(step, "position", lat=47, lon=9, **({} if step == missing else {"alt_m": 400}))
    assert point_lengths(journal) == [{2}, {3}, {2}, {3}]


def test_a_decoded_log_is_a_track():
    decoded = pinfix("decode", "--format", "json", shared("nmea") / "bn-9015.log").stdout
    exported = rows(pinfix("export", "csv", "-", stdin=decoded).stdout)
    assert [(row["time"], float(row["lat"])) for row in exported] == [(r["time"], r["lat"]) for r in records(decoded)]
    assert {row["track"] for row in exported} == {"1"}


def test_awkward_names_stay_text():
    def export(kind):
        return pinfix("export", kind, "-", stdin=awkward_tags()).stdout

    assert [name.text for name in ElementTree.fromstring(export("gpx")).iterfind("wpt/name", GPX)] == AWKWARD_NAMES
    assert [point["properties"]["name"] for point in json.loads(export("geojson"))["features"]] == AWKWARD_NAMES
    assert [row["name"] for row in rows(export("csv"))] == ["'" * (name[0] in "=-") + name for name in AWKWARD_NAMES]


def test_no_formula_follows_a_semicolon_even_with_no_flag():
    journal = fix(0, address="Au 7;=2+3;, Vaduz") + fix(1, address="Au 7;9") + fix(2, address="Au 7\n @x; -1")
    text = pinfix("export", "csv", "-", stdin=journal).stdout
    cells = [cell.strip() for row in csv.reader(text.splitlines(), delimiter=";") for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert [row["address"] for row in rows(text)][:2] == ["Au 7;'=2+3;, Vaduz", "Au 7;9"]


def test_later_keys_follow_the_released_columns():
    keys = {"duration_s": 600, "regions": "Home, Town", "receiver_accuracy_m": 1.5, "quality": "rtk-fixed"}
    journal = line(0, "visit", lat=1, lon=2, **keys) + line(1, "tag", "json", name="Old", lat=1, lon=2, stale=True)
    visit, tag = rows(pinfix("export", "csv", "-", stdin=journal).stdout)
    assert list(visit.items())[19:24] == [("track", ""), *((key, str(value)) for key, value in keys.items())]
    assert tag["stale"] == "yes"


def test_excel_gets_a_byte_order_mark_and_texts_that_stay_texts():
    cells = {
        "Städtle 3": "Städtle 3",
        "007": '="007"',
        "3-4": '="3-4"',
        "camp 1": "camp 1",
        "9490": "9490",
        "May 1": '="May 1"',
        "TRUE": '="TRUE"',
        "=1": "'=1",
    }
    cells |= {'1"&A1&"': '1"&A1&"', "a;=1\n @b": "a;'=1\n '@b"}
    journal = "".join(line(0, "tag", name=name, lat=-1, lon=2) for name in cells)
    text = pinfix("export", "csv", "-", "--excel", stdin=journal).stdout
    assert text.startswith("\ufefftime,") and text.endswith("\r\n")
    assert [(row["name"], row["lat"]) for row in rows(text)] == [(cell, "-1.00000000") for cell in cells.values()]
    assert "export csv" in pinfix("export", "gpx", "-", "--excel", status=64).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("command", [["export", "gpx"], ["map"]])
def test_an_interrupted_export_leaves_nothing(command, number, tmp_path):
    (tmp_path / "out").write_text("earlier")
    # A test run in the background may have inherited an ignored signal.
    words = ["env", "--default-signal", PINFIX, *command, "-", "-o", tmp_path / "out"]
    with subprocess.Popen(words, stdin=subprocess.PIPE) as process:
        wait_for(lambda: list(tmp_path.glob(".*.part")), "the draft")
        process.send_signal(number)
        assert process.wait() == -number
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "earlier"}


def test_under_nohup_an_export_outlasts_its_terminal(tmp_path):
    words = ["env", "--ignore-signal=HUP", PINFIX, "export", "csv", "-", "-o", tmp_path / "out"]
    with subprocess.Popen(words, stdin=subprocess.PIPE) as process:
        wait_for(lambda: list(tmp_path.glob(".*.part")), "the draft")
        process.send_signal(signal.SIGHUP)
        process.communicate(fix(0).encode())
    assert len(rows((tmp_path / "out").read_text())) == 1


def test_since_and_until_choose_a_span(journal):
    chosen = pinfix("export", "csv", journal, "--since", "2026-12-25T01:01:45+01:00", "--until", "2026-12-25").stdout
    assert [(float(row["lat"]), float(row["lon"])) for row in rows(chosen)] == WALK[5:]
    empty = pinfix("export", "geojson", journal, "--until", "2026-12-24")
    assert json.loads(empty.stdout)["features"] == []
    assert "no position in that span" in empty.stderr


def test_naming_the_rotated_files_too_doubles_nothing(journal):
    assert pinfix("export", "csv", *journal.parent.iterdir()).stdout == pinfix("export", "csv", journal).stdout


def test_a_damaged_line_is_reported_by_number():
    result = pinfix("export", "csv", "-", stdin=fix(0) + "2026-12-25T00:00:01Z fix lat=4\n" + fix(2))
    assert len(rows(result.stdout)) == 2
    assert "line 2 of standard input" in result.stderr


def test_a_failed_export_spoils_no_file(journal, tmp_path):
    earlier = tmp_path / "trip.csv"
    pinfix("export", "csv", journal, "-o", earlier)
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    assert "journal itself" in pinfix("export", "csv", journal, "-o", journal, status=64).stderr
    assert "pinfix decode" in pinfix("export", "csv", "-", "-o", earlier, stdin="$GPGGA,,\n", status=65).stderr
    pinfix("export", "csv", tmp_path / "none.log", "-o", earlier, status=66)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("command", [["export", "gpx"], ["export", "geojson"], ["export", "csv"], ["map"]])
def test_output_replaces_an_earlier_export_but_no_journal(command, tmp_path):
    other = tmp_path / "other"
    for text in ["torn li\n" + fix(0), fix(0, form="json")]:
        other.write_text(text)
        assert "is a journal" in pinfix(*command, "-", "--output", other, stdin=fix(1), status=64).stderr
        assert other.read_text() == text
    other.write_text("")
    for address in ["First Street", "Second Street"]:
        pinfix(*command, "-", "--output", other, stdin=fix(1, address=address))
        assert address in other.read_text()


@pytest.mark.parametrize("kind", ["gpx", "geojson"])
def test_a_track_too_long_for_memory_comes_out_whole(kind, tmp_path):
    latitudes = [round(40 + step * 1e-5, 8) for step in range(50_000)]
    track = "".join(line(step, "position", lat=lat, lon=9) for step, lat in enumerate(latitudes))
    (tmp_path / "long.log").write_text(track + fix(50_000))
    text = run(PINFIX, "export", kind, tmp_path / "long.log")
    if kind == "gpx":
        document = ElementTree.fromstring(text)
        assert [child.tag.split("}")[1] for child in document] == ["wpt", "trk"]
        assert [float(point.get("lat")) for point in document.iterfind(".//trkpt", GPX)] == latitudes
    else:
        feature = json.loads(text)["features"][1]
        assert [lat for _, lat in feature["geometry"]["coordinates"]] == latitudes
        assert len(set(feature["properties"]["coordTimes"])) == len(latitudes)
