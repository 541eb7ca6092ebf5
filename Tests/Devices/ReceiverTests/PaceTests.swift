import Geo
import PinfixReceiver
import Testing

/// Reads, each at a time by the monotonic clock and with the times of its fixes, all in seconds.
private func check(_ reads: [(Double, [Double])]) -> (passed: [Double], fault: PaceCheck.Fault?) {
    let noon = Timestamp(unixMilliseconds: 1_798_200_000_000)
    var (pace, passed) = (PaceCheck(), [Double]())
    for (arrival, times) in reads {
        for time in times.map({ noon.advanced(by: .seconds($0)) }) {
            let fix = Fix(coordinate: Coordinate(latitude: 1, longitude: 2)!, time: time)
            pace.take(Epoch(time: time, fix: fix), arrival: Instant(sinceStart: .seconds(arrival)))
        }
        pace.endRead()
        while let epoch = pace.next()?.epoch {
            if let time = epoch.fix?.time { passed.append(time.elapsed(since: noon).inSeconds) }
        }
    }
    return (passed, pace.fault)
}

@Suite struct PaceTests {
    @Test func theSecondEpochProvesTheFirst() {
        #expect(check([(0, [0])]).passed == [])
        #expect(check([(0, [0]), (1, [1]), (2, [2])]) == ([0, 1, 2], nil))
        #expect(check([(0, [0]), (30, [30])]).passed == [0, 30])
    }

    @Test func aFastReceiverLosesNothing() {
        let reads = stride(from: 0.0, to: 2, by: 0.25).map { (time: Double) in (time, [time, time + 0.125]) }
        #expect(check(reads).passed == reads.flatMap(\.1))
    }

    @Test func aBacklogIsDroppedHoweverItIsRead() {
        let live = [(2.0, [9000.0]), (3, [9001])]
        #expect(check([(0, (0..<500).map(Double.init))] + live).passed == [9000, 9001])
        let trickle = stride(from: 0.0, to: 100, by: 1).map { (time: Double) in (time / 100, [time]) }
        #expect(check(trickle + live).passed == [9000, 9001])
        #expect(check([(0, [0]), (1, (1..<50).map(Double.init))] + live).passed == [9000, 9001])
    }

    @Test func aBacklogThatRunsUpToNowGivesOnlyItsEnd() {
        #expect(check([(0, (0...50).map(Double.init)), (1, [51])]).passed == [50, 51])
    }

    @Test func aLateReadLosesNothing() {
        #expect(check([(0, [0]), (1, [1]), (3.5, [2]), (4.1, [3, 4])]).passed == [0, 1, 2, 3, 4])
    }

    @Test func anOldFixHoldsUpNoColdStart() {
        let time = Timestamp(unixMilliseconds: 0)
        var pace = PaceCheck()
        pace.take(
            Epoch(time: time, fix: Fix(coordinate: Coordinate(latitude: 1, longitude: 2)!, time: time)), arrival: .zero)
        #expect(pace.next()?.epoch.refusal == .unconfirmed)
        pace.take(Epoch(satellitesHeard: 2), arrival: Instant(sinceStart: .seconds(1)))
        #expect(pace.next()?.epoch == Epoch(satellitesHeard: 2))
        #expect(pace.next() == nil)
    }

    @Test func aReceiverThatRepeatsItselfStandsStill() {
        let frozen = (0...3).map { (Double($0), [7.0]) }
        #expect(check(frozen.dropLast()) == ([], nil))
        #expect(check(frozen) == ([], .standsStill))
        #expect(check(frozen + [(4, [20]), (5, [21])]) == ([20, 21], nil))
    }

    @Test(arguments: [10, 2, -1, 0.1]) func aClockThatKeepsNoPaceIsAFault(step: Double) {
        #expect(check([0.0, 3, 6, 9].map { (time: Double) in (time, [time * step]) }) == ([], .outOfPace))
    }
}
