import NMEA
import Probes

func decoding(decoder: EpochDecoder, bytes: [UInt8], slice: ArraySlice<UInt8>, flag: Bool, take: (Epoch) -> Void) {
    isClass(NMEA.EpochDecoder.self)
    same(type(of: EpochDecoder()), EpochDecoder.self)
    same(type(of: EpochDecoder(acceptsMissingChecksums: flag)), EpochDecoder.self)
    // `take` neither escapes nor is Sendable, and must not have to.
    decoder.feed(bytes, onEpoch: take)
    decoder.feed(slice, onEpoch: take)
    decoder.feed([0x24]) { epoch in same(type(of: epoch), Epoch.self) }
    decoder.endBurst(onEpoch: take)
    decoder.finish(onEpoch: take)
    decoder.reset()
}

func counts() {
    isValue(EpochDecoder.Counts.self)
    reads(\EpochDecoder.counts, as: EpochDecoder.Counts.self)
    reads(\EpochDecoder.Counts.bytes, as: Int.self)
    reads(\EpochDecoder.Counts.sentences, as: Int.self)
    reads(\EpochDecoder.Counts.skipped, as: Int.self)
    reads(\EpochDecoder.Counts.badChecksums, as: Int.self)
    reads(\EpochDecoder.Counts.missingChecksums, as: Int.self)
    reads(\EpochDecoder.Counts.ubxFrames, as: Int.self)
    reads(\EpochDecoder.Counts.epochs, as: Int.self)
    reads(\EpochDecoder.Counts.fixes, as: Int.self)
    reads(\EpochDecoder.Counts.mostSatellitesHeard, as: Int.self)
}
