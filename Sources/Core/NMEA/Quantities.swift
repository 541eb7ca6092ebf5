import Geo

/// The fields whose values are cached: those that the sentences of an epoch repeat, and those that seldom change.
struct RecentFields {
    var time: Recent<Int32> = Recent()
    var latitude: Recent<Double> = Recent()
    var longitude: Recent<Double> = Recent()
    var rmcDate: Recent<CalendarDate> = Recent()
    var zdaDate: Recent<CalendarDate> = Recent()
    var geoidSeparation: Recent<Metres> = Recent()
}

/// Readers for the fields that hold times, places, directions and speeds.
extension Fields {
    /// `hhmmss.sss` as milliseconds since midnight.
    @_transparent mutating func timeOfDay(_ recent: inout RecentFields) -> Int32? {
        value(recalling: &recent.time) { $0.timeOfDay() }
    }

    @inline(never) private mutating func timeOfDay() -> Int32? {
        let digits = sixDigits()
        let milliseconds = take(".") ? eightDecimals() / 100_000 : 0
        guard endField(), let digits else { return nil }
        let hour = digits.pair(at: 0)
        let minute = digits.pair(at: 2)
        let second = digits.pair(at: 4)
        if _slowPath(hour > 23 || minute > 59 || second > 59) {
            let isLeapSecond = hour == 23 && minute == 59 && second == 60
            guard isLeapSecond else { return nil }
        }
        return Int32(truncatingIfNeeded: ((hour &* 60 &+ minute) &* 60 &+ second) &* 1000 &+ milliseconds)
    }

    /// Reads `hhmmss` or `ddmmyy`. Five digits are accepted too, because some receivers drop the leading zero. Four are
    /// not, because they could be `hhmm`.
    @inline(__always) private mutating func sixDigits() -> Digits? {
        digits(shaped: "000000") ?? digits(shaped: "00000")?.padded
    }

    /// `ddmmyy`, with 69 to 99 in the 1900s.
    @inline(never) mutating func shortDate() -> CalendarDate? {
        let digits = sixDigits()
        guard endField(), let digits else { return nil }
        let year = digits.pair(at: 4)
        return CalendarDate(year: year + (year < 69 ? 2000 : 1900), month: digits.pair(at: 2), day: digits.pair(at: 0))
    }

    /// Three fields: day, month and year.
    @inline(never) mutating func longDate() -> CalendarDate? {
        let day = integer()
        let month = integer()
        guard let year = integer(), year >= 1900, year < 3000, let month, let day else { return nil }
        return CalendarDate(year: year, month: month, day: day)
    }

    /// Four fields: latitude, N or S, longitude, E or W. If they give no place, `flaw` says why.
    @_transparent mutating func coordinate(_ recent: inout RecentFields, flaw: inout Refusal) -> Coordinate? {
        let latitude = value(recalling: &recent.latitude) { $0.angle() }
        let northOrSouth = letter()
        let longitude = value(recalling: &recent.longitude) { $0.angle() }
        let eastOrWest = letter()
        guard var latitude, var longitude else { return nil }
        // Exactly 0, 0 is what receivers fill in when they have nothing.
        if _slowPath(latitude == 0 && longitude == 0) {
            flaw = .zeroCoordinates
            return nil
        }
        // Some receivers put a minus sign beside S or W. It does not reverse the letter.
        if northOrSouth == code("S") { latitude = 0 - abs(latitude) } else if northOrSouth != code("N") { return nil }
        if eastOrWest == code("W") { longitude = 0 - abs(longitude) } else if eastOrWest != code("E") { return nil }
        if _slowPath((northOrSouth == code("N") && latitude < 0) || (eastOrWest == code("E") && longitude < 0)) {
            flaw = .minusSign
            return nil
        }
        flaw = .coordinatesOutOfRange
        return Coordinate(latitude: latitude, longitude: longitude)
    }

    /// NMEA packs degrees and minutes together: 5130.00 is 51.5 degrees, not 51.3.
    @inline(never) private mutating func angle() -> Double? {
        if let digits = digits(shaped: "0000.") { return angle(digits.pair(at: 0), minutes: digits.pair(at: 2)) }
        if let digits = digits(shaped: "00000.") {
            return angle(digits.digit(at: 0) &* 100 &+ digits.pair(at: 1), minutes: digits.pair(at: 3))
        }
        // The slow path, for a minus sign or an unusual number of digits.
        let sign = take("-") ? -1.0 : 1.0
        var packed = 0
        let isNumber = takeDigit(into: &packed)
        while packed < 1_000_000, takeDigit(into: &packed) {}
        _ = take(".")
        let value = angle(packed / 100, minutes: packed % 100)
        return isNumber && packed < 1_000_000 ? value.map { $0 * sign } : nil
    }

    /// Reads the decimals of the minutes, and returns the whole angle in degrees.
    @inline(__always) private mutating func angle(_ degrees: Int, minutes: Int) -> Double? {
        let perMinute = 100_000_000
        let units = minutes &* perMinute &+ eightDecimals()
        // Some receivers round 59.99999 up to 60 without carrying.
        guard endField(), units <= 60 * perMinute else { return nil }
        return Double(degrees &* 60 &* perMinute &+ units) / Double(60 * perMinute)
    }

    /// The geoid lies within 110 m of the ellipsoid everywhere, so a value of 200 m or more is a placeholder.
    @inline(never) mutating func geoidSeparation() -> Metres? {
        guard let value = signedDecimal(), abs(value) < 200 else { return nil }
        return Metres(value)
    }

    /// A course or heading.
    @inline(__always) mutating func direction() -> Degrees? {
        guard let value = decimal(), value <= 360 else { return nil }
        return Degrees(value)
    }

    /// Two fields, an angle and E or W, with east positive.
    @_transparent mutating func eastward() -> Degrees? {
        if digits(shaped: ",,") != nil { return nil }
        let size = decimal()
        let side = letter()
        guard let size, size <= 180 else { return nil }
        if side == code("E") { return Degrees(size) }
        if side == code("W") { return Degrees(0 - size) }
        return nil
    }

    /// A speed in knots, as metres per second.
    @inline(__always) mutating func knots() -> Double? { decimal().map { $0 * (1852.0 / 3600) } }

    /// A signal's strength in dB-Hz, or 0 for a satellite that is not heard.
    @inline(__always) mutating func strength() -> UInt8 {
        if let digits = digits(shaped: "00,") { return UInt8(truncatingIfNeeded: digits.pair(at: 0)) }
        if take(",") { return 0 }
        return UInt8(truncatingIfNeeded: min(wholePart() ?? 0, 99))
    }

    /// Reads a mode field, and returns whether it says no fix, estimated, manual or simulated. Old receivers send none.
    @inline(__always) mutating func modeDeniesFix() -> Bool {
        let mode = letter()
        return mode == code("N") || mode == code("E") || mode == code("M") || mode == code("S")
    }
}
