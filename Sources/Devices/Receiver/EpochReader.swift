import Geo
import PinfixUBX

/// Decodes a live receiver's bytes, repairs the epochs, and passes each on with the time of its arrival.
final class EpochReader {
    typealias Consumer = (Epoch, Instant) -> Void

    let decoder: ReceiverDecoder
    var onTraffic: ((Traffic) -> Void)? { didSet { meter.isPrompt = onTraffic != nil } }
    var meter: LoadMeter = LoadMeter()
    /// When bytes last came.
    private(set) var lastBytes: Instant
    private var first: FirstEpoch
    private var repeats: RepeatedEpoch = RepeatedEpoch()
    private var timer: BurstTimer = BurstTimer()

    init(acceptsMissingChecksums: Bool, at now: Instant) {
        decoder = ReceiverDecoder(acceptsMissingChecksums: acceptsMissingChecksums)
        first = FirstEpoch(openedAt: now)
        lastBytes = now
    }

    /// When `advance` must next be called.
    var deadline: Instant? { first.deadline }

    func feed(_ bytes: ArraySlice<UInt8>, at now: Instant, pass: Consumer) {
        guard let byte = bytes.first else { return }
        first.heard(byte, at: now)
        meter.heard(bytes: bytes.count, afterQuiet: timer.isQuiet, at: now)
        timer.heard(bytes, at: now)
        lastBytes = now
        onTraffic?(.bytes(bytes, at: now))
        decoder.feed(bytes) { take($0, arrival: now, pass: pass) }
        // Note when the pending epochs began. Only `onTraffic` is told that time.
        guard onTraffic != nil else { return }
        let pending = decoder.pendingTimes
        if let time = pending.ubx { timer.start(ofEpochAt: time) }
        if let time = pending.nmea { timer.start(ofEpochAt: time) }
    }

    /// Passes on the pending epoch, now that the line is quiet, unless the decoder expects more of it.
    func endBurst(pass: Consumer) {
        decoder.endBurst { take($0, arrival: lastBytes, pass: pass) }
        guard !timer.isQuiet else { return }
        timer.endBurst()
        onTraffic?(.burstEnd)
    }

    /// Passes on the pending epoch, even if it is incomplete.
    func finish(arrival: Instant, pass: Consumer) { decoder.finish { take($0, arrival: arrival, pass: pass) } }

    /// Passes on a frozen receiver's epoch again, once a second, so that `PaceCheck` sees its time stand still.
    func passRepeats(at now: Instant, to pass: Consumer) {
        guard repeats.isDue(count: decoder.repeats, at: now) else { return }
        // If the line never pauses, the decoder has not yet delivered the repeated epoch at all.
        finish(arrival: now, pass: pass)
        guard let epoch = repeats.epoch else { return }
        first.take(epoch, arrival: now, pass: pass)
    }

    /// Passes on the first epoch if it has waited long enough for the second.
    func advance(to now: Instant, pass: Consumer) {
        if let due = first.deadline, due <= now { first.release(to: pass) }
    }

    /// Passes on the first epoch if it still waits for the second, which will now never come.
    func endInput(pass: Consumer) { first.release(to: pass) }

    private func take(_ stated: Epoch, arrival: Instant, pass: Consumer) {
        let epoch = stated.correctingWeekRollover()
        if epoch.refusal != .noSentence { meter.endEpoch() }
        if let onTraffic {
            let began = epoch.time.map { timer.start(ofEpochAt: $0.millisecondOfDay) } ?? arrival
            onTraffic(.epoch(epoch, began: began, load: meter.load))
        }
        repeats.note(epoch)
        first.take(epoch, arrival: arrival, pass: pass)
    }
}
