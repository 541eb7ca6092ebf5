"""Addresses on real maps with position error, in named places, on the road and in gaps, by the benchmark's rules."""

import sys

from support import PINFIX, ROOT, shared

sys.path.append(str(ROOT / "scripts/benchmarks"))
import realistic_scores  # noqa: E402


def test_toss_ups_places_drives_and_gaps_reach_their_targets():
    """One test, so that parallel workers do not each read the maps."""
    extracts = sorted(shared("osm").glob("*.osm.pbf"))
    trials = realistic_scores.trials(PINFIX, extracts, ["toss-ups", "places", "driving", "gaps"])
    figures = [figure for figure in realistic_scores.figures(trials) if figure.target]
    assert len(figures) == len(realistic_scores.TARGETS)
    assert [f"{f.what}: {f.share.right} of {f.share.total}, {f.spread()}" for f in figures if not f.is_met] == []
