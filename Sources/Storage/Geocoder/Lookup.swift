import Geo
import PinfixAddressIndex
import PinfixMotion

/// One lookup, with the rules that choose between a house, a street, an area and a town. Lengths are in metres.
///
/// docs/addresses.md lists the rules under "What is matched".
struct Lookup {
    /// A house this near is matched even if another street is nearer. It is about the distance from a door to the
    /// middle of the road, or to the end of a garden. Further out, the position is only near the house.
    static let doorReach: Double = 16
    /// A house up to this distance describes the position, unless another street is nearer.
    static let houseReach: Double = 50
    /// A street further away than this no longer describes the position.
    private static let streetReach: Double = 800
    /// A house's street is sought within this distance, which allows for a long drive.
    static let drivewayReach: Double = 250
    /// Further than this from its street, or with a worse accuracy than this, a position is only "near" the street.
    private static let roadsideReach: Double = 100
    /// With a worse accuracy than this, houses cannot be told apart, so none is named.
    private static let houseAccuracy: Double = 25
    /// With a worse accuracy than this, no street is named either.
    private static let streetAccuracy: Double = 1000

    /// The indexes, the newest first.
    let files: [IndexFile]
    /// It is 0 for an exact position.
    let accuracy: Double
    let query: QueryPoint
    private let locality: Locality
    private let travel: Travel?

    init(files: [IndexFile], builtIn: BuiltInPlaces, query: QueryPoint, accuracy: Metres?, travel: Travel?) {
        self.accuracy = accuracy?.value ?? 0
        self.travel = travel
        self.query = query
        self.files = files
        locality = Locality(files: files, query: query, builtIn: builtIn)
    }

    /// Fills in `address`, which must be blank. An address is large, so it is built in place and not returned.
    func describe(in address: inout Address) {
        var doubt = Doubt()
        var placeAccuracy = accuracy
        var house: QueryPoint?
        if accuracy <= Self.streetAccuracy {
            if let road = travelledRoad() {
                describe(street: road.best, in: &address)
                doubt.runnerUp = road.runnerUp.map { Door(road: $0) }
                doubt.isOnlyNear = road.isOnlyNear
                // Traffic is not in the buildings beside the road, but it may be in a park around the road. Treating
                // the fix as a poor one lets only large places be named.
                placeAccuracy = max(accuracy, Self.houseReach)
            } else {
                house = describeHouseOrStreet(in: &address, doubt: &doubt)
            }
        }
        if address.match == .none {
            locality.complete(&address, from: nil)
            let isOutsideVillage = (address.distance?.value ?? 0) > Locality.villageReach
            doubt.isOnlyNear = address.match == .area && isOutsideVillage
        }
        address.place = namedPlace(accuracy: placeAccuracy)
        // A house outside the named place is not the place's address, so write "Chapel, near Main 1".
        if let place = address.place, let house, address.distance != Metres(0), !isInPlace(house, named: place) {
            doubt.isOnlyNear = true
        }
        if address.country == nil { address.country = address.countryCode.flatMap(Towns.countryName) }
        let isBesideHouse = house != nil && doubt.isOnlyNear
        if isBesideHouse { doubt = Doubt(isOnlyNear: true) }
        Wording(countryCode: address.countryCode).apply(to: &address, doubt: doubt)
        if isBesideHouse { address.removeHouseParts() }
    }

    /// Returns the road that the fix is moving along, or nil if it should be matched as a standing fix.
    private func travelledRoad() -> RoadMatch? {
        guard let travel, let road = RoadMatch(travel, at: query, accuracy: accuracy, in: files) else { return nil }
        if travel.isFasterThanWalking || accuracy > Self.houseAccuracy { return road }
        // At walking pace, a house that is nearer than the road wins. Someone may be strolling around it, and a
        // receiver that stands indoors can seem to move.
        let nearerHouse = files.nearest(.houses, to: query, reach: road.best.distance)
        return nearerHouse == nil ? road : nil
    }

    /// Matches a house, an interpolated number or a street. Returns where the house or the number is, if one matched.
    /// For a position inside a house, that is the position itself.
    private func describeHouseOrStreet(in address: inout Address, doubt: inout Doubt) -> QueryPoint? {
        // A fast fix that fits no named road is on an unnamed one, and so it is not at a house.
        let isPassing = travel?.isFasterThanWalking ?? false
        let mayNameHouse = accuracy <= Self.houseAccuracy && !isPassing
        let premises = mayNameHouse ? nearestHouse().map(premises(of:)) : nil
        if let premises, premises.presence != .ruledOut, premises.isClose, !isAbroad(premises.house) {
            return describe(premises, in: &address, doubt: &doubt)
        }
        let house = premises?.house

        let street = files.nearest(.streets, to: query, reach: Self.streetReach)
        if mayNameHouse,
            let line = files.nearest(.interpolations, to: query, reach: house?.distance ?? Self.houseReach),
            isPreferred(line, to: street), let number = line.feature.number(nearest: query),
            // The house at the end of a line has been judged already, and the line must not overrule that.
            number != house?.feature.houseNumber
        {
            address.match = .interpolated
            address.houseNumber = number
            describe(door: line, at: query, in: &address, doubt: &doubt)
            // Further out than a garden, the position may be at a house of another row.
            doubt.mayBeNextDoor = line.distance > Self.doorReach
            return query
        }
        if let premises, premises.isClose || isPreferred(premises.house, to: street), !isAbroad(premises.house) {
            return describe(premises, in: &address, doubt: &doubt)
        }

        guard let (chosen, reach) = chooseStreet(nearest: street) else { return nil }
        describe(street: chosen, in: &address)
        // A moving fix comes here only if it is on no named road.
        doubt.isOnlyNear = travel != nil || chosen.distance > reach || accuracy > Self.roadsideReach
        if !doubt.isOnlyNear { doubt.runnerUp = runnerUp(toStreet: chosen) }
        return nil
    }

    /// Chooses the street to name. Beyond the returned `reach` from the hit, the position is only "near" the street.
    ///
    /// If a house is nearer than any street, its own street is chosen, even if another one runs just behind it.
    /// If the house's street is not mapped nearby, the hit is the house itself, whose label has the street's name.
    private func chooseStreet(nearest street: Hit?) -> (hit: Hit, reach: Double)? {
        let reach = min(street?.distance ?? .infinity, Self.drivewayReach)
        guard let house = files.nearest(.houses, to: query, reach: reach, having: .name), !isAbroad(house) else {
            return street.map { ($0, Self.roadsideReach) }
        }
        let road = house.feature[.name]
        let ownStreet = files.nearest(.streets, to: query, reach: Self.drivewayReach) { $0.feature.isNamed(road) }
        guard let ownStreet else { return (house, Self.houseReach) }
        return (ownStreet, Self.roadsideReach)
    }

    /// Returns the nearest house. If several outlines contain the position, it returns the smallest.
    private func nearestHouse() -> Hit? {
        // Most positions have a house close by, and a narrow search costs far less than a wide one.
        var best = bestHouse(within: Self.doorReach)
        if best.map(Self.rank) ?? .infinity > Self.doorReach { best = bestHouse(within: Self.houseReach) }
        // A building's outline may have only a name, while a node inside it has the number. Prefer that node.
        guard let outline = best?.feature, outline.isPolygon, outline.has(.houseName), outline.houseNumber == nil else {
            return best
        }
        let numbered = files.nearest(.houses, to: query, reach: Self.houseReach) {
            $0.feature.houseNumber != nil && outline.isOneHouse(with: $0.feature)
        }
        return numbered ?? best
    }

    private func bestHouse(within reach: Double) -> Hit? {
        var best: Hit?
        var leastRank = Double.infinity
        files.search(.houses, around: query, reach: reach) { hit in
            let rank = Self.rank(of: hit)
            if rank < leastRank {
                best = hit
                leastRank = rank
            } else if rank == leastRank, let other = best?.feature, Self.winsTie(hit.feature, against: other) {
                best = hit
            }
            return min(leastRank, reach)
        }
        return best
    }

    /// The distance by which houses are compared. A plot of land counts as further away, so that a house on it wins.
    static func rank(of house: Hit) -> Double {
        let isGrounds = house.feature.kind == HouseKind.grounds.rawValue
        return isGrounds ? house.distance + doorReach : house.distance
    }

    /// Of two houses at the same distance, the smaller wins. If their boxes are the same, one that has a street wins.
    private static func winsTie(_ house: Feature, against other: Feature) -> Bool {
        let box = house.box
        let otherBox = other.box
        guard box != otherBox else { return house.has(.name) && !other.has(.name) }
        return Double(box.width) * Double(box.height) < Double(otherBox.width) * Double(otherBox.height)
    }

    /// Whether a house or an interpolation line is matched in place of the nearest street. It is, unless that street
    /// is nearer and is not its own street.
    private func isPreferred(_ door: Hit, to street: Hit?) -> Bool {
        guard let street, street.distance < door.distance else { return true }
        guard let ownStreet = door.feature[.name] else { return false }
        return ownStreet == street.feature[.name]
    }

    /// Whether a national border runs between the position and `hit`.
    func isAbroad(_ hit: Hit) -> Bool { hit.distance > 0 && locality.isAbroad(hit) }

    /// Returns the street of a house or an interpolation line: the one in its tags, or else the nearest one to `site`.
    func road(of feature: Feature, at site: @autoclosure () -> QueryPoint) -> String? {
        if let tagged = feature[.name] ?? feature[.addressPlace] { return tagged }
        guard let nearest = files.nearest(.streets, to: site(), reach: Self.drivewayReach)?.feature[.name] else {
            return nil
        }
        // Houses are not numbered along a road that has only a number itself.
        return RoadNumber.isBare(nearest) || nearest.utf8.contains(UInt8(ascii: ";")) ? nil : nearest
    }

    /// Returns the position if it is inside the house, and else the centre of the house.
    private func describe(_ premises: Premises, in address: inout Address, doubt: inout Doubt) -> QueryPoint {
        let house = premises.house
        address.match = .house
        address.houseNumber = house.feature.houseNumber
        address.houseName = house.feature[.houseName]
        address.unit = house.feature[.unit]
        let site = QueryPoint(house.feature.box.centre)
        describe(door: house, at: site, in: &address, doubt: &doubt)
        if let rival = premises.rival, isOtherAddress(Door(rival.feature), than: address) {
            doubt.runnerUp = door(of: rival.feature)
        }
        doubt.mayBeNextDoor = premises.presence == .possible
        doubt.isOnlyNear = premises.presence == .ruledOut
        return premises.isIndoors ? query : site
    }

    /// Fills in the parts that a house and an interpolated number have in common.
    private func describe(door: Hit, at site: QueryPoint, in address: inout Address, doubt: inout Doubt) {
        address.distance = Metres(door.distance)
        address.road = road(of: door.feature, at: site)
        if address.unit != nil, !isSure(ofUnitIn: address, at: door) { address.unit = nil }
        // The city and the postcode are those of the house. The position may lie across a boundary from it.
        var aroundDoor = locality
        aroundDoor.query = site
        aroundDoor.complete(&address, from: door.feature)
        // This comes last, because the country decides whether "1-3" is a range of numbers.
        doubt.runnerUp = runnerUp(to: address, at: door)
    }

    private func describe(street: Hit, in address: inout Address) {
        address.match = .street
        address.distance = Metres(street.distance)
        address.road = street.feature[.name]
        address.roadRef = street.feature[.ref]
        // The street's own tags, such as its postcode, apply only close to it.
        let tagsApply = street.distance <= Self.houseReach && !isAbroad(street)
        locality.complete(&address, from: tagsApply ? street.feature : nil)
    }
}

extension Address {
    /// Leaves only the text to name a house that the position is merely near: "near 14 Harrowby Lane".
    ///
    /// A program would take a `houseNumber`, or a number in `line1`, for the position's own.
    fileprivate mutating func removeHouseParts() {
        match = road == nil ? .area : .street
        houseNumber = nil
        houseName = nil
        unit = nil
        line1 = road.map(RoadNumber.spelledOut)
    }
}
