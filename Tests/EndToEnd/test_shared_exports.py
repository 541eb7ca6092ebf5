"""A page or an export of a span of time tells nothing about places that are far from that span."""

from datetime import datetime, timedelta

import pytest
from support import pinfix

HOME = 'lat=48.85841000 lon=2.29453000 accuracy_m=4 address="5 Avenue Secret, Paris" regions="home"'
CIRCLE = 'region="home" region_lat=48.85841000 region_lon=2.29453000 region_radius_m=100'
STAY = "arrival=2026-07-01T08:00:00Z departure=2026-07-01T09:00:00Z duration_s=3600"
SECRETS = ["48.858", "2.2945", "Secret", "Paris"]
REGIONS = {"home": "48.85841\nlon = 2.29453", "hotel": "47.105\nlon = 9.505", "next valley": "47.1\nlon = 9.55"}


def drive(start):
    lines = []
    for step in range(100):
        speed = 14 if 0 < step < 99 else 0
        keys = f"lat={47.1 + step / 2000:.8f} lon=9.5 accuracy_m=4 speed_mps={speed}"
        lines.append(f"{start + timedelta(seconds=4 * step):%FT%TZ} position {keys}")
    return lines


@pytest.fixture
def holiday(tmp_path):
    """The box is off on the way from home and on the way back. The first fix of the holiday ends the stay at home."""
    first, *rest = drive(datetime(2026, 7, 10, 12))
    lines = [
        "2026-07-01T08:00:00Z tracking trigger=boot mode=track",
        f"2026-07-01T08:00:00Z position {HOME} speed_mps=0",
        f'2026-07-01T08:30:00Z tag action=add name="door" fix_time=2026-07-01T08:00:00Z {HOME}',
        f"2026-07-01T09:00:00Z position {HOME} speed_mps=0",
        "2026-07-10T12:00:00Z tracking trigger=resume mode=track",
        f"2026-07-10T12:00:00Z exit lat=47.1 lon=9.5 accuracy_m=4 {CIRCLE}",
        first,
        f"2026-07-10T12:00:00Z visit {HOME} {STAY}",
        *rest,
        "2026-07-20T08:00:00Z tracking trigger=resume mode=track",
        f"2026-07-20T08:00:00Z position {HOME} speed_mps=0",
        f"2026-07-20T09:00:00Z position {HOME} speed_mps=0",
    ]
    (tmp_path / "fixes.log").write_text("\n".join(lines) + "\n")
    (tmp_path / "conf").write_text("".join(f"[region {n}]\nlat = {at}\nradius = 100\n" for n, at in REGIONS.items()))
    return [tmp_path / "fixes.log", "--config", tmp_path / "conf"]


@pytest.mark.parametrize("command", ["map", "export csv", "export gpx", "export geojson"])
def test_a_holiday_does_not_show_home(holiday, command):
    assert all(secret in pinfix(*command.split(), *holiday).stdout for secret in SECRETS)
    shared = pinfix(*command.split(), *holiday, "--since", "2026-07-09", "--until", "2026-07-11").stdout
    assert "47.1" in shared and [secret for secret in SECRETS if secret in shared] == []


def test_a_page_holds_the_regions_near_its_places_and_an_empty_page_none(holiday):
    def names(*span):
        page = pinfix("map", *holiday, *span).stdout
        return [name for name in REGIONS if f'"name":"{name}"' in page]

    assert names() == ["home", "hotel"]
    assert names("--since", "2026-07-09", "--until", "2026-07-11") == ["hotel"]
    assert names("--since", "2026-07-13", "--until", "2026-07-14") == []


def test_a_visit_belongs_to_the_span_in_which_it_ended(holiday):
    assert ",visit," in pinfix("export", "csv", *holiday, "--until", "2026-07-02").stdout
