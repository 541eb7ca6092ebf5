import Geo
import Testing

@testable import NMEA
@testable import PinfixReceiver

private func at(_ milliseconds: Int) -> Instant { Instant(sinceStart: .milliseconds(milliseconds)) }

/// What one read finds, at a time in milliseconds since the port was opened.
struct Read: Sendable {
    var time: Int
    var bytes = 0
    var sentences = 0
    var bad = 0
    var unchecked = 0
    var ubx = 0
    var navigation = 0
    var isInSentence = false
}

private func play(
    _ reads: [Read], baud: Int? = 9600, isLenient: Bool = false, standby: Standby = .none
) -> (state: PortState, last: PortState.Actions) {
    var settings = ReceiverSettings()
    (settings.baud, settings.acceptsMissingChecksums) = (baud, isLenient)
    settings.standby = standby
    var state = PortState(settings: settings, likelyBaud: nil, isPaced: true, at: at(0))
    var counts = EpochDecoder.Counts()
    var last = PortState.Actions()
    for read in reads {
        counts.bytes += read.bytes
        counts.sentences += read.sentences
        counts.badChecksums += read.bad
        counts.missingChecksums += read.unchecked
        counts.ubxFrames += read.ubx
        counts.ubxMessages += read.navigation
        last = state.didRead(counts, isInSentence: read.isInSentence, at: at(read.time))
    }
    return (state, last)
}

private let burst = Read(time: 1000, bytes: 400, sentences: 6)

private let plans: [([Read], Int, Bool, PortState.Plan)] = [
    ([], 1999, false, .wait), ([], 2000, false, .read), ([], 1, true, .read), ([burst], 1079, false, .wait),
    ([burst], 1080, false, .read), ([burst], 6000, false, .read),
    ([burst], 6001, false, .discardThenRead(lastRead: at(1000))),
]

@Test(arguments: plans)
func aPortIsReadWhenReadyOrDueAndOldBytesAreDiscarded(reads: [Read], now: Int, isReadable: Bool, plan: PortState.Plan) {
    #expect(play(reads).state.plan(at: at(now), isReadable: isReadable) == plan)
}

private let endings: [(Read, PortState.Actions)] = [
    (Read(time: 1175, bytes: 1), PortState.Actions()), (Read(time: 1174), PortState.Actions()),
    (Read(time: 1175), PortState.Actions(endsBurst: true)),
    (Read(time: 2999), PortState.Actions(endsBurst: true)),
    (Read(time: 3000), PortState.Actions(endsBurst: true, finishesEpochFrom: at(1000))),
]

@Test(arguments: endings) func silenceEndsABurst(read: Read, actions: PortState.Actions) {
    let (state, last) = play([burst, read])
    #expect(last == actions && state.isQuiet == actions.endsBurst)
}

private let diagnoses: [([Read], Diagnosis?)] = [
    ([], .silent("p")), ([Read(time: 1, bytes: 8)], .silent("p")), ([Read(time: 1, bytes: 9)], .noise("p", baud: 9600)),
    ([Read(time: 1, bytes: 200, bad: 2)], .noise("p", baud: 9600)),
    ([Read(time: 1, bytes: 200, bad: 3)], .badChecksums("p")),
    ([Read(time: 1, bytes: 200, ubx: 1)], .binary("p")), ([Read(time: 1, bytes: 200, unchecked: 1)], .noChecksums("p")),
    ([burst, Read(time: 6000)], nil), ([burst, Read(time: 6001)], .silent("p")),
    ([Read(time: 1, bytes: 200, ubx: 1, navigation: 1)], nil),
    ([Read(time: 1, bytes: 200, unchecked: 1, ubx: 1, navigation: 1)], nil),
    ([Read(time: 1, bytes: 200, ubx: 1, navigation: 1), Read(time: 5002)], .silent("p")),
    // What came before the last sentence explains nothing.
    ([Read(time: 1, bytes: 200, bad: 3, ubx: 1), burst, Read(time: 6001)], .silent("p")),
]

@Test(arguments: diagnoses) func whatIsHeardExplainsTheLackOfNMEA(reads: [Read], diagnosis: Diagnosis?) {
    #expect(play(reads).state.diagnosis(of: "p") == diagnosis)
}

@Test func missingChecksumsAreNoFaultWhereTheyAreAccepted() {
    #expect(
        play([Read(time: 1, bytes: 200, sentences: 1, unchecked: 3)], isLenient: true).state.diagnosis(of: "p") == nil)
}

private let noise = Read(time: 100, bytes: 50)

private let speeds: [([Read], Int?)] = [
    ([Read(time: 2499)], nil), ([Read(time: 2500)], 38400), ([noise, Read(time: 1399)], nil),
    ([noise, Read(time: 1400)], 38400),
    ([Read(time: 100, bytes: 50, ubx: 1), Read(time: 3000)], nil),
    ([Read(time: 100, bytes: 50, unchecked: 3), Read(time: 3000)], nil),
    ([Read(time: 100, bytes: 50, unchecked: 2), Read(time: 3000)], 38400),
    // A quiet receiver keeps its speed, and one that comes back as noise loses it.
    ([burst, Read(time: 60_000), Read(time: 70_000)], nil),
    ([burst, Read(time: 6000, bytes: 50), Read(time: 9000)], nil),
    ([burst, Read(time: 6001, bytes: 50), Read(time: 9000)], 38400),
]

@Test(arguments: speeds) func aSpeedIsLeftOnlyWhenItGivesNoSense(reads: [Read], newBaud: Int?) {
    #expect(play(reads, baud: nil).last.newBaud == newBaud)
}

private let wakings: [([Read], Int?, Bool)] = [
    ([Read(time: 3999)], 9600, false), ([Read(time: 4000)], 9600, true),
    ([Read(time: 4000), Read(time: 7999)], 9600, false), ([Read(time: 4000), Read(time: 8000)], 9600, true),
    ([burst, Read(time: 4999)], 9600, false), ([burst, Read(time: 5000)], 9600, true),
    ([Read(time: 4000, bytes: 50)], 9600, false), ([Read(time: 2499)], nil, false), ([Read(time: 2500)], nil, true),
]

@Test(arguments: wakings) func theWakeCommandIsRepeatedWhileThePortIsSilent(reads: [Read], baud: Int?, wakes: Bool) {
    #expect(play(reads, baud: baud, standby: .mtk).last.wakes == wakes)
    #expect(!play(reads, baud: baud).last.wakes)
}

/// Each turn is long enough for one speed.
private func turns(_ count: Int, bytes: Int = 50, after first: [Read] = []) -> [Read] {
    first + (0..<count).flatMap { [Read(time: 10 + $0 * 3000, bytes: bytes), Read(time: 2900 + $0 * 3000)] }
}

private let strangers: [([Read], Int?, Bool)] = [
    (turns(15), nil, false), (turns(16), nil, true), (turns(99, bytes: 0), nil, false),
    (turns(99, bytes: 8), nil, false), (turns(99), 9600, false),
    (turns(99, after: [Read(time: 1, bytes: 50, sentences: 1)]), nil, false),
    (turns(99, after: [Read(time: 1, bytes: 50, ubx: 1)]), nil, false),
    (turns(99, after: [Read(time: 1, bytes: 50, bad: 3)]), nil, false),
    (turns(99, after: [Read(time: 1, bytes: 50, unchecked: 3)]), nil, false),
]

@Test(arguments: strangers.indices) func onlyNoiseTwiceAtEverySpeedShowsThatItIsNoReceiver(row: Int) {
    let (reads, baud, expected) = strangers[row]
    #expect(play(reads, baud: baud).state.isNoReceiver == expected)
}

private func epoch(_ second: Int32, hasDate: Bool, satellites: Int?) -> Epoch {
    let time = Timestamp(date: hasDate ? CalendarDate(daysSince1970: 20_812) : nil, millisecondOfDay: second * 1000)
    var fix = Fix(coordinate: Coordinate(latitude: 47, longitude: 9)!, time: time)
    fix.satellitesUsed = satellites
    return Epoch(time: time, fix: fix)
}

private let whole = epoch(2, hasDate: true, satellites: 8)

private let openings: [(Int, Epoch, [Epoch])] = [
    (49, epoch(1, hasDate: false, satellites: 8), [epoch(1, hasDate: true, satellites: 8), whole]),
    (49, epoch(1, hasDate: true, satellites: nil), [whole]),
    (50, epoch(1, hasDate: true, satellites: nil), [epoch(1, hasDate: true, satellites: nil), whole]),
]

@Test(arguments: openings) func anEpochThatTheOpeningCutIsMendedOrDropped(firstByte: Int, cut: Epoch, expected: [Epoch])
{
    var (first, passed) = (FirstEpoch(openedAt: at(0)), [Epoch]())
    first.heard(UInt8(ascii: "$"), at: at(firstByte))
    for epoch in [cut, whole] { first.take(epoch, arrival: at(100)) { epoch, _ in passed.append(epoch) } }
    #expect(passed == expected)
}
