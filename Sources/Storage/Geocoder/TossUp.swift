import Geo
import PinfixAddressIndex

/// The ways in which an address is uncertain. The address's text shows them.
struct Doubt {
    /// Another house or street that the position's accuracy cannot rule out.
    var runnerUp: Door?
    /// The position is not at the street or the house. That is only the nearest one.
    var isOnlyNear: Bool = false
    /// The position may be at the house, or at one nearby that has no number in OpenStreetMap.
    var mayBeNextDoor: Bool = false
}

/// The parts of a street line: the house's number, the house's name, and the street.
struct Door {
    var number: String?
    var name: String?
    var road: String?

    /// Whether both stand for the same address.
    ///
    /// An address is often mapped twice, as an outline and as its entrance, with different spellings or fewer tags.
    func isSame(as other: Door) -> Bool {
        let isSameHouse =
            switch (number, other.number) {
            case (let own?, let others?): HouseNumber.areSame(own, others)
            case (nil, nil): Name.areSame(name, other.name)
            // If only one of them has a number, only a name can show that they are the same house.
            case (.some, nil), (nil, .some): name != nil && Name.areSame(name, other.name)
            }
        return isSameHouse && mayShareRoad(with: other)
    }

    /// Whether the number of one is a range or a list that holds the other's, as a building's holds its entrance's.
    func overlaps(_ other: Door, in country: String?) -> Bool {
        guard let own = number.map(HouseNumber.init), let others = other.number.map(HouseNumber.init) else {
            return false
        }
        let isIncluded = own.includes(others, in: country) || others.includes(own, in: country)
        return isIncluded && mayShareRoad(with: other)
    }

    /// The order in which a toss-up is written, so that it reads the same whichever is nearer: by street, then number.
    func precedes(_ other: Door) -> Bool {
        if !Name.areSame(road, other.road) { return road ?? "" < other.road ?? "" }
        let values = number.map { HouseNumber($0).values } ?? []
        let otherValues = other.number.map { HouseNumber($0).values } ?? []
        if values != otherValues { return values.lexicographicallyPrecedes(otherValues) }
        return (number ?? "", name ?? "") < (other.number ?? "", other.name ?? "")
    }

    private func mayShareRoad(with other: Door) -> Bool {
        road == nil || other.road == nil || Name.areSame(road, other.road)
    }
}

extension Door {
    init(_ address: Address) { self.init(number: address.houseNumber, name: address.houseName, road: address.road) }

    init(_ house: Feature) {
        self.init(number: house.houseNumber, name: house[.houseName], road: house[.name] ?? house[.addressPlace])
    }
}

// Finds the runner-up that the position's accuracy cannot rule out. Lengths are in metres.
extension Lookup {
    /// A runner-up is ruled out only if it is this much further away than the winner.
    ///
    /// Beyond 10 m the margin grows faster, because a poor fix reaches more houses, and any of them may be the true
    /// one. The factors were chosen on real extracts with simulated noise. docs/performance.md has the results.
    private var margin: Double { 1.25 * accuracy + 0.5 * max(accuracy - 10, 0) }

    /// Returns the nearest other address within the margin. `address` is that of `winner`.
    func runnerUp(to address: Address, at winner: Hit) -> Door? {
        guard margin > 0 else { return nil }
        let reach = Self.rank(of: winner) + margin
        let house = files.nearest(.houses, to: query, reach: reach) { hit in
            guard Self.rank(of: hit) < reach, isOtherAddress(Door(hit.feature), than: address) else { return false }
            return !isAbroad(hit) && !hit.feature.isOneHouse(with: winner.feature)
        }
        // If an interpolation line is nearer than that house, one of the line's numbers is the runner-up.
        let lineReach = min(house?.distance ?? reach, reach)
        if let estimate = runnerUp(onLineWithin: lineReach, to: address) { return estimate }
        return house.map { door(of: $0.feature) }
    }

    /// Returns the street line of a house, with the nearest street if its tags name none.
    func door(of house: Feature) -> Door {
        var door = Door(house)
        door.road = road(of: house, at: QueryPoint(house.box.centre))
        return door
    }

    /// Whether naming `other` beside `address` would tell the reader anything.
    func isOtherAddress(_ other: Door, than address: Address) -> Bool {
        let door = Door(address)
        return !other.isSame(as: door) && !other.overlaps(door, in: address.countryCode)
    }

    /// Returns the nearest street of another name within the margin.
    func runnerUp(toStreet winner: Hit) -> Door? {
        guard margin > 0 else { return nil }
        let road = winner.feature[.name]
        let other = files.nearest(.streets, to: query, reach: winner.distance + margin) { hit in
            abs(hit.distance - winner.distance) < margin && !Name.areSame(hit.feature[.name], road)
        }
        return other.map { Door(road: $0.feature[.name]) }
    }

    /// Whether no other flat or shop of the same house lies within the margin.
    func isSure(ofUnitIn address: Address, at winner: Hit) -> Bool {
        let otherUnit = files.nearest(.houses, to: query, reach: winner.distance + margin, having: .unit) { hit in
            hit.feature[.unit] != address.unit && Door(hit.feature).isSame(as: Door(address))
        }
        return otherUnit == nil
    }

    /// Returns a number other than that of `address` that the nearest interpolation line gives within the margin.
    private func runnerUp(onLineWithin reach: Double, to address: Address) -> Door? {
        var best: Door?
        _ = files.nearest(.interpolations, to: query, reach: reach) { line in
            // A step along the line brings the next number nearer and takes this one further away. So a step of half
            // the margin changes their difference by the whole margin. Shorter steps come first, to find the nearest.
            for step in [0, margin / 8, -margin / 8, margin / 2, -margin / 2] {
                guard let number = line.feature.number(nearest: query, movedBy: step) else { continue }
                let other = Door(number: number, road: road(of: line.feature, at: query))
                guard isOtherAddress(other, than: address) else { continue }
                best = other
                return true
            }
            return false
        }
        return best
    }
}

extension Feature {
    /// Whether two features are one house, of which one has the number and the other only the name.
    ///
    /// That is so if either of them lies inside the other's outline, or within a metre of its wall.
    func isOneHouse(with other: Feature) -> Bool {
        func encloses(_ outline: Feature, _ door: Feature) -> Bool {
            outline.isPolygon && outline.distance(from: QueryPoint(door.box.centre)) < 1
        }
        let onlyOneHasNumber = (houseNumber == nil) != (other.houseNumber == nil)
        return onlyOneHasNumber && (encloses(self, other) || encloses(other, self))
    }
}
