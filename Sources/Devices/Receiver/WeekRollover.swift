import Geo

extension Epoch {
    /// GPS counts weeks in ten bits, so old firmware falls behind by whole multiples of 1024 weeks.
    private static let daysPerRollover: Int32 = 1024 * 7
    /// 2026-01-01. No live fix is older than the year of this release.
    private static let earliestDay: Int32 = 20_454

    func correctingWeekRollover() -> Epoch {
        var corrected = self
        corrected.time?.date = time?.date.map(Self.correct)
        corrected.fix?.time.date = fix?.time.date.map(Self.correct)
        return corrected
    }

    private static func correct(_ date: CalendarDate) -> CalendarDate {
        let rollovers = max(0, (earliestDay - date.daysSince1970 + daysPerRollover - 1) / daysPerRollover)
        return CalendarDate(daysSince1970: date.daysSince1970 + rollovers * daysPerRollover)
    }
}
