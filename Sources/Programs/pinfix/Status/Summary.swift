import Geo
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixReceiver
import PinfixRecords
import PinfixText

/// A status in a few lines for people.
struct Summary {
    struct Row {
        var title: String
        var text: String
        var ink: Style.Ink = .plain
    }

    private static let margin: Int = 10
    private static let largestRadius: Int = 14

    let status: Status
    var style: Style = Style { Environment[$0] }

    var satellites: [Satellite] { status.satellites }

    /// All that is known, wrapped to the window.
    func lines(columns: Int) -> [String] {
        let more = status.journal.map { [Row(title: "Journal", text: $0)] } ?? []
        return (facts.filter { !$0.text.isEmpty } + troubles + sharing + more).flatMap {
            lines(of: $0, columns: columns, wraps: true)
        }
    }

    /// Always four, so that what is drawn below them stays put.
    var facts: [Row] {
        [
            state, Row(title: "Position", text: position), Row(title: "Address", text: place?.address?.text ?? ""),
            Row(title: "Signal", text: signal),
        ]
    }

    var troubles: [Row] {
        let waiting = status.waiting?.failure.message
        let kinds: [(title: String, text: String?, ink: Style.Ink)] = [
            ("Alarm", status.watch?.cause?.message, .red),
            ("Waiting", waiting == status.problem?.message ? nil : waiting, .yellow),
            ("Problem", status.problem?.message, .red), ("GPIO", status.gpioProblem, .red),
            ("Index", place?.address?.indexProblem, .red), ("Warning", status.warning?.message, .yellow),
        ]
        return kinds.compactMap { kind in kind.text.map { Row(title: kind.title, text: $0, ink: kind.ink) } }
    }

    private var sharing: [Row] {
        let clients = status.gpsdClients.map { Row(title: "gpsd", text: "\(String($0)) client\($0 == 1 ? "" : "s")") }
        guard let feed = status.chrony else { return clients.map { [$0] } ?? [] }
        let tally = "\(feed.state.rawValue), \(String(feed.samples)) sample\(feed.samples == 1 ? "" : "s") so far"
        let ink: Style.Ink = feed.state == .failing ? .red : feed.state == .waiting ? .yellow : .plain
        return [Row(title: "chrony", text: tally + (feed.message.map { ". " + $0 } ?? ""), ink: ink), clients]
            .compactMap { $0 }
    }

    /// A narrow window has no room for the titles.
    func lines(of row: Row, columns: Int, wraps: Bool) -> [String] {
        let margin = columns >= 48 ? Self.margin : 0
        let all = Self.wrap(row.text.printable, to: columns - margin)
        // Cut between words, since part of a number would pass for a whole one.
        let pieces = wraps ? all : [all.first ?? ""]
        return pieces.enumerated().map { index, piece in
            let title = index == 0 && margin > 0 ? row.title : ""
            let text = style.fitting(piece, into: columns - margin)
            return style.paint(title.padded(to: margin), .faint) + style.paint(text, row.ink)
        }
    }

    /// A word that is too long for a line, such as a path, is broken rather than lost.
    private static func wrap(_ text: String, to width: Int) -> [String] {
        let step = max(width, 1)
        return text.wrapped(to: step).flatMap { line in
            stride(from: 0, to: line.count, by: step).map { String(line.dropFirst($0).prefix(step)) }
        }
    }

    private var place: Place? { status.position?.place }

    private var state: Row {
        var parts = [status.state == .notRunning ? "not running" : status.state.rawValue]
        if let watch = status.watch { parts.append("watch " + watch.word) }
        if let wait = status.nextSearch { parts.append("next search in " + wait.spelledForPeople) }
        if let left = status.warmUpLeft {
            parts.append("warming up for at most " + left.spelledForPeople + " more")
        }
        if let link = status.link { parts.append(link.path + (link.baud.map { " at \(String($0)) baud" } ?? "")) }
        let isWell = [.done, .tracking, .paused].contains(status.state) && status.watch?.cause == nil
        let isIll = [.error, .lost, .notRunning].contains(status.state) || status.watch?.cause != nil
        return Row(title: "State", text: parts.joined(separator: ", "), ink: isWell ? .green : isIll ? .red : .bold)
    }

    private var position: String {
        guard let position = place?.position else { return "no fix" }
        var buffer = TextBuffer()
        buffer.append(position.fix.coordinate.latitude, decimals: 6)
        buffer.append(", ")
        buffer.append(position.fix.coordinate.longitude, decimals: 6)
        if let accuracy = position.accuracy {
            buffer.append(" \(style.hasUnicode ? "±" : "+/-")\(accuracy.value.spelled(decimals: 1)) m")
        }
        if let age = status.age?.duration { buffer.append(", \(age.spelledForPeople) ago") }
        if status.age?.isStale == true { buffer.append(" (stale)") }
        if let height = position.fix.altitude { buffer.append(", altitude \(height.value.spelled(decimals: 0)) m") }
        return buffer.string
    }

    private var signal: String {
        guard !satellites.isEmpty else { return status.link == nil ? "" : "no satellites listed" }
        let strengths = satellites.filter { $0.strength > 0 }.map { Double($0.strength) }.sorted(by: >)
        let used = satellites.filter { $0.isUsed }.count
        let tally = "\(String(used)) used, \(String(strengths.count)) heard, \(String(satellites.count)) in view"
        guard strengths.count >= 4 else { return tally }
        // A fix needs four, so this is the one figure to raise when aiming.
        return "best four \((strengths[..<4].reduce(0, +) / 4).spelled(decimals: 0)) dB-Hz, \(tally)"
    }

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
