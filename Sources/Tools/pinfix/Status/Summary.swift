import Geo
import PinfixOptions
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

    private let record: Record
    let satellites: [Satellite]
    let style: Style

    /// `record` is the service's `status` record.
    init(_ record: Record, satellites: [Satellite], style: Style) {
        self.record = record
        self.satellites = satellites
        self.style = style
    }

    /// All that is known, wrapped to the window.
    func lines(columns: Int) -> [String] {
        let more = record.text("journal").map { [Row(title: "Journal", text: $0)] } ?? []
        return (facts.filter { !$0.text.isEmpty } + troubles + more).flatMap {
            lines(of: $0, columns: columns, wraps: true)
        }
    }

    /// Always four, so that what is drawn below them stays put.
    var facts: [Row] {
        [
            state, Row(title: "Position", text: position), Row(title: "Address", text: record.text("address") ?? ""),
            Row(title: "Signal", text: signal),
        ]
    }

    var troubles: [Row] {
        let kinds: [(title: String, key: String, ink: Style.Ink)] = [
            ("Waiting", "waiting", .yellow), ("Problem", "message", .red), ("GPIO", "gpio_error", .red),
            ("Index", "address_error", .red),
        ]
        return kinds.compactMap { kind in
            guard let text = record.text(kind.key), kind.key != "waiting" || text != record.text("message") else {
                return nil
            }
            return Row(title: kind.title, text: text, ink: kind.ink)
        }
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

    private var state: Row {
        let word = record.text("state") ?? "unknown"
        var parts = [word == "not-running" ? "not running" : word]
        if let wait = record.number("next_search_s") { parts.append("next search in " + Self.span(wait)) }
        if let device = record.text("device") {
            parts.append(device + (record.number("baud").map { " at \($0.spelled(decimals: 0)) baud" } ?? ""))
        }
        let isWell = ["done", "tracking", "paused"].contains(word)
        let isIll = ["error", "lost", "not-running"].contains(word)
        return Row(title: "State", text: parts.joined(separator: ", "), ink: isWell ? .green : isIll ? .red : .bold)
    }

    private var position: String {
        guard let latitude = record.number("lat"), let longitude = record.number("lon") else { return "no fix" }
        var buffer = TextBuffer()
        buffer.append(latitude, decimals: 6)
        buffer.append(", ")
        buffer.append(longitude, decimals: 6)
        if let accuracy = record.number("accuracy_m") {
            buffer.append(" \(style.hasUnicode ? "±" : "+/-")\(accuracy.spelled(decimals: 1)) m")
        }
        if let age = record.number("age_s") { buffer.append(", \(Self.span(age)) ago") }
        if record["stale"] == .flag(true) { buffer.append(" (stale)") }
        if let height = record.number("alt_m") { buffer.append(", altitude \(height.spelled(decimals: 0)) m") }
        return buffer.string
    }

    private var signal: String {
        guard !satellites.isEmpty else { return record["device"] == nil ? "" : "no satellites listed" }
        let strengths = satellites.filter { $0.strength > 0 }.map { Double($0.strength) }.sorted(by: >)
        let used = satellites.filter { $0.isUsed }.count
        let tally = "\(String(used)) used, \(String(strengths.count)) heard, \(String(satellites.count)) in view"
        guard strengths.count >= 4 else { return tally }
        // A fix needs four, so this is the one figure to raise when aiming.
        return "best four \((strengths[..<4].reduce(0, +) / 4).spelled(decimals: 0)) dB-Hz, \(tally)"
    }

    private static func span(_ seconds: Double) -> String {
        let units: [(size: Double, name: String)] = [(86400, "days"), (3600, "h"), (60, "min")]
        let unit = units.first { seconds >= 2 * $0.size } ?? (1, "s")
        return "\((seconds / unit.size).rounded(.down).spelled(decimals: 0)) \(unit.name)"
    }
}
