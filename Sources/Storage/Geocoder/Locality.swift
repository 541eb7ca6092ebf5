import Geo

/// Finds the district, city, state, postcode and country that an object's own tags leave open. Lengths are in metres.
struct Locality {
    /// How far from its node a city, town, village and hamlet may reach.
    private static let nodeReaches: [Double] = [12_000, 5000, 2500, 800]
    /// How far a city's node may be from a point inside the district of the same name.
    private static let namesakeReach: Double = 30_000

    let files: [IndexFile]
    var query: QueryPoint
    let builtIn: BuiltInPlaces

    /// Takes what `feature` states, and fills the gaps from boundaries, settlements, neighbours and built-in tables.
    ///
    /// An address that has matched nothing yet becomes an `area` or a `town`.
    func complete(_ address: inout Address, from feature: Feature?) {
        if let feature { address.fillLocality(from: feature) }
        var areas: [Feature] = []
        files.forEach(in: .areas, touching: Box(query.point)) { if $0.contains(query.point) { areas.append($0) } }
        fillRegions(of: &address, from: areas)
        // A clipped map has lost its country, which decides what the levels of its boundaries mean.
        let territory =
            address.countryCode.map(Borders.Territory.country) ?? builtIn.borders.territory(at: builtIn.point)
        let levels = Levels(country: territory.code)
        let isPostcodeDisputed = fillPostcode(of: &address, from: areas, country: territory.code) == .disputed
        let boundary = areas.first(ofKinds: levels.city)
        if levels.suburbIsCity, address.match != .none {
            address.city = address.district ?? boundary?[.name] ?? neighbours.district() ?? address.city
        }
        if !levels.suburbIsCity, let own = address.city,
            let around = boundary ?? areas.first(ofKinds: levels.lastResort),
            around[.name] != own, neighbours.contradict(cityOf: address)
        {
            address.city = boundary == nil ? neighbours.city() : nil
        }
        if address.city == nil,
            let settlement = boundary.map(Hit.init(inside:)) ?? settlement(among: areas)
        {
            address.fillCity(from: settlement)
        }
        if address.city == nil, address.match != .none { address.city = neighbours.city() }
        if address.city == nil, let area = areas.first(ofKinds: levels.lastResort) {
            address.fillCity(from: Hit(inside: area))
        }
        if isPostcodeDisputed { address.postcode = nil }
        builtIn.complete(&address, drawnIn: territory) { town in
            hasBorders && countries(leftOnTheWayTo: GridPoint(town.coordinate)).contains(town.countryCode)
        }
        if address.district == nil, let name = areas.first(ofKinds: levels.district)?[.name], name != address.city {
            address.district = name
        }
    }

    /// Whether a national border lies before `hit`. A clipped map often keeps one, though it loses the country.
    func isAbroad(_ hit: Hit) -> Bool {
        hasBorders && !countries(leftOnTheWayTo: hit.feature.box.centre).isEmpty
    }

    private var hasBorders: Bool { files.contains { $0.header[.borders].featureCount > 0 } }
    private var neighbours: Neighbours { Neighbours(locality: self) }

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
    }

    /// Returns what the neighbours said, if they were asked.
    private func fillPostcode(
        of address: inout Address, from areas: [Feature], country: String?
    ) -> Neighbours.Postcode? {
        if address.postcode == nil { address.postcode = areas.first { $0.kind == AreaKind.postcode }?[.postcode] }
        guard address.postcode == nil else { return nil }
        let answer = neighbours.postcode(for: address, country: country)
        if case .known(let code) = answer {
            address.postcode = code
        } else {
            address.postcode = areas.filter { $0.has(.postcode) }.max { $0.kind < $1.kind }?[.postcode]
        }
        return answer
    }

    /// For a point in no boundary at a city's level.
    private func settlement(among areas: [Feature]) -> Hit? {
        (areas.first(ofKinds: [AreaKind.town, AreaKind.village]) ?? namesake(among: areas)).map(Hit.init(inside:))
            ?? settlementNode()
    }

    /// A city that is a district or a state of its own, as Munich and Vienna are, has no boundary at a city's level.
    private func namesake(among areas: [Feature]) -> Feature? {
        let districts = areas.filter { (4...10).contains($0.kind) }.map { (area: $0, name: $0[.name]) }
        guard !districts.isEmpty else { return nil }
        // A state or county is named after a mere town more often than it is one.
        let admitsTowns = districts.contains { $0.area.kind >= 8 }
        var smallest: Feature?
        files.search(.towns, around: query, reach: Self.namesakeReach) { place in
            let isCity = place.feature.kind == SettlementKind.city.rawValue
            guard isCity || admitsTowns, let name = place.feature[.name] else { return Self.namesakeReach }
            for (area, own) in districts where own == name && (isCity || area.kind >= 8) {
                if area.kind > smallest?.kind ?? 0 { smallest = area }
            }
            return Self.namesakeReach
        }
        return smallest
    }

    /// The place node that is nearest for its size.
    private func settlementNode() -> Hit? {
        var best: Hit?
        var leastShare = 1.0
        for (layer, largest) in [(Layer.villages, SettlementKind.village), (.towns, .city)] {
            let reach = Self.nodeReaches[Int(largest.rawValue)]
            files.search(layer, around: query, reach: reach * leastShare) { hit in
                let share = hit.distance / Self.nodeReaches[min(Int(hit.feature.kind), 3)]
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

/// The `admin_level`s that hold a country's municipalities and their districts, best first.
private struct Levels {
    var city: [UInt8] = [8, 7]
    var district: [UInt8] = []
    /// For a point that no settlement reaches, and no neighbour speaks for.
    var lastResort: [UInt8] = [8, 7]
    /// Australia's addresses name the suburb, and not the city that it is part of.
    var suburbIsCity: Bool = false

    init(country: String?) {
        switch country {
        case "au":
            city = [9, 10]
            suburbIsCity = true
        case "nl": city = [10, 8]
        case "jp", "pt": city = [7]
        case "gb", "ie", "ru", "ua", "by", "cn": city = []
        case "co", "id", "kr", "nz", "ph", "se", "th", "tr", "vn":
            city = [country == "id" ? 5 : country == "se" ? 7 : 6]
            district = [8]
            lastResort = []
        default: district = [10, 9]
        }
    }
}

extension [Feature] {
    fileprivate func first(ofKinds kinds: [UInt8]) -> Feature? {
        for kind in kinds {
            for area in self where area.kind == kind { return area }
        }
        return nil
    }
}

extension Hit {
    fileprivate init(inside area: Feature) { self.init(feature: area, distance: 0) }
}

extension Address {
    fileprivate mutating func fillCity(from settlement: Hit) {
        city = settlement.feature[.name]
        fillLocality(from: settlement.feature)
        guard match == .none else { return }
        match = .area
        distance = Metres(settlement.distance)
    }

    /// Fills what is still open from a feature's own tags.
    fileprivate mutating func fillLocality(from feature: Feature) {
        if city == nil { city = feature.city }
        if postcode == nil { postcode = feature[.postcode] }
        if state == nil { state = feature[.state] }
        if countryCode == nil { countryCode = feature[.countryCode] }
        if district == nil { district = feature[.district] }
    }
}
