import PinfixLinux

// Which of two indexes answers where both hold a place. Their boxes cannot tell: Austria's holds Munich.
// Lengths are in metres.
extension IndexFile {
    /// How far around a point an index must have houses, to be known to cover it.
    private static let surroundings: Double = 150
    /// Two features this close stand for one thing.
    private static let sameSpot: Double = 1
    /// As much as mappers move a thing when they draw it anew.
    private static let redrawn: Double = 10
    /// Points a side of the grid on which two indexes are compared.
    private static let probes: Int = 5
    /// Several, as one outlying house may be the nearest to a whole side of the grid.
    private static let spotsForProbe: Int = 8

    /// By the dates of their maps if both have one, and else by when they were written.
    func isNewer(than other: IndexFile) -> Bool {
        if let own = header.dataTime, let others = other.header.dataTime, own != others { return own > others }
        return status.modified > other.status.modified
    }

    /// Whether this index has its own version of a feature of an older one, or shows that it has gone.
    func replaces(_ feature: Feature, in layer: Layer, of older: IndexFile, seenFrom query: QueryPoint) -> Bool {
        switch layer {
        case .houses, .interpolations: break
        case .streets: if header[.streets].featureCount == 0 { return false }
        case .places: if header.version == 1 { return false }
        // A clipped map has lost its boundaries and its town, so those of all indexes count.
        case .areas, .towns, .villages, .borders, .samples: return false
        }
        let spot = QueryPoint(layer == .houses ? feature.box.centre : feature.point(nearest: query))
        guard spot.squaredDistance(to: header.bounds) <= Self.surroundings * Self.surroundings else { return false }
        return supersedes(older) || [self].nearest(layer, to: spot, reach: Self.sameSpot) != nil || surrounds(spot)
    }

    /// Whether this index has houses and streets wherever `other` has them, as an update of it or a larger map does.
    func supersedes(_ other: IndexFile) -> Bool {
        if let known = comparisons[other.firstKey] { return known }
        let verdict = header.bounds.touches(other.header.bounds) && holdsSpots(of: other)
        comparisons[other.firstKey] = verdict
        return verdict
    }

    private func holdsSpots(of other: IndexFile) -> Bool {
        var found = 0
        // A few houses may have gone, and the roads that leave an extract come and go between its editions.
        for (layer, oneIn) in [(Layer.houses, 40), (.streets, 8)] {
            let spots = other.spots(in: layer)
            var allowance = max(spots.count / oneIn, 1)
            for spot in spots {
                if [self].nearest(layer, to: QueryPoint(spot), reach: Self.redrawn) == nil {
                    allowance -= 1
                } else {
                    found += 1
                }
                if allowance < 0 { return false }
            }
        }
        return found > 0
    }

    /// With two whole houses in each quarter around it, a point is inside the map and not just beyond its edge.
    private func surrounds(_ spot: QueryPoint) -> Bool {
        var counts = SIMD4<Int>.zero
        [self].search(.houses, around: spot, reach: Self.surroundings) { hit in
            let box = hit.feature.box
            let low = spot.offset(of: GridPoint(x: box.west, y: box.south))
            let high = spot.offset(of: GridPoint(x: box.east, y: box.north))
            if low.x * high.x > 0, low.y * high.y > 0 { counts[(low.x < 0 ? 0 : 1) + (low.y < 0 ? 0 : 2)] += 1 }
            return counts.min() >= 2 ? 0 : Self.surroundings
        }
        return counts.min() >= 2
    }

    /// A point of each of the features that are nearest to the points of a grid. Most are then at the map's edges.
    private func spots(in layer: Layer) -> Set<GridPoint> {
        let box = header[layer].box
        var spots: Set<GridPoint> = []
        for probe in 0..<Self.probes * Self.probes {
            let (row, column) = probe.quotientAndRemainder(dividingBy: Self.probes)
            let crossing = GridPoint(
                x: box.west + box.width * column / (Self.probes - 1),
                y: box.south + box.height * row / (Self.probes - 1))
            for hit in [self].nearest(Self.spotsForProbe, of: layer, to: QueryPoint(crossing), reach: .infinity) {
                var spot = crossing
                hit.feature.forEachSegment { _, end in spot = end }
                spots.insert(spot)
            }
        }
        return spots
    }
}
