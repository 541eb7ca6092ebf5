import Geo
import PinfixText

/// Draws one entry for each satellite, such as `● G09  37 ██████`. The entries fill as many lists, side by side, as
/// they need and the canvas has room for.
struct SignalBars {
    /// The least and the greatest width of one list, in characters.
    static let narrowest: Int = 18
    private static let widest: Int = 36
    /// The width of what comes before the bar: the mark, the label, the strength and their spaces.
    private static let captionWidth: Int = 10
    /// The strength, in dB-Hz, that fills a bar.
    private static let fullStrength: Int = 50
    /// The end of a bar, for each number of eighths of a character.
    private static let partialBlocks: [String] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"]

    var left: Int
    var top: Int

    /// Fills the canvas to the right of `left` and below `top`.
    func draw(_ satellites: [Satellite], on canvas: inout Canvas, style: Style) {
        let width = canvas.columns - left
        let rows = canvas.rows - top
        guard rows > 0, !satellites.isEmpty else { return }
        let listsNeeded = (satellites.count + rows - 1) / rows
        let listsThatFit = max(width / Self.narrowest, 1)
        let listCount = min(listsNeeded, listsThatFit)
        let listWidth = min(width / listCount, Self.widest)
        func position(ofEntry index: Int) -> (column: Int, row: Int) {
            (left + index / rows * listWidth, top + index % rows)
        }

        // If not all fit, the last entry says how many are left out.
        let capacity = rows * listCount
        let shownCount = satellites.count <= capacity ? satellites.count : max(capacity - 1, 1)
        // The strongest are shown, but sorted by label, so that a bar keeps its place while the antenna moves.
        let strongest = satellites.sorted { $0.strength > $1.strength }.prefix(shownCount)
        for (index, satellite) in strongest.sorted(by: { $0.label < $1.label }).enumerated() {
            let (column, row) = position(ofEntry: index)
            drawEntry(of: satellite, on: &canvas, column: column, row: row, width: listWidth, style: style)
        }
        if shownCount < satellites.count, shownCount < capacity {
            let (column, row) = position(ofEntry: shownCount)
            canvas.draw("+\(String(satellites.count - shownCount)) weaker", column: column, row: row, ink: .faint)
        }
    }

    private func drawEntry(
        of satellite: Satellite, on canvas: inout Canvas, column: Int, row: Int, width: Int, style: Style
    ) {
        let strength = min(max(satellite.strength, 0), 99)
        let figure =
            switch strength {
            case 0: " -"
            case 1...9: " " + String(strength)
            default: String(strength)
            }
        let caption = "\(String(satellite.mark(in: style))) \(satellite.label.padded(to: 4)) \(figure)"
        canvas.draw(caption, column: column, row: row, ink: strength == 0 ? .faint : .plain)
        // One blank column separates a full bar from the next list.
        let barWidth = max(width - Self.captionWidth - 1, 0)
        let bar = bar(strength, width: barWidth, style: style)
        canvas.draw(bar, column: column + Self.captionWidth, row: row, ink: satellite.ink)
    }

    private func bar(_ strength: Int, width: Int, style: Style) -> String {
        let eighths = min(strength, Self.fullStrength) * width * 8 / Self.fullStrength
        guard style.hasUnicode else { return String(repeating: "#", count: (eighths + 4) / 8) }
        return String(repeating: "█", count: eighths / 8) + Self.partialBlocks[eighths % 8]
    }
}
