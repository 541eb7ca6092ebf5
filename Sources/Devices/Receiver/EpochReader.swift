import PinfixUBX

/// Makes epochs of a live receiver's bytes, mends them, and passes each on with the time of its arrival.
final class EpochReader {
    typealias Consumer = (Epoch, Instant) -> Void

    let decoder: ReceiverDecoder
    var onTraffic: ((Traffic) -> Void)?
    private(set) var lastBytes: Instant
    private var first: FirstEpoch
    private var repeats: RepeatedEpoch = RepeatedEpoch()
    private var timer: BurstTimer = BurstTimer()

    init(acceptsMissingChecksums: Bool, at now: Instant) {
        decoder = ReceiverDecoder(acceptsMissingChecksums: acceptsMissingChecksums)
        first = FirstEpoch(openedAt: now)
        lastBytes = now
    }

    var deadline: Instant? { first.deadline }

    func feed(_ bytes: ArraySlice<UInt8>, at now: Instant, pass: Consumer) {
        guard let byte = bytes.first else { return }
        first.heard(byte, at: now)
        timer.heardBytes(at: now)
        lastBytes = now
        onTraffic?(.bytes(bytes, at: now))
        decoder.feed(bytes) { take($0, arrival: now, pass: pass) }
        if decoder.isInEpoch { timer.beginEpoch() }
    }

    func endBurst(pass: Consumer) {
        decoder.endBurst { take($0, arrival: lastBytes, pass: pass) }
        guard !timer.isQuiet else { return }
        timer.endBurst()
        onTraffic?(.burstEnd)
    }

    /// Passes on an epoch that will get no more.
    func finish(arrival: Instant, pass: Consumer) { decoder.finish { take($0, arrival: arrival, pass: pass) } }

    /// Lets the check of the pace see that a frozen receiver goes on talking.
    func passRepeats(at now: Instant, to pass: Consumer) {
        guard repeats.isDue(count: decoder.repeats, at: now) else { return }
        // On a line that never pauses, even the first of them is still pending.
        finish(arrival: now, pass: pass)
        guard let epoch = repeats.epoch else { return }
        first.take(epoch, arrival: now) { pass($0.correctingWeekRollover(), $1) }
    }

    /// Passes on a first epoch that has waited long enough for the second.
    func advance(to now: Instant, isLast: Bool, pass: Consumer) {
        guard let due = first.deadline, due <= now || isLast else { return }
        first.release { pass($0.correctingWeekRollover(), $1) }
    }

    private func take(_ epoch: Epoch, arrival: Instant, pass: Consumer) {
        let began = timer.endEpoch()
        onTraffic?(.epoch(epoch.correctingWeekRollover(), began: began))
        repeats.note(epoch)
        first.take(epoch, arrival: arrival) { pass($0.correctingWeekRollover(), $1) }
    }
}

/// Finds when each epoch's first byte came.
///
/// A quiet line wakes the loop with the first byte of a burst, so that time is exact. An epoch that begins in mid-burst
/// has only the time of its read.
struct BurstTimer {
    private(set) var isQuiet: Bool = true
    private var lastRead: Instant = .zero
    /// Nil once an epoch has taken it.
    private var burstStart: Instant?
    private var epochStart: Instant?

    mutating func heardBytes(at now: Instant) {
        if isQuiet { burstStart = now }
        isQuiet = false
        lastRead = now
    }

    mutating func endBurst() { isQuiet = true }

    /// Does nothing while an epoch is under way.
    mutating func beginEpoch() { epochStart = epochStart ?? burstStart.take() ?? lastRead }

    /// Returns when it began.
    mutating func endEpoch() -> Instant {
        beginEpoch()
        return epochStart.take() ?? lastRead
    }
}
