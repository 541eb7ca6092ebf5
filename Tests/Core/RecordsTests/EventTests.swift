import Geo
import PinfixLocation
import PinfixMotion
import PinfixRecords
import PinfixSimulator
import PinfixText
import Testing

/// Makes events whose numbers are exact in the decimals that a record has, so that they come back equal.
private struct EventMaker {
    var random: SeededRandom
    /// The text form leaves out the parts of an address.
    let format: RecordFormat

    mutating func event(named name: Event.Name) -> Event {
        let time = timestamp()
        return Event(kind(named: name, at: time), at: time, isClockUnsynced: flag())
    }

    private mutating func kind(named name: Event.Name, at time: Timestamp) -> Event.Kind {
        switch name {
        case .searching: .searching(pick([.boot, .button, .command, .retry, .resume, nil]))
        case .tracking: .tracking(pick([.boot, .resume, nil]), pick([.track, .significant, nil]))
        case .stopped: .stopped
        case .fix:
            .fix(
                place(at: time), reason: pick([.accurate, .endOfInput, nil]), took: maybe { $0.duration() },
                origin: FixOrigin(trigger: pick([.button, .retry, nil]), number: pick([1, 407, nil])))
        case .position: .position(place(at: time))
        case .found: .found(place(at: time))
        case .paused: .paused(place(at: time))
        case .resumed: .resumed(place(at: time))
        case .visit:
            .visit(
                place(at: time), Stay(arrival: timestamp(), departure: timestamp(), duration: .seconds(whole(0...9999)))
            )
        case .enter: .region(.enter, region(), place(at: time))
        case .exit: .region(.exit, region(), place(at: time))
        case .inside: .region(.inside, region(), place(at: time))
        case .alarm: .alarm(.raised, alarm(reading: pick([nil, Self.reading])))
        case .silenced: .alarm(.silenced, alarm())
        case .cleared: .alarm(.cleared, alarm())
        case .heading: .heading(heading())
        case .tag: tag(at: time)
        case .error: .error(problem())
        case .lost: .lost(problem())
        case .warning: .warning(problem())
        }
    }

    private mutating func place(at time: Timestamp) -> Place {
        var fix = Fix(coordinate: coordinate(), time: time)
        fix.altitude = maybe { Metres($0.number(-400...9000, decimals: 3)) }
        fix.hdop = maybe { $0.number(1...50, decimals: 2) }
        fix.satellitesUsed = maybe { $0.whole(1...40) }
        fix.metresPerSecond = maybe { $0.number(0...90, decimals: 4) }
        fix.course = maybe { $0.angle() }
        fix.receiverAccuracy = maybe { Metres($0.number(0...90, decimals: 3)) }
        fix.correction = pick([.differential, .rtkFloat, .rtkFixed, nil])
        fix.rollover = pick([.corrected, nil])
        let boot = pick(["00123456", "1e345678", "9f3ab2c1", nil])
        var position = Position(
            fix: fix, accuracy: maybe { Metres($0.number(0...500, decimals: 4)) }, heading: maybe { $0.heading() },
            receivedAt: Instant(sinceStart: boot == nil ? .zero : duration()))
        position.regions = pick([[], ["home"], ["Büro", "old town"]])
        position.regionsOmitted = pick([0, 0, 7])
        return Place(position, address: maybe { $0.address() }, boot: boot)
    }

    private mutating func address() -> Address {
        var address = Address(match: pick([.house, .interpolated, .street, .area, .town, .none]))
        address.distance = maybe { Metres($0.number(0...9000, decimals: 1)) }
        var texts: [WritableKeyPath<Address, String?>] = [\.text, \.indexProblem, \.alternative, \.place]
        if format == .json {
            texts += [\.houseNumber, \.road, \.city, \.state, \.postcode, \.country, \.countryCode]
            texts += [\.line1, \.line2, \.district, \.unit, \.houseName, \.roadRef]
        }
        for part in texts { address[keyPath: part] = maybe { $0.text() } }
        return address
    }

    private mutating func tag(at time: Timestamp) -> Event.Kind {
        let action: PinfixLocation.Tag.Action = pick([.add, .edit, .rename, .move, .keep, .remove])
        if action == .remove {
            let fix = Fix(coordinate: Coordinate(latitude: 0, longitude: 0)!, time: time)
            let nowhere = Place(
                Position(fix: fix, accuracy: nil, heading: nil, receivedAt: .zero), address: nil, boot: nil)
            return .tag(PinfixLocation.Tag(name: text(), on: nowhere, at: time), .remove)
        }
        var tag = PinfixLocation.Tag(name: text(), on: place(at: time), at: timestamp())
        tag.note = maybe { $0.text() }
        tag.category = maybe { $0.text() }
        tag.isStale = flag()
        return .tag(tag, action, oldName: action == .rename ? text() : nil)
    }

    private mutating func region() -> Region {
        var region = Region(name: text(), centre: coordinate(), radius: Metres(number(1...9000, decimals: 1)))
        region.isWatched = flag()
        return region
    }

    private static let reading = WatchReading(distance: Metres(48.5), bearing: Degrees(359), limit: Metres(33))

    private mutating func alarm(reading: WatchReading? = nil) -> Alarm {
        Alarm(pick([.outside, .noFix, .unknown]), region: region(), reading: reading)
    }

    private mutating func heading() -> Heading {
        let trueNorth = maybe { $0.angle() }
        let magnetic = trueNorth == nil ? angle() : maybe { $0.angle() }
        return Heading(trueNorth: trueNorth, magnetic: magnetic, source: pick([.compass, .course]))
    }

    private mutating func problem() -> Problem {
        Problem(pick([.noSignal, .notNMEA, .dropped, .unknown]), text(), count: maybe { $0.whole(1...5000) })
    }

    private mutating func timestamp() -> Timestamp {
        let date = maybe { CalendarDate(daysSince1970: Int32($0.whole(0...40_000))) }
        return Timestamp(date: date, millisecondOfDay: Int32(whole(0...86_399) * 1000 + pick([0, 200, 999])))
    }

    private mutating func coordinate() -> Coordinate {
        Coordinate(latitude: number(-89...89, decimals: 8), longitude: number(-179...179, decimals: 8))!
    }

    private mutating func text() -> String {
        pick(["camp", "Städtle 32, Vaduz", "42", "yes", "a \"b\" \\ c=d", "two\nlines\t\u{1B}", "東京 🚐", " x "])
    }

    private mutating func angle() -> Degrees { Degrees(number(0...359, decimals: 2)) }

    private mutating func duration() -> Duration { .milliseconds(whole(0...999_999) * 100) }

    private mutating func number(_ range: ClosedRange<Int>, decimals: Int) -> Double {
        let scale = (0..<decimals).reduce(1) { scale, _ in scale * 10 }
        return Double(whole(range.lowerBound * scale...range.upperBound * scale)) / Double(scale)
    }

    private mutating func whole(_ range: ClosedRange<Int>) -> Int { Int.random(in: range, using: &random) }

    private mutating func flag() -> Bool { pick([true, false]) }

    private mutating func pick<Choice>(_ choices: [Choice]) -> Choice { choices[whole(0...choices.count - 1)] }

    private mutating func maybe<Value>(_ make: (inout EventMaker) -> Value) -> Value? { flag() ? make(&self) : nil }
}

@Test(arguments: Event.Name.allCases, RecordFormat.allCases)
func everyEventComesBackFromItsLine(name: Event.Name, format: RecordFormat) throws {
    for seed in UInt64(1)...100 {
        var maker = EventMaker(random: SeededRandom(seed: seed), format: format)
        let event = maker.event(named: name)
        let line = Record(event).line(format)
        try #require(event.name == name)
        try #require(Event(try Record(parsing: line)) == event, "seed \(seed): \(line)")
    }
}

private func decoded(_ line: String) throws -> Event? { Event(try Record(parsing: "2026-12-25T08:14:03Z " + line)) }

@Test(arguments: [
    ("searching", "searching"),
    ("tracking trigger=voice mode=fly", "tracking"),
    ("fix lat=1 lon=2 reason=bored", "fix lat=1.00000000 lon=2.00000000"),
    ("error code=flood", "error code=unknown message=\"flood\""),
    ("lost message=\"No sky.\"", "lost code=unknown message=\"No sky.\""),
    ("warning code=dropped count=12 message=\"Full.\"", "warning code=dropped message=\"Full.\" count=12"),
    ("enter lat=1 lon=2", "position lat=1.00000000 lon=2.00000000"),
    ("heading heading_deg=90", "heading heading_deg=90 heading_source=course"),
    (
        "visit lat=1 lon=2 duration_s=600",
        "visit lat=1.00000000 lon=2.00000000 arrival=2026-12-25T08:04:03Z departure=2026-12-25T08:14:03Z duration_s=600"
    ),
    (
        "cleared region=\"anchor\"",
        "cleared code=unknown region=\"anchor\" region_lat=0.00000000 region_lon=0.00000000 region_radius_m=0"
    ),
])
func anEditedRecordKeepsWhatItStillSays(line: String, expected: String) throws {
    #expect(Record(try #require(try decoded(line))).line(.text) == "2026-12-25T08:14:03Z " + expected)
}

@Test(arguments: ["picnic lat=1 lon=2", "visit", "fix lat=91 lon=2", "tag name=\"no place\"", "heading", "alarm"])
func aRecordWithoutItsSubjectIsNoEvent(line: String) throws { #expect(try decoded(line) == nil) }

@Test func bareFieldsComeBackFromTheirLine() throws {
    var record = Record.bare
    record["name"] = .text("a \"b\"\nc=d")
    record["lat"] = .degrees(47.13927)
    record["action"] = .word("add")
    record["stale"] = .flag(true)
    var buffer = TextBuffer()
    record.appendFields(to: &buffer, format: .text)
    #expect(try Record(parsingFields: buffer.string) == record)
    #expect(try Record(parsingFields: "") == .bare)
    #expect(throws: RecordDamage.badValue) { try Record(parsingFields: "name=\"a\"b=1") }
}
