import Geo
import NMEA

/// Turns u-blox's binary protocol into epochs, and hands back the bytes that are no part of it.
final class UBXDecoder: ProtocolDecoder {
    private struct Pipeline {
        var framer: Framer = Framer()
        var assembler: EpochAssembler = EpochAssembler()

        @inline(never) mutating func advance() -> Framer.Stop? { framer.read { assembler.take($0) } }
    }

    /// Stands for frames among the other bytes: it ends a sentence or a comment, and a comment may follow it.
    private let gap: [UInt8] = [0, UInt8(ascii: "\n")]
    /// No callback runs while it is being changed, so each may call the decoder again. Debug builds check that; in a
    /// release build the checks would take a tenth of the time.
    #if !DEBUG
        @exclusivity(unchecked)
    #endif
    private var pipeline: Pipeline = Pipeline()

    var frames: Int { pipeline.framer.frames }
    var messages: Int { pipeline.assembler.messages }
    var isInSentence: Bool { pipeline.framer.isInFrame }
    var repeats: Int { pipeline.assembler.repeats }
    var satellites: [Satellite] { pipeline.assembler.sky.satellites }
    var satellitesHeard: Int? { pipeline.assembler.sky.heard }
    var pending: PendingEpoch? { pipeline.assembler.pending }
    /// Whether the receiver doubts its own UTC.
    var isTimeInDoubt: Bool { pipeline.assembler.clock.isInDoubt }
    /// Of the latest epoch.
    var outline: Outline { pipeline.assembler.outline }

    /// Whether an end-of-epoch message delivers its epoch. If not, the next epoch does.
    func heedEndOfEpoch(_ heeds: Bool) { pipeline.assembler.heedsEndOfEpoch = heeds }

    /// Takes some of the bytes and returns how many. It takes none unless they begin or continue a frame.
    func feed(_ bytes: ArraySlice<UInt8>, onOther: (ArraySlice<UInt8>) -> Void, onEpoch: (Epoch) -> Void) -> Int {
        let count = pipeline.framer.append(bytes)
        if count > 0 { drain(onOther, onEpoch) }
        return count
    }

    /// Stops waiting for a frame whose length has shown itself to be a lie, or with `evidence` of nil for any frame.
    func abandonFrames(
        on evidence: Framer.Evidence?, onOther: (ArraySlice<UInt8>) -> Void, onEpoch: (Epoch) -> Void
    ) {
        while pipeline.framer.abandonFrame(on: evidence) { drain(onOther, onEpoch) }
    }

    func endBurst(onEpoch: (Epoch) -> Void) {
        if !isInSentence, pipeline.assembler.endBurst() { deliver(onEpoch) }
    }

    func finish(onEpoch: (Epoch) -> Void) {
        if pipeline.assembler.finish() { deliver(onEpoch) }
    }

    private func drain(_ onOther: (ArraySlice<UInt8>) -> Void, _ onEpoch: (Epoch) -> Void) {
        while let stop = pipeline.advance() {
            switch stop {
            case .epoch: deliver(onEpoch)
            case .other(let range): onOther(pipeline.framer.buffer[range])
            case .endOfOther: onOther(gap[...])
            }
        }
    }

    private func deliver(_ onEpoch: (Epoch) -> Void) {
        let epoch = pipeline.assembler.finished
        onEpoch(epoch)
    }
}
