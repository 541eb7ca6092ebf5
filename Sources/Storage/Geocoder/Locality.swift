/// Finds the city, state, postcode and country that an object's own tags leave open. Lengths are in metres.
struct Locality {
    /// How far from its node a city, town, village and hamlet may reach.
    private static let placeReaches: [Double] = [12_000, 5000, 2500, 800]
    /// How far a city's node may be from a point inside the district of the same name.
    private static let namesakeReach: Double = 30_000
    private static let neighbourReach: Double = 300
    /// The `admin_level`s that hold a country's municipalities, best first, where they are not 8 and 7.
    private static let cityLevels: [String: [UInt8]] = [
        "au": [9, 10], "nl": [10, 8], "jp": [7], "pt": [7], "gb": [], "ie": [], "ru": [], "ua": [], "by": [], "cn": [],
    ]

    let files: [IndexFile]
    let query: QueryPoint
    let point: Coordinate

    /// Fills the gaps from boundaries, then place nodes, then neighbours, then the built-in tables.
    ///
    /// An address that has matched nothing yet becomes an `area` or a `town`.
    func complete(_ address: inout Address) {
        var areas: [Feature] = []
        files.forEach(in: .areas, touching: Box(query.point)) { if $0.contains(query.point) { areas.append($0) } }
        fillRegions(of: &address, from: areas)
        if address.city == nil, let settlement = settlement(among: areas, country: address.countryCode) {
            address.city = settlement.feature[.name]
            address.fillLocality(from: settlement.feature)
            if address.match == .none {
                address.match = .area
                address.distance = Metres(settlement.distance)
            }
        }
        if address.city == nil, address.match != .none,
            let neighbour = files.nearest(.samples, to: query, reach: Self.neighbourReach), !isAbroad(neighbour)
        {
            address.city = neighbour.feature[.city]
        }
        BuiltInPlaces(point: point).complete(&address) { town in
            countries(leftOnTheWayTo: GridPoint(town.coordinate)).contains(town.countryCode)
        }
    }

    /// Whether a national border lies before `hit`. A clipped map often keeps one, though it loses the country.
    func isAbroad(_ hit: Hit) -> Bool { !countries(leftOnTheWayTo: hit.feature.box.centre).isEmpty }

    private func fillRegions(of address: inout Address, from areas: [Feature]) {
        if let country = areas.first(where: { $0.kind == AreaKind.country }) {
            let code = country[.countryCode]
            if address.countryCode == nil { address.countryCode = code }
            if code == nil || code == address.countryCode { address.country = country[.name] }
        }
        if let state = areas.first(where: { $0.kind == AreaKind.state }) {
            if address.state == nil { address.state = state[.name] }
            if address.countryCode == nil { address.countryCode = state[.countryCode] }
        }
        if address.postcode == nil {
            // Failing a postal district, the smallest area that has a postcode of its own.
            let postal = areas.first { $0.kind == AreaKind.postcode }
            address.postcode = (postal ?? areas.filter { $0[.postcode] != nil }.max { $0.kind < $1.kind })?[.postcode]
        }
    }

    private func settlement(among areas: [Feature], country: String?) -> Hit? {
        func area(ofKind kinds: [UInt8]) -> Hit? {
            for kind in kinds {
                for area in areas where area.kind == kind { return Hit(feature: area, distance: 0) }
            }
            return nil
        }
        let levels = country.flatMap { Self.cityLevels[$0] } ?? [8, 7]
        return area(ofKind: levels) ?? area(ofKind: [AreaKind.town, AreaKind.village]) ?? namesake(among: areas)
            ?? place() ?? area(ofKind: [8, 7])
    }

    /// A city that is a district or a state of its own, as Munich and Vienna are, has no boundary at a city's level.
    private func namesake(among areas: [Feature]) -> Hit? {
        let districts = areas.filter { (4...10).contains($0.kind) }.map { (area: $0, name: $0[.name]) }
        guard !districts.isEmpty else { return nil }
        // A state or county is named after a mere town more often than it is one.
        let admitsTowns = districts.contains { $0.area.kind >= 8 }
        var smallest: Feature?
        files.search(.towns, around: query, reach: Self.namesakeReach) { place in
            let isCity = place.feature.kind == PlaceKind.city.rawValue
            guard isCity || admitsTowns, let name = place.feature[.name] else { return Self.namesakeReach }
            for (area, own) in districts where own == name && (isCity || area.kind >= 8) {
                if area.kind > smallest?.kind ?? 0 { smallest = area }
            }
            return Self.namesakeReach
        }
        return smallest.map { Hit(feature: $0, distance: 0) }
    }

    /// The place node that is nearest for its size.
    private func place() -> Hit? {
        var best: Hit?
        var leastShare = 1.0
        for (layer, largest) in [(Layer.villages, PlaceKind.village), (.towns, .city)] {
            let reach = Self.placeReaches[Int(largest.rawValue)]
            files.search(layer, around: query, reach: reach * leastShare) { hit in
                let share = hit.distance / Self.placeReaches[min(Int(hit.feature.kind), 3)]
                if share < leastShare, !isAbroad(hit) {
                    best = hit
                    leastShare = share
                }
                return reach * leastShare
            }
        }
        return best
    }

    /// The countries that hold just one of the query point and `target`, by the stretches of border between them.
    private func countries(leftOnTheWayTo target: GridPoint) -> [String] {
        var box = Box(query.point)
        box.include(Box(GridPoint(x: query.point.x &+ GridPoint.wrapped(target.x &- query.point.x), y: target.y)))
        var all: [String] = []
        // Two indexes may hold the same border, so each is counted alone.
        for file in files where file.header[.borders].featureCount > 0 {
            var odd: [String] = []
            [file].forEach(in: .borders, touching: box) { border in
                guard border.separates(query, from: target), let code = border[.countryCode] else { return }
                if let known = odd.firstIndex(of: code) { odd.remove(at: known) } else { odd.append(code) }
            }
            all += odd
        }
        return all
    }
}

extension Address {
    /// Fills what is still open from a feature's own tags.
    mutating func fillLocality(from feature: Feature) {
        if city == nil { city = feature[.city] }
        if postcode == nil { postcode = feature[.postcode] }
        if state == nil { state = feature[.state] }
        if countryCode == nil { countryCode = feature[.countryCode] }
    }
}
