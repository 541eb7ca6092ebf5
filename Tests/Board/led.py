"""Reads an LED's rhythm from the kernel's own trace of its GPIO line."""

import itertools
import re

from guest import wait_for

TRACING = "/sys/kernel/tracing"
TOLERANCE = 70


def flashes(count):
    return [(0, 1850), *[(1, 150), (0, 250)] * (count - 1), (1, 150), (0, 1850)]


# A rhythm is one whole cycle, as pairs of a level and its length in milliseconds.
SEARCHING = [(1, 500), (0, 500), (1, 500), (0, 500)]
DONE = [(0, 150), (1, 4850), (0, 150)]
DONE_BUT_INACCURATE = [(0, 150), (1, 250), (0, 150), (1, 4450), (0, 150)]
TRACKING = [(1, 100), (0, 4900), (1, 100)]
COPYING = [(1, 50), (0, 1050), (1, 50), (0, 50)]
SAFE_TO_PULL = [(0, 2000), (1, 2000)]
TAGGED = [(1, 50), (0, 50)] * 3


class LED:
    """Watches a line from now on."""

    def __init__(self, guest, line=17, chip="pinctrl-bcm2835"):
        self.guest = guest
        base = guest.run(f'label=$(grep -lx {chip} /sys/class/gpio/*/label); cat "${{label%/*}}/base"')
        self.number = int(base) + line
        guest.run(f"cd {TRACING}; echo mono >trace_clock; echo >trace; echo 1 >events/gpio/gpio_value/enable")

    @classmethod
    def on_the_board(cls, guest):
        """Watches the board's own LED, which the kernel calls ACT."""
        return cls(guest, 0, chip="9030000.pl061")

    def writes(self):
        """Each level that was set, with its time in milliseconds."""
        trace = self.guest.run(f'echo "$(<{TRACING}/trace)"')
        found = re.findall(rf"(\d+\.\d+): gpio_value: {self.number} set (\d)", trace)
        return [(int(level), float(time) * 1000) for time, level in found]

    def spans(self):
        changes = [next(same) for _, same in itertools.groupby(self.writes(), key=lambda write: write[0])]
        return [(level, round(end - start)) for (level, start), (_, end) in itertools.pairwise(changes)]

    def has_shown(self, rhythm):
        spans = self.spans()
        return any(
            all(a[0] == b[0] and abs(a[1] - b[1]) <= TOLERANCE for a, b in zip(spans[start:], rhythm, strict=False))
            for start in range(len(spans) - len(rhythm) + 1)
        )

    def expect(self, rhythm):
        """A busy host can stretch a cycle, so this waits until one cycle has the right lengths."""
        wait_for(lambda: self.has_shown(rhythm), f"the rhythm {rhythm}", pause=1)
