import Geo
import PinfixLocation
import PinfixText

// The keys of regions and their watches.

extension Record {
    /// The limit on the length of `regions`, in bytes. An escape turns one byte into at most six, so the record stays
    /// well under the 64 KiB that a line may have.
    private static let roomForRegions: Int = 4096

    mutating func add(_ region: Region) {
        addCircle(of: region)
        if region.isWatched { self[.watch] = .flag(true) }
    }

    private mutating func addCircle(of region: Region) {
        self[.region] = .text(region.name)
        self[.regionLat] = .degrees(region.centre.latitude)
        self[.regionLon] = .degrees(region.centre.longitude)
        self[.regionRadius] = .rounded(region.radius.value, decimals: 1)
    }

    /// Nil unless the record has both the name and the circle of a region.
    var region: Region? {
        guard let name = text(.region), let radius = number(.regionRadius),
            let latitude = number(.regionLat), let longitude = number(.regionLon),
            let centre = Coordinate(latitude: latitude, longitude: longitude)
        else { return nil }
        var region = Region(name: name, centre: centre, radius: Metres(radius))
        region.isWatched = self[.watch] == .flag(true)
        return region
    }

    mutating func addRegions(of position: Position) {
        var length = 0
        let listed = position.regions.prefix { name in
            length += name.utf8.count + ", ".utf8.count
            return length <= Self.roomForRegions
        }
        self[.regions] = .nonEmpty(listed.joined(separator: ", "))
        let omitted = position.regions.count - listed.count + position.regionsOmitted
        if omitted > 0 { self[.regionsOmitted] = .integer(omitted) }
    }

    /// The names in `regions`.
    package var regionNames: [String] {
        guard let entry = entry(for: .regions), let names = text(in: entry) else { return [] }
        return names.utf8.split(separator: UInt8(ascii: ",")).map { Substring($0).trimmed }
    }

    var watchReading: WatchReading? {
        get {
            guard let distance = number(.watchDistance), let bearing = number(.watchBearing),
                let limit = number(.watchLimit)
            else { return nil }
            return WatchReading(distance: Metres(distance), bearing: Degrees(bearing), limit: Metres(limit))
        }
        set {
            self[.watchDistance] = .rounded(newValue?.distance.value, decimals: 1)
            // The bearing is rounded first, so that 359.9 is written as 0 and not as 360.
            let bearing = newValue.map { Degrees($0.bearing.value.rounded()).normalized }
            self[.watchBearing] = .rounded(bearing?.value, decimals: 0)
            self[.watchLimit] = .rounded(newValue?.limit.value, decimals: 1)
        }
    }

    /// Adds the keys with which a status describes its most urgent watch.
    package mutating func add(_ detail: WatchDetail) {
        addCircle(of: detail.region)
        watchReading = detail.reading
        self["snooze_left_s"] = .rounded(detail.snoozeLeft?.inSeconds, decimals: 0)
    }

    /// The inverse of `add(_:)` for a watch's detail.
    package var watchDetail: WatchDetail? {
        guard var region else { return nil }
        region.isWatched = true
        return WatchDetail(region: region, reading: watchReading, snoozeLeft: seconds("snooze_left_s"))
    }

    /// Adds the keys with which `latest.json` shows an alarm. No record with a position has any of them.
    package mutating func addKeys(ofAlarm alarm: Alarm, isSilenced: Bool) {
        self["alarm"] = .word(alarm.cause.rawValue)
        self["alarm_region"] = .text(alarm.region.name)
        self["alarm_silenced"] = .flag(isSilenced)
    }

    /// The `watch` and `alarm` of a status.
    package var watchState: WatchState? {
        get {
            if let cause = text("alarm").flatMap(Alarm.Cause.init) {
                return .alarm(cause, isSilenced: text("watch") == "silenced")
            }
            return [.off, .waiting, .on].first { $0.word == text("watch") }
        }
        set {
            self["watch"] = newValue.map { .word($0.word) }
            self["alarm"] = newValue?.cause.map { .word($0.rawValue) }
        }
    }
}

extension WatchState {
    package var word: String {
        switch self {
        case .off: "off"
        case .waiting: "waiting"
        case .on: "on"
        case .alarm(_, let isSilenced): isSilenced ? "silenced" : "alarm"
        }
    }
}
