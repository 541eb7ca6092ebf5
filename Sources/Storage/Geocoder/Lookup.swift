/// The rules that choose between a house, a street, an area and a town. Lengths are in metres.
struct Lookup {
    /// A house this near is meant, even from the middle of another street.
    private static let doorReach: Double = 16
    /// Up to here a house is meant unless another street is nearer.
    private static let houseReach: Double = 50
    private static let streetReach: Double = 800
    /// A house with no street of its own takes one this near.
    private static let drivewayReach: Double = 250
    /// With a poorer accuracy, houses cannot be told apart; then streets.
    private static let houseAccuracy: Double = 25
    private static let streetAccuracy: Double = 1000

    private let files: [IndexFile]
    private let accuracy: Double
    private let query: QueryPoint
    private let locality: Locality

    init(files: [IndexFile], point: Coordinate, accuracy: Metres?) {
        self.files = files
        self.accuracy = accuracy?.value ?? 0
        query = QueryPoint(GridPoint(point))
        locality = Locality(files: files, query: query, point: point)
    }

    func address() -> Address {
        var address = (accuracy <= Self.streetAccuracy ? houseOrStreet() : nil) ?? Address(match: .none)
        if address.match == .none { locality.complete(&address) }
        if address.country == nil { address.country = address.countryCode.flatMap(Towns.countryName) }
        Wording(countryCode: address.countryCode).apply(to: &address)
        return address
    }

    private func houseOrStreet() -> Address? {
        let tellsHousesApart = accuracy <= Self.houseAccuracy
        let house = nearestHouse()
        if tellsHousesApart, let house, house.distance <= Self.doorReach, !isAbroad(house) {
            return address(ofHouse: house)
        }
        let street = files.nearest(.streets, to: query, reach: Self.streetReach)
        let line = files.nearest(.interpolations, to: query, reach: house?.distance ?? Self.houseReach)
        if tellsHousesApart {
            if let line, isMeant(line, beside: street), let address = address(onLine: line) { return address }
            if let house, isMeant(house, beside: street), !isAbroad(house) { return address(ofHouse: house) }
        }
        // Someone among the houses of one street is on that street, though another may run just behind them.
        let reach = min(street?.distance ?? .infinity, Self.drivewayReach)
        let neighbour = files.nearest(.houses, to: query, reach: reach) { $0[.name] != nil }
        guard let neighbour, let road = neighbour.feature[.name], !isAbroad(neighbour) else {
            return street.map(address(ofStreet:))
        }
        let own = files.nearest(.streets, to: query, reach: Self.drivewayReach) { $0[.name] == road }
        return address(ofStreet: own ?? neighbour)
    }

    /// The nearest house, and of several that hold the point, the smallest.
    private func nearestHouse() -> Hit? {
        var best: Hit?
        var least = Double.infinity
        files.search(.houses, around: query, reach: Self.houseReach) { hit in
            let rank = hit.distance + (hit.feature.kind == HouseKind.grounds.rawValue ? Self.doorReach : 0)
            if rank < least || (rank == least && best.map { Self.isCloser(hit.feature, than: $0.feature) } == true) {
                best = hit
                least = rank
            }
            return min(least, Self.houseReach)
        }
        return best
    }

    private static func isCloser(_ feature: Feature, than other: Feature) -> Bool {
        let box = feature.box
        let otherBox = other.box
        guard box != otherBox else { return other[.name] == nil && feature[.name] != nil }
        return Double(box.width) * Double(box.height) < Double(otherBox.width) * Double(otherBox.height)
    }

    private func isMeant(_ hit: Hit, beside street: Hit?) -> Bool {
        guard let street, street.distance < hit.distance else { return true }
        return hit.feature[.name].map { $0 == street.feature[.name] } ?? false
    }

    private func isAbroad(_ hit: Hit) -> Bool { hit.distance > 0 && locality.isAbroad(hit) }

    private func address(ofHouse house: Hit) -> Address {
        address(.house, of: house, number: house.feature.houseNumber, at: QueryPoint(house.feature.box.centre))
    }

    private func address(onLine line: Hit) -> Address? {
        guard let numbers = line.feature.houseNumber.flatMap(NumberSeries.init(stored:)) else { return nil }
        return address(
            .interpolated, of: line, number: numbers.number(at: line.feature.share(nearest: query)), at: query)
    }

    private func address(_ match: Address.Match, of hit: Hit, number: String?, at site: QueryPoint) -> Address {
        var address = Address(match: match)
        address.distance = Metres(hit.distance)
        address.houseNumber = number
        address.road =
            hit.feature[.name] ?? hit.feature[.place]
            ?? files.nearest(.streets, to: site, reach: Self.drivewayReach)?.feature[.name]
        address.fillLocality(from: hit.feature)
        Locality(files: files, query: site, point: locality.point).complete(&address)
        return address
    }

    private func address(ofStreet street: Hit) -> Address {
        var address = Address(match: .street)
        address.distance = Metres(street.distance)
        address.road = street.feature[.name]
        if street.distance <= Self.houseReach, !isAbroad(street) { address.fillLocality(from: street.feature) }
        locality.complete(&address)
        return address
    }
}
