import Geo
import PinfixLocation
import Testing

@Suite struct NewMapTests {
    @Test func aFinishedSearchIsRepeatedUntilItHasAFix() {
        var rig = Rig()
        rig.feed(Reading(), times: 5)
        rig.send(.newMap)
        #expect(rig.reports.last == .searching(.map))
        rig.noFix(for: 100)
        rig.feed(Reading(), times: 100)
        #expect(rig.words.count { $0.hasPrefix("fix") } == 2)
    }

    @Test func aSearchThatWasStoppedStaysStopped() {
        var rig = Rig()
        rig.send(.press)
        rig.send(.newMap)
        #expect(rig.locator.status.phase == .idle)
    }

    @Test(arguments: [Mode.track, .significant]) func aStandingTrackWritesOneMorePosition(mode: Mode) {
        var rig = Rig(mode)
        rig.feed(Reading(), times: 1000)
        let events = rig.events
        rig.send(.newMap)
        rig.feed(Reading(), times: 5)
        #expect(rig.positions.count == 2)
        rig.feed(Reading(), times: 1000)
        #expect(rig.positions.count == 2 && rig.events == events)
    }
}
