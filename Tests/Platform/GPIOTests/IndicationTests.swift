import Geo
import Testing

@testable import PinfixGPIO

func at(_ milliseconds: Int) -> Instant { Instant(sinceStart: .seconds(100) + .milliseconds(milliseconds)) }

private let patterns: [(Indication, startsOn: Bool, changes: [Int])] = [
    (.searching, true, [500, 1000, 1500, 2000]),
    (.tracking, true, [100, 5000, 5100, 10000]),
    (.alarm, true, [125, 250, 375, 500]),
    (.copying, true, (1...19).map { $0 * 50 } + [2000, 2050]),
    (.indexing, true, [900, 1000, 1900, 2000]),
    (.safeToPull, true, [2000, 4000, 6000]),
    (.error(code: .copy), true, [150, 400, 550, 800, 950, 1200, 1350, 1600, 1750, 2000, 2150, 4000]),
    (.done(missedAccuracy: false), true, [4000, 4150, 9000, 9150]),
    (.done(missedAccuracy: true), true, [4000, 4150, 4400, 4550, 9000]),
    (.error(code: .receiver), true, [150, 400, 550, 2400, 2550]),
    (.error(code: .noSignal), true, [150, 400, 550, 800, 950, 2800]),
    (.error(code: .journal), true, [150, 400, 550, 800, 950, 1200, 1350, 3200]),
    (.error(code: .settings), true, [150, 400, 550, 800, 950, 1200, 1350, 1600, 1750, 3600]),
]

@Test(arguments: patterns)
func everyWakeUpIsAChangeOfLevel(indication: Indication, startsOn: Bool, changes: [Int]) {
    var now = at(0)
    var isOn = startsOn
    for change in changes {
        #expect(indication.light(at: now, since: at(0)) == Light(isOn: isOn, until: at(change)))
        #expect(indication.light(at: at(change - 1), since: at(0)).isOn == isOn)
        now = at(change)
        isOn.toggle()
    }
}

@Test func idleIsDarkAndNeverWakes() {
    #expect(Indication.idle.light(at: at(7), since: at(0)) == Light(isOn: false, until: nil))
}

@Test func aRhythmDoesNotDriftInAYear() {
    let year = 365 * 86_400_000
    #expect(Indication.searching.light(at: at(year + 600), since: at(0)) == Light(isOn: false, until: at(year + 1000)))
}
