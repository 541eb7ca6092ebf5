/// The payload of a frame with a good checksum. It points into the framer's buffer, so it must not be stored.
struct Message {
    /// The messages of class NAV that are decoded.
    enum Kind: UInt8 {
        case pvt, posllh, sol, posecef, status, dop, velned, velecef, timegps, timeutc, sat, svinfo, eoe

        /// Replaces the generated getter, which the compiler does not inline into other files.
        @inline(__always) var rawValue: UInt8 { unsafeBitCast(self, to: UInt8.self) }
    }

    let kind: Kind
    let length: Int
    private let payload: UnsafeRawPointer

    /// Returns nil for an id that is not decoded, and for a payload that is too short for its fields, such as a poll.
    /// A longer payload is accepted, because newer firmware may append fields.
    @inline(__always) init?(id: UInt8, payload: UnsafeRawPointer, length: Int) {
        let shortest: Int
        switch id {
        case 0x01: (kind, shortest) = (.posecef, 20)
        case 0x02: (kind, shortest) = (.posllh, 28)
        case 0x03: (kind, shortest) = (.status, 16)
        case 0x04: (kind, shortest) = (.dop, 18)
        case 0x06: (kind, shortest) = (.sol, 52)
        case 0x07: (kind, shortest) = (.pvt, 84)
        case 0x11: (kind, shortest) = (.velecef, 20)
        case 0x12: (kind, shortest) = (.velned, 36)
        case 0x20: (kind, shortest) = (.timegps, 16)
        case 0x21: (kind, shortest) = (.timeutc, 20)
        case 0x30: (kind, shortest) = (.svinfo, 8)
        case 0x35: (kind, shortest) = (.sat, 8)
        case 0x61: (kind, shortest) = (.eoe, 4)
        default: return nil
        }
        guard length >= shortest else { return nil }
        self.payload = payload
        self.length = length
    }

    /// Milliseconds of the GPS week. The messages of one epoch share it.
    @inline(__always) var timeOfWeek: Int { u32(0) }

    // Unsigned and signed fields of 8, 16 and 32 bits, by their offset in the payload.
    @inline(__always) func u8(_ offset: Int) -> Int { Int(load(offset) as UInt8) }
    @inline(__always) func i8(_ offset: Int) -> Int { Int(load(offset) as Int8) }
    @inline(__always) func u16(_ offset: Int) -> Int { Int(load(offset) as UInt16) }
    @inline(__always) func i16(_ offset: Int) -> Int { Int(load(offset) as Int16) }
    @inline(__always) func u32(_ offset: Int) -> Int { Int(load(offset) as UInt32) }
    @inline(__always) func i32(_ offset: Int) -> Int { Int(load(offset) as Int32) }

    /// One bit of the byte at `offset`. Bit 0 is the lowest.
    @inline(__always) func flag(_ offset: Int, bit: Int) -> Bool { u8(offset) & (1 &<< bit) != 0 }

    /// Copies the bytes from `offset` on, as far as they fit.
    func copy(from offset: Int, to bytes: inout [UInt8]) {
        bytes.withUnsafeMutableBytes {
            $0.copyMemory(from: UnsafeRawBufferPointer(start: payload + offset, count: min($0.count, length - offset)))
        }
    }

    @inline(__always) private func load<Value: FixedWidthInteger & BitwiseCopyable>(_ offset: Int) -> Value {
        assert(offset >= 0 && offset + MemoryLayout<Value>.size <= length)
        return Value(littleEndian: payload.loadUnaligned(fromByteOffset: offset, as: Value.self))
    }
}

/// A set of message kinds, with one bit for each.
struct MessageKinds {
    private var bits: UInt16 = 0

    @inline(__always) var isEmpty: Bool { bits == 0 }

    @inline(__always) func contains(_ kind: Message.Kind) -> Bool { bits & 1 &<< UInt16(kind.rawValue) != 0 }
    @inline(__always) func containsAll(of other: MessageKinds) -> Bool { other.bits & ~bits == 0 }
    @inline(__always) mutating func insert(_ kind: Message.Kind) { bits |= 1 &<< UInt16(kind.rawValue) }
    @inline(__always) mutating func keepOnly(_ other: MessageKinds) { bits &= other.bits }
}
