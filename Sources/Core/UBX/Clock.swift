import Geo

/// Gives each epoch its UTC, from whichever messages state a time, in that epoch or before it.
struct Clock {
    struct Reading {
        var time: Timestamp
        var isUncertain: Bool
        /// The leap seconds are pinfix's own guess, so the receiver's NMEA may name the same instant otherwise.
        var isAssumed: Bool = false
    }

    private static var day: Int { 86_400_000 }
    private static var week: Int { 7 * day }
    /// 1980-01-06, in days since 1970.
    private static var firstDay: Int { 3657 }
    /// A week and its leap seconds are carried over a gap no longer than this.
    private static var longestCarry: Int { 3_600_000 }

    /// What the receiver said last. Its messages each have their own rate.
    private(set) var lacksLeapSeconds: Bool = false
    private(set) var isUnresolved: Bool = false
    private var leapSeconds: Int?
    /// When the GPS week began, in GPS milliseconds since 1970.
    private var weekStart: Int?
    private var timeOfWeek: Int = 0
    private var isTimeOfWeekSet: Bool = false
    /// What GPS time has beyond `timeOfWeek`, in milliseconds.
    private var fraction: Int = 0
    private var utc: Timestamp?

    /// Whether the receiver doubts its own UTC.
    var isInDoubt: Bool { lacksLeapSeconds || isUnresolved }

    mutating func beginEpoch(at next: Int) {
        let wraps = next < timeOfWeek - Self.week / 2
        if abs(next - timeOfWeek + (wraps ? Self.week : 0)) > Self.longestCarry {
            self = Clock()
        } else if wraps {
            weekStart = weekStart.map { $0 + Self.week }
        }
        timeOfWeek = next
        isTimeOfWeekSet = false
        fraction = 0
        utc = nil
    }

    mutating func read(pvt message: Message) {
        let valid = message.u8(11)
        isUnresolved = valid & 4 == 0
        guard valid & 2 != 0 else { return }
        guard let stated = Self.utc(message, at: 4, nanoseconds: message.i32(16), hasDate: valid & 1 != 0) else {
            return
        }
        utc = stated
        learn(from: stated)
    }

    mutating func read(timeUTC message: Message) {
        let valid = message.u8(19)
        lacksLeapSeconds = valid & 4 == 0
        if valid & 1 != 0 { isTimeOfWeekSet = true }
        guard utc == nil, valid & 4 != 0 || valid & 3 == 3 else { return }
        guard let stated = Self.utc(message, at: 12, nanoseconds: message.i32(8), hasDate: true) else { return }
        // With the firmware's own leap seconds, it is good only for the week.
        if !lacksLeapSeconds { utc = stated }
        learn(from: stated)
    }

    mutating func read(timeGPS message: Message) {
        let valid = message.u8(11)
        lacksLeapSeconds = valid & 4 == 0
        leapSeconds = lacksLeapSeconds ? nil : message.i8(10)
        takeWeek(of: message, isTimeSet: valid & 1 != 0, isWeekSet: valid & 2 != 0)
    }

    mutating func read(sol message: Message) {
        takeWeek(of: message, isTimeSet: message.u8(11) & 8 != 0, isWeekSet: message.u8(11) & 4 != 0)
    }

    mutating func read(status message: Message) {
        if message.u8(5) & 8 != 0 { isTimeOfWeekSet = true }
    }

    /// Whether a PVT states another time than the epoch has.
    func differs(fromPVT message: Message) -> Bool {
        guard let utc, let other = Self.utc(message, at: 4, nanoseconds: message.i32(16), hasDate: false) else {
            return false
        }
        return utc.millisecondOfDay != other.millisecondOfDay
    }

    /// `isNavigating` shows that the time of week is true, even if no flag says so.
    func reading(isNavigating: Bool) -> Reading? {
        if let utc, utc.date != nil || weekStart == nil { return Reading(time: utc, isUncertain: isInDoubt) }
        guard isTimeOfWeekSet || (isNavigating && weekStart != nil), timeOfWeek <= Self.week else {
            return utc.map { Reading(time: $0, isUncertain: isInDoubt) }
        }
        // Without the week, any one since the latest leap second gives the time of day.
        let gps = (weekStart ?? (Self.firstDay * Self.day + 2400 * Self.week)) + timeOfWeek + fraction
        var time = LeapSeconds.utc(ofGPS: gps, stated: leapSeconds)
        if weekStart == nil { time.date = nil }
        return Reading(time: time, isUncertain: isInDoubt || leapSeconds == nil, isAssumed: leapSeconds == nil)
    }

    /// SOL and TIMEGPS have these fields in the same places.
    private mutating func takeWeek(of message: Message, isTimeSet: Bool, isWeekSet: Bool) {
        guard isTimeSet else { return }
        isTimeOfWeekSet = true
        fraction = Self.milliseconds(message.i32(4))
        if isWeekSet, message.i16(8) >= 0 { weekStart = Self.firstDay * Self.day + message.i16(8) * Self.week }
    }

    /// UTC beside the time of week also gives the week and the leap seconds, for epochs that state neither.
    private mutating func learn(from stated: Timestamp) {
        guard let date = stated.date else { return }
        let start = Int(date.daysSince1970) * Self.day + Int(stated.millisecondOfDay) - timeOfWeek
        let weeks = (start - Self.firstDay * Self.day + Self.week / 2) / Self.week
        let gpsStart = Self.firstDay * Self.day + weeks * Self.week
        let leap = (gpsStart - start + 500) / 1000
        guard weeks >= 0, (0..<100).contains(leap) else { return }
        weekStart = gpsStart
        if !isInDoubt { leapSeconds = leap }
    }

    /// A year of two bytes, then month, day, hour, minute and second. They are rounded, so `nanoseconds` can be
    /// negative.
    private static func utc(_ message: Message, at offset: Int, nanoseconds: Int, hasDate: Bool) -> Timestamp? {
        let (hour, minute, second) = (message.u8(offset + 4), message.u8(offset + 5), message.u8(offset + 6))
        guard hour < 24, minute < 60, second <= 60, abs(nanoseconds) <= 1_000_000_000 else { return nil }
        let seconds = (hour * 60 + minute) * 60 + second
        let length = seconds == 86_400 ? day + 1000 : day
        let time = seconds * 1000 + milliseconds(nanoseconds)
        let days = time < 0 ? -1 : time >= length ? 1 : 0
        let year = message.u16(offset)
        let isDated = hasDate && year >= 1980 && year < 3000
        let date = isDated ? CalendarDate(year: year, month: message.u8(offset + 2), day: message.u8(offset + 3)) : nil
        return Timestamp(
            date: date.map { CalendarDate(daysSince1970: $0.daysSince1970 + Int32(days)) },
            millisecondOfDay: Int32(time - days * length))
    }

    @inline(__always) private static func milliseconds(_ nanoseconds: Int) -> Int {
        (nanoseconds + (nanoseconds < 0 ? -500_000 : 500_000)) / 1_000_000
    }
}

/// The leap seconds since u-blox's first receivers, for streams that state none.
private enum LeapSeconds {
    private static var before: Int { 13 }
    /// The days since 1970 that began after one: 2006-01-01, 2009-01-01, 2012-07-01, 2015-07-01 and 2017-01-01.
    private static var days: SIMD8<Int32> { SIMD8(13_149, 14_245, 15_522, 16_617, 17_167, 0, 0, 0) }
    private static var count: Int { 5 }

    /// `gps` is in milliseconds since 1970, as a clock with no leap seconds since 1980 counts them.
    static func utc(ofGPS gps: Int, stated: Int?) -> Timestamp {
        var leap = before + count
        while leap > before {
            let day = days[leap - before - 1]
            let sinceItBegan = gps - Int(day) * 86_400_000 - (leap - 1) * 1000
            if sinceItBegan >= 1000 { break }
            if sinceItBegan >= 0 {
                return Timestamp(
                    date: CalendarDate(daysSince1970: day - 1), millisecondOfDay: Int32(86_400_000 + sinceItBegan))
            }
            leap -= 1
        }
        return Timestamp(unixMilliseconds: Int64(gps - (stated ?? leap) * 1000))
    }
}
