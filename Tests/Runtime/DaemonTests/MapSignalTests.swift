import Geo
import PinfixControl
import PinfixLinux
import PinfixLocation
import Testing

@testable import PinfixDaemon

private func second(_ count: Int) -> Instant { .zero + .seconds(count) }

private let phases: [(phase: Locator.Phase, showsWork: Bool)] = [
    (.done(missedAccuracy: false), true), (.tracking, true), (.paused, true), (.searching, false), (.lost, false),
    (.failed(.noSignal(mostHeard: 0)), false),
]

@Test(arguments: phases)
func indexingShowsOnlyAfterANewPhaseHasBeenSeen(phase: Locator.Phase, showsWork: Bool) {
    var signal = MapSignal()
    _ = signal.hear(.working(progress: "At work."), at: .zero)
    signal.advance(to: second(1), phase: phase)
    signal.advance(to: second(10), phase: phase)
    #expect(!signal.showsWork && signal.deadline == second(11))
    signal.advance(to: second(11), phase: phase)
    #expect(signal.showsWork == showsWork && signal.progress == "At work.")
}

@Test func aPressIsAnsweredEvenIfThePhaseStays() {
    var signal = MapSignal()
    _ = signal.hear(.working(progress: "At work."), at: .zero)
    #expect(signal.showsWork)
    signal.notePress(at: second(1))
    #expect(!signal.showsWork)
}

@Test func anIndexerThatHasDiedLeavesTheLED() {
    var signal = MapSignal()
    _ = signal.hear(.working(progress: "At work."), at: .zero)
    signal.advance(to: second(59), phase: .idle)
    #expect(signal.showsWork)
    signal.advance(to: second(60), phase: .idle)
    #expect(!signal.showsWork && signal.progress == nil && signal.deadline == nil)
}

@Test func aFailureIsNewsOnceAndKeepsItsWordsAfterAPress() {
    var signal = MapSignal()
    #expect(signal.hear(.failed("Bad."), at: .zero) == "Bad." && signal.showsFailure)
    signal.notePress(at: .zero)
    #expect(signal.hear(.failed("Bad."), at: .zero) == nil)
    #expect(!signal.showsFailure && signal.failures == ["Bad."])
}
