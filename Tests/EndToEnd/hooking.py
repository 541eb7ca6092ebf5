"""What the tests of hooks share."""

import signal

from live import burst
from support import pinfix, wait_for

NAMES = ["</script><b>", "=1+1", "$(date)", "two\nlines", "`date`; 'a' \"b\" \\ *", "Städtle"]
FAR_WATCH = "[region anchor]\nlat = 40\nlon = 9\nradius = 30\nwatch = yes\n"
EVERY_EPOCH = ["--mode", "track", "--distance-filter", "0"]


def script(folder, body, name="hook"):
    """A shell script that runs in `folder`."""
    path = folder / name
    path.write_text(f"#!/bin/sh\ncd '{folder}'\n{body}\n")
    path.chmod(0o755)
    return path


def lines(path):
    return path.read_text().split("\n")[:-1] if path.exists() else []


def replay(command, *flags, epochs=1, log=None, **options):
    log = log or b"".join(burst(second) for second in range(epochs))
    return pinfix(command, "--config", "/dev/null", "--replay", "-", "--format", "json", *flags, stdin=log, **options)


def hurry(port):
    """Has the receiver send a hundred epochs a second, each from a new place."""
    port.talk(lambda count: burst(count / 100, place=(47.13927 + count * 1e-7, 9.5225)), period=0.01)


def wait_for_places(folder, hooks):
    """A new hook has no place in the journal until its first one is on the disk."""
    wait_for(lambda: len(list(folder.glob(".fixes.log.hook-*"))) == hooks, "each hook's place")


def cut_power(service):
    service.end(signal.SIGKILL)
