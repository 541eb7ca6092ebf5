import Geo
import Text

extension Record {
    /// An empty record whose keys are meant for `appendFields`, which writes no time or event.
    package static var bare: Record { Record(time: Timestamp(date: nil, millisecondOfDay: 0), event: "") }

    /// Appends the record as one line, with its line end.
    package func append(to buffer: inout TextBuffer, format: RecordFormat) {
        switch format {
        case .text:
            buffer.append(time)
            buffer.append(ascii: " ")
            buffer.append(event)
            appendPairs(to: &buffer, isFirst: false)
        case .json:
            buffer.append("{\"time\":\"")
            buffer.append(time)
            buffer.append("\",\"event\":\"")
            buffer.append(event)
            buffer.append(ascii: "\"")
            appendMembers(to: &buffer, isFirst: false)
            buffer.append(ascii: "}")
        }
        buffer.append(ascii: "\n")
    }

    /// Appends the keys alone as one line, with its line end.
    package func appendFields(to buffer: inout TextBuffer, format: RecordFormat) {
        switch format {
        case .text:
            appendPairs(to: &buffer, isFirst: true)
        case .json:
            buffer.append(ascii: "{")
            appendMembers(to: &buffer, isFirst: true)
            buffer.append(ascii: "}")
        }
        buffer.append(ascii: "\n")
    }

    /// The record without a line end.
    package func line(_ format: RecordFormat) -> String {
        var buffer: TextBuffer = TextBuffer()
        append(to: &buffer, format: format)
        return String(decoding: buffer.bytes.dropLast(), as: UTF8.self)
    }

    /// Appends the keys as members of a JSON object that the caller opens and closes.
    package func appendMembers(to buffer: inout TextBuffer, isFirst: Bool) {
        var needsComma: Bool = !isFirst
        for field in fields {
            if needsComma { buffer.append(ascii: ",") }
            needsComma = true
            buffer.append(ascii: "\"")
            buffer.append(field.key)
            buffer.append(ascii: "\"")
            buffer.append(ascii: ":")
            field.value.append(to: &buffer, format: .json)
        }
    }

    private func appendPairs(to buffer: inout TextBuffer, isFirst: Bool) {
        var needsSpace: Bool = !isFirst
        for field in fields {
            // An address part is always a text, so the word in `state=searching` stays.
            if case .text = field.value, Self.isAddressPart(field.key) { continue }
            if needsSpace { buffer.append(ascii: " ") }
            needsSpace = true
            buffer.append(field.key)
            buffer.append(ascii: "=")
            field.value.append(to: &buffer, format: .text)
        }
    }
}

extension Record.Value {
    package func append(to buffer: inout TextBuffer, format: RecordFormat) {
        switch self {
        case .integer(let value): buffer.append(value)
        case .number(let value, let decimals): buffer.append(value, decimals: decimals)
        case .word(let word) where format == .text && Record.isWord(word): buffer.append(word)
        case .word(let text), .text(let text): buffer.append(quoted: text)
        case .flag(let isSet) where format == .text: buffer.append(isSet ? "yes" : "no")
        case .flag(let isSet): buffer.append(isSet ? "true" : "false")
        }
    }
}
