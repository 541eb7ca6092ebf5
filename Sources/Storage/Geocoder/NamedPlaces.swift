import PinfixAddressIndex

// Finds the named campsite, park, hut, marina, hospital or building around a position. Lengths are in metres.
extension Lookup {
    /// A place that is mapped as a single node is taken to be a circle of this radius.
    private static let nodeRadius: Double = 10
    /// A house counts as inside a place up to this far outside it, because entrances are often drawn outside the wall.
    private static let wallReach: Double = 2
    /// Up to this accuracy, even the smallest hut is named.
    private static let goodAccuracy: Double = 10

    /// Returns the name of the smallest place that contains the position.
    ///
    /// A poor fix cannot show that the receiver is inside a small place. If the accuracy is worse than 10 m, a place
    /// is named only if its area is at least π × (accuracy − 10 m)².
    func namedPlace(accuracy: Double) -> String? {
        let leastSize = accuracy > Self.goodAccuracy ? Self.size(ofCircle: accuracy - Self.goodAccuracy) : 0
        var smallestOutline: Feature?
        var nearestNode: Hit?
        files.search(.places, around: query, reach: Self.nodeRadius) { hit in
            // An outline's kind is its size.
            let kind = hit.feature.kind
            if kind == PlaceKind.node {
                if hit.distance < (nearestNode?.distance ?? .infinity) { nearestNode = hit }
            } else if hit.distance == 0, kind >= leastSize {
                let isSmaller = smallestOutline.map { kind < $0.kind } ?? true
                if isSmaller { smallestOutline = hit.feature }
            }
            return Self.nodeRadius
        }
        guard let node = nearestNode?.feature else { return smallestOutline?[.name] }
        let nodeSize = Self.size(ofCircle: Self.nodeRadius)
        guard nodeSize >= leastSize else { return smallestOutline?[.name] }
        guard let outline = smallestOutline, let outlineName = outline[.name] else { return node[.name] }
        // The node wins only if it is a smaller place within the outline, such as a hut in a park.
        let isNodeWithin = nodeSize < outline.kind && isInPlace(QueryPoint(node.box.centre), named: outlineName)
        return isNodeWithin ? node[.name] : outlineName
    }

    /// Whether `site` lies in a place of that name.
    func isInPlace(_ site: QueryPoint, named name: String) -> Bool {
        let place = files.nearest(.places, to: site, reach: Self.nodeRadius) { hit in
            let containsSite = hit.feature.kind == PlaceKind.node || hit.distance <= Self.wallReach
            return containsSite && hit.feature[.name] == name
        }
        return place != nil
    }

    /// Returns the kind that a round place of this radius would have.
    private static func size(ofCircle radius: Double) -> UInt8 { PlaceKind.kind(ofSquareMetres: .pi * radius * radius) }
}
