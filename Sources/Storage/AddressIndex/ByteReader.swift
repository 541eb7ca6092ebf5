/// Reads little-endian numbers, varints and text from memory that the caller keeps alive.
///
/// Reading past the end gives zeros and empty slices, so a damaged file cannot make it read out of bounds.
///
/// Every inner loop of a lookup and of the builder reads through it. So its methods are `@inlinable`, and it uses the
/// wrapping operators, which skip the check for overflow. None can overflow, since 0 ≤ position ≤ end ≤ bytes.count.
@usableFromInline package struct ByteReader {
    @usableFromInline let bytes: UnsafeRawBufferPointer
    @usableFromInline var position: Int
    @usableFromInline var end: Int

    @inlinable package init(_ bytes: UnsafeRawBufferPointer) {
        self.bytes = bytes
        position = 0
        end = bytes.count
    }

    @inlinable package var remaining: Int { end &- position }
    @inlinable package var isAtEnd: Bool { position >= end }
    /// Where the unread bytes lie in the memory that the reader was made from.
    var range: Range<Int> { position..<end }
    /// The unread bytes.
    @inlinable package var rest: UnsafeRawBufferPointer { UnsafeRawBufferPointer(rebasing: bytes[position..<end]) }
    /// The unread bytes as UTF-8, or nil if there are none.
    @inlinable package var string: String? { isAtEnd ? nil : String(decoding: rest, as: UTF8.self) }

    /// Returns a reader that starts `count` bytes further on.
    @inlinable package func skipping(_ count: Int) -> ByteReader {
        var reader = self
        reader.position &+= min(max(count, 0), remaining)
        return reader
    }

    /// Returns a reader of only the next `count` bytes.
    @inlinable package func prefix(_ count: Int) -> ByteReader {
        var reader = self
        reader.end = position &+ min(max(count, 0), remaining)
        return reader
    }

    /// Returns a reader of the next `count` bytes, and moves past them.
    @inlinable package mutating func take(_ count: Int) -> ByteReader {
        let taken = prefix(count)
        position = taken.end
        return taken
    }

    /// Reads a field: a varint length, followed by that many bytes.
    @inlinable package mutating func field() -> ByteReader { take(varint()) }

    @inlinable package mutating func byte() -> UInt8 {
        guard position < end else { return 0 }
        defer { position &+= 1 }
        return bytes[position]
    }

    @inlinable package mutating func int32() -> Int { take(4).int32(at: 0) }
    @inlinable package mutating func uint64() -> UInt64 { take(8).number(at: 0) }

    /// Returns the `Int32` that starts `offset` bytes further on, without moving.
    @inlinable package func int32(at offset: Int) -> Int { Int(number(at: offset) as Int32) }

    /// Returns the number that starts `offset` bytes further on, without moving.
    @inlinable package func number<Number: FixedWidthInteger & BitwiseCopyable>(at offset: Int) -> Number {
        guard offset >= 0, offset <= remaining &- MemoryLayout<Number>.size else { return 0 }
        return Number(littleEndian: bytes.loadUnaligned(fromByteOffset: position &+ offset, as: Number.self))
    }

    /// Reads a varint: seven bits in each byte, lowest first. A byte's top bit says that another byte follows.
    @inlinable package mutating func varint() -> Int {
        var next = byte()
        var value = Int(next & 0x7F)
        var shift = 0
        while next >= 0x80 {
            next = byte()
            shift &+= 7
            // Only a damaged varint has more than 64 bits, so it does not matter that `&<<` wraps the shift.
            value |= Int(next & 0x7F) &<< shift
        }
        return value
    }

    /// Reads a varint in zigzag form, in which 0, 1, 2, 3, 4 stand for 0, -1, 1, -2, 2.
    @inlinable package mutating func signedVarint() -> Int {
        let zigzag = UInt(bitPattern: varint())
        let half = Int(zigzag / 2)
        return zigzag.isMultiple(of: 2) ? half : ~half
    }

    /// Returns `count` bits, at most 56, that start `start` bits further on. The lowest bit of a byte comes first.
    ///
    /// It loads eight bytes at once, which may reach past the reader's end but never past the underlying memory.
    /// Within eight bytes of the memory's end it returns 0. In a page, those eight bytes are the checksum.
    func bits(from start: Int, count: Int) -> Int {
        let offset = position &+ (start >> 3)
        guard offset >= 0, offset <= bytes.count &- 8 else { return 0 }
        let word = Int(littleEndian: bytes.loadUnaligned(fromByteOffset: offset, as: Int.self))
        let mask = ~(-1 &<< count)
        return (word &>> (start & 7)) & mask
    }
}

extension [UInt8] {
    /// Calls `body` with a reader of the bytes in `range`, or of as many of them as the array has.
    @inlinable package func read<Result>(_ range: Range<Int>, _ body: (inout ByteReader) -> Result) -> Result {
        withUnsafeBytes { bytes in
            var reader = ByteReader(bytes).prefix(range.upperBound).skipping(range.lowerBound)
            return body(&reader)
        }
    }
}
