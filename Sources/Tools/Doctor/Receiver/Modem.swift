import PinfixChecks
import PinfixLinux
import PinfixText

/// A SIMCom or Quectel modem on USB. It has several serial ports. Its GPS receiver stays off until an AT command
/// arrives on one of them, and then sends NMEA on another.
struct Modem: Equatable {
    /// The makers' names by USB vendor ID.
    private static let makers: [String: String] = ["2c7c": "Quectel", "1e0e": "SIMCom"]
    private static let quectelCommands: [String] = ["AT+QGPSCFG=\"outport\",\"usbnmea\"", "AT+QGPS=1"]
    /// The numbers of the USB interfaces that carry NMEA and AT commands, on every model that is known here.
    private static let nmeaInterface: Int = 1
    private static let commandInterface: Int = 2
    /// The second AT port. ModemManager would hold both, so pinfix's udev rules keep it off this one. Without
    /// ModemManager the first is the better choice, because a dial-up connection usually runs on this one.
    private static let spareInterface: Int = 3

    /// The USB IDs, as `vendor:product`.
    let id: String
    let maker: String
    let product: String
    let isModemManagerInstalled: Bool
    /// The path of each serial port, by the number of its USB interface.
    var ports: [Int: String] = [:]

    /// Finds the modems in /sys. Tests give a `root` folder that stands in for the file system's root.
    static func all(root: String = "") -> [Modem] {
        var modems: [String: Modem] = [:]
        let links = ((try? Files.names(in: root + "/dev/serial/by-id")) ?? []).map { "/dev/serial/by-id/" + $0 }
        for name in (try? Files.names(in: root + "/sys/class/tty")) ?? [] where name.hasPrefix("ttyUSB") {
            guard let port = Files.resolved("\(root)/sys/class/tty/\(name)/device") else { continue }
            let interface = Files.folder(of: port)
            let usb = Files.folder(of: interface)
            guard let vendor = Files.attribute(usb + "/idVendor"), let maker = makers[vendor],
                let number = Files.attribute(interface + "/bInterfaceNumber").flatMap({ Int($0, radix: 16) })
            else { continue }
            let modem = Modem(
                id: "\(vendor):\(Files.attribute(usb + "/idProduct") ?? "")", maker: maker,
                product: Files.attribute(usb + "/product") ?? "",
                isModemManagerInstalled: Files.exists(root + "/usr/sbin/ModemManager"))
            // Prefer the link in /dev/serial/by-id, because the ttyUSB numbers depend on what else is plugged in.
            let link = links.first { Files.target(ofLink: root + $0).map(Files.name(of:)) == name }
            modems[usb, default: modem].ports[number] = link ?? "/dev/" + name
        }
        return modems.sorted { $0.key < $1.key }.map { $0.value }
    }

    /// The lines of the settings file that start this modem. Returns nil for a model that is not known.
    var settings: [String]? {
        let spare = isModemManagerInstalled ? ports[Self.spareInterface] : nil
        guard let commands, let nmea = ports[Self.nmeaInterface], let start = spare ?? ports[Self.commandInterface]
        else {
            return nil
        }
        return ["device = \(nmea)", "start-port = \(start)"] + commands.map { "start-command = \($0)" }
    }

    func finding(settingsPath: String) -> Finding {
        let message = "A \(maker) modem (\(id)) is plugged in. Its receiver is off until it is sent a command."
        guard let settings else {
            let remedy =
                "pinfix does not know this model. Look up its NMEA port, its AT port and the commands in its manual, "
                + "and set 'device', 'start-port' and 'start-command'."
            return Finding(.modem, .warning, message, remedy: remedy)
        }
        var finding = Finding(
            .modem, .warning, message,
            remedy: "To use it, add these lines to \(settingsPath), then run 'sudo systemctl reload pinfix'.")
        finding.settings = settings
        return finding
    }

    private var commands: [String]? {
        switch id {
        case "2c7c:0121", "2c7c:0125", "2c7c:0296": Self.quectelCommands
        // The SIM7000 and the SIM7600 have the same USB ID, so the product name must tell them apart.
        case "1e0e:9001" where product.words.contains { $0.hasPrefix("SIM7000") }: ["AT+CGNSCFG=1", "AT+CGNSPWR=1"]
        case "1e0e:9001": ["AT+CGPS=1,1"]
        default: nil
        }
    }
}
