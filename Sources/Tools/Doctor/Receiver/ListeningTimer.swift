import Geo
import PinfixReceiver

/// Decides when doctor has listened to the receiver for long enough to judge it.
struct ListeningTimer {
    /// The longest that doctor listens, however often the receiver changes its behaviour.
    private static let limit: Duration = .seconds(30)

    private enum Stage {
        /// Nothing is known yet.
        case starting
        case cannotOpen
        case connecting
        /// A modem has been sent its `start-command`.
        case startingModem
        case silent
        case noisy
        /// Data arrives, and what is wrong with it is known, as with bad checksums.
        case faultyData
        case talking

        init(_ observation: Observation) {
            self =
                switch observation.diagnosis {
                case nil: observation.link == nil ? .starting : .talking
                case .link(_, .connecting)?: .connecting
                case .link(_, .notStarted)?: .startingModem
                case .silent?, .log?, .link(_, .nothingSent)?, .link(_, .gpsdIdle)?: .silent
                case .noise?: .noisy
                case let diagnosis?: diagnosis.preventsListening ? .cannotOpen : .faultyData
                }
        }
    }

    private let start: Instant
    private let detectsBaud: Bool
    /// How long a port may take to appear. A USB port needs time after its power line has been switched on.
    private let grace: Duration
    private var stage: Stage = .starting
    private var stageStart: Instant

    init(at now: Instant, detectsBaud: Bool, grace: Duration = .zero) {
        start = now
        stageStart = now
        self.detectsBaud = detectsBaud
        self.grace = grace
    }

    mutating func isOver(after observation: Observation, at now: Instant) -> Bool {
        let current = Stage(observation)
        if current != stage {
            stage = current
            stageStart = now
        }
        return now - start >= Self.limit || now - stageStart >= timeout(for: observation)
    }

    /// How long the current stage must last before doctor believes it.
    private func timeout(for observation: Observation) -> Duration {
        switch stage {
        case .cannotOpen:
            return grace
        case .starting, .silent:
            return .seconds(5)
        case .connecting:
            // This covers the look-up of the host's name, and two addresses that do not answer.
            return .seconds(12)
        case .startingModem:
            // A slow modem may miss the commands, so wait until they have been sent a second time.
            return .seconds(15)
        case .noisy:
            // Detection listens at each baud rate for a whole burst of sentences.
            return detectsBaud ? .seconds(20) : .seconds(3)
        case .faultyData:
            return .milliseconds(2500)
        case .talking:
            // A serial line that has not yet paused may be saturated, which takes a few epochs to measure.
            let isLoadUnknown = observation.link?.baud != nil && observation.link?.load == .unknown
            return max(timeoutWhileTalking(observation), isLoadUnknown ? .seconds(6) : .zero)
        }
    }

    private func timeoutWhileTalking(_ observation: Observation) -> Duration {
        // A position may have been refused only because doctor joined in the middle of a burst. A slow receiver takes
        // seconds to send the next one.
        if observation.refusal != nil { return .seconds(6) }
        let enoughHeard = observation.hasFix ? 1 : Observation.satellitesForFix
        // The satellites are being listed, and one more burst completes the list.
        if observation.heard.count >= enoughHeard { return .milliseconds(1200) }
        // Some receivers list their satellites only every 5 s. After a cold start the list also fills slowly.
        return observation.hasFix ? .seconds(6) : .seconds(10)
    }
}
