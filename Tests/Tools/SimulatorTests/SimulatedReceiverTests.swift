import Geo
import NMEA
import PinfixSimulator
import Testing

private typealias Setup = SimulatedReceiver.Setup

private struct Run {
    var bytes: [UInt8] = []
    var epochs: [Epoch] = []
    var truths: [Coordinate] = []
    var hasArrived = false
    let start: Coordinate

    var fixes: [Fix] { epochs.compactMap(\.fix) }
    var errors: [Double?] { zip(epochs, truths).map { $0.fix?.coordinate.distance(to: $1).value } }

    init(_ route: Route, epochs count: Int, _ adjust: (inout Setup) -> Void = { _ in }) {
        var setup = Setup(route: route)
        adjust(&setup)
        start = setup.start
        var receiver = SimulatedReceiver(setup)
        let decoder = EpochDecoder()
        for _ in 0..<count {
            truths.append(receiver.truePosition)
            let burst = receiver.nextEpoch()
            bytes += burst
            decoder.feed(burst) { _ in Issue.record("a burst held more than one epoch") }
            decoder.endBurst { epochs.append($0) }
        }
        hasArrived = receiver.hasArrived
        #expect(epochs.count == count)
        #expect(decoder.counts.badChecksums + decoder.counts.skipped == 0)
    }
}

@Test func theSeedDecidesTheBytes() {
    let runs = [7, 7, 8].map { seed in Run(Scenario.walk.route(), epochs: 30) { $0.seed = seed }.bytes }
    #expect(runs[0] == runs[1])
    #expect(runs[0] != runs[2])
}

@Test(arguments: 1...20 as ClosedRange<UInt64>)
func aColdStartClosesInOnTheSpot(seed: UInt64) throws {
    let run = Run(.standing, epochs: 40) { $0.seed = seed }
    let heard = run.epochs.compactMap(\.satellitesHeard)
    #expect(run.epochs[0].time == nil)
    #expect(heard.first == 0 && heard == heard.sorted() && heard.last == 10)
    #expect(run.fixes[0].isWeak)
    #expect(run.fixes[0].coordinate.distance(to: run.start) > Metres(15))
    let hdops = run.fixes.compactMap(\.hdop)
    #expect(hdops == hdops.sorted(by: >))
    let accurate = try #require(run.epochs.firstIndex { $0.fix?.accuracy().map { $0 <= Metres(10) } == true })
    #expect((10...15).contains(accurate))
    #expect(run.errors[accurate...].allSatisfy { ($0 ?? 99) < 1.5 })
}

@Test func withNoSkyNothingIsHeard() {
    let run = Run(Scenario.skyless.route(), epochs: 30)
    #expect(run.epochs.allSatisfy { $0 == Epoch(satellitesHeard: 0) })
}

@Test(arguments: [Scenario.walk, .bike, .drive], [1.0, 5])
func statedMotionMatchesTheTrack(scenario: Scenario, rate: Double) throws {
    let fixes = Run(scenario.route(), epochs: 150) { ($0.isWarm, $0.rate, $0.wander) = (true, rate, Metres(0)) }.fixes
    for (before, after) in zip(fixes, fixes.dropFirst()) {
        let speed = try #require(after.metresPerSecond)
        #expect(after.time.elapsed(since: before.time) == .milliseconds(Int(1000 / rate)))
        #expect(abs(speed / scenario.metresPerSecond! - 1) < 0.11)
        #expect(abs(before.coordinate.distance(to: after.coordinate).value - speed / rate) < 0.03)
    }
}

@Test func aStraightCourseCrossesTheAntimeridianAndTheYear() throws {
    let run = Run(Scenario.drive.route(course: Degrees(90)), epochs: 20) {
        ($0.isWarm, $0.hasCompass) = (true, true)
        $0.start = Coordinate(latitude: -16.8, longitude: 179.999)!
        $0.startTime = Timestamp(date: CalendarDate(year: 2026, month: 12, day: 31), millisecondOfDay: 86_390_000)
    }
    let last = try #require(run.fixes.last)
    #expect(last.time == Timestamp(date: CalendarDate(year: 2027, month: 1, day: 1), millisecondOfDay: 9000))
    #expect(last.coordinate.longitude < -179.99 && last.course == Degrees(90))
    #expect(abs(last.coordinate.distance(to: run.start).value - 19 * 14) < 2)
    #expect(run.epochs.last?.compass.magneticHeading == Degrees(86.5))
}

@Test func wanderHoldsTwoFixesInThree() {
    let errors = Run(.standing, epochs: 1500) { ($0.isWarm, $0.rate, $0.wander) = (true, 0.05, Metres(8)) }.errors
    #expect((900...1100).contains(errors.filter { ($0 ?? 99) < 8 }.count))
}

@Test func aJourneyFollowsItsLegs() {
    let shop = Setup(route: .standing).start.moved(by: Metres(95), towards: Degrees(0))
    let legs: [Leg] = [.stay(seconds: 5), .travel(to: shop, metresPerSecond: 10), .loseSky(seconds: 4)]
    let run = Run(.journey(legs), epochs: 22) { $0.isWarm = true }
    #expect(run.truths[...5].allSatisfy { $0 == run.start } && run.truths[6] != run.start)
    #expect(run.truths[15...].allSatisfy { $0 == shop } && run.truths[14] != shop)
    #expect(run.epochs.indices.filter { run.epochs[$0].fix == nil } == [15, 16, 17, 18])
    #expect(run.hasArrived)
}
