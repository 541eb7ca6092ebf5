import Geo
import PinfixRecords
import PinfixText

/// Where things stand, as `pinfix status` shows it.
package struct Status: Equatable, Sendable {
    /// A `status` record: the state, any problem, and the best position with its age.
    package var record: Record
    package var satellites: [Satellite]

    package var state: String { record.text("state") ?? "" }

    /// Adds the keys of `position` to `record`. An address's `state` would clash, and becomes `address_state`.
    package init(_ record: Record, position: Record?, satellites: [Satellite] = []) {
        self.record = record
        self.satellites = satellites
        guard let position else { return }
        self.record["fix_time"] = .time(position.time)
        for field in position.fields where !["boot", "uptime_s", "clock"].contains(field.key) {
            self.record[field.key == "state" ? "address_state" : field.key] = field.value
        }
    }

    /// One line: the record, and in JSON its satellites as a list.
    package func line(_ format: RecordFormat) -> String {
        guard format == .json else {
            var plain = record
            plain["address_state"] = nil
            plain["state"] = .word(state)
            return plain.line(.text)
        }
        let list = satellites.map { satellite in
            var buffer = TextBuffer()
            Self.record(of: satellite, at: record.time).appendMembers(to: &buffer, isFirst: true)
            return "{\(buffer.string)}"
        }
        return record.line(.json).dropLast() + ",\"satellites\":[\(list.joined(separator: ","))]}"
    }

    /// As the control socket carries it: a line of JSON for each satellite, and last the status itself.
    var frame: [UInt8] {
        var buffer = TextBuffer()
        for satellite in satellites { Self.record(of: satellite, at: record.time).append(to: &buffer, format: .json) }
        record.append(to: &buffer, format: .json)
        return buffer.bytes
    }

    package static func record(of satellite: Satellite, at time: Timestamp) -> Record {
        var record = Record(time: time, event: "satellite")
        record["system"] = .word(satellite.system.rawValue)
        record["number"] = .integer(satellite.number)
        record["elevation_deg"] = .rounded(satellite.elevation?.value, decimals: 0)
        record["azimuth_deg"] = .rounded(satellite.azimuth?.value, decimals: 0)
        record["strength_dbhz"] = satellite.strength > 0 ? .integer(satellite.strength) : nil
        record["used"] = .flag(satellite.isUsed)
        return record
    }
}

extension Satellite {
    init?(_ record: Record) {
        guard let system = record.text("system").flatMap(System.init),
            let number = record.number("number").flatMap({ Int(exactly: $0) })
        else { return nil }
        self.init(
            system: system, number: number, elevation: record.number("elevation_deg").map { Degrees($0) },
            azimuth: record.number("azimuth_deg").map { Degrees($0) },
            strength: record.number("strength_dbhz").flatMap { Int(exactly: $0) } ?? 0,
            isUsed: record["used"] == .flag(true))
    }
}
