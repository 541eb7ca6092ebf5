import Geocoder
import Glibc
import PinfixLinux

/// A growing run of bytes in the forms that `ByteReader` reads. It spares the builder's hot loops an array's checks.
struct ByteBuffer: ~Copyable {
    private var storage: UnsafeMutableRawBufferPointer = .allocate(byteCount: 256, alignment: 8)
    private(set) var count: Int = 0

    deinit { storage.deallocate() }

    /// Valid until the next change.
    var reader: RawReader { RawReader(UnsafeRawBufferPointer(start: storage.baseAddress, count: count)) }

    mutating func removeAll() { count = 0 }

    @inline(__always) mutating func replace(with bytes: RawReader) {
        removeAll()
        append(bytes)
    }

    mutating func replace(with range: Range<Int>, of file: Descriptor) throws(Errno) {
        removeAll()
        reserve(range.count)
        let target = storage.baseAddress
        count = try systemCall { pread(file.number, target, range.count, range.lowerBound) }
        guard count == range.count else { throw Errno(EIO) }
    }

    @inline(__always) mutating func append(byte: UInt8) {
        reserve(1)
        storage[count] = byte
        count &+= 1
    }

    @inline(__always) mutating func append(_ bytes: RawReader) {
        guard let source = bytes.start else { return }
        reserve(bytes.remaining)
        storage.baseAddress?.advanced(by: count).copyMemory(from: source, byteCount: bytes.remaining)
        count &+= bytes.remaining
    }

    @inline(__always) mutating func append(fixed number: some FixedWidthInteger) {
        withUnsafeBytes(of: number.littleEndian) { append(RawReader($0)) }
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

    @inline(__always) mutating func append(field: RawReader) {
        append(varint: field.remaining)
        append(field)
    }

    mutating func append(text: String?) {
        var copy = text ?? ""
        copy.withUTF8 { append(field: RawReader(UnsafeRawBufferPointer($0))) }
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

    @inline(__always) private mutating func reserve(_ more: Int) { if count &+ more > storage.count { grow(by: more) } }

    private mutating func grow(by more: Int) {
        let size = max(count + more, storage.count * 3 / 2)
        let larger = UnsafeMutableRawBufferPointer.allocate(byteCount: size, alignment: 8)
        larger.copyMemory(from: UnsafeRawBufferPointer(rebasing: storage[..<count]))
        storage.deallocate()
        storage = larger
    }
}

extension RawReader {
    static var empty: RawReader { RawReader(UnsafeRawBufferPointer(start: nil, count: 0)) }

    fileprivate var start: UnsafeRawPointer? { rest.base.baseAddress?.advanced(by: rest.startIndex) }

    @inline(__always) func holdsSameBytes(as other: RawReader) -> Bool {
        guard remaining == other.remaining else { return false }
        guard let left = start, let right = other.start else { return true }
        return memcmp(left, right, remaining) == 0
    }

    @inline(__always) func spells(_ word: StaticString) -> Bool {
        holdsSameBytes(as: RawReader(UnsafeRawBufferPointer(start: word.utf8Start, count: word.utf8CodeUnitCount)))
    }

    /// This text, or `other` if this is empty.
    @inline(__always) func or(_ other: RawReader) -> RawReader { isAtEnd ? other : self }
}
