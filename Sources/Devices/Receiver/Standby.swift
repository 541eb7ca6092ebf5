import Geo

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
