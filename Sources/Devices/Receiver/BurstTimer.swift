import Geo
import PinfixUBX

/// Finds when the first byte of each epoch arrived, which is the time that is given to chrony.
///
/// On a quiet line the first byte of a burst wakes the loop, so its time is exact. For an epoch that begins in the
/// middle of a burst, only the time of the read is known.
struct BurstTimer {
    private static let rememberedEpochs: Int = 4

    private(set) var isQuiet: Bool = true
    private var lastRead: Instant = .zero
    /// When the present burst began. It is nil once an epoch has been given that time, and also if the burst began
    /// with a sentence from another instrument, such as a compass.
    private var burstStart: Instant?
    private var bytesInBurst: Int = 0
    /// When the latest epochs began, by the time of day that they state. NMEA and UBX may each have one pending.
    private var starts: [(time: Int32, began: Instant)] = []

    mutating func heard(_ bytes: ArraySlice<UInt8>, at now: Instant) {
        if isQuiet {
            burstStart = now
            bytesInBurst = 0
        }
        if bytesInBurst < 2, let secondByte = bytes.dropFirst(1 - bytesInBurst).first {
            if !Self.isFromReceiver(secondByte: secondByte) { burstStart = nil }
        }
        bytesInBurst += bytes.count
        isQuiet = false
        lastRead = now
    }

    mutating func endBurst() { isQuiet = true }

    /// When the epoch with this time of day began. The first call for an epoch decides, and later calls agree with it.
    @discardableResult
    mutating func start(ofEpochAt time: Int32) -> Instant {
        if let known = starts.last(where: { abs($0.time - time) < ReceiverDecoder.timeRounding }) { return known.began }
        let began = burstStart.take() ?? lastRead
        if starts.count == Self.rememberedEpochs { starts.removeFirst() }
        starts.append((time, began))
        return began
    }

    /// A receiver's sentences begin with `$G`, `$B` (BeiDou) or `$P` (proprietary), and its frames with UBX's sync
    /// bytes.
    private static func isFromReceiver(secondByte: UInt8) -> Bool {
        "GBP".utf8.contains(secondByte) || secondByte == UBXFrame.secondSyncByte
    }
}
