import Geo
import Glibc
import PinfixCRecords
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
        var rest = bytes
        var parts = tm()
        var date: CalendarDate?
        if bytes.dropFirst(4).first == UInt8(ascii: "-") {
            date = CalendarDate(iso8601: bytes.prefix(10))
            rest = bytes.dropFirst(10)
            guard date != nil, let divider = rest.popFirst(), "Tt ".utf8.contains(divider) else { return nil }
        }
        let hasSeconds = rest.dropFirst(5).first == UInt8(ascii: ":")
        let length = hasSeconds ? 8 : 5
        guard rest.count >= length, parts.read(rest.prefix(length), as: hasSeconds ? "%T" : "%R") else { return nil }
        guard parts.tm_sec < 60 || (parts.tm_hour, parts.tm_min, parts.tm_sec) == (23, 59, 60) else { return nil }
        var milliseconds = ((parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec) * 1000
        rest = rest.dropFirst(length)
        // strptime knows no fractions of a second.
        if hasSeconds, rest.first == UInt8(ascii: ".") || rest.first == UInt8(ascii: ",") {
            let digits = rest.dropFirst().prefix { $0.isDecimalDigit }
            guard !digits.isEmpty else { return nil }
            for (digit, worth) in zip(digits, [100, 10, 1] as [Int32]) { milliseconds += Int32(digit - 0x30) * worth }
            rest = rest.dropFirst(1 + digits.count)
        }
        self.init(date: date, millisecondOfDay: milliseconds)
        if rest.isEmpty || rest.count == 1 && rest[rest.startIndex] | 0x20 == UInt8(ascii: "z") { return }
        guard parts.read(rest, as: "%z"), abs(parts.tm_gmtoff) < 86_400 else { return nil }
        if parts.tm_gmtoff != 0 { self = advanced(by: .seconds(-parts.tm_gmtoff)) }
        if let year = self.date?.parts.year, year < 1 || year > 9999 { return nil }
    }
}

extension CalendarDate {
    /// `2026-12-25`.
    package var iso8601: String { String(Timestamp(date: self, millisecondOfDay: 0).iso8601.prefix { $0 != "T" }) }

    package init?(iso8601 bytes: ArraySlice<UInt8>) {
        var parts = tm()
        guard bytes.count == 10, parts.read(bytes, as: "%F") else { return nil }
        self.init(year: Int(parts.tm_year) + 1900, month: Int(parts.tm_mon) + 1, day: Int(parts.tm_mday))
    }
}

extension tm {
    /// Whether strptime takes all of `bytes`. Callers check the length, since it also takes `8:1` for `08:01`.
    fileprivate mutating func read(_ bytes: ArraySlice<UInt8>, as format: String) -> Bool {
        String(decoding: bytes, as: UTF8.self).withCString { text in
            strptime(text, format, &self).map { UnsafePointer($0) - text } == bytes.count
        }
    }
}

extension TextBuffer {
    package mutating func append(_ time: Timestamp, alwaysWithFraction: Bool = false) {
        append(room: ByteWriter.roomForTime) { $0.append(time, alwaysWithFraction: alwaysWithFraction) }
    }
}

extension ByteWriter {
    static let roomForTime: Int = 48

    mutating func append(_ time: Timestamp, alwaysWithFraction: Bool = false) {
        if let (year, month, day) = time.date?.parts {
            append(year, width: 4)
            append(ascii: "-")
            append(month, width: 2)
            append(ascii: "-")
            append(day, width: 2)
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
        if alwaysWithFraction || time.millisecondOfDay % 1000 != 0 {
            append(ascii: ".")
            append(Int(time.millisecondOfDay) % 1000, width: 3)
        }
        append(ascii: "Z")
    }
}
