import Geo

/// Decides when the alarm of one watch is raised, raised again after it was silenced, and cleared.
struct AlarmBell {
    /// What the watch has found to be wrong.
    struct Trouble {
        var isOutside: Bool = false
        var lacksFix: Bool = false
    }

    private struct Silence {
        let since: Instant
        /// The first distance from the centre that was known during this silence.
        var distance: Metres?
    }

    private enum State {
        case quiet
        case sounding(Alarm.Cause)
        case silenced(Alarm.Cause, Silence)
    }

    /// A silenced alarm returns early once the boat has gone this much further out, which no error of a usable fix
    /// explains. The distance must also have doubled, so that a boat that motors away is not interrupted every minute.
    private static let furtherDrift: Metres = Metres(100)

    private var state: State = .quiet
    private var trouble: Trouble = Trouble()

    /// The cause of the alarm in force, silenced or not.
    var cause: Alarm.Cause? {
        switch state {
        case .quiet: nil
        case .sounding(let cause), .silenced(let cause, _): cause
        }
    }

    /// When the alarm was silenced. It is nil unless it still is.
    var silencedAt: Instant? {
        if case .silenced(_, let silence) = state { silence.since } else { nil }
    }

    /// Returns the change to report, if any. `distance` is from the centre, and is nil without a current fix.
    mutating func review(
        _ found: Trouble, distance: Metres?, snooze: Duration, at now: Instant
    ) -> (change: Alarm.Change, cause: Alarm.Cause)? {
        let oldCause = cause
        let newCause = cause(for: found)
        trouble = found
        guard let newCause else {
            state = .quiet
            return oldCause.map { (.cleared, $0) }
        }
        guard newCause != oldCause || endsSilence(distance: distance, snooze: snooze, at: now) else { return nil }
        state = .sounding(newCause)
        return (.raised, newCause)
    }

    /// Returns the cause of the alarm that this silences, or nil if none was sounding.
    mutating func silence(at now: Instant) -> Alarm.Cause? {
        guard case .sounding(let cause) = state else { return nil }
        state = .silenced(cause, Silence(since: now))
        return cause
    }

    /// Being outside outranks having no fix. But whoever silenced that alarm must hear when the fix is lost too.
    private func cause(for found: Trouble) -> Alarm.Cause? {
        switch (found.isOutside, found.lacksFix) {
        case (false, false): return nil
        case (true, false): return .outside
        case (false, true): return .noFix
        case (true, true):
            if !trouble.isOutside { return .outside }
            if !trouble.lacksFix, silencedAt != nil { return .noFix }
            return cause
        }
    }

    private mutating func endsSilence(distance: Metres?, snooze: Duration, at now: Instant) -> Bool {
        guard case .silenced(let cause, var silence) = state else { return false }
        if now >= silence.since + snooze { return true }
        guard cause == .outside, let distance else { return false }
        let start = silence.distance ?? distance
        silence.distance = start
        state = .silenced(cause, silence)
        return distance - start >= max(Self.furtherDrift, start)
    }
}
