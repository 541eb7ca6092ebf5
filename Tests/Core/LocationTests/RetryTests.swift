import Geo
import PinfixLocation
import PinfixText
import Testing

@Suite struct RetryTests {
    /// A boot search that has just failed, and waits to be retried at 120 s.
    private func failedBoot() -> Rig {
        var rig = Rig(trigger: .boot)
        rig.wait(until: 61)
        return rig
    }

    @Test func pausesGrowToFifteenMinutesAndAddNoLines() throws {
        var rig = failedBoot()
        var pauses: [Double] = []
        for _ in 0..<6 {
            #expect(!rig.locator.status.wantsReceiver)
            let wake = try #require(rig.locator.status.nextWake).sinceStart.inSeconds
            pauses.append((wake - rig.now + 1) / 60)
            rig.wait(until: wake + 1)
            #expect(rig.locator.status.wantsReceiver && rig.locator.status.nextWake == nil)
            rig.wait(until: wake + 61)
        }
        #expect(pauses == [1, 2, 4, 8, 15, 15])
        #expect(rig.words == ["searching boot", "failed no-data"])
    }

    @Test func reportsEachChangeOfOutcomeAndEndsAtAFix() {
        var rig = failedBoot()
        rig.noFix(for: 200)
        rig.noFix(for: 500, heard: 2)
        rig.feed(Reading(), times: 400)
        #expect(rig.events == ["failed no-data", "failed no-signal", "fix accurate"])
        rig.send(.press)
        rig.wait(until: rig.now + 61)
        #expect(rig.locator.deadline == nil)
    }

    @Test(arguments: [Trigger.button, .command])
    func otherSearchesAreNotRetried(trigger: Trigger) {
        var rig = Rig(trigger: trigger)
        rig.wait(until: 61)
        #expect(rig.locator.status.phase == .failed(.receiver(.noData)) && rig.locator.deadline == nil)
    }

    @Test func aPressBetweenRetriesSearchesAtOnceAndRetriesGoOn() {
        var rig = failedBoot()
        rig.send(.press)
        #expect(rig.locator.status.wantsReceiver)
        rig.wait(until: 122)
        #expect(rig.events == ["failed no-data", "searching button", "failed no-data"])
        #expect(rig.locator.status.nextWake == instant(241))
    }

    @Test(arguments: [(.stop, 70), (.stop, 130), (.press, 130)] as [(Locator.Input, Double)])
    func aStopEndsThem(event: Locator.Input, time: Double) {
        var rig = failedBoot()
        rig.wait(until: time)
        rig.send(event)
        #expect(rig.events == ["failed no-data", "stopped"])
        #expect(rig.locator.status.phase == .idle && rig.locator.deadline == nil)
    }
}
