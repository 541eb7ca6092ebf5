/// Finds sentences one byte at a time: those that straddle chunks, untidy ones, and those among noise.
struct Framer {
    private enum State { case lineStart, betweenSentences, comment, body, firstDigit, secondDigit }

    enum Finding {
        case nothing
        case sentence
        case badChecksum
        case missingChecksum
    }

    static var storageSize: Int { Sentence.longestBody + Sentence.padding }

    private let body: UnsafeMutablePointer<UInt8>
    private let skipsComments: Bool
    private var state: State = .lineStart
    private var length: Int = 0
    private var statedChecksum: UInt8 = 0

    /// `storage` holds `storageSize` bytes and outlives the framer.
    init(storage: UnsafeMutablePointer<UInt8>, skipsComments: Bool) {
        body = storage
        self.skipsComments = skipsComments
    }

    var isIdle: Bool { state == .lineStart || state == .betweenSentences }
    var isInSentence: Bool { !isIdle && state != .comment }

    /// The text behind the latest finding, until the next byte is taken.
    var sentence: Sentence { Sentence(start: body, end: body + length) }

    /// Carries on after sentences that were read without the framer.
    mutating func resume(atLineStart: Bool) { state = atLineStart ? .lineStart : .betweenSentences }

    @inline(__always) mutating func take(_ byte: UInt8) -> Finding {
        switch state {
        case .lineStart, .betweenSentences:
            hunt(byte)
        case .comment:
            // A `#` after a line end also turns up by chance in binary data, which low bytes give away.
            if byte.isLineEnd || byte < ASCII.tab { resume(atLineStart: byte.isLineEnd) }
        case .body:
            return extend(with: byte)
        case .firstDigit, .secondDigit:
            return takeChecksum(byte)
        }
        return .nothing
    }

    @inline(__always) private mutating func hunt(_ byte: UInt8) {
        if byte == ASCII.dollar || byte == ASCII.exclamationMark {
            state = .body
            length = 0
        } else if state == .lineStart, byte == ASCII.hash, skipsComments {
            state = .comment
        } else if !byte.isBlank, byte != ASCII.quote {
            resume(atLineStart: byte.isLineEnd)
        }
    }

    private mutating func extend(with byte: UInt8) -> Finding {
        if byte == ASCII.star {
            state = .firstDigit
            statedChecksum = 0
        } else if byte.isLineEnd {
            state = .lineStart
            _ = tidy()
            return sentence.hasAddress && sentence.fieldCount > 0 ? .missingChecksum : .nothing
        } else if byte == ASCII.dollar || byte > ASCII.delete || (byte < ASCII.space && byte != ASCII.tab)
            || length == Sentence.longestBody
        {
            state = .betweenSentences
            hunt(byte)
        } else {
            body[length] = byte
            length &+= 1
        }
        return .nothing
    }

    private mutating func takeChecksum(_ byte: UInt8) -> Finding {
        if let digit = byte.hexValue {
            statedChecksum = statedChecksum &<< 4 | digit
            if state == .firstDigit {
                state = .secondDigit
                return .nothing
            }
            state = .betweenSentences
            let (asSent, tidied): (UInt8, UInt8) = tidy()
            if statedChecksum == asSent || statedChecksum == tidied { return .sentence }
            return sentence.hasAddress ? .badChecksum : .nothing
        }
        if byte.isBlank { return .nothing }
        _ = tidy()
        let finding: Finding = sentence.hasAddress ? .badChecksum : .nothing
        state = .betweenSentences
        hunt(byte)
        return finding
    }

    /// Undoes what editors do (blanks, quotes, letter case), and returns the checksums from before and after.
    private mutating func tidy() -> (asSent: UInt8, tidied: UInt8) {
        var sums: (asSent: UInt8, tidied: UInt8) = (0, 0)
        var kept = 0
        for index in 0..<length {
            let byte = body[index]
            sums.asSent ^= byte
            if byte.isBlank || byte == ASCII.quote { continue }
            sums.tidied ^= byte.uppercased
            body[kept] = byte.uppercased
            kept &+= 1
        }
        length = kept
        body[length] = ASCII.star
        return sums
    }
}
