import Geo
import PinfixLocation
import PinfixText

// The keys of regions and their watches.

extension Record {
    /// The limit on the length of `regions`, in bytes. An escape turns one byte into at most six, so the record stays
    /// well under the 64 KiB that a line may have.
    private static let roomForRegions: Int = 4096

    mutating func add(_ region: Region) {
        self[.region] = .text(region.name)
        self[.regionLat] = .degrees(region.centre.latitude)
        self[.regionLon] = .degrees(region.centre.longitude)
        self[.regionRadius] = .rounded(region.radius.value, decimals: 1)
        if region.isWatched { self[.watch] = .flag(true) }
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
