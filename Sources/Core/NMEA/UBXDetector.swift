/// Recognises u-blox binary frames: `B5 62`, class, id, a 16-bit length, the payload and two Fletcher sums.
struct UBXDetector {
    @inline(__always) static var firstByte: UInt8 { 0xB5 }
    /// Longer than any message that a receiver sends by itself, and short enough to recover soon from a false start.
    private static var longestPayload: Int { 4096 }

    /// How many bytes of a frame have been seen.
    private var offset: Int = 0
    private var payloadLength: Int = 0
    private var sums: (first: UInt8, second: UInt8) = (0, 0)

    @inline(__always) var isIdle: Bool { offset == 0 }

    /// Returns true on the last byte of a good frame.
    @inline(__always) mutating func take(_ byte: UInt8) -> Bool {
        if offset == 0 || (offset == 1 && byte != 0x62) {
            offset = byte == Self.firstByte ? 1 : 0
        } else if offset == 1 {
            self = UBXDetector()
            offset = 2
        } else if offset < 6 &+ payloadLength {
            sums.first &+= byte
            sums.second &+= sums.first
            if offset == 4 { payloadLength = Int(byte) }
            if offset == 5 { payloadLength |= Int(byte) &<< 8 }
            offset = payloadLength <= Self.longestPayload ? offset &+ 1 : 0
        } else if offset == 6 &+ payloadLength {
            offset = byte == sums.first ? offset &+ 1 : 0
        } else {
            offset = 0
            return byte == sums.second
        }
        return false
    }
}
