import Glibc
import NMEA

/// Splits a stream into UBX frames and the bytes between them.
///
/// Noise can look like the start of a frame, and only the checksum at the end proves that it was one. So the bytes wait
/// in a buffer. After a false start, the search goes on from the second byte.
struct Framer {
    /// Why `read` has returned.
    enum Stop {
        /// A message has finished an epoch.
        case epoch
        /// These bytes of `buffer` belong to no frame.
        case other(Range<Int>)
        /// A frame follows bytes that belonged to no frame.
        case endOfOther
    }

    /// What it takes to give up on an unfinished frame. A whole frame or a sentence inside it shows a false start.
    enum Evidence { case frame, frameOrSentence, notNeeded }

    private enum Start {
        case frame(length: Int)
        case unfinished, none
    }

    /// Enough for the raw measurements of 127 signals. A longer frame is skipped as noise.
    private static var longestPayload: Int { 4096 }
    /// The header and the checksum.
    private static var overhead: Int { UBXFrame.headerSize + 2 }
    private static var navigationClass: UInt8 { 0x01 }
    /// The most bytes to append at once, so that the work stays in the processor's fastest cache.
    private static var batch: Int { 2048 }

    /// Frames with a good checksum, of any kind.
    private(set) var frames: Int = 0
    private(set) var buffer: [UInt8] = Array(repeating: 0, count: longestPayload + overhead + batch + Fletcher.padding)
    /// The bytes from `cursor` up to `limit` have not been read yet.
    private var cursor: Int = 0
    private var limit: Int = 0
    /// Whether the bytes before the cursor belonged to no frame.
    private var isAfterOther: Bool = true
    /// Set by `abandonFrame`, so that the next `read` skips the start at the cursor.
    private var isStartFalse: Bool = false

    /// Whether the bytes end in the middle of a frame. It is valid once `read` has returned nil.
    var isInFrame: Bool { cursor < limit }

    /// Appends up to `batch` bytes, and returns how many. It takes none unless they may begin or continue a frame.
    /// Call it only once `read` has returned nil.
    mutating func append(_ bytes: ArraySlice<UInt8>) -> Int {
        guard isInFrame || bytes.first == UBXFrame.firstSyncByte else {
            isAfterOther = true
            return 0
        }
        let kept = cursor..<limit
        let count = min(bytes.count, Self.batch)
        buffer.withUnsafeMutableBytes { buffer in
            if kept.lowerBound > 0 { buffer.copyMemory(from: UnsafeRawBufferPointer(rebasing: buffer[kept])) }
            let room = UnsafeMutableRawBufferPointer(rebasing: buffer[kept.count...])
            bytes.withUnsafeBytes { room.copyMemory(from: UnsafeRawBufferPointer(rebasing: $0[..<count])) }
        }
        cursor = 0
        limit = kept.count + count
        return count
    }

    /// Gives up on the unfinished frame if there is such evidence against it, and returns whether it did.
    mutating func abandonFrame(on evidence: Evidence) -> Bool {
        guard isInFrame else { return false }
        switch evidence {
        case .frame: isStartFalse = holdsFrame
        case .frameOrSentence: isStartFalse = holdsFrame || holdsSentence
        case .notNeeded: isStartFalse = true
        }
        return isStartFalse
    }

    /// Passes each navigation message to `endsEpoch`, until that returns true. Other frames are only counted. Returns
    /// nil when more bytes are needed.
    @inline(__always) mutating func read(endsEpoch: (Message) -> Bool) -> Stop? {
        let buffer = buffer
        return buffer.withUnsafeBufferPointer { buffer in
            guard let bytes = buffer.baseAddress else { return nil }
            if isStartFalse { return skipOther(in: bytes) }
            while cursor < limit {
                let frame = bytes + cursor
                switch Self.start(at: frame, available: limit &- cursor) {
                case .unfinished:
                    return nil
                case .none:
                    return skipOther(in: bytes)
                case .frame where isAfterOther:
                    isAfterOther = false
                    return .endOfOther
                case .frame(let length):
                    cursor &+= length &+ Self.overhead
                    frames &+= 1
                    guard frame[2] == Self.navigationClass else { continue }
                    let payload = frame + UBXFrame.headerSize
                    guard let message = Message(id: frame[3], payload: payload, length: length) else { continue }
                    if endsEpoch(message) { return .epoch }
                }
            }
            return nil
        }
    }

    /// Whether a whole frame with a good checksum lies inside the unfinished one.
    private var holdsFrame: Bool {
        buffer.withUnsafeBufferPointer { buffer in
            guard let bytes = buffer.baseAddress else { return false }
            var index = cursor
            while true {
                index = nextCandidate(from: index + 1, in: bytes)
                if index == limit { return false }
                if case .frame = Self.start(at: bytes + index, available: limit - index) { return true }
            }
        }
    }

    /// Whether an NMEA sentence starts inside the unfinished frame: `$`, five letters and a comma.
    private var holdsSentence: Bool {
        (cursor..<max(cursor, limit - 6)).contains { index in
            buffer[index] == UInt8(ascii: "$") && buffer[index + 6] == UInt8(ascii: ",")
                && (1...5).allSatisfy { buffer[index + $0].isLetter }
        }
    }

    private mutating func skipOther(in bytes: UnsafePointer<UInt8>) -> Stop {
        let first = cursor
        cursor = nextCandidate(from: cursor + 1, in: bytes)
        isStartFalse = false
        isAfterOther = true
        return .other(first..<cursor)
    }

    /// The index of the next byte that could begin a frame, or `limit` if there is none.
    private func nextCandidate(from index: Int, in bytes: UnsafePointer<UInt8>) -> Int {
        guard let found = memchr(bytes + index, Int32(UBXFrame.firstSyncByte), limit &- index) else { return limit }
        return UnsafeRawPointer(found) - UnsafeRawPointer(bytes)
    }

    @inline(__always) private static func start(at frame: UnsafePointer<UInt8>, available: Int) -> Start {
        guard frame[0] == UBXFrame.firstSyncByte else { return .none }
        guard frame[1] == UBXFrame.secondSyncByte || available < 2 else { return .none }
        guard available >= UBXFrame.headerSize else { return .unfinished }
        let length = Int(frame[4]) | Int(frame[5]) &<< 8
        guard length <= longestPayload else { return .none }
        guard available >= length &+ overhead else { return .unfinished }
        // The checksum covers the class, the id, the length and the payload.
        let (first, second) = Fletcher.sums(of: frame + 2, count: length &+ 4)
        let stated = frame + UBXFrame.headerSize + length
        return stated[0] == first && stated[1] == second ? .frame(length: length) : .none
    }
}
