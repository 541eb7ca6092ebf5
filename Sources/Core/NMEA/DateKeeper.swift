import Geo

/// Gives each epoch its date. An epoch that states none gets the date of a recent ZDA or of the previous epoch, moved
/// on at midnight.
struct DateKeeper {
    struct Moment {
        var date: CalendarDate
        var time: Int32

        /// The date on which the time of day `other` is nearest to this moment, and that distance in milliseconds.
        func nearest(_ other: Int32) -> (date: CalendarDate, distance: Int32) {
            let lead = TimeOfDay.lead(of: other, over: time)
            // The lead differs from the plain difference only if midnight lies between the two times.
            let difference = other &- time
            var day = date.daysSince1970
            if lead > difference { day &+= 1 }
            if lead < difference { day &-= 1 }
            return (CalendarDate(daysSince1970: day), abs(lead))
        }
    }

    /// If two times are within this many milliseconds, the receiver's clock was not set between them.
    private static var sameClock: Int32 { 60_000 }
    /// A century has this many days, or one more.
    private static var daysPerCentury: Int32 { 36_524 }

    var latestZDA: Moment?
    private var previous: Moment?
    /// Whether a fix has confirmed the date of `previous`.
    private var previousHadFix: Bool = false

    mutating func date(at time: Int32, rmc: CalendarDate?, zda: CalendarDate?, hasFix: Bool) -> CalendarDate? {
        guard let date = Self.stated(rmc: rmc, zda: zda) ?? carried(to: time) else { return nil }
        // A date that a fix has confirmed stays confirmed when the signal is lost, for as long as the date carries on.
        previousHadFix = hasFix || (previousHadFix && previous?.nearest(time).date.daysSince1970 == date.daysSince1970)
        previous = Moment(date: date, time: time)
        return date
    }

    /// Prefers RMC's date, unless ZDA's differs by exactly a century: RMC has only two digits for the year.
    private static func stated(rmc: CalendarDate?, zda: CalendarDate?) -> CalendarDate? {
        guard let rmc, let zda else { return rmc ?? zda }
        let days = abs(rmc.daysSince1970 &- zda.daysSince1970)
        return days == daysPerCentury || days == daysPerCentury + 1 ? zda : rmc
    }

    private func carried(to time: Int32) -> CalendarDate? {
        if let near = latestZDA?.nearest(time), near.distance <= Self.sameClock { return near.date }
        // Before its first fix a receiver may state a date in 1980. Do not carry that past the jump of its clock.
        if let near = previous?.nearest(time), previousHadFix || near.distance <= Self.sameClock { return near.date }
        return nil
    }
}
