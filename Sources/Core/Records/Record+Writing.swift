import Geo
import PinfixText

extension Record {
    /// Appends the record as one line, with its line end.
    package func append(to buffer: inout TextBuffer, format: RecordFormat) {
        buffer.append(room: room) { writer in
            switch format {
            case .text:
                writer.append(time)
                writer.append(ascii: " ")
                writer.append(event)
                appendFields(to: &writer, format: .text, isFirst: false)
                writer.append(ascii: "\n")
            case .json:
                writer.append("{\"time\":\"")
                writer.append(time)
                writer.append("\",\"event\":\"")
                writer.append(event)
                writer.append(ascii: "\"")
                appendFields(to: &writer, format: .json, isFirst: false)
                writer.append("}\n")
            }
        }
    }

    /// Appends the fields, without the time and the event, as one line with its line end.
    package func appendFields(to buffer: inout TextBuffer, format: RecordFormat) {
        buffer.append(room: room) { writer in
            if format == .json { writer.append(ascii: "{") }
            appendFields(to: &writer, format: format, isFirst: true)
            if format == .json { writer.append(ascii: "}") }
            writer.append(ascii: "\n")
        }
    }

    /// Appends the fields as members of a JSON object that the caller opens and closes.
    package func appendMembers(to buffer: inout TextBuffer, isFirst: Bool) {
        buffer.append(room: room) { appendFields(to: &$0, format: .json, isFirst: isFirst) }
    }

    /// The record as one line, without a line end.
    package func line(_ format: RecordFormat) -> String {
        var buffer = TextBuffer()
        append(to: &buffer, format: format)
        return String(decoding: buffer.bytes.dropLast(), as: UTF8.self)
    }

    /// An upper bound on the length of the record in either form, in bytes.
    package var room: Int {
        let roomForFrame = #"{"time":"","event":""}\#n"#.utf8.count
        let roomAroundKey = #","":"#.utf8.count
        var room = roomForFrame + ByteWriter.roomForTime + event.utf8.count
        room += entries.count * (roomAroundKey + Key.longestName + ByteWriter.roomForNumber)
        // `strings` holds the texts, the words and the names of unknown keys.
        for string in strings { room += ByteWriter.room(forQuoted: string) }
        return room
    }

    /// If `isFirst`, no separator is written before the first field.
    private func appendFields(to writer: inout ByteWriter, format: RecordFormat, isFirst: Bool) {
        var needsSeparator = !isFirst
        for entry in entries {
            switch format {
            case .text:
                guard !entry.isAddressPart else { continue }
                if needsSeparator { writer.append(ascii: " ") }
                writer.append(name(of: entry))
                writer.append(ascii: "=")
            case .json:
                if needsSeparator { writer.append(ascii: ",") }
                writer.append(ascii: "\"")
                writer.append(name(of: entry))
                writer.append(ascii: "\"")
                writer.append(ascii: ":")
            }
            value(of: entry).append(to: &writer, format: format)
            needsSeparator = true
        }
    }
}

extension Record.Entry {
    /// The value's type matters too: `state` is an address part as a text, but the service's state as a word.
    fileprivate var isAddressPart: Bool {
        guard case .text = value else { return false }
        return key?.isAddressPart ?? false
    }
}

extension Record.Value {
    package func append(to buffer: inout TextBuffer, format: RecordFormat) {
        buffer.append(room: room) { append(to: &$0, format: format) }
    }

    /// An upper bound on the length of the value in either form, in bytes.
    private var room: Int {
        switch self {
        case .word(let text), .text(let text): ByteWriter.room(forQuoted: text)
        case .integer, .number, .flag: ByteWriter.roomForNumber
        }
    }

    @inline(__always) package func append(to writer: inout ByteWriter, format: RecordFormat) {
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
