import PinfixAddressIndex

// Finds the houses that an extract of address nodes lacks, by the numbers that it skips. Lengths are in metres.
extension Lookup {
    /// The width of a terraced house. Some streets skip numbers, so a gap may hold fewer houses than it has numbers.
    private static let narrowestPlot: Double = 5
    /// The next mapped house of a street is sought this far away, which allows for several missing ones.
    private static let gapReach: Double = 100

    /// Whether the position lies between two nodes such as 8 and 14, and beyond the plot of the nearer one, `house`.
    ///
    /// The plots of a gap are taken to be equally wide. Only the distance along the row counts, so a garden in front
    /// of the house or behind it is never in a gap.
    func isInGapOfNumbers(beside house: Hit) -> Bool {
        guard !house.feature.isPolygon, house.distance > Self.narrowestPlot / 2,
            let number = house.feature.numberInRow
        else { return false }
        let node = QueryPoint(house.feature.box.centre)
        // Where buildings are drawn, a house with no number shows as an outline.
        guard files.nearest(.buildings, to: node, reach: Self.besideWall) == nil else { return false }

        let position = node.offset(of: query.point)
        let road = house.feature[.name]
        var steps = 0
        let next = files.nearest(.houses, to: node, reach: Self.gapReach) { hit in
            // One side of a street has the odd numbers, and the other the even ones.
            guard let other = hit.feature.numberInRow, other != number, other % 2 == number % 2,
                hit.feature.isNamed(road), dotProduct(node.offset(of: hit.feature.box.centre), position) > 0
            else { return false }
            steps = abs(other - number) / 2
            return true
        }
        guard let next, steps > 1, next.distance >= 2 * Self.narrowestPlot else { return false }
        let row = node.offset(of: next.feature.box.centre)
        let length = dotProduct(row, row).squareRoot()
        let plot = max(length / Double(steps), Self.narrowestPlot)
        return dotProduct(position, row) / length > plot / 2
    }
}

extension Feature {
    /// For a house: its place in its street's numbering. One such as "89-10" has none, since 89 may be its block.
    fileprivate var numberInRow: Int? {
        guard let houseNumber, !houseNumber.utf8.contains(UInt8(ascii: "-")) else { return nil }
        return HouseNumber.leadingValue(of: houseNumber)
    }
}
