import Foundation
import Geo
import PinfixLocation
import PinfixMotion
import PinfixSimulator

let origin = Coordinate(latitude: 47.14, longitude: 9.52)!

/// Ten minutes before a year ends, so that most tests cross a midnight.
let startOfTest: Int64 = 1_798_761_000_000

func place(east: Double, north: Double = 0) -> Coordinate {
    origin.moved(by: Metres(hypot(east, north)), towards: Degrees(radians: atan2(east, north)))
}

func instant(_ seconds: Double) -> Instant { Instant(sinceStart: .milliseconds(Int64((seconds * 1000).rounded()))) }

func timestamp(_ seconds: Double) -> Timestamp {
    Timestamp(unixMilliseconds: startOfTest + Int64((seconds * 1000).rounded()))
}

func seconds(_ time: Timestamp) -> Double { time.elapsed(since: timestamp(0)).inSeconds }

func region(_ name: String, east: Double, north: Double = 0, radius: Double) -> Region {
    Region(name: name, centre: place(east: east, north: north), radius: Metres(radius))
}

/// What a receiver says of its position in one epoch.
struct Reading: Sendable {
    var east = 0.0
    var north = 0.0
    var hdop: Double? = 1
    var sats: Int? = 8
    var speed: Double?
    var course: Double?
    /// The receiver's clock, when it differs from the rig's.
    var clock: Double?
    var waited = 0.0

    func epoch(at now: Double) -> Epoch {
        var fix = Fix(coordinate: place(east: east, north: north), time: timestamp(clock ?? now))
        (fix.hdop, fix.satellitesUsed, fix.metresPerSecond) = (hdop, sats, speed)
        fix.course = course.map(Degrees.init(_:))
        return Epoch(time: fix.time, fix: fix, satellitesHeard: 8)
    }
}

/// Drives a `Locator` as the service does: ticks at its deadlines, and sends no epoch while the port is closed.
struct Rig {
    var locator: Locator
    var settings: LocatorSettings
    private(set) var now = 0.0
    private(set) var log: [(at: Double, action: Locator.Action)] = []
    private(set) var secondsOpen = 0.0

    init(
        _ mode: Mode = .once, trigger: Trigger = .command, inside: Set<String>? = nil,
        _ change: (inout LocatorSettings) -> Void = { _ in }
    ) {
        settings = LocatorSettings()
        settings.mode = mode
        // The wait has tests of its own, and would only put each other rule's test off by some seconds.
        settings.warmUp = .zero
        change(&settings)
        // From far away, so that the names alone decide.
        var last = Position(
            fix: Fix(coordinate: place(east: 1e6), time: timestamp(0)), accuracy: nil, heading: nil, receivedAt: .zero)
        last.regions = Array(inside ?? [])
        locator = Locator(settings: settings, resumingAt: inside == nil ? nil : last)
        send(.start(trigger))
    }

    mutating func send(_ event: Locator.Input) {
        var actions: [Locator.Action] = []
        locator.handle(event, at: instant(now), actions: &actions)
        for action in actions { log.append((now, action)) }
    }

    mutating func wait(until end: Double) {
        while let deadline = locator.deadline, deadline < instant(end) {
            pass(to: max(now, deadline.sinceStart.inSeconds))
            send(.tick)
            precondition(locator.deadline != deadline, "a tick must use up its deadline")
        }
        pass(to: end)
    }

    mutating func feed(_ epoch: Epoch, after step: Double = 1, waited: Double = 0) {
        wait(until: now + step)
        if locator.status.wantsReceiver { send(.epoch(epoch, receivedAt: instant(now - waited))) }
    }

    mutating func feed(_ reading: Reading, times: Int = 1, after step: Double = 1) {
        for _ in 0..<times { feed(reading.epoch(at: now + step), after: step, waited: reading.waited) }
    }

    mutating func feed(_ readings: [Reading], after step: Double = 1) {
        for reading in readings { feed(reading, after: step) }
    }

    mutating func noFix(for count: Int, heard: Int? = 0) {
        for _ in 0..<count { feed(Epoch(time: timestamp(now + 1), satellitesHeard: heard)) }
    }

    private mutating func pass(to time: Double) {
        if locator.status.wantsReceiver { secondsOpen += time - now }
        now = time
    }

    var reports: [Report] { log.compactMap { if case .report(let report) = $0.action { report } else { nil } } }
    var positions: [Position] { reports.compactMap { if case .position(let position) = $0 { position } else { nil } } }
    var words: [String] { log.map(\.action.word) }

    /// All but the first word and the positions.
    var events: [String] { words.dropFirst().filter { $0 != "position" } }

    func times(of word: String) -> [Double] { log.filter { $0.action.word == word }.map(\.at) }

    var visits: [(place: Coordinate, arrival: Double, departure: Double)] {
        reports.compactMap {
            guard case .visit(let position, let stay) = $0 else { return nil }
            return (position.fix.coordinate, seconds(stay.arrival), seconds(stay.departure))
        }
    }
}

extension Locator.Action {
    var word: String {
        guard case .report(let report) = self else { return "flush" }
        return switch report {
        case .searching(let trigger): "searching \(trigger.rawValue)"
        case .fix(_, let reason, _): "fix \(reason.rawValue)"
        case .failed(.receiver(let trouble), _): "failed \(trouble.rawValue)"
        case .failed(.noPosition, _): "failed no-position"
        case .failed(.noSignal, _): "failed no-signal"
        case .stopped: "stopped"
        case .tracking: "tracking"
        case .position: "position"
        case .lost(nil, _?): "lost no-position"
        case .lost(let trouble, _): trouble.map { "lost \($0.rawValue)" } ?? "lost"
        case .found: "found"
        case .paused: "paused"
        case .resumed: "resumed"
        case .visit: "visit"
        case .region(let change, let region, _): "\(change.rawValue) \(region.name)"
        case .alarm(let change, let alarm): "\(change) \(alarm.cause.rawValue)"
        case .heading: "heading"
        }
    }
}

/// Someone who moves along an east-west line with a receiver that wanders, one reading a second.
struct Traveller {
    private(set) var east: Double
    private let wander: Double
    /// How much of the error is left a second later: 0 is white noise, and real receivers are near 1.
    private let memory: Double
    private let statesSpeed: Bool
    private var random: SeededRandom
    private var error = (east: 0.0, north: 0.0)

    init(east: Double = 0, wander: Double = 2, memory: Double = 0.98, statesSpeed: Bool = true, seed: UInt64 = 1) {
        (self.east, self.wander, self.memory, self.statesSpeed) = (east, wander, memory, statesSpeed)
        random = SeededRandom(seed: seed)
        error = (normal() * wander, normal() * wander)
    }

    mutating func stand(for seconds: Int) -> [Reading] { (0..<seconds).map { _ in step(0) } }

    mutating func go(to goal: Double, speed: Double) -> [Reading] {
        let steps = Int((abs(goal - east) / speed).rounded(.up))
        let stride = (goal - east) / Double(steps)
        return (0..<steps).map { _ in step(stride) }
    }

    private mutating func step(_ metres: Double) -> Reading {
        let fresh = wander * (1 - memory * memory).squareRoot()
        error = (error.east * memory + normal() * fresh, error.north * memory + normal() * fresh)
        east += metres
        let speed = abs(metres + normal() * 0.1)
        return Reading(
            east: east + error.east, north: error.north, speed: statesSpeed ? speed : nil, course: metres < 0 ? 270 : 90
        )
    }

    private mutating func normal() -> Double {
        let radius = (-2 * log(Double.random(in: 1e-12..<1, using: &random))).squareRoot()
        return radius * cos(Double.random(in: 0..<2 * .pi, using: &random))
    }
}
