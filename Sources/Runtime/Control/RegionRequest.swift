import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSettings
import PinfixText

/// A wish to add, move or resize a region. What it leaves out stays as the region of that name has it.
package struct RegionRequest: Equatable, Sendable {
    package enum Centre: Equatable, Sendable {
        case unchanged
        case at(Coordinate)
        /// At a new fix, or `distance` from it in the direction `bearing`, which counts from true north.
        case here(distance: Metres = Metres(0), bearing: Degrees = Degrees(0))
    }

    /// No rode is longer. A greater distance is a slip, such as a wrong unit.
    package static let distances: ClosedRange<Double> = 0...10_000
    /// A fix this good is good enough for any circle, because cheap receivers seldom claim better.
    private static let alwaysGoodEnough: Metres = Metres(10)

    package var name: String
    package var centre: Centre
    package var radius: Metres?
    package var isWatched: Bool?

    package init(name: String, centre: Centre = .unchanged, radius: Metres? = nil, isWatched: Bool? = nil) {
        self.name = name
        self.centre = centre
        self.radius = radius
        self.isWatched = isWatched
    }

    package var needsFix: Bool {
        if case .here = centre { true } else { false }
    }

    /// Throws if the request must fail whatever the fix is, so that nobody waits for a search in vain.
    package func check(replacing old: Region?) throws(Failure) {
        _ = try SettingsEditor.heading(for: name)
        if centre == .unchanged, old == nil { throw noCentre }
        _ = try radius(replacing: old)
    }

    /// Makes the region. `fix` is the result of a new search, if the request `needsFix`.
    package func region(replacing old: Region?, fix: Position?) throws(Failure) -> Region {
        let coordinate: Coordinate? =
            switch centre {
            case .unchanged: old?.centre
            case .at(let coordinate): coordinate
            case .here(let distance, let bearing): fix?.fix.coordinate.moved(by: distance, towards: bearing)
            }
        guard let coordinate else { throw noCentre }
        var region = Region(name: name, centre: coordinate, radius: try radius(replacing: old))
        region.isWatched = isWatched ?? old?.isWatched ?? false
        let limit = region.isWatched ? region.worstAccuracyToWatch : max(region.radius, Self.alwaysGoodEnough)
        if let accuracy = fix?.accuracy, accuracy > limit {
            throw Failure(
                .noFix,
                "Nothing was changed: the fix is good only to \(accuracy.value.spelled(decimals: 1)) m, and this "
                    + "circle needs \(limit.value.spelled(decimals: 1)) m.",
                remedy: "Give the antenna more sky, or choose a larger radius.")
        }
        return region
    }

    private func radius(replacing old: Region?) throws(Failure) -> Metres {
        guard let radius = radius ?? old?.radius else {
            throw Failure(.usage, "A new region needs --radius, in metres.")
        }
        return radius
    }

    private var noCentre: Failure {
        Failure(
            .usage, "There is no region \(name.cited) yet, so it needs a centre.",
            remedy: "Give either --here or a position, as in 47.14,9.52.")
    }
}

// The request's form on the control socket.
extension RegionRequest {
    private static let keys: [String] = [
        "name", "here", "distance_m", "bearing_deg", "lat", "lon", "radius_m", "watch",
    ]

    var arguments: Record {
        var record = Record.bare
        record["name"] = .text(name)
        switch centre {
        case .unchanged: break
        case .at(let coordinate): record.add(coordinate)
        case .here(let distance, let bearing):
            record["here"] = .flag(true)
            // A number that cannot be written is sent as a word, so that the service refuses it and does not miss it.
            record["distance_m"] = .rounded(distance.value, decimals: 3) ?? .word("invalid")
            record["bearing_deg"] = .rounded(bearing.value, decimals: 3) ?? .word("invalid")
        }
        if let radius { record["radius_m"] = .rounded(radius.value, decimals: 3) ?? .word("invalid") }
        record["watch"] = isWatched.map(Record.Value.flag)
        return record
    }

    init(parsing arguments: ArraySlice<UInt8>) throws(Failure) {
        guard let record = try? Record(parsingFields: arguments), let name = record.text("name"),
            record.fields.allSatisfy({ Self.keys.contains($0.key) })
        else {
            throw Failure(
                .usage, "A request about a region has no name, or has an unknown argument.",
                remedy: "Send key=value pairs, as in: set-region name=\"anchor\" here=yes radius_m=30 watch=yes")
        }
        self.init(
            name: name, centre: try Self.centre(in: record),
            radius: try record.number("radius_m", in: SettingsFile.radii).map { Metres($0) },
            isWatched: try record.flag("watch"))
    }

    private static func centre(in record: Record) throws(Failure) -> Centre {
        let distance = try record.number("distance_m", in: distances)
        let bearing = try record.number("bearing_deg", in: 0...360)
        let hasPosition = record["lat"] != nil || record["lon"] != nil
        if try record.flag("here") == true {
            if !hasPosition, (distance == nil) == (bearing == nil) {
                return .here(distance: Metres(distance ?? 0), bearing: Degrees(bearing ?? 0))
            }
        } else if distance == nil, bearing == nil {
            if !hasPosition { return .unchanged }
            if let coordinate = record.coordinate { return .at(coordinate) }
        }
        throw Failure(
            .usage, "The region's centre is unclear.",
            remedy: "Send lat and lon, or here=yes with both or neither of distance_m and bearing_deg.")
    }
}

extension Record {
    /// Nil if the key is missing.
    fileprivate func number(_ key: String, in range: ClosedRange<Double>) throws(Failure) -> Double? {
        guard self[key] != nil else { return nil }
        guard let number = number(key), range.contains(number) else {
            let (least, most) = (range.lowerBound.spelled(decimals: 3), range.upperBound.spelled(decimals: 3))
            throw Failure(.usage, "\(key) takes a number from \(least) to \(most).")
        }
        return number
    }

    /// Nil if the key is missing.
    fileprivate func flag(_ key: String) throws(Failure) -> Bool? {
        guard let value = self[key] else { return nil }
        guard case .flag(let isSet) = value else { throw Failure(.usage, "\(key) takes yes or no.") }
        return isSet
    }
}
