import Glibc

/// A flat map in metres around one point, true to a few centimetres over the reach of a street.
struct Probe {
    private static let metresPerUnit: Double = 0.011_119_508
    private static let pole: Int = 900_000_000
    /// Beyond 88°, meridians converge too fast to be drawn parallel.
    private static let polarCircle: Int = 880_000_000

    let point: GridPoint
    private let metresPerUnitEast: Double
    private let isPolar: Bool

    init(_ point: GridPoint) {
        self.point = point
        isPolar = point.y.magnitude > Self.polarCircle
        metresPerUnitEast = isPolar ? 0 : Self.metresPerUnit * cos(Self.radians(point.y))
    }

    /// Where `other` lies, with the probe at the origin.
    @inline(__always) func offset(of other: GridPoint) -> SIMD2<Double> {
        if isPolar { return polarOffset(of: other) }
        return SIMD2(
            Double(GridPoint.wrapped(other.x &- point.x)) * metresPerUnitEast,
            Double(other.y &- point.y) * Self.metresPerUnit)
    }

    /// No point of `box` is nearer than the root of this.
    @inline(__always) func squaredDistance(to box: Box) -> Double {
        let across = abs(GridPoint.wrapped(box.west &+ box.width >> 1 &- point.x)) &- (box.width &+ 1) >> 1
        let east = Double(max(across, 0)) * metresPerUnitEast
        let north = Double(max(box.south &- point.y, point.y &- box.north, 0)) * Self.metresPerUnit
        return east * east + north * north
    }

    private func polarOffset(of other: GridPoint) -> SIMD2<Double> {
        let pole = point.y > 0 ? Self.pole : -Self.pole
        let radius = abs(Double(pole &- other.y)) * Self.metresPerUnit
        let turn = Self.radians(other.x &- point.x)
        return SIMD2(radius * sin(turn), radius * cos(turn) - abs(Double(pole &- point.y)) * Self.metresPerUnit)
    }

    private static func radians(_ units: Int) -> Double { Double(units) * (.pi / 180 / GridPoint.unitsPerDegree) }
}

/// The point of a segment that is nearest to the origin, as a share of the way and as a squared distance.
@inline(__always) func approach(from start: SIMD2<Double>, to end: SIMD2<Double>) -> (share: Double, squared: Double) {
    let step = end - start
    let length = step.x * step.x + step.y * step.y
    let share = length > 0 ? min(max(-(start.x * step.x + start.y * step.y) / length, 0), 1) : 0
    let nearest = start + step * share
    return (share, nearest.x * nearest.x + nearest.y * nearest.y)
}
