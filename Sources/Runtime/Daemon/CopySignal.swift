import Geo
import PinfixControl
import PinfixGPIO
import PinfixLinux

/// What the LED says of a copy to a stick.
///
/// The copier repeats its word each second, and each word lapses. So a service that starts late still hears it, and a
/// copier that dies leaves nothing on the LED for good.
struct CopySignal {
    private static let silenceLimit: Duration = .seconds(60)
    /// Short, so that it is over before the next stick is in.
    private static let successLength: Duration = .seconds(3)
    /// Long enough to be counted by someone who has just pulled the stick.
    private static let failureLength: Duration = .seconds(20)

    private var shown: (indication: Indication, until: Instant)?

    var indication: Indication? { shown?.indication }
    var deadline: Instant? { shown?.until }

    mutating func hear(_ request: ControlRequest, at now: Instant) {
        switch request {
        case .copying: shown = (.copying, now + Self.silenceLimit)
        case .copied: shown = (.safeToPull, now + Self.successLength)
        case .copyFailed: shown = (.error(code: .copy), now + Self.failureLength)
        default: break
        }
    }

    mutating func advance(to now: Instant) {
        guard let (indication, until) = shown, until <= now else { return }
        shown = nil
        if indication == .copying { hear(.copyFailed, at: now) }
    }
}
