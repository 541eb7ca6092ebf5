import Geo
import NMEA

/// Turns u-blox's binary protocol into epochs, and passes on the bytes between its frames.
final class UBXDecoder: ProtocolDecoder {
    private struct Pipeline {
        var framer: Framer = Framer()
        var assembler: EpochAssembler = EpochAssembler()

        @inline(never) mutating func advance() -> Framer.Stop? { framer.read { assembler.take($0) } }
    }

    /// Passed to `onOther` where frames were taken out. The NUL ends any unfinished sentence or comment, and the line
    /// end lets a comment follow the frames.
    private let gap: [UInt8] = [0, UInt8(ascii: "\n")]
    /// Release builds skip the checks of exclusive access, which would take a tenth of the time. That is safe because
    /// no callback runs during a change, even though callbacks use this decoder. Debug builds verify it.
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
    var signalStrength: Double? { pipeline.assembler.sky.signalStrength }
    var pending: PendingEpoch? { pipeline.assembler.pending }
    /// Whether the receiver doubts its own UTC.
    var isTimeInDoubt: Bool { pipeline.assembler.clock.isInDoubt }
    /// The outline of the latest epoch.
    var outline: Outline { pipeline.assembler.outline }

    /// Sets whether NAV-EOE delivers its epoch at once. Otherwise the epoch is delivered when the next begins.
    func heedEndOfEpoch(_ heeds: Bool) { pipeline.assembler.heedsEndOfEpoch = heeds }

    /// Takes some of the bytes and returns how many. It takes none unless they begin or continue a frame.
    func feed(_ bytes: ArraySlice<UInt8>, onOther: (ArraySlice<UInt8>) -> Void, onEpoch: (Epoch) -> Void) -> Int {
        let count = pipeline.framer.append(bytes)
        if count > 0 { drain(onOther, onEpoch) }
        return count
    }

    /// Gives up on each unfinished frame that `evidence` shows to be a false start, and decodes the bytes inside it.
    func abandonFrames(
        on evidence: Framer.Evidence, onOther: (ArraySlice<UInt8>) -> Void, onEpoch: (Epoch) -> Void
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
