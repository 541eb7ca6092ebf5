import Geo
import PinfixLinux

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
    func sleepCommand(for duration: Duration?, ublox forms: UBloxSleep) -> [UInt8] {
        switch self {
        case .none: []
        case .mtk: Array("$PMTK161,0*28\r\n".utf8)
        case .ublox: forms.command(for: min(max(duration ?? Self.longestSleep, .seconds(1)), Self.longestSleep))
        }
    }
}

/// Chooses the form of UBX-RXM-PMREQ that puts a u-blox receiver to sleep, by asking for its version.
///
/// Generations 6 to 9 take the short form, and M10 only the long one with "force". Sending both is the last resort,
/// since the second can wake a receiver that took the first.
struct UBloxSleep {
    private enum Form { case unknown, short, long }

    /// UBX-MON-VER's class and id.
    private static let version: [UInt8] = [0x0A, 0x04]
    /// In the answer, the hardware's version follows the frame's header and 30 bytes about the software.
    private static let hardware: Range<Int> = 36..<44
    private static let shortFormHardware: [String] = ["00040007", "00070000", "00080000", "00190000"]
    private static let longFormHardware: [String] = ["000A0000"]

    private var form: Form
    private var hasAsked: Bool = false
    /// The answer as far as it has come.
    private var answer: [UInt8] = []

    /// "Force" switches a receiver's own USB port off, and leaves no way to wake it.
    init(mayForce: Bool) { form = mayForce ? .unknown : .short }

    /// What to send a receiver that talks. It is empty after the first time.
    mutating func question() -> [UInt8] {
        guard form == .unknown, !hasAsked else { return [] }
        hasAsked = true
        return Self.frame(Self.version, words: [])
    }

    mutating func heard(_ bytes: ArraySlice<UInt8>) {
        guard hasAsked, answer.count < Self.hardware.upperBound else { return }
        for byte in bytes {
            let fits =
                switch answer.count {
                case 0: byte == 0xB5
                case 1: byte == 0x62
                case 2, 3: byte == Self.version[answer.count - 2]
                default: true
                }
            if !fits { answer.removeAll(keepingCapacity: true) }
            if fits || byte == 0xB5 { answer.append(byte) }
            guard answer.count == Self.hardware.upperBound else { continue }
            // A damaged answer matches neither, so its checksum need not be waited for.
            let name = String(decoding: answer[Self.hardware], as: UTF8.self)
            if Self.shortFormHardware.contains(name) { form = .short }
            if Self.longFormHardware.contains(name) { form = .long }
            return
        }
    }

    func command(for duration: Duration) -> [UInt8] {
        let milliseconds = UInt32(duration.wholeMilliseconds)
        // Flags: 2 is backup, and 4 force. The long form begins with a version, and ends with "wake on RX".
        let short = Self.frame([0x02, 0x41], words: [milliseconds, 0x02])
        let long = Self.frame([0x02, 0x41], words: [0, milliseconds, 0x06, 0x08])
        return switch form {
        case .short: short
        case .long: long
        case .unknown: long + short
        }
    }

    private static func frame(_ message: [UInt8], words: [UInt32]) -> [UInt8] {
        var body = message + [UInt8(words.count * 4), 0]
        for word in words {
            for shift: UInt32 in [0, 8, 16, 24] { body.append(UInt8(truncatingIfNeeded: word >> shift)) }
        }
        let sums = body.reduce((0, 0)) { ($0.0 &+ $1, $0.1 &+ $0.0 &+ $1) }
        return [0xB5, 0x62] + body + [sums.0, sums.1]
    }
}
