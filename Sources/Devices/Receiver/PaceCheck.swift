import Geo

/// Holds a live receiver's fixes back until its clock is seen to advance at the pace of the monotonic one.
///
/// A USB receiver may deliver hours of old data even after its port is flushed, and a receiver that hangs repeats its
/// last fix. Comparing with the system's date would detect neither, since most boards do not know the date at boot.
package struct PaceCheck {
    package enum Fault: Equatable, Sendable { case standsStill, outOfPace }

    /// A time that the receiver stated, and when it arrived by the monotonic clock.
    private typealias Reading = (time: Timestamp, at: Instant)

    /// Two readings must be this far apart to prove the pace. Two bursts of a 1 Hz receiver always are.
    private static let shortestProof: Duration = .milliseconds(700)
    /// The most receiver time that one read can bring from a receiver that keeps pace.
    private static let batch: Duration = .milliseconds(600)
    /// The receiver's clock may advance this many times as fast as ours. Old data on a slow line comes at about 2.
    private static let fastestPace: Double = 1.25
    /// How far the receiver's clock may fall behind between two readings, and later catch up.
    private static let longestLag: Duration = .seconds(2)
    /// When fixes have been refused for this long, `fault` is set.
    private static let longestDoubt: Duration = .seconds(3)
    private static let mostHeld: Int = 128

    /// Why fixes are being refused, once that has gone on for `longestDoubt`.
    package private(set) var fault: Fault?
    /// The earlier reading that each new one is compared with.
    private var anchor: Reading?
    /// The newest reading of the read in progress.
    private var newest: Reading?
    /// The time of the latest fix, and when a fix with that time first arrived.
    private var latestFix: Reading?
    /// Whether the receiver's clock is known to keep pace.
    private(set) var isProven: Bool = false
    private var doubtedSince: Instant?
    private var held: [(epoch: Epoch, arrival: Instant)] = []
    /// How many epochs at the front of `held` are ready for `next()`. The rest wait for proof.
    private var released: Int = 0

    package init() {}

    /// Takes an epoch. One with no fix needs no proof, and is released at once unless a fix waits before it.
    ///
    /// When the first fix has to wait, a copy is released with the refusal `unconfirmed` in place of the fix. If the
    /// search ends before the proof comes, its error can then say why.
    package mutating func take(_ epoch: Epoch, arrival: Instant) {
        // A different time of arrival means a different read, so judge the previous read first.
        if newest?.at != arrival { endRead() }
        if let latestFix, latestFix.time == epoch.fix?.time {
            if arrival - latestFix.at >= Self.longestDoubt { fault = .standsStill }
            // The receiver is repeating this fix, so the copy that waits may be of any age.
            if !isProven { dropWaiting() }
            return
        }
        latestFix = epoch.fix.map { ($0.time, arrival) }
        if epoch.fix == nil { fault = nil }
        if let time = epoch.time { newest = (time, arrival) }
        if held.count >= Self.mostHeld {
            held.removeFirst(Self.mostHeld / 2)
            released = max(released - Self.mostHeld / 2, 0)
        }
        // The receiver has lost the time, so no later epoch can confirm the fixes that wait.
        if epoch.time == nil, !isProven { dropWaiting() }
        let nothingWaits = released == held.count
        if nothingWaits, epoch.fix == nil || !isProven {
            var withoutFix = epoch
            withoutFix.fix = nil
            if epoch.fix != nil { withoutFix.refusal = .unconfirmed }
            held.append((withoutFix, arrival))
            released += 1
        }
        if epoch.fix != nil || released < held.count { held.append((epoch, arrival)) }
    }

    /// Call this after each read. Only the read's newest epoch is judged, because the first epoch of a batch of old
    /// data can follow the previous reading perfectly.
    package mutating func endRead() {
        if let reading = newest.take() { judge(reading) }
        if isProven { released = held.count }
    }

    /// The next epoch that has been released.
    package mutating func next() -> (epoch: Epoch, arrival: Instant)? {
        guard released > 0 else { return nil }
        released -= 1
        return held.removeFirst()
    }

    private mutating func dropWaiting() { held.removeLast(held.count - released) }

    /// Whether the receiver's clock advanced by about as much as the monotonic clock between the two readings.
    private func keepsPace(from anchor: Reading, to reading: Reading) -> Bool {
        let stated = reading.time.elapsed(since: anchor.time)
        let passed = reading.at - anchor.at
        let least = max(passed - Self.longestLag, .milliseconds(1))
        let allowance = isProven ? Self.longestLag : Self.batch
        return stated >= least && stated <= passed * Self.fastestPace + allowance
    }

    private mutating func judge(_ reading: Reading) {
        if let earlier = anchor, keepsPace(from: earlier, to: reading) {
            if reading.at - earlier.at >= Self.shortestProof {
                anchor = reading
                isProven = true
            }
        } else {
            anchor = reading
            isProven = false
            // Start again from this reading. Only fixes from just before it can still prove to be current.
            held.removeAll { waiting in
                guard let fix = waiting.epoch.fix else { return false }
                let age = reading.time.elapsed(since: fix.time)
                return age < .zero || age > Self.batch
            }
            released = held.firstIndex { $0.epoch.fix != nil } ?? held.count
        }
        let isRefusing = !isProven && held.contains { $0.epoch.fix != nil }
        let since = doubtedSince ?? reading.at
        doubtedSince = isRefusing ? since : nil
        fault = isRefusing && reading.at - since >= Self.longestDoubt ? .outOfPace : nil
    }
}
