import Geo

/// Times, places, directions and speeds.
extension Fields {
    /// `hhmmss.sss` as milliseconds since midnight.
    @inline(__always) mutating func timeOfDay() -> Int32? {
        guard let digits = digits(shaped: "000000") else {
            skip()
            return nil
        }
        let hour = digits.pair(at: 0)
        let minute = digits.pair(at: 2)
        let second = digits.pair(at: 4)
        guard let milliseconds = fractionInThousandths() else { return nil }
        if _slowPath(hour > 23 || minute > 59 || second > 59) {
            let isLeapSecond = hour == 23 && minute == 59 && second == 60
            guard isLeapSecond else { return nil }
        }
        return Int32(truncatingIfNeeded: ((hour &* 60 &+ minute) &* 60 &+ second) &* 1000 &+ milliseconds)
    }

    @inline(__always) private mutating func fractionInThousandths() -> Int? {
        if let digits = digits(shaped: ".00,") { return digits.pair(at: 1) &* 10 }
        var thousandths = 0
        if cursor[0] == ASCII.point {
            cursor += 1
            if !takeDigit(into: &thousandths) { thousandths &*= 10 }
            if !takeDigit(into: &thousandths) { thousandths &*= 10 }
            if !takeDigit(into: &thousandths) { thousandths &*= 10 }
            while cursor[0].isDigit { cursor += 1 }
        }
        return endField() ? thousandths : nil
    }

    /// `ddmmyy`, with 69 to 99 in the 1900s.
    @inline(__always) mutating func date() -> CalendarDate? {
        guard let digits = digits(shaped: "000000") else {
            skip()
            return nil
        }
        let day = digits.pair(at: 0)
        let month = digits.pair(at: 2)
        let year = digits.pair(at: 4)
        return endField() ? CalendarDate(year: year &+ (year < 69 ? 2000 : 1900), month: month, day: day) : nil
    }

    /// Four fields: latitude, N or S, longitude, E or W.
    @_transparent mutating func coordinate() -> Coordinate? {
        // NMEA packs degrees and minutes together: 5130.00 is 51.5 degrees, not 51.3.
        let latitude: Double?
        let longitude: Double?
        if let digits = digits(shaped: "0000.") {
            latitude = angle(degrees: digits.pair(at: 0), minutes: digits.pair(at: 2))
        } else {
            latitude = angleOfOddWidth()
        }
        let northOrSouth = letter()
        if let digits = digits(shaped: "00000.") {
            longitude = angle(degrees: digits.digit(at: 0) &* 100 &+ digits.pair(at: 1), minutes: digits.pair(at: 3))
        } else {
            longitude = angleOfOddWidth()
        }
        let eastOrWest = letter()
        // Exactly 0, 0 is what receivers fill in when they have nothing.
        guard var latitude, var longitude, latitude + longitude > 0 else { return nil }
        if northOrSouth == code("S") { latitude = 0 - latitude } else if northOrSouth != code("N") { return nil }
        if eastOrWest == code("W") { longitude = 0 - longitude } else if eastOrWest != code("E") { return nil }
        return Coordinate(latitude: latitude, longitude: longitude)
    }

    /// Reads the decimals of the minutes, and returns the whole angle in degrees.
    @inline(__always) private mutating func angle(degrees: Int, minutes: Int) -> Double? {
        let perMinute = 100_000_000
        var count = 0
        let units = minutes &* perMinute &+ Digits(runAt: cursor, count: &count).value
        cursor += count
        if _slowPath(count == 8) {
            while cursor[0].isDigit { cursor += 1 }
        }
        // Some receivers round 59.99999 up to 60 without carrying.
        guard endField(), units <= 60 * perMinute else { return nil }
        return Double(degrees &* 60 &* perMinute &+ units) / Double(60 * perMinute)
    }

    @inline(__always) private mutating func angleOfOddWidth() -> Double? {
        let isNumber = cursor[0].isDigit
        var packed = 0
        while packed < 100_000, takeDigit(into: &packed) {}
        guard isNumber, !cursor[0].isDigit else {
            skip()
            return nil
        }
        if cursor[0] == ASCII.point { cursor += 1 }
        return angle(degrees: packed / 100, minutes: packed % 100)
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
        return side == code("E") ? Degrees(size) : side == code("W") ? Degrees(0 - size) : nil
    }

    /// A speed in knots, as metres per second.
    @inline(__always) mutating func knots() -> Double? {
        guard let knots = decimal() else { return nil }
        return knots * (1852.0 / 3600)
    }

    /// Whether the mode field, which old receivers lack, rules out a measurement: none, estimated, manual or simulated.
    @inline(__always) mutating func modeDeniesFix() -> Bool {
        let mode = letter()
        return mode == code("N") || mode == code("E") || mode == code("M") || mode == code("S")
    }
}
