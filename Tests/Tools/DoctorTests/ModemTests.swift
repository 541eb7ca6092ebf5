import Foundation
import PinfixReceiver
import PinfixSettings
import Testing

@testable import PinfixDoctor

/// What the kernel and udev show of a modem with four ports, the first of which is ttyUSB1.
private func plug(_ id: String, product: String = "Android", hasLinks: Bool = true, hasModemManager: Bool = false)
    throws -> [Modem]
{
    let files = FileManager.default
    let root = files.temporaryDirectory.appendingPathComponent(UUID().uuidString).path
    defer { try? files.removeItem(atPath: root) }
    func makeFolder(_ path: String) throws {
        try files.createDirectory(atPath: path, withIntermediateDirectories: true)
    }
    func write(_ text: some StringProtocol, to path: String) throws {
        try "\(text)\n".write(toFile: path, atomically: false, encoding: .utf8)
    }
    let usb = root + "/sys/devices/usb1/1-1"
    try makeFolder(root + "/dev/serial/by-id")
    for number in 0..<4 {
        let name = "ttyUSB\(number + 1)"
        let interface = "\(usb)/1-1:1.\(number)"
        try makeFolder("\(interface)/\(name)")
        try makeFolder("\(root)/sys/class/tty/\(name)")
        try write("0\(number)", to: interface + "/bInterfaceNumber")
        try files.createSymbolicLink(
            atPath: "\(root)/sys/class/tty/\(name)/device", withDestinationPath: "\(interface)/\(name)")
        guard hasLinks else { continue }
        try files.createSymbolicLink(
            atPath: "\(root)/dev/serial/by-id/usb-Modem-if0\(number)-port0", withDestinationPath: "../../\(name)")
    }
    try write(id.prefix(4), to: usb + "/idVendor")
    try write(id.suffix(4), to: usb + "/idProduct")
    try write(product, to: usb + "/product")
    if hasModemManager {
        try makeFolder(root + "/usr/sbin")
        try write("", to: root + "/usr/sbin/ModemManager")
    }
    return Modem.all(root: root)
}

@Test(arguments: [
    ("2c7c:0125", "EG25-G", ["AT+QGPSCFG=\"outport\",\"usbnmea\"", "AT+QGPS=1"]),
    ("1e0e:9001", "SimTech, Incorporated", ["AT+CGPS=1,1"]),
    ("1e0e:9001", "SimTech SIM7000", ["AT+CGNSCFG=1", "AT+CGNSPWR=1"]),
])
func aModemsLinesCanBePastedIntoTheSettings(id: String, product: String, commands: [String]) throws {
    let modems = try plug(id, product: product)
    try #require(modems.count == 1)
    let shown = modems[0].finding(settingsPath: "/a.conf").lines(width: 60).suffix(commands.count + 2)
    let file = SettingsFile(Array(shown.joined(separator: "\n").utf8), path: "/a.conf")
    #expect(file.problems == [])
    #expect(file.settings.receiver.device == "/dev/serial/by-id/usb-Modem-if01-port0")
    #expect(file.settings.receiver.startPort == "/dev/serial/by-id/usb-Modem-if02-port0")
    #expect(file.settings.receiver.startCommands == commands)
}

@Test func withoutUdevsLinksAModemsPortsGoByTheirOwnNames() throws {
    let lines = try plug("2c7c:0296", hasLinks: false).first?.settings?.prefix(2)
    #expect(lines == ["device = /dev/ttyUSB2", "start-port = /dev/ttyUSB3"])
}

@Test func besideModemManagerTheStartPortIsTheOneThatItIsKeptOff() throws {
    let lines = try #require(try plug("2c7c:0125", hasModemManager: true).first?.settings)
    #expect(lines.contains("start-port = /dev/serial/by-id/usb-Modem-if03-port0"))
}

@Test func anUnknownModelGetsNoGuessAndAnotherMakerNoMention() throws {
    #expect(try plug("2c7c:0800").map { $0.settings } == [nil])
    #expect(try plug("0403:6011") == [])
}
