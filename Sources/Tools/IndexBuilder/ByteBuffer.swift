import Geocoder
import Glibc

/// A growing run of bytes in the spellings that `ByteReader` reads. It spares the builder's hot loops an array's checks.
struct ByteBuffer: ~Copyable {
    private var storage: UnsafeMutableRawBufferPointer = .allocate(byteCount: 256, alignment: 8)
    private(set) var count: Int = 0

    deinit { storage.deallocate() }

    /// Valid until the next change.
    var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(start: storage.baseAddress, count: count) }
    var reader: ByteReader { ByteReader(bytes) }

    mutating func removeAll() { count = 0 }

    @inline(__always) mutating func append(byte: UInt8) {
        reserve(1)
        storage[count] = byte
        count &+= 1
    }

    @inline(__always) mutating func append(_ more: UnsafeRawBufferPointer) {
        guard let source = more.baseAddress else { return }
        reserve(more.count)
        storage.baseAddress?.advanced(by: count).copyMemory(from: source, byteCount: more.count)
        count &+= more.count
    }

    @inline(__always) mutating func append(fixed number: some FixedWidthInteger) {
        withUnsafeBytes(of: number.littleEndian) { append($0) }
    }

    @inline(__always) mutating func append(varint number: Int) {
        var rest = UInt(bitPattern: number)
        while rest >= 0x80 {
            append(byte: UInt8(truncatingIfNeeded: rest) | 0x80)
            rest >>= 7
        }
        append(byte: UInt8(truncatingIfNeeded: rest))
    }

    @inline(__always) mutating func append(signedVarint number: Int) { append(varint: number &<< 1 ^ number &>> 63) }

    @inline(__always) mutating func append(field: ByteReader) {
        append(varint: field.remaining)
        append(field.rest)
    }

    mutating func append(text: String?) {
        var copy = text ?? ""
        copy.withUTF8 { append(field: ByteReader(UnsafeRawBufferPointer($0))) }
    }

    @inline(__always) mutating func append(_ point: GridPoint, after previous: GridPoint) {
        append(signedVarint: point.x &- previous.x)
        append(signedVarint: point.y &- previous.y)
    }

    mutating func append(_ box: Box) {
        append(fixed: Int32(clamping: box.west))
        append(fixed: Int32(clamping: box.south))
        append(fixed: Int32(clamping: box.east))
        append(fixed: Int32(clamping: box.north))
    }

    mutating func pad(to length: Int) { while count < length { append(byte: 0) } }

    /// Drops the first `consumed` bytes, then lets `fill` write up to `room` more and say how many it wrote.
    mutating func refill(dropping consumed: Int, room: Int, fill: (UnsafeMutableRawPointer, Int) -> Int) {
        if let base = storage.baseAddress { memmove(base, base + consumed, count - consumed) }
        count -= consumed
        reserve(room)
        if let base = storage.baseAddress { count += fill(base + count, room) }
    }

    @inline(__always) mutating func reserve(_ more: Int) { if count &+ more > storage.count { grow(by: more) } }

    private mutating func grow(by more: Int) {
        let larger: UnsafeMutableRawBufferPointer = .allocate(
            byteCount: max(count + more, storage.count * 3 / 2), alignment: 8)
        larger.copyMemory(from: bytes)
        storage.deallocate()
        storage = larger
    }
}

extension ByteReader {
    static var empty: ByteReader { ByteReader(UnsafeRawBufferPointer(start: nil, count: 0)) }

    @inline(__always) func holdsSameBytes(as other: ByteReader) -> Bool {
        guard remaining == other.remaining else { return false }
        guard let left = rest.baseAddress, let right = other.rest.baseAddress else { return true }
        return memcmp(left, right, remaining) == 0
    }

    @inline(__always) func spells(_ word: StaticString) -> Bool {
        holdsSameBytes(as: ByteReader(UnsafeRawBufferPointer(start: word.utf8Start, count: word.utf8CodeUnitCount)))
    }

    /// This text, or `other` if this is empty.
    @inline(__always) func or(_ other: ByteReader) -> ByteReader { isAtEnd ? other : self }
}
