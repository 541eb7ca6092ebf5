import Geo
import PinfixText

extension Timestamp {
    /// `2026-12-25T08:14:03Z`, with milliseconds when they are not zero. Without a date, `08:14:03Z`.
    package var iso8601: String {
        var buffer = TextBuffer()
        buffer.append(self)
        return buffer.string
    }

    package init?(iso8601 text: String) { self.init(iso8601: ArraySlice(text.utf8)) }

    /// Reads what `iso8601` writes, and also a space for the T, no seconds, and an offset such as `+01:00` or no zone.
    package init?(iso8601 bytes: ArraySlice<UInt8>) {
        var cursor = Cursor(bytes)
        var date: CalendarDate?
        if bytes.dropFirst(4).first == UInt8(ascii: "-") {
            date = cursor.date()
            guard date != nil, cursor.take("T") || cursor.take("t") || cursor.take(" ") else { return nil }
        }
        guard let milliseconds = cursor.timeOfDay(), let offset = cursor.zoneMinutes(), cursor.isAtEnd else {
            return nil
        }
        self.init(date: date, millisecondOfDay: Int32(milliseconds))
        guard offset != 0 else { return }
        self = advanced(by: .seconds(-60 * offset))
        if let year = self.date?.parts.year, year < 1 || year > 9999 { return nil }
    }
}

extension CalendarDate {
    /// `2026-12-25`.
    package var iso8601: String {
        var buffer = TextBuffer()
        buffer.append(self)
        return buffer.string
    }

    package init?(iso8601 text: String) {
        var cursor = Cursor(ArraySlice(text.utf8))
        guard let date = cursor.date(), cursor.isAtEnd else { return nil }
        self = date
    }
}

extension TextBuffer {
    package mutating func append(_ date: CalendarDate) { append(room: ByteWriter.roomForTime) { $0.append(date) } }

    package mutating func append(_ time: Timestamp) { append(room: ByteWriter.roomForTime) { $0.append(time) } }
}

extension ByteWriter {
    static let roomForTime: Int = 48

    fileprivate mutating func append(_ date: CalendarDate) {
        let (year, month, day): (Int, Int, Int) = date.parts
        append(year, width: 4)
        append(ascii: "-")
        append(month, width: 2)
        append(ascii: "-")
        append(day, width: 2)
    }

    mutating func append(_ time: Timestamp) {
        if let date = time.date {
            append(date)
            append(ascii: "T")
        }
        let seconds = Int(time.millisecondOfDay) / 1000
        // A leap second is 23:59:60.
        let minutes = min(seconds / 60, 1439)
        append(minutes / 60, width: 2)
        append(ascii: ":")
        append(minutes % 60, width: 2)
        append(ascii: ":")
        append(seconds - minutes * 60, width: 2)
        if time.millisecondOfDay % 1000 != 0 {
            append(ascii: ".")
            append(Int(time.millisecondOfDay) % 1000, width: 3)
        }
        append(ascii: "Z")
    }
}

extension Cursor {
    fileprivate mutating func date() -> CalendarDate? {
        guard let year = digits(4), take("-"), let month = digits(2), take("-"), let day = digits(2) else { return nil }
        return CalendarDate(year: year, month: month, day: day)
    }

    fileprivate mutating func timeOfDay() -> Int? {
        guard let hour = digits(2), hour < 24, take(":"), let minute = digits(2), minute < 60 else { return nil }
        guard take(":") else { return (hour * 60 + minute) * 60_000 }
        guard let second = digits(2), second < 60 || (hour, minute, second) == (23, 59, 60) else { return nil }
        var milliseconds = ((hour * 60 + minute) * 60 + second) * 1000
        guard take(".") || take(",") else { return milliseconds }
        let fraction = take { $0.isDecimalDigit }
        var worth = 100
        for digit in fraction.prefix(3) {
            milliseconds += Int(digit - 0x30) * worth
            worth /= 10
        }
        return fraction.isEmpty ? nil : milliseconds
    }

    /// Minutes east of UTC.
    fileprivate mutating func zoneMinutes() -> Int? {
        if isAtEnd || take("Z") || take("z") { return 0 }
        let isWest = take("-")
        guard isWest || take("+"), let hours = digits(2), hours < 24 else { return nil }
        guard let minutes = take(":") || !isAtEnd ? digits(2) : 0, minutes < 60 else { return nil }
        return (isWest ? -1 : 1) * (hours * 60 + minutes)
    }
}
