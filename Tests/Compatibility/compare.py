"""Reads what pinfix prints, and finds which values it has lost since a release. Additions are not losses."""

import csv
import io
import json
import re
from xml.etree import ElementTree

PAIR = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|[^ "]+)(?: |$)')


class Number(str):
    """Kept as it was spelled, since the count of decimals is documented."""


class Word(str):
    """A value of the text form that has no quotes."""


def parse_json(text):
    return json.loads(text, parse_float=Number, parse_int=Number)


def parse_line(line):
    """A record in either form."""
    line = line.removesuffix("\n")
    if line.startswith("{"):
        return parse_json(line)
    record = {}
    if head := re.match(r"([\dT:.-]+Z) ([a-z]+)(?: |$)", line):
        record = {"time": Word(head[1]), "event": Word(head[2])}
        line = line[head.end() :]
    assert PAIR.sub("", line) == "", f"not a record: {line}"
    for key, value in PAIR.findall(line):
        if value.startswith('"'):
            record[key] = json.loads(value)
        else:
            record[key] = Number(value) if re.fullmatch(r"-?\d+(\.\d+)?", value) else Word(value)
    return record


def parse_lines(text):
    return [parse_line(line) for line in text.split("\n") if line]


def parse_csv(text):
    """Cells are keyed by their column's number as well as its name, because scripts count columns."""
    header, *rows = csv.reader(io.StringIO(text))
    return [dict(zip(enumerate(header), row, strict=True)) for row in rows]


def parse_gpx(text):
    """Track points are keyed by their time and place, since releases group them into tracks in different ways."""

    def tree(element):
        node = {name: value for name, value in element.items() if name != "creator"}
        node["text"] = (element.text or "").strip()
        for child in element:
            node.setdefault(child.tag, []).append(tree(child))
        return node

    document = ElementTree.fromstring(text)
    # A waypoint with no type is a track point that stands alone.
    waypoints = [point for point in document.iterfind("{*}wpt") if point.find("{*}type") is not None]
    points = {}
    for point in [*document.iterfind("{*}wpt"), *document.iterfind("{*}trk/{*}trkseg/{*}trkpt")]:
        if point not in waypoints:
            points.setdefault((point.findtext("{*}time"), point.get("lat"), point.get("lon")), []).append(tree(point))
    return {"tag": document.tag, "version": document.get("version"), "wpt": list(map(tree, waypoints)), **points}


PARSERS = {".csv": parse_csv, ".gpx": parse_gpx, ".geojson": parse_json, ".txt": parse_lines}


def losses(released, current, where=""):
    """Each released value that is missing or has changed. The order of keys does not matter."""
    if type(released) is not type(current):
        return [f"{where}: {type(released).__name__} {released!r} became {type(current).__name__} {current!r}"]
    if isinstance(released, dict):
        kept = [key for key in current if key in released]
        found = [f"{where}/{key} is gone" for key in released if key not in current]
        return found + [loss for key in kept for loss in losses(released[key], current[key], f"{where}/{key}")]
    if isinstance(released, list):
        if len(released) != len(current):
            return [f"{where}: {len(released)} items became {len(current)}"]
        pairs = enumerate(zip(released, current, strict=True))
        return [loss for index, (old, new) in pairs for loss in losses(old, new, f"{where}/{index}")]
    return [] if released == current else [f"{where}: {released!r} became {current!r}"]
