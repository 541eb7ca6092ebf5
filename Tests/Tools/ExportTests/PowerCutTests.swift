import Geo
import PinfixHistory
import PinfixLocation
import PinfixMotion
import PinfixRecords
import PinfixSimulator
import Testing

@testable import PinfixExport

/// A van's morning, one fix a second: three drives with waits at traffic lights, and a stop after each.
private struct Morning {
    private(set) var fixes: [Fix] = []
    /// For each stop, its first and its last second.
    private(set) var stops: [ClosedRange<Int>] = []
    private var random: SeededRandom
    private var north: Double = 0
    private var error: Double = 0

    init(seed: UInt64) {
        random = SeededRandom(seed: seed)
        go(at: 0, for: 10...10)
        for _ in 0..<3 {
            go(at: .random(in: 6...14, using: &random), for: 25...40)
            go(at: 0, for: 5...50)
            go(at: .random(in: 3...10, using: &random), for: 15...30)
            let arrival = fixes.count
            go(at: 0, for: 330...400)
            stops.append(arrival...fixes.count - 1)
        }
    }

    private mutating func go(at speed: Double, for seconds: ClosedRange<Int>) {
        for _ in 0..<Int.random(in: seconds, using: &random) {
            north += speed
            error = 0.95 * error + .random(in: -1...1, using: &random)
            let place = Coordinate(latitude: 47 + (north + error) / 111_195, longitude: 9)!
            let time = Timestamp(unixMilliseconds: 1_800_000_000_000 + Int64(fixes.count) * 1000)
            var fix = Fix(coordinate: place, time: time)
            fix.hdop = 1
            fix.metresPerSecond = speed + .random(in: 0...0.2, using: &random)
            fixes.append(fix)
        }
    }
}

/// One boot of a box with the van guide's settings.
private struct Boot {
    /// Each event, with the second in which it was recorded and the second in which it reached the disk.
    private(set) var journal: [(event: Event, recorded: Int, synced: Int?)] = []
    private var locator: Locator

    init(_ morning: Morning, from start: Int, after stored: [Event]) {
        var settings = LocatorSettings()
        settings.mode = .track
        settings.activity = .driving
        settings.distanceFilter = Metres(50)
        settings.deferTime = .seconds(30)
        settings.warmUp = .zero
        var recent = RecentEvents()
        for event in stored.reversed() where !recent.isComplete { recent.add(older: event) }
        locator = Locator(settings: settings)
        locator.resume(recent.history.motion, at: recent.history.lastPosition?.place?.position)
        send(.start(.resume), in: start, of: morning)
        for second in start..<morning.fixes.count {
            if let deadline = locator.deadline, deadline <= Self.instant(second) {
                send(.tick, in: second, of: morning)
            }
            let fix = morning.fixes[second]
            send(.epoch(Epoch(time: fix.time, fix: fix), receivedAt: Self.instant(second)), in: second, of: morning)
        }
        send(.stop, in: morning.fixes.count - 1, of: morning)
    }

    var events: [Event] { journal.map { $0.event } }

    private static func instant(_ second: Int) -> Instant { Instant(sinceStart: .seconds(second)) }

    private mutating func send(_ input: Locator.Input, in second: Int, of morning: Morning) {
        var actions: [Locator.Action] = []
        locator.handle(input, at: Self.instant(second), actions: &actions)
        for action in actions {
            if case .report(let report) = action {
                // Through a record and back, so that only what a journal keeps is left.
                let event = Event(Record(Self.event(for: report, at: morning.fixes[second].time)))!
                journal.append((event, second, nil))
                if event.name.isRoutine { continue }
            }
            for index in journal.indices where journal[index].synced == nil { journal[index].synced = second }
        }
    }

    private static func event(for report: Report, at now: Timestamp) -> Event {
        func event(at position: Position, _ kind: (Place) -> Event.Kind) -> Event {
            Event(kind(Place(position, address: nil, boot: nil)), at: position.fix.time)
        }
        switch report {
        case .tracking(let trigger, let mode): return Event(.tracking(trigger, mode), at: now)
        case .position(let position): return event(at: position, Event.Kind.position)
        case .paused(let position): return event(at: position, Event.Kind.paused)
        case .resumed(let position): return event(at: position, Event.Kind.resumed)
        case .visit(let position, let stay): return event(at: position) { .visit($0, stay) }
        default:
            #expect(report == .stopped)
            return Event(.stopped, at: now)
        }
    }
}

private func trips(in events: [Event]) -> [Trip] {
    var finder = TripFinder(context: .complete)
    return events.flatMap { finder.take($0, address: nil) } + finder.finish()
}

private func stays(in events: [Event]) -> [Stay] {
    events.compactMap { if case .visit(_, let stay) = $0.kind { stay } else { nil } }
}

/// A paused track looks at the position only every few seconds, so times may differ by that much.
private func isAbout(_ time: Timestamp, _ other: Timestamp) -> Bool { abs(time.milliseconds(since: other)) <= 12_000 }

private func isAlike(_ trip: Trip, _ other: Trip) -> Bool {
    let endsAgree = [\Trip.from, \Trip.to].allSatisfy { end in
        let apart = trip[keyPath: end].coordinate.distance(to: other[keyPath: end].coordinate)
        return apart < Metres(12) && isAbout(trip[keyPath: end].time, other[keyPath: end].time)
    }
    return endsAgree && abs(trip.metres - other.metres) < 20 && !trip.leftEarlier && !trip.isUnseen
}

@Suite struct PowerCutTests {
    @Test(arguments: UInt64(1)...3) func thePositionAtRestIsOnTheDiskWithinTwoSeconds(seed: UInt64) {
        let morning = Morning(seed: seed)
        let journal = Boot(morning, from: 0, after: []).journal
        for stop in morning.stops {
            let rest = journal.first { $0.event.time == morning.fixes[stop.lowerBound].time }
            #expect(rest?.synced.map { $0 - stop.lowerBound <= 2 } == true)
        }
    }

    @Test(arguments: UInt64(1)...3) func aCutAfterAnyRecordLeavesTheSameTripsAndStays(seed: UInt64) throws {
        let morning = Morning(seed: seed)
        let whole = Boot(morning, from: 0, after: [])
        let (allTrips, allStays) = (trips(in: whole.events), stays(in: whole.events))
        try #require(allTrips.count == 3 && allStays.count == 3)
        for (stay, stop) in zip(allStays, morning.stops) {
            #expect(isAbout(stay.arrival, morning.fixes[stop.lowerBound].time))
            #expect(isAbout(stay.departure, morning.fixes[stop.upperBound].time))
        }

        // The first deferred positions are all that shows where the van set out, so cuts begin once they are written.
        let firstSync = try #require(whole.journal[1].synced)
        for (index, cut) in whole.journal.enumerated().dropLast(2) where cut.recorded >= firstSync {
            let stored = whole.journal[...index].filter { $0.synced.map { $0 <= cut.recorded } ?? false }.map {
                $0.event
            }
            // During a stop, the power stays off until the van is about to leave.
            let stop = morning.stops.first { $0.contains(cut.recorded) }
            let powerOn = max(cut.recorded + 1, (stop?.upperBound ?? 0) - 3)
            let events = stored + Boot(morning, from: powerOn, after: stored).events
            let (foundTrips, foundStays) = (trips(in: events), stays(in: events))
            let note = Comment(rawValue: "seed \(seed), cut after record \(index) in second \(cut.recorded)")
            try #require(foundTrips.count == 3 && foundStays.count == 3, note)
            #expect(zip(foundTrips, allTrips).allSatisfy(isAlike), note)
            for (found, expected) in zip(foundStays, allStays) {
                #expect(isAbout(found.arrival, expected.arrival) && isAbout(found.departure, expected.departure), note)
            }
        }
    }
}
