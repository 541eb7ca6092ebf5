import Geo
import NMEA

/// Turns a receiver's bytes into epochs, whether they are NMEA, UBX or both. Once created, it allocates no memory.
///
/// Its members mean what `EpochDecoder`'s do.
package final class ReceiverDecoder {
    /// UBX states milliseconds, but NMEA may round to hundredths of a second. Their times for one instant can therefore
    /// differ by this many milliseconds.
    package static var timeRounding: Int32 { 10 }

    private let nmea: EpochDecoder
    private let ubx: UBXDecoder = UBXDecoder()
    /// In a saved log nothing is gained by delivering early.
    private let isLive: Bool
    private var bytes: Int = 0
    /// Until a UBX message comes, NMEA's epochs go straight out, and NMEA counts them.
    private var isArbitrating: Bool = false
    /// No callback runs while it is being changed.
    #if !DEBUG
        @exclusivity(unchecked)
    #endif
    private var arbiter: Arbiter = Arbiter()
    /// How many messages of each protocol had come when the other's epoch began.
    private var seen: (nmea: Int, ubx: Int) = (0, 0)

    /// `skipsComments` is for saved logs.
    package init(acceptsMissingChecksums: Bool, skipsComments: Bool = false) {
        nmea = EpochDecoder(acceptsMissingChecksums: acceptsMissingChecksums, skipsComments: skipsComments)
        isLive = !skipsComments
    }

    /// Its epochs and fixes are those delivered, from either protocol.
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

    /// Those of the protocol that gave the latest epoch, if it lists any.
    package var satellites: [Satellite] {
        let decoders: [any ProtocolDecoder] = arbiter.isUBXLatest ? [ubx, nmea] : [nmea, ubx]
        return decoders.map(\.satellites).first { !$0.isEmpty } ?? []
    }

    package func feed(_ bytes: ArraySlice<UInt8>, onEpoch: (Epoch) -> Void) {
        self.bytes &+= bytes.count
        var rest = bytes
        while !rest.isEmpty {
            let count = ubx.feed(rest, onOther: { feedNMEA($0, onEpoch) }, onEpoch: { take(ubx: $0, onEpoch) })
            rest = rest.dropFirst(count > 0 ? count : feedNMEA(rest, stopsAtUBX: true, onEpoch))
        }
        // On a live line, waiting out a length that lies would make the epochs behind it late. Among frames alone,
        // what looks like a sentence is more likely a payload.
        if isLive { abandonFrames(on: ubx.frames == 0 || nmea.messages > 0 ? .frameOrSentence : .frame, onEpoch) }
    }

    package func endBurst(onEpoch: (Epoch) -> Void) {
        abandonFrames(on: .frameOrSentence, onEpoch)
        guard beginArbitrating() else { return nmea.endBurst(onEpoch: onEpoch) }
        nmea.endBurst { take(nmea: $0, onEpoch) }
        let nmeaOwesMore = nmea.pending != nil || (nmea.isInSentence && nmea.messages > 0)
        if !nmeaOwesMore { ubx.endBurst { take(ubx: $0, onEpoch) } }
    }

    package func finish(onEpoch: (Epoch) -> Void) {
        abandonFrames(on: nil, onEpoch)
        guard beginArbitrating() else { return nmea.finish(onEpoch: onEpoch) }
        nmea.finish { take(nmea: $0, onEpoch) }
        ubx.finish { take(ubx: $0, onEpoch) }
    }

    private func abandonFrames(on evidence: Framer.Evidence?, _ onEpoch: (Epoch) -> Void) {
        ubx.abandonFrames(on: evidence, onOther: { feedNMEA($0, onEpoch) }, onEpoch: { take(ubx: $0, onEpoch) })
    }

    @discardableResult
    private func feedNMEA(_ bytes: ArraySlice<UInt8>, stopsAtUBX: Bool = false, _ onEpoch: (Epoch) -> Void) -> Int {
        guard beginArbitrating() else { return nmea.feed(bytes, stopsAtUBX: stopsAtUBX, onEpoch: onEpoch) }
        if nmea.pending == nil { seen.ubx = ubx.messages }
        return nmea.feed(bytes, stopsAtUBX: stopsAtUBX) { take(nmea: $0, onEpoch) }
    }

    /// Returns false while there has been no UBX message. Call it before NMEA delivers another epoch.
    private func beginArbitrating() -> Bool {
        if !isArbitrating, ubx.messages > 0 {
            isArbitrating = true
            arbiter = Arbiter(after: nmea.finished, counts: nmea.counts)
        }
        return isArbitrating
    }

    /// UBX's pending epoch goes first if it is the earlier.
    private func take(nmea epoch: Epoch, _ onEpoch: (Epoch) -> Void) {
        if Self.isDue(ubx, by: Arbiter.rounding + 1, before: epoch, messagesSeen: seen.ubx) {
            ubx.finish { offer(ubx: $0, onEpoch) }
        }
        offer(nmea: epoch, onEpoch)
    }

    /// NMEA's pending epoch goes first unless it is the later. UBX has moved on, so that epoch is whole.
    private func take(ubx epoch: Epoch, _ onEpoch: (Epoch) -> Void) {
        _ = beginArbitrating()
        if Self.isDue(nmea, by: -Arbiter.rounding, before: epoch, messagesSeen: seen.nmea) {
            nmea.finish { offer(nmea: $0, onEpoch) }
        }
        seen.nmea = nmea.messages
        offer(ubx: epoch, onEpoch)
        // With no NMEA to wait for, an epoch can go out at its end. The first shows whether there is any.
        if isLive { ubx.heedEndOfEpoch(!arbiter.mayHaveNMEA && nmea.pending == nil) }
    }

    /// Whether the decoder's pending epoch is at least so many milliseconds before `epoch`. If the times tell nothing,
    /// it is due once its protocol has fallen silent.
    private static func isDue(
        _ decoder: some ProtocolDecoder, by milliseconds: Int, before epoch: Epoch, messagesSeen: Int
    ) -> Bool {
        guard let pending = decoder.pending else { return false }
        if let time = epoch.time, let other = pending.millisecondOfDay {
            let lead = Arbiter.lead(of: time.millisecondOfDay, over: other)
            if abs(lead) <= Arbiter.longestLag { return lead >= milliseconds }
        }
        return decoder.messages == messagesSeen
    }

    private func offer(nmea stated: Epoch, _ onEpoch: (Epoch) -> Void) {
        var epoch = stated
        let company = Arbiter.UBXState(
            messages: ubx.messages, isTimeInDoubt: ubx.isTimeInDoubt, heard: ubx.satellitesHeard)
        seen.ubx = ubx.messages
        if arbiter.admits(nmea: &epoch, beside: company) { onEpoch(epoch) }
    }

    private func offer(ubx stated: Epoch, _ onEpoch: (Epoch) -> Void) {
        guard arbiter.admits(ubx: ubx.outline, isNMEAPending: nmea.pending != nil) else { return }
        guard arbiter.hasAdditions else { return onEpoch(stated) }
        var epoch = stated
        arbiter.add(to: &epoch)
        onEpoch(epoch)
    }
}
