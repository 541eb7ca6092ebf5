import Foundation
import Geo
import PinfixLocation
import PinfixSimulator
import Testing

private func watched(east: Double = 0, radius: Double = 30) -> Region {
    var anchor = region("anchor", east: east, radius: radius)
    anchor.isWatched = true
    return anchor
}

/// A boat whose receiver has two fixes in three within 4 m, and now and then is wild for up to three.
private struct Boat {
    private var errors: (east: Traveller, north: Traveller)
    private var random: SeededRandom
    private var wild = (left: 0, metres: 0.0)

    /// The error takes `memory` seconds to change.
    init(seed: UInt64, memory: Double) {
        let kept = exp(-1 / memory)
        errors = (Traveller(wander: 2.7, memory: kept, seed: seed), Traveller(wander: 2.7, memory: kept, seed: ~seed))
        random = SeededRandom(seed: seed &+ 1_000_003)
    }

    mutating func reading(distance: Double, angle: Double) -> Reading {
        wild.left -= 1
        if random.next() % 600 == 0 { wild = (Int(random.next() % 3) + 1, Double(20 + random.next() % 300)) }
        let east = errors.east.stand(for: 1)[0].east + (wild.left > 0 ? wild.metres : 0)
        let north = errors.north.stand(for: 1)[0].east
        return Reading(east: distance * cos(angle) + east, north: distance * sin(angle) + north, hdop: 0.8, speed: 0.1)
    }
}

extension Rig {
    fileprivate static func watching(_ change: (inout LocatorSettings) -> Void = { _ in }) -> Rig {
        Rig(.track) {
            $0.regions = [watched()]
            change(&$0)
        }
    }

    fileprivate var watch: WatchState? { locator.status.watch }

    fileprivate var detail: WatchDetail? { locator.watchDetail(at: instant(now)) }
    fileprivate var lastAlarm: Alarm? {
        reports.reversed().lazy.compactMap { if case .alarm(.raised, let alarm) = $0 { alarm } else { nil } }.first
    }

    /// The boat lies 50 m out, and its alarm was silenced at 20 s.
    fileprivate static func silenced(_ change: (inout LocatorSettings) -> Void = { _ in }) -> Rig {
        var rig = Rig.watching(change)
        rig.feed(Reading(east: 50), times: 20)
        rig.send(.silence)
        return rig
    }

    /// As the service does it.
    fileprivate mutating func reload(_ regions: [Region]) {
        var new = settings
        new.regions = regions
        new.trackIfWatching()
        locator.apply(new)
        send(.keepWatch(.command))
    }
}

/// `PINFIX_BOATS=1000` tries that many drags and a tenth as many nights, and prints their results.
private let boats = ProcessInfo.processInfo.environment["PINFIX_BOATS"].flatMap { UInt64($0) }

@Suite struct WatchTests {
    @Test(arguments: [30.0, 120]) func aSlowDragIsReportedBefore40Metres(memory: Double) {
        // These two seeds have two bursts of wild fixes close together, which must not delay the alarm for minutes.
        let seeds = Set(1...(boats ?? 100)).union([303, 475])
        let distances = seeds.map { seed in
            var rig = Rig.watching { $0.warmUp = .seconds(60) }
            var boat = Boat(seed: seed, memory: memory)
            var distance = 15.0
            while distance < 100, rig.watch?.cause == nil {
                if rig.now > 20 { distance += 0.1 }
                rig.feed(boat.reading(distance: distance, angle: Double(seed)))
            }
            #expect(rig.events.suffix(3) == ["inside anchor", "exit anchor", "raised outside"], "seed \(seed)")
            return distance
        }.sorted()
        let late = distances.count { $0 >= 40 }
        guard boats == nil else {
            return print(memory, "s: median", distances[distances.count / 2], "farthest", distances.suffix(5), late)
        }
        // An error of 6 m towards the centre hides the drag from any rule, for as long as it lasts.
        #expect(late <= 5 && distances.allSatisfy { $0 < 48 })
    }

    @Test(arguments: [30.0, 120], boats == nil ? [22.0] : [22, 25])
    func aNightOfSwingingRaisesNothing(memory: Double, reach: Double) {
        let troubled = (1...(boats ?? 20) / 10).filter { seed in
            var rig = Rig.watching { $0.warmUp = .seconds(60) }
            var boat = Boat(seed: seed, memory: memory)
            for second in stride(from: 0.0, to: 8 * 3600, by: 1) {
                // It sheers from side to side, the chain lifts and sags, and the tide turns it round.
                let angle = 0.5 * sin(second / 40) + second / 7000
                rig.feed(boat.reading(distance: reach - 2 + 2 * sin(second / 90), angle: angle))
            }
            // A burst of wild fixes may end a visit.
            return rig.events.filter { $0 != "visit" } != ["inside anchor"]
        }
        if boats != nil { print(memory, "s, swinging to", reach, "m:", troubled.count, "nights with an alarm") }
        #expect(troubled.isEmpty || reach > 22)
    }

    @Test(
        arguments: [(32.9, 0.8, 60, false), (34, 0.8, 9, false), (34, 0.8, 10, true), (40, 2, 59, false)]
            + [(40, 2, 61, true), (36, 2, 200, false)] as [(Double, Double, Int, Bool)])
    func leavingTakesDistanceAndTime(east: Double, hdop: Double, seconds: Int, isAlarm: Bool) {
        var rig = Rig.watching()
        rig.feed(Reading(east: 28), times: 5)
        rig.feed(Reading(east: east, hdop: hdop), times: seconds)
        #expect(rig.watch == (isAlarm ? .alarm(.outside, isSilenced: false) : .on))
    }

    @Test func thePressSilencesAndOnlyTheReturnClears() {
        var rig = Rig.watching()
        rig.feed(Reading(east: 28), times: 5)
        rig.send(.press)
        rig.feed(Reading(east: 35), times: 15)
        rig.send(.press)
        rig.send(.press)
        rig.feed(Reading(east: 28), times: 29)
        #expect(rig.watch == .alarm(.outside, isSilenced: true))
        rig.feed(Reading(east: 28))
        #expect(rig.events.dropFirst(2) == ["raised outside", "silenced outside", "enter anchor", "cleared outside"])
        #expect(rig.watch == .on)
    }

    @Test func aSilencedAlarmReturnsAfterEachSnooze() {
        var rig = Rig.silenced()
        rig.feed(Reading(east: 50), times: 200)
        // A press while it is silent does not put the return off.
        rig.send(.press)
        #expect(rig.detail?.snoozeLeft == .seconds(100))
        rig.feed(Reading(east: 50), times: 110)
        #expect(rig.watch?.isSounding == true && rig.detail?.snoozeLeft == nil)
        rig.send(.press)
        rig.feed(Reading(east: 50), times: 1000)
        #expect(rig.times(of: "raised outside").dropFirst() == [320, 630])
    }

    @Test func aSnoozeEndsWithNoEpochToWakeTheWatch() {
        var rig = Rig.watching { $0.snooze = .seconds(45) }
        rig.wait(until: 130)
        rig.send(.silence)
        rig.wait(until: 1000)
        #expect(rig.times(of: "raised no-fix") == [120, 175])
    }

    @Test func aSilencedBoatThatLosesItsReceiverHasANewCause() {
        var rig = Rig.silenced()
        rig.wait(until: 60)
        #expect(rig.times(of: "raised no-fix") == [50] && rig.watch == .alarm(.noFix, isSilenced: false))
        #expect(rig.lastAlarm?.reading == nil)
        rig.send(.silence)
        rig.feed(Reading(east: 50), times: 15)
        #expect(rig.watch == .alarm(.outside, isSilenced: false) && !rig.events.contains { $0.hasPrefix("cleared") })
    }

    @Test func whileItSoundsBeingOutsideOutranksHavingNoFix() {
        var rig = Rig.watching()
        rig.feed(Reading(east: 50), times: 20)
        rig.wait(until: 60)
        rig.send(.silence)
        rig.wait(until: 100)
        #expect(rig.watch == .alarm(.outside, isSilenced: true))
    }

    @Test func aBoatThatLeavesWhileItsPoorSignalIsSilencedHasANewCause() {
        var rig = Rig.watching()
        rig.feed(Reading(), times: 5)
        rig.feed(Reading(hdop: 4), times: 40)
        rig.send(.silence)
        rig.feed((0..<80).map { Reading(east: Double($0), hdop: 4) })
        #expect(rig.words.contains("silenced no-fix") && rig.watch == .alarm(.outside, isSilenced: false))
    }

    @Test func aSilencedBoatThatDriftsMuchFurtherSoundsEarly() {
        var rig = Rig.silenced()
        var distances: [Double] = []
        for east in stride(from: 51.5, to: 500, by: 1.5) {
            rig.feed(Reading(east: east))
            guard rig.watch?.isSounding == true else { continue }
            distances.append(east)
            rig.send(.silence)
        }
        // First 100 m further, and then twice as far.
        #expect(distances.count == 2 && (150..<153).contains(distances[0]) && (300..<308).contains(distances[1]))
    }

    @Test(arguments: [Mode.once, .track]) func silenceStartsAndStopsNothing(mode: Mode) {
        var rig = Rig(mode)
        for _ in 0..<3 {
            let before = rig.words
            rig.send(.silence)
            #expect(rig.words == before)
            rig.feed(Reading(), times: 3)
        }
    }

    @Test func oneOfTwoWatchesClearingLeavesTheOtherSounding() {
        var wide = watched(radius: 60)
        wide.name = "wide"
        var rig = Rig.watching { $0.regions = [wide, watched()] }
        rig.feed(Reading(), times: 5)
        #expect(rig.detail?.region.name == "anchor", "it leaves the least room")
        rig.feed((0..<100).map { Reading(east: Double($0)) } + (0..<50).map { Reading(east: Double(100 - $0)) })
        rig.feed(Reading(east: 50), times: 40)
        #expect(rig.events.last == "cleared outside" && rig.watch?.isSounding == true)
        #expect(rig.detail?.region.name == "anchor")
    }

    @Test(arguments: [(0.8, 33), (2, 37), (2.8, 41)] as [(Double, Double)], [-0.5, 0.5])
    func theAlarmSoundsJustBeyondTheStatedLimit(signal: (hdop: Double, limit: Double), beyond: Double) throws {
        var rig = Rig.watching()
        rig.feed(Reading(north: -28, hdop: signal.hdop), times: 5)
        #expect(abs(try #require(rig.detail?.reading).limit.value - signal.limit) < 0.01)
        rig.feed(Reading(north: -(signal.limit + beyond), hdop: signal.hdop), times: beyond > 0 ? 61 : 600)
        #expect(rig.watch?.isSounding == (beyond > 0))
        let reading = try #require(beyond > 0 ? rig.lastAlarm?.reading : rig.detail?.reading)
        #expect(abs(reading.distance.value - signal.limit - beyond) < 0.01 && abs(reading.bearing.value - 180) < 0.01)
    }

    @Test func anOldDistanceIsNotGivenAsThePresentOne() {
        var rig = Rig.watching()
        rig.feed(Reading(east: 20), times: 5)
        while rig.locator.status.phase != .lost, rig.now < 20 {
            #expect(rig.detail?.reading != nil)
            rig.noFix(for: 1)
        }
        rig.noFix(for: 1)
        #expect(rig.detail?.region == watched() && rig.detail?.reading == nil)
    }

    @Test func aWatchThatBeginsOutsideRaisesTheAlarmWithNoExit() {
        var rig = Rig.watching()
        rig.feed(Reading(east: 500), times: 11)
        #expect(rig.events == ["raised outside"])
    }

    @Test(arguments: [nil, 4.0]) func noFixesOrPoorOnesAreAnAlarm(hdop: Double?) {
        var rig = Rig.watching()
        rig.feed(Reading(), times: 5)
        if let hdop { rig.feed(Reading(hdop: hdop), times: 60) } else { rig.wait(until: 65) }
        #expect(rig.times(of: "raised no-fix") == [35])
        rig.feed(Reading(), times: 5)
        #expect(rig.watch?.cause == .noFix)
        rig.feed(Reading(), times: 5)
        #expect(rig.watch == .on && rig.events.last == "cleared no-fix")
    }

    @Test func aReceiverThatNeverStartsIsAnAlarm() {
        var rig = Rig.watching()
        #expect(rig.watch == .waiting)
        rig.noFix(for: 200, heard: 2)
        #expect(rig.times(of: "raised no-fix") == [120])
    }

    @Test func aWatchEndsAPauseAndAllowsNoOther() {
        var rig = Rig(.track)
        rig.feed(Reading(), times: 200)
        rig.reload([watched()])
        let open = rig.secondsOpen
        rig.feed(Reading(), times: 600)
        #expect(rig.events == ["paused", "resumed", "inside anchor"] && rig.secondsOpen == open + 600)
    }

    @Test(arguments: [(Mode.once, false, false), (.significant, true, false), (.track, true, true)])
    func aWatchRunsInEveryModeAndGivesItBack(mode: Mode, isTracking: Bool, isOpen: Bool) {
        var rig = Rig(mode)
        rig.feed(Reading(), times: 3)
        rig.reload([watched()])
        rig.feed(Reading(), times: 3)
        #expect(rig.watch == .on && rig.locator.status.wantsReceiver)
        rig.reload([])
        rig.feed(Reading(), times: 3)
        #expect(rig.watch == nil)
        #expect(rig.locator.status.isTracking == isTracking && rig.locator.status.wantsReceiver == isOpen)
    }

    @Test func anchoringAnewEndsTheAlarmAndAnotherReloadDoesNot() {
        var rig = Rig.watching()
        rig.feed(Reading(east: 90), times: 15)
        rig.reload([region("bay", east: 9000, radius: 50), watched()])
        #expect(rig.watch?.cause == .outside)
        rig.reload([watched(east: 90)])
        rig.feed(Reading(east: 90))
        rig.send(.stop)
        #expect(rig.events == ["raised outside", "cleared outside", "inside anchor", "flush", "stopped"])
        #expect(rig.watch == .off)
    }

    @Test(arguments: [(0, ["raised outside"]), (5, [])] as [(Double, [String])])
    func anAlarmIsResumedOnlyForItsOwnCircle(east: Double, expected: [String]) {
        var rig = Rig.watching()
        rig.send(.keepWatch(.boot, resuming: [Alarm(.outside, region: watched(east: east))]))
        #expect(rig.events == expected)
    }
}
