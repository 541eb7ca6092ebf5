import Glibc
import PinfixLinux

/// A tty in raw mode that is held against other programs.
final class SerialPort {
    let path: String
    let descriptor: Descriptor

    init(path: String, baud: Int) throws(Diagnosis) {
        self.path = path
        let target = Files.resolved(path) ?? path
        guard !Self.hasLockFile(target) else { throw .locked(path) }
        let opened: Descriptor
        do throws(Errno) { opened = try Self.open(path) } catch {
            throw error.code == EISDIR ? .notSerial(path) : .cannotOpen(path, error)
        }
        guard opened.isTerminal else { throw .notSerial(path) }
        // Root is let past TIOCEXCL, so it has to ask. On a pty the flag outlives its owner and proves nothing.
        guard opened.tryLock(), !opened.isExclusive || target.hasPrefix("/dev/pts/") else { throw .locked(path) }
        do throws(Errno) { try opened.makeRaw(baud: baud) } catch { throw .cannotOpen(path, error) }
        opened.setExclusive(true)
        opened.discardQueued()
        descriptor = opened
    }

    deinit { descriptor.setExclusive(false) }

    /// Commands are short, and a port that takes none must not hold up the loop.
    func send(_ command: [UInt8]) {
        if !command.isEmpty { _ = try? descriptor.writeSome(command[...]) }
    }

    /// Only `standby` writes, so the right to read is enough.
    private static func open(_ path: String) throws(Errno) -> Descriptor {
        do throws(Errno) { return try Descriptor(path: path, flags: O_RDWR | O_NONBLOCK) } catch {
            guard error.isPermission else { throw error }
            return try Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK)
        }
    }

    /// minicom and its kind announce themselves only with a file that holds their process number.
    private static func hasLockFile(_ device: String) -> Bool {
        guard let text = Files.attribute("/run/lock/LCK..\(Files.name(of: device))"),
            let holder = text.words.first.flatMap({ pid_t($0) }), holder > 0
        else { return false }
        return kill(holder, 0) == 0 || errno == EPERM
    }
}

/// The dialect in which a receiver is told to sleep and wake.
package enum Standby: String, CaseIterable, Sendable {
    case none, mtk, ublox

    /// Some u-blox units ignore the wake bytes, so none is ever told to sleep for longer than this.
    private static let longestSleep: Duration = .seconds(3600)

    /// MediaTek wakes on any byte, and u-blox on an edge of its RX pin.
    var wakeCommand: [UInt8] {
        switch self {
        case .none: []
        case .mtk: Array("\r\n".utf8)
        case .ublox: [UInt8](repeating: 0xFF, count: 8)
        }
    }

    /// `duration` is the time until the receiver is next needed, if that is known.
    func sleepCommand(for duration: Duration?) -> [UInt8] {
        switch self {
        case .none: return []
        case .mtk: return Array("$PMTK161,0*28\r\n".utf8)
        case .ublox:
            let span = min(max(duration ?? Self.longestSleep, .seconds(1)), Self.longestSleep)
            // UBX-RXM-PMREQ: version, milliseconds, "backup" without "force" (which turns USB off), wake on RX.
            let words = [0, UInt32(span.wholeMilliseconds), 0x02, 0x08]
            var body: [UInt8] = [0x02, 0x41, 16, 0]
            for word in words {
                for shift: UInt32 in [0, 8, 16, 24] { body.append(UInt8(truncatingIfNeeded: word >> shift)) }
            }
            let sums = body.reduce((0, 0)) { ($0.0 &+ $1, $0.1 &+ $0.0 &+ $1) }
            return [0xB5, 0x62] + body + [sums.0, sums.1]
        }
    }
}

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
