import Geo
import PinfixLocation
import PinfixText
import Testing

private let rough = Reading(hdop: 4)
private let weak = Reading(hdop: 1, sats: 3)

@Suite struct SearchTests {
    @Test(
        arguments: [
            (Reading(hdop: 2), 10, true), (Reading(hdop: 2.01), 10.05, false), (Reading(sats: 4), 5, true),
            (Reading(sats: 3), 100, false), (Reading(sats: 1), 100, false), (Reading(hdop: 30, sats: 2), 150, false),
            (Reading(sats: 0), 5, true), (Reading(sats: nil), 5, true), (Reading(hdop: 98), 490, false),
            (Reading(hdop: nil), nil, false), (Reading(hdop: 0), nil, false), (Reading(hdop: 99), nil, false),
        ] as [(Reading, Double?, Bool)])
    func accuracyEndsIt(reading: Reading, accuracy: Double?, ends: Bool) {
        var rig = Rig()
        rig.feed(reading)
        #expect(rig.locator.latest?.accuracy.map { ($0.value * 100).rounded() / 100 } == accuracy)
        #expect(rig.events == (ends ? ["fix accurate"] : []))
        #expect(rig.locator.status.phase == (ends ? .done(missedAccuracy: false) : .searching))
    }

    @Test func accuracyFollowsTheSettings() {
        var rig = Rig { ($0.uere, $0.accuracy) = (Metres(3), Metres(3.3)) }
        rig.feed([Reading(hdop: 1.2), Reading(hdop: 1.1)])
        #expect(rig.times(of: "fix accurate") == [2])
    }

    @Test(arguments: [
        (rough, Reading(hdop: 3), true), (rough, rough, false), (rough, Reading(hdop: 5), false),
        (Reading(hdop: 90), Reading(hdop: nil), false), (Reading(hdop: nil), Reading(hdop: 90), true),
        (Reading(hdop: nil), Reading(hdop: 99), false), (weak, Reading(hdop: nil), true),
        (Reading(hdop: nil), weak, false), (weak, Reading(hdop: 20), true), (Reading(hdop: 30), weak, true),
        (Reading(hdop: nil, sats: 3), weak, true), (weak, weak, false),
    ])
    func keepsOnlyABetterFix(first: Reading, second: Reading, isKept: Bool) {
        var rig = Rig()
        rig.feed([first, second])
        #expect(rig.locator.latest?.fix.time == timestamp(isKept ? 2 : 1))
    }

    @Test(arguments: [
        (rough, Reading(east: 0.9, hdop: 4), 10.1, true), (rough, Reading(east: 1.1, hdop: 4), 11, false),
        (rough, rough, 10, false), (rough, Reading(hdop: 9), 11, true), (rough, Reading(hdop: 3), 11, false),
        (Reading(hdop: nil), Reading(hdop: nil), 11, true), (weak, weak, 11, false), (rough, weak, 11, false),
        (weak, Reading(hdop: 30), 11, false),
    ])
    func settles(first: Reading, second: Reading, later: Double, ends: Bool) {
        var rig = Rig()
        rig.feed(first)
        rig.feed(second, after: later)
        #expect(rig.events == (ends ? ["fix settled"] : []))
        if ends { #expect(rig.locator.latest?.fix.time == timestamp(1)) }
    }

    @Test(arguments: [(5.0, true), (5.1, false)])
    func ignoresAFixThatWaited(waited: Double, isTaken: Bool) {
        var rig = Rig()
        rig.feed(Reading(waited: waited), after: 20)
        #expect((rig.locator.latest != nil) == isTaken)
    }

    @Test func ignoresAFixFromBeforeItBegan() {
        var rig = Rig()
        rig.feed(Reading(waited: 2))
        #expect(rig.locator.latest == nil)
    }

    /// Each fix is better than the one before, so the best is the last that was let in.
    @Test(
        arguments: [
            ([10, 11], 1), ([10, 10], 0), ([10, 9], 0), ([10, 11, 15, 12], 2), ([10, 11, 9_999, 12], 3),
            ([10, 11, -9_999, 12], 3), ([9_999, 1, 2], 2), ([100, 101, 5, 6], 3), ([10, 11, 10, 11], 1),
            ([10, 9_999, 9], 1), ([599, 600], 1),
        ] as [([Double], Int)])
    func takesFixesInOrderOfTime(clocks: [Double], best: Int) {
        var rig = Rig()
        for (index, clock) in clocks.enumerated() { rig.feed(Reading(hdop: 20 - Double(index), clock: clock)) }
        #expect(rig.locator.latest?.fix.hdop == 20 - Double(best))
    }

    @Test func timesOutWithItsBestFix() throws {
        var rig = Rig()
        rig.feed((0..<100).map { Reading(east: Double($0) * 2, hdop: $0 == 7 ? 3 : 4, speed: 0) })
        let best = try #require(rig.locator.latest)
        #expect(best.fix.hdop == 3)
        #expect(rig.reports.last == .fix(best, reason: .timeout, took: .seconds(60)))
        #expect(rig.locator.status.phase == .done(missedAccuracy: true))
    }

    @Test func aLateEpochDoesNotBeatTheTimeout() {
        var locator = Locator(settings: LocatorSettings())
        var actions: [Locator.Action] = []
        locator.handle(.start(.command), at: .zero, actions: &actions)
        locator.handle(.tick, at: instant(59), actions: &actions)
        #expect(locator.status.phase == .searching)
        locator.handle(.epoch(Reading().epoch(at: 61), receivedAt: instant(61)), at: instant(61), actions: &actions)
        #expect(actions.map(\.word) == ["searching command", "failed no-data"])
    }

    @Test(arguments: [(0, 60), (1, 359), (nil, 359)] as [(Int?, Double)])
    func waitsOutAColdStartWhileSatellitesAreHeard(heard: Int?, end: Double) {
        var rig = Rig()
        rig.noFix(for: 400, heard: heard)
        #expect(rig.reports.last == .failed(.noSignal(mostHeard: heard), after: .seconds(end)))
    }

    @Test(arguments: [(weak, 359), (rough, 160), (Reading(hdop: nil), 160)] as [(Reading, Double)])
    func onlyAWeakFixKeepsTheColdStartGoing(reading: Reading, end: Double) {
        var rig = Rig()
        rig.noFix(for: 100, heard: 3)
        rig.feed(reading)
        rig.noFix(for: 400, heard: 3)
        #expect(rig.times(of: "fix timeout") == [end])
    }

    @Test(
        arguments: [
            (.press, true, "fix stopped"), (.stop, true, "fix stopped"), (.shutDown, true, "fix stopped"),
            (.endOfInput, true, "fix end-of-input"), (.press, false, "stopped"), (.stop, false, "stopped"),
            (.shutDown, false, "stopped"), (.endOfInput, false, "failed no-signal"),
        ] as [(Locator.Input, Bool, String)])
    func endsWhenTold(event: Locator.Input, hasFix: Bool, word: String) {
        var rig = Rig(trigger: .boot)
        if hasFix { rig.feed(rough) } else { rig.noFix(for: 1) }
        #expect(rig.locator.status.wantsReceiver)
        rig.send(event)
        #expect(rig.events == [word])
        #expect(!rig.locator.status.wantsReceiver && rig.locator.deadline == nil)
    }

    @Test(
        arguments: [
            ([], "no-data"), ([.permission], "permission"), ([.noReceiver, .busy], "busy"), ([.notNMEA], "not-nmea"),
            ([.noReceiver, nil], "no-position"), ([nil, .noData], "no-signal"), ([nil, .noReceiver], "no-receiver"),
        ] as [([ReceiverTrouble?], String)])
    func namesTheFailureOnlyAtTheTimeout(troubles: [ReceiverTrouble?], code: String) {
        var rig = Rig()
        for trouble in troubles { rig.send(.trouble(trouble)) }
        rig.wait(until: 1000)
        #expect(rig.events == ["failed \(code)"])
        #expect(rig.times(of: "failed \(code)") == [60])
    }

    @Test func remembersTheMostSatellitesHeard() {
        var rig = Rig()
        for heard in [1, 3, 0] { rig.noFix(for: 1, heard: heard) }
        rig.send(.endOfInput)
        #expect(rig.locator.status.phase == .failed(.noSignal(mostHeard: 3)))
    }

    @Test func aNewSearchForgetsTheLast() {
        var rig = Rig()
        rig.feed(Reading())
        rig.send(.press)
        #expect(rig.locator.latest == nil && rig.locator.attempt == 2)
        rig.wait(until: 100)
        #expect(rig.words == ["searching command", "fix accurate", "searching button", "failed no-data"])
        rig.send(.press)
        rig.feed(Reading(clock: -5))
        #expect(rig.words.last == "fix accurate")
    }

    @Test func startingTwiceChangesNothing() {
        var rig = Rig()
        rig.feed(rough)
        rig.send(.start(.command))
        #expect(rig.events.isEmpty && rig.locator.latest != nil && rig.locator.attempt == 1)
    }
}
