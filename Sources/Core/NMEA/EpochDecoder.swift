// Its public types appear in this module's own, so one import gives a client both.
@_exported import Geo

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
        public package(set) var bytes: Int = 0
        /// Valid sentences, the skipped ones included.
        public package(set) var sentences: Int = 0
        /// Valid sentences of kinds that are not decoded.
        public package(set) var skipped: Int = 0
        /// Sentences dropped because their checksum was wrong.
        public package(set) var badChecksums: Int = 0
        /// Sentences that had no checksum, whether or not they were accepted.
        public package(set) var missingChecksums: Int = 0
        /// Frames of u-blox's binary protocol with a good checksum. `EpochDecoder` does not decode them.
        public package(set) var ubxFrames: Int = 0
        /// The frames that were navigation messages, and went into epochs.
        package var ubxMessages: Int = 0
        /// Epochs delivered.
        public package(set) var epochs: Int = 0
        /// Epochs delivered with a fix.
        public package(set) var fixes: Int = 0
        /// The most satellites heard in any epoch.
        public package(set) var mostSatellitesHeard: Int = 0

        package init() {}

        /// Counts an epoch that is delivered.
        @inline(__always) package mutating func countEpoch(hasFix: Bool, heard: Int?) {
            epochs &+= 1
            if hasFix { fixes &+= 1 }
            mostSatellitesHeard = max(mostSatellitesHeard, heard ?? 0)
        }
    }

    private let arena: Arena = Arena()
    // In a table of one, the state needs no run-time checks of exclusive access.
    private let pipeline: Table<Pipeline>

    /// Creates a decoder. Sentences with no checksum are dropped unless `acceptsMissingChecksums` is set.
    public convenience init(acceptsMissingChecksums: Bool = false) {
        self.init(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: false)
    }

    package init(acceptsMissingChecksums: Bool, skipsComments: Bool) {
        pipeline = Pipeline.make(in: arena, acceptsMissingChecksums, skipsComments)
    }

    deinit { arena.deallocate() }

    /// What has been seen since the decoder was created or reset.
    public var counts: Counts { pipeline[0].counts }

    /// Whether the bytes so far end in the middle of a sentence.
    package var isInSentence: Bool { pipeline[0].framer.isInSentence }

    /// Grows with each valid position that repeats the time of the one before, and so makes no epoch.
    package var repeats: Int { pipeline[0].assembler.repeats }

    /// The satellites in view, by system and number.
    package var satellites: [Satellite] { pipeline[0].assembler.sky.satellites }

    package var messages: Int { pipeline[0].counts.sentences }
    package var pending: PendingEpoch? { pipeline[0].assembler.pending }

    /// The epoch that was delivered last.
    package var finished: Epoch { pipeline[0].assembler.finished }

    /// Decodes the next bytes of the stream. An epoch is delivered when the next one begins.
    public func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        _ = feed(bytes, stopsAtUBX: false, onEpoch: onEpoch)
    }

    /// Returns how many bytes it took. With `stopsAtUBX`, those are the ones before any that could begin a frame:
    /// the scan for sentences comes upon it anyway, so plain NMEA pays for no second scan.
    package func feed(_ bytes: ArraySlice<UInt8>, stopsAtUBX: Bool, onEpoch: (Epoch) -> Void) -> Int {
        pipeline[0].framer.stopsAtUBX = stopsAtUBX
        pipeline[0].framer.unread = 0
        var offset = 0
        while offset < bytes.count, pipeline[0].framer.unread == 0 {
            let count = pipeline[0].framer.append(bytes, from: offset)
            pipeline[0].counts.bytes &+= count
            while pipeline[0].advance() { onEpoch(pipeline[0].assembler.finished) }
            offset += count - pipeline[0].framer.unread
        }
        pipeline[0].counts.bytes &-= pipeline[0].framer.unread
        return offset
    }

    /// Decodes the next bytes of the stream. An epoch is delivered when the next one begins.
    public func feed(_ bytes: [UInt8], onEpoch: (Epoch) -> Void) { feed(bytes[...], onEpoch: onEpoch) }

    /// Delivers the pending epoch without waiting for the next. Call it when a live line has fallen quiet.
    ///
    /// It does nothing in mid-sentence, or while a receiver that is known to pause still owes part of the epoch.
    public func endBurst(onEpoch: (Epoch) -> Void) {
        if pipeline[0].endBurst() { onEpoch(pipeline[0].assembler.finished) }
    }

    /// Delivers whatever is pending at the end of the input.
    public func finish(onEpoch: (Epoch) -> Void) {
        while pipeline[0].finish() { onEpoch(pipeline[0].assembler.finished) }
    }

    /// Forgets everything, the counts included.
    public func reset() {
        _ = Pipeline.make(in: arena, pipeline[0].framer.acceptsMissingChecksums, pipeline[0].framer.skipsComments)
    }
}

/// The whole way from bytes to epochs. Release builds check that it never allocates; a debug build
/// compiles each file alone and cannot.
///
/// A method that returns true has left an epoch in `assembler.finished`.
private struct Pipeline {
    var counts: EpochDecoder.Counts = EpochDecoder.Counts()
    var framer: Framer
    var assembler: EpochAssembler

    /// It lies in the same place each time, so it replaces the one before.
    static func make(in empty: Arena, _ acceptsMissingChecksums: Bool, _ skipsComments: Bool) -> Table<Pipeline> {
        var arena = empty
        let framer = Framer(
            arena: &arena, acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: skipsComments)
        let pipeline = Pipeline(framer: framer, assembler: EpochAssembler(arena: &arena))
        return arena.table(repeating: pipeline, count: 1)
    }

    /// Reads on until an epoch is finished or more input is needed.
    #if !DEBUG && compiler(>=6.3)
        @_noAllocation
    #endif
    @inline(never) mutating func advance() -> Bool {
        while let sentence = framer.next(&counts) {
            if let kind = sentence.kind {
                counts.sentences &+= 1
                if assembler.take(sentence, kind: kind) { return countEpoch() }
            } else if sentence.hasAddress {
                counts.sentences &+= 1
                counts.skipped &+= 1
            }
        }
        return false
    }

    #if !DEBUG && compiler(>=6.3)
        @_noAllocation
    #endif
    mutating func endBurst() -> Bool { !framer.isInSentence && assembler.endBurst() && countEpoch() }

    /// Call it until it returns false: a last line with no line end may finish one epoch and begin another.
    #if !DEBUG && compiler(>=6.3)
        @_noAllocation
    #endif
    mutating func finish() -> Bool {
        framer.endLine()
        return advance() || (assembler.finish() && countEpoch())
    }

    @inline(__always) private mutating func countEpoch() -> Bool {
        counts.countEpoch(hasFix: assembler.hasFinishedFix, heard: assembler.finished.satellitesHeard)
        return true
    }
}
