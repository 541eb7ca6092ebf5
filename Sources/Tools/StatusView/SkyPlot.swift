import Geo
import Glibc

/// Draws the sky like a map: north at the top, the horizon at the rim, and the zenith in the middle.
struct SkyPlot {
    private struct Spot: Hashable {
        var column: Int
        var row: Int
    }

    /// A smaller plot has no room for the satellites' labels.
    private static let smallestWithLabels: Int = 4
    /// A smaller plot has no room for the ring at 45° of elevation.
    private static let smallestWithInnerRing: Int = 5

    /// The radius in rows. It is twice that in columns, because a character is about twice as tall as it is wide.
    let radius: Int

    var rows: Int { 2 * radius + 1 }
    var columns: Int { 4 * radius + 1 }

    /// The radius of the largest plot that fits into this space.
    static func largestRadius(columns: Int, rows: Int) -> Int { min((rows - 1) / 2, (columns - 1) / 4) }

    func draw(_ satellites: [Satellite], on canvas: inout Canvas, style: Style) {
        drawGrid(on: &canvas, style: style)
        // The cells that a label must not cover.
        var taken: Set<Spot> = []
        for (letter, azimuth) in [("N", 0.0), ("E", 90.0), ("S", 180.0), ("W", 270.0)] {
            let spot = spot(elevation: 0, azimuth: azimuth)
            canvas.draw(letter, column: spot.column, row: spot.row, ink: .bold)
            taken.insert(spot)
        }
        // Draw the weakest first, so that the stronger mark stays visible where two share a cell.
        let weakestFirst = satellites.sorted { $0.strength < $1.strength }
        for satellite in weakestFirst {
            guard let spot = spot(of: satellite) else { continue }
            canvas.draw(String(satellite.mark(in: style)), column: spot.column, row: spot.row, ink: satellite.ink)
            taken.insert(spot)
        }
        guard radius >= Self.smallestWithLabels else { return }
        // Label the strongest first, so that the weak ones go without where room is short.
        for satellite in weakestFirst.reversed() {
            drawLabel(of: satellite, on: &canvas, avoiding: &taken)
        }
    }

    private func drawGrid(on canvas: inout Canvas, style: Style) {
        drawRing(elevation: 0, dotsPerQuarter: 2 * radius, on: &canvas, style: style)
        if radius >= Self.smallestWithInnerRing {
            let dotsPerQuarter = Int((0.75 * Double(radius)).rounded())
            drawRing(elevation: 45, dotsPerQuarter: dotsPerQuarter, on: &canvas, style: style)
        }
        let zenith = spot(elevation: 90, azimuth: 0)
        canvas.draw("+", column: zenith.column, row: zenith.row, ink: .faint)
    }

    private func drawRing(elevation: Double, dotsPerQuarter: Int, on canvas: inout Canvas, style: Style) {
        let dot = String(style.glyph("·", or: "."))
        for azimuth in stride(from: 0, to: 360, by: 90 / Double(dotsPerQuarter)) {
            let spot = spot(elevation: elevation, azimuth: azimuth)
            canvas.draw(dot, column: spot.column, row: spot.row, ink: .faint)
        }
    }

    /// Puts the label to the right of the satellite's mark, or else to the left. If neither side is free, it is left
    /// out.
    private func drawLabel(of satellite: Satellite, on canvas: inout Canvas, avoiding taken: inout Set<Spot>) {
        guard let mark = spot(of: satellite) else { return }
        let length = satellite.label.count
        let rightStart = mark.column + 1
        let leftStart = mark.column - length
        // Each side also reserves one blank cell at its far end, which keeps the label apart from the next mark.
        let sides: [(start: Int, reserved: ClosedRange<Int>)] = [
            (rightStart, rightStart...(rightStart + length)), (leftStart, (leftStart - 1)...(mark.column - 1)),
        ]
        for side in sides {
            let cells = side.reserved.map { Spot(column: $0, row: mark.row) }
            let isInsidePlot = side.start >= 0 && side.start + length <= columns
            guard isInsidePlot, taken.isDisjoint(with: cells) else { continue }
            canvas.draw(satellite.label, column: side.start, row: mark.row, ink: satellite.ink)
            taken.formUnion(cells)
            return
        }
    }

    /// Returns nil if the receiver gave no valid direction for the satellite.
    private func spot(of satellite: Satellite) -> Spot? {
        guard let elevation = satellite.elevation?.value, (0...90).contains(elevation),
            let azimuth = satellite.azimuth?.value, (0...360).contains(azimuth)
        else { return nil }
        return spot(elevation: elevation, azimuth: azimuth)
    }

    private func spot(elevation: Double, azimuth: Double) -> Spot {
        let distance = Double(radius) * (90 - elevation) / 90
        let angle = azimuth * .pi / 180
        return Spot(
            column: 2 * radius + Int((2 * distance * sin(angle)).rounded()),
            row: radius - Int((distance * cos(angle)).rounded()))
    }
}
