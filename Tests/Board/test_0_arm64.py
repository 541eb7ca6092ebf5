"""The arm64 program, outside the guest."""

import re
import subprocess

from guest import RIG, rig_folder
from support import pinfix, shared


def in_rig(*command, **options):
    return subprocess.run([RIG, "run", *command], stdout=subprocess.PIPE, check=True, **options).stdout.decode()


def test_the_parser_uses_neon(release):
    listing = in_rig("aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", *parser_objects(release))
    vector_instructions = set(re.findall(r"\t(\w+)\tv\d+\.16b", listing))
    assert {"cmeq", "eor"} <= vector_instructions, "delimiters and checksums are scanned 16 bytes at a time"


def parser_objects(release):
    folder = rig_folder()
    return [path.relative_to(folder) for path in (folder / f"build-{release}/release/NMEA.build").glob("*.o")]


def test_decode_gives_the_same_output_as_this_machines_build(release):
    logs = b"".join(log.read_bytes() + b"\n" for log in sorted(shared("nmea").glob("*.log")))
    for arguments in ["--format", "json"], ["--format", "text"], ["--summary"]:
        program = ["qemu-aarch64", "-L", f"sysroot-{release}", f"build-{release}/pinfix"]
        emulated = in_rig(*program, "decode", *arguments, "-", input=logs)
        assert emulated and emulated == pinfix("decode", *arguments, "-", stdin=logs).stdout
