import Geo
import NMEA

/// The state of one open port: when to read it, at what speed, and why it gives no NMEA. It reads no clock and no
/// device. `PortReader` carries out what it decides.
struct PortState {
    /// What to do at one instant.
    enum Plan: Equatable {
        case wait, read
        /// The process was stopped for a while, so the queued bytes may be old. Discard them, and deliver the
        /// decoder's pending epoch with the time of the last read.
        case discardThenRead(lastRead: Instant)
    }

    /// What to do after a read.
    struct Actions: Equatable {
        /// Tell the decoder that the line is quiet, and then call `didEndBurst`.
        var endsBurst: Bool = false
        /// Deliver the pending epoch as it is, with this time of arrival. Its remaining sentences never came, and if
        /// it waited for the next burst it would be taken for a fresh one.
        var finishesEpochFrom: Instant?
        var newBaud: Int?
        /// Send the wake command, after any change of speed.
        var wakes: Bool = false
    }

    /// After this long with no message, a receiver no longer counts as talking.
    private static let longestSilence: Duration = .seconds(5)
    /// Even a quiet port is read this often. A much longer time between reads then proves that the process was stopped.
    private static let checkPeriod: Duration = .seconds(2)
    /// The wake command is repeated this often, because a receiver that is still falling asleep misses it.
    private static let wakePeriod: Duration = .seconds(4)
    /// How often every speed must give noise before the device counts as no receiver. A real receiver can give noise
    /// for one round while it starts.
    private static let noisyRounds: Int = 2
    /// A loose wire, or a receiver that powers up, gives a few stray bytes. Only more than this count as noise.
    private static let mostStrayBytes: Int = 8
    /// Noise can look like a sentence by chance, but hardly more often than this.
    private static let mostChanceSentences: Int = 2

    /// Whether a valid sentence or UBX navigation message has come lately.
    private(set) var isTalking: Bool = false
    private let settings: ReceiverSettings
    private var speed: BaudDetector
    private var schedule: ReadSchedule
    /// When the last byte came or the last wake command was sent. The first command is sent as the port opens.
    private var lastActivity: Instant
    /// For each speed, how many of its trials gave noise.
    private var noisyTrials: [Int: Int] = [:]
    private var bytesBeforeThisSpeed: Int = 0
    /// When the bytes last showed that the speed is right: by a message, any UBX frame, or NMEA with no checksums.
    private var speedConfirmed: Instant?
    private var lastMessage: Instant?
    /// The decoder's counts after the previous read.
    private var counts: EpochDecoder.Counts = EpochDecoder.Counts()
    /// The counts when the last message came. The diagnosis looks only at what has come since.
    private var baseline: EpochDecoder.Counts = EpochDecoder.Counts()

    /// `isPaced` says whether the port is a serial line, on which bytes take the time that its speed implies.
    init(settings: ReceiverSettings, likelyBaud: Int?, isPaced: Bool, at now: Instant) {
        self.settings = settings
        speed = BaudDetector(fixed: settings.baud, hint: likelyBaud, at: now)
        schedule = ReadSchedule(baud: speed.rate, isPaced: isPaced, at: now)
        lastActivity = now
    }

    var baud: Int { speed.rate }

    /// Set while the receiver is shared, so that its clients get each epoch with little delay.
    var isPrompt: Bool {
        get { schedule.isPrompt }
        set { schedule.isPrompt = newValue }
    }

    /// Whether the line is between bursts, so that the next byte should wake the loop.
    var isQuiet: Bool { schedule.nextRead == nil }

    /// When the port must next be read, even if no byte wakes the loop.
    var deadline: Instant {
        if let nextRead = schedule.nextRead { return nextRead }
        let nextCheck = schedule.lastRead + Self.checkPeriod
        guard speedConfirmed == nil, let trialEnd = speed.deadline else { return nextCheck }
        return min(nextCheck, trialEnd)
    }

    func diagnosis(of path: String) -> Diagnosis? {
        if counts.lacksOnlyChecksums, !settings.acceptsMissingChecksums { return .noChecksums(path) }
        if isTalking { return nil }
        if counts.ubxFrames > baseline.ubxFrames { return .binary(path) }
        if counts.badChecksums > baseline.badChecksums + Self.mostChanceSentences { return .badChecksums(path) }
        if counts.bytes > baseline.bytes + Self.mostStrayBytes { return .noise(path, baud: settings.baud) }
        return .silent(path)
    }

    /// Whether the port has given noise at every speed, and never anything that a receiver sends. A silent port may
    /// be a receiver that is asleep, so it never counts.
    var isNoReceiver: Bool {
        guard counts.messages == 0, case .noise? = diagnosis(of: "") else { return false }
        return ReceiverSettings.bauds.allSatisfy { noisyTrials[$0, default: 0] >= Self.noisyRounds }
    }

    /// Postpones the change to the next speed.
    mutating func keepSpeed(at now: Instant) { speed.restartTrial(at: now) }

    func plan(at now: Instant, isReadable: Bool) -> Plan {
        guard isReadable || deadline <= now else { return .wait }
        if now - schedule.lastRead > Self.longestSilence { return .discardThenRead(lastRead: schedule.lastRead) }
        return .read
    }

    /// Takes the decoder's counts after a read, and whether the bytes ended in the middle of a sentence.
    mutating func didRead(_ latest: EpochDecoder.Counts, isInSentence: Bool, at now: Instant) -> Actions {
        let read = ReadSchedule.Read(
            bytes: latest.bytes - counts.bytes,
            messages: (latest.sentences + latest.ubxFrames) - (counts.sentences + counts.ubxFrames),
            isInSentence: isInSentence)
        var actions = Actions()
        if read.bytes == 0, now - schedule.lastRead >= Self.checkPeriod {
            actions.finishesEpochFrom = schedule.lastRead
        }
        schedule.didRead(read, at: now)
        actions.endsBurst = isQuiet

        noteMessages(latest, at: now)
        actions.newBaud = nextSpeed(hasBytes: read.bytes > 0, totalBytes: latest.bytes, at: now)

        if read.bytes > 0 { lastActivity = now }
        if settings.standby != .none, actions.newBaud != nil || now - lastActivity >= Self.wakePeriod {
            actions.wakes = true
            lastActivity = now
        }
        counts = latest
        return actions
    }

    /// Takes the decoder's count of epochs, once the decoder has been told that the line is quiet.
    mutating func didEndBurst(epochs: Int) { schedule.didEndBurst(epochs: epochs) }

    private mutating func noteMessages(_ latest: EpochDecoder.Counts, at now: Instant) {
        if latest.messages > counts.messages {
            lastMessage = now
            speedConfirmed = now
            baseline = latest
        }
        let lacksChecksums = latest.missingChecksums > max(counts.missingChecksums, Self.mostChanceSentences)
        if lacksChecksums || latest.ubxFrames > counts.ubxFrames { speedConfirmed = now }
        if let lastMessage { isTalking = now - lastMessage <= Self.longestSilence }
    }

    /// Returns the speed to change to, or nil to keep the present one.
    private mutating func nextSpeed(hasBytes: Bool, totalBytes: Int, at now: Instant) -> Int? {
        if hasBytes { speed.heardBytes(at: now) }
        if let confirmed = speedConfirmed {
            // A receiver that restarts returns to its default speed, which gives noise. Silence is no reason to change.
            if hasBytes, now - confirmed > Self.longestSilence {
                speedConfirmed = nil
                speed.resume(at: now)
            }
            return nil
        }
        let tried = speed.rate
        guard speed.advance(to: now) else { return nil }
        if totalBytes - bytesBeforeThisSpeed > Self.mostStrayBytes { noisyTrials[tried, default: 0] += 1 }
        bytesBeforeThisSpeed = totalBytes
        schedule.baud = speed.rate
        return speed.rate
    }
}
