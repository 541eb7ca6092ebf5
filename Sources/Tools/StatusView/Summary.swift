import Geo
import PinfixControl
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords
import PinfixText

/// Words the service's status as a few titled rows for people.
package struct Summary {
    let status: Status
    let style: Style
    private let units: Units

    /// Takes the style from the environment.
    package init(status: Status, units: Units) {
        self.init(status: status, style: Style { Environment[$0] }, units: units)
    }

    init(status: Status, style: Style, units: Units = .metric) {
        self.status = status
        self.style = style
        self.units = units
    }

    /// Every row that has something to say, wrapped to `columns`.
    package func lines(columns: Int) -> [String] {
        let rows = facts + troubles + [chrony, gpsd, Row(title: "Journal", text: status.journal ?? "")]
        return rows.filter { !$0.text.isEmpty }.flatMap { $0.lines(columns: columns, style: style) }
    }

    /// The main rows. One with nothing to say has an empty text, so that the live view's layout does not jump.
    var facts: [Row] {
        let position = Row(title: "Position", text: positionText)
        let address = Row(title: "Address", text: place?.address?.text ?? "")
        return [state] + watchRows + [position, address, signal]
    }

    /// The circle of a running watch, and where the boat lies in it.
    private var watchRows: [Row] {
        guard let detail = status.watchDetail else { return [] }
        var circle = "\(detail.region.name.cited), radius \(units.spelled(distance: detail.region.radius.value))"
        if let left = detail.snoozeLeft { circle += ", sounds again in " + left.spelledForPeople }
        let hedge = status.watch?.hedge ?? ""
        let reading = detail.reading.map { hedge + $0.spelled(in: units) }
        let whereabouts = reading ?? "not known, as there is no current fix"
        return [Row(title: "Watch", text: circle), Row(title: "Boat", text: whereabouts)]
    }

    /// A row for each alarm, problem and warning that the status has.
    var troubles: [Row] {
        let alarm = status.watch?.cause.map { Row(title: "Alarm", text: $0.message, ink: .red) }
        return (alarm.map { [$0] } ?? []) + problems
    }

    /// The troubles other than an alarm.
    package var problems: [Row] {
        var rows: [Row] = []
        func add(_ title: String, _ text: String?, _ ink: Style.Ink) {
            if let text { rows.append(Row(title: title, text: text, ink: ink)) }
        }
        // After a failed search, the problem repeats what the service is waiting for.
        let waiting = status.waiting?.failure.message
        if waiting != status.problem?.message { add("Waiting", waiting, .yellow) }
        add("Problem", status.problem?.message, .red)
        if status.link?.load == .saturated { add("Line", "\(LineLoad.finding) \(LineLoad.remedy)", .yellow) }
        if status.settingsProblem != status.problem?.message { add("Settings", status.settingsProblem, .red) }
        if status.mapProblem != status.problem?.message { add("Extract", status.mapProblem, .red) }
        add("Extract", status.indexing, .yellow)
        add("GPIO", status.gpioProblem, .red)
        add("Hook", status.hookProblem, .red)
        add("Index", place?.address?.indexProblem, .red)
        add("Warning", status.warning?.message, .yellow)
        return rows
    }

    var state: Row {
        var parts = [status.state == .notRunning ? "not running" : status.state.rawValue]
        if let watch = status.watch { parts.append("watch " + watch.word) }
        if let wait = status.nextSearch { parts.append("next search in " + wait.spelledForPeople) }
        if let left = status.warmUpLeft { parts.append("warming up for at most \(left.spelledForPeople) more") }
        if let link = status.link {
            let speed = link.baud.map { " at \(String($0)) baud" } ?? ""
            parts.append(link.path + speed)
        }
        return Row(title: "State", text: parts.joined(separator: ", "), ink: stateInk)
    }

    var signal: Row { Row(title: "Signal", text: signalText) }

    private var place: Place? { status.position?.place }

    private var stateInk: Style.Ink {
        if status.watch?.cause != nil { return .red }
        switch status.state {
        case .done, .tracking, .paused: return .green
        case .error, .lost, .notRunning: return .red
        case .idle, .searching: return .bold
        }
    }

    private var positionText: String {
        guard let position = place?.position else { return "no fix" }
        var buffer = TextBuffer()
        buffer.append(position.fix.coordinate.latitude, decimals: 6)
        buffer.append(", ")
        buffer.append(position.fix.coordinate.longitude, decimals: 6)
        if let accuracy = position.accuracy {
            let plusOrMinus = style.hasUnicode ? "±" : "+/-"
            buffer.append(" \(plusOrMinus)\(units.spelled(length: accuracy.value, decimals: 1))")
        }
        if let age = status.age?.spelledForPeople { buffer.append(", \(age) ago") }
        if status.age?.isStale == true { buffer.append(" (stale)") }
        if let height = position.fix.altitude { buffer.append(", altitude \(units.spelled(length: height.value))") }
        if let speedText { buffer.append(", " + speedText) }
        return buffer.string
    }

    /// A fix has a course only while the receiver moves. The speed of a standing one is noise.
    package var speedText: String? {
        guard status.age?.isStale == false, let fix = place?.position.fix, fix.course != nil else { return nil }
        return fix.metresPerSecond.map(units.spelled(speed:))
    }

    package var signalText: String {
        let satellites = status.satellites
        guard !satellites.isEmpty else { return status.link == nil ? "" : "no satellites listed" }
        let strengths = satellites.filter { $0.strength > 0 }.map { Double($0.strength) }.sorted(by: >)
        let usedCount = satellites.filter { $0.isUsed }.count
        let tally = "\(String(usedCount)) used, \(String(strengths.count)) heard, \(String(satellites.count)) in view"
        guard strengths.count >= 4 else { return tally }
        // A fix needs four satellites, so the mean of the four strongest is the figure to raise when aiming an antenna.
        let mean = strengths.prefix(4).reduce(0, +) / 4
        return "best four \(mean.spelled(decimals: 0)) dB-Hz, \(tally)"
    }

    private var chrony: Row {
        guard let feed = status.chrony else { return Row(title: "chrony", text: "") }
        var text = "\(feed.state.rawValue), \(Self.count(feed.samples, of: "sample")) so far"
        if let message = feed.message { text += ". " + message }
        let ink: Style.Ink =
            switch feed.state {
            case .sending: .plain
            case .waiting: .yellow
            case .failing: .red
            }
        return Row(title: "chrony", text: text, ink: ink)
    }

    private var gpsd: Row { Row(title: "gpsd", text: status.gpsdClients.map { Self.count($0, of: "client") } ?? "") }

    private static func count(_ number: Int, of noun: String) -> String {
        number == 1 ? "1 \(noun)" : "\(String(number)) \(noun)s"
    }
}
