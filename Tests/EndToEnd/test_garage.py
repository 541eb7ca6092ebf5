"""Mode significant sees a drive that follows hours without a sky."""

import pytest
from live import VADUZ, burst, no_sky
from support import pinfix, records


@pytest.mark.parametrize("seconds_in_garage", [7200, 7650])
def test_a_drive_after_hours_in_a_garage_is_recorded(folder, seconds_in_garage):
    start = 400 + seconds_in_garage
    log = [burst(second) for second in range(400)] + [no_sky(second) for second in range(400, start)]
    log += [burst(start + second, (VADUZ[0] + second * 1.26e-4, VADUZ[1])) for second in range(1800)]
    log += [no_sky(start + 1800 + second) for second in range(600)]
    (folder / "log").write_bytes(b"".join(log))
    flags = ["--config", "/dev/null", "--format", "json", "--mode", "significant", "--replay", folder / "log"]
    found = records(pinfix("track", *flags).stdout)
    assert sum(record["event"] == "position" and record["lat"] > VADUZ[0] + 0.005 for record in found) >= 3
