import Geo

/// Holds a live receiver's fixes back until its clock is seen to advance at the pace of the monotonic one.
///
/// A USB receiver may hand over hours of backlog after its port is flushed, and one that hangs repeats itself. The
/// system's wall clock can decide neither, since most boards have none at boot.
package struct PaceCheck {
    package enum Fault: Equatable, Sendable { case standsStill, outOfPace }

    private typealias Reading = (time: Timestamp, at: Instant)

    /// Two readings this far apart show the pace. It is less than the second between two bursts, however they are read.
    private static let shortestProof: Duration = .milliseconds(700)
    /// What one read may hold of a receiver that keeps pace.
    private static let batch: Duration = .milliseconds(600)
    /// A backlog that drains through a slow line comes at about twice the pace.
    private static let fastestPace: Double = 1.25
    /// How far the receiver's clock may fall behind between two readings, and catch up again.
    private static let longestLag: Duration = .seconds(2)
    /// Fixes that are refused for this long are a fault.
    private static let longestDoubt: Duration = .seconds(3)
    private static let mostHeld: Int = 128

    /// Why fixes are being refused, once that has gone on for a while.
    package private(set) var fault: Fault?
    private var anchor: Reading?
    private var newest: Reading?
    /// The time of the latest fix, and when it first came.
    private var latestFix: Reading?
    private(set) var isProven: Bool = false
    private var doubtedSince: Instant?
    private var held: [(epoch: Epoch, arrival: Instant)] = []
    /// How many at the front of `held` may go on.
    private var released: Int = 0

    package init() {}

    /// Takes each epoch of one read. One with no fix claims nothing, and is released unless others wait before it.
    ///
    /// The first fix to wait is released as a refusal, which explains a search that ends before it is borne out.
    package mutating func take(_ epoch: Epoch, arrival: Instant) {
        // An epoch that had to wait for its end belongs to an earlier read.
        if newest?.at != arrival { endRead() }
        if let latestFix, latestFix.time == epoch.fix?.time {
            if arrival - latestFix.at >= Self.longestDoubt { fault = .standsStill }
            // Nothing shows when a fix that is being repeated was new.
            if !isProven { held.removeLast(held.count - released) }
            return
        }
        latestFix = epoch.fix.map { ($0.time, arrival) }
        if epoch.fix == nil { fault = nil }
        if let time = epoch.time { newest = (time, arrival) }
        if held.count >= Self.mostHeld {
            held.removeFirst(Self.mostHeld / 2)
            released = max(released - Self.mostHeld / 2, 0)
        }
        // With no time, nothing that follows can bear out a fix that waits.
        if epoch.time == nil, !isProven { held.removeLast(held.count - released) }
        if released == held.count, epoch.fix == nil || !isProven {
            var claim = epoch
            claim.fix = nil
            if epoch.fix != nil { claim.refusal = .unconfirmed }
            held.append((claim, arrival))
            released += 1
        }
        if epoch.fix != nil || released < held.count { held.append((epoch, arrival)) }
    }

    /// Ends a read. Only its newest epoch tells the pace, as the first of a backlog may look like the next in turn.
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

    private mutating func judge(_ reading: Reading) {
        let stated = anchor.map { reading.time.elapsed(since: $0.time) }
        let passed = reading.at - (anchor ?? reading).at
        let least = max(passed - Self.longestLag, .milliseconds(1))
        if let stated, stated >= least, stated <= passed * Self.fastestPace + (isProven ? Self.longestLag : Self.batch)
        {
            if passed >= Self.shortestProof {
                anchor = reading
                isProven = true
            }
        } else {
            anchor = reading
            isProven = false
            // Only what lies just before the new reading can still prove to be current.
            held.removeAll { waiting in
                waiting.epoch.fix.map { !(.zero...Self.batch).contains(reading.time.elapsed(since: $0.time)) } ?? false
            }
            released = held.firstIndex { $0.epoch.fix != nil } ?? held.count
        }
        let isRefusing = !isProven && held.contains { $0.epoch.fix != nil }
        doubtedSince = isRefusing ? doubtedSince ?? reading.at : nil
        fault = reading.at - (doubtedSince ?? reading.at) >= Self.longestDoubt ? .outOfPace : nil
    }
}
