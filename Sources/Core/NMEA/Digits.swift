/// Up to eight decimal digits in the bytes of one word, the first in the lowest, to be converted all at once.
struct Digits {
    private static var eachByte: UInt64 { 0x0101_0101_0101_0101 }

    private let word: UInt64

    /// The text at `cursor` if it has the `shape`, such as "00,000", in which 0 stands for any digit.
    ///
    /// A literal shape is folded into three constants when this is compiled.
    @inline(__always) init?(at cursor: UnsafePointer<UInt8>, shaped shape: StaticString) {
        var expected: UInt64 = 0
        var headroom: UInt64 = 0
        var tested: UInt64 = 0
        var index = shape.utf8CodeUnitCount
        while index > 0 {
            index &-= 1
            expected = expected &<< 8 | UInt64(shape.utf8Start[index])
            headroom = headroom &<< 8 | (shape.utf8Start[index] == ASCII.zero ? 0x7F - 9 : 0x7F)
            tested = tested &<< 8 | 0x80
        }
        word = UnsafeRawPointer(cursor).loadUnaligned(as: UInt64.self) ^ expected
        guard (word &+ headroom) & tested == 0 else { return nil }
    }

    /// The digits from `cursor` to the first other byte, filled up with zeros, and how many there are.
    @inline(__always) init(runAt cursor: UnsafePointer<UInt8>, count: inout Int) {
        let values = UnsafeRawPointer(cursor).loadUnaligned(as: UInt64.self) ^ Self.eachByte &* 0x30
        let others = (values &+ Self.eachByte &* (0x7F - 9)) &>> 7 & Self.eachByte
        word = values & (others &- 1) & ~others
        count = others.trailingZeroBitCount &>> 3
    }

    @inline(__always) func digit(at index: Int) -> Int { Int(truncatingIfNeeded: word &>> (8 &* index)) & 0xFF }

    @inline(__always) func pair(at index: Int) -> Int { Int(truncatingIfNeeded: pairs &>> (8 &* index)) & 0xFF }

    /// All eight as one number.
    @inline(__always) var value: Int {
        let fours = ((pairs & 0x00FF_00FF_00FF_00FF) &* (100 << 16 + 1)) &>> 16 & 0x0000_FFFF_0000_FFFF
        return Int(truncatingIfNeeded: (fours &* (10_000 << 32 + 1)) &>> 32)
    }

    @inline(__always) private var pairs: UInt64 { word &* 10 &+ word &>> 8 }
}
