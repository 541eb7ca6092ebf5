import Foundation
import Geo
import PinfixLinux
import Testing

@testable import PinfixReceiver

private func at(_ seconds: Double) -> Instant { Instant(sinceStart: .seconds(seconds)) }

private func rates(_ speed: inout BaudDetector, steps: Int, noisy: Bool) -> [Int] {
    (0..<steps).compactMap { _ in
        if noisy, let deadline = speed.deadline { speed.heardBytes(at: deadline + .seconds(-2)) }
        return speed.deadline.map { speed.advance(to: $0) } == true ? speed.rate : nil
    }
}

@Test func noiseGoesThroughEveryRateAndRoundAgain() {
    var speed = BaudDetector(fixed: nil, hint: nil, at: at(0))
    #expect(speed.rate == 9600)
    #expect(rates(&speed, steps: 8, noisy: true) == [38400, 115_200, 4800, 57600, 19200, 230_400, 460_800, 9600])
}

@Test func aReceiverThatStartsLateGetsTheLikeliestRateNext() {
    var speed = BaudDetector(fixed: nil, hint: 4800, at: at(0))
    #expect(rates(&speed, steps: 3, noisy: false) == [9600, 38400, 115_200])
    #expect(rates(&speed, steps: 2, noisy: true) == [4800, 9600])
}

@Test func aFixedRateStays() {
    var speed = BaudDetector(fixed: 4800, hint: 9600, at: at(0))
    #expect(speed.advance(to: at(1000)) == false)
    #expect(speed.rate == 4800)
}

@Test(arguments: [([2007, 5, 11], [2026, 12, 25]), ([1987, 9, 25], [2026, 12, 25]), ([2026, 1, 1], [2026, 1, 1])])
func wholeRolloversAreAdded(stated: [Int], meant: [Int]) {
    func date(_ parts: [Int]) -> CalendarDate? { CalendarDate(year: parts[0], month: parts[1], day: parts[2]) }
    let epoch = Epoch(time: Timestamp(date: date(stated), millisecondOfDay: 0))
    #expect(epoch.correctingWeekRollover().time?.date == date(meant))
}

/// A /dev and /sys with the shape that the kernel gives them.
private final class Machine {
    let root = NSTemporaryDirectory() + "/pinfix-" + UUID().uuidString

    init() throws { try Files.makeFolder(root + "/dev") }

    deinit { try? FileManager.default.removeItem(atPath: root) }

    func add(_ tty: String, id: String, driver: String, product: String) throws {
        let usb = "\(root)/sys/devices/\(tty)"
        let device = usb + "/1.0" + (tty.hasPrefix("ttyUSB") ? "/\(tty)" : "")
        for folder in [device, "\(root)/sys/class/tty/\(tty)", "\(root)/sys/\(driver)"] { try Files.makeFolder(folder) }
        let files = ["idVendor": id.prefix(4), "idProduct": id.suffix(4), "product": product[...]]
        for (name, text) in files { try Files.replace("\(usb)/\(name)", with: Array("\(text)\n".utf8)) }
        symlink(device, "\(root)/sys/class/tty/\(tty)/device")
        symlink("\(root)/sys/\(driver)", device + "/driver")
        try Files.replace("\(root)/dev/\(tty)", with: [])
    }
}

@Test(arguments: [
    ("ttyACM0", "1546:01a8", "cdc_acm", "", true), ("ttyACM0", "0e8d:3329", "cdc_acm", "", true),
    ("ttyACM0", "1234:0001", "cdc_acm", "GNSS Receiver", true), ("ttyACM0", "2341:0043", "cdc_acm", "Uno", false),
    ("ttyUSB0", "067b:2303", "pl2303", "USB-Serial Controller", true),
    ("ttyACM0", "1a86:55d2", "cdc_acm", "USB Dual_Serial", true), ("ttyACM0", "1a86:55d2", "cdc_acm", "Zigbee", false),
    ("ttyUSB0", "1163:0200", "earthmate", "DeLorme USB Earthmate", true),
    ("ttyUSB0", "04b4:5500", "cyphidcom", "USB to Serial", true), ("ttyUSB0", "07d0:4101", "nokiaca42v2", "", false),
    ("ttyUSB0", "2c7c:0125", "option1", "EG25", false),
    ("ttyUSB0", "10c4:ea60", "cp210x", "Sonoff Zigbee 3.0 USB Dongle", false),
])
func onlyPossibleReceiversAreCandidates(tty: String, id: String, driver: String, product: String, is expected: Bool)
    throws
{
    let machine = try Machine()
    try machine.add(tty, id: id, driver: driver, product: product)
    #expect(
        PortFinder(headerUART: nil, root: machine.root).candidates == (expected ? ["\(machine.root)/dev/\(tty)"] : []))
}

@Test func ofSeveralPortsTheOneThatTalksIsKeptAndALockedOneSkipped() throws {
    let machine = try Machine()
    let ptys = try (0..<3).map { _ in try PseudoTerminal() }
    for (pty, name) in zip(ptys, ["ttyUSB0", "ttyUSB1", "serial0"]) { symlink(pty.path, "\(machine.root)/dev/\(name)") }
    let holder = try Descriptor(path: ptys[0].path)
    #expect(holder.tryLock())
    let receiver = SerialReceiver(settings: ReceiverSettings(), finder: PortFinder(headerUART: nil, root: machine.root))
    receiver.open(at: at(0))
    for pty in [ptys[0], ptys[2]] { try pty.controller.write("$GPGSV,1,1,00*79\r\n") }
    var poller = Poller()
    receiver.watch(with: &poller)
    poller.wait(timeout: .seconds(60))
    receiver.advance(to: at(0.1), poller: poller) { _, _ in }
    #expect(receiver.link == Link(path: machine.root + "/dev/serial0", baud: 9600))
    #expect(try Descriptor(path: ptys[1].path).tryLock())
    withExtendedLifetime(holder) {}
}

/// A receiver with `device = auto`, whose ports are ptys and whose time is the test's.
private final class Bench {
    let machine: Machine
    let receiver: SerialReceiver
    private var ptys: [String: PseudoTerminal] = [:]
    private var now = at(0)

    init() throws {
        machine = try Machine()
        receiver = SerialReceiver(settings: ReceiverSettings(), finder: PortFinder(headerUART: nil, root: machine.root))
    }

    func path(_ tty: String) -> String { "\(machine.root)/dev/\(tty)" }

    func plug(_ tty: String, product: String = "") throws {
        try machine.add(tty, id: "067b:2303", driver: "pl2303", product: product)
        let pty = try PseudoTerminal()
        ptys[tty] = pty
        try Files.remove(path(tty))
        symlink(pty.path, path(tty))
    }

    func isHeld(_ tty: String) -> Bool { (try? Descriptor(path: path(tty)).tryLock()) != true }

    func reopen() {
        receiver.close(.end(retry: nil), at: now)
        receiver.open(at: now)
    }

    func run(seconds: Int, sending text: String = String(repeating: "21.5 C\n", count: 4), on tty: String) throws {
        for _ in 0..<seconds {
            if isHeld(tty), !text.isEmpty { try ptys[tty]?.controller.write(text) }
            now = now + .seconds(1)
            var poller = Poller()
            receiver.watch(with: &poller)
            poller.wait(timeout: .milliseconds(5))
            receiver.advance(to: now, poller: poller) { _, _ in }
        }
    }
}

@Test func aDeviceThatIsNoReceiverStaysClosedUntilItIsReplugged() throws {
    let bench = try Bench()
    for tty in ["ttyUSB0", "serial0"] { try bench.plug(tty) }
    bench.reopen()
    try bench.run(seconds: 120, on: "ttyUSB0")
    bench.reopen()
    #expect(!bench.isHeld("ttyUSB0") && bench.receiver.diagnosis == .noise(bench.path("ttyUSB0"), baud: nil))
    try bench.plug("ttyUSB1")
    bench.reopen()
    #expect(bench.receiver.diagnosis == .silent(bench.path("ttyUSB1")))
    try Files.replace(bench.machine.root + "/sys/devices/ttyUSB0/devnum", with: Array("7\n".utf8))
    bench.reopen()
    #expect(bench.isHeld("ttyUSB0"))
}

@Test(arguments: [("serial0", ""), ("ttyUSB0", "GPS Receiver")])
func theHeaderAndANamedReceiverAreNeverDismissed(tty: String, product: String) throws {
    let bench = try Bench()
    try bench.plug(tty, product: product)
    bench.reopen()
    try bench.run(seconds: 120, on: tty)
    #expect(bench.isHeld(tty))
}

@Test func thePortThatLastGaveNMEAIsTriedAloneAtFirstAndNeverDismissed() throws {
    let bench = try Bench()
    for tty in ["ttyUSB0", "ttyUSB1"] { try bench.plug(tty) }
    bench.reopen()
    try bench.run(seconds: 10, sending: "$GPGSV,1,1,00*79\r\n", on: "ttyUSB1")
    bench.reopen()
    #expect(!bench.isHeld("ttyUSB0") && bench.isHeld("ttyUSB1"))
    try bench.run(seconds: 120, on: "ttyUSB1")
    #expect(bench.isHeld("ttyUSB0") && bench.isHeld("ttyUSB1"))
}

/// A Pi's two UARTs, as a kernel presents them.
struct UARTs: Sendable {
    var aliases: [String: String]
    /// The status of each UART's child `bluetooth`. With none, a child is enabled.
    var bluetooth: [String: String]
    var ttys: [String: String]

    static let vendor = ["uart0": "pl011", "serial0": "mini", "serial1": "pl011"]
    static let swapped = ["uart0": "pl011", "serial0": "pl011", "serial1": "mini"]
    static let mainline = ["serial0": "pl011", "serial1": "mini"]
    static let off = ["pl011": "disabled", "mini": "disabled"]
    static let both = ["ttyAMA0": "pl011", "ttyS0": "mini"]
}

private let headers: [(UARTs, String?)] = [
    (UARTs(aliases: UARTs.vendor, bluetooth: ["pl011": "okay", "mini": "disabled"], ttys: UARTs.both), "ttyS0"),
    // Bluetooth is driven from user space, first with the header on and then with it off.
    (UARTs(aliases: UARTs.vendor, bluetooth: UARTs.off, ttys: UARTs.both), "ttyS0"),
    (UARTs(aliases: UARTs.vendor, bluetooth: UARTs.off, ttys: ["ttyAMA0": "pl011"]), nil),
    (UARTs(aliases: UARTs.swapped, bluetooth: UARTs.off, ttys: UARTs.both), "ttyAMA0"),
    (UARTs(aliases: UARTs.mainline, bluetooth: ["pl011": ""], ttys: ["ttyAMA0": "pl011", "ttyS1": "mini"]), "ttyS1"),
    (UARTs(aliases: UARTs.mainline, bluetooth: ["pl011": "disabled"], ttys: ["ttyAMA0": "pl011"]), nil),
    (UARTs(aliases: UARTs.mainline, bluetooth: [:], ttys: ["ttyAMA0": "pl011"]), "ttyAMA0"),
    (UARTs(aliases: [:], bluetooth: [:], ttys: UARTs.both), nil),
]

@Test(arguments: headers, ["", "/controller/port"])
func withNoLinkTheHeaderIsFoundInTheDeviceTree(row: (uarts: UARTs, header: String?), depth: String) throws {
    let machine = try Machine()
    let root = machine.root
    let tree = root + "/sys/firmware/devicetree/base"
    for folder in ["aliases", "soc/pl011", "soc/mini"] { try Files.makeFolder("\(tree)/\(folder)") }
    for (alias, uart) in row.uarts.aliases {
        try Files.replace("\(tree)/aliases/\(alias)", with: Array("/soc/\(uart)\0".utf8))
    }
    for (uart, status) in row.uarts.bluetooth {
        let child = "\(tree)/soc/\(uart)/bluetooth"
        try Files.makeFolder(child)
        if !status.isEmpty { try Files.replace(child + "/status", with: Array("\(status)\0".utf8)) }
    }
    // The 8250 driver makes nodes for ports that do not exist.
    for tty in ["ttyS0"] + row.uarts.ttys.keys { try Files.replace("\(root)/dev/\(tty)", with: []) }
    for (tty, uart) in row.uarts.ttys {
        let device = "\(root)/sys/devices/\(uart)"
        for folder in [device + depth, "\(root)/sys/class/tty/\(tty)"] { try Files.makeFolder(folder) }
        symlink(device + depth, "\(root)/sys/class/tty/\(tty)/device")
        symlink("\(tree)/soc/\(uart)", device + "/of_node")
    }
    let expected = row.header.map { ["\(root)/dev/\($0)"] } ?? []
    #expect(PortFinder(headerUART: "/dev/serial0", root: root).candidates == expected)
    #expect(PortFinder(headerUART: nil, root: root).candidates == [])
}

private let shortForm: [UInt8] = [0xB5, 0x62, 0x02, 0x41, 8, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0x4D, 0x3B]
private let longForm: [UInt8] = [
    0xB5, 0x62, 0x02, 0x41, 16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0, 8, 0, 0, 0, 0x61, 0x6B,
]

private let generations: [(String, Bool, [UInt8])] = [
    ("00040007", true, shortForm), ("00070000", true, shortForm), ("00080000", true, shortForm),
    ("00190000", true, shortForm), ("000A0000", true, longForm), ("000B0000", true, longForm + shortForm),
    ("", true, longForm + shortForm), ("000A0000", false, shortForm), ("", false, shortForm),
]

@Test(arguments: generations) func eachUBloxGetsItsOwnForm(hardware: String, mayForce: Bool, expected: [UInt8]) {
    var sleep = UBloxSleep(mayForce: mayForce)
    #expect(sleep.question() == (mayForce ? [0xB5, 0x62, 0x0A, 0x04, 0, 0, 0x0E, 0x34] : []))
    #expect(sleep.question() == [])
    let start: [UInt8] = [0x24, 0xB5, 0x62, 0x01, 0xB5, 0xB5, 0x62, 0x0A, 0x04, 40, 0]
    for byte in start + [UInt8](repeating: 0, count: 30) + Array(hardware.utf8) { sleep.heard([byte]) }
    #expect(sleep.command(for: .zero) == expected)
}
