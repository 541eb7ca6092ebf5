import Foundation
import Geo
import Testing

@Test func datesAgreeWithTheCLibrary() {
    for days in stride(from: -719_162, through: 2_932_896, by: 997).map(Int32.init) + Array(10_900...11_400) {
        var seconds = time_t(days) * 86_400
        var parts = tm()
        gmtime_r(&seconds, &parts)
        let expected = (year: Int(parts.tm_year) + 1900, month: Int(parts.tm_mon) + 1, day: Int(parts.tm_mday))
        #expect(CalendarDate(daysSince1970: days).parts == expected)
        #expect(CalendarDate(year: expected.year, month: expected.month, day: expected.day)?.daysSince1970 == days)
    }
}

@Test(arguments: [
    [2026, 2, 29], [2100, 2, 29], [2000, 2, 30], [2026, 4, 31], [2026, 9, 31], [2026, 13, 1], [2026, 0, 1],
    [2026, 1, 0], [0, 1, 1], [10_000, 1, 1], [.max, .max, .max],
])
func daysThatNeverWereAreRefused(parts: [Int]) {
    #expect(CalendarDate(year: parts[0], month: parts[1], day: parts[2]) == nil)
}

@Test(arguments: [0, -1, 86_399_999, 86_400_000, 1_780_315_200_123] as [Int64])
func unixTimeRoundTrips(milliseconds: Int64) {
    let moment = Timestamp(unixMilliseconds: milliseconds)
    #expect(moment.unixMilliseconds == milliseconds)
    #expect((0..<86_400_000).contains(moment.millisecondOfDay))
}

@Test func withNoDateTimeTakesTheShorterWayRoundMidnight() {
    let before = Timestamp(date: nil, millisecondOfDay: 86_399_000)
    let after = Timestamp(date: nil, millisecondOfDay: 1000)
    #expect(after.elapsed(since: before) == .seconds(2))
    #expect(before.elapsed(since: after) == .seconds(-2))
    #expect(before.advanced(by: .seconds(2)) == after)
}

@Test func withDatesTimeSpansDays() {
    let start = Timestamp(unixMilliseconds: 1000)
    #expect(start.advanced(by: .seconds(200_000)).elapsed(since: start) == .seconds(200_000))
}

@Test(arguments: [true, false]) func aLeapSecondLengthensItsDay(hasDate: Bool) {
    let moments = [(0, 86_399_500), (0, 86_400_500), (1, 500)].map { day, millisecond in
        Timestamp(date: hasDate ? CalendarDate(daysSince1970: Int32(day)) : nil, millisecondOfDay: Int32(millisecond))
    }
    for (earlier, later) in zip(moments, moments.dropFirst()) {
        #expect(later.elapsed(since: earlier) == .seconds(1) && earlier.elapsed(since: later) == .seconds(-1))
    }
}
