import Glibc
import PinfixAddressIndex
import PinfixLinux

/// A growing buffer that writes numbers and texts in the forms that `ByteReader` reads.
///
/// It manages its own memory, because an array's checks on every appended byte would slow the whole build.
struct ByteBuffer: ~Copyable {
    private var storage: UnsafeMutableRawBufferPointer = .allocate(byteCount: 256, alignment: 8)
    private(set) var count: Int = 0

    deinit { storage.deallocate() }

    /// A reader of the contents. It is valid only until the buffer is next changed.
    var reader: ByteReader { ByteReader(UnsafeRawBufferPointer(start: storage.baseAddress, count: count)) }

    mutating func removeAll() { count = 0 }

    @inline(__always) mutating func replace(with bytes: ByteReader) {
        removeAll()
        append(bytes)
    }

    /// Replaces the contents with a range of a scratch file.
    mutating func replace(with range: Range<Int>, of file: File) throws(Failure) {
        removeAll()
        reserve(range.count)
        let readCount = pread(file.descriptor.number, storage.baseAddress, range.count, range.lowerBound)
        // A scratch file is named after the index, so to the user this is a failure to write the index.
        guard readCount >= 0 else { throw Errno.last.writing(file.name) }
        guard readCount == range.count else { throw Errno(EIO).writing(file.name) }
        count = readCount
    }

    @inline(__always) mutating func append(flag: Bool) { append(byte: flag ? 1 : 0) }

    @inline(__always) mutating func append(byte: UInt8) {
        reserve(1)
        storage[count] = byte
        count &+= 1
    }

    @inline(__always) mutating func append(_ bytes: ByteReader) {
        guard let source = bytes.start else { return }
        reserve(bytes.remaining)
        storage.baseAddress?.advanced(by: count).copyMemory(from: source, byteCount: bytes.remaining)
        count &+= bytes.remaining
    }

    @inline(__always) mutating func append(fixed number: some FixedWidthInteger) {
        withUnsafeBytes(of: number.littleEndian) { append(ByteReader($0)) }
    }

    @inline(__always) mutating func append(varint number: Int) {
        var rest = UInt(bitPattern: number)
        while rest >= 0x80 {
            append(byte: UInt8(truncatingIfNeeded: rest) | 0x80)
            rest >>= 7
        }
        append(byte: UInt8(truncatingIfNeeded: rest))
    }

    /// Writes the zigzag form that `ByteReader.signedVarint()` reads.
    @inline(__always) mutating func append(signedVarint number: Int) {
        append(varint: (number &<< 1) ^ (number &>> 63))
    }

    @inline(__always) mutating func append(field: ByteReader) {
        append(varint: field.remaining)
        append(field)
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

    @inline(__always) private mutating func reserve(_ more: Int) { if count &+ more > storage.count { grow(by: more) } }

    private mutating func grow(by more: Int) {
        let size = max(count + more, storage.count * 3 / 2)
        let larger = UnsafeMutableRawBufferPointer.allocate(byteCount: size, alignment: 8)
        larger.copyMemory(from: UnsafeRawBufferPointer(rebasing: storage[..<count]))
        storage.deallocate()
        storage = larger
    }
}

extension ByteReader {
    static var empty: ByteReader { ByteReader(UnsafeRawBufferPointer(start: nil, count: 0)) }

    fileprivate var start: UnsafeRawPointer? { rest.baseAddress }

    @inline(__always) mutating func flag() -> Bool { byte() == 1 }

    @inline(__always) func holdsSameBytes(as other: ByteReader) -> Bool {
        guard remaining == other.remaining else { return false }
        guard let left = start, let right = other.start else { return true }
        return memcmp(left, right, remaining) == 0
    }

    /// Whether the unread bytes are exactly `word`.
    @inline(__always) func spells(_ word: StaticString) -> Bool {
        holdsSameBytes(as: ByteReader(UnsafeRawBufferPointer(start: word.utf8Start, count: word.utf8CodeUnitCount)))
    }

    /// Returns this text, or `other` if this one is empty.
    @inline(__always) func or(_ other: ByteReader) -> ByteReader { isAtEnd ? other : self }
}
