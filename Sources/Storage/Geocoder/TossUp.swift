import Geo

/// What keeps an address from being stated flatly.
struct Doubt {
    var runnerUp: Door?
    /// The street or house is only the nearest one.
    var isOnlyNear: Bool = false
}

/// The parts of a street line.
struct Door {
    var number: String?
    var name: String?
    var road: String?

    /// One address is often mapped twice, as an outline and as its entrance, and not always in the same spelling.
    func isSame(as other: Door) -> Bool {
        let isSameHouse = Self.agree(number, other.number) && (number != nil || Self.agree(name, other.name))
        let isItsName = (number == nil || other.number == nil) && name != nil && Self.agree(name, other.name)
        return (isSameHouse || isItsName) && (road == nil || other.road == nil || Self.agree(road, other.road))
    }

    /// But for case, spaces, and "ß" against "ss".
    static func agree(_ one: String?, _ other: String?) -> Bool {
        one == other || one.map(folded) == other.map(folded)
    }

    private static func folded(_ text: String) -> [UInt8] { text.uppercased().utf8.filter { $0 != 0x20 } }
}

extension Door {
    init(_ address: Address) { self.init(number: address.houseNumber, name: address.houseName, road: address.road) }

    init(_ house: Feature) {
        self.init(number: house.houseNumber, name: house[.houseName], road: house[.name] ?? house[.addressPlace])
    }
}

// Finds the runner-up that the position's accuracy cannot rule out.
extension Lookup {
    /// A runner-up must be so much further off than the winner to be ruled out. docs/addresses.md has the evidence.
    ///
    /// A poor fix reaches more houses, any of which may be the true one, so it needs a wider margin.
    private var margin: Double { 1.25 * accuracy + 0.5 * max(accuracy - 10, 0) }

    func runnerUp(to door: Door, at winner: Hit) -> Door? {
        guard margin > 0 else { return nil }
        let reach = Self.rank(of: winner) + margin
        let house = files.nearest(.houses, to: query, reach: reach) {
            Self.rank(of: $0) < reach && !Door($0.feature).isSame(as: door) && !isAbroad($0)
                && !$0.feature.isOneHouse(with: winner.feature)
        }
        // An estimated number has its own neighbours on the line, and the houses at the line's ends lie beyond them.
        if let estimate = runnerUp(onLineWithin: min(house?.distance ?? reach, reach), to: door) { return estimate }
        guard let house else { return nil }
        var other = Door(house.feature)
        other.road = road(of: house.feature, at: QueryPoint(house.feature.box.centre))
        return other
    }

    func runnerUp(toStreet winner: Hit) -> Door? {
        guard margin > 0 else { return nil }
        let road = winner.feature[.name]
        return files.nearest(.streets, to: query, reach: winner.distance + margin) {
            abs($0.distance - winner.distance) < margin && $0.feature[.name] != road
        }.map { Door(road: $0.feature[.name]) }
    }

    /// Flats and shops in one house share its number, and lie closer together than houses do.
    func isSure(ofUnitIn address: Address, at winner: Hit) -> Bool {
        files.nearest(.houses, to: query, reach: winner.distance + margin, having: .unit) {
            $0.feature[.unit] != address.unit && Door($0.feature).isSame(as: Door(address))
        } == nil
    }

    private func runnerUp(onLineWithin reach: Double, to door: Door) -> Door? {
        var best: Door?
        _ = files.nearest(.interpolations, to: query, reach: reach) { line in
            // A step towards the next number also takes the position away from this one, so half the margin decides.
            for step in [0, margin / 8, -margin / 8, margin / 2, -margin / 2] {
                guard let number = line.feature.number(nearest: query, movedBy: step) else { continue }
                let other = Door(number: number, road: road(of: line.feature, at: query))
                guard !other.isSame(as: door) else { continue }
                best = other
                return true
            }
            return false
        }
        return best
    }
}

extension Feature {
    /// Whether one of the two has only a name, and one stands in the other's outline or on its wall.
    func isOneHouse(with other: Feature) -> Bool {
        func holds(_ outline: Feature, _ door: Feature) -> Bool {
            outline.isPolygon && outline.distance(from: QueryPoint(door.box.centre)) < 1
        }
        return (houseNumber == nil) != (other.houseNumber == nil) && (holds(self, other) || holds(other, self))
    }
}
