import Geo

/// Turns a receiver's NMEA 0183 bytes into epochs, one for each instant that it reports on.
///
/// Chunks may have any size, and may hold noise or binary data. Once created, the decoder allocates no memory.
///
///     let decoder = EpochDecoder()
///     decoder.feed(bytes) { epoch in print(epoch.fix?.coordinate) }
///     decoder.finish { epoch in print(epoch.fix?.coordinate) }
public final class EpochDecoder {
    /// What a decoder has seen.
    public struct Counts: Hashable, Sendable {
        /// Bytes fed.
        public internal(set) var bytes: Int = 0
        /// Valid sentences, the skipped ones included.
        public internal(set) var sentences: Int = 0
        /// Valid sentences of kinds that are not decoded.
        public internal(set) var skipped: Int = 0
        /// Sentences dropped because their checksum was wrong.
        public internal(set) var badChecksums: Int = 0
        /// Sentences that had no checksum, whether or not they were accepted.
        public internal(set) var missingChecksums: Int = 0
        /// Frames of u-blox's binary protocol with a good checksum. They are not decoded.
        public internal(set) var ubxFrames: Int = 0
        /// Epochs delivered.
        public internal(set) var epochs: Int = 0
        /// Epochs delivered with a fix.
        public internal(set) var fixes: Int = 0
        /// The most satellites heard in any epoch.
        public internal(set) var mostSatellitesHeard: Int = 0

        package init() {}
    }

    private let acceptsMissingChecksums: Bool
    private let skipsComments: Bool
    private let line: UnsafeMutablePointer<UInt8> = .allocate(capacity: Framer.storageSize)
    private let sky: Sky.Storage = Sky.Storage()
    // Behind a pointer, the state needs no run-time checks of exclusive access.
    private let pipeline: UnsafeMutablePointer<Pipeline> = .allocate(capacity: 1)

    /// Creates a decoder. Sentences with no checksum are dropped unless `acceptsMissingChecksums` is set.
    public convenience init(acceptsMissingChecksums: Bool = false) {
        self.init(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: false)
    }

    package init(acceptsMissingChecksums: Bool, skipsComments: Bool) {
        self.acceptsMissingChecksums = acceptsMissingChecksums
        self.skipsComments = skipsComments
        line.initialize(repeating: 0, count: Framer.storageSize)
        reset()
    }

    deinit {
        line.deallocate()
        sky.deallocate()
        pipeline.deallocate()
    }

    /// What has been seen since the decoder was created or reset.
    public var counts: Counts { pipeline.pointee.counts }

    /// Whether the bytes so far end in the middle of a sentence.
    package var isInSentence: Bool { pipeline.pointee.isInSentence }

    /// The satellites in view, by system and number.
    package var satellites: [Satellite] { pipeline.pointee.assembler.sky.satellites }

    /// Decodes the next bytes of the stream. An epoch is delivered when the next one begins.
    public func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        bytes.withUnsafeBufferPointer { buffer in
            guard var cursor = buffer.baseAddress else { return }
            let limit = cursor + buffer.count
            while pipeline.pointee.advance(&cursor, to: limit) { onEpoch(pipeline.pointee.assembler.finished) }
        }
    }

    /// Decodes the next bytes of the stream. An epoch is delivered when the next one begins.
    public func feed(_ bytes: [UInt8], onEpoch: (Epoch) -> Void) { feed(bytes[...], onEpoch: onEpoch) }

    /// Delivers the pending epoch without waiting for the next. Call it when a live line has fallen quiet.
    ///
    /// It does nothing in mid-sentence, or while a receiver that is known to pause still owes part of the epoch.
    public func endBurst(onEpoch: (Epoch) -> Void) {
        if pipeline.pointee.endBurst() { onEpoch(pipeline.pointee.assembler.finished) }
    }

    /// Delivers whatever is pending at the end of the input.
    public func finish(onEpoch: (Epoch) -> Void) {
        while pipeline.pointee.finish() { onEpoch(pipeline.pointee.assembler.finished) }
    }

    /// Forgets everything, the counts included.
    public func reset() {
        pipeline.initialize(
            to: Pipeline(
                framer: Framer(storage: line, skipsComments: skipsComments), sky: Sky(storage: sky),
                acceptsMissingChecksums: acceptsMissingChecksums))
    }
}
