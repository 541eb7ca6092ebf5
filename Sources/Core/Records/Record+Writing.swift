import Geo
import PinfixText

extension Record {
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
            if format == .text, case .text = field.value, Self.isAddressPart(field.key) { continue }
            if needsSeparator { writer.append(ascii: format == .json ? "," : " ") }
            needsSeparator = true
            if format == .json { writer.append(ascii: "\"") }
            writer.append(field.key)
            if format == .json { writer.append(ascii: "\"") }
            writer.append(ascii: format == .json ? ":" : "=")
            field.value.append(to: &writer, format: format)
        }
    }
}

extension Record.Value {
    package func append(to buffer: inout TextBuffer, format: RecordFormat) {
        buffer.append(room: room) { append(to: &$0, format: format) }
    }

    fileprivate var room: Int { asText.map(ByteWriter.room(forQuoted:)) ?? ByteWriter.roomForNumber }

    fileprivate func append(to writer: inout ByteWriter, format: RecordFormat) {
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
