/// Which parts of a `TripFinder`'s state are the same as if it had read the journal from its beginning.
///
/// A finder that starts in the middle of a journal knows nothing at first, and its first trips may be wrong. It learns
/// these facts as it reads, and then gives exactly the trips that a reading of the whole journal gives.
struct TripContext {
    /// For a finder that starts at the beginning of a journal.
    static let complete: TripContext = TripContext(
        knowsMode: true, knowsLastPoint: true, knowsOpenTrip: true, knowsPreviousTrip: true)

    /// Whether the mode is `significant`.
    var knowsMode: Bool = false
    /// The point from which the next step starts.
    var knowsLastPoint: Bool = false
    /// Whether a trip is under way, and if so all of that trip. This is known after a step that ends any trip.
    var knowsOpenTrip: Bool = false
    /// Where the previous trip ended. The next trip takes the name of its start from there.
    var knowsPreviousTrip: Bool = false
}
