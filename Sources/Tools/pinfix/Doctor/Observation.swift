import Geo
import NMEA
import PinfixDaemon
import PinfixReceiver

/// What has been heard of the receiver, on its port or through the service.
struct Observation: Sendable {
    var link: Link?
    var diagnosis: Diagnosis?
    var satellites: [Satellite] = []
    var fix: Fix?
    /// Whether an empty sky proves nothing, because the receiver may not list its satellites.
    var mayLackSky: Bool = false
    /// Only the port tells these.
    var counts: EpochDecoder.Counts?
    /// The service's words for a trouble that is none of the known kinds.
    var hindrance: String?

    var port: String? { link?.path ?? diagnosis?.port }
    var heard: [Satellite] { satellites.filter { $0.strength > 0 } }
    var hasFix: Bool { fix != nil || satellites.filter { $0.isUsed }.count >= 4 }
}

extension Observation {
    /// The service tells its diagnosis in words, which are matched against those of each that it could have made.
    init(_ status: Status, baud: Int?) {
        let record = status.record
        satellites = status.satellites
        // A service at rest reads the sky for a watcher, but takes no fix.
        mayLackSky = status.state == "idle" || status.state == "done"
        if let path = record.text("device"), let rate = record.number("baud").flatMap({ Int(exactly: $0) }) {
            link = Link(path: path, baud: rate)
        }
        if record["stale"] == .flag(false), let place = record.coordinate {
            fix = Fix(coordinate: place, time: record.time)
            fix?.hdop = record.number("hdop")
            fix?.satellitesUsed = record.number("sats").flatMap { Int(exactly: $0) }
        }
        guard let words = record.text("waiting") else { return }
        let possible = record.text("waiting_port").map { Diagnosis.possible(on: $0, baud: baud) } ?? []
        diagnosis = ([.noCandidates] + possible).first { $0.failure.message == words }
        hindrance = diagnosis == nil ? words : nil
    }
}

/// Decides when enough has been heard.
struct Vigil {
    static let limit: Duration = .seconds(30)

    private enum Stage { case starting, closed, silent, noisy, understood, talking }

    private let start: Instant
    private let huntsBaud: Bool
    /// How long a port may take to appear, as one does whose power has just been switched on.
    private let grace: Duration
    private var stage: (Stage, since: Instant)

    init(at now: Instant, huntsBaud: Bool, grace: Duration = .zero) {
        start = now
        self.huntsBaud = huntsBaud
        self.grace = grace
        stage = (.starting, now)
    }

    mutating func isOver(after observation: Observation, at now: Instant) -> Bool {
        let current: Stage =
            switch observation.diagnosis {
            case nil where observation.link != nil: .talking
            case nil: observation.hindrance == nil ? .starting : .silent
            case .silent?: .silent
            case .noise?: .noisy
            case let diagnosis?: diagnosis.preventsListening ? .closed : .understood
            }
        if current != stage.0 { stage = (current, now) }
        return now - start >= Self.limit || now - stage.since >= patience(for: observation)
    }

    private func patience(for observation: Observation) -> Duration {
        switch stage.0 {
        case .closed: return grace
        case .starting, .silent: return .seconds(5)
        // Each baud rate gets a whole burst.
        case .noisy: return huntsBaud ? .seconds(20) : .seconds(3)
        case .understood: return .milliseconds(2500)
        case .talking:
            // One more burst completes the sky. Some receivers list it only every 5 s, and a cold one fills it slowly.
            let isClear = observation.heard.count >= (observation.hasFix ? 1 : 4)
            return isClear ? .milliseconds(1200) : observation.hasFix ? .seconds(6) : .seconds(10)
        }
    }
}
