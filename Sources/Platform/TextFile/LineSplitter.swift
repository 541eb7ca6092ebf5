import PinfixLinux

package struct Line: Equatable, Sendable {
    /// The next step for a user whose file has a line for which `isUTF8` is false.
    package static let remedyForNotUTF8: String = "Save the file as UTF-8."

    /// Counted from 1.
    package var number: Int
    /// Without the line end.
    package var bytes: ArraySlice<UInt8>
    /// The line was longer than the limit, and `bytes` holds only its start.
    package var isCut: Bool

    /// Bytes that are not UTF-8 become U+FFFD.
    package var text: String { String(decoding: bytes, as: UTF8.self) }

    /// Whether the line is valid UTF-8 and has no NUL byte, which no text file holds.
    package var isUTF8: Bool {
        if bytes.contains(0) { return false }
        // A cut may fall in the middle of a character.
        return isCut || String(validating: bytes, as: UTF8.self) != nil
    }
}

/// Splits a stream of text into lines in bounded memory, whether they end in LF, CR LF or CR.
package struct LineSplitter {
    private let limit: Int
    private var decoder: TextDecoder = TextDecoder()
    private var scanner: LineScanner = LineScanner([])
    /// The start of a line that began in an earlier chunk.
    private var partial: [UInt8] = []
    private var isPartialCut: Bool = false
    /// The last chunk ended with CR, so an LF at the start of the next belongs to the same line end.
    private var endedWithReturn: Bool = false
    private var hasEnded: Bool = false
    private var count: Int = 0

    /// A line of more than `limit` bytes is cut to that length.
    package init(limit: Int) { self.limit = limit }

    /// Adds input. Call `next` until it returns nil before adding more.
    package mutating func add(_ chunk: ArraySlice<UInt8>) { scan(decoder.decode(chunk)) }

    /// Marks the end of the input, so that a last line with no line end comes out too.
    package mutating func finish() {
        let held = decoder.decode([], isLast: true)
        if !held.isEmpty { scan(scanner.rest + held) }
        hasEnded = true
    }

    package mutating func next() -> Line? {
        if let line = scanner.next() { return finishLine(with: scanner.buffer[line.text]) }
        keep(scanner.rest)
        // Release the caller's buffer, so that the next read into it does not have to copy it.
        scanner = LineScanner([])
        return hasEnded && !partial.isEmpty ? finishLine(with: []) : nil
    }

    private mutating func scan(_ text: ArraySlice<UInt8>) {
        guard !text.isEmpty else { return }
        let completesLineEnd = endedWithReturn && text.first == .lineFeed
        scanner = LineScanner(completesLineEnd ? text.dropFirst() : text)
        endedWithReturn = text.last == .carriageReturn
    }

    private mutating func keep(_ bytes: ArraySlice<UInt8>) {
        if partial.count + bytes.count > limit { isPartialCut = true }
        partial.append(contentsOf: bytes.prefix(limit - partial.count))
    }

    private mutating func finishLine(with tail: ArraySlice<UInt8>) -> Line {
        count += 1
        if partial.isEmpty, tail.count <= limit { return Line(number: count, bytes: tail, isCut: false) }
        keep(tail)
        let line = Line(number: count, bytes: partial[...], isCut: isPartialCut)
        partial = []
        isPartialCut = false
        return line
    }
}

/// Reads the lines of a file that a user named, in bounded memory.
package struct LineReader {
    package let file: InputFile
    private var splitter: LineSplitter
    /// Whether the file has been read to its end. A line that comes after that has no line end.
    package private(set) var hasEnded: Bool = false

    package init(_ file: InputFile, lineLimit: Int) {
        self.file = file
        splitter = LineSplitter(limit: lineLimit)
    }

    /// Returns the next line if it has been read already. After nil, `next` may wait for input.
    package mutating func nextBuffered() -> Line? { splitter.next() }

    package mutating func next() throws(Failure) -> Line? {
        while true {
            if let line = splitter.next() { return line }
            if hasEnded { return nil }
            if let chunk = try file.nextChunk() {
                splitter.add(chunk)
            } else {
                splitter.finish()
                hasEnded = true
            }
        }
    }
}
