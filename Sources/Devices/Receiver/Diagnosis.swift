import Geo
import Glibc
import PinfixLinux
import PinfixText

/// Why no NMEA arrives, in enough detail to say what to do about it.
package enum Diagnosis: Error, Equatable, Sendable {
    case noCandidates
    case cannotOpen(String, Errno)
    case notSerial(String)
    case locked(String)
    case console(String)
    case unplugged(String)
    case silent(String)
    /// `baud` is the fixed rate, or nil if all were being tried.
    case noise(String, baud: Int?)
    case badChecksums(String)
    case noChecksums(String)
    case binary(String)
    case frozen(String)
    case outOfPace(String)
    /// What only a pipe, a connection, the service or a modem can have.
    case link(String, LinkFault)
    /// A saved log that cannot be read or holds nothing of use.
    case log(Failure)

    package var trouble: ReceiverTrouble {
        switch self {
        case .cannotOpen(_, let error): error.isPermission ? .permission : error.code == EBUSY ? .busy : .noReceiver
        case .noCandidates, .notSerial, .unplugged: .noReceiver
        case .locked, .console: .busy
        case .silent: .noData
        case .link(_, let fault): fault.trouble
        case .frozen, .outOfPace: .frozen
        case .noise, .badChecksums, .noChecksums, .binary: .notNMEA
        case .log(let failure):
            failure.status == .badData ? .notNMEA : failure.status == .permission ? .permission : .noReceiver
        }
    }

    package var port: String? {
        switch self {
        case .noCandidates, .log: nil
        case .cannotOpen(let path, _), .notSerial(let path), .locked(let path), .console(let path),
            .unplugged(let path), .silent(let path), .noise(let path, _), .badChecksums(let path),
            .noChecksums(let path), .binary(let path), .frozen(let path), .outOfPace(let path), .link(let path, _):
            path
        }
    }

    /// A word for the kind, by which a diagnosis crosses the control socket.
    package var code: String {
        switch self {
        case .noCandidates: "no-candidates"
        case .cannotOpen: "cannot-open"
        case .notSerial: "not-serial"
        case .locked: "locked"
        case .console: "console"
        case .unplugged: "unplugged"
        case .silent: "silent"
        case .noise: "noise"
        case .badChecksums: "bad-checksums"
        case .noChecksums: "no-checksums"
        case .binary: "binary"
        case .frozen: "frozen"
        case .outOfPace: "out-of-pace"
        case .link(_, let fault): fault.rawValue
        case .log: "log"
        }
    }

    /// Nil for a code that is not about a port.
    package init?(code: String?, port: String, errno: Errno, baud: Int?) {
        let kinds: [Diagnosis] = [
            .noCandidates, .cannotOpen(port, errno), .notSerial(port), .locked(port), .console(port), .unplugged(port),
            .silent(port), .noise(port, baud: baud), .badChecksums(port), .noChecksums(port), .binary(port),
            .frozen(port), .outOfPace(port),
        ]
        let fault = code.flatMap(LinkFault.init)
        guard let kind = fault.map({ .link(port, $0) }) ?? kinds.first(where: { $0.code == code }) else { return nil }
        self = kind
    }

    /// The number and the speed that `init(code:)` needs, where the kind has them.
    package var errno: Errno? { if case .cannotOpen(_, let error) = self { error } else { nil } }
    package var baud: Int? { if case .noise(_, let baud) = self { baud } else { nil } }

    /// Whether the port could not even be opened.
    package var preventsListening: Bool { ![.noData, .notNMEA, .frozen].contains(trouble) }

    package var failure: Failure {
        if case .log(let failure) = self { return failure }
        let status: ExitStatus =
            switch trouble {
            case .permission: .permission
            case .notNMEA, .frozen: .badData
            case .noReceiver, .busy, .noData: .unavailable
            }
        return Failure(status, message.printable)
    }

    /// With several ports in trouble, the one that is likeliest to be the receiver has the highest rank.
    var rank: Int {
        switch self {
        case .noCandidates: 0
        case .cannotOpen where trouble == .noReceiver, .notSerial: 1
        case .console: 2
        case .silent: 3
        case .unplugged: 4
        case .cannotOpen, .locked: 5
        case .noise, .link: 6
        case .badChecksums, .noChecksums, .binary, .frozen, .outOfPace, .log: 7
        }
    }

    private var message: String {
        switch self {
        case .noCandidates:
            "No receiver found. Plug in a USB receiver, run 'sudo pinfix setup' for one on the header, "
                + "or name its port with the 'device' setting."
        case .cannotOpen(let path, let error) where trouble == .permission:
            "Cannot open \(path): \(error.reason). Add the user to the dialout group and log in again. "
                + "If a login console is on that port, run 'sudo pinfix setup'."
        case .cannotOpen(let path, let error) where trouble == .noReceiver:
            "Cannot open \(path): \(error.reason). Plug the receiver in, or correct the 'device' setting."
        case .cannotOpen(let path, _), .locked(let path):
            "\(path) is in use by another program, such as gpsd or the pinfix service. Stop that program; "
                + "'sudo pinfix doctor' names it."
        case .notSerial(let path):
            "\(path) is not a serial port, a GNSS device or a pipe. Correct the 'device' setting, or read a saved log with --replay."
        case .console(let path):
            "\(path) carries the system's serial console. Run 'sudo pinfix setup' and reboot."
        case .unplugged(let path):
            "The receiver on \(path) was unplugged. Plug it back in, and check its cable and power."
        case .silent(let path):
            "\(path) is silent. Check the receiver's power, and that its TX wire goes to the board's RX pin."
        case .noise(let path, let baud?):
            "\(path) sends data that is not NMEA at \(String(baud)) baud. Set 'baud' to auto, and check the wiring."
        case .noise(let path, nil):
            "\(path) sends data that is not NMEA at any baud rate tried. Check that it is a GPS receiver "
                + "in NMEA mode, and check the ground wire. If it is on USB, plug it in again afterwards."
        case .badChecksums(let path):
            "Every sentence from \(path) has a wrong checksum. Check any wiring, and that nothing else reads from it."
        case .noChecksums(let path):
            "\(path) sends NMEA with no checksums. Accept it unchecked with --no-checksum (no-checksum = yes)."
        case .binary(let path):
            "\(path) sends u-blox binary (UBX) with no position in it, and no NMEA. "
                + "Cut the receiver's power for a moment, or run 'gpsctl -n'."
        case .frozen(let path):
            "The receiver on \(path) is frozen: its time stands still, so its position may be old. "
                + "Cut its power for a moment."
        case .outOfPace(let path):
            "The time from \(path) does not keep pace with a clock, so its position may be old. "
                + "Cut the receiver's power for a moment, or read a saved log with --replay."
        case .link(let name, let fault): fault.message(about: name)
        case .log(let failure): failure.message
        }
    }
}
