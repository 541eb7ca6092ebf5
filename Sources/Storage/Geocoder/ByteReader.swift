/// Reads a page of an index, and keeps it alive.
package typealias PageReader = ByteReader<[UInt8]>
/// Reads memory that something else keeps alive, which spares hot loops the counting of references.
package typealias RawReader = ByteReader<UnsafeRawBufferPointer>

/// Reads little-endian numbers, varints and text from contiguous bytes.
///
/// Past the end it yields zeros and empty slices, so no content can make it read out of bounds.
@usableFromInline package struct ByteReader<Bytes: RandomAccessCollection<UInt8>> where Bytes.Index == Int {
    @usableFromInline let bytes: Bytes
    @usableFromInline var position: Int
    @usableFromInline var end: Int

    @inlinable package init(_ bytes: Bytes) {
        self.bytes = bytes
        position = bytes.startIndex
        end = bytes.endIndex
    }

    @inlinable package var remaining: Int { end &- position }
    @inlinable package var isAtEnd: Bool { position >= end }
    @inlinable package var rest: Bytes.SubSequence { bytes[position..<end] }
    /// The rest as UTF-8, or nil if it is empty.
    @inlinable package var string: String? { isAtEnd ? nil : String(decoding: rest, as: UTF8.self) }

    @inlinable @inline(__always) package func skipping(_ count: Int) -> Self {
        var reader = self
        reader.position &+= min(max(count, 0), remaining)
        return reader
    }

    @inlinable @inline(__always) package func prefix(_ count: Int) -> Self {
        var reader = self
        reader.end = position &+ min(max(count, 0), remaining)
        return reader
    }

    @inlinable @inline(__always) package mutating func take(_ count: Int) -> Self {
        let taken = prefix(count)
        position = taken.end
        return taken
    }

    /// A varint length, then that many bytes.
    @inlinable @inline(__always) package mutating func field() -> Self { take(varint()) }
    @inlinable @inline(__always) package mutating func byte() -> UInt8 { fixed(UInt8.self) }
    @inlinable @inline(__always) package mutating func int32() -> Int { Int(fixed(Int32.self)) }
    @inlinable @inline(__always) package mutating func uint64() -> UInt64 { fixed(UInt64.self) }

    /// Seven bits a byte, lowest first; the top bit says that more follow.
    @inlinable @inline(__always) package mutating func varint() -> Int {
        var value = 0
        var shift = 0
        while true {
            let next = byte()
            value |= Int(next & 0x7F) &<< shift
            if next < 0x80 { return value }
            shift &+= 7
        }
    }

    /// A varint whose lowest bit is the sign.
    @inlinable @inline(__always) package mutating func signedVarint() -> Int {
        let folded = UInt(bitPattern: varint())
        return Int(bitPattern: folded >> 1) ^ -Int(folded & 1)
    }

    @inlinable @inline(__always) mutating func fixed<Number: FixedWidthInteger & BitwiseCopyable>(_: Number.Type)
        -> Number
    {
        let start = position
        guard remaining >= MemoryLayout<Number>.size else {
            position = end
            return 0
        }
        position &+= MemoryLayout<Number>.size
        let number = bytes.withContiguousStorageIfAvailable {
            UnsafeRawBufferPointer($0).loadUnaligned(fromByteOffset: start &- bytes.startIndex, as: Number.self)
        }
        return Number(littleEndian: number ?? 0)
    }
}
