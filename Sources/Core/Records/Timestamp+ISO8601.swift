import Geo
import PinfixText

extension Timestamp {
    /// `2026-12-25T08:14:03Z`, with milliseconds when they are not zero. Without a date, `08:14:03Z`.
    package var iso8601: String {
        var buffer = TextBuffer()
        buffer.append(self)
        return buffer.string
    }

    /// Reads what `iso8601` writes. It also accepts a space in place of the T, a time without seconds, an offset such
    /// as `+01:00`, and a time with no zone, which is taken as UTC.
    package init?(iso8601 text: String) { self.init(iso8601: ArraySlice(text.utf8)) }

    package init?(iso8601 bytes: ArraySlice<UInt8>) {
        guard let time = bytes.withUnsafeBufferPointer({ Timestamp(iso8601: $0) }) else { return nil }
        self = time
    }

    init?(iso8601 bytes: LineCursor.Bytes) {
        var cursor = LineCursor(bytes)
        var date: CalendarDate?
        if cursor.has("-", after: "2026".utf8.count) {
            date = cursor.takeDate()
            guard date != nil, cursor.take("T") || cursor.take("t") || cursor.take(" ") else { return nil }
        }
        guard let millisecondOfDay = cursor.takeTimeOfDay(), let offset = cursor.takeZone() else { return nil }
        self.init(date: date, millisecondOfDay: millisecondOfDay)
        guard offset != 0 else { return }
        self = advanced(by: .seconds(-offset))
        if let year = self.date?.parts.year, !(1...9999).contains(year) { return nil }
    }
}

extension CalendarDate {
    /// `2026-12-25`.
    package var iso8601: String { String(Timestamp(date: self, millisecondOfDay: 0).iso8601.prefix { $0 != "T" }) }

    package init?(iso8601 bytes: ArraySlice<UInt8>) {
        let (date, isAllRead) = LineCursor.reading(bytes) { ($0.takeDate(), $0.isAtEnd) }
        guard let date, isAllRead else { return nil }
        self = date
    }
}

// These do not use strptime. It reads no fractions of a second, accepts `8:1` for `08:01`, and is slow enough to
// matter, since every line of a journal has a time.
extension LineCursor {
    fileprivate mutating func takeDate() -> CalendarDate? {
        guard let year = take(digits: 4), take("-"), let month = take(digits: 2), take("-"), let day = take(digits: 2)
        else { return nil }
        return CalendarDate(year: year, month: month, day: day)
    }

    /// Reads `08:14`, `08:14:03` or `08:14:03.250`, and returns the milliseconds since midnight.
    fileprivate mutating func takeTimeOfDay() -> Int32? {
        guard let hour = take(digits: 2), take(":"), let minute = take(digits: 2) else { return nil }
        let hasSeconds = take(":")
        guard let second = hasSeconds ? take(digits: 2) : 0 else { return nil }
        let isLeapSecond = (hour, minute, second) == (23, 59, 60)
        guard hour < 24, minute < 60, second < 60 || isLeapSecond else { return nil }
        var milliseconds = Int32(((hour * 60 + minute) * 60 + second) * 1000)
        guard hasSeconds, take(".") || take(",") else { return milliseconds }
        let digits = take { $0.isASCIIDigit }
        guard !digits.isEmpty else { return nil }
        var placeValue: Int32 = 100
        for digit in digits.prefix(3) {
            milliseconds += Int32(digit - UInt8(ascii: "0")) * placeValue
            placeValue /= 10
        }
        return milliseconds
    }

    /// Reads the rest as a zone, such as `+01:00`, `+0100` or `+01`, and returns its seconds ahead of UTC. `Z` and
    /// nothing give 0.
    fileprivate mutating func takeZone() -> Int? {
        if isAtEnd || take("Z") || take("z") { return isAtEnd ? 0 : nil }
        let isBehind = take("-")
        guard isBehind || take("+"), let hours = take(digits: 2) else { return nil }
        let hasMinutes = take(":") || !isAtEnd
        guard let minutes = hasMinutes ? take(digits: 2) : 0, isAtEnd, hours < 24, minutes < 60 else { return nil }
        let seconds = (hours * 60 + minutes) * 60
        return isBehind ? -seconds : seconds
    }

    /// Reads a number of exactly `count` digits.
    @inline(__always) private mutating func take(digits count: Int) -> Int? {
        guard let digits = take(count: count) else { return nil }
        var number = 0
        for digit in digits {
            guard digit.isASCIIDigit else { return nil }
            number = number * 10 + Int(digit - UInt8(ascii: "0"))
        }
        return number
    }
}

extension TextBuffer {
    package mutating func append(_ time: Timestamp, alwaysWithFraction: Bool = false) {
        append(room: ByteWriter.roomForTime) { $0.append(time, alwaysWithFraction: alwaysWithFraction) }
    }
}

extension ByteWriter {
    /// The most bytes that a time takes.
    package static let roomForTime: Int = 48

    package mutating func append(_ time: Timestamp, alwaysWithFraction: Bool = false) {
        if let (year, month, day) = time.date?.parts {
            append(year, width: 4)
            append(ascii: "-")
            append(twoDigits: month)
            append(ascii: "-")
            append(twoDigits: day)
            append(ascii: "T")
        }
        let seconds = Int(time.millisecondOfDay) / 1000
        // A leap second belongs to the day's last minute, and is written as 23:59:60.
        let minutes = min(seconds / 60, 24 * 60 - 1)
        append(twoDigits: minutes / 60)
        append(ascii: ":")
        append(twoDigits: minutes % 60)
        append(ascii: ":")
        append(twoDigits: seconds - minutes * 60)
        if alwaysWithFraction || time.millisecondOfDay % 1000 != 0 {
            append(ascii: ".")
            append(Int(time.millisecondOfDay) % 1000, width: 3)
        }
        append(ascii: "Z")
    }

    private mutating func append(twoDigits number: Int) {
        let zero = UInt8(ascii: "0")
        let (tens, ones) = UInt8(truncatingIfNeeded: number).quotientAndRemainder(dividingBy: 10)
        append(ascii: Unicode.Scalar(zero + tens))
        append(ascii: Unicode.Scalar(zero + ones))
    }
}
