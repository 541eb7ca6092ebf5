import Geo
import Glibc

/// The sky from above: north at the top, the horizon at the rim, the zenith in the middle.
struct SkyPlot {
    private struct Spot: Hashable {
        var column: Int
        var row: Int
    }

    /// In rows. A character is about twice as tall as it is wide.
    let radius: Int

    var rows: Int { 2 * radius + 1 }
    var columns: Int { 4 * radius + 1 }

    func draw(_ satellites: [Satellite], on canvas: inout Canvas, style: Style) {
        let dot = String(style.glyph("·", or: "."))
        for (elevation, step) in radius >= 5 ? [(0.0, 45.0), (45.0, 120.0)] : [(0.0, 45.0)] {
            for azimuth in stride(from: 0, to: 360, by: 90 / (90 * Double(radius) / step).rounded()) {
                put(dot, at: spot(elevation: elevation, azimuth: azimuth), ink: .faint, on: &canvas)
            }
        }
        put("+", at: spot(elevation: 90, azimuth: 0), ink: .faint, on: &canvas)
        var taken: Set<Spot> = []
        for (index, letter) in ["N", "E", "S", "W"].enumerated() {
            let place = spot(elevation: 0, azimuth: 90 * Double(index))
            put(letter, at: place, ink: .bold, on: &canvas)
            taken.insert(place)
        }
        // Weakest first, so that where two meet the stronger shows.
        let placed: [(Satellite, Spot)] = satellites.sorted { $0.strength < $1.strength }.compactMap { satellite in
            guard let up = satellite.elevation?.value, let round = satellite.azimuth?.value,
                (0...90).contains(up), (0...360).contains(round)
            else { return nil }
            return (satellite, spot(elevation: up, azimuth: round))
        }
        for (satellite, place) in placed {
            put(String(satellite.mark(in: style)), at: place, ink: satellite.ink, on: &canvas)
            taken.insert(place)
        }
        for (satellite, place) in placed.reversed() where radius >= 4 {
            let length = satellite.label.count
            // A blank at its far end keeps a label apart from the next mark.
            let sides = [
                place.column + 1..<place.column + length + 2, place.column - length - 1..<place.column,
            ]
            let free = sides.first { side in
                side.lowerBound >= -1 && side.upperBound <= columns + 1
                    && !side.contains { taken.contains(Spot(column: $0, row: place.row)) }
            }
            guard let free else { continue }
            let start = free.lowerBound > place.column ? free.lowerBound : free.lowerBound + 1
            put(satellite.label, at: Spot(column: start, row: place.row), ink: satellite.ink, on: &canvas)
            taken.formUnion(free.map { Spot(column: $0, row: place.row) })
        }
    }

    private func spot(elevation: Double, azimuth: Double) -> Spot {
        let distance = Double(radius) * (90 - elevation) / 90
        let angle = azimuth * .pi / 180
        return Spot(
            column: 2 * radius + Int((2 * distance * sin(angle)).rounded()),
            row: radius - Int((distance * cos(angle)).rounded()))
    }

    private func put(_ text: String, at spot: Spot, ink: Style.Ink, on canvas: inout Canvas) {
        canvas.draw(text, column: spot.column, row: spot.row, ink: ink)
    }
}
