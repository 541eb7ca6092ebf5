import Geo
import PinfixLinux
import PinfixLocation
import Synchronization
import Testing

@testable import PinfixEngine

private func event(latitude: Double) -> Event {
    let fix = Fix(coordinate: Coordinate(latitude: latitude, longitude: 0)!, time: Timestamp(unixMilliseconds: 0))
    let position = Position(fix: fix, accuracy: nil, heading: nil, receivedAt: .zero)
    return Event(.position(Place(position, address: nil, boot: nil)), at: fix.time)
}

private func drain(_ queue: inout AddressQueue, _ finder: AddressFinder, at seconds: Int) -> [Session.Action] {
    var actions: [Session.Action] = []
    finder.collect()
    while let action = queue.next(using: finder, at: .zero + .seconds(seconds)) { actions.append(action) }
    return actions
}

/// A disk that answers only once it has been opened.
private final class Gate: Sendable {
    let wakeup = try! Wakeup()

    func finder() -> AddressFinder {
        AddressFinder(on: WorkerThread()) { [self] query in
            var poller = Poller()
            poller.add(wakeup.descriptor.number)
            poller.wait(timeout: nil)
            return Address(match: .town, text: String(query.place.latitude))
        }
    }
}

@Test func aPositionIsLookedUpOnceUntilANewSearchBegins() {
    let lookups = Mutex(0)
    let finder = AddressFinder(on: nil) { query in
        lookups.withLock { $0 += 1 }
        return Address(match: .town, text: String(query.place.latitude))
    }
    let searching = Event(.searching(.button), at: Timestamp(unixMilliseconds: 0))
    var queue = AddressQueue()
    for event in [event(latitude: 1), event(latitude: 1), event(latitude: 2), searching, event(latitude: 2)] {
        queue.add(.record(event), at: .zero)
    }
    #expect(drain(&queue, finder, at: 0).map { $0.event?.place?.address?.text } == ["1.0", "1.0", "2.0", nil, "2.0"])
    #expect(lookups.withLock { $0 } == 3)
}

@Test func actionsKeepTheirOrderBehindASlowLookup() {
    let gate = Gate()
    let finder = gate.finder()
    var queue = AddressQueue()
    for action: Session.Action in [.record(event(latitude: 1)), .flush, .record(event(latitude: 2))] {
        queue.add(action, at: .zero)
    }
    #expect(drain(&queue, finder, at: 9).isEmpty)
    gate.wakeup.signal()
    var actions: [Session.Action] = []
    while !queue.isEmpty {
        var poller = Poller()
        finder.watch(with: &poller)
        if poller.deadline == nil { poller.wait(timeout: nil) }
        actions += drain(&queue, finder, at: 9)
    }
    #expect(actions.map { $0.event?.place?.address?.text } == ["1.0", nil, "2.0"])
}

@Test func anEventGoesOnWithoutItsAddressWhenTheDiskHangs() throws {
    let gate = Gate()
    defer { gate.wakeup.signal() }
    let finder = gate.finder()
    var queue = AddressQueue()
    queue.add(.record(event(latitude: 1)), at: .zero)
    #expect(drain(&queue, finder, at: 9).isEmpty && queue.deadline == .zero + .seconds(10))
    let address = try #require(drain(&queue, finder, at: 10).first?.event?.place?.address)
    #expect(address.text == nil && address.indexProblem?.contains("in time") == true)
}
