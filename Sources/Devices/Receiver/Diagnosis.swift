import Geo
import Glibc
import PinfixLinux

/// Why no NMEA arrives, in enough detail to say what to do about it.
package enum Diagnosis: Error, Equatable, Sendable {
    case noCandidates
    case cannotOpen(String, Errno)
    case notSerial(String)
    case locked(String)
    case console(String)
    case unplugged(String)
    case silent(String)
    /// `baud` is the speed that the settings fix, or nil if pinfix was trying every speed.
    case noise(String, baud: Int?)
    case badChecksums(String)
    case noChecksums(String)
    case binary(String)
    case frozen(String)
    case outOfPace(String)
    /// A fault of a pipe, a network connection, the service or a modem, with the path or address that has it.
    case link(String, LinkFault)
    /// A saved log that cannot be read or holds no usable NMEA or UBX.
    case log(Failure)

    package var trouble: ReceiverTrouble {
        switch self {
        case .cannotOpen(_, let error) where error.isPermission: .permission
        case .cannotOpen(_, let error) where error.code == EBUSY: .busy
        case .cannotOpen, .noCandidates, .notSerial, .unplugged: .noReceiver
        case .locked, .console: .busy
        case .silent: .noData
        case .link(_, let fault): fault.trouble
        case .frozen, .outOfPace: .frozen
        case .noise, .badChecksums, .noChecksums, .binary: .notNMEA
        case .log(let failure) where failure.status == .badData: .notNMEA
        case .log(let failure) where failure.status == .permission: .permission
        case .log: .noReceiver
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

    /// The name under which this case is sent over the control socket.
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

    /// Rebuilds a diagnosis that was sent over the control socket. Returns nil for `log` and for an unknown code.
    package init?(code: String?, port: String, errno: Errno, baud: Int?) {
        let kinds: [Diagnosis] = [
            .noCandidates, .cannotOpen(port, errno), .notSerial(port), .locked(port), .console(port), .unplugged(port),
            .silent(port), .noise(port, baud: baud), .badChecksums(port), .noChecksums(port), .binary(port),
            .frozen(port), .outOfPace(port),
        ]
        let links = LinkFault.allCases.map { Diagnosis.link(port, $0) }
        guard let match = (kinds + links).first(where: { $0.code == code }) else { return nil }
        self = match
    }

    /// The system's error, if the port could not be opened.
    package var errno: Errno? {
        guard case .cannotOpen(_, let error) = self else { return nil }
        return error
    }

    /// The fixed speed at which the port gave noise.
    package var baud: Int? {
        guard case .noise(_, let baud) = self else { return nil }
        return baud
    }

    /// Whether the port could not even be opened.
    package var preventsListening: Bool { ![.noData, .notNMEA, .frozen].contains(trouble) }

    /// When several ports have a diagnosis, the highest rank is reported: that port is likeliest to be the receiver.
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
}
