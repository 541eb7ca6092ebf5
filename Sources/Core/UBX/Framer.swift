import Glibc

/// Splits a stream into UBX frames and the bytes between them.
///
/// A frame is `B5 62`, class, id, a 16-bit length, the payload and two Fletcher sums. Only the sums show that a length
/// was true, so the bytes wait in a buffer, and a start that proves false gives up only its first byte.
struct Framer {
    /// Why reading has stopped.
    enum Stop {
        case epoch
        /// These bytes of `buffer` belong to no frame.
        case other(Range<Int>)
        /// A frame has come after such bytes.
        case endOfOther
    }

    /// What shows, by coming inside an unfinished frame, that its length lied.
    enum Evidence { case frame, frameOrSentence }

    private enum Start {
        case frame(length: Int)
        case unfinished, none
    }

    private static var firstByte: UInt8 { 0xB5 }
    /// Raw measurements of 127 signals fit. A longer frame is skipped as noise.
    private static var longestPayload: Int { 4096 }
    private static var overhead: Int { 8 }
    /// The most to append at once, which keeps the work in the fastest cache.
    private static var batch: Int { 2048 }

    /// Frames with a good checksum, of any kind.
    private(set) var frames: Int = 0
    private(set) var buffer: [UInt8] = Array(repeating: 0, count: longestPayload + overhead + batch + Fletcher.padding)
    private var cursor: Int = 0
    private var limit: Int = 0
    private var isAfterOther: Bool = true
    private var isStartFalse: Bool = false

    /// Once `read` has returned nil, only the start of a frame can be left.
    var isInFrame: Bool { cursor < limit }

    /// Appends the first of the bytes, and returns how many: none unless they may begin or continue a frame. Call it
    /// only once `read` has returned nil.
    mutating func append(_ bytes: ArraySlice<UInt8>) -> Int {
        guard isInFrame || bytes.first == Self.firstByte else {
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

    /// Stops waiting for the rest of the unfinished frame, and says whether it did. Nil asks for no evidence.
    mutating func abandonFrame(on evidence: Evidence?) -> Bool {
        isStartFalse = isInFrame && (evidence == nil || holdsFrame || (evidence == .frameOrSentence && holdsSentence))
        return isStartFalse
    }

    /// Passes on the navigation messages until `endsEpoch` returns true. Other frames are only counted. Nil means that
    /// more bytes are needed.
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
                    guard frame[2] == 0x01, let message = Message(id: frame[3], payload: frame + 6, length: length)
                    else { continue }
                    if endsEpoch(message) { return .epoch }
                }
            }
            return nil
        }
    }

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

    /// A sentence starts with `$`, five letters and a comma.
    private var holdsSentence: Bool {
        (cursor..<max(cursor, limit - 6)).contains { index in
            buffer[index] == UInt8(ascii: "$") && buffer[index + 6] == UInt8(ascii: ",")
                && (1...5).allSatisfy { (buffer[index + $0] | 0x20) &- 0x61 < 26 }
        }
    }

    private mutating func skipOther(in bytes: UnsafePointer<UInt8>) -> Stop {
        let first = cursor
        cursor = nextCandidate(from: cursor + 1, in: bytes)
        isStartFalse = false
        isAfterOther = true
        return .other(first..<cursor)
    }

    private func nextCandidate(from index: Int, in bytes: UnsafePointer<UInt8>) -> Int {
        memchr(bytes + index, Int32(Self.firstByte), limit &- index).map { UnsafeRawPointer($0) - .init(bytes) }
            ?? limit
    }

    @inline(__always) private static func start(at frame: UnsafePointer<UInt8>, available: Int) -> Start {
        guard frame[0] == firstByte, frame[1] == 0x62 || available < 2 else { return .none }
        guard available >= 6 else { return .unfinished }
        let length = Int(frame[4]) | Int(frame[5]) &<< 8
        guard length <= longestPayload else { return .none }
        guard available >= length &+ overhead else { return .unfinished }
        let (first, second) = Fletcher.sums(of: frame + 2, count: length &+ 4)
        return frame[length &+ 6] == first && frame[length &+ 7] == second ? .frame(length: length) : .none
    }
}
