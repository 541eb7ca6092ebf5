import Geo

/// Fills in the city, state and country that no index knows, from the built-in borders and towns.
struct BuiltInPlaces {
    /// A town that is further away than this says nothing about a position on land.
    private static let landReach: Metres = Metres(1_000_000)
    /// The same limit at sea. It is 200 nautical miles, where every country's economic zone has ended.
    private static let seaReach: Metres = Metres(370_400)
    /// If the nearest town is across a border, another one is sought up to this much further away.
    private static let detour: Metres = Metres(50_000)
    /// The built-in state lines are often out by about this much.
    private static let stateLineError: Metres = Metres(700)
    /// A town that is further away than this says nothing about the state of an island.
    private static let islandReach: Metres = Metres(100_000)
    /// Only a city whose centre is this near can overrule a state line or a nearer town.
    private static let overrulingCityReach: Metres = Metres(5000)

    let point: Coordinate
    let borders: Borders

    /// Fills the gaps in `address`. If nothing has been matched yet, the match becomes `town`, or `area` in a country
    /// that has no town within reach.
    ///
    /// `drawn` is the territory by the built-in borders. `isAbroad` says whether an index has a national border between
    /// the position and a town. An index's borders are exact, so they overrule the built-in ones.
    func complete(_ address: inout Address, drawnIn drawn: Borders.Territory, isAbroad: (Town) -> Bool) {
        let lacksState = address.state == nil && States.areKnown(in: address.countryCode)
        guard address.city == nil || address.countryCode == nil || lacksState else { return }

        let territory = address.countryCode.map(Borders.Territory.country) ?? drawn
        var town = nearestTown(in: territory)
        if address.countryCode == nil, let nearest = town, isAbroad(nearest) {
            town = nearestTown(otherThan: nearest, isAbroad: isAbroad) ?? nearest
        }

        switch territory {
        case .country(let code): address.countryCode = town?.countryCode ?? code
        case .sea: address.countryCode = town?.countryCode
        // On disputed land, a town alone is named with no country. A house or a street takes the town's country.
        case .disputed: if address.match != .none { address.countryCode = town?.countryCode }
        }

        if territory != .sea, let country = address.countryCode, States.areKnown(in: country),
            let state = stateCode(in: country, nearestTown: town)
        {
            if address.state == nil { address.state = States.name(of: state, in: country) }
            // The town that is named must lie in the state that is named.
            if state != town?.stateCode {
                town = Towns.nearest(to: point, within: Self.landReach, region: country + state)
            }
        }

        if address.match == .none {
            describe(&address, by: town)
        } else if address.city == nil, let town {
            address.city = Towns.municipality(nearest: town).name
        }
    }

    /// Describes a position for which no index has anything.
    private func describe(_ address: inout Address, by nearest: Town?) {
        guard let nearest else {
            if address.countryCode != nil {
                address.match = .area
                address.distance = Metres(0)
            }
            return
        }
        let town = Towns.municipality(nearest: nearest, limit: Town.builtUpRemoteness)
        address.match = .town
        address.distance = town.distance
        address.city = town.name
        // The built-in town names are in English, so use the country's English name even if an index has another.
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

    /// Returns the nearest town that is not across a border, given that `first` is. It rules out whole countries.
    private func nearestTown(otherThan first: Town, isAbroad: (Town) -> Bool) -> Town? {
        var foreignCountries = [first.countryCode]
        let reach = first.distance + Self.detour
        while let town = Towns.nearest(to: point, within: reach, excluding: foreignCountries) {
            guard isAbroad(town) else { return town }
            foreignCountries.append(town.countryCode)
        }
        return nil
    }

    /// Returns the position's state, if it is known. The state lines are coarse, so towns nearby can overrule them.
    private func stateCode(in country: String, nearestTown town: Town?) -> String? {
        guard let drawn = borders.state(at: point, in: country) else { return town.flatMap(undisputedState) }
        guard let town else { return drawn }

        // A line along a river may cut off a city's waterfront. If a short step towards the city crosses into the
        // city's state, the position is taken to be in that state.
        if borders.mayBeNearStateLine(point), let city = city(outweighing: town), city.stateCode != drawn {
            let nearerCity = point.moved(by: Self.stateLineError, towards: point.bearing(to: city.coordinate))
            if borders.state(at: nearerCity, in: country) == city.stateCode { return city.stateCode }
        }

        // If the lines put the centre of a town close by in the wrong state, they are wrong here. Take the town's own
        // state, unless a city of the drawn state is the likelier place.
        guard let townState = town.stateCode, townState != drawn, town.distance < town.nearReach,
            borders.state(at: town.coordinate, in: country) == drawn
        else { return drawn }
        return city(outweighing: town)?.stateCode == drawn ? drawn : townState
    }

    /// The state lines leave out open water and some islands. There, the nearest town gives the state only if it is
    /// close by, or if no other state has a town at a similar distance.
    private func undisputedState(of town: Town) -> String? {
        guard let state = town.stateCode, town.distance < Self.islandReach else { return nil }
        if town.distance < town.nearReach { return state }
        let rival = Towns.nearest(
            to: point, within: town.distance * 2, region: town.countryCode, excluding: [town.countryCode + state])
        return rival == nil ? state : nil
    }

    /// Returns the nearest city, of any state, if the position is less than half as remote from it as from `town`.
    private func city(outweighing town: Town) -> Town? {
        let city = Towns.nearest(to: point, size: .city, within: Self.overrulingCityReach, region: town.countryCode)
        guard let city, 2 * city.remoteness < town.remoteness else { return nil }
        return city
    }
}

extension Town {
    /// Says where `point` is from this town: "near Springfield, IL, United States" or "14 km SW of Kinsale, Ireland".
    fileprivate func whereabouts(of point: Coordinate, country: String?) -> String {
        var text = "near " + name
        if distance > nearReach {
            let direction = coordinate.bearing(to: point).compassPoint
            let kilometres = Int((distance.value / 1000).rounded())
            text = "\(kilometres) km \(direction) of \(name)"
        }
        guard let country else { return text }
        if let stateCode { text += ", " + stateCode }
        // A city that is its own country, such as Singapore, is written once.
        return country == name ? text : text + ", " + country
    }
}
