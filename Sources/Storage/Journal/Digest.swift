import Geo
import PinfixLocation

/// Chooses the events that a person would have noted, for `where.txt` and `pinfix log`.
///
/// A loss of the sky and a pause are news only if they last. Their lines are held back, and dropped if they end soon.
package struct Digest {
    /// A loss or a pause that ends sooner gets no line. Bridges, tunnels and queues take less time than this.
    private static let longestHold: Duration = .seconds(300)

    /// A `lost`, a `paused` or both, oldest first.
    private var held: [Event] = []
    /// When `release(at:)` gives up the held lines. Its first call during a hold sets this.
    private(set) var deadline: Instant?
    /// Whether a track has started, and no line has said where.
    private var awaitsFirstPlace: Bool = false

    package init() {}

    /// Whether `take` has any use for a `position` event now. Most are of no use, and need not be decoded.
    package var needsPosition: Bool { awaitsFirstPlace || !held.isEmpty }

    /// Returns the lines that are due after this event, oldest first.
    package mutating func take(_ event: Event) -> [ReadableLine] {
        var due: [ReadableLine] = []
        if let oldest = held.first, event.time.elapsed(since: oldest.time) >= Self.longestHold { due = release() }
        guard isNoted(event), let line = ReadableLine(event) else { return due }
        awaitsFirstPlace = event.name == .tracking || (awaitsFirstPlace && event.place == nil)
        return due + release() + [line]
    }

    /// Returns the lines that have been held back for long enough by the caller's clock.
    ///
    /// No event comes while the sky stays lost or the box stands, so whoever follows a live track calls this regularly.
    package mutating func release(at now: Instant) -> [ReadableLine] {
        guard !held.isEmpty else { return [] }
        let deadline = deadline ?? now + Self.longestHold
        self.deadline = deadline
        return deadline <= now ? release() : []
    }

    /// Returns all lines that are held back. Call it at the end of a journal.
    package mutating func release() -> [ReadableLine] {
        deadline = nil
        defer { held = [] }
        return held.compactMap { ReadableLine($0) }
    }

    /// Whether the event gets a line at once. Otherwise it is held back, or dropped.
    private mutating func isNoted(_ event: Event) -> Bool {
        switch event.kind {
        case .position: return awaitsFirstPlace
        case .lost(let problem) where problem.code != .noSignal:
            // A receiver that has failed needs a person, even if it comes back soon.
            return true
        case .lost, .paused:
            if !held.contains(where: { $0.name == event.name }) { held.append(event) }
            return false
        case .found: return !drop(.lost) || awaitsFirstPlace
        case .resumed:
            // The end of a long stop is told by its `visit`.
            drop(.paused)
            return false
        default: return true
        }
    }

    /// Returns whether such an event was held back.
    @discardableResult private mutating func drop(_ name: Event.Name) -> Bool {
        guard let index = held.firstIndex(where: { $0.name == name }) else { return false }
        held.remove(at: index)
        if held.isEmpty { deadline = nil }
        return true
    }
}
