/// Reads little-endian numbers, varints and text from memory that someone else keeps alive.
///
/// Past the end it yields zeros and empty slices, so no content can make it read out of bounds.
@usableFromInline package struct ByteReader {
    @usableFromInline var bytes: UnsafeRawBufferPointer
    @usableFromInline package internal(set) var position: Int = 0

    @inlinable package init(_ bytes: UnsafeRawBufferPointer) { self.bytes = bytes }

    @inlinable package var remaining: Int { bytes.count &- position }
    @inlinable package var isAtEnd: Bool { position >= bytes.count }
    @inlinable package var rest: UnsafeRawBufferPointer { UnsafeRawBufferPointer(rebasing: bytes[position...]) }

    /// A reader that stands `offset` bytes after this one's start.
    @inlinable @inline(__always) package func moved(to offset: Int) -> ByteReader {
        var reader: ByteReader = self
        reader.position = min(max(offset, 0), bytes.count)
        return reader
    }

    @inlinable @inline(__always) package mutating func byte() -> UInt8 { fixed(UInt8.self) }
    @inlinable @inline(__always) package mutating func int32() -> Int { Int(fixed(Int32.self)) }
    @inlinable @inline(__always) package mutating func uint64() -> UInt64 { fixed(UInt64.self) }

    /// Seven bits a byte, lowest first; the top bit says that more follow.
    @inlinable @inline(__always) package mutating func varint() -> Int {
        var value: Int = 0
        var shift: Int = 0
        while true {
            let next: UInt8 = byte()
            value |= Int(next & 0x7F) &<< shift
            if next < 0x80 { return value }
            shift &+= 7
        }
    }

    /// A varint whose lowest bit is the sign.
    @inlinable @inline(__always) package mutating func signedVarint() -> Int {
        let folded: UInt = UInt(bitPattern: varint())
        return Int(bitPattern: folded >> 1) ^ -Int(folded & 1)
    }

    @inlinable @inline(__always) package mutating func take(_ count: Int) -> ByteReader {
        let length: Int = min(max(count, 0), remaining)
        defer { position &+= length }
        return ByteReader(UnsafeRawBufferPointer(start: bytes.baseAddress?.advanced(by: position), count: length))
    }

    /// A varint length, then that many bytes.
    @inlinable @inline(__always) package mutating func field() -> ByteReader { take(varint()) }

    /// A field of UTF-8, or nil if it is empty.
    package mutating func text() -> String? { field().string }

    package var string: String? { isAtEnd ? nil : String(decoding: rest, as: UTF8.self) }

    @inlinable @inline(__always) mutating func fixed<Number: FixedWidthInteger & BitwiseCopyable>(_: Number.Type)
        -> Number
    {
        guard remaining >= MemoryLayout<Number>.size, let base = bytes.baseAddress else {
            position = bytes.count
            return 0
        }
        defer { position &+= MemoryLayout<Number>.size }
        return Number(littleEndian: base.loadUnaligned(fromByteOffset: position, as: Number.self))
    }
}
