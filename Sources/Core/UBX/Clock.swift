import Geo

/// Works out each epoch's UTC from the messages that state a time, in that epoch or in earlier ones.
///
/// Every message has the GPS time of week. Turning that into UTC needs the week and the leap seconds, which other
/// messages state, perhaps less often. Times are in milliseconds, and offsets are those of u-blox's interface
/// description.
struct Clock {
    struct Reading {
        var time: Timestamp
        var isUncertain: Bool
        /// The leap seconds come from pinfix's own table, so the receiver's NMEA may give this instant another time.
        var isAssumed: Bool = false
    }

    private static var day: Int { 86_400_000 }
    private static var week: Int { 7 * day }
    /// The start of GPS time, 1980-01-06, in days since 1970.
    private static var firstDay: Int { 3657 }
    /// After a longer gap between epochs, the week and the leap seconds are forgotten.
    private static var longestCarry: Int { 3_600_000 }
    /// A week after the latest leap second. It gives the right time of day when the real week is unknown.
    private static var recentWeek: Int { 2400 }

    /// The receiver said that it has not yet learnt the leap seconds. This and the next flag outlast an epoch, because
    /// the messages that carry them need not come in every epoch.
    private(set) var lacksLeapSeconds: Bool = false
    /// The receiver said that its UTC is not fully resolved, and may be whole seconds off.
    private(set) var isUnresolved: Bool = false
    private var leapSeconds: Int?
    /// When the GPS week began, in GPS milliseconds since 1970.
    private var weekStart: Int?
    private var timeOfWeek: Int = 0
    private var isTimeOfWeekSet: Bool = false
    /// The correction to `timeOfWeek` that SOL and TIMEGPS state, rounded to milliseconds.
    private var fraction: Int = 0
    /// The UTC that PVT or TIMEUTC has stated in this epoch.
    private var utc: Timestamp?

    /// Whether the receiver doubts its own UTC.
    var isInDoubt: Bool { lacksLeapSeconds || isUnresolved }

    mutating func beginEpoch(at next: Int) {
        let isNewWeek = next < timeOfWeek - Self.week / 2
        let step = next - timeOfWeek + (isNewWeek ? Self.week : 0)
        if abs(step) > Self.longestCarry {
            self = Clock()
        } else if isNewWeek {
            weekStart = weekStart.map { $0 + Self.week }
        }
        timeOfWeek = next
        isTimeOfWeekSet = false
        fraction = 0
        utc = nil
    }

    mutating func read(pvt message: Message) {
        let hasDate = message.flag(11, bit: 0)
        let hasTime = message.flag(11, bit: 1)
        isUnresolved = !message.flag(11, bit: 2)
        guard hasTime, let stated = Self.utc(message, at: 4, nanoseconds: message.i32(16), hasDate: hasDate) else {
            return
        }
        utc = stated
        learn(from: stated)
    }

    mutating func read(timeUTC message: Message) {
        let hasTimeOfWeek = message.flag(19, bit: 0)
        let hasWeek = message.flag(19, bit: 1)
        let hasUTC = message.flag(19, bit: 2)
        lacksLeapSeconds = !hasUTC
        if hasTimeOfWeek { isTimeOfWeekSet = true }
        guard utc == nil, hasUTC || (hasTimeOfWeek && hasWeek) else { return }
        guard let stated = Self.utc(message, at: 12, nanoseconds: message.i32(8), hasDate: true) else { return }
        // Without `hasUTC`, the time rests on the firmware's default leap seconds. Use it only to learn the week.
        if hasUTC { utc = stated }
        learn(from: stated)
    }

    mutating func read(timeGPS message: Message) {
        lacksLeapSeconds = !message.flag(11, bit: 2)
        leapSeconds = lacksLeapSeconds ? nil : message.i8(10)
        takeWeek(of: message, isTimeSet: message.flag(11, bit: 0), isWeekSet: message.flag(11, bit: 1))
    }

    mutating func read(sol message: Message) {
        takeWeek(of: message, isTimeSet: message.flag(11, bit: 3), isWeekSet: message.flag(11, bit: 2))
    }

    mutating func read(status message: Message) {
        if message.flag(5, bit: 3) { isTimeOfWeekSet = true }
    }

    /// Whether a PVT states a different time of day from the one that this epoch already has.
    func differs(fromPVT message: Message) -> Bool {
        guard let utc, let other = Self.utc(message, at: 4, nanoseconds: message.i32(16), hasDate: false) else {
            return false
        }
        return utc.millisecondOfDay != other.millisecondOfDay
    }

    /// The epoch's time, if it is known. A receiver that `isNavigating` has the right time of week, even if no message
    /// with that flag has come.
    func reading(isNavigating: Bool) -> Reading? {
        if let utc, utc.date != nil || weekStart == nil { return Reading(time: utc, isUncertain: isInDoubt) }
        guard isTimeOfWeekSet || (isNavigating && weekStart != nil), timeOfWeek <= Self.week else {
            return utc.map { Reading(time: $0, isUncertain: isInDoubt) }
        }
        let gps = (weekStart ?? Self.start(ofWeek: Self.recentWeek)) + timeOfWeek + fraction
        var time = LeapSeconds.utc(ofGPS: gps, stated: leapSeconds)
        if weekStart == nil { time.date = nil }
        return Reading(time: time, isUncertain: isInDoubt || leapSeconds == nil, isAssumed: leapSeconds == nil)
    }

    private static func start(ofWeek number: Int) -> Int { firstDay * day + number * week }

    /// Reads the week and the fraction of a millisecond, which SOL and TIMEGPS have at the same offsets.
    private mutating func takeWeek(of message: Message, isTimeSet: Bool, isWeekSet: Bool) {
        guard isTimeSet else { return }
        isTimeOfWeekSet = true
        fraction = Self.milliseconds(message.i32(4))
        let weekNumber = message.i16(8)
        if isWeekSet, weekNumber >= 0 { weekStart = Self.start(ofWeek: weekNumber) }
    }

    /// Derives the week and the leap seconds from a stated UTC and the time of week, for epochs that state neither.
    private mutating func learn(from stated: Timestamp) {
        guard let date = stated.date else { return }
        // UTC minus the time of week is the start of the GPS week, less the leap seconds. Both divisions round.
        let start = Int(date.daysSince1970) * Self.day + Int(stated.millisecondOfDay) - timeOfWeek
        let weeks = (start - Self.start(ofWeek: 0) + Self.week / 2) / Self.week
        let gpsStart = Self.start(ofWeek: weeks)
        let leap = (gpsStart - start + 500) / 1000
        guard weeks >= 0, (0..<100).contains(leap) else { return }
        weekStart = gpsStart
        if !isInDoubt { leapSeconds = leap }
    }

    /// Reads the year (two bytes), month, day, hour, minute and second at `offset`, and adds `nanoseconds`. The
    /// receiver rounds to the nearest second, so `nanoseconds` can be negative, and the sum can fall on another day.
    private static func utc(_ message: Message, at offset: Int, nanoseconds: Int, hasDate: Bool) -> Timestamp? {
        let (hour, minute, second) = (message.u8(offset + 4), message.u8(offset + 5), message.u8(offset + 6))
        guard hour < 24, minute < 60, second <= 60, abs(nanoseconds) <= 1_000_000_000 else { return nil }
        let seconds = (hour * 60 + minute) * 60 + second
        let isLeapSecond = seconds == 86_400
        let dayLength = isLeapSecond ? day + 1000 : day
        let time = seconds * 1000 + milliseconds(nanoseconds)
        var days = 0
        if time < 0 { days = -1 }
        if time >= dayLength { days = 1 }
        let year = message.u16(offset)
        let isDated = hasDate && year >= 1980 && year < 3000
        let date = isDated ? CalendarDate(year: year, month: message.u8(offset + 2), day: message.u8(offset + 3)) : nil
        return Timestamp(
            date: date.map { CalendarDate(daysSince1970: $0.daysSince1970 + Int32(days)) },
            millisecondOfDay: Int32(time - days * dayLength))
    }

    /// Rounds to the nearest millisecond.
    @inline(__always) private static func milliseconds(_ nanoseconds: Int) -> Int {
        (nanoseconds + (nanoseconds < 0 ? -500_000 : 500_000)) / 1_000_000
    }
}

/// The leap seconds since u-blox's first receivers, for streams that state none.
private enum LeapSeconds {
    /// GPS time was this many seconds ahead of UTC before the first of `days`.
    private static var before: Int { 13 }
    /// The days that followed a leap second, counted from 1970: 2006-01-01, 2009-01-01, 2012-07-01, 2015-07-01 and
    /// 2017-01-01. It is a vector because an array would allocate.
    private static var days: SIMD8<Int32> { SIMD8(13_149, 14_245, 15_522, 16_617, 17_167, 0, 0, 0) }
    private static var count: Int { 5 }

    /// Converts GPS time, in milliseconds since 1970, to UTC. It uses the `stated` leap seconds if there are any, and
    /// the table otherwise. A moment within a leap second becomes 23:59:60.
    static func utc(ofGPS gps: Int, stated: Int?) -> Timestamp {
        var leap = before + count
        while leap > before {
            let day = days[leap - before - 1]
            let sinceLeapBegan = gps - Int(day) * 86_400_000 - (leap - 1) * 1000
            if sinceLeapBegan >= 1000 { break }
            if sinceLeapBegan >= 0 {
                return Timestamp(
                    date: CalendarDate(daysSince1970: day - 1), millisecondOfDay: Int32(86_400_000 + sinceLeapBegan))
            }
            leap -= 1
        }
        return Timestamp(unixMilliseconds: Int64(gps - (stated ?? leap) * 1000))
    }
}
