import Geo
import PinfixControl

/// Lays the live view out: the summary's rows at the top, then the sky plot and the signal bars, then a legend.
extension Summary {
    /// The window heights, in rows, from which the picture has all four facts, a legend, and a gap under the facts.
    private static let rowsForAllFacts: Int = 8
    private static let rowsForLegend: Int = 12
    private static let rowsForGap: Int = 16
    /// From this width on, the legend also explains the bars.
    private static let columnsForLongLegend: Int = 72
    /// The sky plot's radius, in rows. If it would be smaller than this range, the plot is left out.
    private static let plotRadii: ClosedRange<Int> = 3...14
    /// The blank columns between the plot and the bars beside it.
    private static let plotGap: Int = 3
    /// A terminal may claim any size, so the canvas has a limit of its own.
    private static let largestCanvas: (columns: Int, rows: Int) = (400, 200)

    /// Returns at most `rows` lines, none of them wider than `columns`.
    func picture(columns: Int, rows: Int) -> [String] {
        guard columns > 0, rows > 0 else { return [] }
        let top = heading(columns: columns, rows: rows)
        let bottom = rows >= Self.rowsForLegend ? [legend(columns: columns)] : []
        var canvas = Canvas(
            columns: min(columns, Self.largestCanvas.columns),
            rows: min(rows, Self.largestCanvas.rows) - top.count - bottom.count)
        drawSky(on: &canvas)
        return Array((top + canvas.lines(in: style) + bottom).prefix(rows))
    }

    private func heading(columns: Int, rows: Int) -> [String] {
        var shownFacts = facts
        if rows < Self.rowsForAllFacts {
            // The view is for aiming an antenna, so a very low window keeps the signal row if there is one.
            shownFacts = signal.text.isEmpty ? [state] : [signal]
        }
        // Each fact gets exactly one line, so that the plot below keeps its place.
        var lines = shownFacts.flatMap { $0.lines(columns: columns, style: style).prefix(1) }
        let troubleLines = troubles.flatMap { $0.lines(columns: columns, style: style) }
        // Troubles get an eighth of the window, or all of it if there are no satellites to draw.
        let troubleRows = status.satellites.isEmpty ? rows : rows / 8
        lines += troubleLines.prefix(troubleRows)
        if rows >= Self.rowsForGap, troubleLines.isEmpty { lines.append("") }
        return lines
    }

    /// Puts the bars beside the plot or below it, whichever allows the larger plot. A tiny window gets only the bars.
    private func drawSky(on canvas: inout Canvas) {
        let radiusWithBarsBeside = SkyPlot.largestRadius(
            columns: canvas.columns - Self.plotGap - SignalBars.narrowest, rows: canvas.rows)
        // Bars below the plot get at least a third of the rows.
        let radiusWithBarsBelow = SkyPlot.largestRadius(columns: canvas.columns, rows: canvas.rows * 2 / 3)
        let radius = min(max(radiusWithBarsBeside, radiusWithBarsBelow), Self.plotRadii.upperBound)
        var bars = SignalBars(left: 0, top: 0)
        if Self.plotRadii.contains(radius) {
            let plot = SkyPlot(radius: radius)
            plot.draw(status.satellites, on: &canvas, style: style)
            if radiusWithBarsBeside >= radius {
                bars.left = plot.columns + Self.plotGap
            } else {
                bars.top = plot.rows
            }
        }
        bars.draw(status.satellites, on: &canvas, style: style)
    }

    private func legend(columns: Int) -> String {
        var parts = [style.hasUnicode ? "● used  ○ heard  x silent" : "* used  o heard  x silent"]
        if columns >= Self.columnsForLongLegend {
            parts.append("bars in dB-Hz: \(String(Satellite.goodStrength)) and up is good")
        }
        parts.append("q quits")
        return style.paint(style.fitting(parts.joined(separator: "   "), into: columns), .faint)
    }
}
