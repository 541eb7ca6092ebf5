import PinfixSimulator
import Testing

@testable import PinfixSetup

private func config(_ bytes: [UInt8]) -> FirmwareConfig { FirmwareConfig(bytes, board: nil) { _ in nil } }

@Test(arguments: 0..<100)
func anyConfigGainsItsLinesOnceAndLosesOnlyThem(seed: UInt64) {
    var random = SeededRandom(seed: seed)
    let pool = [
        "", "# note", "[all]", "[cm4]", "[none]", "[EDID=X]", "enable_uart=0", "enable_uart=1", " enable_uart = 0 # no",
        "dtparam=uart0=off", "dtparam=spi=on,uart0=off", "dtparam=uart0", "dtoverlay=disable-bt", "include a.txt", "=",
        "[",
    ]
    let lineEnd = Bool.random(using: &random) ? "\n" : "\r\n"
    let lines = (0..<Int.random(in: 0..<8, using: &random)).map { _ in pool.randomElement(using: &random)! + lineEnd }
    let original = Array(lines.joined().utf8)
    let wanted = ["enable_uart=1", "dtparam=uart0=on"]

    let written = config(original).adding(wanted)
    #expect(config(written).missing(wanted).isEmpty)
    #expect(config(written).adding(wanted) == written)
    let edit = Array("# later\n".utf8)
    #expect(FirmwareConfig.reverting(edit + written, original: original, written: written) == edit + original)
}

@Test(arguments: [
    // The original, what it has become since setup, and what undo makes of that.
    ("console=serial0 console=tty1 root=a", "console=tty1 root=b quiet", "console=serial0 console=tty1 root=b quiet"),
    ("console=tty1 console=ttyS0 root=a", "quiet console=tty1 root=b", "quiet console=tty1 console=ttyS0 root=b"),
    ("console=serial0 root=a", "console=tty1 root=b\n", "console=serial0 root=b\n"),
    ("root=a console=serial0 console=tty1", "root=b console=tty1", "console=serial0 root=b console=tty1"),
    ("console=serial0 console=tty1 root=a", "root=b  console=serial0", "root=b  console=serial0"),
    ("root=a console=ttyS0 -- console=ttyS0", "console=tty1 root=b -- x", "console=ttyS0 root=b -- x"),
])
func undoKeepsTheNewRoot(original: String, current: String, expected: String) throws {
    let written = try #require(KernelCommandLine(Array(original.utf8)).freeing(["serial0", "ttyS0"])).bytes
    let reverted = KernelCommandLine.reverting(Array(current.utf8), original: Array(original.utf8), written: written)
    #expect(String(decoding: reverted, as: UTF8.self) == expected)
}
