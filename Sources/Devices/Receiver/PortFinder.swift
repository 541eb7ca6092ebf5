import PinfixLinux
import PinfixText

/// Lists the ports that may be a receiver. Opening a port can reset a printer or an Arduino, so others are left alone.
package struct PortFinder: Sendable {
    /// Identifies one insertion of a USB device. Each time, the kernel makes a new node and assigns a new bus address.
    struct Plugging: Equatable {
        var inode: UInt
        var address: String?
    }

    private enum Kind { case receiver, bridge, other }

    /// The USB vendor ids of u-blox, Garmin and SiRF.
    private static let receiverVendors: [String] = ["1546", "091e", "0541"]
    /// MediaTek's receiver, as vendor and product id. MediaTek makes many other devices too.
    private static let receiverProducts: [String] = ["0e8d:3329"]
    private static let receiverWords: [String] = ["gps", "gnss"]
    /// The drivers of plain USB-to-serial bridges. A bridge may lead to a receiver or to any other device.
    /// These are the names of the ports' drivers, not of their modules: cypress_m8 has `earthmate` and `cyphidcom`.
    private static let bridges: [String] = [
        "pl2303", "cp210x", "ftdi_sio", "ch341-uart", "earthmate", "cyphidcom", "navman",
    ]
    /// WCH's CH342 is a bridge too, but shares the driver cdc_acm with modems and Arduinos.
    private static let bridgeProducts: [String] = ["1a86:55d2"]
    /// Words in a USB device's name that show it to be something other than a receiver.
    private static let otherWords: [String] = [
        "zigbee", "wave", "zwave", "sonoff", "conbee", "skyconnect", "arduino", "printer", "modem", "rfxtrx", "enocean",
    ]

    private let root: String
    private let headerUART: String?

    /// `headerUART` is the path of the board's own port, if the board is known.
    package init(headerUART: String?, root: String = "") {
        self.root = root
        self.headerUART = headerUART
    }

    /// The path of the header's UART on this system, or nil if that UART is switched off.
    package var header: String? {
        let named = root + (headerUART ?? HeaderUART.link)
        if Files.exists(named) { return named }
        // Search the device tree only on a known Pi. On another machine, its first port could be wired to anything.
        return headerUART == HeaderUART.link ? HeaderUART(root: root).path : nil
    }

    /// The ports to listen to: USB ports first, and then the header.
    package var candidates: [String] {
        let names = (try? Files.names(in: root + "/dev")) ?? []
        let usb = names.filter { Self.isUSB($0) && kind(of: $0) != .other }
        let paths = usb.map { "\(root)/dev/\($0)" }
        guard let header, !paths.contains(where: { Files.resolved($0) == Files.resolved(header) }) else { return paths }
        return paths + [header]
    }

    /// Whether the kernel's console is on this port, where a receiver's sentences would be taken for typing.
    package func isConsole(_ path: String) -> Bool {
        let consoles = Files.attribute(root + "/sys/class/tty/console/active")?.words ?? []
        return consoles.contains(Files.name(of: Files.resolved(path) ?? path))
    }

    /// Returns a value that changes when the device at `path` is replugged, or nil if it is not a USB-to-serial bridge.
    func plugging(ofBridge path: String) -> Plugging? {
        let name = Files.name(of: path)
        guard Self.isUSB(name), kind(of: name) == .bridge, let node = try? Files.status(path) else { return nil }
        return Plugging(inode: node.inode, address: usbDevice(of: name).flatMap { Files.attribute($0 + "/devnum") })
    }

    static func isUSB(_ name: String) -> Bool { name.hasPrefix("ttyACM") || name.hasPrefix("ttyUSB") }

    /// The folder in sysfs of the USB device that has the tty `name`.
    private func usbDevice(of name: String) -> String? {
        guard let device = Files.resolved("\(root)/sys/class/tty/\(name)/device") else { return nil }
        // The USB device is the parent of an ACM interface, and the grandparent of a bridge's port.
        let parent = Files.folder(of: device)
        return Files.exists(parent + "/idVendor") ? parent : Files.folder(of: parent)
    }

    private func kind(of name: String) -> Kind {
        guard let usb = usbDevice(of: name) else { return .bridge }
        func attribute(_ name: String) -> String { Files.attribute("\(usb)/\(name)")?.asciiLowercased ?? "" }
        let label = attribute("manufacturer") + " " + attribute("product")
        let letters = UInt8(ascii: "a")...UInt8(ascii: "z")
        let words = label.utf8.split { !letters.contains($0) }.map { String(decoding: $0, as: UTF8.self) }
        if words.contains(where: Self.receiverWords.contains) { return .receiver }
        if words.contains(where: Self.otherWords.contains) { return .other }
        let vendor = attribute("idVendor")
        let product = "\(vendor):\(attribute("idProduct"))"
        if Self.receiverVendors.contains(vendor) || Self.receiverProducts.contains(product) { return .receiver }
        let driver = Files.resolved("\(root)/sys/class/tty/\(name)/device/driver").map(Files.name(of:)) ?? ""
        return Self.bridges.contains(driver) || Self.bridgeProducts.contains(product) ? .bridge : .other
    }
}
