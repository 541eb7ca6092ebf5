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

    /// As the service does it.
    fileprivate mutating func reload(_ regions: [Region]) {
        var new = settings
        new.regions = regions
        new.trackIfWatching()
        locator.apply(new)
        send(.keepWatch(.command))
    }
}

/// `PINFIX_BOATS=1000` tries that many drags and a tenth as many nights, and prints the figures of docs/regions.md.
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
