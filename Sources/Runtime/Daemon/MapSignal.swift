import Geo
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation

/// What the LED and the status show of the indexing of the card's extracts.
struct MapSignal {
    /// The indexer repeats its news every few seconds. One that has been silent for this long has died.
    private static let silenceLimit: Duration = .seconds(60)
    /// After a press or a change of phase, the LED shows the phase for this long: two periods of its slowest pattern.
    private static let answerLength: Duration = .seconds(10)
    /// Further failures are not kept, so that a folder full of bad files cannot make the status too long to send.
    private static let mostFailures: Int = 10

    private(set) var failures: [String] = []
    /// Whether the LED shows that an extract has failed. A press of the button ends that.
    private(set) var showsFailure: Bool = false
    private var work: (progress: String, until: Instant)?
    private var phase: Locator.Phase = .idle
    private var answerEnd: Instant?

    var progress: String? { work?.progress }
    var deadline: Instant? { work.flatMap { Instant.earliest($0.until, answerEnd) } }

    /// Whether the LED shows the indexing. It never hides a search or an error, which need the user's attention.
    var showsWork: Bool {
        switch phase {
        case .idle, .done, .tracking, .paused: work != nil && answerEnd == nil
        case .searching, .lost, .failed: false
        }
    }

    /// Returns the message of a failure that had not been heard before.
    mutating func hear(_ news: MapNews, at now: Instant) -> String? {
        work = nil
        switch news {
        case .working(let progress): work = (progress, now + Self.silenceLimit)
        case .built: break
        case .failed(let message):
            guard !failures.contains(message), failures.count < Self.mostFailures else { return nil }
            failures.append(message)
            showsFailure = true
            return message
        }
        return nil
    }

    mutating func notePress(at now: Instant) {
        showsFailure = false
        answerEnd = now + Self.answerLength
    }

    mutating func advance(to now: Instant, phase current: Locator.Phase) {
        if current != phase { answerEnd = now + Self.answerLength }
        phase = current
        if let end = answerEnd, end <= now { answerEnd = nil }
        if let end = work?.until, end <= now { work = nil }
    }
}

extension Daemon {
    func hear(_ news: MapNews, at now: Instant) {
        if let failure = display.mapSignal.hear(news, at: now) { record(.warning(Problem(.map, failure)), at: now) }
        guard news == .built else { return }
        recorder.addresses.forget()
        send(.newMap, at: now)
    }
}
