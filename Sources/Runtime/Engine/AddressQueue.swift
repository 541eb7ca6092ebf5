import Geo
import PinfixLinux
import PinfixLocation

/// Holds a session's actions until their events have their addresses, and then gives them back in the same order.
package struct AddressQueue {
    /// How long an event waits for its address. If the disk with the indexes hangs, the event goes on without one.
    private static let longestWait: Duration = .seconds(10)

    private var waiting: ArraySlice<(action: Session.Action, deadline: Instant)> = []

    package init() {}

    package var isEmpty: Bool { waiting.isEmpty }

    /// When the action at the front stops waiting.
    package var deadline: Instant? { waiting.first?.deadline }

    package mutating func add(_ action: Session.Action, at now: Instant) {
        waiting.append((action, now + Self.longestWait))
    }

    /// Returns the oldest action, or nil if there is none or its address has not been found yet.
    package mutating func next(using finder: AddressFinder, at now: Instant) -> Session.Action? {
        guard let first = waiting.first else { return nil }
        var action = first.action
        if case .record(let event) = action {
            guard let addressed = event.addressed(by: finder, givingUp: first.deadline <= now) else { return nil }
            if event.name == .searching || event.name == .tracking { finder.forget() }
            action = .record(addressed)
        }
        waiting.removeFirst()
        // A slice keeps the storage of what was removed from it.
        if waiting.isEmpty { waiting = [] }
        return action
    }
}

extension Event {
    /// This event with the address of its place, or nil while that is still being looked up.
    ///
    /// When `givingUp`, a missing address is replaced by one that says why it is missing.
    package func addressed(by finder: AddressFinder, givingUp: Bool) -> Event? {
        guard var place = placeToAddress, place.address == nil else { return self }
        place.address = finder.address(of: place.position)
        if place.address == nil {
            guard givingUp else { return nil }
            place.address = Address(match: .none)
            place.address?.indexProblem = "The indexes could not be read in time. Check the disk that holds them."
        }
        var event = self
        switch kind {
        case .fix(_, let reason, let took, let origin):
            event.kind = .fix(place, reason: reason, took: took, origin: origin)
        case .position: event.kind = .position(place)
        case .found: event.kind = .found(place)
        case .paused: event.kind = .paused(place)
        case .resumed: event.kind = .resumed(place)
        case .visit(_, let stay): event.kind = .visit(place, stay)
        case .region(let change, let region, _): event.kind = .region(change, region, place)
        case .searching, .error, .stopped, .tracking, .lost, .alarm, .heading, .tag, .warning: break
        }
        return event
    }

    private var placeToAddress: Place? {
        if case .visit(let visited, _) = kind { visited } else { place }
    }
}
