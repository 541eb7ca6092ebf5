extension Feature {
    /// The smallest box around the feature's points.
    package var box: Box {
        var box = Box.empty
        forEachSegment { start, end in
            box.include(Box(start))
            box.include(Box(end))
        }
        return box
    }

    /// False if the features are surely more than `metres` apart.
    package func mayLie(within metres: Double, of other: Feature) -> Bool {
        let margin = QueryPoint(cells.centre).box(reaching: metres).width / 2
        return cells.widened(by: margin).touches(other.cells)
    }

    /// The area of a polygon, by the shoelace formula. A hole may count towards it, depending on its direction.
    package var squareMetres: Double {
        let map = QueryPoint(cells.centre)
        var twiceArea = 0.0
        forEachSegment { start, end in twiceArea += crossProduct(map.offset(of: start), map.offset(of: end)) }
        return abs(twiceArea) / 2
    }

    /// Whether the feature is a polygon that contains `point`.
    ///
    /// It counts the edges that a ray to the east crosses. An odd count means inside, which handles holes too.
    package func contains(_ point: GridPoint) -> Bool {
        guard isPolygon else { return false }
        var inner = point.unwrapped(near: cells.centre)
        // A point on a polygon's east or north edge counts as outside. Polygons are cut at the 180th meridian and at
        // the North Pole, so a point exactly there is moved inwards by one unit.
        if inner.x == GridPoint.halfTurn { inner.x -= 1 }
        inner.y = min(inner.y, GridPoint.northPole - 1)
        var isInside = false
        forEachSegment { start, end in
            guard (start.y > inner.y) != (end.y > inner.y) else { return }
            let share = Double(inner.y - start.y) / Double(end.y - start.y)
            if Double(inner.x - start.x) < share * Double(end.x - start.x) { isInside.toggle() }
        }
        return isInside
    }

    /// Returns the distance in metres from `query` to the feature. Inside a polygon it is 0.
    package func distance(from query: QueryPoint) -> Double {
        if isPolygon, query.squaredDistance(to: cells) == 0, contains(query.point) { return 0 }
        var leastSquared = Double.infinity
        forEachSegment { start, end in
            let approach = closestApproach(from: query.offset(of: start), to: query.offset(of: end))
            leastSquared = min(leastSquared, approach.squared)
        }
        return leastSquared.squareRoot()
    }

    /// Returns the feature's nearest point to `query`. Inside a polygon, that is the query's own point.
    func point(nearest query: QueryPoint) -> GridPoint {
        if contains(query.point) { return query.point }
        var nearest = query.point
        var leastSquared = Double.infinity
        forEachSegment { start, end in
            let (share, squared) = closestApproach(from: query.offset(of: start), to: query.offset(of: end))
            guard squared < leastSquared else { return }
            leastSquared = squared
            nearest.x = start.x + Int(share * Double(end.x - start.x))
            nearest.y = start.y + Int(share * Double(end.y - start.y))
        }
        return nearest
    }

    /// For an interpolation line: returns the house number at the line's nearest point to `query`.
    ///
    /// `step` moves that point along the line by so many metres first.
    package func number(nearest query: QueryPoint, movedBy step: Double = 0) -> String? {
        guard let stored = houseNumber, let series = NumberSeries(stored: stored) else { return nil }
        let (reached, length) = progress(nearest: query)
        return series.number(at: length > 0 ? (reached + step) / length : 0)
    }

    /// Returns how far along the line its nearest point to `query` lies, and the line's whole length, in metres.
    private func progress(nearest query: QueryPoint) -> (reached: Double, length: Double) {
        var leastSquared = Double.infinity
        var reached = 0.0
        var length = 0.0
        forEachSegment { from, to in
            let start = query.offset(of: from)
            let end = query.offset(of: to)
            let segmentLength = dotProduct(end - start, end - start).squareRoot()
            let (share, squared) = closestApproach(from: start, to: end)
            if squared < leastSquared {
                leastSquared = squared
                reached = length + share * segmentLength
            }
            length += segmentLength
        }
        return (reached, length)
    }

    /// Whether the straight path from `query` to `target` crosses this line an odd number of times.
    package func separates(_ query: QueryPoint, from target: GridPoint) -> Bool {
        let path = query.offset(of: target)
        var isOdd = false
        forEachSegment { from, to in
            let start = query.offset(of: from)
            let end = query.offset(of: to)
            // Two segments cross if the ends of each one lie on opposite sides of the other.
            let straddlesPath = (crossProduct(path, start) > 0) != (crossProduct(path, end) > 0)
            let isStraddledByPath =
                (crossProduct(end - start, -start) > 0) != (crossProduct(end - start, path - start) > 0)
            if straddlesPath, isStraddledByPath { isOdd.toggle() }
        }
        return isOdd
    }
}
