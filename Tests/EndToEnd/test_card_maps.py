"""How the card image indexes the maps that are dropped on it."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect
from support import PINFIX, shared, wait_for
from web import PASSWORD

LED = 'mount --bind "$0" /sys && exec "$@"'


@pytest.fixture
def card(card_image):
    card_image.boot()
    return card_image


def drop(card, name, as_name=None):
    return shutil.copyfile(shared("osm") / f"{name}.osm.pbf", card.maps / (as_name or f"{name}.osm.pbf"))


def with_builder(card, script):
    """A copy of pinfix beside which this script stands in for the builder. Returns the indexer's command."""
    (card.folder / "pinfix-index").write_text(f"#!/bin/sh\n{script}\n")
    (card.folder / "pinfix-index").chmod(0o755)
    return list(map(str, [shutil.copy(PINFIX, card.folder), *card.command("card-maps")]))


def test_a_map_is_indexed_once_and_its_index_follows_it(card):
    path = drop(card, "nantes", "My town (1).OSM.PBF")
    (card.maps / "._My town (1).OSM.PBF").write_bytes(b"\0\5\26\7")
    (card.indexes / ".a.pinfix.1.part").write_text("What a power cut has left.")
    assert card.index().count("\n") == 1
    (first,) = card.built
    assert os.listdir(card.indexes) == [first]

    for time in [0, 4_000_000_000]:
        os.utime(path, (time, time))
        assert card.index() == ""

    (card.indexes / first).write_bytes(b"")
    assert "Indexed" in card.index() and card.built == [first]

    drop(card, "toronto", path.name)
    assert "Indexed" in card.index() and len(card.built) == 1 and card.built != [first]
    path.rename(card.drive / path.name)
    assert card.index() == "" and len(card.built) == 1
    (card.drive / path.name).unlink()
    assert card.index() == "" and os.listdir(card.indexes) == []


def test_a_bad_map_costs_only_its_own_build_and_is_not_tried_again(card):
    path = drop(card, "nantes")
    card.index()
    (old,) = card.built
    path.write_bytes(path.read_bytes()[:100_000])
    drop(card, "toronto")
    log = card.index()
    assert "The extract 'nantes.osm.pbf' could not be indexed" in log and old in card.built and len(card.built) == 2

    again = subprocess.run(with_builder(card, f"touch {card.folder}/ran"), capture_output=True, text=True, check=True)
    assert again.stderr.splitlines() == log.splitlines()[:1] and not (card.folder / "ran").exists()
    assert "nantes.osm.pbf" in (card.indexes / ".problems").read_text()
    drop(card, "nantes")
    assert card.index() == "" and (card.indexes / ".problems").read_text() == "" and old in card.built


@pytest.mark.parametrize(
    ("script", "words", "is_tried_again"),
    [("kill -KILL $$", "too much memory", False), ("kill -TERM $$", "next boot", True), ("exit 74", "next boot", True)],
)
def test_a_builder_that_dies_is_reported(card, script, words, is_tried_again):
    drop(card, "nantes")
    assert words in subprocess.run(with_builder(card, script), capture_output=True, text=True, check=True).stderr
    assert ("Indexed" in card.index()) == is_tried_again


def test_a_failure_is_kept_before_the_next_build_begins(card):
    drop(card, "nantes")
    drop(card, "toronto")
    seen = card.folder / "seen"
    subprocess.run(with_builder(card, f"cat {card.indexes}/.problems >{seen}; exit 65"), check=True)
    assert "could not be indexed" in seen.read_text()


def test_a_file_that_will_not_be_used_is_named(card):
    (card.maps / "europe").mkdir()
    drop(card, "nantes", "europe/nantes.osm.pbf")
    (card.maps / "nantes-free.shp.zip").touch()
    (card.maps / "notes.txt").touch()
    misplaced, wrong = card.index().splitlines()
    assert "Move it to the folder 'maps'" in misplaced and "'nantes-free.shp.zip' is no extract" in wrong


@pytest.mark.parametrize(("size", "script"), [("600k", "exit 1"), ("8m", 'head -c 7000000 /dev/zero >"$4"; sleep 600')])
def test_no_build_takes_the_journals_room(card, size, script):
    drop(card, "nantes")
    mounted = f'mount -t tmpfs -o size={size} none "$0"; "$@"; du -sk "$0"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-ec", mounted, card.indexes, *with_builder(card, script)]
    result = subprocess.run(command, capture_output=True, text=True, check=True, timeout=90)
    assert "no room to index the extract 'nantes.osm.pbf'" in result.stderr and int(result.stdout.split()[0]) < 20


def test_an_index_that_was_built_elsewhere_is_used(card, port, index):
    shutil.copy(index, card.maps / "home.pinfix")
    (card.maps / "._home.pinfix").write_bytes(b"\0\5\26\7")
    port.talk()
    fix = card.serve("--device", port.path).wait_for("fix")
    assert card.index() == "" and "road" in fix and "address_error" not in fix


def test_the_page_and_the_led_show_the_work_and_the_fix_then_gets_its_street(card, port, publish, browser):
    drop(card, "liechtenstein")
    led = card.folder / "sys/class/leds/ACT"
    led.mkdir(parents=True)
    (led / "brightness").touch()
    (led / "trigger").write_text("[none]")
    board = card.folder / "card.board"
    board.write_text("led = activity\nactivity-led = ACT\n")
    flags = ["--device", port.path, "--board", board, "--search-at-boot", "no"]
    service = card.serve(*flags, launcher=["sh", "-c", LED, card.folder / "sys"])
    page = browser.new_page(http_credentials={"username": "pinfix", "password": PASSWORD})
    page.goto(publish().address)

    # The real builder is held back until the test has seen the work.
    gate = card.folder / "gate"
    os.mkfifo(gate)
    script = f'echo "pinfix: 37%, 2 min left" >&2; read -r _ <{gate}; exec {PINFIX}-index "$@"'
    assert "255" not in (led / "brightness").read_text()
    indexer = subprocess.Popen(with_builder(card, script))
    try:
        expect(page.locator("#troubles")).to_contain_text("the extract 'liechtenstein.osm.pbf' (37%, 2 min left)")
        wait_for(lambda: "255" in (led / "brightness").read_text(), "the LED of an idle box to light")
        port.talk()
        service.press()
        assert "road" not in service.wait_for("fix")
    finally:
        gate.write_text("go\n")
    assert indexer.wait(90) == 0

    fix = service.wait_for("fix", 2)
    assert fix["trigger"] == "map" and "number" not in fix and service.records("warning") == []
    expect(page.locator("#address")).to_contain_text(fix["road"])
    expect(page.locator("#troubles")).not_to_contain_text("Indexing")
    wait_for(lambda: fix["road"] in (card.folder / "where.txt").read_text(), "the street in where.txt")

    (card.maps / "broken.osm.pbf").write_text("<html>")
    card.index()
    expect(page.locator("#troubles")).to_contain_text("'broken.osm.pbf' could not be indexed")
    assert service.wait_for("warning")["code"] == "map"
    page.close()
