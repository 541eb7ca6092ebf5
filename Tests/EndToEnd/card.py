"""The card image's files in a folder, and programs that see that folder as the card."""

import shutil

from live import Service
from support import ROOT, pinfix

MOUNTS = 'for each in boot run var/lib; do mount --bind "$0/$each" /$each; done && cd /boot/firmware && exec "$@"'
ZONES = ["tzdata.zi", "Europe/Vaduz", "Europe/Berlin", "America/New_York"]


class Card:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "root"
        self.drive = self.root / "boot/firmware"
        self.maps = self.drive / "maps"
        self.indexes = self.root / "var/lib/pinfix/maps"
        self.run = self.root / "run"
        self.launcher = ["unshare", "--map-root-user", "--mount", "sh", "-ec", MOUNTS, self.root]
        self.services = []
        for path in [self.maps, self.indexes, self.run]:
            path.mkdir(parents=True)
        for zone in ZONES:
            self.copy(f"/usr/share/zoneinfo/{zone}", f"usr/share/zoneinfo/{zone}")
        self.copy("/bin/sh", "bin/sh")
        self.copy(ROOT / "packaging/hooks/owntracks", "usr/share/pinfix/hooks/owntracks")
        self.copy(ROOT / "packaging/pinfix-web.socket", "usr/lib/systemd/system/pinfix-web.socket")

    def copy(self, source, path):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.root / path)

    def boot(self, *lines, encoding="utf-8"):
        """Runs the generator on these settings, and returns their mistakes."""
        (self.drive / "pinfix.conf").write_bytes("".join(line + "\r\n" for line in lines).encode(encoding))
        shutil.rmtree(self.run)
        self.run.mkdir()
        self.log = pinfix("card-boot", "--root", self.root).stderr
        return self.lines("pinfix-card/mistakes")

    def lines(self, path):
        """The lines of a file in /run. A missing one has none."""
        return (self.run / path).read_text().splitlines() if (self.run / path).exists() else []

    @property
    def drop_in(self):
        return self.lines("systemd/system/pinfix.service.d/50-pinfix-setup.conf")

    @property
    def wanted(self):
        return {line[6:] for line in self.lines("systemd/system/multi-user.target.d/50-pinfix-setup.conf")[1:]}

    def serve(self, *flags, launcher=(), **options):
        launcher = [*self.launcher, *launcher]
        self.services.append(Service(self.folder, *flags, launcher=launcher, reads_usual_files=True, **options))
        self.services[-1].ask()
        return self.services[-1]

    def command(self, name):
        return [name, "--root", self.root, "--socket", self.folder / "control"]

    def index(self):
        """Runs the indexer, and returns its log."""
        return pinfix(*self.command("card-maps")).stderr

    @property
    def built(self):
        return sorted(path.name for path in self.indexes.glob("[!.]*"))

    def end(self):
        for service in self.services:
            service.process.kill()
            service.process.wait()
