import Geo

/// What began a search or a track.
package enum Trigger: String, Sendable {
    case boot, button, command, retry, resume
}

/// Why a search ended with its best fix.
package enum EndReason: String, Sendable {
    case accurate, settled, timeout, stopped
    case endOfInput = "end-of-input"
}

/// Why a search ended without a fix.
package enum SearchFailure: Equatable, Sendable {
    case receiver(ReceiverTrouble)
    case noPosition(Refusal)
    /// `mostHeard` is nil for a receiver that sends no GSV.
    case noSignal(mostHeard: Int?)
}

package enum RegionChange: String, Sendable {
    case inside, enter, exit
}

/// When a visit began and ended by the receiver's clock, and how long it took by one that never jumps.
package struct Stay: Equatable, Sendable {
    package var arrival: Timestamp
    package var departure: Timestamp
    package var duration: Duration

    package init(arrival: Timestamp, departure: Timestamp, duration: Duration) {
        self.arrival = arrival
        self.departure = departure
        self.duration = duration
    }
}

/// What the locator has decided. The engine adds a time, an address or a diagnosis, which makes it an `Event`.
package enum Report: Equatable, Sendable {
    case searching(Trigger)
    case fix(Position, reason: EndReason, took: Duration)
    case failed(SearchFailure, after: Duration)
    /// A search ended by hand with no fix, or tracking ended by hand.
    case stopped
    case tracking(Trigger, Mode)
    case position(Position)
    /// `trouble` is nil when NMEA arrives, and `refusal` too when only the sky is missing.
    case lost(trouble: ReceiverTrouble?, refusal: Refusal? = nil)
    case found(Position)
    case paused(Position)
    case resumed(Position)
    case visit(Position, Stay)
    case region(RegionChange, Region, Position)
    case alarm(Alarm.Change, Alarm)
    case heading(Heading, time: Timestamp?)
}
