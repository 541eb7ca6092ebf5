extension UInt8 {
    package static var lineFeed: UInt8 { UInt8(ascii: "\n") }
    package static var carriageReturn: UInt8 { UInt8(ascii: "\r") }
}

/// The ways in which a saved line may end.
package enum LineEnd: Sendable {
    case lineFeed, carriageReturn, carriageReturnAndLineFeed

    package var bytes: [UInt8] {
        switch self {
        case .lineFeed: [.lineFeed]
        case .carriageReturn: [.carriageReturn]
        case .carriageReturnAndLineFeed: [.carriageReturn, .lineFeed]
        }
    }
}

/// Finds the lines in one buffer. `LineSplitter` uses it for streams, and `EditableText` for whole files.
struct LineScanner {
    let buffer: ArraySlice<UInt8>
    private var start: Int
    /// The index of the next line feed and of the next carriage return, or the buffer's end if there is none.
    /// They are remembered, so that a buffer which lacks one of them is searched for it only once.
    private var nextLineFeed: Int = -1
    private var nextReturn: Int = -1

    init(_ buffer: ArraySlice<UInt8>) {
        self.buffer = buffer
        start = buffer.startIndex
    }

    /// What follows the last line that `next` gave.
    var rest: ArraySlice<UInt8> { buffer[start...] }

    /// Returns where in `buffer` the next line's text is, or nil when no line end is left.
    mutating func next() -> (text: Range<Int>, end: LineEnd)? {
        if nextLineFeed < start { nextLineFeed = find(.lineFeed) }
        if nextReturn < start { nextReturn = find(.carriageReturn) }
        let textEnd = min(nextLineFeed, nextReturn)
        guard textEnd < buffer.endIndex else { return nil }
        let text = start..<textEnd
        start = textEnd + 1
        if textEnd == nextLineFeed { return (text, .lineFeed) }
        guard start == nextLineFeed, start < buffer.endIndex else { return (text, .carriageReturn) }
        start += 1
        return (text, .carriageReturnAndLineFeed)
    }

    private func find(_ byte: UInt8) -> Int { buffer.index(ofByte: byte, from: start) ?? buffer.endIndex }
}
