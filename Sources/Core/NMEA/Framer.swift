/// Finds the sentences in a stream of bytes, and checks their checksums.
///
/// The bytes are copied into a buffer, and followed there by a NUL and padding. Every scan stops at the NUL, so none
/// has to check bounds. A sentence that is split between two chunks waits in the buffer until it is whole.
///
/// `takeClean` is the fast path for a well-formed sentence, and `search` handles everything else.
struct Framer {
    /// Where the cursor is in its line.
    private enum Place { case lineStart, midLine, comment }

    /// The result of trying to continue a sentence on the next line.
    private enum Joining {
        case joined(star: UnsafeMutablePointer<UInt8>, next: UnsafeMutablePointer<UInt8>)
        case needsMore, failed
    }

    /// The checksum of a sentence's bytes as they are, and after `tidy` has removed blanks and quotes and restored the
    /// upper case. The stated checksum may match either.
    private struct Checksums {
        var asSent: UInt8 = 0
        var tidied: UInt8 = 0

        func contains(_ stated: UInt8) -> Bool { stated == asSent || stated == tidied }
    }

    /// As much as a tty holds, and small enough to stay in the processor's fastest cache.
    private static var capacity: Int { 4096 }

    let acceptsMissingChecksums: Bool
    let skipsComments: Bool
    private let buffer: UnsafeMutablePointer<UInt8>
    /// For each checksum, the four bytes that normally follow the `*`: two hexadecimal digits, CR and LF. One
    /// comparison with this table checks the checksum and the line end together.
    private let endings: Table<UInt32>
    /// The bytes from `cursor` up to `limit` have not been read yet.
    private var cursor: UnsafeMutablePointer<UInt8>
    private var limit: UnsafeMutablePointer<UInt8>
    private var place: Place = .lineStart
    /// Whether the bytes end with a whole line that lacks its checksum, which the next line may supply.
    private var awaitsNextLine: Bool = false
    private var hasInputEnded: Bool = false
    /// If set, reading stops before this byte, and the bytes from there on are dropped from the buffer.
    var stopByte: UInt8?
    /// How many bytes were dropped because of `stopByte`.
    var unread: Int = 0

    init(arena: inout Arena, acceptsMissingChecksums: Bool, skipsComments: Bool) {
        self.acceptsMissingChecksums = acceptsMissingChecksums
        self.skipsComments = skipsComments
        buffer = arena.table(repeating: 0, count: Self.capacity + Sentence.padding).base
        endings = arena.table(repeating: code("\r", "\n") << 16, count: 256)
        cursor = buffer
        limit = buffer
        let hexDigits: StaticString = "0123456789ABCDEF"
        for sum in 0..<256 {
            endings[sum] |= UInt32(hexDigits.utf8Start[sum / 16]) | UInt32(hexDigits.utf8Start[sum % 16]) << 8
        }
    }

    /// Whether the bytes end in the middle of a sentence. It is valid once `next` has returned nil. A whole line that
    /// only lacks its checksum does not count, so that it cannot delay an epoch.
    var isInSentence: Bool { cursor != limit && !awaitsNextLine }

    /// Appends the bytes from `offset` on, as far as they fit, and returns how many.
    mutating func append(_ bytes: ArraySlice<UInt8>, from offset: Int) -> Int {
        bytes.dropFirst(offset).withUnsafeBytes { append($0) }
    }

    #if !DEBUG && compiler(>=6.3)
        @_noAllocation
    #endif
    private mutating func append(_ bytes: UnsafeRawBufferPointer) -> Int {
        guard let source = bytes.baseAddress else { return 0 }
        let kept = limit - cursor
        let count = min(bytes.count, Self.capacity - kept)
        UnsafeMutableRawPointer(buffer).copyMemory(from: cursor, byteCount: kept)
        UnsafeMutableRawPointer(buffer + kept).copyMemory(from: source, byteCount: count)
        cursor = buffer
        limit = buffer + kept + count
        limit[0] = 0
        awaitsNextLine = false
        hasInputEnded = false
        return count
    }

    /// Supplies the line end that the last line of a log may lack.
    mutating func endLine() {
        guard cursor != limit else {
            place = .lineStart
            return
        }
        if !hasInputEnded { _ = withUnsafeBytes(of: UInt8(ascii: "\n")) { append($0) } }
        hasInputEnded = true
    }

    /// Returns the next valid sentence, or nil if more bytes are needed. The next `append` overwrites its text.
    @_transparent mutating func next(_ counts: inout EpochDecoder.Counts) -> Sentence? {
        takeClean() ?? search(&counts)
    }

    /// Takes the sentence at the cursor if it is whole, has no blank or stray byte, and has the right checksum.
    @_transparent private mutating func takeClean() -> Sentence? {
        guard _fastPath(cursor[0] == "$") || cursor[0] == "!", place != .comment else { return nil }
        let start = cursor + 1
        let (end, sum) = Self.scan(from: start)
        guard _fastPath(end[0] == "*"), _fastPath(end - start <= Sentence.longestBody) else { return nil }
        if _fastPath(UnsafeRawPointer(end + 1).loadUnaligned(as: UInt32.self) == endings[Int(sum)]) {
            place = .lineStart
            cursor = end + 5
        } else {
            // The checksum may be in lower case, or be followed by something other than CR LF.
            guard end[1].hexValue == sum &>> 4, end[2].hexValue == sum & 15 else { return nil }
            place = end[3].isLineEnd ? .lineStart : .midLine
            cursor = end + (place == .lineStart ? 4 : 3)
        }
        return Sentence(start: start, end: end)
    }

    /// Finds the first byte that cannot be part of a clean sentence's fields, and the checksum of the bytes before it.
    @inline(__always)
    private static func scan(from start: UnsafeMutablePointer<UInt8>) -> (UnsafeMutablePointer<UInt8>, sum: UInt8) {
        var sum = Block()
        var next = start
        // `*`, `$`, blanks, quotes, line ends and the final NUL all lie below `+`, so one comparison finds any of them.
        while !Block(at: next).lanes(below: "+").hasAny {
            sum ^= Block(at: next)
            next += 16
        }
        let count = Block(at: next).lanes(below: "+").firstLane
        sum ^= Block(at: next) & Block(firstLanes: count)
        return (next + count, sum.exclusiveOr)
    }

    /// The slow path. It skips noise and comments, and handles sentences that are untidy, damaged or unfinished.
    @inline(never) private mutating func search(_ counts: inout EpochDecoder.Counts) -> Sentence? {
        while cursor < limit {
            let byte = cursor[0]
            if place != .comment, byte == "$" || byte == "!" {
                let start = cursor
                if let sentence = takeUntidy(&counts) { return sentence }
                if cursor == start { return nil }
            } else if byte == stopByte {
                unread = limit - cursor
                limit = cursor
                limit[0] = 0
            } else {
                place = place(after: byte)
                cursor += 1
                if place != .lineStart { skipInertBytes() }
            }
            if let sentence = takeClean() { return sentence }
        }
        return nil
    }

    /// Skips a comment or noise 16 bytes at a time, up to the next byte that `search` has to look at.
    private mutating func skipInertBytes() {
        while cursor < limit {
            let stops = significantLanes(of: Block(at: cursor))
            cursor = min(limit, cursor + (stops.hasAny ? stops.firstLane : Block.scalarCount))
            if stops.hasAny { return }
        }
    }

    @inline(__always) private func significantLanes(of block: Block) -> Block {
        // In a comment, stop at every control character up to CR, and at every byte outside ASCII.
        if place == .comment { return block.lanes(below: "\u{0E}") }
        let stops = block.lanes(of: "$") | block.lanes(of: "!") | block.lanes(of: "\r") | block.lanes(of: "\n")
        guard let stopByte else { return stops }
        return stops | block.lanes(equalTo: Block(repeating: stopByte))
    }

    private func place(after byte: UInt8) -> Place {
        if byte.isLineEnd { return .lineStart }
        // Binary data can have a line end and a `#` by chance. A byte below the tab shows that this is no comment.
        if place == .comment { return byte < UInt8(ascii: "\t") ? .midLine : .comment }
        if place == .lineStart, byte == "#", skipsComments { return .comment }
        return byte.isBlank || byte == "\"" ? place : .midLine
    }

    /// Reads the sentence at the cursor, allowing for blanks, quotes, lower case, a line break and a missing checksum.
    ///
    /// It returns nil for a sentence that is dropped or unfinished. If it is unfinished, the cursor does not move.
    private mutating func takeUntidy(_ counts: inout EpochDecoder.Counts) -> Sentence? {
        let start = cursor + 1
        var end = Self.scan(from: start).0
        while end[0].isText, end[0] != "*", end[0] != "$" { end += 1 }
        end = min(end, start + Sentence.longestBody)
        let hasStar = end[0] == "*"
        // Read up to two digits of the checksum.
        var next = hasStar ? end + 1 : end
        var stated: UInt8 = 0
        var digits = 0
        while hasStar, digits < 2, next - end < Sentence.longestBody, next[0].isBlank || next[0].hexValue != nil {
            if let digit = next[0].hexValue {
                stated = stated &<< 4 | digit
                digits += 1
            }
            next += 1
        }
        if next == limit, digits < 2 { return nil }
        // A live receiver that sends no checksums is never joined: waiting for its next line would delay every epoch.
        let isSavedLog = skipsComments
        if digits < 2, next[0].isLineEnd, isSavedLog || !acceptsMissingChecksums {
            switch join(from: start) {
            case .joined(let star, let rest):
                place = .midLine
                cursor = rest
                return Self.tidy(from: start, to: star).sentence
            case .needsMore where !hasInputEnded:
                awaitsNextLine = limit[-1].isLineEnd
                return nil
            case .needsMore, .failed: break
            }
        }
        let lacksChecksum = end[0].isLineEnd
        place = lacksChecksum ? .lineStart : .midLine
        cursor = lacksChecksum ? next + 1 : next
        guard hasStar || lacksChecksum else { return nil }
        let (sentence, sums) = Self.tidy(from: start, to: end)
        // Accept a checksum that has lost its leading zero, such as `*3` for `*03`. All eight bits are still checked.
        let isWhole = digits == 2 || (digits == 1 && (next[0].isLineEnd || next[0] == "\""))
        if isWhole, sums.contains(stated) { return sentence }
        // Count a dropped sentence only if it looks like one, and not every chance `$` in noise.
        guard sentence.hasAddress, hasStar || sentence.fieldCount > 0 else { return nil }
        if hasStar { counts.badChecksums &+= 1 } else { counts.missingChecksums &+= 1 }
        return lacksChecksum && acceptsMissingChecksums ? sentence : nil
    }

    /// Tries to read a sentence across line ends. The parts are joined only if the checksum holds for the whole.
    private func join(from start: UnsafeMutablePointer<UInt8>) -> Joining {
        var sums = Checksums()
        var star: UnsafeMutablePointer<UInt8>?
        var firstDigit: UInt8?
        var length = 0
        for offset in 0..<2 &* Sentence.longestBody {
            let next = start + offset
            let byte = next[0]
            if next == limit { return .needsMore }
            if byte.isLineEnd {
                if let star, let firstDigit, sums.contains(firstDigit) {
                    return .joined(star: star, next: next)
                }
            } else if let star {
                if byte.isBlank { continue }
                guard let digit = byte.hexValue else { return .failed }
                guard let first = firstDigit else {
                    firstDigit = digit
                    continue
                }
                let stated = first &<< 4 | digit
                return sums.contains(stated) ? .joined(star: star, next: next + 1) : .failed
            } else if byte == "*" {
                star = next
            } else {
                length &+= 1
                let opensLine = byte == "$" || (next[-1].isLineEnd && (byte == "!" || byte == "#"))
                guard byte.isText, !opensLine, length <= Sentence.longestBody else { return .failed }
                sums.asSent ^= byte
                if !byte.isBlank, byte != "\"" { sums.tidied ^= byte.uppercased }
            }
        }
        return .failed
    }

    /// Undoes what editors do to a sentence, in place: it removes blanks, quotes and line ends, and restores upper
    /// case.
    private static func tidy(from start: UnsafeMutablePointer<UInt8>, to end: UnsafeMutablePointer<UInt8>)
        -> (sentence: Sentence, sums: Checksums)
    {
        var sums = Checksums()
        var kept = start
        for index in 0..<end - start {
            let byte = start[index]
            sums.asSent ^= byte
            if byte.isBlank || byte == "\"" || byte.isLineEnd { continue }
            sums.tidied ^= byte.uppercased
            kept[0] = byte.uppercased
            kept += 1
        }
        kept[0] = UInt8(ascii: "*")
        return (Sentence(start: start, end: kept), sums)
    }
}
