/// A capital letter, or two or three packed as they lie in memory, so that they compare as one integer.
@inline(__always) func code(_ first: Unicode.Scalar, _ second: Unicode.Scalar = "\0", _ third: Unicode.Scalar = "\0")
    -> UInt32
{
    first.value | second.value &<< 8 | third.value &<< 16
}

extension UInt8 {
    @inline(__always) static func == (byte: UInt8, ascii: Unicode.Scalar) -> Bool { UInt32(byte) == ascii.value }
    @inline(__always) static func != (byte: UInt8, ascii: Unicode.Scalar) -> Bool { UInt32(byte) != ascii.value }

    @inline(__always) var isLineEnd: Bool { self == "\n" || self == "\r" }
    @inline(__always) var isBlank: Bool { self == " " || self == "\t" }
    @inline(__always) var isText: Bool { self &- 0x20 < 0x60 || self == "\t" }
    @inline(__always) var isDigit: Bool { self &- 0x30 < 10 }
    @inline(__always) var isLetter: Bool { (self | 0x20) &- 0x61 < 26 }
    @inline(__always) var uppercased: UInt8 { isLetter ? self & 0xDF : self }

    @inline(__always) var hexValue: UInt8? {
        if isDigit { return self &- 0x30 }
        let letter = (self | 0x20) &- 0x61
        return letter < 6 ? letter &+ 10 : nil
    }
}

/// Sixteen bytes at a time: SSE2 on x86-64 and NEON on arm64. A lane that passes a test is 0xFF, any other 0.
typealias Block = SIMD16<UInt8>

extension Block {
    @inline(__always) private var signed: SIMD16<Int8> { unsafeBitCast(self, to: SIMD16<Int8>.self) }
    @inline(__always) private var halves: SIMD2<UInt64> { unsafeBitCast(self, to: SIMD2<UInt64>.self) }

    @inline(__always) func lanes(equalTo other: Block) -> Block { unsafeBitCast(self .== other, to: Block.self) }

    @inline(__always) func lanes(of ascii: Unicode.Scalar) -> Block {
        lanes(equalTo: Block(repeating: UInt8(ascii: ascii)))
    }

    /// The comparison is signed, so bytes outside ASCII pass too.
    @inline(__always) func lanes(below ascii: Unicode.Scalar) -> Block {
        unsafeBitCast(signed .< Block(repeating: UInt8(ascii: ascii)).signed, to: Block.self)
    }

    @inline(__always) var hasAny: Bool { unsafeBitCast(self, to: UInt128.self) != 0 }

    @inline(__always) var firstLane: Int {
        halves[0] != 0 ? halves[0].trailingZeroBitCount &>> 3 : 8 &+ halves[1].trailingZeroBitCount &>> 3
    }

    /// The sum of the lanes, which must be under 256.
    @inline(__always) var total: Int { Int(((halves[0] &+ halves[1]) &* 0x0101_0101_0101_0101) &>> 56) }

    @inline(__always) var exclusiveOr: UInt8 {
        let half = halves[0] ^ halves[1]
        let quarter = UInt32(truncatingIfNeeded: half ^ half &>> 32)
        let eighth = UInt16(truncatingIfNeeded: quarter ^ quarter &>> 16)
        return UInt8(truncatingIfNeeded: eighth ^ eighth &>> 8)
    }
}

/// Up to eight decimal digits in the bytes of one word, the first in the lowest, to be converted all at once.
struct Digits {
    private static var eachByte: UInt64 { 0x0101_0101_0101_0101 }

    private let word: UInt64

    private init(word: UInt64) { self.word = word }

    /// The start of `text` if it has the `shape`, in which 0 stands for any digit. A literal shape is compiled to three
    /// constants.
    @inline(__always) init?(_ text: UInt64, shaped shape: StaticString) {
        var expected: UInt64 = 0
        var headroom: UInt64 = 0
        var tested: UInt64 = 0
        var index = shape.utf8CodeUnitCount
        while index > 0 {
            index &-= 1
            expected = expected &<< 8 | UInt64(shape.utf8Start[index])
            headroom = headroom &<< 8 | (shape.utf8Start[index] == "0" ? 0x7F - 9 : 0x7F)
            tested = tested &<< 8 | 0x80
        }
        word = text ^ expected
        guard (word &+ headroom) & tested == 0 else { return nil }
    }

    /// The digits that `text` starts with, filled up with zeros, and how many there are.
    @inline(__always) static func leading(_ text: UInt64) -> (digits: Digits, count: Int) {
        let values = text ^ (eachByte &* 0x30)
        let others = (values &+ eachByte &* (0x7F - 9)) & (eachByte &* 0x80)
        if _slowPath(others == 0) { return (Digits(word: values), 8) }
        return (Digits(word: values & (others ^ (others &- 1)) &>> 8), others.trailingZeroBitCount &>> 3)
    }

    @inline(__always) func digit(at index: Int) -> Int { Int(truncatingIfNeeded: word &>> (8 &* index)) & 0xFF }

    @inline(__always) func pair(at index: Int) -> Int { Int(truncatingIfNeeded: pairs &>> (8 &* index)) & 0xFF }

    /// The same number with a leading zero.
    @inline(__always) var padded: Digits { Digits(word: word &<< 8) }

    /// All eight as one number.
    @inline(__always) var value: Int {
        let fours = ((pairs & 0x00FF_00FF_00FF_00FF) &* (100 << 16 + 1)) &>> 16 & 0x0000_FFFF_0000_FFFF
        return Int(truncatingIfNeeded: (fours &* (10_000 << 32 + 1)) &>> 32)
    }

    @inline(__always) private var pairs: UInt64 { (word &* (10 << 8 + 1)) &>> 8 }
}
