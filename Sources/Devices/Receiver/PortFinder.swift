import PinfixLinux
import PinfixText

/// Lists the ports that may be a receiver. Opening a port can reset a printer or an Arduino, so others are left alone.
package struct PortFinder: Sendable {
    /// u-blox, Garmin and SiRF.
    private static let receiverVendors: [String] = ["1546", "091e", "0541"]
    private static let receiverProducts: [String] = ["0e8d:3329"]
    private static let receiverWords: [String] = ["gps", "gnss"]
    /// Drivers of plain USB-to-serial bridges, behind which anything may sit.
    private static let bridges: [String] = ["pl2303", "cp210x", "ftdi_sio", "ch341-uart", "cypress", "navman"]
    private static let otherWords: [String] = [
        "zigbee", "wave", "zwave", "sonoff", "conbee", "skyconnect", "arduino", "printer", "modem", "rfxtrx", "enocean",
    ]

    private let root: String
    private let headerUART: String?

    /// `headerUART` is the board's own, if the board is known.
    package init(headerUART: String?, root: String = "") {
        self.root = root
        self.headerUART = headerUART
    }

    /// USB ports first.
    package var candidates: [String] {
        let names = (try? Files.names(in: root + "/dev")) ?? []
        let usb = names.filter { ($0.hasPrefix("ttyACM") || $0.hasPrefix("ttyUSB")) && mayBeReceiver($0) }
        let header = root + (headerUART ?? "/dev/serial0")
        let paths = usb.map { "\(root)/dev/\($0)" }
        let isListed = paths.contains { Files.resolved($0) == Files.resolved(header) }
        return paths + (Files.exists(header) && !isListed ? [header] : [])
    }

    /// Whether the kernel's console is on this port, where a receiver's sentences would be taken for typing.
    package func isConsole(_ path: String) -> Bool {
        let consoles = Files.attribute(root + "/sys/class/tty/console/active")?.words ?? []
        return consoles.contains(Files.name(of: Files.resolved(path) ?? path))
    }

    private func mayBeReceiver(_ name: String) -> Bool {
        guard let device = Files.resolved("\(root)/sys/class/tty/\(name)/device") else { return true }
        // The USB device is the parent of an ACM interface, and the grandparent of a bridge's port.
        let parent = Files.folder(of: device)
        let usb = Files.exists(parent + "/idVendor") ? parent : Files.folder(of: parent)
        func attribute(_ name: String) -> String { Files.attribute("\(usb)/\(name)")?.asciiLowercased ?? "" }
        let words = (attribute("manufacturer") + " " + attribute("product")).utf8
            .split { !(0x61...0x7A).contains($0) }.map { String(decoding: $0, as: UTF8.self) }
        if words.contains(where: Self.receiverWords.contains) { return true }
        if words.contains(where: Self.otherWords.contains) { return false }
        let vendor = attribute("idVendor")
        return Self.receiverVendors.contains(vendor)
            || Self.receiverProducts.contains("\(vendor):\(attribute("idProduct"))")
            || Files.resolved(device + "/driver").map { Self.bridges.contains(Files.name(of: $0)) } == true
    }
}
