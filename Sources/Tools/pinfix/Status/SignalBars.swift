import Geo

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
        let shown = satellites.sorted { $0.strength > $1.strength }.prefix(count).sorted {
            $0.label < $1.label
        }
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
