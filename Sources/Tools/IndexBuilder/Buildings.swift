import PinfixAddressIndex

// Chooses and shapes the features of the `buildings` layer: the buildings that may be houses, but have no address.

extension BuildingKind {
    /// The values of `building` that nobody has as an address. Such a building is part of the nearest house's grounds.
    private static let outbuildings: [StaticString] = [
        "no", "garage", "garages", "shed", "roof", "carport", "greenhouse", "conservatory", "outbuilding", "barn",
        "stable", "cowshed", "sty", "farm_auxiliary", "silo", "storage_tank", "container", "service",
        "transformer_tower", "boathouse", "bridge", "ruins",
    ]

    /// Returns nil if the object is no building, or one that cannot be a house.
    init?(tags: Tags) {
        let type = tags["building"]
        if type.isAtEnd || tags["location"].spells("underground") { return nil }
        if type.spells("yes") {
            // The French land register marks porches and open sheds in this way.
            if tags["wall"].spells("no") { return nil }
            self = .untyped
        } else {
            if Self.outbuildings.contains(where: type.spells) { return nil }
            self = .typed
        }
    }
}

extension FeatureSink {
    /// In m². A smaller building is a shed, unless its tag says otherwise.
    private static let smallestHouse: Double = 25
    /// In metres. Outlines are simplified by this much, which drops the points in straight walls.
    private static let wallTolerance: Double = 0.2
    /// OpenStreetMap allows a way this many points. It bounds the work of simplifying an outline.
    private static let mostPoints: Int = 2000
    /// About 1 km, in grid units. A larger building is taken to be a mistake.
    private static let buildingLimit: Int = 100_000

    /// Adds a building as one feature, because a lookup must see all of it to find its address node.
    ///
    /// The last point of `closedRing` repeats the first.
    func add(building attributes: Attributes, closedRing: ArraySlice<GridPoint>) {
        var ring = closedRing.unwrapped(isRing: false)
        let box = Box(around: ring)
        guard ring.count <= Self.mostPoints, box.height < Self.buildingLimit, box.width < 4 * Self.buildingLimit,
            attributes.kind == BuildingKind.typed.rawValue || ring.squareMetres >= Self.smallestHouse
        else { return }
        // Most buildings have four corners, and nothing to simplify.
        if ring.count > 5 {
            let whole = ring
            var tolerance = Self.wallTolerance
            repeat {
                ring = whole.simplified(tolerance: tolerance)[...]
                tolerance *= 2
            } while ring.count > IndexFormat.pointLimit
        }
        if ring.count >= 4 { add(attributes, wholeRing: ring.dropLast()) }
    }
}

/// Remembers roughly where the houses are, in a fixed amount of memory.
///
/// A building matters only beside a house whose number it might be given. Many countries have millions of buildings
/// and few addresses, and the others would swell the index. This is a Bloom filter of grid cells with one hash, so an
/// error only keeps a building that is not needed.
struct HouseCells {
    /// A cell is 2¹³ grid units wide, which is 91 m at the equator and 45 m at 60°.
    private static let cellShift: Int = 13
    /// The filter has 2²⁵ bits, which is 4 MB. A large country's houses set about a tenth of them.
    private static let hashBits: Int = 25
    /// At most this many cells of a box are visited on each axis. Only a box at a pole has more.
    private static let mostCells: Int = 80

    private var words: [UInt64] = Array(repeating: 0, count: (1 << hashBits) / 64)

    mutating func insert(_ house: Box) {
        Self.forEachBit(of: house) { words[$0 / 64] |= 1 &<< UInt64($0 % 64) }
    }

    /// Whether a house may lie within one cell's width of the box.
    func mayHaveHouse(near box: Box) -> Bool {
        var isNear = false
        Self.forEachBit(of: box.widened(by: 1 << Self.cellShift)) { bit in
            if words[bit / 64] & (1 &<< UInt64(bit % 64)) != 0 { isNear = true }
        }
        return isNear
    }

    private static func forEachBit(of box: Box, _ visit: (Int) -> Void) {
        for row in (box.south >> cellShift...box.north >> cellShift).prefix(mostCells) {
            for x in stride(from: box.west, to: box.east + (1 << cellShift), by: 1 << cellShift).prefix(mostCells) {
                let column = GridPoint.wrapped(min(x, box.east)) >> cellShift
                // Fibonacci hashing: the factor is 2⁶⁴ divided by the golden ratio.
                let hash = UInt64(truncatingIfNeeded: (row << 20) &+ column) &* 0x9E37_79B9_7F4A_7C15
                visit(Int(hash >> UInt64(64 - hashBits)))
            }
        }
    }
}
