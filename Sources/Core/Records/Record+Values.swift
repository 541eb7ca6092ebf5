import Geo
import PinfixText

extension Record.Value {
    /// `value` rounded to at most `decimals` places (0 to 9), without needless zeros. Nil if it is not known.
    package static func rounded(_ value: Double?, decimals: Int) -> Record.Value? {
        guard let value, abs(value) < 1e9 else { return nil }
        return Self(ScaledDecimal(value, decimals: decimals, trimmingZeros: true))
    }

    init(_ decimal: ScaledDecimal) {
        self = decimal.places == 0 ? .integer(decimal.digits) : .number(decimal.value, decimals: decimal.places)
    }

    /// A latitude or longitude.
    package static func degrees(_ value: Double) -> Record.Value { .number(value, decimals: 8) }

    /// A moment, such as a visit's arrival.
    package static func time(_ time: Timestamp) -> Record.Value { .word(time.iso8601) }

    /// Anyone's text, or nil if there is none.
    package static func nonEmpty(_ text: String?) -> Record.Value? {
        guard let text, !text.isEmpty else { return nil }
        return .text(text)
    }

    package var asNumber: Double? {
        switch self {
        case .integer(let value): Double(value)
        case .number(let value, _): value
        // Some programs save every JSON value as a string.
        case .text(let text): Record.Value(number: ArraySlice(text.trimmed.utf8))?.asNumber
        case .word, .flag: nil
        }
    }

    package var asText: String? {
        switch self {
        case .word(let text), .text(let text): text
        case .integer, .number, .flag: nil
        }
    }
}

extension Record {
    package func number(_ key: String) -> Double? { self[key]?.asNumber }

    /// A word or a text.
    package func text(_ key: String) -> String? { self[key]?.asText }

    package func timestamp(_ key: String) -> Timestamp? { text(key).flatMap { Timestamp(iso8601: $0) } }

    /// The place that `lat` and `lon` state.
    package var coordinate: Coordinate? {
        guard let latitude = number("lat"), let longitude = number("lon") else { return nil }
        return Coordinate(latitude: latitude, longitude: longitude)
    }

    /// Whether the record is one of a stream, which the next makes up for. Such records may wait, or be dropped first.
    package var isRoutine: Bool { event == "position" || event == "heading" }

    /// Whether the record says where the receiver was at the record's time.
    ///
    /// A tag names an older fix, and a visit is written after leaving, so neither does.
    package var locatesReceiver: Bool {
        switch event {
        case "fix", "position", "found", "paused", "resumed", "enter", "exit", "inside": coordinate != nil
        default: false
        }
    }
}
