import Geo

/// Gives each epoch its date: the one that it states, or one carried on from its neighbours across midnight.
struct DateKeeper {
    struct Moment {
        var date: CalendarDate
        var time: Int32

        /// The date of the nearest moment with that time of day, and how far off it is in milliseconds.
        func nearest(_ other: Int32) -> (date: CalendarDate, distance: Int32) {
            let day: Int32 = 86_400_000
            let ahead = other &- time
            let days: Int32 = ahead < -day / 2 ? 1 : ahead > day / 2 ? -1 : 0
            return (CalendarDate(daysSince1970: date.daysSince1970 &+ days), abs(ahead &+ days &* day))
        }
    }

    /// Moments this close were read from one setting of the receiver's clock.
    private static var sameClock: Int32 { 60_000 }

    var latestZDA: Moment?
    private var previous: Moment?
    private var previousHadFix: Bool = false

    mutating func date(at time: Int32, rmc: CalendarDate?, zda: CalendarDate?, hasFix: Bool) -> CalendarDate? {
        guard let date = Self.stated(rmc: rmc, zda: zda) ?? carried(to: time) else { return nil }
        // A fix has vouched for the clock, and losing the sky does not unset it.
        previousHadFix = hasFix || (previousHadFix && previous?.nearest(time).date.daysSince1970 == date.daysSince1970)
        previous = Moment(date: date, time: time)
        return date
    }

    /// RMC wins, except that only ZDA knows the century.
    private static func stated(rmc: CalendarDate?, zda: CalendarDate?) -> CalendarDate? {
        guard let rmc, let zda else { return rmc ?? zda }
        let days = abs(rmc.daysSince1970 &- zda.daysSince1970)
        return days == 36_524 || days == 36_525 ? zda : rmc
    }

    private func carried(to time: Int32) -> CalendarDate? {
        if let near = latestZDA?.nearest(time), near.distance <= Self.sameClock { return near.date }
        // Before its first fix a receiver may think that it is 1980. That date ends when its clock is set.
        if let near = previous?.nearest(time), previousHadFix || near.distance <= Self.sameClock { return near.date }
        return nil
    }
}
