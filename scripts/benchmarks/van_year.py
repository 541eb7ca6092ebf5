"""Generates the journal that a van writes in a year with the settings of docs/guides/van-logbook.md."""

import json
import math
import random
import shutil
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

FIRST_DAY: datetime = datetime(2026, 1, 1, tzinfo=UTC)
DAYS: int = 365
LAST_DAY: str = f"{FIRST_DAY + timedelta(days=DAYS - 1):%Y-%m-%d}"
ROTATE_SIZE: int = 16_000_000
HOURS_OF_TRIPS: tuple[int, ...] = (7, 12, 17)
POSITIONS_IN_TRIP: int = 362
METRES_IN_DEGREE: float = 111_195
HOME: tuple[float, float] = (47.13927, 9.5225)
STREETS: tuple[str, ...] = ("Städtle", "Landstrasse", "Zollstrasse", "Austrasse", "Im Mühleholz", "Gapont")
TOWNS: tuple[str, ...] = ("9490 Vaduz", "9494 Schaan", "9495 Triesen", "9496 Balzers")
TEXT_KEYS: frozenset[str] = frozenset({"address", "name"})

Keys = dict[str, str | float]


class Record(NamedTuple):
    time: datetime
    event: str
    keys: Keys

    def as_text(self) -> str:
        def spelled(key: str, value: str | float) -> str:
            if key in TEXT_KEYS:
                return f'"{value}"'
            return f"{value:.8f}" if key in ("lat", "lon") else str(value)

        pairs: str = " ".join(f"{key}={spelled(key, value)}" for key, value in self.keys.items())
        return f"{iso(self.time)} {self.event} {pairs}\n"

    def as_json(self) -> str:
        """Only this form has the parts of an address, which follow `distance_m`."""
        members: Keys = {"time": iso(self.time), "event": self.event}
        for key, value in self.keys.items():
            members[key] = value
            if key == "distance_m":
                members |= address_parts(str(self.keys["address"]))
        return json.dumps(members, ensure_ascii=False, separators=(",", ":")) + "\n"


def address_parts(address: str) -> Keys:
    line1, line2, country = address.split(", ")
    road, number = line1.rsplit(" ", 1)
    postcode, city = line2.split(" ")
    parts: Keys = {"house_number": number, "road": road, "city": city, "postcode": postcode}
    return parts | {"country": country, "country_code": "li", "line1": line1, "line2": line2}


def iso(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


class Van:
    def __init__(self) -> None:
        self.random: random.Random = random.Random(1)
        self.lat: float = HOME[0]
        self.lon: float = HOME[1]
        self.course: float = 0
        self.switched_off: datetime = FIRST_DAY

    def trip(self, start: datetime) -> Iterator[Record]:
        """The board has no clock of its own, so it dates the first record of each boot by its last shutdown."""
        yield Record(self.switched_off, "tracking", {"trigger": "boot", "mode": "track", "clock": "unsynced"})
        boot: str = f"{self.random.getrandbits(32):08x}"
        time: datetime = start
        for number in range(POSITIONS_IN_TRIP):
            speed: float = self.random.uniform(11, 17) if number else 0
            if number:
                time += timedelta(seconds=4)
                self.drive(4 * speed)
            yield Record(time, "position", self.place(speed, boot, time - start))
        self.switched_off = time + timedelta(minutes=3)
        yield Record(self.switched_off, "paused", self.place(0, boot, self.switched_off - start))
        if self.random.random() < 0.05:
            where: Keys = {"lat": round(self.lat, 8), "lon": round(self.lon, 8), "fix_time": iso(self.switched_off)}
            yield Record(self.switched_off, "tag", {"action": "add", "name": f"stop {start:%j-%H}", **where})

    def drive(self, metres: float) -> None:
        """The van wanders, and turns towards home when it is more than 30 km away."""
        north: float = (HOME[0] - self.lat) * METRES_IN_DEGREE
        east: float = (HOME[1] - self.lon) * METRES_IN_DEGREE * math.cos(math.radians(self.lat))
        if math.hypot(north, east) > 30_000:
            self.course = math.degrees(math.atan2(east, north))
        self.course = (self.course + self.random.uniform(-10, 10)) % 360
        degrees: float = metres / METRES_IN_DEGREE
        self.lat += degrees * math.cos(math.radians(self.course))
        self.lon += degrees * math.sin(math.radians(self.course)) / math.cos(math.radians(self.lat))

    def place(self, speed: float, boot: str, since_first_fix: timedelta) -> Keys:
        hdop: float = self.random.randrange(7, 20) / 10
        street: str = f"{self.random.choice(STREETS)} {self.random.randrange(1, 120)}"
        keys: Keys = {
            "lat": round(self.lat, 8),
            "lon": round(self.lon, 8),
            "accuracy_m": round(5 * hdop, 1),
            "address": f"{street}, {self.random.choice(TOWNS)}, Liechtenstein",
            "match": "house",
            "distance_m": round(self.random.uniform(5, 30), 1),
            "alt_m": round(self.random.uniform(440, 480), 1),
            "hdop": hdop,
            "sats": self.random.randrange(7, 13),
            "speed_mps": round(speed, 2),
        }
        if speed:
            course: float = round(self.course, 1) % 360
            keys |= {"course_deg": course, "heading_deg": course, "heading_source": "course"}
        return keys | {"boot": boot, "uptime_s": 40 + since_first_fix.seconds}


def records(days: int = DAYS) -> Iterator[Record]:
    """The same records on every call. They end on the year's last day."""
    van: Van = Van()
    for day in range(DAYS - days, DAYS):
        for hour in HOURS_OF_TRIPS:
            yield from van.trip(FIRST_DAY + timedelta(days=day, hours=hour))


def journal(cache: Path, form: str = "text", days: int = DAYS) -> Path:
    """The live file of the journal, beside its rotated files. They are kept until this script changes."""
    version: Path = cache / f"van-year-{zlib.crc32(Path(__file__).read_bytes()):08x}"
    folder: Path = version / f"{form}-{days}"
    if not folder.exists():
        for old in {*cache.glob("van-year-*")} - {version}:
            shutil.rmtree(old)
        draft: Path = cache / "van-year-draft"
        draft.mkdir()
        write(draft / "fixes.log", form, days)
        version.mkdir(exist_ok=True)
        draft.rename(folder)
    return folder / "fixes.log"


def write(live: Path, form: str, days: int) -> None:
    lines: bytearray = bytearray()
    for record in records(days):
        if len(lines) >= ROTATE_SIZE:
            live.with_name(f"{live.name}.{record.time:%Y%m%dT%H%M%SZ}").write_bytes(lines)
            lines.clear()
        lines += (record.as_json() if form == "json" else record.as_text()).encode()
    live.write_bytes(lines)
