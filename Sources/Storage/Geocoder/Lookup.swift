import Geo

/// The rules that choose between a house, a street, an area and a town. Lengths are in metres.
struct Lookup {
    /// A house this near is meant, even from the middle of another street.
    static let doorReach: Double = 16
    /// Up to here a house is meant unless another street is nearer.
    static let houseReach: Double = 50
    static let streetReach: Double = 800
    /// A house with no street of its own takes one this near.
    static let drivewayReach: Double = 250
    /// From further off, the position is only "near" a street.
    private static let roadsideReach: Double = 100
    /// With a poorer accuracy, houses cannot be told apart; then streets.
    static let houseAccuracy: Double = 25
    private static let streetAccuracy: Double = 1000

    /// The newest first.
    let files: [IndexFile]
    let accuracy: Double
    let query: QueryPoint
    let locality: Locality
    private let motion: Motion?

    init(files: [IndexFile], builtIn: BuiltInPlaces, query: QueryPoint, accuracy: Metres?, motion: Motion?) {
        self.accuracy = accuracy?.value ?? 0
        self.motion = motion
        self.query = query
        self.files = files
        locality = Locality(files: files, query: query, builtIn: builtIn)
    }

    /// Fills a blank address. It is large, so it is built in place.
    func describe(in address: inout Address) {
        var doubt = Doubt()
        var placeAccuracy = accuracy
        var site: QueryPoint?
        if accuracy <= Self.streetAccuracy {
            if let motion, let road = RoadMatch(motion, at: query, accuracy: accuracy, in: files),
                motion.isFasterThanWalking || !isAtDoor(ratherThan: road.best)
            {
                describe(street: road.best, in: &address)
                doubt.runnerUp = road.runnerUp.map { Door(road: $0) }
                // The buildings beside a road are not where its traffic is. A park around it may be.
                placeAccuracy = max(accuracy, Self.houseReach)
            } else {
                site = describeHouseOrStreet(in: &address, doubt: &doubt)
            }
        }
        if address.match == .none { locality.complete(&address, from: nil) }
        address.place = place(accuracy: placeAccuracy)
        // The house next door is not the address of the place.
        if let place = address.place, let site, address.distance != Metres(0), !holds(place, site) {
            doubt.isOnlyNear = true
        }
        if address.country == nil { address.country = address.countryCode.flatMap(Towns.countryName) }
        Wording(countryCode: address.countryCode).apply(to: &address, doubt: doubt)
    }

    /// Someone may stroll about a house, and a receiver that stands in one may seem to.
    private func isAtDoor(ratherThan road: Hit) -> Bool {
        accuracy <= Self.houseAccuracy && files.nearest(.houses, to: query, reach: road.distance) != nil
    }

    /// Returns where the house is, if one was matched.
    private func describeHouseOrStreet(in address: inout Address, doubt: inout Doubt) -> QueryPoint? {
        // A vehicle that is on no named road is not at a door either.
        let isPassing = motion?.isFasterThanWalking ?? false
        let namesHouses = accuracy <= Self.houseAccuracy && !isPassing
        let house = namesHouses ? nearestHouse() : nil
        if let house, house.distance <= Self.doorReach, !isAbroad(house) {
            return describe(house: house, in: &address, doubt: &doubt)
        }
        let street = files.nearest(.streets, to: query, reach: Self.streetReach)
        let line =
            namesHouses ? files.nearest(.interpolations, to: query, reach: house?.distance ?? Self.houseReach) : nil
        if let line, isMeant(line, beside: street), let number = line.feature.number(nearest: query) {
            address.match = .interpolated
            address.houseNumber = number
            describe(door: line, at: query, in: &address, doubt: &doubt)
            return query
        }
        if let house, isMeant(house, beside: street), !isAbroad(house) {
            return describe(house: house, in: &address, doubt: &doubt)
        }
        guard let (meant, reach) = streetAmongHouses(nearest: street) else { return nil }
        describe(street: meant, in: &address)
        doubt.isOnlyNear = isPassing || meant.distance > reach || accuracy > Self.roadsideReach
        if !doubt.isOnlyNear { doubt.runnerUp = runnerUp(toStreet: meant) }
        return nil
    }

    /// Someone among the houses of one street is on that street, though another may run just behind them.
    ///
    /// If that street is not near, the house stands in for it. Beyond `reach` from the hit, one is no longer on it.
    private func streetAmongHouses(nearest street: Hit?) -> (hit: Hit, reach: Double)? {
        let gap = min(street?.distance ?? .infinity, Self.drivewayReach)
        guard let house = files.nearest(.houses, to: query, reach: gap, having: .name), !isAbroad(house) else {
            return street.map { ($0, Self.roadsideReach) }
        }
        let road = house.feature[.name]
        let own = files.nearest(.streets, to: query, reach: Self.drivewayReach) { $0.feature.isNamed(road) }
        return own.map { ($0, Self.roadsideReach) } ?? (house, Self.houseReach)
    }

    /// The nearest house, and of several that hold the point, the smallest.
    private func nearestHouse() -> Hit? {
        var best: Hit?
        var least = Double.infinity
        files.search(.houses, around: query, reach: Self.houseReach) { hit in
            let rank = Self.rank(of: hit)
            if rank < least || (rank == least && best.map { Self.isCloser(hit.feature, than: $0.feature) } == true) {
                best = hit
                least = rank
            }
            return min(least, Self.houseReach)
        }
        // A building that has only a name may hold the node with its number.
        guard let outline = best?.feature, outline.isPolygon, outline.has(.houseName), outline.houseNumber == nil else {
            return best
        }
        return files.nearest(.houses, to: query, reach: Self.houseReach) {
            $0.feature.houseNumber != nil && outline.isOneHouse(with: $0.feature)
        } ?? best
    }

    /// A plot of land yields to the houses on it.
    static func rank(of house: Hit) -> Double {
        house.distance + (house.feature.kind == HouseKind.grounds.rawValue ? doorReach : 0)
    }

    private static func isCloser(_ feature: Feature, than other: Feature) -> Bool {
        let box = feature.box
        let otherBox = other.box
        guard box != otherBox else { return !other.has(.name) && feature.has(.name) }
        return Double(box.width) * Double(box.height) < Double(otherBox.width) * Double(otherBox.height)
    }

    private func isMeant(_ hit: Hit, beside street: Hit?) -> Bool {
        guard let street, street.distance < hit.distance else { return true }
        return hit.feature[.name].map { $0 == street.feature[.name] } ?? false
    }

    func isAbroad(_ hit: Hit) -> Bool { hit.distance > 0 && locality.isAbroad(hit) }

    /// The street of a house or an interpolation line at `site`.
    func road(of feature: Feature, at site: @autoclosure () -> QueryPoint) -> String? {
        feature[.name] ?? feature[.addressPlace]
            ?? files.nearest(.streets, to: site(), reach: Self.drivewayReach)?.feature[.name]
    }

    private func describe(house: Hit, in address: inout Address, doubt: inout Doubt) -> QueryPoint {
        address.match = .house
        address.houseNumber = house.feature.houseNumber
        address.houseName = house.feature[.houseName]
        address.unit = house.feature[.unit]
        let site = QueryPoint(house.feature.box.centre)
        describe(door: house, at: site, in: &address, doubt: &doubt)
        return site
    }

    private func describe(door: Hit, at site: QueryPoint, in address: inout Address, doubt: inout Doubt) {
        address.distance = Metres(door.distance)
        address.road = road(of: door.feature, at: site)
        doubt.runnerUp = runnerUp(to: Door(address), at: door)
        if address.unit != nil, !isSure(ofUnitIn: address, at: door) { address.unit = nil }
        var ofDoor = locality
        ofDoor.query = site
        ofDoor.complete(&address, from: door.feature)
    }

    private func describe(street: Hit, in address: inout Address) {
        address.match = .street
        address.distance = Metres(street.distance)
        address.road = street.feature[.name]
        address.roadRef = street.feature[.ref]
        locality.complete(
            &address, from: street.distance <= Self.houseReach && !isAbroad(street) ? street.feature : nil)
    }
}

extension Feature {
    /// Of an interpolation line: the number at its nearest point, or so many metres further along.
    func number(nearest query: QueryPoint, movedBy step: Double = 0) -> String? {
        let (reached, length) = progress(nearest: query)
        return houseNumber.flatMap(NumberSeries.init(stored:))?.number(at: length > 0 ? (reached + step) / length : 0)
    }
}
