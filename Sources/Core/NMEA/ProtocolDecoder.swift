import Geo

/// The decoder of one of the protocols in a receiver's stream.
package protocol ProtocolDecoder: AnyObject {
    /// How many valid sentences or navigation messages have come.
    var messages: Int { get }
    /// Whether the bytes so far end in the middle of a sentence or a frame.
    var isInSentence: Bool { get }
    /// Grows with each valid position that repeats the time of the one before, and so makes no epoch.
    var repeats: Int { get }
    /// The satellites in view, by system and number.
    var satellites: [Satellite] { get }
    var pending: PendingEpoch? { get }

    /// Delivers the pending epoch, unless part of it is still owed.
    func endBurst(onEpoch: (Epoch) -> Void)
    /// Delivers the pending epoch as it is.
    func finish(onEpoch: (Epoch) -> Void)
}

/// An epoch that has begun and has not been delivered.
package struct PendingEpoch {
    package let millisecondOfDay: Int32?

    package init(millisecondOfDay: Int32?) { self.millisecondOfDay = millisecondOfDay }
}

extension EpochDecoder: ProtocolDecoder {}
