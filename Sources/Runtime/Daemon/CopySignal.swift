import Geo
import PinfixControl
import PinfixGPIO
import PinfixLinux

/// What the LED shows of a copy to a stick.
///
/// The copier repeats its request each second, and each request is shown only for a limited time. So a service that
/// starts late still hears of the copy, and a copier that dies does not leave its pattern on the LED for ever.
struct CopySignal {
    /// A copier that has been silent for this long is taken to have failed.
    private static let silenceLimit: Duration = .seconds(60)
    /// Success is shown briefly, so that it is over before the next stick is plugged in.
    private static let successLength: Duration = .seconds(3)
    /// Failure is shown long enough for someone who has just pulled the stick to count the flashes.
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
