"""pinfix index: the files it reads, the errors it gives, and what it leaves behind."""

import bz2
import gzip
import os
import pty
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from live import Port, Service, burst
from support import BIN, PINFIX, ROOT, pinfix, records, shared, wait_for

MAP = """<?xml version="1.0" encoding="UTF-8"?>
<osm version="0.6">
  <way id="-9"><nd ref="-2"/><nd ref="7"/>
    <tag k="highway" v="residential"/><tag k="name" v="Städtle"/><tag k="name:en" v="Little Town"/></way>
  <node id="7" lat="47.139" lon="9.5235"/>
  <node id="-2" lat="47.139" lon="9.5215"/>
  <node id="-1" lat="47.1391" lon="9.5225">
    <tag k="addr:housenumber" v=" 32"/><tag k="addr:street" v="Städtle"/><tag k="addr:postcode" v="9490"/></node>
  <node id="3" lat="47.17" lon="9.51"><tag k="addr:housenumber" v="5"/><tag k="addr:street" v="Im Pardiel"/></node>
</osm>
"""
DOOR = "47.1391,9.5225"


def answer(index, point=DOOR):
    return records(pinfix("address", point, "--index", index, "--format", "json").stdout)[0]


def build(folder, data=None, *options, name="map.osm", status=0, **more):
    (folder / name).write_bytes(MAP.encode() if data is None else data)
    return pinfix("index", "build", folder / name, "-o", folder / "map.pinfix", *options, status=status, **more)


@pytest.mark.parametrize(
    "name, data",
    [
        ("map.osm", MAP.encode()),
        ("map.osm.gz", gzip.compress(MAP.encode())),
        ("map.osm.bz2", bz2.compress(MAP.encode())),
        ("download", gzip.compress(MAP.encode())),
        ("MAP.OSM", MAP.replace("\n", "\r\n").encode("utf-8-sig")),
        ("wide.osm", MAP.replace("UTF-8", "UTF-16").encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_kind_of_file_gives_the_house(tmp_path, name, data):
    build(tmp_path, data, name=name)
    assert answer(tmp_path / "map.pinfix")["address"] == "Städtle 32, 9490 Vaduz, Liechtenstein"
    assert sorted(os.listdir(tmp_path)) == sorted([name, "map.pinfix"])


@pytest.mark.parametrize(
    "data, options, words",
    [
        (b"", [], "empty"),
        (b"<!DOCTYPE html>\n<html><body>404</body></html>", [], "HTML"),
        (b"Not found", [], "not .osm.pbf"),
        (MAP.encode()[:-30], [], "XML"),
        (gzip.compress(MAP.encode())[:-20], [], "cut short"),
        (bz2.compress(MAP.encode())[:-20], [], "cut short"),
        (MAP.replace("</osm>", "<remark> runtime error: Query timed out </remark>\n</osm>").encode(), [], "gave up"),
        (b'<osm version="0.6"><node id="1" lat="1" lon="1"/></osm>', [], "no addresses"),
        (b'{"version": 0.6, "elements": []}', [], "[out:xml]"),
        (MAP.replace("<nd ", '<center lat="1" lon="1"/><nd ', 1).encode(), [], "(._;>;); out body;"),
        (re.sub("<node.*</node>", "", MAP, flags=re.S).encode(), [], "1 way is left out. In Overpass"),
        (MAP.replace('id="7"', 'id="7" version="1"/><node id="7" version="2"').encode(), [], "osmium time-filter"),
        (MAP.encode(), ["--bbox", "47,9,48,10"], "WEST,SOUTH,EAST,NORTH"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_explained_and_leaves_the_old_index(tmp_path, data, options, words):
    build(tmp_path)
    before = (tmp_path / "map.pinfix").read_bytes()
    assert words in build(tmp_path, data, *options, status=65).stderr
    assert (tmp_path / "map.pinfix").read_bytes() == before
    assert sorted(os.listdir(tmp_path)) == ["map.osm", "map.pinfix"]


def test_lz4_blocks_are_read(tmp_path):
    build(tmp_path, (Path(__file__).parent / "lz4.osm.pbf").read_bytes())  # MAP, through osmium cat
    assert answer(tmp_path / "map.pinfix")["address"] == "Städtle 32, 9490 Vaduz, Liechtenstein"


def test_a_deleted_object_is_left_out_though_josm_calls_it_visible(tmp_path):
    build(tmp_path, gzip.compress(MAP.replace('id="-1"', "id='-1' action='delete' visible='true'").encode()))
    assert answer(tmp_path / "map.pinfix")["match"] == "street"


def test_only_missing_nodes_bring_a_warning(tmp_path):
    assert build(tmp_path).stderr == ""
    assert "1 way is kept only in part" in build(tmp_path, MAP.replace('ref="7"', 'ref="8"').encode()).stderr


@pytest.mark.parametrize("keep", [100, 50_000, -1])
def test_a_cut_download_is_refused(tmp_path, keep):
    data = (shared("osm") / "nantes.osm.pbf").read_bytes()
    assert "cut short" in build(tmp_path, data[:keep], status=65).stderr


def test_a_full_disk_leaves_the_old_index(tmp_path):
    build(tmp_path)
    before = (tmp_path / "map.pinfix").read_bytes()
    for size in (10, 5000):
        limit = (size, size)
        result = build(tmp_path, status=74, preexec_fn=lambda at=limit: resource.setrlimit(resource.RLIMIT_FSIZE, at))
        assert "Free some space" in result.stderr
    assert (tmp_path / "map.pinfix").read_bytes() == before


def test_the_draft_of_a_killed_build_is_cleared_away(tmp_path):
    (tmp_path / ".map.pinfix.4194304.part").write_bytes(b"draft")
    build(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["map.osm", "map.pinfix"]


@pytest.mark.parametrize(
    "options", [["--bbox", "9,47,10"], ["--bbox", "9,48,10,47"], ["--bbox", "9,47,190,48"], ["--language", "english"]]
)
def test_bad_options_are_usage_errors(tmp_path, options):
    assert options[0] in build(tmp_path, None, *options, status=64).stderr


def test_the_map_is_never_overwritten(tmp_path):
    build(tmp_path)
    pinfix("index", "build", tmp_path / "map.osm", "-o", tmp_path / "map.osm", status=64)
    assert (tmp_path / "map.osm").read_text() == MAP
    pinfix("index", "build", tmp_path / "absent.osm", "-o", tmp_path, status=66)


def test_a_journal_is_never_overwritten(tmp_path):
    (tmp_path / "map.pinfix").write_text("2026-12-25T08:13:21Z searching trigger=boot\n")
    assert "is a journal" in build(tmp_path, status=64).stderr
    assert "searching" in (tmp_path / "map.pinfix").read_text()


def test_bbox_and_language(tmp_path):
    build(tmp_path, None, "--bbox", "9.52,47.13,9.53,47.14", "--language", "en")
    assert answer(tmp_path / "map.pinfix")["line1"] == "Little Town 32"
    assert answer(tmp_path / "map.pinfix", "47.17,9.51")["match"] == "town"


def test_a_folder_takes_an_index_named_after_the_map_and_info_describes_it(tmp_path):
    build(tmp_path)
    pinfix("index", "build", tmp_path / "map.osm", "-o", f"{tmp_path}/maps/")
    index = tmp_path / "maps/map.pinfix"
    assert index.read_bytes() == (tmp_path / "map.pinfix").read_bytes()
    [info] = records(pinfix("index", "info", tmp_path / "maps", "--format", "json").stdout)
    assert (info["addresses"], info["source"], info["bytes"], info["intact"]) == (2, "map.osm", 8192, True)
    index.write_bytes(index.read_bytes()[:-100] + b"x" * 100)
    assert "checksum" in pinfix("index", "info", index, status=65).stderr


def test_a_terminal_gets_a_progress_bar(tmp_path):
    (tmp_path / "map.osm").write_text(MAP)
    controller, terminal = pty.openpty()
    subprocess.run([PINFIX, "index", "build", tmp_path / "map.osm", "-o", tmp_path], stderr=terminal, check=True)
    shown = os.read(controller, 4096).decode()
    os.close(controller)
    os.close(terminal)
    assert "[" in shown and "%" in shown and "left" in shown


def test_a_missing_builder_is_named(tmp_path):
    alone = shutil.copy(PINFIX, tmp_path)
    result = subprocess.run([alone, "index", "info"], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert result.returncode == 69 and "pinfix-index package" in result.stderr
    for path in (tmp_path, BIN):
        assert b"build" in subprocess.check_output([alone, "index", "--help"], env={"PATH": str(path)})


def test_format_1_answers_what_it_can_and_asks_for_a_rebuild(tmp_path):
    old = Path(shutil.copy(ROOT / "Tests/Compatibility/1.0.0/stored/town.pinfix", tmp_path))
    line = pinfix("address", "47.1399,9.5187", "--accuracy", "20", "--index", old).stdout
    assert re.search(r'address="Main 5 or (\d+), .* alternative="Main \1"', line)
    assert "rebuild" in pinfix("index", "info", old).stdout
    build(tmp_path)
    assert "rebuild" not in pinfix("index", "info", tmp_path / "map.pinfix").stdout
    old.write_bytes(old.read_bytes()[:-100] + b"x" * 100)
    assert "damaged" in answer(old, "47.1399,9.5187")["address_error"]


def test_format_2_gives_no_number_beyond_a_garden_and_asks_for_a_rebuild():
    old = ROOT / "Tests/Compatibility/1.1.0/stored/park.pinfix"
    found = answer(old, "47.1397,9.5190")
    assert found["address"].startswith("near Main 7, ") and "house_number" not in found
    assert "neighbour" in pinfix("index", "info", old).stdout


def test_the_journal_says_once_what_to_do_with_a_map_and_where_txt_shows_a_toss_up(tmp_path):
    maps = tmp_path / "maps"
    maps.mkdir()
    next_door = '<node id="4" lat="47.1391" lon="9.52256"><tag k="addr:housenumber" v="34"/></node></osm>'
    (maps / "vaduz.osm").write_text(MAP.replace("</osm>", next_door))
    port = Port(tmp_path / "gps").plug()
    service = Service(tmp_path, "--device", port.path, "--index", maps)
    try:
        port.talk(lambda second: burst(second / 5, place=(47.1391, 9.5225)), period=0.2)
        assert service.wait_for("fix")["match"] == "town"
        service.press()
        service.wait_for("fix", 2)
        [warning] = [record for record in service.records("warning") if record["code"] == "map"]
        command = warning["message"].partition("sudo pinfix ")[2].split()
        pinfix(*command)
        service.press()
        assert service.wait_for("fix", 3)["alternative"] == "Städtle 34"
        wait_for(lambda: "Städtle 32 or 34, 9490 Vaduz" in (tmp_path / "where.txt").read_text(), "where.txt")
    finally:
        service.end()
        port.unplug()
