import Geo
import NMEA

/// Decides when to read an open port and at what speed, and judges what it hears. It reads no clock and no device.
///
/// The kernel wakes a waiting reader for every few bytes. So the port is waited on only while it is quiet; during a
/// burst it is drained on a timer.
struct PortState {
    /// What to do at one instant.
    enum Plan: Equatable {
        case wait, read
        /// The process was held up, and nobody knows how long the queued bytes have waited. The decoder's pending epoch
        /// is from the last read, at the given time.
        case discardThenRead(lastRead: Instant)
    }

    /// What to do after a read.
    struct Actions: Equatable {
        /// The line is quiet, so the pending epoch is complete.
        var endsBurst: Bool = false
        /// An epoch that was cut short must not wait for the next burst, and then pass for fresh. It arrived then.
        var finishesEpochFrom: Instant?
        var newBaud: Int?
        /// The wake command is due, after any change of speed.
        var wakes: Bool = false
    }

    /// The tty holds 4095 bytes. Draining when it could be half full leaves as long again for a late wake-up.
    static let batchSize: Int = 2048
    /// After this long with no message, a receiver is no longer taken to be talking.
    private static let longestSilence: Duration = .seconds(5)
    /// A quiet port is looked at this often, so that a longer gap proves that the process was held up.
    private static let checkPeriod: Duration = .seconds(2)
    /// A receiver can miss its wake command, as one does that is still falling asleep.
    private static let wakePeriod: Duration = .seconds(4)
    /// One round of the speeds could be spent on the noise of a receiver that is starting.
    private static let noisyRounds: Int = 2

    private(set) var isTalking: Bool = false
    /// Whether someone waits for each epoch, which is worth more wake-ups.
    var isPrompt: Bool = false
    /// Whether bytes come no faster than the speed says. They do on a receiver's own USB port.
    var isPaced: Bool = true
    private let settings: ReceiverSettings
    private var speed: BaudDetector
    /// The last byte or wake command. The first command is sent as the port opens.
    private var lastStir: Instant
    /// How often each speed has been left after giving noise.
    private var noisyTurns: [Int: Int] = [:]
    private var bytesBeforeThisSpeed: Int = 0
    /// Nil while the line is quiet.
    private var nextRead: Instant?
    private var lastRead: Instant
    /// Bytes a second during the latest pause. USB and ptys run faster than the speed that they claim.
    private var flow: Int?
    /// The bytes in the burst under way, and in the two before it.
    private var bursts: (current: Int, last: Int, before: Int) = (0, 0, 0)
    /// When the bytes last made sense at this speed, as NMEA or as something that is known.
    private var lastSense: Instant?
    private var lastMessage: Instant?
    private var counts: EpochDecoder.Counts = EpochDecoder.Counts()
    /// The counts when the last message came. What has been added since explains the lack of another.
    private var baseline: EpochDecoder.Counts = EpochDecoder.Counts()

    init(settings: ReceiverSettings, likelyBaud: Int?, at now: Instant) {
        self.settings = settings
        speed = BaudDetector(fixed: settings.baud, hint: likelyBaud, at: now)
        lastStir = now
        lastRead = now
    }

    var baud: Int { speed.rate }

    /// Whether a byte should wake the loop.
    var isQuiet: Bool { nextRead == nil }

    var deadline: Instant {
        nextRead ?? Instant.earliest(lastRead + Self.checkPeriod, lastSense == nil ? speed.deadline : nil) ?? lastRead
    }

    func diagnosis(of path: String) -> Diagnosis? {
        if counts.lacksOnlyChecksums, !settings.acceptsMissingChecksums { return .noChecksums(path) }
        if isTalking { return nil }
        if counts.ubxFrames > baseline.ubxFrames { return .binary(path) }
        if counts.badChecksums > baseline.badChecksums + 2 { return .badChecksums(path) }
        // A loose wire or a receiver that powers up gives a stray byte or two.
        return counts.bytes > baseline.bytes + 8 ? .noise(path, baud: settings.baud) : .silent(path)
    }

    /// Whether it has given noise at every speed, and never anything that a receiver sends. Silence shows nothing.
    var isNoReceiver: Bool {
        guard counts.messages == 0, case .noise? = diagnosis(of: "") else { return false }
        return ReceiverSettings.bauds.allSatisfy { noisyTurns[$0, default: 0] >= Self.noisyRounds }
    }

    mutating func keepSpeed(at now: Instant) { speed.extend(at: now) }

    func plan(at now: Instant, isReadable: Bool) -> Plan {
        guard isReadable || deadline <= now else { return .wait }
        return now - lastRead > Self.longestSilence ? .discardThenRead(lastRead: lastRead) : .read
    }

    /// Takes the decoder's counts after a read, and whether its bytes ended in mid-sentence.
    mutating func didRead(_ latest: EpochDecoder.Counts, isInSentence: Bool, at now: Instant) -> Actions {
        let count = latest.bytes - counts.bytes
        var actions = Actions(endsBurst: count == 0 || !isInSentence && hasIdled(bringing: count, at: now))
        bursts.current += count
        if actions.endsBurst, bursts.current > 0 { bursts = (0, bursts.current, bursts.last) }
        if count == 0, now - lastRead >= Self.checkPeriod { actions.finishesEpochFrom = lastRead }
        if !isQuiet, count > 0 { flow = count * 1000 / Int(max(1, (now - lastRead).wholeMilliseconds)) }
        lastRead = now
        nextRead = actions.endsBurst ? nil : now + pause(after: count, isInSentence: isInSentence)
        let tried = speed.rate
        if judge(latest, at: now) { actions.newBaud = speed.rate }
        if actions.newBaud != nil { leave(tried, afterBytes: latest.bytes) }
        if count > 0 { lastStir = now }
        actions.wakes = settings.standby != .none && (actions.newBaud != nil || now - lastStir >= Self.wakePeriod)
        if actions.wakes { lastStir = now }
        counts = latest
        return actions
    }

    private mutating func leave(_ rate: Int, afterBytes total: Int) {
        if total - bytesBeforeThisSpeed > 8 { noisyTurns[rate, default: 0] += 1 }
        bytesBeforeThisSpeed = total
    }

    /// The silence that ends a burst for someone who waits. A UART passes characters on in groups.
    private var gap: Duration { max(time(for: 20), .milliseconds(8)) }

    private func time(for bytes: Int) -> Duration { .microseconds(bytes * 10_000_000 / max(speed.rate, 1)) }

    /// Whether the line could have brought a good many more bytes since the last read.
    private func hasIdled(bringing count: Int, at now: Instant) -> Bool {
        isPrompt && isPaced && !isQuiet && now - lastRead - time(for: count) >= gap
    }

    /// Two pauses pass between a burst's last byte and its fix: one to read it, and one to see that it has ended.
    private func pause(after count: Int, isInSentence: Bool) -> Duration {
        if count > Self.batchSize * 3 / 2 { return .milliseconds(20) }
        if isPrompt {
            // One read just after a burst's likely end both takes it and shows that it has ended.
            let expected = isPaced ? max(min(bursts.last, bursts.before) - bursts.current, 0) : 0
            return min(time(for: min(expected, Self.batchSize)), .milliseconds(250)) + gap * 3 / 2
        }
        // In mid-sentence the burst has not ended, so only the first of the two pauses can be the long one.
        let longest = isInSentence && flow != nil ? 250 : 180
        let timeToFillBatch = Self.batchSize * 1000 / max(speed.rate / 10, flow ?? 0, 1)
        return .milliseconds(min(longest, max(20, timeToFillBatch)))
    }

    /// Returns whether to try another speed.
    private mutating func judge(_ latest: EpochDecoder.Counts, at now: Instant) -> Bool {
        let hasBytes = latest.bytes > counts.bytes
        if hasBytes { speed.heardBytes(at: now) }
        if latest.messages > counts.messages {
            lastMessage = now
            lastSense = now
            baseline = latest
        }
        // Noise can look like one sentence with no checksum, but hardly like several.
        let lacksChecksums = latest.missingChecksums > max(counts.missingChecksums, 2)
        if lacksChecksums || latest.ubxFrames > counts.ubxFrames { lastSense = now }
        isTalking = lastMessage.map { now - $0 <= Self.longestSilence } ?? false
        guard let sense = lastSense else { return speed.advance(to: now) }
        // A receiver that restarts falls back to its default speed. One that is only quiet keeps its own.
        if hasBytes, now - sense > Self.longestSilence {
            lastSense = nil
            speed.resume(at: now)
        }
        return false
    }
}

/// Decides which speed to listen at until one gives NMEA or UBX.
struct BaudDetector {
    /// A receiver speaks each second, so this long after a first byte a whole sentence must have passed.
    private static let noiseTimeout: Duration = .milliseconds(1300)
    /// A wrong speed nearly always gives noise, so silence is weak evidence against this one.
    private static let silenceTimeout: Duration = .milliseconds(2500)

    private let rates: [Int]
    private var index: Int = 0
    private var since: Instant
    private var firstByte: Instant?
    private var hasHeardAnything: Bool = false

    /// `hint` is tried first, and `fixed` is the only rate if it is given.
    init(fixed: Int?, hint: Int?, at now: Instant) {
        let usual = ReceiverSettings.bauds
        rates = fixed.map { [$0] } ?? hint.map { first in [first] + usual.filter { $0 != first } } ?? usual
        since = now
    }

    var rate: Int { rates[index] }

    var deadline: Instant? {
        rates.count == 1 ? nil : firstByte.map { $0 + Self.noiseTimeout } ?? since + Self.silenceTimeout
    }

    mutating func heardBytes(at now: Instant) { firstByte = firstByte ?? now }

    /// Begins the present rate's turn again.
    mutating func extend(at now: Instant) {
        since = now
        firstByte = nil
    }

    /// Gives the present rate a new chance, after it worked for a time.
    mutating func resume(at now: Instant) {
        since = now
        firstByte = nil
        hasHeardAnything = false
    }

    /// Moves on if the present rate has had its chance, and says whether it did.
    mutating func advance(to now: Instant) -> Bool {
        guard let deadline, deadline <= now else { return false }
        // A receiver that has only just begun to talk deserves the likeliest rates first.
        let hasJustBegun = firstByte != nil && !hasHeardAnything && index > 0
        hasHeardAnything = hasHeardAnything || firstByte != nil
        index = hasJustBegun ? 0 : (index + 1) % rates.count
        since = now
        firstByte = nil
        return true
    }
}
