"""--since reads only the end of a journal. Standard input is always read whole, so it gives the expected answer."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from support import pinfix

METRE = 1 / 111_195
# Long lines make a journal of several MB from few records, which keeps the tests quick.
PADDING = "x" * 1500


class Van:
    """Writes a journal of drives, long and short stays, restarts by an unset clock, and changes to tags."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.time = datetime(2026, 3, 1, tzinfo=UTC)
        self.north = 0
        self.lines = []
        self.tags = {}
        self.restart()
        while len(self.lines) < 1500:
            self.random.choice([self.drive, self.drive, self.stay, self.restart, self.tunnel, self.tag])()

    def write(self, event, keys, time=None):
        self.lines.append(f"{time or self.time:%Y-%m-%dT%H:%M:%SZ} {event} {keys}\n")

    def here(self):
        return f'lat={47 + self.north * METRE:.8f} lon=9 accuracy_m=4 address="{len(self.lines)} Road"'

    def wait(self, *choices):
        self.time += timedelta(seconds=self.random.choice(choices))

    def drive(self):
        speed = self.random.choice([-10, 10])
        for _ in range(self.random.choice([2, 15, 60])):
            self.wait(5)
            self.north += 5 * speed
            self.write("position", f"{self.here()} speed_mps=10 padding={PADDING}")

    def stay(self):
        arrival = self.time
        self.write("paused", self.here())
        self.wait(100, 400, 7200, 21 * 86400)
        self.north += 20
        self.write("resumed", self.here())
        self.write(
            "visit", f"{self.here()} arrival={arrival:%Y-%m-%dT%H:%M:%SZ} departure={self.time:%Y-%m-%dT%H:%M:%SZ}"
        )

    def restart(self):
        wrong = self.random.choice([datetime(1970, 1, 1), self.time - timedelta(days=5), datetime(2040, 1, 1)])
        mode = self.random.choice(["track", "track", "significant"])
        self.write("tracking", f"trigger=boot mode={mode} clock=unsynced", wrong)
        self.wait(60, 3600, 40 * 86400)
        self.north += self.random.choice([0, 500, 9000])
        self.write("position", self.here())

    def tunnel(self):
        self.write("lost", "code=no-signal")
        self.wait(30, 400)
        self.north += self.random.choice([10, 4000])
        self.write("found", self.here())

    def tag(self):
        name = self.random.choice("abcdef")
        action = self.random.choice(["add", "edit", "remove"]) if name in self.tags else "add"
        if action == "add":
            self.tags[name] = f"{self.here()} fix_time={self.time:%Y-%m-%dT%H:%M:%SZ}"
        place = self.tags.pop(name) if action == "remove" else self.tags[name]
        self.write("tag", f'action={action} name="{name}" note="{len(self.lines)}" {place}')

    def save(self, folder):
        """Two rotated files and the live one."""
        for start, end in [(0, 500), (500, 1000)]:
            rotated = next(line[:20] for line in self.lines[end:] if "unsynced" not in line)
            (folder / ("fixes.log." + re.sub("[-:]", "", rotated))).write_text("".join(self.lines[start:end]))
        (folder / "fixes.log").write_text("".join(self.lines[1000:]))
        return folder / "fixes.log"

    def windows(self, count):
        times = sorted(line[:20] for line in self.lines if "unsynced" not in line)
        for _ in range(count):
            since, until = sorted(self.random.sample(times, 2))
            yield self.random.choice(
                [["--since", until], ["--since", until[:10]], ["--since", since, "--until", until]]
            )
        yield ["--since", "2099-01-01"]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("command", [["trips", "--format", "json"], ["export", "csv"]])
def test_a_window_gives_what_a_whole_reading_gives(command, seed, tmp_path):
    van = Van(seed)
    journal = van.save(tmp_path)
    answers = set()
    for window in van.windows(6):
        whole = pinfix(*command, "-", *window, stdin="".join(van.lines)).stdout
        assert pinfix(*command, journal, *window).stdout == whole, window
        answers.add(whole)
    assert len(answers) > 3


@pytest.mark.parametrize("command", [["trips"], ["export", "gpx"], ["map"]])
def test_a_window_does_not_read_the_distant_past(command, tmp_path):
    van = Van(1)
    van.lines[100] = "a damaged line\n"
    for step in [van.restart, van.drive, van.drive, van.stay]:
        step()
    journal = van.save(tmp_path)
    assert "Skipped line 101" in pinfix(*command, journal).stderr
    assert "Skipped" not in pinfix(*command, journal, "--since", van.lines[-1][:20]).stderr
