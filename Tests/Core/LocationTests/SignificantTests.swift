import Geo
import PinfixLocation
import PinfixText
import Testing

@Suite struct SignificantTests {
    @Test(arguments: [
        (Reading(east: 499), 1), (Reading(east: 501), 2), (Reading(east: 550, hdop: 20), 1),
        (Reading(east: 650, hdop: 20), 2),
    ])
    func writesAPositionOnlyAfterALongMove(later: Reading, positions: Int) {
        var rig = Rig(.significant)
        rig.feed(Reading())
        #expect(!rig.locator.status.wantsReceiver && rig.locator.status.nextWake == instant(300))
        rig.feed(later, times: 350)
        #expect(rig.positions.count == positions && rig.events.isEmpty)
        #expect(rig.locator.attempt == 2 && rig.locator.status.nextWake == instant(600))
    }

    /// A receiver that hears a satellite searches for 6 minutes before it gives up, and one that hears none for 1.
    @Test(arguments: [(60, 0, 900), (300, 0, 900), (300, 1, 900), (3600, 0, 3600)] as [(Int, Int, Double)])
    func failedSearchesBeginAtMostAQuarterOfAnHourApart(interval: Int, heard: Int, longest: Double) {
        var rig = Rig(.significant) { $0.interval = .seconds(interval) }
        var starts: [Double] = [0]
        for _ in 0..<3 * 3600 {
            rig.noFix(for: 1, heard: heard)
            if rig.locator.attempt > starts.count { starts.append(rig.now) }
        }
        // This loop sees a start up to one epoch late.
        let gaps = zip(starts.dropFirst(), starts).map { $0 - $1 }
        #expect((longest...longest + 1).contains(gaps.max() ?? 0))
    }

    @Test func eachFailureDoublesTheWaitUntilAFixComes() throws {
        var rig = Rig(.significant)
        var waits: [Double] = []
        for _ in 0..<5 {
            let end = try #require(rig.locator.deadline).sinceStart.inSeconds
            rig.wait(until: end + 1)
            let wake = try #require(rig.locator.status.nextWake).sinceStart.inSeconds
            waits.append((wake - end) / 60)
            rig.wait(until: wake + 1)
        }
        #expect(waits == [10, 14, 14, 14, 14] && rig.locator.status.phase == .lost)
        rig.feed(Reading())
        #expect(rig.words == ["tracking", "lost no-data", "found", "position"])
        #expect(rig.locator.status.nextWake == instant(rig.now - 2 + 300))
    }
}
