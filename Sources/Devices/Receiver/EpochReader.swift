import Geo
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
        timer.heard(bytes, at: now)
        lastBytes = now
        onTraffic?(.bytes(bytes, at: now))
        decoder.feed(bytes) { take($0, arrival: now, pass: pass) }
        // Only a listener needs to know when an epoch began.
        guard onTraffic != nil else { return }
        let pending = decoder.pendingTimes
        if let time = pending.ubx { timer.start(ofEpochAt: time) }
        if let time = pending.nmea { timer.start(ofEpochAt: time) }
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
        if let onTraffic {
            let began = epoch.time.map { timer.start(ofEpochAt: $0.millisecondOfDay) } ?? arrival
            onTraffic(.epoch(epoch.correctingWeekRollover(), began: began))
        }
        repeats.note(epoch)
        first.take(epoch, arrival: arrival) { pass($0.correctingWeekRollover(), $1) }
    }
}

/// Finds when the first byte about each instant came.
///
/// A quiet line wakes the loop with the first byte of a burst, so that time is exact. An epoch that begins in mid-burst
/// has only the time of its read.
struct BurstTimer {
    /// UBX states milliseconds where NMEA rounds to hundredths.
    private static let rounding: Int32 = 10

    private(set) var isQuiet: Bool = true
    private var lastRead: Instant = .zero
    /// Nil once an epoch has taken it, and for a burst that another instrument on the line has opened.
    private var burstStart: Instant?
    private var bytesInBurst: Int = 0
    /// The latest instants by their time of day. Both protocols may have one pending.
    private var starts: [(time: Int32, began: Instant)] = []

    mutating func heard(_ bytes: ArraySlice<UInt8>, at now: Instant) {
        if isQuiet {
            burstStart = now
            bytesInBurst = 0
        }
        // The second byte of a receiver's message: the G, B or P of a talker, or UBX's b.
        if bytesInBurst < 2, let mark = bytes.dropFirst(1 - bytesInBurst).first, !"GBPb".utf8.contains(mark) {
            burstStart = nil
        }
        bytesInBurst = min(bytesInBurst + bytes.count, 2)
        isQuiet = false
        lastRead = now
    }

    mutating func endBurst() { isQuiet = true }

    /// The first call for an instant fixes the answer.
    @discardableResult
    mutating func start(ofEpochAt time: Int32) -> Instant {
        if let known = starts.last(where: { abs($0.time - time) < Self.rounding }) { return known.began }
        let began = burstStart.take() ?? lastRead
        if starts.count == 4 { starts.removeFirst() }
        starts.append((time, began))
        return began
    }
}
