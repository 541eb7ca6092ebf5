import Geo

/// What the NMEA decoder and the UBX decoder have in common, so that `ReceiverDecoder` can treat them alike.
package protocol ProtocolDecoder: AnyObject {
    /// How many valid sentences or navigation messages have come.
    var messages: Int { get }
    /// Whether the bytes so far end in the middle of a sentence or a frame.
    var isInSentence: Bool { get }
    /// How many valid positions repeated the time of the one before, and so made no epoch.
    var repeats: Int { get }
    /// The satellites in view, by system and number.
    var satellites: [Satellite] { get }
    var pending: PendingEpoch? { get }

    /// Delivers the pending epoch, unless the receiver is known to send more of it after a pause.
    func endBurst(onEpoch: (Epoch) -> Void)
    /// Delivers the pending epoch, even if it is incomplete.
    func finish(onEpoch: (Epoch) -> Void)
}

/// An epoch that has begun and has not been delivered.
package struct PendingEpoch {
    package let millisecondOfDay: Int32?

    package init(millisecondOfDay: Int32?) { self.millisecondOfDay = millisecondOfDay }
}

extension EpochDecoder: ProtocolDecoder {}
