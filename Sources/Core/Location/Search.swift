import Geo

/// One search: keeps the best fix and knows when it is good enough.
struct Search {
    private static let settledWithin: Metres = Metres(1)
    private static let settledAfter: Duration = .seconds(10)

    private(set) var best: Position?
    private(set) var timer: SearchTimer
    private var hasSolidFix: Bool = false

    init(at now: Instant, settings: LocatorSettings) { timer = SearchTimer(at: now, settings: settings) }

    /// Takes an epoch, with its position if that passed the gate, and says whether the search is over.
    mutating func take(_ epoch: Epoch, position: Position?, at now: Instant, settings: LocatorSettings) -> EndReason? {
        if let position, !position.fix.isWeak { hasSolidFix = true }
        if !hasSolidFix { timer.extend(for: epoch, at: now, settings: settings) }
        guard let position else { return nil }
        if let best, !position.outranks(best) { return Self.settles(position, on: best) ? .settled : nil }
        best = position
        return position.isWithin(settings.accuracy) ? .accurate : nil
    }

    private static func settles(_ position: Position, on best: Position) -> Bool {
        guard !best.fix.isWeak, !position.fix.isWeak else { return false }
        guard position.receivedAt - best.receivedAt > settledAfter else { return false }
        return position.distance(to: best) <= settledWithin
    }
}

extension Position {
    fileprivate func outranks(_ other: Position) -> Bool {
        if let accuracy, let theirs = other.accuracy, accuracy != theirs { return accuracy < theirs }
        if fix.isWeak != other.fix.isWeak { return other.fix.isWeak }
        return accuracy != nil && other.accuracy == nil
    }
}
