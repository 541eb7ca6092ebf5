import PinfixAddressIndex
import PinfixLinux
import PinfixLocation

/// Collects a journey's tracks with a bounded number of points. The longer they are, the more they are straightened.
final class TrackSketch: JourneyWriter {
    /// They take about 35 KB as JSON.
    private static let mostPoints: Int = 3000
    /// In metres. If even this much straightening leaves too many points, the oldest tracks are left out.
    private static let widestTolerance: Double = 500
    /// A line is straightened this many points at a time, as the work can grow with the square of their number.
    private static let pieceSize: Int = 64

    private(set) var lines: [[GridPoint]] = []
    private(set) var tags: [Tag] = []
    private var pointCount: Int = 0
    private var isLineOpen: Bool = false
    /// In metres: how far a point may lie from the line that stands for it. It only grows.
    private var tolerance: Double = 0.5

    func add(waypoint: PlacedEvent) {
        if let tag = waypoint.tag { tags.append(tag) }
    }

    func add(point: PlacedEvent, toTrack number: Int) {
        if !isLineOpen { lines.append([]) }
        isLineOpen = true
        lines[lines.count - 1].append(GridPoint(point.coordinate))
        pointCount += 1
        if pointCount >= 2 * Self.mostPoints { thin() }
    }

    func endTrack() { isLineOpen = false }

    func finish() { thin() }

    private func straightened(_ line: [GridPoint]) -> [GridPoint] {
        var result = Array(line.prefix(1))
        // Each piece begins with the point that ends the one before.
        for start in stride(from: 0, to: line.count - 1, by: Self.pieceSize) {
            result += line[start...].prefix(Self.pieceSize + 1).simplified(tolerance: tolerance).dropFirst()
        }
        return result
    }

    private func thin() {
        while pointCount > Self.mostPoints {
            if tolerance < Self.widestTolerance {
                lines = lines.map(straightened)
            } else if lines.count > 1 {
                lines.removeFirst()
            } else {
                lines[0].removeFirst(pointCount - Self.mostPoints)
            }
            pointCount = lines.reduce(0) { $0 + $1.count }
            if pointCount > Self.mostPoints { tolerance *= 1.5 }
        }
    }
}
