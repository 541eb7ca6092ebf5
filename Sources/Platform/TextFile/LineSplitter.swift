import PinfixLinux

package struct Line: Equatable, Sendable {
    /// Counted from 1.
    package var number: Int
    /// Without the line end.
    package var bytes: ArraySlice<UInt8>
    /// The line was longer than the limit, and `bytes` holds only its start.
    package var isCut: Bool

    /// Bytes that are not UTF-8 become U+FFFD.
    package var text: String { String(decoding: bytes, as: UTF8.self) }

    /// If the line is not UTF-8, the encoding to name in the advice. It is never used for reading.
    package var suspectedEncoding: TextEncoding? {
        if number == 1, let encoding = TextEncoding(unmarkedUTF16: bytes) { return encoding }
        return isCut || String(validating: bytes, as: UTF8.self) != nil ? nil : .windows1252
    }
}

/// Splits saved text into lines in bounded memory, whether lines end in LF, CR LF or CR.
package struct LineSplitter {
    private let limit: Int
    private var decoder: TextDecoder = TextDecoder()
    private var unread: ArraySlice<UInt8> = []
    private var partial: [UInt8] = []
    private var isCut: Bool = false
    private var followsCarriageReturn: Bool = false
    private var hasEnded: Bool = false
    private var count: Int = 0

    package init(limit: Int) { self.limit = limit }

    /// Adds input. Call `next` until it returns nil before adding more.
    package mutating func add(_ chunk: ArraySlice<UInt8>) { unread = decoder.decode(chunk) }

    /// Marks the end of the input, so that a last line with no line end comes out too.
    package mutating func finish() {
        unread += decoder.decode([], isLast: true)
        hasEnded = true
    }

    package mutating func next() -> Line? {
        if followsCarriageReturn, let first = unread.first {
            followsCarriageReturn = false
            if first == 0x0A { unread.removeFirst() }
        }
        guard let end = unread.firstIndex(where: { $0 == 0x0A || $0 == 0x0D }) else {
            keep(unread)
            unread = []
            return hasEnded && !partial.isEmpty ? line(endingWith: []) : nil
        }
        let head = unread[..<end]
        followsCarriageReturn = unread[end] == 0x0D
        unread = unread[(end + 1)...]
        return line(endingWith: head)
    }

    private mutating func keep(_ bytes: ArraySlice<UInt8>) {
        if partial.count + bytes.count > limit { isCut = true }
        partial.append(contentsOf: bytes.prefix(limit - partial.count))
    }

    private mutating func line(endingWith tail: ArraySlice<UInt8>) -> Line {
        count += 1
        if partial.isEmpty { return Line(number: count, bytes: tail.prefix(limit), isCut: tail.count > limit) }
        keep(tail)
        defer {
            partial = []
            isCut = false
        }
        return Line(number: count, bytes: partial[...], isCut: isCut)
    }
}

/// The lines of a file that a user named, in bounded memory.
package struct LineReader {
    package let file: InputFile
    private var splitter: LineSplitter
    /// Whether the file has been read to its end, so that a line which still comes has no line end.
    package private(set) var hasEnded: Bool = false

    package init(_ file: InputFile, lineLimit: Int) {
        self.file = file
        splitter = LineSplitter(limit: lineLimit)
    }

    /// The next line that needs no more input. When there is none, it is time to flush any answers.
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
