import PinfixLocation
import Testing

@testable import PinfixHooks

private let place = "lat=47.00000000 lon=9.00000000"

@Suite struct AlarmTests {
    @Test func aSirenStaysOnUntilTheLastAlarmIsOver() {
        let bench = Bench()
        bench.send("alarm a", "alarm b", thenWait: 5)
        bench.send("cleared b", thenWait: 5)
        #expect(bench.runs == ["0 alarm a", "0 alarm b"])
        bench.send("silenced a")
        #expect(bench.runs.dropFirst(2) == ["10 cleared b", "10 silenced a"])
    }

    @Test func anEndThatWasHeldBackIsDroppedIfItsAlarmReturns() {
        let bench = Bench()
        bench.send("alarm a", "alarm b", "cleared b", "alarm b", "cleared a", thenWait: 5)
        bench.send("silenced b")
        #expect(bench.runs == ["0 alarm a", "0 alarm b", "0 alarm b", "5 cleared a", "5 silenced b"])
    }

    @Test func aHookThatSoundsInALoopIsRunAgainAndStopsPromptly() {
        let bench = Bench()
        bench.behaviour = { $0.name == .alarm ? nil : .success }
        bench.send("alarm a", thenWait: 35)
        #expect(bench.fault == .timedOut)
        bench.send("silenced a", thenWait: 600)
        #expect(bench.runs == ["0 alarm a", "11 alarm a", "22 alarm a", "33 alarm a", "36 silenced a"])
        #expect(bench.warnings.count == 1 && bench.fault == nil)
    }

    @Test func aLoopDoesNotSoundForEachOfSeveralAlarmsThatAreOver() {
        let bench = Bench()
        bench.behaviour = { $0.name == .alarm ? nil : .success }
        bench.send("alarm a", "alarm b", "alarm c", thenWait: 3)
        bench.send("silenced a", "silenced b", "silenced c", thenWait: 60)
        #expect(bench.runs == ["0 alarm a", "4 silenced a", "4 silenced b", "4 silenced c"])
    }

    @Test func aFailedAlarmIsRunAgainUntilItWorks() {
        let bench = Bench()
        bench.behaviour = { _ in .exited(status: 1) }
        bench.send("alarm a", thenWait: 50)
        #expect(bench.runs == [0, 1, 3, 7, 15, 30, 45].map { "\($0) alarm a" })
        bench.behaviour = { _ in .success }
        bench.wait(600)
        #expect(bench.runs.dropFirst(7) == ["60 alarm a"])
        #expect(bench.warnings.count == 1 && bench.fault == nil)
    }

    @Test func aHookThatFailsOnlyOnAlarmsIsStillFailingAfterTheSilence() {
        let bench = Bench()
        bench.behaviour = { $0.name == .alarm ? .exited(status: 1) : .success }
        bench.send("alarm a")
        bench.send("silenced a", "position \(place)", thenWait: 600)
        #expect(bench.runs == ["0 alarm a", "0 silenced a", "0 position"])
        #expect(bench.fault == .exited(status: 1))
    }

    @Test func aFailedEndIsRunAgainButNeverOverANewAlarm() {
        let bench = Bench()
        bench.behaviour = { $0.endsSound ? .exited(status: 1) : .success }
        bench.send("alarm a", "silenced a", thenWait: 4)
        bench.send("alarm b", thenWait: 600)
        #expect(bench.runs == ["0 alarm a", "0 silenced a", "1 silenced a", "3 silenced a", "4 alarm b"])
    }

    @Test func anAlarmCutsAHangingRunShortWhoseRecordIsNotLost() {
        let bench = Bench()
        bench.behaviour = { _ in nil }
        bench.send("position \(place)", "stopped", thenWait: 1)
        bench.behaviour = { _ in .success }
        bench.send("alarm a", thenWait: 60)
        #expect(bench.runs == ["0 position", "3 alarm a", "3 position", "3 stopped"])
        #expect(bench.warnings.isEmpty)
    }

    @Test func aReloadTellsANewHookOfTheAlarmAndAnOldOneOfItsEnd() {
        let bench = Bench(commands: ["old"])
        bench.send("alarm a", thenWait: 1)
        bench.apply(["new"])
        bench.wait(1)
        bench.send("cleared a", "stopped")
        #expect(bench.runs == ["0 alarm a", "1 alarm a", "2 cleared a", "2 cleared a", "2 stopped"])
    }
}

@Suite struct RetryTests {
    @Test func theWaitGrowsToAMinute() {
        let bench = Bench()
        bench.behaviour = { _ in .tryLater }
        bench.send("position \(place)", "stopped", thenWait: 200)
        #expect(bench.runs == [0, 1, 3, 7, 15, 31, 63, 123, 183].map { "\($0) position" })
        #expect(bench.warnings.count == 1 && bench.fault == .tryLater)
    }

    @Test func alarmsGoAheadInTheirOwnOrderAndAreNotLost() {
        let bench = Bench()
        bench.behaviour = { _ in .tryLater }
        bench.send("position \(place)", thenWait: 100)
        bench.send("alarm a", "stopped", "cleared a", thenWait: 100)
        let count = bench.runs.count
        bench.behaviour = { _ in .success }
        bench.wait(600)
        #expect(bench.runs.dropFirst(count) == ["205 alarm a", "205 cleared a", "205 position", "205 stopped"])
        #expect(bench.fault == nil)
    }

    @Test func aWaitingHookIsNotRobbedOfAnAlarmThatEndsDuringItsFirstTry() {
        let bench = Bench()
        bench.behaviour = { $0.name == .alarm ? nil : .tryLater }
        bench.send("position \(place)")
        bench.send("alarm a", "cleared a", thenWait: 9)
        #expect(bench.runs == ["0 position", "0 alarm a"])
    }

    @Test func aHookThatHasWaitedSkipsARecordOnlyByItsOwnStatus() {
        let bench = Bench()
        var endings: [HookEnding?] = [.tryLater, nil, .signalled(11), .exited(status: 65), .success]
        bench.behaviour = { _ in endings.removeFirst() }
        bench.send("position \(place)", "stopped", thenWait: 600)
        #expect(bench.runs == ["0 position", "1 position", "13 position", "17 position", "17 stopped"])
    }

    @Test func failingHooksDoNotRunEachOtherForEver() {
        let bench = Bench(commands: ["one", "two"])
        bench.behaviour = { [unowned bench] _ in .exited(status: Int32(bench.runs.count)) }
        bench.send("stopped", thenWait: 600)
        #expect(bench.runs == ["0 stopped", "0 stopped", "0 warning", "0 warning"])
        #expect(bench.warnings.count == 2)
    }

    @Test func successOnAnIgnoredEventDoesNotHideAFailure() {
        let bench = Bench()
        bench.behaviour = { $0.name == .position ? .exited(status: 1) : .success }
        for _ in 0..<5 { bench.send("position \(place)", "heading heading_deg=5") }
        #expect(bench.warnings.count == 1 && bench.fault == .exited(status: 1))
    }
}
