import Geo
import PinfixUBX
import Testing

private func time(_ year: Int, _ month: Int, _ day: Int, _ milliseconds: Int32) -> Timestamp {
    Timestamp(date: CalendarDate(year: year, month: month, day: day), millisecondOfDay: milliseconds)
}

private func sol(week: Int, _ timeOfWeek: Int) -> Payload { sol().with(0, timeOfWeek, size: 4).with(8, week, size: 2) }

private let atNoon = time(2026, 6, 1, 43_200_000)

private let times: [([Payload], Timestamp, isUncertain: Bool)] = [
    ([pvt().with(16, -400_000, size: 4)], atNoon, false),
    ([pvt().with(16, 199_900_000, size: 4)], time(2026, 6, 1, 43_200_200), false),
    ([pvt().with(8, 0).with(16, -1_000_000, size: 4)], time(2026, 5, 31, 86_399_999), false),
    ([pvt().with(8, 23, 59, 59).with(16, 999_900_000, size: 4)], time(2026, 6, 2, 0), false),
    ([pvt().with(8, 23, 59, 60).with(16, 500_000_000, size: 4)], time(2026, 6, 1, 86_400_500), false),
    ([pvt().with(11, 3)], atNoon, true), ([pvt(), timeGPS().with(11, 3)], atNoon, true),
    ([pvt(), timeUTC().with(19, 3)], atNoon, true), ([pvt().with(11, 4), timeGPS()], atNoon, false),
    ([pvt().with(11, 6)], Timestamp(date: nil, millisecondOfDay: 43_200_000), false),
    ([sol(), timeGPS()], atNoon, false), ([sol(), timeGPS().with(10, 19)], time(2026, 6, 1, 43_199_000), false),
    ([sol().with(4, -600_000, size: 4)], time(2026, 6, 1, 43_199_999), true),
    // The firmware's own count is as old as the firmware.
    ([sol(), timeGPS().with(10, 15, 3)], atNoon, true), ([sol(week: 1459, 14_000)], time(2007, 12, 23, 0), true),
    ([sol(week: 1930, 16_000)], time(2016, 12, 31, 86_399_000), true),
    ([sol(week: 1930, 17_000)], time(2016, 12, 31, 86_400_000), true),
    ([sol(week: 1930, 18_000)], time(2017, 1, 1, 0), true),
    ([posllh(), status()], Timestamp(date: nil, millisecondOfDay: 43_200_000), true),
    ([posllh(), status(), timeUTC().with(18, 3, 3)], atNoon, true),
    // What an earlier epoch stated is carried on, but not across hours.
    ([timeUTC(), posllh(1), status(1)], time(2026, 6, 1, 43_201_000), false),
    ([timeGPS(-1), sol()], atNoon, false), ([timeGPS(-3601), sol()], atNoon, true),
    ([timeGPS(-1).with(11, 3), pvt()], atNoon, true),
]

@Test(arguments: times) func eachWayOfStatingTheTimeGivesUTC(messages: [Payload], time: Timestamp, isUncertain: Bool) {
    let fixes = Listener(messages).fixes
    #expect(fixes.map(\.time) == [time] && fixes.map(\.isTimeUncertain) == [isUncertain])
}

@Test func theWeekGoesOnWhenTheTimeOfWeekWraps() {
    let epoch = { (timeOfWeek: Int) in [posllh(), status()].map { $0.with(0, timeOfWeek, size: 4) } }
    let heard = Listener([timeGPS().with(0, 604_799_000, size: 4)] + epoch(604_799_000) + epoch(0) + epoch(18_000))
    #expect(
        heard.fixes.map(\.time) == [time(2026, 6, 6, 86_381_000), time(2026, 6, 6, 86_382_000), time(2026, 6, 7, 0)])
}
