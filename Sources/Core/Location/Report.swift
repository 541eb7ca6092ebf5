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
    /// `mostHeard` is nil for a receiver that sends no GSV.
    case noSignal(mostHeard: Int?)
}

package struct Heading: Equatable, Sendable {
    package enum Source: String, Sendable {
        case compass, course
    }

    package var trueNorth: Degrees?
    package var magnetic: Degrees?
    package var source: Source
}

/// A fix with what the state machines know about it.
package struct Position: Equatable, Sendable {
    /// Its course is nil while the receiver stands still.
    package var fix: Fix
    package var accuracy: Metres?
    package var heading: Heading?
    package var receivedAt: Instant
    /// The names of the regions that it lies in. Filled in reports only.
    package var regions: [String] = []
}

package enum RegionChange: String, Sendable {
    case inside, enter, exit
}

/// Something that happened. Each becomes one record of the journal.
package enum Report: Equatable, Sendable {
    case searching(Trigger)
    case fix(Position, reason: EndReason, took: Duration)
    case failed(SearchFailure, after: Duration)
    /// A search ended by hand with no fix, or tracking ended by hand.
    case stopped
    case tracking(Trigger, Mode)
    case position(Position)
    /// `trouble` is nil when the receiver is well and only the sky is missing.
    case lost(trouble: ReceiverTrouble?)
    case found(Position)
    case paused(Position)
    case resumed(Position)
    case visit(Position, arrival: Timestamp, departure: Timestamp)
    case region(RegionChange, name: String, Position)
    case heading(Heading, time: Timestamp?)
}
