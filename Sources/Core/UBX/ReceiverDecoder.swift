import Geo
import NMEA

/// Turns a receiver's bytes into epochs, whether they are NMEA, UBX or both. Once created, it allocates no memory.
///
/// Its methods have the same meaning as those of `EpochDecoder`.
package final class ReceiverDecoder {
    /// UBX states milliseconds, but NMEA may round to hundredths of a second. Their times for one instant can therefore
    /// differ by this many milliseconds.
    package static var timeRounding: Int32 { 10 }

    private let nmea: EpochDecoder
    private let ubx: UBXDecoder = UBXDecoder()
    /// False for a saved log, in which nothing is gained by delivering an epoch early.
    private let isLive: Bool
    private var bytes: Int = 0
    /// False until the first UBX message. Until then NMEA's epochs bypass the arbiter, so plain NMEA pays nothing for
    /// it.
    private var isArbitrating: Bool = false
    /// Release builds skip the checks of exclusive access. That is safe because no callback runs during a change.
    #if !DEBUG
        @exclusivity(unchecked)
    #endif
    private var arbiter: Arbiter = Arbiter()
    /// Each protocol's count of messages when the other protocol's epoch began. If it has not grown, that protocol has
    /// been silent since.
    private var seen: (nmea: Int, ubx: Int) = (0, 0)

    /// Set `skipsComments` for a saved log, and leave it off for a live receiver.
    package init(acceptsMissingChecksums: Bool, skipsComments: Bool = false) {
        nmea = EpochDecoder(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: skipsComments)
        isLive = !skipsComments
    }

    /// The counts for both protocols. Epochs and fixes are counted as delivered, after the arbiter.
    package var counts: EpochDecoder.Counts {
        var counts = nmea.counts
        counts.bytes = bytes
        counts.ubxFrames = ubx.frames
        counts.ubxMessages = ubx.messages
        if isArbitrating {
            counts.epochs = arbiter.delivered.epochs
            counts.fixes = arbiter.delivered.fixes
            counts.mostSatellitesHeard = arbiter.delivered.mostSatellitesHeard
        }
        return counts
    }

    package var isInSentence: Bool { ubx.isInSentence || nmea.isInSentence }
    /// The times of day of the epochs that have begun and have not been delivered.
    package var pendingTimes: (nmea: Int32?, ubx: Int32?) {
        (nmea.pending?.millisecondOfDay, ubx.pending?.millisecondOfDay)
    }
    package var repeats: Int { nmea.repeats &+ ubx.repeats }

    /// The satellites listed by the protocol that gave the latest epoch, or by the other if that one lists none.
    package var satellites: [Satellite] {
        let decoders: [any ProtocolDecoder] = arbiter.isUBXLatest ? [ubx, nmea] : [nmea, ubx]
        return decoders.map(\.satellites).first { !$0.isEmpty } ?? []
    }

    package func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        self.bytes &+= bytes.count
        var rest = bytes
        while !rest.isEmpty {
            var count = ubx.feed(rest, onOther: { feedNMEA($0, onEpoch) }, onEpoch: { take(ubx: $0, onEpoch) })
            if count == 0 { count = feedNMEA(rest, upTo: UBXFrame.firstSyncByte, onEpoch) }
            rest = rest.dropFirst(count)
        }
        // On a live line, waiting for the whole length of a false frame would delay the epochs behind it.
        guard isLive else { return }
        // If the receiver sends only UBX, text that looks like a sentence is more likely part of a real payload.
        let sendsOnlyUBX = ubx.frames > 0 && nmea.messages == 0
        abandonFrames(on: sendsOnlyUBX ? .frame : .frameOrSentence, onEpoch)
    }

    package func endBurst(onEpoch: (Epoch) -> Void) {
        abandonFrames(on: .frameOrSentence, onEpoch)
        guard beginArbitrating() else { return nmea.endBurst(onEpoch: onEpoch) }
        nmea.endBurst { take(nmea: $0, onEpoch) }
        let expectsMoreNMEA = nmea.pending != nil || (nmea.isInSentence && nmea.messages > 0)
        if !expectsMoreNMEA { ubx.endBurst { take(ubx: $0, onEpoch) } }
    }

    package func finish(onEpoch: (Epoch) -> Void) {
        abandonFrames(on: .notNeeded, onEpoch)
        guard beginArbitrating() else { return nmea.finish(onEpoch: onEpoch) }
        nmea.finish { take(nmea: $0, onEpoch) }
        ubx.finish { take(ubx: $0, onEpoch) }
    }

    private func abandonFrames(on evidence: Framer.Evidence, _ onEpoch: (Epoch) -> Void) {
        ubx.abandonFrames(on: evidence, onOther: { feedNMEA($0, onEpoch) }, onEpoch: { take(ubx: $0, onEpoch) })
    }

    @discardableResult
    private func feedNMEA(_ bytes: ArraySlice<UInt8>, upTo stopByte: UInt8? = nil, _ onEpoch: (Epoch) -> Void) -> Int {
        guard beginArbitrating() else { return nmea.feed(bytes, upTo: stopByte, onEpoch: onEpoch) }
        if nmea.pending == nil { seen.ubx = ubx.messages }
        return nmea.feed(bytes, upTo: stopByte) { take(nmea: $0, onEpoch) }
    }

    /// Starts the arbiter once a UBX message has come, and returns whether it runs. Call it before NMEA can deliver
    /// another epoch, because the arbiter starts from NMEA's latest.
    private func beginArbitrating() -> Bool {
        if !isArbitrating, ubx.messages > 0 {
            isArbitrating = true
            arbiter = Arbiter(after: nmea.finished, counts: nmea.counts)
        }
        return isArbitrating
    }

    /// Offers an NMEA epoch to the arbiter. If UBX has an earlier epoch pending, that one is offered first.
    private func take(nmea epoch: Epoch, _ onEpoch: (Epoch) -> Void) {
        if Self.isDue(ubx, by: Self.timeRounding + 1, before: epoch, messagesSeen: seen.ubx) {
            ubx.finish { offer(ubx: $0, onEpoch) }
        }
        offer(nmea: epoch, onEpoch)
    }

    /// Offers a UBX epoch to the arbiter. If NMEA has an epoch pending for the same instant or an earlier one, that one
    /// is offered first. It is complete, because the receiver has gone on to the next instant.
    private func take(ubx epoch: Epoch, _ onEpoch: (Epoch) -> Void) {
        _ = beginArbitrating()
        if Self.isDue(nmea, by: -Self.timeRounding, before: epoch, messagesSeen: seen.nmea) {
            nmea.finish { offer(nmea: $0, onEpoch) }
        }
        seen.nmea = nmea.messages
        offer(ubx: epoch, onEpoch)
        // If the receiver sends no NMEA, there is nothing to wait for after NAV-EOE. That is known only after one
        // epoch.
        if isLive { ubx.heedEndOfEpoch(!arbiter.mayHaveNMEA && nmea.pending == nil) }
    }

    /// Whether the decoder's pending epoch is at least `milliseconds` earlier than `epoch`. If a time is missing or the
    /// clock has jumped, the pending epoch is due when its decoder has had no message since `messagesSeen`.
    private static func isDue(
        _ decoder: some ProtocolDecoder, by milliseconds: Int32, before epoch: Epoch, messagesSeen: Int
    ) -> Bool {
        guard let pending = decoder.pending else { return false }
        if let time = epoch.time, let other = pending.millisecondOfDay {
            let lead = TimeOfDay.lead(of: time.millisecondOfDay, over: other)
            if abs(lead) <= Arbiter.longestLag { return lead >= milliseconds }
        }
        return decoder.messages == messagesSeen
    }

    private func offer(nmea stated: Epoch, _ onEpoch: (Epoch) -> Void) {
        var epoch = stated
        let state = Arbiter.UBXState(
            messages: ubx.messages, isTimeInDoubt: ubx.isTimeInDoubt, heard: ubx.satellitesHeard,
            signalStrength: ubx.signalStrength)
        seen.ubx = ubx.messages
        if arbiter.admits(nmea: &epoch, beside: state) { onEpoch(epoch) }
    }

    private func offer(ubx stated: Epoch, _ onEpoch: (Epoch) -> Void) {
        guard arbiter.admits(ubx: ubx.outline, isNMEAPending: nmea.pending != nil) else { return }
        guard arbiter.hasAdditions else { return onEpoch(stated) }
        var epoch = stated
        arbiter.add(to: &epoch)
        onEpoch(epoch)
    }
}
