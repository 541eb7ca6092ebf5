import Geo
import PinfixLinux

/// One piece of what the service sends to a program that shares its receiver.
///
/// A frame has a letter for its kind, the payload's length in two bytes, a time on the monotonic clock as eight bytes
/// of microseconds, and the payload. Numbers have their highest byte first.
package enum RelayFrame: Equatable {
    /// The receiver's own bytes, so that each program decodes them by its own settings.
    case bytes(ArraySlice<UInt8>, at: Instant)
    case burstEnd
    case state(RelayState)

    package enum Reading: Equatable {
        case frame(RelayFrame)
        case incomplete, invalid
    }

    private enum Kind: Unicode.Scalar {
        case bytes = "B"
        case burstEnd = "E"
        case state = "S"
    }

    private static let lengthSize: Int = 2
    private static let timeSize: Int = 8
    private static let headerSize: Int = 1 + lengthSize + timeSize

    package var encoded: [UInt8] {
        switch self {
        case .bytes(let bytes, let time): Self.encode(.bytes, time: time, payload: bytes)
        case .burstEnd: Self.encode(.burstEnd, time: .zero, payload: [])
        case .state(let state): Self.encode(.state, time: state.startedAt, payload: state.payload)
        }
    }

    /// Removes the frame at the front of `input` and returns it, if it is whole.
    package static func read(_ input: inout ArraySlice<UInt8>) -> Reading {
        func number(at offset: Int, size: Int) -> Int {
            input.dropFirst(offset).prefix(size).reduce(0) { $0 << 8 | Int($1) }
        }
        guard let letter = input.first else { return .incomplete }
        guard let kind = Kind(rawValue: Unicode.Scalar(letter)) else { return .invalid }
        let size = headerSize + number(at: 1, size: lengthSize)
        guard input.count >= size else { return .incomplete }
        let time = Instant(sinceStart: .microseconds(number(at: 1 + lengthSize, size: timeSize)))
        let payload = input.prefix(size).dropFirst(headerSize)
        input.removeFirst(size)
        switch kind {
        case .bytes:
            return .frame(.bytes(payload, at: time))
        case .burstEnd:
            return .frame(.burstEnd)
        case .state:
            guard let state = RelayState(payload: payload, startedAt: time) else { return .invalid }
            return .frame(.state(state))
        }
    }

    private static func encode(_ kind: Kind, time: Instant, payload: ArraySlice<UInt8>) -> [UInt8] {
        var frame = [UInt8(ascii: kind.rawValue)]
        func append(_ number: Int, size: Int) {
            for index in (0..<size).reversed() { frame.append(UInt8(truncatingIfNeeded: number >> (8 * index))) }
        }
        let length = min(payload.count, Int(UInt16.max))
        append(length, size: lengthSize)
        append(Int(time.sinceStart.inSeconds * 1e6), size: timeSize)
        return frame + payload.prefix(length)
    }
}

/// What the service knows about its receiver, and a client cannot tell from the bytes.
package struct RelayState: Equatable {
    var link: Link?
    package var diagnosis: Diagnosis?
    var startedAt: Instant

    package init(link: Link?, diagnosis: Diagnosis?, startedAt: Instant) {
        self.link = link
        self.diagnosis = diagnosis
        self.startedAt = startedAt
    }

    /// Six fields of text with a NUL between them. A field is empty where its value is nil.
    fileprivate var payload: ArraySlice<UInt8> {
        let fields: [String?] = [
            link?.path,
            link?.baud.map { String($0) },
            diagnosis?.code,
            diagnosis?.port,
            diagnosis?.errno.map { String($0.code) },
            diagnosis?.baud.map { String($0) },
        ]
        return ArraySlice(fields.map { $0 ?? "" }.joined(separator: "\0").utf8)
    }

    fileprivate init?(payload: ArraySlice<UInt8>, startedAt: Instant) {
        let fields = payload.split(separator: 0, omittingEmptySubsequences: false)
            .map { String(decoding: $0, as: UTF8.self) }
        guard fields.count == 6 else { return nil }
        self.startedAt = startedAt
        if !fields[0].isEmpty { link = Link(path: fields[0], baud: Int(fields[1])) }
        if fields[2].isEmpty { return }
        diagnosis = Diagnosis(
            code: fields[2], port: fields[3], errno: Errno(CInt(fields[4]) ?? 0), baud: Int(fields[5]))
        if diagnosis == nil { return nil }
    }
}
