import PinfixLinux

// Decides which of two indexes answers where both cover a place. Their bounding boxes cannot decide that: the box
// around Austria contains Munich. Lengths are in metres.
extension IndexFile {
    /// An index is known to cover a point if it has houses on all sides of it within this distance.
    private static let surroundings: Double = 150
    /// Features of two indexes that lie this close together are taken to be the same object.
    private static let sameSpot: Double = 1
    /// Mappers move an object by up to about this much when they redraw it.
    private static let redrawn: Double = 10
    /// Two indexes are compared near the points of a square grid with this many points on each side.
    private static let gridSize: Int = 5
    /// How many features are compared near each of those points. With only one, a single outlying house could stand
    /// for a whole side of the grid.
    private static let featuresPerGridPoint: Int = 8
    private static let mostSamples: Int = gridSize * gridSize * featuresPerGridPoint

    /// Compares the extracts' dates. If either lacks a date, or they are equal, the later file is the newer.
    package func isNewer(than other: IndexFile) -> Bool {
        if let own = header.dataTime, let others = other.header.dataTime, own != others { return own > others }
        return status.modified > other.status.modified
    }

    /// Whether this index has its own version of a feature of an older index, or shows that the feature has gone.
    func replaces(_ feature: Feature, in layer: Layer, seenFrom query: QueryPoint) -> Bool {
        guard canReplaceFeatures(in: layer) else { return false }
        let isBuilding = layer == .houses || layer == .buildings
        let spot = QueryPoint(isBuilding ? feature.box.centre : feature.point(nearest: query))
        guard spot.squaredDistance(to: header.bounds) <= Self.surroundings * Self.surroundings else { return false }
        return [self].nearest(layer, to: spot, reach: Self.sameSpot) != nil || surrounds(spot)
    }

    /// Whether this index has houses and streets wherever `other` has them, as an update or a larger extract does.
    ///
    /// It must also have boundaries, towns and named places if `other` has any, so that nothing is lost without `other`.
    package func supersedes(_ other: IndexFile) -> Bool {
        if let known = comparisons[other.firstKey] { return known }
        let lacksLayer = [Layer.areas, .towns, .villages, .places].contains { layer in
            header[layer].featureCount == 0 && other.header[layer].featureCount != 0
        }
        let verdict = !lacksLayer && header.bounds.touches(other.header.bounds) && hasSamples(of: other)
        comparisons[other.firstKey] = verdict
        return verdict
    }

    private func canReplaceFeatures(in layer: Layer) -> Bool {
        switch layer {
        case .houses, .interpolations: true
        // An extract of addresses alone says nothing about streets, and format 1 stored no named places.
        case .streets: header[.streets].featureCount != 0
        case .places: header.version != 1
        case .buildings: header.version >= 3
        // A clipped extract often lacks its boundaries and its town, so these are taken from every index.
        case .areas, .towns, .villages, .borders, .samples: false
        }
    }

    /// Whether this index has a feature near almost every sampled house and street of `other`.
    private func hasSamples(of other: IndexFile) -> Bool {
        var foundAny = false
        // One house in 40 may be missing, because houses are pulled down. One street in 8 may be missing, because
        // the roads that leave an extract differ between its editions.
        for (layer, oneIn) in [(Layer.houses, 40), (.streets, 8)] {
            var samples: Set<GridPoint> = []
            var missing = 0
            for gridPoint in other.gridPoints(over: layer) {
                for sample in other.samples(of: layer, near: gridPoint) where samples.insert(sample).inserted {
                    if [self].nearest(layer, to: QueryPoint(sample), reach: Self.redrawn) == nil { missing += 1 }
                }
                // Each grid point costs several reads from the disk. The indexes of neighbouring countries differ at
                // the first, so stop as soon as no further samples could make up for the missing ones.
                if missing > Self.mostSamples / oneIn { return false }
            }
            if missing > max(samples.count / oneIn, 1) { return false }
            if missing < samples.count { foundAny = true }
        }
        return foundAny
    }

    /// Whether two houses lie wholly in each of the four quadrants around `spot`.
    ///
    /// That shows that the spot is inside the extract, and not just beyond its edge.
    private func surrounds(_ spot: QueryPoint) -> Bool {
        var housesInQuadrant = SIMD4<Int>.zero
        var isSurrounded: Bool { housesInQuadrant.min() >= 2 }
        [self].search(.houses, around: spot, reach: Self.surroundings) { hit in
            let box = hit.feature.box
            let southWest = spot.offset(of: GridPoint(x: box.west, y: box.south))
            let northEast = spot.offset(of: GridPoint(x: box.east, y: box.north))
            let isInOneQuadrant = southWest.x * northEast.x > 0 && southWest.y * northEast.y > 0
            if isInOneQuadrant {
                let column = southWest.x < 0 ? 0 : 1
                let row = southWest.y < 0 ? 0 : 1
                housesInQuadrant[2 * row + column] += 1
            }
            return isSurrounded ? 0 : Self.surroundings
        }
        return isSurrounded
    }

    /// Lays a grid over the layer's box. Most of its points lie at the extract's edges, which is where two
    /// extracts are likeliest to differ.
    private func gridPoints(over layer: Layer) -> [GridPoint] {
        let box = header[layer].box
        let last = Self.gridSize - 1
        return (0...last).flatMap { row in
            (0...last).map { column in
                GridPoint(x: box.west + box.width * column / last, y: box.south + box.height * row / last)
            }
        }
    }

    /// Returns one point of each feature that is among the nearest to `gridPoint`.
    private func samples(of layer: Layer, near gridPoint: GridPoint) -> [GridPoint] {
        let hits = [self].nearest(Self.featuresPerGridPoint, of: layer, to: QueryPoint(gridPoint), reach: .infinity)
        return hits.map { hit in
            var lastPoint = gridPoint
            hit.feature.forEachSegment { _, end in lastPoint = end }
            return lastPoint
        }
    }
}

extension [IndexFile] {
    /// Returns the indexes that no newer one supersedes. The array must be sorted with the newest index first.
    package func withoutSuperseded() -> [IndexFile] {
        guard count > 1 else { return self }
        return indices.filter { rank in !self[..<rank].contains { $0.supersedes(self[rank]) } }.map { self[$0] }
    }
}
