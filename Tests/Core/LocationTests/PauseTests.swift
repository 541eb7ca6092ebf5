import Geo
import PinfixLocation
import Testing

@Suite struct PauseTests {
    @Test(
        arguments: [(.walking, 120, 1.4), (.other, 180, 14), (.cycling, 180, 6), (.driving, 300, 14)]
            as [(Activity, Double, Double)])
    func pausesSamplesSparinglyAndResumesSoon(activity: Activity, wait: Double, speed: Double) {
        var rig = Rig(.track) { $0.activity = activity }
        var traveller = Traveller()
        rig.feed(traveller.stand(for: 1000))
        #expect(rig.times(of: "paused") == [wait + 1] && rig.locator.status.phase == .paused)
        #expect(rig.secondsOpen - wait < (1000 - wait) / 4)
        let written = rig.positions.count
        #expect(rig.times(of: "position").allSatisfy { $0 <= wait + 1 })
        rig.feed(traveller.go(to: 500, speed: speed))
        #expect(rig.events == ["paused", "resumed", "visit"])
        #expect(origin.distance(to: rig.positions[written].fix.coordinate) < Metres(100))
    }

    @Test(arguments: [0, 0.98], 1...3 as ClosedRange<UInt64>)
    func wanderIsNotMovement(memory: Double, seed: UInt64) {
        var rig = Rig(.track)
        var traveller = Traveller(wander: 5, memory: memory, statesSpeed: seed != 1, seed: seed)
        rig.feed(traveller.stand(for: 3600))
        rig.send(.endOfInput)
        #expect(rig.events == ["paused", "visit", "flush"])
    }

    @Test func slowOrConfinedMovementIsNotStanding() {
        var creeping = Rig(.track)
        var boat = Traveller(wander: 1)
        creeping.feed(boat.go(to: 400, speed: 0.3))
        #expect(creeping.events.isEmpty)
        var pacing = Rig(.track)
        var mower = Traveller(wander: 1)
        for lap in 0..<40 { pacing.feed(mower.go(to: lap % 2 == 0 ? 20 : 0, speed: 1.2)) }
        #expect(pacing.events.isEmpty)
    }

    @Test func aNapNeverHidesANearbyRegion() {
        for wait in 200..<206 {
            var rig = Rig(.track) { $0.regions = [region("gate", east: 45, radius: 15)] }
            var traveller = Traveller(wander: 0)
            rig.feed(traveller.stand(for: wait) + traveller.go(to: 300, speed: 15))
            #expect(rig.events.filter { $0.hasSuffix("gate") } == ["enter gate", "exit gate"])
        }
    }

    @Test func timeWithoutASignalDoesNotCountTowardsAPause() {
        var rig = Rig(.track)
        rig.feed(Reading())
        rig.noFix(for: 600)
        rig.feed(Reading(east: 12), times: 200)
        #expect(rig.positions.count == 1 && rig.times(of: "paused") == [782])
    }

    @Test func aSignalLostWhilePausedKeepsThePortOpen() {
        var rig = Rig(.track)
        rig.feed(Reading(), times: 200)
        rig.noFix(for: 60)
        #expect(rig.locator.status.wantsReceiver)
        rig.feed(Reading())
        #expect(rig.events == ["paused", "lost", "found"] && rig.locator.status.phase == .paused)
    }

    @Test(arguments: [(270, 0), (330, 1)], [true, false])
    func aVisitTakesFiveMinutes(row: (stay: Int, visits: Int), statesSpeed: Bool) {
        var rig = Rig(.track) { $0.autoPause = false }
        var traveller = Traveller(east: -300, statesSpeed: statesSpeed)
        rig.feed(traveller.go(to: 0, speed: 1.4) + traveller.stand(for: row.stay) + traveller.go(to: 300, speed: 1.4))
        #expect(rig.events == Array(repeating: "visit", count: row.visits))
    }

    @Test func aStayUnderARoofIsAVisit() throws {
        var rig = Rig(.track)
        var traveller = Traveller(east: -140)
        rig.feed(traveller.go(to: 0, speed: 1.4))
        rig.noFix(for: 1000)
        rig.feed(traveller.go(to: 300, speed: 1.4))
        #expect(rig.events == ["lost", "found", "visit"])
        let visit = try #require(rig.visits.first)
        #expect(abs(visit.arrival - 100) < 3 && abs(visit.departure - 1100) < 3)
    }

    @Test func aBriefReflectionDoesNotSplitAVisit() {
        var rig = Rig(.track) { $0.autoPause = false }
        for (east, count) in [(0.0, 400), (70, 10), (0, 400)] { rig.feed(Reading(east: east, speed: 0), times: count) }
        rig.send(.stop)
        #expect(rig.visits.map { $0.departure - $0.arrival } == [809])
    }

    @Test(arguments: [(.track, 10), (.significant, 310)] as [(Mode, Double)])
    func aDayOfCommutingGivesThreeVisits(mode: Mode, slack: Double) throws {
        var rig = Rig(mode)
        var traveller = Traveller(wander: 3)
        var stays: [(east: Double, arrival: Double, departure: Double)] = []
        for (hours, next) in [(8, 12_000), (9, 0), (6, nil)] as [(Int, Double?)] {
            stays.append((traveller.east, rig.now, rig.now + Double(hours * 3600)))
            rig.feed(traveller.stand(for: hours * 3600))
            guard let next else { break }
            rig.feed(traveller.go(to: 6000, speed: 12) + traveller.stand(for: 90) + traveller.go(to: next, speed: 12))
        }
        rig.send(.endOfInput)
        try #require(rig.visits.count == 3)
        for (visit, stay) in zip(rig.visits, stays) {
            #expect(visit.place.distance(to: place(east: stay.east)) < Metres(3))
            #expect(abs(visit.arrival - stay.arrival) < slack && abs(visit.departure - stay.departure) < slack)
        }
        #expect(rig.secondsOpen / rig.now < (mode == .significant ? 0.05 : 0.25))
    }
}
