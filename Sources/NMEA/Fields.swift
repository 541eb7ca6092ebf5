import Geo

/// Reads a sentence's fields in order. One that is empty, malformed or past the end reads as nil.
struct Fields {
    /// The start of the next field. It never passes the sentence's `*`.
    private var cursor: UnsafePointer<UInt8>

    init(from start: UnsafePointer<UInt8>) { cursor = start }

    var isAtEnd: Bool { cursor[0] == ASCII.star }

    /// Moves on to the next field, and tells whether nothing was left of this one.
    @inline(__always) private mutating func endField() -> Bool {
        if _fastPath(cursor[0] == ASCII.comma) {
            cursor += 1
            return true
        }
        if isAtEnd { return true }
        skip()
        return false
    }

    @inline(__always) mutating func skip() {
        while cursor[0] != ASCII.comma {
            if isAtEnd { return }
            cursor += 1
        }
        cursor += 1
    }

    /// Appends the next byte to `value` if it is a digit. The callers bound the length, so wrapping does no harm.
    @inline(__always) private mutating func takeDigit(into value: inout Int) -> Bool {
        let digit: Int = Int(cursor[0]) &- Int(ASCII.zero)
        guard UInt(bitPattern: digit) < 10 else { return false }
        value = value &* 10 &+ digit
        cursor += 1
        return true
    }

    /// Passes over the next field if it is empty.
    @inline(__always) mutating func skipEmpty() -> Bool {
        guard cursor[0] == ASCII.comma else { return false }
        cursor += 1
        return true
    }

    /// A whole number of up to four digits.
    @inline(__always) mutating func integer() -> Int? {
        if skipEmpty() { return nil }
        var value: Int = 0
        guard takeDigit(into: &value) else {
            skip()
            return nil
        }
        _ = takeDigit(into: &value) && takeDigit(into: &value) && takeDigit(into: &value)
        return endField() ? value : nil
    }

    /// An unsigned number of up to 18 characters, as `units / scale`.
    @inline(__always) private mutating func scaled() -> (units: Int, scale: Int)? {
        if skipEmpty() { return nil }
        let start: UnsafePointer<UInt8> = cursor
        var units: Int = 0
        var scale: Int = 1
        while takeDigit(into: &units) {}
        if cursor[0] == ASCII.point, cursor != start || cursor[1].isDigit {
            cursor += 1
            while takeDigit(into: &units) { scale &*= 10 }
        }
        let length: Int = cursor - start
        return endField() && length > 0 && length <= 18 ? (units, scale) : nil
    }

    @inline(__always) mutating func decimal() -> Double? {
        guard let (units, scale) = scaled() else { return nil }
        return Double(units) / Double(scale)
    }

    @inline(__always) mutating func signedDecimal() -> Double? {
        let isNegative: Bool = cursor[0] == ASCII.minus
        if isNegative || cursor[0] == ASCII.plus { cursor += 1 }
        guard let size = decimal() else { return nil }
        return isNegative ? 0 - size : size
    }

    /// A number's whole part, for fields that are integers by the standard and decimals on some receivers.
    @inline(__always) mutating func wholePart() -> Int? {
        if skipEmpty() { return nil }
        let start: UnsafePointer<UInt8> = cursor
        var value: Int = 0
        _ = takeDigit(into: &value) && takeDigit(into: &value) && takeDigit(into: &value)
        let isNumber: Bool = cursor != start
        if cursor[0] == ASCII.point { skip() } else if !endField() { return nil }
        return isNumber ? value : nil
    }

    /// A field of one letter, as its `code`; 0 for anything else.
    @inline(__always) mutating func letter() -> UInt32 {
        let byte: UInt8 = cursor[0]
        guard byte > 0x40 else {
            skip()
            return 0
        }
        cursor += 1
        return endField() ? UInt32(byte & 0xDF) : 0
    }

    /// Whether one of the modes of GNS, a letter for each satellite system, is a measured position.
    mutating func hasMeasuredMode() -> Bool {
        var isMeasured: Bool = false
        while cursor[0].isLetter {
            switch UInt32(cursor[0] & 0xDF) {
            case code("A"), code("D"), code("P"), code("R"), code("F"): isMeasured = true
            default: break
            }
            cursor += 1
        }
        return endField() && isMeasured
    }

    /// Takes the next bytes if they have the `shape`: the short way through fields of the usual widths.
    @inline(__always) mutating func digits(shaped shape: StaticString) -> Digits? {
        guard let digits = Digits(at: cursor, shaped: shape) else { return nil }
        cursor += shape.utf8CodeUnitCount
        return digits
    }

    /// `hhmmss.sss` as milliseconds since midnight.
    @inline(__always) mutating func timeOfDay() -> Int32? {
        guard let digits = digits(shaped: "000000") else {
            skip()
            return nil
        }
        let (hour, minute, second): (Int, Int, Int) = (digits.pair(at: 0), digits.pair(at: 2), digits.pair(at: 4))
        var milliseconds: Int = 0
        if cursor[0] == ASCII.point {
            cursor += 1
            if !takeDigit(into: &milliseconds) { milliseconds &*= 10 }
            if !takeDigit(into: &milliseconds) { milliseconds &*= 10 }
            if !takeDigit(into: &milliseconds) { milliseconds &*= 10 }
            while cursor[0].isDigit { cursor += 1 }
        }
        guard endField(), hour < 24, minute < 60, second < 60 || (hour == 23 && minute == 59 && second == 60)
        else { return nil }
        return Int32(truncatingIfNeeded: ((hour &* 60 &+ minute) &* 60 &+ second) &* 1000 &+ milliseconds)
    }

    /// `ddmmyy`, with 69 to 99 in the 1900s.
    @inline(__always) mutating func date() -> CalendarDate? {
        guard let digits = digits(shaped: "000000") else {
            skip()
            return nil
        }
        let (day, month, year): (Int, Int, Int) = (digits.pair(at: 0), digits.pair(at: 2), digits.pair(at: 4))
        return endField() ? CalendarDate(year: year &+ (year < 69 ? 2000 : 1900), month: month, day: day) : nil
    }

    /// Four fields: latitude, N or S, longitude, E or W.
    @inline(__always) mutating func coordinate() -> Coordinate? {
        let latitude: Double? = angle(positive: code("N"), negative: code("S"))
        let longitude: Double? = angle(positive: code("E"), negative: code("W"))
        // Exactly 0, 0 is what receivers fill in when they have nothing.
        guard let latitude, let longitude, latitude != 0 || longitude != 0 else { return nil }
        return Coordinate(latitude: latitude, longitude: longitude)
    }

    @inline(__always) private mutating func angle(positive: UInt32, negative: UInt32) -> Double? {
        let perMinute: Int = 100_000_000
        let start: UnsafePointer<UInt8> = cursor
        var packed: Int = 0
        var fraction: Int = 0
        if let digits = digits(shaped: "0000") { packed = digits.pair(at: 0) &* 100 &+ digits.pair(at: 2) }
        _ = takeDigit(into: &packed) && takeDigit(into: &packed) && takeDigit(into: &packed)
        if cursor[0] == ASCII.point {
            var count: Int = 0
            fraction = Digits(runAt: cursor + 1, count: &count).value
            cursor += 1 &+ count
            while cursor[0].isDigit { cursor += 1 }
        }
        let isNumber: Bool = start[0].isDigit
        let isWhole: Bool = endField()
        let side: UInt32 = letter()
        // NMEA packs degrees and minutes together: 5130.00 is 51.5 degrees, not 51.3.
        let (degrees, wholeMinutes): (UInt32, UInt32) = UInt32(truncatingIfNeeded: packed)
            .quotientAndRemainder(dividingBy: 100)
        let minutes: Int = Int(wholeMinutes) &* perMinute &+ fraction
        // Some receivers round 59.99999 up to 60 without carrying.
        guard isNumber, isWhole, minutes <= 60 * perMinute, side == positive || side == negative else { return nil }
        let units: Int = Int(degrees) &* 60 &* perMinute &+ minutes
        return Double(side == positive ? units : 0 &- units) / Double(60 * perMinute)
    }

    /// A course or heading.
    @inline(__always) mutating func direction() -> Degrees? {
        guard let value = decimal(), value <= 360 else { return nil }
        return Degrees(value)
    }

    /// Two fields, an angle and E or W, with east positive.
    @inline(__always) mutating func eastward() -> Degrees? {
        let size: Double? = decimal()
        let side: UInt32 = letter()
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
        let mode: UInt32 = letter()
        return mode == code("N") || mode == code("E") || mode == code("M") || mode == code("S")
    }
}
