import Geo

/// Decides when a port is read next, and when a burst has ended. A burst is the run of messages that a receiver sends
/// for one epoch.
///
/// The kernel wakes a waiting reader for every few bytes, so the loop waits on the port only while the line is quiet.
/// After a burst's first byte, the next read is timed for just after the burst's likely end, which is predicted from
/// recent bursts. That one read usually takes the whole burst and shows that it has ended: two wake-ups an epoch.
///
/// A burst of a new length might only be pausing, so it ends when the line has been silent for a while.
struct ReadSchedule {
    /// What one read of the port brought.
    struct Read {
        var bytes: Int
        /// The NMEA sentences and UBX frames that the bytes completed.
        var messages: Int
        /// Whether the bytes so far end in the middle of a sentence or frame.
        var isInSentence: Bool
    }

    private struct Burst {
        let firstRead: Instant
        /// The latest read that brought bytes.
        var lastBytes: Instant
        var bytes: Int = 0
        var messages: Int = 0
    }

    /// A tty holds 4095 bytes. Reading it by the time it could be half full leaves as long again for a late wake-up.
    static let batchSize: Int = 2048
    /// A start bit, eight data bits and a stop bit.
    static let bitsPerByte: Int = 10
    /// Enough to cover a receiver that lists its satellites only in every tenth epoch.
    private static let rememberedBursts: Int = 12
    /// Bytes that go on for longer than this are a stream with no pauses, such as a 10 Hz receiver's.
    private static let longestBurst: Duration = .seconds(1)
    /// How often such a stream is read. Each of its epochs is delivered when the next one begins.
    private static let streamPause: Duration = .milliseconds(250)
    /// The pause after a read that found the tty nearly full.
    private static let floodPause: Duration = .milliseconds(20)

    /// Set while the receiver is shared. Its clients want each epoch at once, which is worth more wake-ups.
    var isPrompt: Bool = false
    /// The speed that the port is set to.
    var baud: Int
    /// When the next read is due. It is nil while the line is quiet, and the next byte should wake the loop.
    private(set) var nextRead: Instant?
    private(set) var lastRead: Instant
    /// Whether bytes take the time that `baud` implies. On USB, Bluetooth, a pipe or a pty they come faster.
    private var isPaced: Bool
    /// The rate at which bytes came before the latest timed read that brought any.
    private var measuredBytesPerSecond: Int = 0
    private var current: Burst?
    private var recent: [Burst] = []
    /// The decoder's count of epochs when the previous burst ended.
    private var epochsBefore: Int = 0

    init(baud: Int, isPaced: Bool, at now: Instant) {
        self.baud = baud
        self.isPaced = isPaced
        lastRead = now
        recent.reserveCapacity(Self.rememberedBursts)
    }

    /// Takes the result of a read, and sets `nextRead`. If that is nil afterwards, the burst has ended.
    mutating func didRead(_ read: Read, at now: Instant) {
        let wasQuiet = nextRead == nil
        let elapsed = now - lastRead
        lastRead = now
        if wasQuiet { current = read.bytes > 0 ? Burst(firstRead: now, lastBytes: now) : nil }
        guard var burst = current else { return }
        if read.bytes > 0 {
            burst.lastBytes = now
            burst.bytes += read.bytes
            burst.messages += read.messages
            current = burst
            if !wasQuiet { measureSpeed(bytes: read.bytes, in: elapsed) }
        }

        // If fewer bytes came than the line could carry, it has been idle, though perhaps not at this moment.
        let idleTime = elapsed - transmissionTime(of: read.bytes)
        let seemsQuiet = !wasQuiet && !read.isInSentence && idleTime >= shortestGap
        let hasFamiliarLength = recent.contains { $0.messages == burst.messages }
        if (seemsQuiet && hasFamiliarLength) || now - burst.lastBytes >= closingSilence {
            nextRead = nil
            return
        }
        let wanted = pause(in: burst, isInSentence: read.isInSentence, seemsQuiet: seemsQuiet, at: now)
        nextRead = now + min(wanted, longestSafePause(afterReading: read.bytes))
    }

    /// Remembers the burst that has just ended, given the decoder's count of epochs after it.
    ///
    /// A burst that gave no epoch predicts nothing. It was noise, or another instrument on the same line.
    mutating func didEndBurst(epochs: Int) {
        let gaveEpoch = epochs > epochsBefore
        epochsBefore = epochs
        guard let burst = current.take(), gaveEpoch, burst.lastBytes - burst.firstRead <= Self.longestBurst
        else { return }
        if recent.count == Self.rememberedBursts { recent.removeFirst() }
        recent.append(burst)
    }

    /// The shortest idle time that can be told from a busy line, since a UART passes bytes on in groups of up to 16.
    private var shortestGap: Duration { max(transmissionTime(of: 20), .milliseconds(8)) }

    /// How long after a burst's likely end the port is read. A wider margin delays the epoch, but it also covers a
    /// burst that is a little longer than those before it, which saves a wake-up.
    private var margin: Duration { isPrompt ? shortestGap * 3 / 2 : .milliseconds(80) }

    /// The silence that ends a burst of any length. A receiver may pause for less than this in the middle of an epoch.
    private var closingSilence: Duration { isPrompt ? margin : .milliseconds(175) }

    private func transmissionTime(of bytes: Int) -> Duration {
        guard isPaced else { return .zero }
        return .microseconds(bytes * Self.bitsPerByte * 1_000_000 / max(baud, 1))
    }

    private mutating func measureSpeed(bytes: Int, in elapsed: Duration) {
        measuredBytesPerSecond = bytes * 1000 / Int(max(elapsed.wholeMilliseconds, 1))
        // The allowance is wide, because a USB bridge delivers in packets and this process may have been delayed.
        if transmissionTime(of: bytes) > elapsed * 2 + .milliseconds(100) { isPaced = false }
    }

    /// How long to wait for the next read of a burst that has not ended.
    private func pause(in burst: Burst, isInSentence: Bool, seemsQuiet: Bool, at now: Instant) -> Duration {
        let untilSilenceEndsIt = burst.lastBytes + closingSilence - now
        if !isPrompt, now - burst.firstRead > Self.longestBurst {
            return isInSentence ? Self.streamPause : untilSilenceEndsIt
        }
        guard let remaining = likelyRemainingBytes(of: burst, isInSentence: isInSentence) else {
            return seemsQuiet ? untilSilenceEndsIt : margin
        }
        let afterLikelyEnd = min(transmissionTime(of: remaining), Self.longestBurst) + margin
        return seemsQuiet ? min(afterLikelyEnd, untilSilenceEndsIt) : afterLikelyEnd
    }

    /// Assumes that `burst` will be like the shortest recent burst that it has not yet outgrown. Returns nil if it
    /// has more messages than any of them.
    private func likelyRemainingBytes(of burst: Burst, isInSentence: Bool) -> Int? {
        let messagesBegun = isInSentence ? burst.messages + 1 : burst.messages
        var shortest: Int?
        for earlier in recent where earlier.messages >= messagesBegun {
            shortest = min(shortest ?? .max, earlier.bytes)
        }
        return shortest.map { max($0 - burst.bytes, 0) }
    }

    /// The time in which the tty could fill by half, at the port's speed or at the measured one if that is higher.
    private func longestSafePause(afterReading bytes: Int) -> Duration {
        if bytes > Self.batchSize * 3 / 2 { return Self.floodPause }
        let bytesPerSecond = max(baud / Self.bitsPerByte, measuredBytesPerSecond, 1)
        return max(.milliseconds(Self.batchSize * 1000 / bytesPerSecond), Self.floodPause)
    }
}
