/// Finds the sentences in a stream of bytes, and checks their checksums.
///
/// The bytes are copied to a buffer in which a NUL and padding follow them. So no scan checks its bounds, and a
/// sentence that straddles two chunks waits there, to be read as fast as any other.
struct Framer {
    private enum Place { case lineStart, midLine, comment }

    /// What becomes of a sentence that a line end has cut short.
    private enum Joining {
        case joined(star: UnsafeMutablePointer<UInt8>, next: UnsafeMutablePointer<UInt8>)
        case needsMore, failed
    }

    /// Many times the longest sentence, and small enough to stay in the fastest cache.
    private static var capacity: Int { 2048 }

    let acceptsMissingChecksums: Bool
    let skipsComments: Bool
    private let buffer: UnsafeMutablePointer<UInt8>
    /// For each checksum, how a sentence usually ends: two digits, CR and LF.
    private let endings: Table<UInt32>
    private var cursor: UnsafeMutablePointer<UInt8>
    private var limit: UnsafeMutablePointer<UInt8>
    private var place: Place = .lineStart
    /// Whether the bytes end with a line that the next may continue.
    private var awaitsNextLine: Bool = false
    private var hasInputEnded: Bool = false
    private var ubx: UBXDetector = UBXDetector()
    /// While it is set, the bytes from the first that could begin a UBX frame are not read but counted in `unread`.
    var stopsAtUBX: Bool = false
    var unread: Int = 0

    init(arena: inout Arena, acceptsMissingChecksums: Bool, skipsComments: Bool) {
        self.acceptsMissingChecksums = acceptsMissingChecksums
        self.skipsComments = skipsComments
        buffer = arena.table(repeating: 0, count: Self.capacity + Sentence.padding).base
        endings = arena.table(repeating: code("\r", "\n") << 16, count: 256)
        cursor = buffer
        limit = buffer
        let digit = { (value: Int) in UInt32(value < 10 ? 0x30 + value : 0x41 + value - 10) }
        for sum in 0..<256 { endings[sum] |= digit(sum >> 4) | digit(sum & 15) << 8 }
    }

    /// Once `next` has returned nil, only the start of a sentence can be left. A whole line holds up no epoch.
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

    /// The next valid sentence, which lasts until the next `append`, or nil if that needs more bytes.
    @_transparent mutating func next(_ counts: inout EpochDecoder.Counts) -> Sentence? {
        takeClean() ?? search(&counts)
    }

    /// The usual kind of sentence: whole, with no blank or stray byte, and with the right checksum.
    @_transparent private mutating func takeClean() -> Sentence? {
        guard _fastPath(cursor[0] == "$") || cursor[0] == "!", place != .comment, ubx.isIdle else { return nil }
        let start = cursor + 1
        let (end, sum) = Self.scan(from: start)
        guard _fastPath(end[0] == "*"), _fastPath(end - start <= Sentence.longestBody) else { return nil }
        if _fastPath(UnsafeRawPointer(end + 1).loadUnaligned(as: UInt32.self) == endings[Int(sum)]) {
            place = .lineStart
            cursor = end + 5
        } else {
            guard end[1].hexValue == sum &>> 4, end[2].hexValue == sum & 15 else { return nil }
            place = end[3].isLineEnd ? .lineStart : .midLine
            cursor = end + (place == .lineStart ? 4 : 3)
        }
        return Sentence(start: start, end: end)
    }

    /// The next byte that no field holds, and the checksum of those before it.
    @inline(__always)
    private static func scan(from start: UnsafeMutablePointer<UInt8>) -> (UnsafeMutablePointer<UInt8>, sum: UInt8) {
        var sum = Block()
        var next = start
        // One comparison finds `*`, `$`, blanks, quotes, line ends, binary data and the NUL at the limit.
        while !Block(at: next).lanes(below: "+").hasAny {
            sum ^= Block(at: next)
            next += 16
        }
        let count = Block(at: next).lanes(below: "+").firstLane
        return (next + count, (sum ^ Block(at: next) & Block(firstLanes: count)).exclusiveOr)
    }

    /// The long way: through noise, comments, and sentences that are untidy, damaged or unfinished.
    @inline(never) private mutating func search(_ counts: inout EpochDecoder.Counts) -> Sentence? {
        while cursor < limit {
            let byte = cursor[0]
            if place != .comment, byte == "$" || byte == "!" {
                let start = cursor
                if let sentence = takeUntidy(&counts) { return sentence }
                if cursor == start { return nil }
            } else if byte == UBXDetector.firstByte, stopsAtUBX {
                unread = limit - cursor
                limit = cursor
                limit[0] = 0
            } else {
                place = place(after: byte)
                pass(to: cursor + 1, &counts)
                if place != .lineStart, ubx.isIdle { skipInertBytes() }
            }
            if let sentence = takeClean() { return sentence }
        }
        return nil
    }

    /// Moves over the bytes of a comment or of noise that can change nothing.
    private mutating func skipInertBytes() {
        while cursor < limit {
            let block = Block(at: cursor)
            let stops =
                place == .comment
                ? block.lanes(below: "\u{0E}")
                : block.lanes(of: "$") | block.lanes(of: "!") | block.lanes(of: "\r") | block.lanes(of: "\n")
                    | block.lanes(equalTo: Block(repeating: UBXDetector.firstByte))
            cursor = min(limit, cursor + (stops.hasAny ? stops.firstLane : 16))
            if stops.hasAny { return }
        }
    }

    private func place(after byte: UInt8) -> Place {
        if byte.isLineEnd { return .lineStart }
        // A `#` after a line end also turns up by chance in binary data, which bytes below a tab give away.
        if place == .comment { return byte < 9 ? .midLine : .comment }
        if place == .lineStart, byte == "#", skipsComments { return .comment }
        return byte.isBlank || byte == "\"" ? place : .midLine
    }

    /// Leaves the cursor where it is if the sentence is unfinished.
    private mutating func takeUntidy(_ counts: inout EpochDecoder.Counts) -> Sentence? {
        let start = cursor + 1
        var end = Self.scan(from: start).0
        while end[0].isText, end[0] != "*", end[0] != "$" { end += 1 }
        end = min(end, start + Sentence.longestBody)
        let hasStar = end[0] == "*"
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
        // On a live line that has no checksums, waiting for the next line would make every epoch late.
        if digits < 2, next[0].isLineEnd, skipsComments || !acceptsMissingChecksums {
            switch join(from: start) {
            case .joined(let star, let rest):
                place = .midLine
                pass(to: rest, &counts)
                let sentence = Self.tidy(from: start, to: star).0
                if sentence.hasAddress { ubx = UBXDetector() }
                return sentence
            case .needsMore where !hasInputEnded:
                awaitsNextLine = limit[-1].isLineEnd
                return nil
            case .needsMore, .failed: break
            }
        }
        let lacksChecksum = end[0].isLineEnd
        place = lacksChecksum ? .lineStart : .midLine
        pass(to: lacksChecksum ? next + 1 : next, &counts)
        guard hasStar || lacksChecksum else { return nil }
        let (sentence, sums) = Self.tidy(from: start, to: end)
        // `*3` for `*03` still checks all eight bits.
        let isWhole = digits == 2 || (digits == 1 && (next[0].isLineEnd || next[0] == "\""))
        if isWhole, stated == sums.asSent || stated == sums.tidied {
            // The frame that seemed to be under way was a false start.
            if sentence.hasAddress { ubx = UBXDetector() }
            return sentence
        }
        guard sentence.hasAddress, hasStar || sentence.fieldCount > 0 else { return nil }
        if hasStar { counts.badChecksums &+= 1 } else { counts.missingChecksums &+= 1 }
        return lacksChecksum && acceptsMissingChecksums ? sentence : nil
    }

    /// Reads on across line ends, and changes nothing. Only the checksum shows that the parts belong together.
    private func join(from start: UnsafeMutablePointer<UInt8>) -> Joining {
        var sums: (asSent: UInt8, tidied: UInt8) = (0, 0)
        var star: UnsafeMutablePointer<UInt8>?
        var firstDigit: UInt8?
        var length = 0
        for offset in 0..<2 &* Sentence.longestBody {
            let next = start + offset
            let byte = next[0]
            if next == limit { return .needsMore }
            if byte.isLineEnd {
                if let star, firstDigit == sums.asSent || firstDigit == sums.tidied {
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
                return stated == sums.asSent || stated == sums.tidied ? .joined(star: star, next: next + 1) : .failed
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

    private mutating func pass(to end: UnsafeMutablePointer<UInt8>, _ counts: inout EpochDecoder.Counts) {
        // No frame begins inside a sentence.
        if !ubx.isIdle || !cursor[0].isText {
            for byte in cursor..<end where ubx.take(byte.pointee) { counts.ubxFrames &+= 1 }
        }
        cursor = end
    }

    /// Undoes in place what editors do (blanks, quotes, letter case), and gives the checksums from before and after.
    private static func tidy(from start: UnsafeMutablePointer<UInt8>, to end: UnsafeMutablePointer<UInt8>)
        -> (Sentence, sums: (asSent: UInt8, tidied: UInt8))
    {
        var sums: (asSent: UInt8, tidied: UInt8) = (0, 0)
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
