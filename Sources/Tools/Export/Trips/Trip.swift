/// A move from one stop to the next.
struct Trip {
    /// A move that stays within this many metres of its start is no trip: a standing receiver can wander as far.
    static let shortest: Double = 100

    var from: TripPoint
    var to: TripPoint
    private(set) var metres: Double = 0
    /// The part of `metres` that is a straight line between two points, because the real route is not known.
    private(set) var straightMetres: Double = 0
    /// The time spent moving on the rest of the route. Nil if the whole trip is straight lines.
    private(set) var secondsMoving: Double?
    /// Whether the trip has been more than `shortest` metres from `from`.
    private(set) var isLongEnough: Bool = false
    /// Whether only the two ends are known. The trip then took place at some time between their times.
    var isUnseen: Bool = false
    /// Whether the trip was already under way when its first fix came.
    var leftEarlier: Bool = false
    /// Whether the journal ends with no sign of a stop.
    var isUnfinished: Bool = false
    /// Whether enough of the journal before the trip was read to be sure that earlier events would not change it.
    var isCertain: Bool = false

    init(from start: TripPoint) {
        from = start
        to = start
    }

    /// `moving` is how many seconds of the step were spent moving, or nil if the step's route is not known.
    mutating func extend(by step: Step, moving: Double?) {
        // The step may start a little away from `to`, after fixes that wandered during a wait. That distance counts as
        // one straight line, so that the wander adds nothing.
        let length = to.metres(to: step.start) + step.metres
        metres += length
        if let moving { secondsMoving = (secondsMoving ?? 0) + moving } else { straightMetres += length }
        isLongEnough = isLongEnough || from.metres(to: step.end) > Self.shortest
        to = step.end
    }
}
