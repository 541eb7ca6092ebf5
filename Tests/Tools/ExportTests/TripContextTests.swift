import Geo
import PinfixLocation
import PinfixMotion
import PinfixRecords
import PinfixSimulator
import Testing

@testable import PinfixExport

/// Makes a journal whose steps lie on both sides of each limit that `TripFinder` has.
private struct Wanderer {
    var random: SeededRandom
    var time = Timestamp(unixMilliseconds: 1_800_000_000_000)
    var north: Double = 0
    var events: [Event] = []
    var isSignificant = false

    init(seed: UInt64) {
        random = SeededRandom(seed: seed)
        while events.count < 150 { act() }
    }

    private mutating func act() {
        switch Int.random(in: 0..<10, using: &random) {
        case 0:
            isSignificant = pick([false, false, true])
            add(.tracking(.boot, isSignificant ? .significant : .track))
            add(.position(place(afterSeconds: [20, 400, 90_000], metres: [0, 5, 500, 5000])))
        case 1:
            add(.lost(Problem(.noSignal, "")))
            add(.found(place(afterSeconds: [20, 400, 4000], metres: [0, 150, 5000])))
        case 2:
            let arrival = time
            if !isSignificant { add(.paused(place(afterSeconds: [180], metres: [0, 10]))) }
            let stop = place(afterSeconds: [300, 9000], metres: [0, 10])
            let stay = Stay(arrival: arrival, departure: time, duration: time.elapsed(since: arrival))
            add(.position(place(afterSeconds: [10], metres: [5, 60])))
            add(.visit(stop, stay))
        case 3: for _ in 0..<4 { add(.position(place(afterSeconds: [1, 70, 200], metres: [-5, 0, 5, 12]))) }
        default: for _ in 0..<3 { add(.position(place(afterSeconds: [5, 5, 5, 700], metres: [20, 60, 60, 300]))) }
        }
    }

    private mutating func place(afterSeconds seconds: [Int], metres: [Double]) -> Place {
        time = time.advanced(by: .seconds(pick(seconds)))
        north += pick(metres)
        var fix = Fix(coordinate: Coordinate(latitude: north / 111_195, longitude: 9)!, time: time)
        fix.metresPerSecond = pick([nil, 0, 10, 10])
        let position = Position(fix: fix, accuracy: Metres(4), heading: nil, receivedAt: .zero)
        return Place(position, address: nil, boot: nil)
    }

    private mutating func add(_ kind: Event.Kind) { events.append(Event(kind, at: time)) }

    private mutating func pick<Choice>(_ choices: [Choice]) -> Choice { choices.randomElement(using: &random)! }
}

private func trips(in events: ArraySlice<Event>, context: TripContext) -> [Trip] {
    var finder = TripFinder(context: context)
    return events.indices.flatMap { finder.take(events[$0], address: "\($0) Road") } + finder.finish()
}

@Test(arguments: UInt64(1)...20) func theCertainTripsAreTheSameWhereverReadingStarts(seed: UInt64) throws {
    let events = Wanderer(seed: seed).events
    let whole = trips(in: events[...], context: .complete)
    var startsWithCertainTrips = 0
    for start in events.indices {
        let certain = trips(in: events[start...], context: .unknown).drop { !$0.isCertain }
        for (trip, expected) in zip(certain.reversed(), whole.reversed()) {
            try #require(trip == expected, "seed \(seed), from event \(start)")
        }
        try #require(certain.count <= whole.count)
        if !certain.isEmpty { startsWithCertainTrips += 1 }
    }
    #expect(startsWithCertainTrips > 20)
}
