/// Visits the features of one tree, nearer boxes first, while their gap to `region` is no more than `limit`.
private struct TreeSearch {
    let file: IndexFile
    let region: SearchRegion
    var limit: Double
    /// A tree has no more parts than the file has room for their entries. Links that form a loop would never end.
    var budget: Int = 0
    /// The entries that are yet to be visited, of each node from the root down to the current one.
    var waiting: [(gap: Double, entry: Int)] = []

    /// `visit` returns the new limit, so a search for the nearest feature narrows as it goes.
    mutating func run(in layer: Layer, visit: (Feature) -> Double) {
        let tree = file.header[layer]
        guard tree.featureCount > 0, tree.depth <= IndexFormat.depthLimit, region.gap(to: tree.box) <= limit else {
            return
        }
        budget = file.header.pageCount &* (IndexFormat.pageSize / 24)
        waiting.reserveCapacity(48)
        descend(to: tree.root, box: tree.box, depth: tree.depth, visit: visit)
    }

    private mutating func descend(to offset: Int, box: Box, depth: Int, visit: (Feature) -> Double) {
        budget &-= 1
        guard budget >= 0 else { return file.noteDamage("its links form a loop") }
        var record = file.record(at: offset)
        let isLeaf = depth <= 0
        let count = min(Int(record.byte()), isLeaf ? IndexFormat.leafCapacity : IndexFormat.nodeCapacity)
        let entrySize = isLeaf ? 4 : 24
        let entries = record.take(count &* entrySize)
        let floor = waiting.count
        for entry in 0..<count {
            var reader = entries.skipping(entry &* entrySize)
            let gap = region.gap(to: isLeaf ? box.cells(reader.int32()) : Box(reading: &reader))
            if gap <= limit { waiting.append((gap, entry)) }
        }
        while let entry = takeNearest(from: floor) {
            var reader = entries.skipping(entry &* entrySize)
            if isLeaf {
                var features = record
                let labels = features.field()
                for _ in 0..<entry { _ = features.field() }
                limit = visit(Feature(features.field(), cells: box.cells(reader.int32()), labels: labels, file: file))
            } else {
                let inner = Box(reading: &reader)
                descend(to: Int(truncatingIfNeeded: reader.uint64()), box: inner, depth: depth - 1, visit: visit)
            }
        }
    }

    /// Takes the nearest entry that waits at `floor` or above, or drops them all if none is within the limit.
    @inline(__always) private mutating func takeNearest(from floor: Int) -> Int? {
        guard floor < waiting.count else { return nil }
        var nearest = floor
        for slot in floor..<waiting.count where waiting[slot].gap < waiting[nearest].gap { nearest = slot }
        let (gap, entry) = waiting[nearest]
        waiting[nearest] = waiting[waiting.count - 1]
        waiting.removeLast(gap <= limit ? 1 : waiting.count - floor)
        return gap <= limit ? entry : nil
    }
}

/// What a search measures boxes against.
private enum SearchRegion {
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
            var search = TreeSearch(file: file, region: .around(probe), limit: reach * reach)
            search.run(in: layer) { feature in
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
            var search = TreeSearch(file: file, region: .touching(box), limit: 0)
            search.run(in: layer) { feature in
                visit(feature)
                return 0
            }
        }
    }
}
