import Foundation
import PinfixLinux
import Testing

@testable import PinfixBoards

private let checkout = Files.resolved(Files.folder(of: #filePath) + "/../../..")!

/// A machine's root, with the checkout's board files.
private final class Machine {
    let root = FileManager.default.temporaryDirectory.path + "/" + UUID().uuidString

    init(_ compatible: String...) throws {
        try write(compatible.map { $0 + "\0" }.joined(), to: "proc/device-tree/compatible")
    }

    deinit { try? FileManager.default.removeItem(atPath: root) }

    var catalogue: BoardCatalogue { BoardCatalogue(root: root, programFolder: checkout + "/.build/triple/debug") }

    func find(_ setting: String) throws -> Board? { try catalogue.find(setting) }

    func write(_ text: String, to path: String) throws {
        try Files.makeFolder(Files.folder(of: root + "/" + path))
        try Files.replace(root + "/" + path, with: Array(text.utf8))
    }
}

private func message(_ body: () throws -> Any?) -> String {
    do { return "no failure: \(String(describing: try body()))" } catch { return (error as? Failure)?.message ?? "" }
}

@Test(arguments: [
    ("raspberrypi,model-zero-2-w", "pi-zero-2-w", "pinctrl-bcm2835", "/dev/serial0"),
    ("raspberrypi,3-model-b-plus", "pi-3", "pinctrl-bcm2835", "/dev/serial0"),
    ("raspberrypi,3-compute-module", "pi-cm3", "pinctrl-bcm2835", "/dev/serial0"),
    ("raspberrypi,4-model-b", "pi-4", "pinctrl-bcm2711", "/dev/serial0"),
    ("raspberrypi,400", "pi-400", "pinctrl-bcm2711", "/dev/serial0"),
    ("raspberrypi,4-compute-module", "pi-cm4", "pinctrl-bcm2711", "/dev/serial0"),
    ("raspberrypi,5-model-b", "pi-5", "pinctrl-rp1", "/dev/ttyAMA0"),
    ("raspberrypi,5-compute-module", "pi-cm5", "pinctrl-rp1", "/dev/ttyAMA0"),
    ("raspberrypi,0-compute-module", "pi-cm0", "pinctrl-bcm2835", "/dev/serial0"),
    ("raspberrypi,2-model-b-rev2", "pi-2", "pinctrl-bcm2835", "/dev/serial0"),
    ("radxa,zero-3w", "radxa-zero-3w", "gpio3", "/dev/ttyS4"),
    ("radxa,zero3w-aic8800ds2", "radxa-zero-3w", "gpio3", "/dev/ttyS4"),
    ("radxa,zero3", "radxa-zero-3w", "gpio3", "/dev/ttyS4"),
])
func boardsAreKnownByTheirDeviceTree(compatible: String, name: String, chip: String, uart: String) throws {
    let board = try #require(try Machine(compatible, "vendor,soc").find("auto"))
    #expect(board.name == name && board.panel.gpioChip == chip && board.uart == uart)
}

@Test(arguments: [("pi-4", false, false), ("pi-400", false, true), ("pi-5", true, false), ("pi-cm5", true, false)])
func eachBoardDescribesItsOwnLED(name: String, isInverted: Bool, usesPowerLED: Bool) throws {
    let panel = try #require(try Machine().find(name)).panel
    #expect(panel.isActivityLEDInverted == isInverted && panel.activityLEDs.contains("PWR") == usesPowerLED)
}

@Test func everyShippedFileIsCompleteAndClaimsItsOwnMachines() throws {
    let boards = try Machine().catalogue.paths.map { try Board(path: $0) }
    let claimed = boards.flatMap(\.compatible)
    #expect(!boards.isEmpty && Set(claimed).count == claimed.count)
    for board in boards {
        #expect(board.title != board.name && !board.compatible.isEmpty && board.uartPins != nil, "\(board.name)")
        #expect(board.panel.wiredLED != nil && board.panel.button != .unused, "\(board.name)")
        #expect(!(board.configLines + board.notes).isEmpty, "\(board.name)")
    }
}

@Test func noShippedBoardDrivesAHeaderPinByDefault() throws {
    for path in try Machine().catalogue.paths {
        let wiring = Wiring(PanelSettings(), defaults: try Board(path: path).panel)
        #expect(wiring.connections.filter { $0.role != .button }.map(\.line) == [.activity], "\(path)")
    }
}

@Test func unknownMachinesAndNoneHaveNoBoard() throws {
    #expect(try Machine("linux,dummy-virt").find("auto") == nil)
    #expect(try Machine("raspberrypi,4-model-b").find("None") == nil)
}

@Test func aBoardIsChosenByNameOrPath() throws {
    let machine = try Machine()
    #expect(try machine.find("PI-5")?.title == "Raspberry Pi 5")
    #expect(try machine.find(checkout + "/boards/radxa-zero-3w.board")?.isVerified == false)
    #expect(message { try machine.find("pi5") }.contains("Did you mean 'pi-5'?"))
    #expect(message { try machine.find("/no/such.board") }.contains("no such file"))
}

@Test func addingABoardIsAddingAFile() throws {
    let machine = try Machine("acme,one", "acme,soc")
    try machine.write("compatible = acme,soc", to: "etc/pinfix/boards/any.board")
    try machine.write("compatible = acme,one\nled = 3", to: "etc/pinfix/boards/one.board")
    try machine.write("title = Mine", to: "etc/pinfix/boards/pi-4.board")
    #expect(try machine.find("auto")?.panel.led == .line(chip: nil, offset: 3))
    #expect(try machine.find("pi-4")?.title == "Mine")
}

@Test func anInstalledProgramFindsItsShareFolder() throws {
    let machine = try Machine()
    try machine.write("title = Here", to: "opt/share/pinfix/boards/here.board")
    #expect(
        try BoardCatalogue(root: machine.root, programFolder: machine.root + "/opt/bin").find("here")?.title == "Here")
}

@Test(arguments: [("raspberrypi,4-model-b", "no failure"), ("acme,one", "bad.board, line 1")])
func aBrokenFileMattersOnlyIfNoOtherFits(compatible: String, words: String) throws {
    let machine = try Machine(compatible)
    try machine.write("led = pink", to: "etc/pinfix/boards/bad.board")
    #expect(message { try machine.find("auto") }.contains(words))
}

@Test(arguments: [
    ("\nbuton = 4", "line 2: 'buton' is not a key of a board file. Did you mean 'button'?"),
    ("verified = maybe", "yes or no"), ("uart =", "no value"), ("[pins]", "no sections"), ("led 4", "no equals sign"),
    ("activity-led-inverted = low", "yes or no"),
])
func mistakesNameTheirLine(text: String, words: String) {
    #expect(message { try Board(path: "x.board", bytes: Array(text.utf8)) }.contains(words))
}

@Test func aFileSavedOnWindowsReadsTheSame() throws {
    let clean = "compatible = acme,one\nled = GPIO4\nconfig-line = a=1\n"
    let saved = "\u{FEFF}Compatible=\"ACME,one\"\r\n  LED =  gpio4 \r\nconfig_line = a=1"
    let utf16 = saved.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }
    for bytes in [Array(saved.utf8), utf16] {
        #expect(try Board(path: "x", bytes: bytes) == Board(path: "x", bytes: Array(clean.utf8)))
    }
}
