import Geo

/// Fills what no index knows from the built-in borders and towns.
struct BuiltInPlaces {
    /// From further off, a town says nothing of a position on land.
    private static let landReach: Metres = Metres(1_000_000)
    /// 200 nautical miles, where every country's economic zone has ended.
    private static let seaReach: Metres = Metres(370_400)
    /// How much further than the nearest town another is sought, if the nearest is abroad.
    private static let detour: Metres = Metres(50_000)
    private static let stateLineError: Metres = Metres(700)

    let point: Coordinate
    let borders: Borders

    /// An address that has matched nothing yet becomes a `town`, or an `area` in a country with no town in reach.
    ///
    /// `isAbroad` tells whether an index has a border before a town. That is exact, so it overrules the built-in one.
    func complete(_ address: inout Address, drawnIn drawn: Borders.Territory, isAbroad: (Town) -> Bool) {
        let lacksState = address.state == nil && States.areKnown(in: address.countryCode)
        guard address.city == nil || address.countryCode == nil || lacksState else { return }
        let territory = address.countryCode.map(Borders.Territory.country) ?? drawn
        var town = nearestTown(in: territory)
        if address.countryCode == nil, let first = town, isAbroad(first) {
            town = nearestTown(otherThan: first, isAbroad: isAbroad) ?? first
        }
        if case .country(let code) = territory {
            address.countryCode = town?.countryCode ?? code
        } else if territory == .sea || address.match != .none {
            address.countryCode = town?.countryCode
        }
        if let country = address.countryCode, States.areKnown(in: country) {
            let state = territory == .sea ? town?.stateCode : stateCode(in: country, beside: town)
            if address.state == nil { address.state = state.map { States.name(of: $0, in: country) } }
            if let state, state != town?.stateCode {
                town = Towns.nearest(to: point, within: Self.landReach, region: country + state)
            }
        }
        if address.match == .none {
            describe(&address, by: town)
        } else if address.city == nil {
            address.city = town.map { Towns.municipality(at: point, nearest: $0).name }
        }
    }

    private func describe(_ address: inout Address, by nearest: Town?) {
        guard let nearest else {
            if address.countryCode != nil {
                address.match = .area
                address.distance = Metres(0)
            }
            return
        }
        let town = Towns.municipality(at: point, nearest: nearest, limit: Town.builtUp)
        address.match = .town
        address.distance = town.distance
        address.city = town.name
        // The town's name is in English, so its country's should be.
        address.country = address.countryCode.flatMap(Towns.countryName)
        address.text = town.whereabouts(of: point, country: address.country)
    }

    private func nearestTown(in territory: Borders.Territory) -> Town? {
        switch territory {
        case .country(let code): Towns.nearest(to: point, within: Self.landReach, region: code)
        case .disputed: Towns.nearest(to: point, within: Self.landReach)
        case .sea: Towns.nearest(to: point, within: Self.seaReach)
        }
    }

    private func nearestTown(otherThan first: Town, isAbroad: (Town) -> Bool) -> Town? {
        var abroad = [first.countryCode]
        let reach = first.distance + Self.detour
        while let town = Towns.nearest(to: point, within: reach, accepts: { !abroad.contains($0) }) {
            guard isAbroad(town) else { return town }
            abroad.append(town.countryCode)
        }
        return nil
    }

    /// State lines are coarse. Where they put a town close by in the wrong state, the town knows better.
    private func stateCode(in country: String, beside town: Town?) -> String? {
        guard let drawn = borders.state(at: point, in: country) else { return town?.stateCode }
        guard let town else { return drawn }
        let isByLine = borders.mayBeNearStateLine(point)
        // A line that follows a river may cut the waterfront off a city.
        if isByLine, let city = city(outweighing: town), city.stateCode != drawn {
            let beyondLine = point.moved(by: Self.stateLineError, towards: point.bearing(to: city.coordinate))
            if borders.state(at: beyondLine, in: country) == city.stateCode { return city.stateCode }
        }
        guard let own = town.stateCode, own != drawn, town.distance < town.nearReach,
            borders.state(at: town.coordinate, in: country) == drawn
        else { return drawn }
        return city(outweighing: town)?.stateCode == drawn ? drawn : own
    }

    /// A city close by, of any state, that the point is far more likely to be in than in `town`.
    private func city(outweighing town: Town) -> Town? {
        Towns.nearest(to: point, size: .city, within: Metres(5000), region: town.countryCode)
            .flatMap { 2 * $0.remoteness < town.remoteness ? $0 : nil }
    }
}

extension Town {
    private static let compassPoints: [String] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]

    /// Where `point` is, seen from here: "near Springfield, IL, United States" or "14 km SW of Kinsale, Ireland".
    fileprivate func whereabouts(of point: Coordinate, country: String?) -> String {
        var text = "near " + name
        if distance > nearReach {
            let eighths = (coordinate.bearing(to: point).value / 45).rounded()
            let direction = Self.compassPoints[(Int(exactly: eighths) ?? 0) & 7]
            text = "\(Int(exactly: (distance.value / 1000).rounded()) ?? 0) km \(direction) of \(name)"
        }
        guard let country else { return text }
        if let stateCode { text += ", " + stateCode }
        return text + ", " + country
    }
}
