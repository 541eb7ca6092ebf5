// The parser's tools for looking at many bytes at once. They are why it takes under 12 instructions a byte.

/// Packs one to three letters into an integer, in the order in which they lie in memory. A talker or a sentence's name
/// can then be compared in one instruction.
@inline(__always) func code(_ first: Unicode.Scalar, _ second: Unicode.Scalar = "\0", _ third: Unicode.Scalar = "\0")
    -> UInt32
{
    first.value | second.value &<< 8 | third.value &<< 16
}

// Each range is tested with one comparison: a wrapping subtraction makes any byte below the range a large number.
extension UInt8 {
    /// The only bit in which an ASCII letter's lower case differs from its upper case.
    @inline(__always) static var lowerCaseBit: UInt8 { 0x20 }

    @inline(__always) static func == (byte: UInt8, ascii: Unicode.Scalar) -> Bool { UInt32(byte) == ascii.value }
    @inline(__always) static func != (byte: UInt8, ascii: Unicode.Scalar) -> Bool { UInt32(byte) != ascii.value }

    @inline(__always) var isLineEnd: Bool { self == "\n" || self == "\r" }
    @inline(__always) var isBlank: Bool { self == " " || self == "\t" }
    /// A tab, or one of the 96 ASCII characters from the space on.
    @inline(__always) var isText: Bool { self &- UInt8(ascii: " ") < 96 || self == "\t" }
    @inline(__always) var isDigit: Bool { self &- UInt8(ascii: "0") < 10 }
    @inline(__always) package var isLetter: Bool { placeInAlphabet < 26 }
    @inline(__always) var uppercased: UInt8 { isLetter ? self & ~.lowerCaseBit : self }

    @inline(__always) var hexValue: UInt8? {
        if isDigit { return self &- UInt8(ascii: "0") }
        return placeInAlphabet < 6 ? placeInAlphabet &+ 10 : nil
    }

    /// 0 for A or a, up to 25 for Z or z. It is larger for any other byte.
    @inline(__always) private var placeInAlphabet: UInt8 { (self | .lowerCaseBit) &- UInt8(ascii: "a") }
}

/// Sixteen bytes in one vector register: SSE2 on x86-64, and NEON on arm64. Each byte is called a lane. A comparison
/// gives a block with 0xFF in each lane that passes, and 0 in the others.
typealias Block = SIMD16<UInt8>

extension Block {
    @inline(__always) private var signed: SIMD16<Int8> { unsafeBitCast(self, to: SIMD16<Int8>.self) }
    @inline(__always) private var halves: SIMD2<UInt64> { unsafeBitCast(self, to: SIMD2<UInt64>.self) }

    @inline(__always) func lanes(equalTo other: Block) -> Block { unsafeBitCast(self .== other, to: Block.self) }

    @inline(__always) func lanes(of ascii: Unicode.Scalar) -> Block {
        lanes(equalTo: Block(repeating: UInt8(ascii: ascii)))
    }

    /// The lanes that are below `ascii`, or outside ASCII. The comparison is signed, so 0x80 to 0xFF count as negative.
    @inline(__always) func lanes(below ascii: Unicode.Scalar) -> Block {
        unsafeBitCast(signed .< Block(repeating: UInt8(ascii: ascii)).signed, to: Block.self)
    }

    /// Whether any lane is not zero.
    @inline(__always) var hasAny: Bool { unsafeBitCast(self, to: UInt128.self) != 0 }

    /// The index of the first lane that is not zero.
    @inline(__always) var firstLane: Int {
        halves[0] != 0 ? halves[0].trailingZeroBitCount &>> 3 : 8 &+ halves[1].trailingZeroBitCount &>> 3
    }

    /// The sum of the lanes, which must be under 256. Multiplying by 0x0101… adds all bytes of a word into its top
    /// byte.
    @inline(__always) var total: Int { Int(((halves[0] &+ halves[1]) &* 0x0101_0101_0101_0101) &>> 56) }

    /// The exclusive or of all lanes, found by folding the block in half four times.
    @inline(__always) var exclusiveOr: UInt8 {
        let half = halves[0] ^ halves[1]
        let quarter = UInt32(truncatingIfNeeded: half ^ half &>> 32)
        let eighth = UInt16(truncatingIfNeeded: quarter ^ quarter &>> 16)
        return UInt8(truncatingIfNeeded: eighth ^ eighth &>> 8)
    }
}

/// Up to eight decimal digits, one in each byte of a word, with the first digit in the lowest byte. A few
/// multiplications convert them all at once.
///
/// Both ways of making one test eight characters together. An exclusive or with "0" turns a digit into 0 to 9. Adding
/// 0x7F − 9 then sets a byte's top bit exactly if the byte was no digit.
struct Digits {
    /// Multiplying a byte by this repeats it in all eight bytes of a word.
    private static var eachByte: UInt64 { 0x0101_0101_0101_0101 }

    private let word: UInt64

    private init(word: UInt64) { self.word = word }

    /// Returns nil unless `text` starts with the pattern `shape`. In the pattern, "0" matches any digit and every other
    /// character matches itself. For a literal pattern, the compiler reduces the loop to three constants.
    @inline(__always) init?(_ text: UInt64, shaped shape: StaticString) {
        var expected: UInt64 = 0
        var headroom: UInt64 = 0
        var topBits: UInt64 = 0
        var index = shape.utf8CodeUnitCount
        while index > 0 {
            index &-= 1
            expected = expected &<< 8 | UInt64(shape.utf8Start[index])
            headroom = headroom &<< 8 | (shape.utf8Start[index] == "0" ? 0x7F - 9 : 0x7F)
            topBits = topBits &<< 8 | 0x80
        }
        word = text ^ expected
        guard (word &+ headroom) & topBits == 0 else { return nil }
    }

    /// The digits that `text` starts with, followed by zeros up to eight, and how many digits there were.
    @inline(__always) static func leading(_ text: UInt64) -> (digits: Digits, count: Int) {
        let values = text ^ (eachByte &* UInt64(UInt8(ascii: "0")))
        let nonDigits = (values &+ eachByte &* (0x7F - 9)) & (eachByte &* 0x80)
        if _slowPath(nonDigits == 0) { return (Digits(word: values), 8) }
        let bytesBeforeFirstNonDigit = (nonDigits ^ (nonDigits &- 1)) &>> 8
        return (Digits(word: values & bytesBeforeFirstNonDigit), nonDigits.trailingZeroBitCount &>> 3)
    }

    @inline(__always) func digit(at index: Int) -> Int { Int(truncatingIfNeeded: word &>> (8 &* index)) & 0xFF }

    /// The number of two digits that starts at `index`.
    @inline(__always) func pair(at index: Int) -> Int { Int(truncatingIfNeeded: pairs &>> (8 &* index)) & 0xFF }

    /// The same digits with a zero in front.
    @inline(__always) var padded: Digits { Digits(word: word &<< 8) }

    /// All eight digits as one number. It joins the pairs into two numbers of four digits, and then joins those.
    @inline(__always) var value: Int {
        let fours = ((pairs & 0x00FF_00FF_00FF_00FF) &* (100 << 16 + 1)) &>> 16 & 0x0000_FFFF_0000_FFFF
        return Int(truncatingIfNeeded: (fours &* (10_000 << 32 + 1)) &>> 32)
    }

    /// A word whose byte n is 10 × digit n + digit (n + 1).
    @inline(__always) private var pairs: UInt64 { (word &* (10 << 8 + 1)) &>> 8 }
}
