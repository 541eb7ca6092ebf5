import Geo
import PinfixLinux

/// One piece of what the service sends to a program that shares its receiver.
///
/// A frame is a letter, a length in two bytes, the monotonic clock in eight bytes of microseconds, and its payload.
/// Numbers have their highest byte first. Programs of different releases meet here, so a reader skips a capital letter
/// that it does not know, and fields beyond those that it knows.
package enum RelayFrame: Equatable {
    /// The receiver's own bytes, so that each program decodes them by its own settings.
    case bytes(ArraySlice<UInt8>, at: Instant)
    case burstEnd
    case state(RelayState)
    case unknown

    package enum Reading: Equatable {
        case frame(RelayFrame)
        case incomplete, invalid
    }

    private static let headerSize: Int = 11

    package var encoded: [UInt8] {
        let (letter, time, payload): (Unicode.Scalar, Instant, ArraySlice<UInt8>) =
            switch self {
            case .bytes(let bytes, let time): ("B", time, bytes)
            case .burstEnd: ("E", .zero, [])
            case .state(let state): ("S", state.startedAt, ArraySlice(state.fields.joined(separator: "\0").utf8))
            case .unknown: ("U", .zero, [])
            }
        let length = min(payload.count, 0xFFFF)
        let microseconds = Int(time.sinceStart.inSeconds * 1e6)
        var frame = [UInt8(ascii: letter), UInt8(length >> 8), UInt8(length & 0xFF)]
        for shift in stride(from: 56, through: 0, by: -8) {
            frame.append(UInt8(truncatingIfNeeded: microseconds >> shift))
        }
        return frame + payload.prefix(length)
    }

    /// Takes the frame at the front of `input`, if it is whole.
    package static func read(_ input: inout ArraySlice<UInt8>) -> Reading {
        func number(at offset: Int, size: Int) -> Int {
            input.dropFirst(offset).prefix(size).reduce(0) { $0 << 8 | Int($1) }
        }
        guard let letter = input.first.map(Unicode.Scalar.init) else { return .incomplete }
        guard ("A"..."Z").contains(letter) else { return .invalid }
        let size = headerSize + number(at: 1, size: 2)
        guard input.count >= size else { return .incomplete }
        let time = Instant(sinceStart: .microseconds(number(at: 3, size: 8)))
        let payload = input.prefix(size).dropFirst(headerSize)
        input.removeFirst(size)
        switch letter {
        case "B": return .frame(.bytes(payload, at: time))
        case "E": return .frame(.burstEnd)
        case "S": return .frame(.state(RelayState(payload, startedAt: time)))
        default: return .frame(.unknown)
        }
    }
}

/// What the service knows about its receiver that the bytes do not tell.
package struct RelayState: Equatable {
    var link: Link?
    package var diagnosis: Diagnosis?
    var startedAt: Instant

    package init(link: Link?, diagnosis: Diagnosis?, startedAt: Instant) {
        self.link = link
        self.diagnosis = diagnosis
        self.startedAt = startedAt
    }

    fileprivate init(_ payload: ArraySlice<UInt8>, startedAt: Instant) {
        let stated = payload.split(separator: 0, omittingEmptySubsequences: false)
        let fields = stated.map { String(decoding: $0, as: UTF8.self) } + [String](repeating: "", count: 6)
        let known = Diagnosis(
            code: fields[2], port: fields[3], errno: Errno(CInt(fields[4]) ?? 0), baud: Int(fields[5]))
        link = fields[0].isEmpty ? nil : Link(path: fields[0], baud: Int(fields[1]))
        diagnosis = fields[2].isEmpty ? nil : known ?? .link(fields[3], .nothingSent)
        self.startedAt = startedAt
    }

    fileprivate var fields: [String] {
        [
            link?.path, link?.baud.map { String($0) }, diagnosis?.code, diagnosis?.port,
            diagnosis?.errno.map { String($0.code) }, diagnosis?.baud.map { String($0) },
        ].map { $0 ?? "" }
    }
}
