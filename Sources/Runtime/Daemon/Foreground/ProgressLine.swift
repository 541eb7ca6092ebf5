import Geo
import PinfixControl
import PinfixEngine
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixText

/// One line on a terminal's standard error that says how the search is going. It is redrawn once a second.
struct ProgressLine {
    /// Returns to the start of the line, and erases it.
    private static let erase: String = "\r\u{1B}[K"

    private let units: Units
    private(set) var deadline: Instant?
    private var start: Instant?
    /// The position whose address is being looked up.
    private var asked: Position?
    private var address: String?

    init(units: Units) { self.units = units }

    mutating func update(from engine: Engine, session: Session, addresses: AddressFinder, at now: Instant) {
        let isDue = deadline.map { $0 <= now } ?? true
        if isDue, asked == nil { asked = session.snapshot.livePosition }
        if let position = asked, let found = addresses.address(of: position) {
            address = found.text
            asked = nil
        }
        guard isDue else { return }
        let start = start ?? now
        self.start = start
        deadline = now + .seconds(1)

        var parts = [Status.State(session.status.phase).rawValue, "\((now - start).inSeconds.spelled(decimals: 0)) s"]
        let satellites = engine.source.satellites
        if !satellites.isEmpty { parts.append("\(String(satellites.count { $0.strength > 0 })) heard") }
        if let accuracy = session.snapshot.livePosition?.accuracy {
            parts.append("±" + units.spelled(length: accuracy.value, decimals: 1))
        }
        if let left = session.warmUpLeft(at: engine.source.time(at: now)) {
            parts.append("warming up, \(left.inSeconds.spelled(decimals: 0)) s left")
        }
        if session.status.wantsReceiver, engine.source.diagnosis != nil { parts.append("waiting for NMEA") }
        if let address { parts.append(address.printable) }
        // A line that wraps could not be erased again.
        let width = (Descriptor.standardError.terminalSize?.columns ?? 80) - 1
        try? Descriptor.standardError.write(Self.erase + parts.joined(separator: ", ").prefix(width))
    }

    func clear() { try? Descriptor.standardError.write(Self.erase) }
}
