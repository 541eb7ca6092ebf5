import Geo
import PinfixAddressIndex

/// Finds the district, city, state, postcode and country of a position. Lengths are in metres.
///
/// Each part comes from the first source that has it: the object's own tags, the boundaries around it, the place node
/// that is nearest for its size, the neighbouring houses, and last the built-in borders and towns.
struct Locality {
    /// A city's node is sought up to this far from the position, to see whether a boundary has the city's name.
    private static let namesakeReach: Double = 30_000
    /// The `admin_level`s at which a boundary may be a city of the same name.
    private static let namesakeLevels: ClosedRange<UInt8> = 4...10
    /// A town's name counts only from this level down. A state or a county is often named after a town within it.
    private static let townNamesakeLevel: UInt8 = 8

    let files: [IndexFile]
    var query: QueryPoint
    let builtIn: BuiltInPlaces

    /// Takes the parts that `feature`'s own tags give. It fills the gaps from boundaries, place nodes, neighbouring
    /// houses and the built-in tables.
    ///
    /// If nothing has been matched yet, the match becomes `area` or `town`.
    func complete(_ address: inout Address, from feature: Feature?) {
        if let feature { address.fillLocality(from: feature) }
        var areas: [Feature] = []
        files.forEach(in: .areas, touching: Box(query.point)) { area in
            if area.contains(query.point) { areas.append(area) }
        }
        fillCountryAndState(of: &address, from: areas)
        // The country decides what each level of boundary means. A clipped extract often lacks its country's outline,
        // so the built-in borders stand in for it.
        let territory =
            address.countryCode.map(Borders.Territory.country) ?? builtIn.borders.territory(at: builtIn.point)
        let levels = Levels.of(country: territory.code)
        let isPostcodeDisputed = fillPostcode(of: &address, from: areas, country: territory.code) == .disputed
        fillCity(of: &address, from: areas, levels: levels)
        // This comes after the city, whose boundary or node may have brought a postcode of its own.
        if isPostcodeDisputed { address.postcode = nil }
        builtIn.complete(&address, drawnIn: territory) { town in
            hasBorders && bordersCrossed(onTheWayTo: GridPoint(town.coordinate)).contains(town.countryCode)
        }
        if address.district == nil, let name = areas.first(ofKinds: levels.district)?[.name], name != address.city {
            address.district = name
        }
        if levels.districtRule != .optional {
            completeDistrict(of: &address, from: feature, areas: areas, rule: levels.districtRule)
        }
    }

    /// Whether a national border runs between the position and `hit`.
    ///
    /// A clipped extract often keeps a stretch of border even though it has lost the country's outline.
    func isAbroad(_ hit: Hit) -> Bool {
        hasBorders && !bordersCrossed(onTheWayTo: hit.feature.box.centre).isEmpty
    }

    /// Whether any of the indexes holds a stretch of national border.
    var hasBorders: Bool { files.contains { $0.header[.borders].featureCount > 0 } }
    var neighbours: Neighbours { Neighbours(locality: self) }

    private func fillCountryAndState(of address: inout Address, from areas: [Feature]) {
        if let country = areas.first(where: { $0.kind == AreaKind.country }) {
            let code = country[.countryCode]
            if address.countryCode == nil { address.countryCode = code }
            // The boundary's own name may be in several languages: "Schweiz/Suisse/Svizzera/Svizra". So the built-in
            // English name is used, unless the user has chosen a language or the boundary has no code to go by.
            let isTranslated = files.allSatisfy { $0.header.language != nil }
            if code == nil || (isTranslated && code == address.countryCode), let name = country[.name] {
                if !name.utf8.contains(UInt8(ascii: "/")) { address.country = name }
            }
        }
        if let state = areas.first(where: { $0.kind == AreaKind.state }) {
            if address.state == nil { address.state = state[.name] }
            if address.countryCode == nil { address.countryCode = state[.countryCode] }
        }
    }

    /// Tries a postal district, then the neighbours, then the smallest boundary that has a postcode.
    ///
    /// Returns the neighbours' answer, or nil if they were not needed.
    private func fillPostcode(
        of address: inout Address, from areas: [Feature], country: String?
    ) -> Neighbours.Postcode? {
        if address.postcode == nil { address.postcode = areas.first { $0.kind == AreaKind.postcode }?[.postcode] }
        guard address.postcode == nil else { return nil }
        let answer = neighbours.postcode(for: address, country: country)
        if case .known(let code) = answer {
            address.postcode = code
        } else {
            let smallest = areas.filter { $0.has(.postcode) }.max { $0.kind < $1.kind }
            address.postcode = smallest?[.postcode]
        }
        return answer
    }

    private func fillCity(of address: inout Address, from areas: [Feature], levels: Levels) {
        let boundary = areas.first(ofKinds: levels.city)
        if levels.suburbIsCity {
            if address.match != .none {
                address.city = address.district ?? boundary?[.name] ?? neighbours.district() ?? address.city
            }
        } else if let tagged = address.city, let area = boundary ?? areas.first(ofKinds: levels.lastResort),
            area[.name] != tagged, neighbours.contradict(cityOf: address)
        {
            // Both the boundary and the neighbours contradict the object's own city tag, so the tag is a mistake.
            address.city = boundary == nil ? neighbours.city() : nil
        }
        if address.city == nil, boundary == nil, levels.trustsNeighboursOverNodes, address.match != .none {
            address.city = neighbours.city()
        }
        if address.city == nil, let settlement = boundary.map(Hit.init(inside:)) ?? settlement(among: areas) {
            address.fillCity(from: settlement)
        }
        if address.city == nil, address.match != .none { address.city = neighbours.city() }
        if address.city == nil, let area = areas.first(ofKinds: levels.lastResort) {
            address.fillCity(from: Hit(inside: area))
        }
    }

    /// Finds the settlement of a position that is in no boundary at a city's level.
    private func settlement(among areas: [Feature]) -> Hit? {
        if let area = areas.first(ofKinds: [AreaKind.town, AreaKind.village]) ?? namesake(among: areas) {
            return Hit(inside: area)
        }
        return nearestSettlementNode()
    }

    /// Returns the smallest boundary that has the name of a city or town nearby.
    ///
    /// This finds cities such as Munich and Vienna. They are a county or a state of their own, and so they have no
    /// boundary at a city's level.
    private func namesake(among areas: [Feature]) -> Feature? {
        let candidates = areas.filter { Self.namesakeLevels.contains($0.kind) }.map { (area: $0, name: $0[.name]) }
        guard !candidates.isEmpty else { return nil }
        let mayBeTown = candidates.contains { $0.area.kind >= Self.townNamesakeLevel }
        var smallest: Feature?
        files.search(.towns, around: query, reach: Self.namesakeReach) { node in
            let isCity = node.feature.kind == SettlementKind.city.rawValue
            guard isCity || mayBeTown, let name = node.feature[.name] else { return Self.namesakeReach }
            for (area, areaName) in candidates where areaName == name {
                guard isCity || area.kind >= Self.townNamesakeLevel else { continue }
                // A higher level is a smaller area.
                if area.kind > (smallest?.kind ?? 0) { smallest = area }
            }
            return Self.namesakeReach
        }
        return smallest
    }

    /// Returns the place node with the least distance / radius, of those whose radius reaches the position.
    func nearestSettlementNode() -> Hit? {
        var best: Hit?
        var leastShare = 1.0
        for (layer, largestKind) in [(Layer.villages, SettlementKind.village), (.towns, .city)] {
            files.search(layer, around: query, reach: largestKind.radius * leastShare) { hit in
                let kind = SettlementKind(rawValue: hit.feature.kind) ?? .hamlet
                let share = hit.distance / kind.radius
                if share < leastShare, !isAbroad(hit) {
                    best = hit
                    leastShare = share
                }
                return largestKind.radius * leastShare
            }
        }
        return best
    }

    /// Returns the countries whose border the straight path to `target` crosses an odd number of times.
    ///
    /// Each of those countries contains either the position or `target`, but not both.
    private func bordersCrossed(onTheWayTo target: GridPoint) -> [String] {
        var box = Box(query.point)
        box.include(Box(target.unwrapped(near: query.point)))
        var countries: [String] = []
        // Two indexes may hold the same border, and their crossings would cancel out. So each is counted separately.
        for file in files where file.header[.borders].featureCount > 0 {
            var odd: [String] = []
            [file].forEach(in: .borders, touching: box) { border in
                guard border.separates(query, from: target), let code = border[.countryCode] else { return }
                if let known = odd.firstIndex(of: code) { odd.remove(at: known) } else { odd.append(code) }
            }
            countries += odd
        }
        return countries
    }
}

extension SettlementKind {
    /// How far a settlement of this kind is taken to extend from its node, in metres.
    fileprivate var radius: Double {
        switch self {
        case .city: 12_000
        case .town: 5000
        case .village: 2500
        case .hamlet: 800
        }
    }
}

extension [Feature] {
    /// Returns an area of the earliest kind in `kinds` for which there is one.
    func first(ofKinds kinds: [UInt8]) -> Feature? {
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
    /// Names `settlement` as the city. If nothing has been matched yet, the settlement is the match.
    fileprivate mutating func fillCity(from settlement: Hit) {
        city = settlement.feature[.name]
        fillLocality(from: settlement.feature)
        guard match == .none else { return }
        match = .area
        distance = Metres(settlement.distance)
    }

    /// Fills the parts that are still unknown from a feature's own tags.
    fileprivate mutating func fillLocality(from feature: Feature) {
        if city == nil { city = feature.city }
        if postcode == nil { postcode = feature[.postcode] }
        if state == nil { state = feature[.state] }
        if countryCode == nil { countryCode = feature[.countryCode] }
        if district == nil { district = feature[.district] }
    }
}
