/// The layout of a UBX frame: two sync bytes, the message's class and id, the payload's length in two bytes, the
/// payload, and a checksum of two bytes. Numbers have their lowest byte first.
package enum UBXFrame {
    @inlinable package static var firstSyncByte: UInt8 { 0xB5 }
    @inlinable package static var secondSyncByte: UInt8 { 0x62 }
    /// The bytes before the payload.
    @inlinable package static var headerSize: Int { 6 }

    /// The first four bytes of every frame of a message.
    package static func prefix(messageClass: UInt8, id: UInt8) -> [UInt8] {
        [firstSyncByte, secondSyncByte, messageClass, id]
    }

    /// Builds a whole frame whose payload is `words`, four bytes each.
    package static func make(prefix: [UInt8], words: [UInt32]) -> [UInt8] {
        let length = words.count * 4
        var frame = prefix + [UInt8(length & 0xFF), UInt8(length >> 8)]
        for word in words {
            for shift: UInt32 in [0, 8, 16, 24] { frame.append(UInt8(truncatingIfNeeded: word >> shift)) }
        }
        // The checksum covers everything after the sync bytes.
        let covered = frame.dropFirst(2)
        let padded = Array(covered) + [UInt8](repeating: 0, count: Fletcher.padding)
        let (first, second) = Fletcher.sums(of: padded, count: covered.count)
        return frame + [first, second]
    }
}
