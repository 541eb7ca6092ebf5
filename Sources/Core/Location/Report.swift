import Geo
import PinfixMotion

/// What started a search or a track.
package enum Trigger: String, Sendable {
    case boot, button, command, retry, resume
    /// A new index may give the place a better address.
    case map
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
    /// `mostHeard` is the largest number of satellites heard at once. It is nil for a receiver that sends no GSV.
    case noSignal(mostHeard: Int?)
}

package enum RegionChange: String, Sendable {
    case inside, enter, exit
}

/// A decision of the locator. The engine turns it into an `Event` by adding a time, and an address or a diagnosis.
package enum Report: Equatable, Sendable {
    case searching(Trigger)
    case fix(Position, reason: EndReason, took: Duration)
    case failed(SearchFailure, after: Duration)
    /// The user stopped tracking, or stopped a search that had no fix yet.
    case stopped
    case tracking(Trigger, Mode)
    case position(Position)
    /// `trouble` says why no NMEA arrives. `refusal` says why the NMEA that arrives gives no usable fix. If both are
    /// nil, the receiver works but has lost the signal.
    case lost(trouble: ReceiverTrouble?, refusal: Refusal? = nil)
    case found(Position)
    case paused(Position)
    case resumed(Position)
    case visit(Position, Stay)
    case region(RegionChange, Region, Position)
    case alarm(Alarm.Change, Alarm)
    case heading(Heading, time: Timestamp?)
}
