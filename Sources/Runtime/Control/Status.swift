import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords
import PinfixText

/// Where things stand, as `pinfix status` shows it.
package struct Status: Equatable, Sendable {
    package enum State: String, Sendable {
        case idle, searching, done, error, tracking, lost, paused
        case notRunning = "not-running"

        package init(_ phase: Locator.Phase) {
            switch phase {
            case .idle: self = .idle
            case .searching: self = .searching
            case .done: self = .done
            case .failed: self = .error
            case .tracking: self = .tracking
            case .lost: self = .lost
            case .paused: self = .paused
            }
        }
    }

    /// How the feed to chrony goes.
    package struct Chrony: Equatable, Sendable {
        package enum State: String, Sendable {
            /// The receiver has no time that can be trusted.
            case waiting
            /// chrony's socket took the latest sample.
            case sending
            case failing
        }

        package var state: State
        /// How many the socket has taken.
        package var samples: Int
        /// Why it waits or fails, and what to do.
        package var message: String?

        package init(state: State, samples: Int, message: String?) {
            self.state = state
            self.samples = samples
            self.message = message
        }
    }

    package var state: State
    package var time: Timestamp
    package var isClockUnsynced: Bool = false
    package var mode: Mode?
    package var watch: WatchState?
    /// What most needs mending, if anything.
    package var problem: Problem?
    /// What costs history although nothing fails.
    package var warning: Problem?
    /// Why the open port gives no NMEA yet. It is no error until the search has ended.
    package var waiting: Diagnosis?
    package var link: Link?
    /// The pipe that the service keeps between searches.
    package var heldPipe: String?
    package var satellites: [Satellite] = []
    package var nextSearch: Duration?
    /// The longest that the wait for a steady position can still take.
    package var warmUpLeft: Duration?
    /// The best fix so far, else the last known one.
    package var position: Event?
    package var age: Age?
    package var gpioProblem: String?
    package var journal: String?
    package var chrony: Chrony?
    /// How many of gpsd's clients are connected, if they are served.
    package var gpsdClients: Int?

    package init(_ state: State, at time: Timestamp) {
        self.state = state
        self.time = time
    }

    /// One line: the record, and in JSON its satellites as a list.
    package func line(_ format: RecordFormat) -> String {
        var record = record
        guard format == .json else {
            record["address_state"] = nil
            return record.line(.text)
        }
        let list = satellites.map { satellite in
            var buffer = TextBuffer()
            Record(satellite, at: time).appendMembers(to: &buffer, isFirst: true)
            return "{\(buffer.string)}"
        }
        return record.line(.json).dropLast() + ",\"satellites\":[\(list.joined(separator: ","))]}"
    }

    /// As the control socket carries it: a line of JSON for each satellite, and last the status itself.
    package var frame: [UInt8] {
        var buffer = TextBuffer()
        for satellite in satellites { Record(satellite, at: time).append(to: &buffer, format: .json) }
        record.append(to: &buffer, format: .json)
        return buffer.bytes
    }

    private var record: Record {
        var record = Record(time: time, event: "status")
        record["state"] = .word(state.rawValue)
        record["mode"] = mode.map { .word($0.rawValue) }
        record.watchState = watch
        if let problem { record.add(problem) }
        record["waiting"] = .nonEmpty(waiting?.failure.message)
        record["waiting_port"] = .nonEmpty(waiting?.port)
        record["waiting_code"] = waiting.map { .word($0.code) }
        record["waiting_errno"] = waiting?.errno.map { .integer(Int($0.code)) }
        record["waiting_baud"] = waiting?.baud.map(Record.Value.integer)
        record["device"] = .nonEmpty(link?.path)
        record["held_pipe"] = .nonEmpty(heldPipe)
        record["baud"] = link?.baud.map(Record.Value.integer)
        record["sats_heard"] = satellites.isEmpty ? nil : .integer(satellites.filter { $0.strength > 0 }.count)
        record["next_search_s"] = .rounded(nextSearch?.inSeconds, decimals: 0)
        record["warm_up_s"] = .rounded(warmUpLeft?.inSeconds, decimals: 0)
        if isClockUnsynced { record["clock"] = .word("unsynced") }
        if let position {
            record["fix_time"] = .time(position.time)
            for field in Record(position).fields where !["boot", "uptime_s", "clock"].contains(field.key) {
                // An address's `state` would clash with the service's.
                record[field.key == "state" ? "address_state" : field.key] = field.value
            }
        }
        if let age { record.add(age) }
        record["gpio_error"] = .nonEmpty(gpioProblem)
        record["journal"] = .nonEmpty(journal)
        record["warning"] = warning.map { .word($0.code.rawValue) }
        record["warning_message"] = .nonEmpty(warning?.message)
        record["chrony"] = chrony.map { .word($0.state.rawValue) }
        record["chrony_samples"] = chrony.map { .integer($0.samples) }
        record["chrony_message"] = .nonEmpty(chrony?.message)
        record["gpsd_clients"] = gpsdClients.map(Record.Value.integer)
        return record
    }

    package init?(_ record: Record, satellites: [Satellite]) {
        guard let state = record.text("state").flatMap(State.init) else { return nil }
        self.init(state, at: record.time)
        self.satellites = satellites
        isClockUnsynced = record["clock"] != nil
        mode = record.text("mode").flatMap(Mode.init)
        watch = record.watchState
        problem = record.text("code").flatMap(Problem.Code.init).map { Problem($0, record.text("message") ?? "") }
        if let words = record.text("waiting") {
            let known = Diagnosis(
                code: record.text("waiting_code"), port: record.text("waiting_port") ?? "",
                errno: Errno(CInt(clamping: record.integer("waiting_errno") ?? 0)), baud: record.integer("waiting_baud")
            )
            waiting = known ?? .log(Failure(.unavailable, words))
        }
        link = record.text("device").map { Link(path: $0, baud: record.integer("baud")) }
        heldPipe = record.text("held_pipe")
        nextSearch = record.seconds("next_search_s")
        warmUpLeft = record.seconds("warm_up_s")
        var place = record
        place.event = Event.Name.position.rawValue
        place.time = record.timestamp("fix_time") ?? time
        place["state"] = record["address_state"]
        position = Event(place)
        age = record["stale"].map { Age(duration: record.seconds("age_s"), isStale: $0 == .flag(true)) }
        gpioProblem = record.text("gpio_error")
        journal = record.text("journal")
        warning = record.text("warning").flatMap(Problem.Code.init).map {
            Problem($0, record.text("warning_message") ?? "")
        }
        chrony = record.text("chrony").flatMap(Chrony.State.init).map {
            Chrony(state: $0, samples: record.integer("chrony_samples") ?? 0, message: record.text("chrony_message"))
        }
        gpsdClients = record.integer("gpsd_clients")
    }
}

extension Record {
    package init(_ satellite: Satellite, at time: Timestamp) {
        self.init(time: time, event: "satellite")
        self["system"] = .word(satellite.system.rawValue)
        self["number"] = .integer(satellite.number)
        self["elevation_deg"] = .rounded(satellite.elevation?.value, decimals: 0)
        self["azimuth_deg"] = .rounded(satellite.azimuth?.value, decimals: 0)
        self["strength_dbhz"] = satellite.strength > 0 ? .integer(satellite.strength) : nil
        self["used"] = .flag(satellite.isUsed)
    }

    package mutating func add(_ age: Age) {
        self["age_s"] = .rounded(age.duration?.inSeconds, decimals: 0)
        self["stale"] = .flag(age.isStale)
    }
}

extension Satellite {
    init?(_ record: Record) {
        guard let system = record.text("system").flatMap(System.init), let number = record.integer("number") else {
            return nil
        }
        self.init(
            system: system, number: number, elevation: record.number("elevation_deg").map { Degrees($0) },
            azimuth: record.number("azimuth_deg").map { Degrees($0) }, strength: record.integer("strength_dbhz") ?? 0,
            isUsed: record["used"] == .flag(true))
    }
}
