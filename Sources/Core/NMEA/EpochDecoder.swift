// This module's interface uses Geo's types, such as `Epoch`, so a client that imports NMEA gets them too.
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
        /// UBX frames with a good checksum. Only `ReceiverDecoder` counts these.
        package var ubxFrames: Int = 0
        /// The UBX frames that were navigation messages.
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
    /// A table with one element. As a plain property, every change to it would cost a check of exclusive access.
    private let pipeline: Table<Pipeline>

    /// Creates a decoder. Sentences with no checksum are dropped unless `acceptsMissingChecksums` is set.
    public convenience init(acceptsMissingChecksums: Bool = false) {
        self.init(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: false)
    }

    package init(acceptsMissingChecksums: Bool, skipsComments: Bool) {
        pipeline = Pipeline.make(
            in: arena, acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: skipsComments)
    }

    deinit { arena.deallocate() }

    /// What has been seen since the decoder was created or reset.
    public var counts: Counts { pipeline[0].counts }

    /// Whether the bytes so far end in the middle of a sentence.
    package var isInSentence: Bool { pipeline[0].framer.isInSentence }

    /// How many valid positions repeated the time of the one before, and so made no epoch. A frozen receiver does that.
    package var repeats: Int { pipeline[0].assembler.repeats }

    /// The satellites in view, by system and number.
    package var satellites: [Satellite] { pipeline[0].assembler.sky.satellites }

    package var messages: Int { pipeline[0].counts.sentences }
    package var pending: PendingEpoch? { pipeline[0].assembler.pending }

    /// The epoch that was delivered last.
    package var finished: Epoch { pipeline[0].assembler.finished }

    /// Decodes the next bytes of the stream. An epoch is delivered when the next one begins.
    public func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        _ = feed(bytes, upTo: nil, onEpoch: onEpoch)
    }

    /// Decodes the bytes before the first `stopByte`, which must not be ASCII, and returns how many it took.
    ///
    /// The byte is one that begins another protocol's frames. The scan for sentences stops at it anyway, so the caller
    /// needs no scan of its own to separate the protocols.
    package func feed(_ bytes: ArraySlice<UInt8>, upTo stopByte: UInt8?, onEpoch: (Epoch) -> Void) -> Int {
        pipeline[0].framer.stopByte = stopByte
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
    /// It does nothing in the middle of a sentence. If the receiver has paused within an epoch before, it also does
    /// nothing until the sentences that followed that pause have come.
    public func endBurst(onEpoch: (Epoch) -> Void) {
        if pipeline[0].endBurst() { onEpoch(pipeline[0].assembler.finished) }
    }

    /// Delivers whatever is pending at the end of the input.
    public func finish(onEpoch: (Epoch) -> Void) {
        while pipeline[0].finish() { onEpoch(pipeline[0].assembler.finished) }
    }

    /// Forgets everything, the counts included.
    public func reset() {
        let framer = pipeline[0].framer
        _ = Pipeline.make(
            in: arena, acceptsMissingChecksums: framer.acceptsMissingChecksums, skipsComments: framer.skipsComments)
    }
}

/// The framer and the assembler together. In a release build, `@_noAllocation` makes the compiler prove that they never
/// allocate. A debug build compiles each file alone, and cannot check that.
///
/// A method that returns true has left an epoch in `assembler.finished`.
private struct Pipeline {
    var counts: EpochDecoder.Counts = EpochDecoder.Counts()
    var framer: Framer
    var assembler: EpochAssembler

    /// Lays a new pipeline out from the start of the arena. A second call overwrites the first, which resets a decoder.
    static func make(in empty: Arena, acceptsMissingChecksums: Bool, skipsComments: Bool) -> Table<Pipeline> {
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
