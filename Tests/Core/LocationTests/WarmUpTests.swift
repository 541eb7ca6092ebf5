import Geo
import PinfixLocation
import Testing

private func warm(_ mode: Mode = .once, _ change: (inout LocatorSettings) -> Void = { _ in }) -> Rig {
    Rig(mode) {
        $0.warmUp = .seconds(60)
        change(&$0)
    }
}

/// A receiver whose position creeps 2 m a second towards the truth, with no speed to show for it.
private func drift(for seconds: Int) -> [Reading] {
    (0..<seconds).map { Reading(east: Double(seconds - $0) * 2, speed: 0) }
}

private let still = Reading(speed: 0)

extension Rig {
    fileprivate var fix: (position: Position, reason: EndReason, took: Double)? {
        guard case .fix(let position, let reason, let took)? = reports.last else { return nil }
        return (position, reason, took.inSeconds)
    }
}

@Suite struct WarmUpTests {
    @Test func aRunningReceiverNeedsThreeSteadySeconds() throws {
        var rig = warm()
        rig.feed(still, times: 10)
        let fix = try #require(rig.fix)
        #expect((fix.reason, fix.took) == (.accurate, 4))
        #expect(fix.position.accuracy == Metres(6.5))
    }

    @Test(arguments: [(0, 22.0), (15, 27), (30, 42)])
    func aStartWaitsUntilItIsSteady(driftSeconds: Int, took: Double) throws {
        var rig = warm()
        rig.noFix(for: 1)
        rig.feed(drift(for: driftSeconds))
        rig.feed(still, times: 60)
        let fix = try #require(rig.fix)
        #expect((fix.reason, fix.took) == (.accurate, took))
        #expect(fix.position.fix.coordinate == place(east: 0))
    }

    @Test(arguments: [Mode.once, .track]) func aBriefFirstFixDoesNotUseUpTheWait(mode: Mode) {
        var rig = warm(mode)
        rig.noFix(for: 1)
        rig.feed(Reading(east: 100), times: 2)
        rig.noFix(for: 60, heard: 3)
        rig.feed(drift(for: 30))
        rig.feed(still, times: 30)
        #expect((rig.positions + [rig.fix?.position].compactMap { $0 }).map(\.fix.coordinate) == [place(east: 0)])
    }

    @Test func withNoStatedSpeedTheDriftOfAStartIsNoMovement() {
        var rig = warm()
        rig.noFix(for: 1)
        rig.feed((0..<60).map { Reading(east: Double(max(30 - $0, 0)) * 2) })
        #expect(rig.fix?.position.fix.coordinate == place(east: 0))
    }

    @Test func aBoatThatDriftsIsSteady() {
        var rig = warm()
        rig.feed((0..<60).map { Reading(east: Double($0) * 0.45, hdop: 0.8, speed: 0.45) })
        #expect(rig.fix?.took == 4)
    }

    @Test func aReceiverThatFreezesDuringTheWaitGivesNoFix() {
        var rig = warm()
        rig.feed(still, times: 2)
        rig.send(.trouble(.frozen))
        rig.wait(until: 100)
        #expect(rig.locator.status.phase == .failed(.receiver(.frozen)))
    }

    @Test func aWeakFixShowsAStartToo() {
        var rig = warm()
        rig.feed(Reading(sats: 3))
        rig.feed(still, times: 60)
        #expect(rig.fix?.took == 22)
    }

    @Test(arguments: [(119.0, 21.0), (121, 4)])
    func aRecentPowerUpMakesAStart(ago: Double, took: Double) {
        var rig = warm()
        rig.send(.poweredUp(instant(-ago)))
        rig.feed(still, times: 60)
        #expect(rig.fix?.took == took)
    }

    @Test func oneStartIsWaitedOutOnce() {
        var rig = warm()
        for took in [21.0, 4] {
            rig.send(.start(.button))
            rig.send(.poweredUp(.zero))
            rig.feed(still, times: 30)
            #expect(rig.fix?.took == took)
        }
    }

    @Test func stillnessWithFewSatellitesProvesNothing() {
        var rig = warm()
        rig.noFix(for: 1)
        rig.feed(Reading(sats: 7, speed: 0), times: 90)
        #expect(rig.fix?.took == 62)
    }

    @Test func theLimitEndsTheWaitWithTheLatestFixAndAnAccuracyToMatch() throws {
        var rig = warm { $0.timeout = .seconds(5) }
        rig.noFix(for: 1)
        rig.feed(Reading(east: 500, hdop: 0.5))
        rig.feed(drift(for: 100))
        let fix = try #require(rig.fix)
        #expect((fix.reason, fix.took) == (.timeout, 64))
        #expect(fix.position.fix.coordinate.distance(to: origin) < Metres(90))
        #expect(try #require(fix.position.accuracy) > Metres(15))
    }

    @Test func noSearchOutlastsColdStartAndTimeout() {
        var rig = warm { ($0.timeout, $0.coldStart) = (.seconds(5), .seconds(10)) }
        rig.noFix(for: 1)
        rig.feed(drift(for: 100))
        #expect(rig.fix?.took == 15)
    }

    @Test func aPressEndsTheWaitWithAnAccuracyToMatch() throws {
        var rig = warm()
        rig.noFix(for: 1)
        rig.feed(still)
        #expect(rig.locator.status.phase == .searching)
        #expect(rig.locator.warmUpEnd == instant(62))
        rig.send(.press)
        #expect(rig.fix?.reason == .stopped)
        #expect(try #require(rig.fix?.position.accuracy) > Metres(20))
        #expect(rig.locator.warmUpEnd == nil)
    }

    @Test(arguments: [0, 60]) func aMovingReceiverIsGivenItsLatestPlace(warmUp: Int) {
        var rig = warm { ($0.warmUp, $0.accuracy, $0.timeout) = (.seconds(warmUp), Metres(1), .seconds(10)) }
        rig.feed((0..<20).map { Reading(east: Double($0) * 10, hdop: $0 == 0 ? 0.6 : 1, speed: 10) })
        #expect(rig.fix?.position.fix.coordinate == place(east: 90))
    }

    @Test func aMovingStartIsNotWaitedOut() {
        var rig = warm()
        rig.noFix(for: 1)
        rig.feed((0..<60).map { Reading(east: Double($0) * 10, speed: 10) })
        #expect(rig.fix?.took == 9)
    }

    @Test func aTrackDrawsNothingFromTheDriftOfAStart() {
        var rig = warm(.track)
        rig.noFix(for: 1)
        rig.feed(drift(for: 30))
        #expect(rig.locator.status.phase == .searching)
        rig.feed(still, times: 30)
        #expect(rig.positions.map(\.fix.coordinate) == [place(east: 0)])
    }

    @Test func aTrackOfARunningReceiverBeginsWithItsSecondFix() {
        var rig = warm(.track)
        rig.feed(still, times: 2)
        #expect(rig.positions.count == 1)
    }

    @Test(arguments: [true, false]) func aTrackKeepsTheFixInHandOnlyIfItIsStopped(isStopped: Bool) {
        var rig = warm(.track)
        rig.noFix(for: 1)
        rig.feed(still, times: 5)
        if isStopped { rig.send(.stop) } else { rig.wait(until: 100) }
        #expect(rig.positions.count == (isStopped ? 1 : 0))
        #expect(rig.events.last?.hasPrefix(isStopped ? "stopped" : "lost") == true)
    }

    @Test func aRequestForAFixWakesATrackButStartsNone() {
        var rig = Rig(.significant)
        rig.feed(still)
        rig.send(.locate)
        #expect(rig.locator.status.wantsReceiver)
        rig.send(.stop)
        rig.send(.locate)
        #expect(rig.locator.latest == nil)
        rig.feed(still)
        #expect(rig.fix?.reason == .accurate)
    }
}
