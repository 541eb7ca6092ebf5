import Geo
import PinfixLocation
import PinfixText

/// The two spellings of a record.
package enum RecordFormat: String, CaseIterable, Sendable {
    case text, json
}

/// One line of a journal: a time, an event and flat keys in order.
package struct Record: Equatable, Sendable {
    package enum Value: Equatable, Sendable {
        case integer(Int)
        /// Written with exactly this many decimals.
        case number(Double, decimals: Int)
        /// One of pinfix's own words, such as `no-signal`: bare in the text form.
        case word(String)
        /// Anyone's text: always quoted.
        case text(String)
        /// `yes` or `no` in the text form.
        case flag(Bool)
    }

    package struct Field: Equatable, Sendable {
        package var key: String
        package var value: Value

        /// Comparing two strings that differ is slow, and their lengths settle most comparisons.
        @inline(__always) static func isSame(_ key: String, _ other: String) -> Bool {
            key.utf8.count == other.utf8.count && key == other
        }
    }

    package var time: Timestamp
    package var event: String
    package internal(set) var fields: [Field] = []

    package init(time: Timestamp, event: String) {
        self.time = time
        self.event = event
    }

    /// Setting nil leaves the key out: what is not known is never written.
    package subscript(key: String) -> Value? {
        get { fields.first { Field.isSame($0.key, key) }?.value }
        set {
            switch (fields.firstIndex { Field.isSame($0.key, key) }, newValue) {
            case (let index?, let value?): fields[index].value = value
            case (let index?, nil): fields.remove(at: index)
            case (nil, let value?): fields.append(Field(key: key, value: value))
            case (nil, nil): break
            }
        }
    }

    /// Faster than the subscript, for a key that the record does not have yet.
    mutating func appendNew(_ key: String, _ value: Value?) {
        if let value { fields.append(Field(key: key, value: value)) }
    }
}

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
        text.flatMap { $0.isEmpty ? nil : .text($0) }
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

    package func integer(_ key: String) -> Int? { number(key).flatMap { Int(exactly: $0) } }

    package func seconds(_ key: String) -> Duration? {
        number(key).flatMap { abs($0) < 1e10 ? .milliseconds(Int(($0 * 1000).rounded())) : nil }
    }

    package func timestamp(_ key: String) -> Timestamp? { text(key).flatMap { Timestamp(iso8601: $0) } }

    /// The place that `lat` and `lon` state.
    package var coordinate: Coordinate? {
        guard let latitude = number("lat"), let longitude = number("lon") else { return nil }
        return Coordinate(latitude: latitude, longitude: longitude)
    }

    /// Whether a text holds U+FFFD, as it does where the line was not UTF-8.
    package var hasReplacedBytes: Bool {
        fields.contains {
            $0.value.asText.map { $0.utf8.contains(0xEF) && $0.unicodeScalars.contains("\u{FFFD}") } ?? false
        }
    }

    /// Nil for an event that this release does not know.
    package var name: Event.Name? { Event.Name(rawValue: event) }

    /// Whether the record says where the receiver was at the record's time.
    ///
    /// A tag names an older fix, and a visit is written after leaving, so neither does.
    package var locatesReceiver: Bool {
        switch name {
        case .fix, .position, .found, .paused, .resumed, .enter, .exit, .inside: coordinate != nil
        default: false
        }
    }

    /// An empty record whose keys are meant for `appendFields`, which writes no time or event.
    package static var bare: Record { Record(time: Timestamp(date: nil, millisecondOfDay: 0), event: "") }

    /// Appends the record as one line, with its line end.
    package func append(to buffer: inout TextBuffer, format: RecordFormat) {
        buffer.append(room: room) { writer in
            if format == .json { writer.append("{\"time\":\"") }
            writer.append(time)
            writer.append(format == .json ? "\",\"event\":\"" : " ")
            writer.append(event)
            if format == .json { writer.append(ascii: "\"") }
            appendKeys(to: &writer, format: format, isFirst: false)
            writer.append(format == .json ? "}\n" : "\n")
        }
    }

    /// Appends the keys alone as one line, with its line end.
    package func appendFields(to buffer: inout TextBuffer, format: RecordFormat) {
        buffer.append(room: room) { writer in
            if format == .json { writer.append(ascii: "{") }
            appendKeys(to: &writer, format: format, isFirst: true)
            writer.append(format == .json ? "}\n" : "\n")
        }
    }

    /// Appends the keys as members of a JSON object that the caller opens and closes.
    package func appendMembers(to buffer: inout TextBuffer, isFirst: Bool) {
        buffer.append(room: room) { appendKeys(to: &$0, format: .json, isFirst: isFirst) }
    }

    /// The record without a line end.
    package func line(_ format: RecordFormat) -> String {
        var buffer = TextBuffer()
        append(to: &buffer, format: format)
        return String(decoding: buffer.bytes.dropLast(), as: UTF8.self)
    }

    /// No spelling of the record is longer.
    private var room: Int {
        let frame = ByteWriter.roomForTime + event.utf8.count + 32
        return fields.reduce(frame) { $0 + $1.key.utf8.count + 4 + $1.value.room }
    }

    private func appendKeys(to writer: inout ByteWriter, format: RecordFormat, isFirst: Bool) {
        var needsSeparator = !isFirst
        for field in fields {
            // An address part is always a text, so the word in `state=searching` stays.
            if format == .text, case .text = field.value,
                Self.addressParts.contains(where: { Field.isSame($0, field.key) })
            {
                continue
            }
            writer.append(key: field.key, format: format, isFirst: !needsSeparator)
            needsSeparator = true
            field.value.append(to: &writer, format: format)
        }
    }
}

extension Record.Value {
    package func append(to buffer: inout TextBuffer, format: RecordFormat) {
        buffer.append(room: room) { append(to: &$0, format: format) }
    }

    fileprivate var room: Int { asText.map(ByteWriter.room(forQuoted:)) ?? ByteWriter.roomForNumber }

    func append(to writer: inout ByteWriter, format: RecordFormat) {
        switch self {
        case .integer(let value): writer.append(value)
        case .number(let value, let decimals): writer.append(value, decimals: decimals)
        case .word(let word) where format == .text && Record.isWord(word): writer.append(word)
        case .word(let text), .text(let text): writer.append(quoted: text)
        case .flag(let isSet) where format == .text: writer.append(isSet ? "yes" : "no")
        case .flag(let isSet): writer.append(isSet ? "true" : "false")
        }
    }
}

extension ByteWriter {
    /// All that stands before a value.
    mutating func append(key: String, format: RecordFormat, isFirst: Bool) {
        if !isFirst { append(ascii: format == .json ? "," : " ") }
        if format == .json { append(ascii: "\"") }
        append(key)
        if format == .json { append(ascii: "\"") }
        append(ascii: format == .json ? ":" : "=")
    }
}
