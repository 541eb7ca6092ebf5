extension IndexFile {
    /// Visits a layer's features, nearer boxes first, while their gap to `region` is no more than `limit`.
    ///
    /// `visit` returns the new limit, so a search for the nearest feature narrows as it goes.
    @inline(__always) func search(_ layer: Layer, region: SearchRegion, limit: Double, visit: (Feature) -> Double) {
        let tree = header[layer]
        guard tree.featureCount > 0, tree.depth <= IndexFormat.depthLimit, region.gap(to: tree.box) <= limit else {
            return
        }
        var limit = limit
        // A tree has no more parts than the file has room for their entries. Links that form a loop would never end.
        var budget = header.pageCount &* (IndexFormat.pageSize / 24)
        descend(
            to: tree.root, box: tree.box, depth: tree.depth, region: region, limit: &limit, budget: &budget,
            visit: visit)
    }

    private func descend(
        to offset: Int, box: Box, depth: Int, region: SearchRegion, limit: inout Double, budget: inout Int,
        visit: (Feature) -> Double
    ) {
        budget &-= 1
        guard budget >= 0 else { return noteLoop() }
        guard depth > 0 else { return scan(leafAt: offset, box: box, region: region, limit: &limit, visit: visit) }
        var node = record(at: offset)
        let count = min(Int(node.byte()), IndexFormat.nodeCapacity)
        let entries = node.take(count * 24)
        Self.inOrderOfGap(count: count, limit: &limit) { child in
            var entry = entries.moved(to: child &* 24)
            return region.gap(to: Box(reading: &entry))
        } visit: { child, limit in
            var entry = entries.moved(to: child &* 24)
            let inner = Box(reading: &entry)
            let target = Int(truncatingIfNeeded: entry.uint64())
            descend(
                to: target, box: inner, depth: depth - 1, region: region, limit: &limit, budget: &budget, visit: visit)
        }
    }

    private func scan(
        leafAt offset: Int, box: Box, region: SearchRegion, limit: inout Double, visit: (Feature) -> Double
    ) {
        var leaf = record(at: offset)
        let count = min(Int(leaf.byte()), IndexFormat.leafCapacity)
        let boxes = leaf.take(count * 4)
        let labels = leaf.field()
        let cell = box.cellSize
        @inline(__always) func cells(of feature: Int) -> Box {
            var reader = boxes.moved(to: feature &* 4)
            let edges = reader.int32()
            return Box(
                west: box.west &+ (edges & 255) &* cell.x, south: box.south &+ (edges >> 8 & 255) &* cell.y,
                east: box.west &+ (edges >> 16 & 255 &+ 1) &* cell.x,
                north: box.south &+ (edges >> 24 & 255 &+ 1) &* cell.y)
        }
        Self.inOrderOfGap(count: count, limit: &limit) { feature in
            region.gap(to: cells(of: feature))
        } visit: { feature, limit in
            var features = leaf
            for _ in 0..<feature { _ = features.field() }
            limit = visit(Feature(features.field(), cells: cells(of: feature), labels: labels, file: self))
        }
    }

    @inline(__always) private static func inOrderOfGap(
        count: Int, limit: inout Double, gap: (Int) -> Double, visit: (Int, inout Double) -> Void
    ) {
        withUnsafeTemporaryAllocation(of: (gap: Double, item: Int).self, capacity: IndexFormat.leafCapacity) {
            waiting in
            var waitingCount = 0
            for item in 0..<count {
                waiting[waitingCount] = (gap(item), item)
                waitingCount &+= waiting[waitingCount].gap <= limit ? 1 : 0
            }
            while waitingCount > 0 {
                var nearest = 0
                for slot in 1..<waitingCount where waiting[slot].gap < waiting[nearest].gap { nearest = slot }
                guard waiting[nearest].gap <= limit else { return }
                visit(waiting[nearest].item, &limit)
                waitingCount &-= 1
                waiting[nearest] = waiting[waitingCount]
            }
        }
    }
}

/// What a search measures boxes against.
enum SearchRegion {
    /// The gap is the squared distance in metres.
    case around(Probe)
    /// The gap is 0 for a box that touches this one.
    case touching(Box)

    @inline(__always) func gap(to box: Box) -> Double {
        switch self {
        case .around(let probe): probe.squaredDistance(to: box)
        case .touching(let other): other.touches(box) ? 0 : .infinity
        }
    }
}

struct Hit {
    var feature: Feature
    /// In metres.
    var distance: Double
}

/// Searches over several indexes as if they were one.
extension [IndexFile] {
    /// Visits features within `reach` metres. `visit` returns the reach that is still of interest.
    func search(_ layer: Layer, around probe: Probe, reach: Double, visit: (Hit) -> Double) {
        var reach = reach
        for file in self {
            file.search(layer, region: .around(probe), limit: reach * reach) { feature in
                let distance = feature.distance(from: probe)
                if distance <= reach { reach = visit(Hit(feature: feature, distance: distance)) }
                return reach * reach
            }
        }
    }

    func nearest(_ layer: Layer, to probe: Probe, reach: Double, where accepts: (Feature) -> Bool = { _ in true })
        -> Hit?
    {
        var best: Hit?
        search(layer, around: probe, reach: reach) { hit in
            if hit.distance < best?.distance ?? .infinity, accepts(hit.feature) { best = hit }
            return best?.distance ?? reach
        }
        return best
    }

    func forEach(in layer: Layer, touching box: Box, visit: (Feature) -> Void) {
        for file in self {
            file.search(layer, region: .touching(box), limit: 0) { feature in
                visit(feature)
                return 0
            }
        }
    }
}
