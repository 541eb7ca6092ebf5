/// A feature that a search has found.
package struct Hit {
    package var feature: Feature
    /// In metres from the search's point.
    package var distance: Double

    package init(feature: Feature, distance: Double) {
        self.feature = feature
        self.distance = distance
    }
}

// These functions search several indexes as if they were one. The array must be sorted with the newest index first.
// A reach is in metres. With `having`, only features whose label has that part are found.
extension [IndexFile] {
    /// Visits the features within `reach`, except those that a newer index replaces.
    ///
    /// `visit` returns the reach for the rest of the search, which lets it skip features that it no longer wants.
    package func search(
        _ layer: Layer, around query: QueryPoint, reach: Double, having part: LabelPart? = nil, visit: (Hit) -> Double
    ) {
        var reach = reach
        for rank in indices where query.squaredDistance(to: self[rank].header[layer].box) <= reach * reach {
            var search = TreeSearch(layer, of: self[rank])
            search.run(around: query, reach: reach, having: part) { feature in
                let distance = feature.distance(from: query)
                guard distance <= reach else { return reach }
                let isReplaced = (0..<rank).contains { newer in
                    self[newer].replaces(feature, in: layer, seenFrom: query)
                }
                if !isReplaced { reach = visit(Hit(feature: feature, distance: distance)) }
                return reach
            }
        }
    }

    /// Returns the nearest feature within `reach` for which `accepts` is true.
    package func nearest(
        _ layer: Layer, to query: QueryPoint, reach: Double, having part: LabelPart? = nil,
        where accepts: (Hit) -> Bool = { _ in true }
    ) -> Hit? {
        var best: Hit?
        search(layer, around: query, reach: reach, having: part) { hit in
            let isNearer = hit.distance < (best?.distance ?? .infinity)
            if isNearer, accepts(hit) { best = hit }
            return best?.distance ?? reach
        }
        return best
    }

    /// Returns up to `count` features within `reach` for which `accepts` is true, the nearest first.
    package func nearest(
        _ count: Int, of layer: Layer, to query: QueryPoint, reach: Double, having part: LabelPart? = nil,
        where accepts: (Hit) -> Bool = { _ in true }
    ) -> [Hit] {
        var found: [Hit] = []
        search(layer, around: query, reach: reach, having: part) { hit in
            if accepts(hit) {
                found.reserveCapacity(count + 1)
                var position = found.count
                while position > 0, found[position - 1].distance > hit.distance { position -= 1 }
                found.insert(hit, at: position)
                if found.count > count { found.removeLast() }
            }
            return found.count < count ? reach : found[count - 1].distance
        }
        return found
    }

    /// Visits every feature that touches `box`, in every index. It may also visit features that lie just outside it.
    package func forEach(in layer: Layer, touching box: Box, visit: (Feature) -> Void) {
        for file in self where file.header[layer].box.touches(box) {
            var search = TreeSearch(layer, of: file)
            search.run(touching: box, visit: visit)
        }
    }
}
