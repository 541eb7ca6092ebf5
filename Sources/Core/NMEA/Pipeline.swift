/// The whole way from bytes to epochs. Release builds check that it never allocates; a debug build
/// compiles each file alone and cannot.
///
/// A method that returns true has left an epoch in `assembler.finished`.
struct Pipeline {
    private(set) var counts: EpochDecoder.Counts = EpochDecoder.Counts()
    private(set) var assembler: EpochAssembler
    private var framer: Framer
    private var ubx: UBXDetector = UBXDetector()
    private let acceptsMissingChecksums: Bool

    init(framer: Framer, sky: Sky, acceptsMissingChecksums: Bool) {
        self.framer = framer
        assembler = EpochAssembler(sky: sky)
        self.acceptsMissingChecksums = acceptsMissingChecksums
    }

    var isInSentence: Bool { framer.isInSentence }

    /// Reads on from `position` until an epoch is finished or `limit` is reached.
    #if !DEBUG && compiler(>=6.3)
        @_noAllocation
    #endif
    mutating func advance(_ position: inout UnsafePointer<UInt8>, to limit: UnsafePointer<UInt8>) -> Bool {
        let start = position
        var didFinish = false
        while position < limit, !didFinish {
            if framer.isIdle, ubx.isIdle { didFinish = readCleanSentences(&position, to: limit) }
            if position < limit, !didFinish { didFinish = readByteByByte(&position, to: limit) }
        }
        counts.bytes &+= position - start
        return didFinish && countEpoch()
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
        ((accepts(framer.take(ASCII.lineFeed)) && takeFramed()) || assembler.finish()) && countEpoch()
    }

    @inline(__always) private mutating func readCleanSentences(
        _ position: inout UnsafePointer<UInt8>, to limit: UnsafePointer<UInt8>
    ) -> Bool {
        var cursor = position
        var didFinish = false
        while !didFinish, cursor[0] == ASCII.dollar, let sentence = Sentence(cleanFrom: cursor + 1, limit: limit) {
            cursor = sentence.nextLine
            didFinish = take(sentence)
        }
        if cursor != position { framer.resume(atLineStart: cursor[-1].isLineEnd) }
        position = cursor
        return didFinish
    }

    /// Reads at least one byte, and stops where a clean sentence may begin.
    @inline(never) private mutating func readByteByByte(
        _ position: inout UnsafePointer<UInt8>, to limit: UnsafePointer<UInt8>
    ) -> Bool {
        var cursor = position
        defer { position = cursor }
        repeat {
            let byte = cursor[0]
            cursor += 1
            if ubx.take(byte) { counts.ubxFrames &+= 1 }
            if accepts(framer.take(byte)) { return takeFramed() }
        } while cursor < limit && cursor[0] != ASCII.dollar
        return false
    }

    @inline(never) private mutating func takeFramed() -> Bool { take(framer.sentence) }

    @inline(__always) private mutating func accepts(_ finding: Framer.Finding) -> Bool {
        switch finding {
        case .nothing:
            return false
        case .sentence:
            // The frame that seemed to be under way was a false start.
            if framer.sentence.hasAddress { ubx = UBXDetector() }
            return true
        case .badChecksum:
            counts.badChecksums &+= 1
            return false
        case .missingChecksum:
            counts.missingChecksums &+= 1
            return acceptsMissingChecksums
        }
    }

    @_transparent private mutating func take(_ sentence: Sentence) -> Bool {
        if let kind = sentence.kind {
            counts.sentences &+= 1
            return assembler.take(sentence, kind: kind)
        }
        if sentence.hasAddress {
            counts.sentences &+= 1
            counts.skipped &+= 1
        }
        return false
    }

    private mutating func countEpoch() -> Bool {
        counts.epochs &+= 1
        if case .some = assembler.finished.fix { counts.fixes &+= 1 }
        counts.mostSatellitesHeard = max(counts.mostSatellitesHeard, assembler.finished.satellitesHeard ?? 0)
        return true
    }
}
