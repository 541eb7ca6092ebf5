import Geo
import PinfixLocation
import Testing

private let release = Int64(Release.date.daysSince1970) * 86_400_000

/// Each row is the receiver's time and the monotonic clock's in milliseconds. Returns which may set a clock.
private func verdicts(
    _ rows: [(Int, Int)], years: Int = 0, today: Int = 0, load: (Int) -> LineLoad = { _ in .carried },
    change: (inout Fix) -> Void = { _ in }
)
    -> [Bool]
{
    var check = TimeCheck()
    let system = CalendarDate(daysSince1970: Release.date.daysSince1970 + Int32(today * 365))
    return rows.map { stated, seen in
        let time = Timestamp(unixMilliseconds: release + Int64(stated + years * 365 * 86_400_000))
        var fix = Fix(coordinate: Coordinate(latitude: 47, longitude: 9)!, time: time)
        change(&fix)
        let epoch = Epoch(time: time, fix: stated == -1 ? nil : fix)
        return (try? check.time(of: epoch, began: .zero + .milliseconds(seen), load: load(seen), today: system)) != nil
    }
}

private let steady = (0..<4).map { ($0 * 1000, $0 * 1000) }

@Test func aTimeIsUsedAfterFourFixesAndThreeSeconds() {
    #expect(verdicts(steady) == [false, false, false, true])
    #expect(verdicts((0..<31).map { ($0 * 100, $0 * 100) }).firstIndex(of: true) == 29)
    #expect(verdicts((0..<5).map { ($0 * 5000, $0 * 5000) }).firstIndex(of: true) == 3)
}

@Test(arguments: [(4000, 4251), (5000, 4000), (3000, 3100), (-1, 4000)])
func aLateBurstAJumpARepeatOrALostFixBeginsTheProofAgain(stated: Int, seen: Int) {
    #expect(verdicts(steady + [(stated, seen), (5000, 5000)]).suffix(3) == [true, false, false])
}

@Test func aCrystalThatDriftsIsFollowedAndABacklogIsNot() {
    #expect(!verdicts((0..<10_000).map { ($0 * 1000, $0 * 1000 + $0 / 2) }).dropFirst(3).contains(false))
    #expect(!verdicts((0..<100).map { ($0 * 1000, $0 * 900) }).contains(true))
}

@Test(arguments: [
    (-1, 0, false, false), (14, 0, false, true), (15, 0, false, false), (4, -40, true, true), (5, 0, true, false),
    (12, 10, true, true),
])
func aDateMustBeNearTheReleaseOrTheSystems(years: Int, today: Int, isCorrected: Bool, isUsed: Bool) {
    #expect(
        verdicts(steady, years: years, today: today, change: { $0.rollover = isCorrected ? .corrected : nil }).last
            == isUsed)
}

@Test func unknownLeapSecondsKeepTheTimeBack() {
    #expect(!verdicts(steady, change: { $0.isTimeUncertain = true }).contains(true))
}

@Test func aLineThatIsOrMayBeSaturatedGivesNoTime() {
    let rows = (0..<9).map { ($0 * 1000, $0 * 1000) }
    #expect(verdicts(rows, load: { $0 < 5000 ? .unknown : .carried }).firstIndex(of: true) == 5)
    #expect(verdicts(rows, load: { $0 < 5000 ? .saturated : .carried }).firstIndex(of: true) == 8)
}
