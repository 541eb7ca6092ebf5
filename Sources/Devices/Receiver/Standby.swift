import Geo
import PinfixUBX

/// Which maker's commands put the receiver to sleep and wake it.
package enum Standby: String, CaseIterable, Sendable {
    case none, mtk, ublox

    /// Some u-blox units ignore the wake bytes, so each is told to wake by itself after this time at the latest.
    private static let longestSleep: Duration = .seconds(3600)
    /// To u-blox, a duration of zero means for ever.
    private static let shortestSleep: Duration = .seconds(1)

    /// MediaTek wakes on any byte, and u-blox on an edge of its RX pin.
    var wakeCommand: [UInt8] {
        switch self {
        case .none: []
        case .mtk: Array("\r\n".utf8)
        case .ublox: [UInt8](repeating: 0xFF, count: 8)
        }
    }

    /// `duration` is the time until the receiver is next needed, if that is known.
    func sleepCommand(for duration: Duration?, ublox: UBloxSleep) -> [UInt8] {
        switch self {
        case .none:
            return []
        case .mtk:
            return Array("$PMTK161,0*28\r\n".utf8)
        case .ublox:
            let wanted = duration ?? Self.longestSleep
            return ublox.command(for: min(max(wanted, Self.shortestSleep), Self.longestSleep))
        }
    }
}

/// Asks a u-blox receiver for its version, to choose the form of UBX-RXM-PMREQ that puts it to sleep.
///
/// Generations 6 to 9 take the short form. M10 takes only the long form with the "force" flag. If the version is
/// unknown both are sent, although the second can wake a receiver that obeyed the first.
struct UBloxSleep {
    private enum Form { case unknown, short, long }

    /// UBX-MON-VER, which is both the question and the answer.
    private static let versionMessage: [UInt8] = UBXFrame.prefix(messageClass: 0x0A, id: 0x04)
    /// UBX-RXM-PMREQ.
    private static let sleepMessage: [UInt8] = UBXFrame.prefix(messageClass: 0x02, id: 0x41)
    /// Where the answer names the hardware: after the frame's header and 30 bytes about the software.
    private static let hardware: Range<Int> = UBXFrame.headerSize + 30..<UBXFrame.headerSize + 38
    private static let shortFormHardware: [String] = ["00040007", "00070000", "00080000", "00190000"]
    private static let longFormHardware: [String] = ["000A0000"]

    private var form: Form
    private var hasAsked: Bool = false
    /// The bytes of the answer that have come so far.
    private var answer: [UInt8] = []

    /// Pass false for a receiver on its own USB port. "Force" switches that port off, and nothing could then wake it.
    init(mayForce: Bool) { form = mayForce ? .unknown : .short }

    /// Returns the request for the version on the first call, if the version is needed. Otherwise it returns no bytes.
    mutating func question() -> [UInt8] {
        guard form == .unknown, !hasAsked else { return [] }
        hasAsked = true
        return UBXFrame.make(prefix: Self.versionMessage, words: [])
    }

    /// Looks for the answer in the receiver's bytes.
    mutating func heard(_ bytes: ArraySlice<UInt8>) {
        guard hasAsked, answer.count < Self.hardware.upperBound else { return }
        for byte in bytes {
            let continuesAnswer = answer.count >= Self.versionMessage.count || byte == Self.versionMessage[answer.count]
            if !continuesAnswer { answer.removeAll(keepingCapacity: true) }
            if continuesAnswer || byte == UBXFrame.firstSyncByte { answer.append(byte) }
            guard answer.count == Self.hardware.upperBound else { continue }
            // There is no need to wait for the checksum, because a damaged name is in neither list.
            let name = String(decoding: answer[Self.hardware], as: UTF8.self)
            if Self.shortFormHardware.contains(name) { form = .short }
            if Self.longFormHardware.contains(name) { form = .long }
            return
        }
    }

    func command(for duration: Duration) -> [UInt8] {
        let milliseconds = UInt32(duration.wholeMilliseconds)
        let version: UInt32 = 0
        let backup: UInt32 = 0x02
        let force: UInt32 = 0x04
        let wakeOnRX: UInt32 = 0x08
        let short = UBXFrame.make(prefix: Self.sleepMessage, words: [milliseconds, backup])
        let long = UBXFrame.make(prefix: Self.sleepMessage, words: [version, milliseconds, backup | force, wakeOnRX])
        return switch form {
        case .short: short
        case .long: long
        case .unknown: long + short
        }
    }
}
