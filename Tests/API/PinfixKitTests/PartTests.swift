import PinfixLinux
import Testing

@testable import PinfixKit

@Test func aLiveQueueDropsTheOldestPositionsAndKeepsCrossings() async throws {
    let queue = EventQueue(wakeup: try Wakeup(), isLive: true)
    queue.post(GPS.Event(kind: .enter))
    for _ in 0..<1000 { queue.post(GPS.Event(kind: .position)) }
    queue.post(GPS.Event(kind: .exit))
    queue.finish(throwing: nil)
    var kinds: [GPS.Event.Kind] = []
    while let event = try await queue.next() { kinds.append(event.kind) }
    #expect(kinds.count == 256)
    #expect(kinds.filter { $0 != .position } == [.enter, .exit])
}

@Test func aClientCanMakeItsOwnPosition() {
    let position = GPS.Position(
        fix: Fix(coordinate: vaduz, time: Timestamp(date: nil, millisecondOfDay: 0)), accuracy: Metres(5),
        address: Address(match: .house, text: "Städtle 32"), heading: GPS.Heading(trueNorth: Degrees(90)))
    #expect(position.coordinate == vaduz && position.address.text == "Städtle 32")
    #expect(position.heading?.trueNorth == Degrees(90) && position.regions.isEmpty)
}
