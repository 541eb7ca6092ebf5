import PinfixMotion

/// How far a `TripFinder` has come to agree with one that has read the journal from its beginning.
///
/// A finder that starts in the middle of a journal knows nothing at first, and its first trips may be wrong. Once it
/// has seen the mode, then a stop, and then a whole trip, it gives the same trips as a reading of the whole journal.
enum TripContext: Equatable {
    case unknown
    /// A record has shown whether the mode is `significant`.
    case knowsMode
    /// A stop has ended any trip that was under way. The finder had found `earlierTrips` by then.
    case knowsStop(earlierTrips: Int)
    /// A finder that starts at the beginning of a journal is in this state at once.
    case complete

    /// In metres. After a shorter trip, the other finder may still count the same halt, with another mean place.
    private static let shortestSureTrip: Double = 5 * Stay.radius

    /// Whether it is known if a trip is under way.
    var knowsOpenTrip: Bool { self != .unknown && self != .knowsMode }

    /// Takes each trip that the finder returns, with its number counted from 0.
    mutating func note(_ trip: Trip, number: Int) {
        guard case .knowsStop(let earlierTrips) = self, number >= earlierTrips else { return }
        if trip.metres >= Self.shortestSureTrip { self = .complete }
    }
}
