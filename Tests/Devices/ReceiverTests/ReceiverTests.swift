import Foundation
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
