import Geo
import PinfixMotion

/// Decides which fixes of a track are written as positions.
struct TrackWriter {
    /// A receiver that comes to rest again within this distance has not moved enough for another position.
    private static let sameRest: Metres = Metres(5)

    /// Whether the next fix is written wherever it lies.
    var isNextDue: Bool = false
    private var spacing: DistanceFilter = DistanceFilter()
    /// When the last position that was written was received.
    private var lastWritten: Instant?
    /// The last position that was written, if the receiver had come to rest there.
    private var restWritten: Coordinate?
    private var wasMoving: Bool = false
    private var isFlushDue: Bool = false

    var hasWritten: Bool { lastWritten != nil }

    /// Takes a fix that the motion model has just judged. `nextFix` is when the next one is expected.
    mutating func take(
        _ position: Position, after change: MotionModel.Change, nextFix: Instant, _ context: inout Context
    ) {
        let isMoving = context.motion.model.isMoving
        let isNewRest = isNewRest(at: position.fix.coordinate, after: change, isMoving: isMoving)
        wasMoving = isMoving
        if isNewRest { isFlushDue = true }
        // With a filter of 0, the tracker writes each fix itself, wild or not.
        guard !context.settings.reportsEveryEpoch else { return }

        // This fix is the heartbeat if the next one would be too late.
        let isDue = lastWritten == nil || isNextDue || isNewRest || isHeartbeatDue(at: nextFix, context.settings)
        isNextDue = false
        if isDue { spacing.admitNext() }
        if isDue || isMoving || !context.watches.isEmpty {
            write(position, &context)
        } else if !change.isAtRest {
            context.backlog.add(position)
        }
        if isNewRest { restWritten = position.fix.coordinate }
    }

    /// Has the deferred positions written if the receiver has come to rest, since the power may now go at any moment.
    mutating func flushIfAtRest(_ context: inout Context) {
        if isFlushDue, context.settings.defersWrites { context.actions.append(.flush) }
        isFlushDue = false
    }

    /// Writes the way from the last rest, now that the receiver has proved to have left.
    mutating func writeBacklog(_ context: inout Context) {
        // Writing a position clears the backlog, so take it out of the context meanwhile.
        var backlog = Backlog()
        swap(&backlog, &context.backlog)
        for var position in backlog.positions {
            position.isStanding = false
            context.reportCrossings(at: position, Sample(position), standingAt: nil)
            write(position, &context)
        }
        backlog.clear()
        swap(&backlog, &context.backlog)
    }

    /// Reports the position if it is far enough from the last one that was reported.
    mutating func write(_ position: Position, _ context: inout Context) {
        guard spacing.admits(position.fix.coordinate, movedBy: context.settings.distanceFilter) else { return }
        lastWritten = position.receivedAt
        restWritten = nil
        // Earlier fixes can no longer be written, because the journal is in the order of time.
        context.backlog.clear()
        context.report(.position(context.named(position)))
    }

    func isHeartbeatDue(at instant: Instant, _ settings: LocatorSettings) -> Bool {
        guard settings.heartbeat > .zero, let lastWritten else { return false }
        return instant - lastWritten >= settings.heartbeat
    }

    /// Whether the receiver has come to rest at a place that has no position yet. That is usually known from its speed,
    /// long before the halt is confirmed.
    private func isNewRest(at place: Coordinate, after change: MotionModel.Change, isMoving: Bool) -> Bool {
        guard isMoving else { return change.left != nil || wasMoving && restWritten == nil }
        guard change.cameToRest, let restWritten else { return change.cameToRest }
        return restWritten.distance(to: place) > Self.sameRest
    }
}

extension LocatorSettings {
    var reportsEveryEpoch: Bool { distanceFilter.value <= 0 }
}
