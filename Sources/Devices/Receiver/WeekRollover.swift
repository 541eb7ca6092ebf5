import Geo

extension Epoch {
    /// GPS counts weeks in ten bits, so old firmware falls behind by whole multiples of 1024 weeks.
    private static let daysPerRollover: Int32 = 1024 * 7
    /// A date is corrected only if it lies before 1 January of the year of this release.
    private static let earliestDay: Int32 =
        (CalendarDate(year: Release.date.parts.year, month: 1, day: 1) ?? Release.date).daysSince1970

    /// Adds as many whole rollovers to the date as bring it up to `earliestDay`, and marks a fix whose date changed.
    func correctingWeekRollover() -> Epoch {
        var corrected = self
        corrected.time?.date = time?.date.map(Self.correct)
        corrected.fix?.time.date = fix?.time.date.map(Self.correct)
        if corrected.fix?.time != fix?.time { corrected.fix?.rollover = .corrected }
        return corrected
    }

    private static func correct(_ date: CalendarDate) -> CalendarDate {
        let rollovers = max(0, (earliestDay - date.daysSince1970 + daysPerRollover - 1) / daysPerRollover)
        return CalendarDate(daysSince1970: date.daysSince1970 + rollovers * daysPerRollover)
    }
}
