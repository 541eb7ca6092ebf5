import Geo
import NMEA
import PinfixUBX

/// Decides whether gpsd is asked for the NMEA that it makes up from binary messages.
///
/// The receiver's own messages are always asked for, so that NMEA and UBX give the same fixes as on a port. The made-up
/// sentences are the only way to hear other protocols, such as SiRF's. But they must never stand in for UBX: they call
/// a position valid that the receiver has disowned, and give a timing receiver's position as manual input.
final class GpsdSubscription {
    /// Messages must give neither a fix nor a UBX frame for this long. That is two bursts of a 1 Hz receiver. For an
    /// NMEA receiver that just has no fix yet, gpsd makes nothing up, so asking does no harm.
    private static let longestTrial: Duration = .milliseconds(1500)
    /// A u-blox receiver counts as present for this long after a frame, since it may speak seldom.
    private static let ubxLasts: Duration = .seconds(15)

    /// While made-up sentences are asked for, this decoder sees the bytes first, to look for UBX.
    private var scout: ReceiverDecoder?
    private var lastUBX: Instant?
    /// When bytes began to come that have given nothing so far.
    private var trialStart: Instant?
    /// The connection's counts after the previous read.
    private var counts: EpochDecoder.Counts = EpochDecoder.Counts()

    var wantsMadeUpNMEA: Bool { scout != nil }

    /// Whether UBX has come on a connection that has made-up sentences too. That connection must be made again.
    var isSpoilt: Bool { (scout?.counts.ubxFrames ?? 0) > 0 }

    /// Call this before the request is sent on a new connection.
    func beginConnection(at now: Instant) {
        if isSpoilt {
            scout = nil
            lastUBX = now
        }
        trialStart = nil
        counts = EpochDecoder.Counts()
    }

    /// Returns whether these bytes may be decoded. gpsd sends a frame before the sentences that it makes from it, so
    /// none of those sentences is ever admitted.
    func admits(_ bytes: ArraySlice<UInt8>) -> Bool {
        scout?.feed(bytes) { _ in }
        return !isSpoilt
    }

    /// Takes the connection's counts after a read. Returns true if the request has changed, and must be sent again.
    func didRead(_ latest: EpochDecoder.Counts, at now: Instant) -> Bool {
        guard scout == nil, latest.bytes > counts.bytes else { return false }
        if latest.ubxFrames > counts.ubxFrames { lastUBX = now }
        let hasUBX = lastUBX.map { now - $0 < Self.ubxLasts } ?? false
        let isUnderstood = hasUBX || latest.fixes > counts.fixes
        counts = latest
        trialStart = isUnderstood ? nil : trialStart ?? now
        guard let trialStart, now - trialStart >= Self.longestTrial else { return false }
        scout = ReceiverDecoder(acceptsMissingChecksums: false)
        return true
    }
}
