import PinfixAddressIndex

/// A house, and whether the position is on its premises: in it, in a building that belongs to it, or in its garden.
struct Premises {
    /// The cases are in the order of growing doubt.
    enum Presence: Comparable {
        case certain
        /// The position may just as well be at a house that has no number in OpenStreetMap.
        case possible
        /// The position is only near the house.
        case ruledOut
    }

    var house: Hit
    private(set) var presence: Presence = .certain
    /// In metres, to the house or to the nearest building that belongs to it.
    var distance: Double
    /// Whether a building near the position belongs to the house.
    var hasBuilding: Bool = false
    /// A house that is further away, but to which the building around the position belongs.
    var rival: Hit?

    /// Whether the position is in the house, or in a building that belongs to it.
    var isIndoors: Bool { distance <= Lookup.onWall }
    /// Whether the house describes the position even if another street is nearer.
    var isClose: Bool { isIndoors || house.distance <= Lookup.doorReach }

    init(_ house: Hit) {
        self.house = house
        distance = house.distance
    }

    /// Makes the presence no surer than `limit`.
    mutating func doubt(_ limit: Presence) { presence = max(presence, limit) }
}

// Keeps a house's number from being given to the unnumbered house next door. Lengths are in metres.
extension Lookup {
    /// Whether a building with no number of its own belongs to a house.
    private enum Claim { case certain, possible, none }

    /// Distances that differ by less than this are equal, since the index rounds and simplifies outlines. So a door
    /// in a wall that two houses share keeps its number.
    private static let tolerance: Double = 0.4
    /// A position this close to a wall may be inside it, since the index rounds corners by about as much.
    fileprivate static let onWall: Double = 0.1
    /// An address node or an extension this close to a wall may have been meant to touch it.
    static let besideWall: Double = 2
    /// An address node may stand this far in front of its building, as at a garden gate.
    private static let frontGarden: Double = 8
    /// In m². An untyped building this large is more than a double garage.
    private static let largestOutbuilding: Double = 50
    /// In m². A house that is mapped as a node is taken to be this large.
    private static let usualHouse: Double = 80
    /// In m². A building this large is a block or a school, which is often drawn in sections with one address.
    private static let smallestBlock: Double = 1000
    /// Only this many of the nearest buildings are examined, which is enough for those on every side.
    private static let mostBuildings: Int = 6

    /// Judges whether the position is at `nearest`, which is the nearest house.
    func premises(of nearest: Hit) -> Premises {
        var premises = Premises(nearest)
        let others = buildings(around: &premises)
        for (building, claim) in others where building.distance <= reach(beyond: premises.distance) {
            let isInside = building.distance <= min(Self.onWall, premises.distance - Self.tolerance)
            if let owner = owner(of: building) {
                guard isInside else { continue }
                // Address nodes are often drawn a little off, so a house at the door is not ruled out.
                if nearest.distance <= Self.doorReach, !isInNamedPlace(owner, unlike: nearest) {
                    premises.rival = owner
                } else {
                    return self.premises(of: owner, inside: building)
                }
            } else if isInside, claim == .none {
                premises.doubt(.ruledOut)
                return premises
            } else {
                premises.doubt(.possible)
            }
        }
        if !premises.hasBuilding, isInGapOfNumbers(beside: nearest) { premises.doubt(.possible) }
        // Further out than a garden, there may be a house that OpenStreetMap lacks altogether.
        if premises.distance > Self.doorReach { premises.doubt(.possible) }
        if premises.distance > Self.doorReach + accuracy { premises.doubt(.ruledOut) }
        return premises
    }

    private func premises(of owner: Hit, inside building: Hit) -> Premises {
        var premises = Premises(owner)
        premises.distance = building.distance
        premises.doubt(presence(at: owner, by: building.feature))
        return premises
    }

    /// How sure it is that `house` is the address of this part of its building.
    ///
    /// A node that stands outside may be one of several entrances, so it speaks only for the part nearby. A block
    /// nearly always has several.
    private func presence(at house: Hit, by building: Feature) -> Premises.Presence {
        guard !house.feature.isPolygon, house.distance > Self.doorReach + accuracy,
            building.distance(from: QueryPoint(house.feature.box.centre)) > Self.tolerance
        else { return .certain }
        return building.squareMetres < Self.smallestBlock ? .possible : .ruledOut
    }

    /// Whether `house` is in the named place around the position, and `other` is not.
    private func isInNamedPlace(_ house: Hit, unlike other: Hit) -> Bool {
        guard let place = namedPlace(accuracy: accuracy) else { return false }
        func isInside(_ hit: Hit) -> Bool { isInPlace(QueryPoint(hit.feature.box.centre), named: place) }
        return isInside(house) && !isInside(other)
    }

    /// A building casts doubt if the accuracy cannot show that it is further away than a house at `distance`.
    private func reach(beyond distance: Double) -> Double { distance + accuracy - Self.tolerance }

    /// Returns the buildings that may be other houses, the nearest first. The house's own ones extend `premises`.
    private func buildings(around premises: inout Premises) -> [(building: Hit, claim: Claim)] {
        let house = premises.house.feature
        let reach = reach(beyond: min(premises.distance, Self.doorReach + accuracy))
        guard reach >= 0 else { return [] }
        var others: [(building: Hit, claim: Claim)] = []
        for building in files.nearest(Self.mostBuildings, of: .buildings, to: query, reach: reach) {
            let claim = claim(of: house, to: building.feature)
            if claim == .certain {
                premises.distance = min(premises.distance, building.distance)
                if !premises.hasBuilding { premises.doubt(presence(at: premises.house, by: building.feature)) }
                premises.hasBuilding = true
            } else if !Self.isOutbuilding(building.feature, beside: house) {
                others.append((building, claim))
            }
        }
        return others
    }

    /// Returns the nearest house to which `building` belongs.
    private func owner(of building: Hit) -> Hit? {
        var furthestCorner = 0.0
        building.feature.forEachSegment { corner, _ in
            let offset = query.offset(of: corner)
            furthestCorner = max(furthestCorner, dotProduct(offset, offset).squareRoot())
        }
        return files.nearest(.houses, to: query, reach: min(furthestCorner + Self.frontGarden, Self.drivewayReach)) {
            claim(of: $0.feature, to: building.feature) == .certain
        }
    }

    private func claim(of house: Feature, to building: Feature) -> Claim {
        house.isPolygon ? Self.claim(ofOutline: house, to: building) : claim(ofNode: house.box.centre, to: building)
    }

    /// A numbered plot owns the buildings on it, and a numbered part of a building owns the rest.
    private static func claim(ofOutline house: Feature, to building: Feature) -> Claim {
        // Most houses are ruled out by their rough boxes, before any corner is read.
        guard house.mayLie(within: besideWall, of: building) else { return .none }
        let houseArea = house.squareMetres
        let buildingArea = building.squareMetres
        let (smaller, larger) = buildingArea < houseArea ? (building, house) : (house, building)
        if larger.contains(smaller.box.centre) { return .certain }
        // A building against the wall may have been drawn apart: an extension if it is much smaller, or a block's wing.
        let mayBePart = buildingArea < houseArea / 4 || houseArea >= smallestBlock
        guard building.kind == BuildingKind.untyped.rawValue, mayBePart else { return .none }
        var touches = false
        building.forEachSegment { corner, _ in
            if house.distance(from: QueryPoint(corner)) <= besideWall { touches = true }
        }
        return touches ? .possible : .none
    }

    /// An address node owns the building that it is in or on. One in the open owns the nearest building.
    private func claim(ofNode point: GridPoint, to building: Feature) -> Claim {
        let node = QueryPoint(point)
        let distance = building.distance(from: node)
        guard distance <= Self.frontGarden else { return .none }
        guard distance > Self.tolerance else { return .certain }
        let clearlyNearer = distance - Self.tolerance
        let other =
            files.nearest(.buildings, to: node, reach: clearlyNearer)
            ?? files.nearest(.houses, to: node, reach: clearlyNearer) { $0.feature.isBuilding }
        guard other != nil else { return .certain }
        return distance <= Self.besideWall ? .possible : .none
    }

    /// Whether `building` is a garage or a shed by its size. Where houses are small, it must be smaller still.
    private static func isOutbuilding(_ building: Feature, beside house: Feature) -> Bool {
        guard building.kind == BuildingKind.untyped.rawValue else { return false }
        let houseArea = house.isPolygon ? house.squareMetres : usualHouse
        return building.squareMetres < min(largestOutbuilding, houseArea / 2)
    }
}

extension Feature {
    /// For a house: whether it is an outline, and not that of a plot of land.
    fileprivate var isBuilding: Bool { isPolygon && kind == HouseKind.house.rawValue }
}
