import Geo
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords
import PinfixText

// The `status` and `satellite` records, in both directions. docs/interfaces.md explains their keys.

extension Status {
    /// The line that `pinfix status` prints. In JSON it has the satellites too, as a list.
    package func line(_ format: RecordFormat) -> String {
        var record = Record(self)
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

    package init?(_ record: Record, satellites: [Satellite]) {
        guard let state = record.text("state").flatMap(State.init) else { return nil }
        self.init(state, at: record.time)
        self.satellites = satellites
        isClockUnsynced = record["clock"] != nil
        mode = record.text("mode").flatMap(Mode.init)
        watch = record.watchState
        watchDetail = record.watchDetail
        problem = record.text("code").flatMap(Problem.Code.init).map { Problem($0, record.text("message") ?? "") }
        if let words = record.text("waiting") {
            let known = Diagnosis(
                code: record.text("waiting_code"), port: record.text("waiting_port") ?? "",
                errno: Errno(CInt(clamping: record.integer("waiting_errno") ?? 0)), baud: record.integer("waiting_baud")
            )
            waiting = known ?? .log(Failure(.unavailable, words))
        }
        link = record.text("device").map { Link(path: $0, baud: record.integer("baud")) }
        link?.load = record.text("line_load").flatMap(LineLoad.init) ?? .unknown
        heldPipe = record.text("held_pipe")
        nextSearch = record.seconds("next_search_s")
        warmUpLeft = record.seconds("warm_up_s")
        position = record.fixOfStatus
        if record["stale"] != nil { age = record.age }
        gpioProblem = record.text("gpio_error")
        hookProblem = record.text("hook_error")
        settingsProblem = record.text("settings_error")
        indexing = record.text("indexing")
        mapProblem = record.text("index_error")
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
    package init(_ status: Status) {
        self.init(time: status.time, event: "status")
        self["state"] = .word(status.state.rawValue)
        self["mode"] = status.mode.map { .word($0.rawValue) }
        watchState = status.watch
        if let detail = status.watchDetail { add(detail) }
        if let problem = status.problem { add(problem) }
        self["waiting"] = .nonEmpty(status.waiting?.failure.message)
        self["waiting_port"] = .nonEmpty(status.waiting?.port)
        self["waiting_code"] = status.waiting.map { .word($0.code) }
        self["waiting_errno"] = status.waiting?.errno.map { .integer(Int($0.code)) }
        self["waiting_baud"] = status.waiting?.baud.map(Record.Value.integer)
        self["device"] = .nonEmpty(status.link?.path)
        self["held_pipe"] = .nonEmpty(status.heldPipe)
        self["baud"] = status.link?.baud.map(Record.Value.integer)
        if let load = status.link?.load, load != .unknown { self["line_load"] = .word(load.rawValue) }
        if !status.satellites.isEmpty { self["sats_heard"] = .integer(status.satellites.count { $0.strength > 0 }) }
        self["next_search_s"] = .rounded(status.nextSearch?.inSeconds, decimals: 0)
        self["warm_up_s"] = .rounded(status.warmUpLeft?.inSeconds, decimals: 0)
        if status.isClockUnsynced { self["clock"] = .word("unsynced") }
        if let position = status.position { addKeys(ofFix: position) }
        if let age = status.age { add(age) }
        self["gpio_error"] = .nonEmpty(status.gpioProblem)
        self["hook_error"] = .nonEmpty(status.hookProblem)
        self["settings_error"] = .nonEmpty(status.settingsProblem)
        self["indexing"] = .nonEmpty(status.indexing)
        self["index_error"] = .nonEmpty(status.mapProblem)
        self["journal"] = .nonEmpty(status.journal)
        self["warning"] = status.warning.map { .word($0.code.rawValue) }
        self["warning_message"] = .nonEmpty(status.warning?.message)
        self["chrony"] = status.chrony.map { .word($0.state.rawValue) }
        self["chrony_samples"] = status.chrony.map { .integer($0.samples) }
        self["chrony_message"] = .nonEmpty(status.chrony?.message)
        self["gpsd_clients"] = status.gpsdClients.map(Record.Value.integer)
    }

    /// Adds the keys of a fix, and nothing else that its event says.
    ///
    /// The last known position may come from any event with a place, such as an `exit`. The other keys of such an
    /// event, like the `watch` of its region, would be taken for those of the status.
    private mutating func addKeys(ofFix event: Event) {
        guard var place = event.place else { return }
        // The status gives the fix's age, so it does not need the boot and the uptime from which that is worked out.
        place.boot = nil
        var kind = Event.Kind.position(place)
        if case .fix(_, let reason, let took, let origin) = event.kind {
            kind = .fix(place, reason: reason, took: took, origin: origin)
        }
        var fix = Record(Event(kind, at: event.time))
        // The state in an address is a province, while `state` in a status is that of the service.
        fix["address_state"] = fix["state"]
        fix["state"] = nil
        self["fix_time"] = .time(event.time)
        for field in fix.fields { self[field.key] = field.value }
    }

    /// The inverse of `addKeys(ofFix:)`.
    fileprivate var fixOfStatus: Event? {
        guard let fixTime = timestamp("fix_time") else { return nil }
        let name: Event.Name = self["reason"] == nil ? .position : .fix
        var fix = Record(time: fixTime, event: name.rawValue)
        for field in fields { fix[field.key] = field.value }
        fix["state"] = self["address_state"]
        fix["clock"] = nil
        return Event(fix)
    }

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
        addSeconds(of: age)
        self["stale"] = .flag(age.isStale)
    }

    mutating func addSeconds(of age: Age) {
        self["age_s"] = .rounded(age.duration?.inSeconds, decimals: 0)
        self["min_age_s"] = .rounded(age.minimum?.inSeconds, decimals: 0)
    }

    /// The inverse of `add(_:)` for an age.
    var age: Age {
        Age(duration: seconds("age_s"), minimum: seconds("min_age_s"), isStale: self["stale"] == .flag(true))
    }
}

extension Age {
    /// "25 min" or "at least 3 h". Nil if nothing is known.
    package var spelledForPeople: String? {
        duration?.spelledForPeople ?? minimum.map { "at least " + $0.spelledForPeople }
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
