/// A whole text file as lines, for an edit that must leave every other byte as it is.
///
/// The lines are in UTF-8 and have no byte order mark. `bytes` saves them in the form in which the file was read.
/// They are split and numbered as `LineSplitter` does it, so line N of a message is `lines[N - 1]`.
package struct EditableText: Equatable, Sendable {
    package struct Line: Equatable, Sendable {
        /// Without the line end. These are bytes, so that a line which is not valid UTF-8 survives.
        package var bytes: [UInt8]
        /// Nil for a last line that has no line end.
        package var end: LineEnd?

        package var text: String { String(decoding: bytes, as: UTF8.self) }
    }

    package var lines: [Line] = []
    private let mark: ByteOrderMark?

    package init(_ saved: [UInt8]) {
        mark = ByteOrderMark(startOf: saved[...])
        var decoder = TextDecoder()
        var scanner = LineScanner(decoder.decode(saved[...], isLast: true))
        while let line = scanner.next() { lines.append(Line(bytes: Array(scanner.buffer[line.text]), end: line.end)) }
        if !scanner.rest.isEmpty { lines.append(Line(bytes: Array(scanner.rest), end: nil)) }
    }

    /// The file to save, with the mark and the encoding that it had.
    package var bytes: [UInt8] {
        let text = unmarkedBytes
        return mark?.encode(text) ?? text
    }

    /// The file to save, as plain UTF-8 with no byte order mark.
    package var unmarkedBytes: [UInt8] { lines.flatMap { $0.bytes + ($0.end?.bytes ?? []) } }

    /// Inserts lines that end as the file's first line does. The line before them gets a line end if it has none.
    package mutating func insert(_ texts: [String], at index: Int) {
        guard !texts.isEmpty else { return }
        let end = lines.first?.end ?? .lineFeed
        if index > 0, lines[index - 1].end == nil { lines[index - 1].end = end }
        lines.insert(contentsOf: texts.map { Line(bytes: Array($0.utf8), end: end) }, at: index)
    }

    package mutating func append(_ texts: [String]) { insert(texts, at: lines.count) }
}
