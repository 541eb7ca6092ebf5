import Glibc

/// The position that a search is about, with a flat map in metres around it.
///
/// The flat map is accurate to a few centimetres over the few hundred metres in which houses and streets are sought.
package struct QueryPoint {
    /// The length of 1e-7° of latitude.
    private static let metresPerUnitNorth: Double = 0.011_119_508
    /// Beyond 88°, meridians converge too fast to be drawn as parallel lines, so the map is drawn around the pole.
    private static let polarLatitude: Int = 880_000_000

    package let point: GridPoint
    /// Near a pole this is 0, so that a difference of longitude never rules out a box.
    private let metresPerUnitEast: Double
    private let isPolar: Bool

    package init(_ point: GridPoint) {
        self.point = point
        isPolar = point.y.magnitude > Self.polarLatitude
        metresPerUnitEast = isPolar ? 0 : Self.metresPerUnitNorth * cos(Self.radians(point.y))
    }

    /// Returns where `other` lies on the flat map, in metres east and north of this point.
    package func offset(of other: GridPoint) -> SIMD2<Double> {
        if isPolar { return polarOffset(of: other) }
        let east = Double(GridPoint.wrapped(other.x &- point.x)) * metresPerUnitEast
        let north = Double(other.y &- point.y) * Self.metresPerUnitNorth
        return SIMD2(east, north)
    }

    /// Returns the squared distance in metres to the nearest point of `box`, or slightly less. Inside the box it is 0.
    @inline(__always) package func squaredDistance(to box: Box) -> Double {
        let toMiddle = abs(GridPoint.wrapped(box.west &+ (box.width >> 1) &- point.x))
        let halfWidth = (box.width &+ 1) >> 1
        let east = Double(max(toMiddle &- halfWidth, 0)) * metresPerUnitEast
        let north = Double(max(box.south &- point.y, point.y &- box.north, 0)) * Self.metresPerUnitNorth
        return east * east + north * north
    }

    /// Returns a box that holds every point within `metres`. Near a pole, it goes right round the globe.
    func box(reaching metres: Double) -> Box {
        let limit = Double(GridPoint.halfTurn)
        let east = Int(min(metres / metresPerUnitEast, limit)) + 1
        let north = Int(min(metres / Self.metresPerUnitNorth, limit)) + 1
        return Box(west: point.x - east, south: point.y - north, east: point.x + east, north: point.y + north)
    }

    /// Projects `other` by its distance from the pole and its longitude, and then moves this point to the origin.
    private func polarOffset(of other: GridPoint) -> SIMD2<Double> {
        let pole = point.y > 0 ? GridPoint.northPole : -GridPoint.northPole
        let ownRadius = abs(Double(pole - point.y)) * Self.metresPerUnitNorth
        let radius = abs(Double(pole - other.y)) * Self.metresPerUnitNorth
        let angle = Self.radians(other.x - point.x)
        return SIMD2(radius * sin(angle), radius * cos(angle) - ownRadius)
    }

    private static func radians(_ units: Int) -> Double { Double(units) * (.pi / 180 / GridPoint.unitsPerDegree) }
}

/// Finds the point of a line segment that is nearest to the origin.
///
/// `share` says where that point lies, from 0 at `start` to 1 at `end`. `squared` is its squared distance.
@inlinable package func closestApproach(
    from start: SIMD2<Double>, to end: SIMD2<Double>
) -> (share: Double, squared: Double) {
    let step = end - start
    let squaredLength = dotProduct(step, step)
    let share = squaredLength > 0 ? min(max(-dotProduct(start, step) / squaredLength, 0), 1) : 0
    let nearest = start + step * share
    return (share, dotProduct(nearest, nearest))
}

@inlinable package func dotProduct(_ left: SIMD2<Double>, _ right: SIMD2<Double>) -> Double {
    left.x * right.x + left.y * right.y
}

/// The cross product. It is positive if `right` points to the left of `left`'s direction.
@inlinable package func crossProduct(_ left: SIMD2<Double>, _ right: SIMD2<Double>) -> Double {
    left.x * right.y - left.y * right.x
}
