import Geo
import PinfixDaemon
import PinfixEngine
import PinfixLinux
import PinfixReceiver
import PinfixText

/// One line on a terminal's standard error that says how the search is going.
struct ProgressLine {
    private(set) var deadline: Instant?
    private var start: Instant?

    mutating func update(for session: Session, from source: any EpochSource, at now: Instant) {
        guard deadline.map({ $0 <= now }) ?? true else { return }
        start = start ?? now
        deadline = now + .seconds(1)
        let place = session.position(in: session.snapshot)?.place
        let satellites = source.satellites
        var parts = [
            Status.State(session.status.phase).rawValue, "\((now - (start ?? now)).inSeconds.spelled(decimals: 0)) s",
        ]
        if !satellites.isEmpty { parts.append("\(String(satellites.filter { $0.strength > 0 }.count)) heard") }
        if let accuracy = place?.position.accuracy { parts.append("±\(accuracy.value.spelled(decimals: 1)) m") }
        if session.status.wantsReceiver, source.diagnosis != nil { parts.append("waiting for NMEA") }
        if let address = place?.address?.text { parts.append(address.printable) }
        // A line that wraps could not be written over.
        let width = (Descriptor.standardError.terminalSize?.columns ?? 80) - 1
        try? Descriptor.standardError.write("\r\u{1B}[K" + parts.joined(separator: ", ").prefix(width))
    }

    func clear() { try? Descriptor.standardError.write("\r\u{1B}[K") }
}
