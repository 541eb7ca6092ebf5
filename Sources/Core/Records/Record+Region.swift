import Geo
import PinfixLocation

// The keys of regions and their watches.

extension Record {
    /// The bytes for the names in `regions`. Escapes can make six of each, and that still leaves a line readable.
    private static let roomForRegions: Int = 4096

    mutating func add(_ region: Region) {
        self["region"] = .text(region.name)
        self["region_lat"] = .degrees(region.centre.latitude)
        self["region_lon"] = .degrees(region.centre.longitude)
        self["region_radius_m"] = .rounded(region.radius.value, decimals: 1)
        if region.isWatched { self["watch"] = .flag(true) }
    }

    var region: Region? {
        guard let name = text("region"), let radius = number("region_radius_m"),
            let centre = Coordinate(latitude: number("region_lat") ?? .nan, longitude: number("region_lon") ?? .nan)
        else { return nil }
        var region = Region(name: name, centre: centre, radius: Metres(radius))
        region.isWatched = self["watch"] == .flag(true)
        return region
    }

    mutating func addRegions(of position: Position) {
        var length = 0
        let listed = position.regions.prefix { name in
            length += name.utf8.count + 2
            return length <= Self.roomForRegions
        }
        self["regions"] = .nonEmpty(listed.joined(separator: ", "))
        let omitted = position.regions.count - listed.count + position.regionsOmitted
        if omitted > 0 { self["regions_omitted"] = .integer(omitted) }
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
