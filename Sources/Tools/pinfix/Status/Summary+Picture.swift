extension Summary {
    private static let largestRadius: Int = 14

    /// The live view: at most `rows` lines, none wider than `columns`.
    func picture(columns: Int, rows: Int) -> [String] {
        guard columns > 0, rows > 0 else { return [] }
        // In a very low window the signal matters most, since the view is for aiming.
        let chosen = rows < 8 ? [facts[3].text.isEmpty ? facts[0] : facts[3]] : facts
        var top = chosen.flatMap { lines(of: $0, columns: columns, wraps: false) }
        let trouble = troubles.flatMap { lines(of: $0, columns: columns, wraps: true) }
        // With no sky to draw, the reason may have the whole window.
        top += trouble.prefix(satellites.isEmpty ? rows : rows / 8)
        if rows >= 16, trouble.isEmpty { top.append("") }
        let bottom = rows >= 12 ? [style.paint(style.fitting(legend(columns: columns), into: columns), .faint)] : []
        var canvas = Canvas(columns: min(columns, 400), rows: min(rows, 200) - top.count - bottom.count)
        drawSky(on: &canvas)
        return Array((top + canvas.lines(in: style) + bottom).prefix(rows))
    }

    /// The bars go beside the plot, or below it in a narrow window, or alone in a tiny one.
    private func drawSky(on canvas: inout Canvas) {
        let beside = min((canvas.rows - 1) / 2, (canvas.columns - SignalBars.narrowest - 4) / 4)
        let above = min((canvas.rows * 2 / 3 - 1) / 2, (canvas.columns - 1) / 4)
        let plot = SkyPlot(radius: min(max(beside, above), Self.largestRadius))
        var bars = SignalBars(left: 0, top: 0)
        if plot.radius >= 3 {
            plot.draw(satellites, on: &canvas, style: style)
            if beside >= plot.radius { bars.left = plot.columns + 3 } else { bars.top = plot.rows }
        }
        bars.draw(satellites, on: &canvas, style: style)
    }

    private func legend(columns: Int) -> String {
        let marks = style.hasUnicode ? "● used  ○ heard  x silent" : "* used  o heard  x silent"
        return marks + (columns >= 72 ? "   bars in dB-Hz: 35 and up is good" : "") + "   q quits"
    }
}
