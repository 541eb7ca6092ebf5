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
        let count = Int(record.byte())
        guard depth > 0 else { return scan(leaf: &record, count: count, box: box, visit: visit) }
        let floor = enqueue(record, count: min(count, IndexFormat.nodeCapacity)) { entry in
            defer { _ = entry.uint64() }
            return Box(reading: &entry)
        }
        while let child = takeNearest(from: floor) {
            var entry = record.skipping(child &* 24)
            let inner = Box(reading: &entry)
            descend(to: Int(truncatingIfNeeded: entry.uint64()), box: inner, depth: depth - 1, visit: visit)
        }
    }

    private mutating func scan(leaf: inout PageReader, count: Int, box: Box, visit: (Feature) -> Double) {
        let boxes = leaf.take(min(count, IndexFormat.leafCapacity) &* 4)
        let labels = leaf.field()
        let floor = enqueue(boxes, count: min(count, IndexFormat.leafCapacity)) { box.cells($0.int32()) }
        while let feature = takeNearest(from: floor) {
            var entry = boxes.skipping(feature &* 4)
            var features = leaf
            for _ in 0..<feature { _ = features.field() }
            limit = visit(Feature(features.field(), cells: box.cells(entry.int32()), labels: labels, file: file))
        }
    }

    /// Adds the entries that are within the limit to `waiting`, and returns where they begin.
    @inline(__always) private mutating func enqueue(_ entries: PageReader, count: Int, box: (inout PageReader) -> Box)
        -> Int
    {
        let floor = waiting.count
        let region = region
        var reader = entries
        for entry in 0..<count {
            let gap = region.gap(to: box(&reader))
            if gap <= limit { waiting.append((gap, entry)) }
        }
        return floor
    }

    /// Takes the nearest entry that waits at `floor` or above, or drops them all if none is within the limit.
    @inline(__always) private mutating func takeNearest(from floor: Int) -> Int? {
        guard floor < waiting.count else { return nil }
        var nearest = floor
        for slot in floor..<waiting.count where waiting[slot].gap < waiting[nearest].gap { nearest = slot }
        let (gap, entry) = waiting[nearest]
        guard gap <= limit else {
            waiting.removeLast(waiting.count - floor)
            return nil
        }
        waiting[nearest] = waiting[waiting.count - 1]
        waiting.removeLast()
        return entry
    }
}

/// What a search measures boxes against.
private enum SearchRegion {
    /// The gap is the squared distance in metres.
    case around(QueryPoint)
    /// The gap is 0 for a box that touches this one.
    case touching(Box)

    @inline(__always) func gap(to box: Box) -> Double {
        switch self {
        case .around(let query): query.squaredDistance(to: box)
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
    func search(_ layer: Layer, around query: QueryPoint, reach: Double, visit: (Hit) -> Double) {
        var reach = reach
        for file in self {
            var search = TreeSearch(file: file, region: .around(query), limit: reach * reach)
            search.run(in: layer) { feature in
                let distance = feature.distance(from: query)
                if distance <= reach { reach = visit(Hit(feature: feature, distance: distance)) }
                return reach * reach
            }
        }
    }

    func nearest(_ layer: Layer, to query: QueryPoint, reach: Double, where accepts: (Feature) -> Bool = { _ in true })
        -> Hit?
    {
        var best: Hit?
        search(layer, around: query, reach: reach) { hit in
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
