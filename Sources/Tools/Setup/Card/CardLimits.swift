import PinfixBoards
import PinfixJournal
import PinfixLinux
import PinfixReceiver
import PinfixSettings
import PinfixText

/// Tells which values of a setting cannot work on the card, whose root is read-only and which has no login.
struct CardLimits {
    private static let dataFolder: String = "/var/lib/pinfix"
    private static let runFolder: String = "/run/pinfix"
    /// The GPIO lines on the header of each Pi that the card is for, and those two of them that are its UART.
    private static let headerLines: ClosedRange<UInt16> = 0...27
    private static let uartLines: ClosedRange<UInt16> = 14...15
    /// A lower port needs a right that the service lacks.
    private static let lowestPort: UInt16 = 1024

    private let tree: Tree
    private let usesHeader: Bool

    /// `settings` are those of the whole file.
    init(_ settings: Settings, in tree: Tree) {
        self.tree = tree
        switch Source(settings.receiver, in: tree) {
        case .port, .pipe, .standardInput: usesHeader = true
        case .usb, .gnss, .network: usesHeader = false
        }
    }

    /// `settings` hold the value of `key`, and the default of every other setting.
    func check(_ key: String, in settings: Settings) throws(Failure) {
        switch key {
        case "device": try checkDevice(settings)
        case "start-port": if let port = settings.receiver.startPort { try checkPort(port, key: key) }
        case "replay": if let log = settings.receiver.replay { try checkExists(log) }
        case "output": try checkKept(settings.output, key: key)
        case "readable": if let path = settings.serviceJournal.readable { try checkKept(path, key: key) }
        case "latest":
            guard let path = settings.latestPath(hasSocket: true), Files.folder(of: path) != Self.runFolder else {
                return
            }
            try checkKept(path, key: key)
        case "socket": try checkSocket(settings.socket)
        case "index": for path in settings.indexPaths where try CardStick(holding: path) == nil { try checkIndex(path) }
        case "on-event": for command in settings.hooks.commands { _ = try CardHook(command, in: tree) }
        case "gpsd-listen": if let port = settings.gpsdListen?.port { try checkListening(on: port) }
        case "chrony-socket": if let socket = settings.chronySocket { _ = try ChronyFiles(socket: socket, in: tree) }
        case "time-zone": if let zone = settings.card.timeZone { _ = try TimeZones(in: tree).path(of: zone) }
        default: for connection in Wiring(settings.panel, defaults: nil).connections { try check(connection.line) }
        }
    }

    private func checkDevice(_ settings: Settings) throws(Failure) {
        guard !settings.readsLocalGpsd else {
            throw Failure(.settings, "The card has no gpsd of its own.", remedy: "Set 'device' to auto.")
        }
        guard settings.receiver.network == nil, let device = settings.receiver.device else { return }
        try checkPort(device, key: "device")
    }

    private func checkPort(_ path: String, key: String) throws(Failure) {
        // A Mac has its ports in /dev too, under these names.
        guard !path.isPath(within: "/dev") || ["/dev/cu.", "/dev/tty."].contains(where: path.hasPrefix) else { return }
        throw Failure(
            .settings, "\(key) is \(path.cited), which is no port of the box.",
            remedy: "Leave it out, or name a port such as /dev/serial0 or /dev/ttyUSB0.")
    }

    private func checkExists(_ path: String) throws(Failure) {
        guard !tree.has(Self.absolute(path)) else { return }
        throw Failure(
            .settings, "There is no \(path.cited) on the card.", remedy: "Copy it there, or correct the name.")
    }

    private func checkIndex(_ path: String) throws(Failure) {
        if path != Settings.defaultIndex { try checkExists(path) }
    }

    /// Throws unless a file at `path` can be written, and outlasts the power.
    private func checkKept(_ path: String, key: String) throws(Failure) {
        let isPlain = path.printable == path && !path.hasSuffix("/") && !path.split(separator: "/").contains("..")
        let folder = Files.folder(of: path)
        // The indexer deletes what it does not know from its own folder.
        if isPlain, folder.isPath(within: Self.dataFolder), !path.isPath(within: Settings.defaultIndex) { return }
        if isPlain, let stick = try CardStick(holding: path), folder.isPath(within: stick.folder) { return }
        throw Failure(
            .settings, "\(key) is \(path.cited), where the box cannot keep a file.",
            remedy: "Name a file in \(Self.dataFolder), or one such as /media/LOG/FILE on a stick that is named LOG.")
    }

    private func checkSocket(_ path: String) throws(Failure) {
        guard Files.folder(of: path) != Self.runFolder || (try? SocketAddress(path: path)) == nil else { return }
        throw Failure(
            .settings, "On the card, socket must be a short name in \(Self.runFolder).", remedy: "Leave it out.")
    }

    private func checkListening(on port: UInt16) throws(Failure) {
        guard port < Self.lowestPort || port == WebFiles.port(in: tree) else { return }
        throw Failure(.settings, "gpsd-listen cannot have port \(String(port)) on the card.", remedy: "Use port 2947.")
    }

    /// People often give the number of a pin in place of its GPIO number.
    private func check(_ line: LineSpec) throws(Failure) {
        guard case .line(nil, let offset) = line else { return }
        let remedy = "Use the GPIO number, and not the pin's: pin 11 is GPIO17, and pin 15 is GPIO22."
        guard Self.headerLines.contains(offset) else {
            throw Failure(.settings, "The header has no \(line.text).", remedy: remedy)
        }
        guard usesHeader, Self.uartLines.contains(offset) else { return }
        throw Failure(.settings, "\(line.text) is kept for the receiver.", remedy: remedy)
    }

    /// The card's units run in the card's drive, so a relative path begins there.
    static func absolute(_ path: String) -> String { path.hasPrefix("/") ? path : "\(CardPaths.drive)/\(path)" }
}
