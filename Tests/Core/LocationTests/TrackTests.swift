import Geo
import PinfixLocation
import PinfixSimulator
import PinfixText
import Testing

@Suite struct TrackTests {
    private func eastings(_ rig: Rig) -> [Double] {
        rig.positions.map { origin.distance(to: $0.fix.coordinate).value.rounded() }
    }

    @Test(arguments: [1.4, 6, 30, 250], [true, false])
    func positionsAreTheFilterApartAndMissNothing(speed: Double, statesSpeed: Bool) {
        var rig = Rig(.track)
        var traveller = Traveller(statesSpeed: statesSpeed)
        let readings = traveller.stand(for: 5) + traveller.go(to: speed * 300, speed: speed)
        rig.feed(readings)
        let places = rig.positions.map(\.fix.coordinate)
        let steps = zip(places, places.dropFirst()).map { $0.distance(to: $1).value }
        #expect(steps.allSatisfy { $0 <= speed + 13 })
        // With no stated speed, the noise of a walker's fixes now and then looks like coming to rest.
        #expect(steps.count { $0 < 10 } <= (statesSpeed ? 0 : steps.count / 10))
        #expect(places.last!.distance(to: place(east: traveller.east)) < Metres(18))
        #expect(rig.events.isEmpty)
    }

    @Test(
        arguments: [
            ([0, 1, 500, 2, 3], [0]), ([0, 1, 30, 2, 3], [0]),
            ([0, 1, 500, 500, 500, 500, 500, 500, 500, 500], [0, 500]), ([0, 1, 500], [0]),
            ([0, 0, 500, -900, 1, 2], [0]), ([0, 20, 40, 900, 80, 100], [0, 20, 40, 80, 100]),
            ([0, 0, 500, 1, 500, 2], [0]), ([25_000, 0, 1], [0]), ([300, 0, 1], [0]),
            ([0, 1, 300, 300, 300, 2, 3], [0]),
        ] as [([Double], [Double])])
    func oneWildJumpIsNotMovement(path: [Double], expected: [Double]) {
        var rig = Rig(.track)
        rig.feed(path.map { Reading(east: $0) })
        rig.send(.endOfInput)
        #expect(eastings(rig) == expected)
    }

    @Test func aWildFirstFixAfterATunnelIsDropped() {
        var rig = Rig(.track)
        rig.feed([0, 20].map { Reading(east: $0, speed: 20) })
        rig.noFix(for: 100)
        rig.feed([2040, 2060, 2080].map { Reading(east: $0, north: $0 == 2040 ? 700 : 0, speed: 20) })
        #expect(eastings(rig) == [0, 20, 2060, 2080])
    }

    @Test func aSparseLogKeepsItsTurnsAndItsLastFix() {
        var rig = Rig(.track)
        rig.feed([0, 500, 1000, 400, 900].map { Reading(east: $0) }, after: 30)
        rig.send(.endOfInput)
        #expect(eastings(rig) == [0, 500, 1000, 400, 900])
    }

    @Test func filterZeroWritesEveryUsableEpochAndNeverPauses() {
        var rig = Rig(.track) {
            $0.distanceFilter = Metres(0)
            $0.trackAccuracy = Metres(50)
            $0.regions = [region("far", east: 5000, radius: 100)]
        }
        rig.feed(Reading(), times: 200)
        rig.feed([Reading(east: 5000), Reading(hdop: 11), Reading()])
        #expect(rig.positions.count == 202 && rig.events.isEmpty)
    }

    @Test(
        arguments: [
            ([Reading(hdop: 10), Reading(hdop: 10.1), Reading(sats: 3)], [1]),
            ([Reading(hdop: nil), Reading(hdop: 99), Reading(hdop: 0), Reading(hdop: nil, sats: 2)], [1, 2, 3]),
            ([Reading(), Reading(hdop: nil), Reading(hdop: 99)], [1, 2]),
            ([Reading(hdop: 20)] + Array(repeating: Reading(hdop: nil), count: 11), [12]),
        ] as [([Reading], [Double])])
    func usesOnlyFixesThatAreGoodEnough(readings: [Reading], expected: [Double]) {
        var rig = Rig(.track) { ($0.distanceFilter, $0.trackAccuracy) = (Metres(0), Metres(50)) }
        rig.feed(readings)
        #expect(rig.times(of: "position") == expected)
    }

    @Test(
        arguments: [(1, 1, false), (1, 4, false), (1, 5, true), (5, 1, false), (5, 2, true)] as [(Double, Int, Bool)])
    func losesTheSignalOnlyAfterAWhile(step: Double, missed: Int, isLost: Bool) {
        var rig = Rig(.track)
        rig.feed(Reading(), times: 3, after: step)
        for _ in 0..<missed { rig.feed(Epoch(satellitesHeard: 0), after: step) }
        rig.feed(Reading(), after: step)
        #expect(rig.events == (isLost ? ["lost", "found"] : []))
        #expect(rig.positions.count == 1 && rig.locator.status.phase == .tracking)
    }

    @Test func anUnpluggedReceiverIsLostOnceAndStillWanted() {
        var rig = Rig(.track)
        rig.feed(Reading())
        rig.send(.trouble(.noReceiver))
        rig.wait(until: 5000)
        #expect(
            rig.events == ["lost no-receiver"] && rig.locator.status.phase == .lost && rig.locator.status.wantsReceiver)
    }

    @Test(arguments: [(0, [60]), (4, [])] as [(Int, [Double])])
    func aColdStartIsNotALostSignal(heard: Int, lost: [Double]) {
        var rig = Rig(.track)
        #expect(rig.locator.status.phase == .searching && rig.locator.status.isTracking)
        rig.noFix(for: 200, heard: heard)
        #expect(rig.times(of: "lost") == lost)
    }

    @Test(
        arguments: [
            (.press, ["visit", "flush", "stopped"]), (.stop, ["visit", "flush", "stopped"]), (.shutDown, ["flush"]),
            (.endOfInput, ["visit", "flush"]),
        ] as [(Locator.Input, [String])], [Mode.track, .significant])
    func endsWhenTold(row: (event: Locator.Input, words: [String]), mode: Mode) {
        var rig = Rig(mode, trigger: .resume) { $0.autoPause = false }
        rig.feed(Reading(speed: 0), times: 700)
        rig.send(row.event)
        #expect(rig.reports.first == .tracking(.resume, mode))
        #expect(rig.events == row.words)
        #expect(rig.locator.status.phase == .idle && !rig.locator.status.wantsReceiver && rig.locator.deadline == nil)
    }

    @Test func aReloadChangesTheFilterAtOnceAndTheModeAtTheNextStart() {
        var rig = Rig(.track)
        rig.feed(Reading(speed: 6))
        rig.feed(Reading(east: 6, speed: 6))
        (rig.settings.mode, rig.settings.distanceFilter) = (.once, Metres(1))
        rig.locator.apply(rig.settings)
        rig.feed(Reading(east: 8, speed: 6))
        rig.send(.press)
        rig.send(.press)
        #expect(rig.words == ["tracking", "position", "position", "flush", "stopped", "searching button"])
    }

    @Test(
        arguments: [(100, 0, [11, 21]), (0, 12, [14, 26]), (1000, 12, [14, 26]), (0, 0, [])]
            as [(Double, Int, [Double])])
    func deferralFlushesAtItsFirstLimit(metres: Double, time: Int, flushes: [Double]) {
        var rig = Rig(.track) { ($0.deferDistance, $0.deferTime) = (Metres(metres), .seconds(time)) }
        rig.feed((0..<27).map { Reading(east: Double($0) * 10.5, speed: 10.5) })
        #expect(rig.times(of: "flush").prefix(1) == flushes.prefix(1))
        #expect(rig.times(of: "flush").count == flushes.count)
    }

    @Test func deferralHoldsABoundedNumberAndNeedsNoEpochToFlush() {
        var rig = Rig(.track) { ($0.distanceFilter, $0.deferTime) = (Metres(0), .seconds(9999)) }
        rig.feed(Reading(), times: 2100)
        #expect(rig.times(of: "flush") == [1000, 2000])
        rig.settings.deferTime = .zero
        rig.locator.apply(rig.settings)
        rig.wait(until: 2101)
        #expect(rig.times(of: "flush") == [1000, 2000, 2100])
    }

    @Test(arguments: 0..<12 as Range<UInt64>)
    func anyEventsInAnyOrderKeepItsPromises(seed: UInt64) {
        var random = SeededRandom(seed: seed)
        var rig = Rig(Mode.allCases[Int(seed % 3)], trigger: .boot) {
            $0.regions = [region("a", east: 0, radius: 50)]
            ($0.headingFilter, $0.deferTime, $0.interval) = (Degrees(5), .seconds(20), .seconds(30))
        }
        let events: [Locator.Input] = [.press, .start(.boot), .stop, .tick, .trouble(.busy), .shutDown, .endOfInput]
        for _ in 0..<1500 {
            if Int.random(in: 0..<40, using: &random) == 0 { rig.send(events.randomElement(using: &random)!) }
            let reading = Reading(
                east: [0, 3, 60, 200, 2e7].randomElement(using: &random)!,
                hdop: [nil, 0, 1, 4, 99, 1e300].randomElement(using: &random)!,
                sats: .random(in: 0...9, using: &random),
                speed: [nil, 0, 9, 1e300].randomElement(using: &random)!, course: .random(in: -9...999, using: &random),
                clock: [nil, nil, nil, 0, -1e11, 1e11].randomElement(using: &random)!)
            rig.feed(reading, after: [0, 0.1, 1, 1, 70].randomElement(using: &random)!)
        }
        let crossings = rig.words.filter { $0.hasSuffix(" a") }.map { $0 == "exit a" }
        #expect(zip(crossings, crossings.dropFirst()).allSatisfy { $0 != $1 })
        for run in rig.words.split(separator: "tracking") {
            let signal = run.filter { $0.hasPrefix("lost") || $0 == "found" }
            #expect(signal.enumerated().allSatisfy { ($1 == "found") == ($0 % 2 == 1) })
        }
    }
}
