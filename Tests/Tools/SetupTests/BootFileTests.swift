import PinfixSimulator
import PinfixTextFile
import Testing

@testable import PinfixSetup

private let ports: [String] = ["serial0", "ttyS0"]

private func commandLine(_ text: String) -> KernelCommandLine { KernelCommandLine(Array(text.utf8)) }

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
    #expect(ConfigMarks.removing(from: edit + written, setupsLines: wanted) == edit + original)
}

@Test(arguments: [
    // Each row has the line before setup, the line after setup and later edits, and the line after undo.
    ("console=serial0 console=tty1 root=a", "console=tty1 root=b quiet", "console=serial0 console=tty1 root=b quiet"),
    ("console=tty1 console=ttyS0 root=a", "quiet console=tty1 root=b", "quiet console=tty1 console=ttyS0 root=b"),
    ("console=serial0 root=a", "console=tty1 root=b\n", "console=serial0 root=b\n"),
    ("root=a console=serial0 console=tty1", "root=b console=tty1", "console=serial0 root=b console=tty1"),
    ("console=serial0 console=tty1 root=a", "root=b console=serial0", "root=b console=serial0"),
    ("console=serial0 console=tty1 console=ttyGS0 root=a quiet", "root=a", "console=serial0 root=a"),
    ("root=a console=ttyS0 -- console=ttyS0", "console=tty1 root=b -- x", "console=ttyS0 root=b -- x"),
])
func undoKeepsTheNewRoot(original: String, current: String, expected: String) {
    let restored = commandLine(current).restoringConsoles(of: commandLine(original), on: ports)
    #expect(String(decoding: restored.bytes, as: UTF8.self) == expected)
}

@Test(arguments: 0..<200)
func anyCommandLineLosesOnlyItsSerialConsolesAndGetsThemBackInOrder(seed: UInt64) {
    var random = SeededRandom(seed: seed)
    let pool = [
        "console=serial0,115200", "console=ttyS0", "kgdboc=ttyS0", "console=tty1", "console=ttyGS0", "root=a", "quiet",
        "a=\"b console=ttyS0\"", "--",
    ]
    let words = (0..<Int.random(in: 0..<7, using: &random)).map { _ in pool.randomElement(using: &random)! }
    let original = commandLine(words.joined(separator: " "))
    let freed = KernelCommandLine((original.freeing(ports) ?? original).bytes)
    #expect(freed.claims(on: ports).isEmpty)
    #expect(freed.freeing(ports) == nil)
    #expect(original.words.subtracting(freed.words).count == original.claims(on: ports).count)
    #expect(freed.restoringConsoles(of: original, on: ports).words == original.words)
}

@Test(
    arguments: [
        // Each row has the lines in setup's block, the lines after it, and the lines that undo leaves of both.
        (["enable_uart=1"], [], []),
        (["enable_uart=1", "dtoverlay=disable-bt"], [], ["dtoverlay=disable-bt"]),
        (["enable_uart=0"], [], ["enable_uart=0"]),
        (["enable_uart=1"], ["enable_uart=1"], ["enable_uart=1"]),
        (["[all]", "enable_uart=1"], ["# note", "[all]", "a=1"], ["# note", "[all]", "a=1"]),
        (["[all]", "enable_uart=1"], ["# note", "a=1"], ["[all]", "# note", "a=1"]),
        (["[all]", "a=1", "enable_uart=1"], [], ["[all]", "a=1"]),
    ] as [([String], [String], [String])])
func undoKeepsTheUsersLinesInAndAfterTheBlock(block: [String], later: [String], expected: [String]) {
    var text = EditableText([])
    ConfigMarks.appendBlock(block, to: &text)
    text.append(later)
    #expect(ConfigMarks.removing(from: text.bytes, setupsLines: ["enable_uart=1"]).textLines == expected)
}
