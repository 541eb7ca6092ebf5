extension ArraySlice<GridPoint> {
    /// Simplifies the line with the Douglas-Peucker algorithm. No point moves by more than `tolerance` metres.
    package func simplified(tolerance: Double) -> [GridPoint] {
        guard count > 2, let first, let last else { return Array(self) }
        let map = QueryPoint(first)
        let end = map.offset(of: last)
        var furthest = (index: startIndex, squared: tolerance * tolerance)
        for index in indices {
            let point = map.offset(of: self[index])
            let squared = closestApproach(from: -point, to: end - point).squared
            if squared > furthest.squared { furthest = (index, squared) }
        }
        guard furthest.index != startIndex, furthest.index != endIndex - 1 else { return [first, last] }
        return self[...furthest.index].simplified(tolerance: tolerance)
            + self[furthest.index...].simplified(tolerance: tolerance).dropFirst()
    }
}
