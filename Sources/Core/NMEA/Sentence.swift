/// The text between a sentence's `$` and its `*`. It points into a buffer that it does not own.
///
/// Its creator must guarantee that `end` points at the only `*`, and that `padding` bytes from there can be read. The
/// fields can then be parsed 8 or 16 bytes at a time, without checking bounds.
struct Sentence {
    @inline(__always) static var padding: Int { 16 }
    /// A sentence of 256 bytes, less its `$` and `*hh`.
    @inline(__always) static var longestBody: Int { 252 }
    @inline(__always) static var paddedSize: Int { longestBody + padding }

    let start: UnsafePointer<UInt8>
    let end: UnsafePointer<UInt8>

    @inline(__always) var length: Int { end - start }

    /// The `code` of the two letters that name the sender. Masking a letter with 0xDF gives its upper case.
    @inline(__always) var talker: UInt32 { UnsafeRawPointer(start).loadUnaligned(as: UInt32.self) & 0xDFDF }

    /// The kind of sentence, or nil for a kind that pinfix skips.
    @_transparent var kind: SentenceKind? {
        guard length > 5 else { return nil }
        // Load the three letters after the talker and the byte after them. The mask makes the letters upper case, and
        // the exclusive or turns a comma into 0. So the result equals a `code` only if a comma follows the name.
        let name = UnsafeRawPointer(start + 2).loadUnaligned(as: UInt32.self) & 0xFFDF_DFDF ^ code(",") << 24
        if name == code("G", "S", "V") { return .gsv }
        // A name that starts with P is proprietary: Garmin's PGRMC is not an RMC from the talker PG. The exception is
        // PQ, which Quectel uses as a talker.
        if _slowPath(start[0] & ~.lowerCaseBit == code("P")), talker != code("P", "Q") { return nil }
        switch name {
        case code("G", "S", "A"): return .gsa
        case code("G", "G", "A"): return .gga
        case code("R", "M", "C"): return .rmc
        case code("V", "T", "G"): return .vtg
        case code("G", "L", "L"): return .gll
        case code("G", "N", "S"): return .gns
        case code("Z", "D", "A"): return .zda
        case code("G", "S", "T"): return .gst
        case code("H", "D", "G"): return .hdg
        case code("H", "D", "M"): return .hdm
        case code("H", "D", "T"): return .hdt
        case code("T", "H", "S"): return .ths
        default: return nil
        }
    }

    /// Whether the text starts with an address such as `GPGGA`. The text after a chance `$` in binary data seldom does.
    @inline(__always) var hasAddress: Bool {
        // Test the usual five capitals at once. Adding 0x3F sets a byte's top bit if the byte is "A" or above, and
        // adding 0x25 sets it if the byte is above "Z".
        let word = UnsafeRawPointer(start).loadUnaligned(as: UInt64.self)
        let topBits: UInt64 = 0x80_8080_8080
        let fromA = word &+ 0x3F_3F3F_3F3F
        let afterZ = word &+ 0x25_2525_2525
        let hasFiveCapitals = fromA & ~afterZ & ~word & topBits == topBits
        return (hasFiveCapitals && start[5] == ",") || hasOtherAddress
    }

    /// Accepts any address of four or more letters and digits that starts with a letter, such as `PMTK001`.
    private var hasOtherAddress: Bool {
        var cursor = start
        while cursor[0].isLetter { cursor += 1 }
        while cursor[0].isLetter || cursor[0].isDigit { cursor += 1 }
        return start[0].isLetter && cursor - start >= 4 && (cursor == end || cursor[0] == ",")
    }

    /// The fields after the address. Use it only if `kind` is not nil, since it assumes an address of five letters.
    @inline(__always) var fields: Fields { Fields(from: start + 6) }

    /// How many fields follow the address.
    var fieldCount: Int {
        let comma = Block(repeating: UInt8(ascii: ","))
        // A lane that matches holds 0xFF, which is −1. Subtracting it therefore counts one comma in that lane.
        var commas = Block()
        var cursor = start
        while cursor < end - 16 {
            commas &-= Block(at: cursor).lanes(equalTo: comma)
            cursor += 16
        }
        commas &-= (Block(at: cursor) & Block(firstLanes: end - cursor)).lanes(equalTo: comma)
        return commas.total
    }

    /// Copies the text and its `*` to `table`, which must have room for the padding too.
    func copy(to table: Table<UInt8>, at offset: Int) -> Sentence {
        assert(offset + length + Self.padding <= table.count)
        UnsafeMutableRawPointer(table.base + offset).copyMemory(from: start, byteCount: length &+ 1)
        return Sentence(start: table.base + offset, end: table.base + offset + length)
    }

    /// The last field if it is a single hexadecimal digit, as the system and signal ids of NMEA 4.10 are.
    @inline(__always) var trailingID: UInt8? { end[-2] == "," ? end[-1].hexValue : nil }
}

enum SentenceKind: UInt8 {
    /// The position sentences, from the most trusted to the least.
    case gga, gns, rmc, gll
    case gsa, gsv, vtg, zda, gst, hdg, hdm, hdt, ths

    /// Replaces the generated getter, which the compiler does not inline into other files.
    @inline(__always) var rawValue: UInt8 { unsafeBitCast(self, to: UInt8.self) }
}

/// A set of sentence kinds, with one bit for each.
struct SentenceKinds {
    private var bits: UInt16 = 0

    @inline(__always) var isEmpty: Bool { bits == 0 }
    @inline(__always) var count: Int { bits.nonzeroBitCount }

    @inline(__always) func contains(_ kind: SentenceKind) -> Bool { bits & 1 &<< UInt16(kind.rawValue) != 0 }
    @inline(__always) func containsAll(of other: SentenceKinds) -> Bool { other.bits & ~bits == 0 }
    @inline(__always) mutating func insert(_ kind: SentenceKind) { bits |= 1 &<< UInt16(kind.rawValue) }
    @inline(__always) func isOnly(_ kind: SentenceKind) -> Bool { bits == 1 &<< UInt16(kind.rawValue) }
    @inline(__always) mutating func remove(_ kind: SentenceKind) { bits &= ~(1 &<< UInt16(kind.rawValue)) }
    @inline(__always) mutating func formUnion(_ other: SentenceKinds) { bits |= other.bits }
    @inline(__always) mutating func keepOnly(_ other: SentenceKinds) { bits &= other.bits }
}
