"""pinfix address: single points, batches, damaged indexes, and the real extracts."""

import os
import subprocess
import sys

import pytest
from support import PINFIX, ROOT, pinfix, records, shared
from test_index import DOOR, MAP, answer, build

sys.path.append(str(ROOT / "scripts/benchmarks"))
import address_scores as scores  # noqa: E402


@pytest.fixture
def index(tmp_path):
    build(tmp_path)
    return tmp_path / "map.pinfix"


@pytest.mark.parametrize(
    "words, place",
    [
        (["47.1391", "9.5225"], "near Vaduz, Liechtenstein"),
        (["-33.8679", "151.2073"], "near Sydney, NSW, Australia"),
        (["-54.81,", "-68.31"], "near Ushuaia, Argentina"),
        (["47°08'21\"N", "9°31'21\"E"], "near Vaduz, Liechtenstein"),
        (["geo:47.14,9.52"], "near Vaduz, Liechtenstein"),
    ],
)
def test_with_no_index_the_nearest_town_is_named(tmp_path, words, place):
    assert f'address="{place}" match=town distance_m=' in pinfix("address", *words, "--index", tmp_path).stdout


def test_bad_arguments(tmp_path):
    assert "out of range" in pinfix("address", "91", "0", status=64).stderr
    assert "not a position" in pinfix("address", "Vaduz", status=64).stderr
    assert "absent" in pinfix("address", DOOR, "--index", tmp_path / "absent", status=66).stderr


@pytest.mark.parametrize("accuracy, match", [(10, "house"), (100, "street"), (5000, "town")])
def test_accuracy_limits_the_answer(index, accuracy, match):
    assert f"match={match}" in pinfix("address", DOOR, "--index", index, "--accuracy", accuracy).stdout


@pytest.mark.parametrize("encoding, end", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_batch_answers_every_line_in_its_place(index, encoding, end):
    lines = [DOOR, "\x1b[2J", "", "95,0", "47.1391," + " " * 5000 + "9", "47.1391°N 9.5225°E"]
    data = end.join(lines).encode(encoding)
    result = records(pinfix("address", "-", "--index", index, "--format", "json", stdin=data, status=65).stdout)
    assert [line.get("house_number") or line["line"] for line in result] == ["32", 2, 3, 4, 5, "32"]
    assert "\x1b" not in pinfix("address", "-", "--index", index, stdin=data, status=65).stdout


def batch(index, text, status):
    data = text.encode(errors="surrogateescape")
    return pinfix("address", "-", "--index", index, "--format", "json", stdin=data, status=status)


@pytest.mark.parametrize(
    "text",
    [
        "Sites, by latitude\n\nName;Länge;Breite\nGate;9,5225;47,1391\n;;\n",
        'id,"Latitude\n(deg)",Longitude (deg),note\n1,"47,1391","9,5225","a ""b"",\n47.0,9.0"\n',
        "lat error\tLAT\tlng\tname\n3\t47°08'20.76\"N\t9°31'21\"E\tCaf\udce9\t\n",
        f"lat,lon,note\n{DOOR},{'x' * 5000}\nlon,lat\n",
        "lon  lat\n9.5225  47.1391",
        "lat,lon\ngeo:47.1391,9.5225",
        '"Gate, north",4.71391E+01,9.5225\n,,\n',
    ],
    ids=range(7),
)
def test_a_table_is_read_by_its_columns(index, text):
    [row] = records(batch(index, text, 0).stdout)
    assert (row["lat"], row["lon"], row["house_number"]) == (47.1391, 9.5225, "32")


def test_a_row_of_totals_is_no_position_but_a_place_may_be_called_so(index):
    rows = records(batch(index, "name,lat,lon\nGate,1.5,2.5\nTotal,3.5,4.5\nTotal,5.0,7.0", 65).stdout)
    assert [row.get("lat") for row in rows] == [1.5, 3.5, None] and "sum" in rows[2]["error"]


def test_hemispheres_may_have_columns_of_their_own(index):
    [row] = records(batch(index, "lat,ns,lon,ew\n54.81,S,68.31,W", 0).stdout)
    assert (row["lat"], row["lon"]) == (-54.81, -68.31)


@pytest.mark.parametrize(
    "text, line, fix",
    [
        ("from_lat,from_lon,to_lat,to_lon\n1.5,2.5,3.5,4.5", 2, "Name just one column lat"),
        ("id,lat,lon,note,more\n1,47,13,9,52,,", 2, "Put quotes around"),
        ("lat;lon\n47,14;", 2, "nothing under 'lon'"),
        (f'lat,lon,note\n{DOOR},"open\n', 2, "Close it"),
        (f"7,{DOOR}", 1, "add a header"),
        ("id,x,y", 1, "give it a header"),
        ("47,14,Gate", 1, "add a header"),
    ],
)
def test_a_row_in_doubt_names_its_line_and_the_fix(index, text, line, fix):
    result = batch(index, text, 65)
    [row] = records(result.stdout)
    assert row["line"] == line and fix in row["error"] and f"Line {line}: " in result.stderr


def test_a_conversation_sees_each_change_of_the_index(tmp_path, index):
    command = [PINFIX, "address", "-", "--index", tmp_path, "--format", "json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask():
            print(DOOR, file=process.stdin, flush=True)
            return records(process.stdout.readline())[0]

        print("nowhere", file=process.stdin, flush=True)
        assert records(process.stdout.readline())[0]["line"] == 1
        assert ask()["house_number"] == "32"
        os.truncate(index, 4096)
        assert "cut short" in ask()["address_error"]
        build(tmp_path, MAP.replace(" 32", "34").encode())
        assert ask()["house_number"] == "34"
        index.unlink()
        assert ask()["match"] == "town"


def test_other_things_in_the_folder_do_no_harm(tmp_path, index):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "old").mkdir()
    (tmp_path / "README").write_text("Maps for the van.")
    assert "address_error" not in answer(tmp_path)
    os.mkfifo(tmp_path / "pipe.pinfix")
    result = answer(tmp_path)
    assert result["house_number"] == "32" and "pipe.pinfix" in result["address_error"]


def test_an_index_that_lost_its_first_page_is_reported_whatever_its_name(tmp_path, index):
    (tmp_path / "vaduz").write_bytes(bytes(4096) + index.read_bytes()[4096:])
    index.unlink()
    assert "vaduz" in answer(tmp_path)["address_error"]


def test_real_extracts_meet_their_targets(tmp_path):
    results = []
    for extract in sorted(shared("osm").glob("*.osm.pbf")):
        pinfix("index", "build", extract, "-o", tmp_path / "real.pinfix")
        table = scores.rows(extract)
        own = list(map(scores.verdicts, table, scores.answers(PINFIX, tmp_path / "real.pinfix", scores.points(table))))
        door = scores.share("door", own)
        assert door.total > 0 and door.percent >= 98, extract.name
        results += own
    for measure, target in [("own city", 98), ("any city", 99), ("country", 98), ("road", 80)]:
        share = scores.share(measure, results)
        assert share.total > 0 and share.percent >= target, measure


@pytest.mark.parametrize("count", [20, 3000])
@pytest.mark.parametrize("later_note", ["plain", '"quoted, well"'])
def test_a_stray_quote_costs_only_its_own_row(tmp_path, count, later_note):
    notes = ["a note of some length"] * count
    notes[2], notes[-5], notes[-2] = '"never closed', later_note, '"two\nlines"' if later_note != "plain" else "last"
    rows = [f"{47 + row / 10_000:.4f},9.52,{note}" for row, note in enumerate(notes)]
    table = "\n".join(["lat,lon,note", *rows]).encode()
    result = pinfix("address", "-", "--format", "json", "--index", tmp_path, stdin=table, status=65)
    answers = records(result.stdout)
    assert answers[2]["line"] == 4
    assert "quote" in answers[2]["error"]
    assert [round((a["lat"] - 47) * 10_000) for a in answers if "lat" in a] == [n for n in range(count) if n != 2]
