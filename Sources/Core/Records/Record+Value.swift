import Geo
import PinfixText

/// The value of a record's key. `Text` is `String`, except within a record's own storage. See `Record.Entry`.
package enum RecordValue<Text: Equatable & Sendable>: Equatable, Sendable {
    case integer(Int)
    /// A number that is written with exactly this many decimals.
    case number(Double, decimals: Int)
    /// One of pinfix's own words, such as `no-signal`. The text form writes it without quotes.
    case word(Text)
    /// Free text, such as an address or a tag's name. Both forms quote it.
    case text(Text)
    /// `yes` or `no` in the text form, and `true` or `false` in JSON.
    case flag(Bool)

    init(_ decimal: ScaledDecimal) {
        self = decimal.places == 0 ? .integer(decimal.digits) : .number(decimal.value, decimals: decimal.places)
    }

    @inline(__always) func mapText<Other>(_ transform: (Text) -> Other) -> RecordValue<Other> {
        switch self {
        case .integer(let value): .integer(value)
        case .number(let value, let decimals): .number(value, decimals: decimals)
        case .word(let word): .word(transform(word))
        case .text(let text): .text(transform(text))
        case .flag(let isSet): .flag(isSet)
        }
    }
}

extension Record.Value {
    /// `value` rounded to at most `decimals` places (0 to 9), without trailing zeros.
    ///
    /// Returns nil if `value` is nil, not finite, or too large to be a measurement.
    package static func rounded(_ value: Double?, decimals: Int) -> Record.Value? {
        guard let value, abs(value) < 1e9 else { return nil }
        return Self(ScaledDecimal(value, decimals: decimals, trimmingZeros: true))
    }

    /// A latitude or longitude.
    package static func degrees(_ value: Double) -> Record.Value { .number(value, decimals: 8) }

    /// A time, such as a visit's arrival.
    package static func time(_ time: Timestamp) -> Record.Value { .word(time.iso8601) }

    /// Free text, or nil if `text` is nil or empty.
    package static func nonEmpty(_ text: String?) -> Record.Value? {
        guard let text, !text.isEmpty else { return nil }
        return .text(text)
    }

    /// The word of an enum's case, or nil if `choice` is nil.
    static func word(for choice: (some RawRepresentable<String>)?) -> Record.Value? {
        choice.map { .word($0.rawValue) }
    }

    package var asNumber: Double? {
        switch self {
        case .integer(let value): Double(value)
        case .number(let value, _): value
        // Some programs save every JSON value as a string.
        case .text(let text): Self.number(in: text)
        case .word, .flag: nil
        }
    }

    private static func number(in text: String) -> Double? {
        var trimmed = text.trimmed
        return trimmed.withUTF8 { Record.Value(number: $0) }?.asNumber
    }

    package var asText: String? {
        switch self {
        case .word(let text), .text(let text): text
        case .integer, .number, .flag: nil
        }
    }

    var asInteger: Int? { asNumber.flatMap { Int(exactly: $0) } }

    /// A number of seconds, to the millisecond. Nil if it is over 300 years or so, which no real duration is.
    var asSeconds: Duration? {
        guard let seconds = asNumber, abs(seconds) < 1e10 else { return nil }
        return .milliseconds(Int((seconds * 1000).rounded()))
    }

    var asTimestamp: Timestamp? { asText.flatMap { Timestamp(iso8601: $0) } }
}

extension RecordValue {
    /// Parses a decimal number in any form. Returns nil if `word` is not a number.
    init?(number word: LineCursor.Bytes) {
        var cursor = LineCursor(word)
        if let number: Self = cursor.takePlainNumber(), cursor.isAtEnd {
            self = number
        } else if Self.isDecimalNumber(word) {
            self.init(longNumber: String(decoding: word, as: UTF8.self))
        } else {
            return nil
        }
    }

    /// Whether `word` is digits, perhaps with a sign, a fraction and an exponent. `Double` alone would also accept
    /// words such as `nan`, `0x1F` and `5.`.
    private static func isDecimalNumber(_ word: LineCursor.Bytes) -> Bool {
        var cursor = LineCursor(word)
        _ = cursor.take("-")
        guard !cursor.take(while: { $0.isASCIIDigit }).isEmpty else { return false }
        if cursor.take("."), cursor.take(while: { $0.isASCIIDigit }).isEmpty { return false }
        return cursor.isAtEnd || cursor.take("e") || cursor.take("E")
    }

    /// Parses a number with an exponent or very many digits. Only other programs write such numbers.
    private init?(longNumber text: String) {
        if let integer = Int(text) {
            self = .integer(integer)
            return
        }
        guard let value = Double(text), abs(value) < 1e15 else { return nil }
        let wholeCount = String(Int(abs(value))).utf8.count
        self.init(ScaledDecimal(value, decimals: LineCursor.exactDigits - wholeCount, trimmingZeros: true))
    }
}
