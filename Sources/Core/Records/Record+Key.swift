extension Record {
    /// The keys of a journal's records, which docs/journal.md describes.
    ///
    /// A record finds such a key by comparing one byte with each of its fields, which is far cheaper than comparing
    /// strings. Any other key, such as one from a later release, is kept under its name alone.
    ///
    /// The keys of a place are listed in the order in which they are written. `KeyFinder` is quickest that way.
    package enum Key: String, CaseIterable, Sendable {
        case rewound, lat, lon
        case accuracy = "accuracy_m"

        case address, match
        case distance = "distance_m"
        case addressError = "address_error"
        case alternative, place
        case houseNumber = "house_number"
        case road, city, state, postcode, country
        case countryCode = "country_code"
        case line1, line2, district, unit
        case houseName = "house_name"
        case roadRef = "road_ref"

        case altitude = "alt_m"
        case hdop, sats
        case speed = "speed_mps"
        case course = "course_deg"
        case receiverAccuracy = "receiver_accuracy_m"
        case quality, rollover

        case heading = "heading_deg"
        case magneticHeading = "heading_magnetic_deg"
        case headingSource = "heading_source"

        case atAnchor = "at_anchor"
        case regions
        case regionsOmitted = "regions_omitted"
        case boot
        case uptime = "uptime_s"

        case region
        case regionLat = "region_lat"
        case regionLon = "region_lon"
        case regionRadius = "region_radius_m"
        case watch
        case watchDistance = "watch_distance_m"
        case watchBearing = "watch_bearing_deg"
        case watchLimit = "watch_limit_m"

        case action, name, note, category, stale
        case oldName = "old_name"
        case fixTime = "fix_time"

        case trigger, number, mode, reason, arrival, departure, code, message, count, clock
        case took = "took_s"
        case duration = "duration_s"

        /// The number of a point's track. Only exports have this key.
        case track
    }
}

extension Record.Key {
    static let caseCount: Int = allCases.count
    /// In bytes.
    static let longestName: Int = allCases.reduce(0) { max($0, $1.rawValue.utf8.count) }

    /// The key's index in `allCases`. Swift stores an enum without payloads as this number.
    var ordinal: Int { Int(unsafeBitCast(self, to: UInt8.self)) }

    /// Whether the key holds one part of an address. Only the JSON form has these keys.
    var isAddressPart: Bool {
        switch self {
        case .houseNumber, .road, .city, .state, .postcode, .country, .countryCode, .line1, .line2, .district, .unit,
            .houseName, .roadRef:
            true
        default: false
        }
    }

    /// Whether the key's value is a `word`. JSON quotes words and texts alike, so only the key tells them apart.
    var holdsWord: Bool {
        switch self {
        case .match, .reason, .trigger, .code, .mode, .clock, .headingSource, .boot, .action, .arrival, .departure,
            .fixTime, .quality, .rollover:
            true
        default: false
        }
    }
}
