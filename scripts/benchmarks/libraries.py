"""Times the Swift libraries through the manual's examples, beside the commands that do the same."""

import subprocess
from pathlib import Path

from commands import NO_SETTINGS, UNFELT, cost, receiver_logs, spelled
from workbench import Command, Workbench

EXAMPLES: Path = Path(__file__).resolve().parents[2] / "docs/examples"
# The example `follow` reads the whole log for each of three loops.
LOOPS: int = 3


def measure_libraries(bench: Workbench) -> None:
    scratch: Path = bench.cache / "examples"
    build: Command = ["swift", "build", "-c", "release", "--package-path", EXAMPLES, "--scratch-path", scratch]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    programs: Path = scratch / "release"
    log: Path = receiver_logs(bench)[1]

    def compare(what: str, ours: float, command: Command) -> None:
        theirs: float = cost(bench, [bench.pinfix, *command, *NO_SETTINGS]).seconds
        figure: str = f"{spelled(ours)} ({ours / theirs:.1f}x)"
        bench.report(f"{what}, to '{command[0]}'", figure, "<= 2x", ours <= 2 * theirs)

    track: Command = ["track", "--replay", log, "--distance-filter", "100", "--board", "none"]
    compare("PinfixKit: a loop over the real logs", cost(bench, [programs / "follow", log]).seconds / LOOPS, track)
    compare("NMEA: the real logs, by lines", cost(bench, [programs / "count-fixes"], log).seconds, ["decode", log])
    lookup: float = cost(bench, [programs / "name-place", bench.map[0]]).seconds
    bench.report("Geocoder: one address, start to exit", spelled(lookup), f"<= {spelled(UNFELT)}", lookup <= UNFELT)
