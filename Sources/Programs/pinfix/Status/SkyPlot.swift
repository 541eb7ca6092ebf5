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
        func put(_ text: String, at spot: Spot, ink: Style.Ink) {
            canvas.draw(text, column: spot.column, row: spot.row, ink: ink)
        }
        let dot = String(style.glyph("·", or: "."))
        for (elevation, step) in radius >= 5 ? [(0.0, 45.0), (45.0, 120.0)] : [(0.0, 45.0)] {
            for azimuth in stride(from: 0, to: 360, by: 90 / (90 * Double(radius) / step).rounded()) {
                put(dot, at: spot(elevation: elevation, azimuth: azimuth), ink: .faint)
            }
        }
        put("+", at: spot(elevation: 90, azimuth: 0), ink: .faint)
        var taken: Set<Spot> = []
        for (index, letter) in ["N", "E", "S", "W"].enumerated() {
            let place = spot(elevation: 0, azimuth: 90 * Double(index))
            put(letter, at: place, ink: .bold)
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
            put(String(satellite.mark(in: style)), at: place, ink: satellite.ink)
            taken.insert(place)
        }
        for (satellite, place) in placed.reversed() where radius >= 4 {
            let length = satellite.label.count
            // A blank at its far end keeps a label apart from the next mark.
            let sides = [place.column + 1..<place.column + length + 2, place.column - length - 1..<place.column]
            let free = sides.first { side in
                side.lowerBound >= -1 && side.upperBound <= columns + 1
                    && !side.contains { taken.contains(Spot(column: $0, row: place.row)) }
            }
            guard let free else { continue }
            let start = free.lowerBound > place.column ? free.lowerBound : free.lowerBound + 1
            put(satellite.label, at: Spot(column: start, row: place.row), ink: satellite.ink)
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
}

/// A bar for each satellite, in as many columns as it takes.
struct SignalBars {
    static let narrowest: Int = 18
    private static let widest: Int = 36
    /// The mark, the label, the number and the gaps.
    private static let margin: Int = 11
    private static let fullStrength: Int = 50

    var left: Int
    var top: Int

    /// Fills the canvas to the right of `left` and below `top`.
    func draw(_ satellites: [Satellite], on canvas: inout Canvas, style: Style) {
        let width = canvas.columns - left
        let rows = canvas.rows - top
        guard rows > 0, !satellites.isEmpty else { return }
        let columnCount = min(max(width / Self.narrowest, 1), (satellites.count + rows - 1) / rows)
        let pitch = min(width / columnCount, Self.widest)
        let room = rows * columnCount
        let count = satellites.count <= room ? satellites.count : max(room - 1, 1)
        // The strongest are shown, but in a fixed order, so that a bar stays put while the antenna moves.
        let shown = satellites.sorted { $0.strength > $1.strength }.prefix(count).sorted { $0.label < $1.label }
        for (index, satellite) in shown.enumerated() {
            let column = left + index / rows * pitch
            let row = top + index % rows
            let strength = min(max(satellite.strength, 0), 99)
            let figure = strength == 0 ? " -" : (strength < 10 ? " " : "") + String(strength)
            let text = "\(String(satellite.mark(in: style))) \(satellite.label.padded(to: 4)) \(figure)"
            canvas.draw(text, column: column, row: row, ink: strength == 0 ? .faint : .plain)
            let bar = bar(strength, width: max(pitch - Self.margin, 0), style: style)
            canvas.draw(bar, column: column + Self.margin - 1, row: row, ink: satellite.ink)
        }
        guard count < satellites.count, count < room else { return }
        let more = "+\(String(satellites.count - count)) weaker"
        canvas.draw(more, column: left + count / rows * pitch, row: top + count % rows, ink: .faint)
    }

    private func bar(_ strength: Int, width: Int, style: Style) -> String {
        let eighths = min(strength, Self.fullStrength) * width * 8 / Self.fullStrength
        guard style.hasUnicode else { return String(repeating: "#", count: (eighths + 4) / 8) }
        return String(repeating: "█", count: eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
    }
}
