import Geo
import PinfixLinux
import PinfixText

/// One line on a terminal's standard error that says how the search is going.
struct ProgressLine {
    private(set) var deadline: Instant?
    private var start: Instant?

    mutating func update(at now: Instant, status: () -> Status) {
        guard deadline.map({ $0 <= now }) ?? true else { return }
        start = start ?? now
        deadline = now + .seconds(1)
        let current = status()
        var parts = [current.state, "\((now - (start ?? now)).inSeconds.spelled(decimals: 0)) s"]
        if let heard = current.record.number("sats_heard") { parts.append("\(heard.spelled(decimals: 0)) heard") }
        if let accuracy = current.record.number("accuracy_m") { parts.append("±\(accuracy.spelled(decimals: 1)) m") }
        if current.record["waiting"] != nil { parts.append("waiting for NMEA") }
        if let address = current.record.text("address") { parts.append(address.printable) }
        // A line that wraps could not be written over.
        let width = (Descriptor.standardError.terminalSize?.columns ?? 80) - 1
        try? Descriptor.standardError.write("\r\u{1B}[K" + parts.joined(separator: ", ").prefix(width))
    }

    func clear() { try? Descriptor.standardError.write("\r\u{1B}[K") }
}
