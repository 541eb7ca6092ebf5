"""Time that passes while the system is suspended.

In a time namespace the boot clock can be ahead of the monotonic one, just as after a sleep. A process that already runs
cannot be moved into one, so it gets the same from a preloaded library.
"""

import re
import subprocess
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from support import PINFIX, records, wait_for
from test_region import WATCH

AFTER_AN_HOURS_SLEEP = ["unshare", "--map-root-user", "--time", "--boottime", "3600"]


def test_a_sleep_counts_in_the_age_of_a_stored_fix_and_in_the_time_of_later_records(serve, port):
    service = serve()
    port.talk()
    fix = service.wait_for("fix")
    service.end()
    port.hush()
    command = [*AFTER_AN_HOURS_SLEEP, PINFIX, "last", "--output", service.journal, "--config", "/dev/null"]
    (last,) = records(subprocess.run([*command, "--format", "json"], capture_output=True, text=True).stdout)
    assert last["stale"] and 3600 <= last["age_s"] < 3900
    searching = serve(launcher=AFTER_AN_HOURS_SLEEP).wait_for("searching", 2)
    elapsed = datetime.fromisoformat(searching["time"]) - datetime.fromisoformat(fix["time"])
    assert 3599 <= elapsed.total_seconds() < 3900


def test_an_anchor_watch_that_slept_has_had_no_fix(serve, port, folder, suspend):
    (folder / "pinfix.conf").write_text(WATCH)
    service = serve(env=suspend.env)
    port.talk()
    service.wait_for("position")
    suspend(600)
    assert service.wait_for("alarm")["code"] == "no-fix"


def test_a_long_wait_is_timed_by_the_clock_that_runs_on_during_a_sleep(serve, port):
    service = serve("--mode", "significant", "--interval", 600)
    port.talk()
    service.wait_for_status(lambda status: "next_search_s" in status)

    def timers():
        for info in Path(f"/proc/{service.process.pid}/fdinfo").iterdir():
            with suppress(FileNotFoundError):
                yield from re.findall(r"clockid: (\d+)\n.*it_value: \((\d+),", info.read_text(), re.DOTALL)

    wait_for(lambda: any(int(clock) == time.CLOCK_BOOTTIME and int(left) > 300 for clock, left in timers()), "a timer")
