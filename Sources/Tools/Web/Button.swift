import Geo
import PinfixControl
import PinfixLinux
import PinfixLocation
import PinfixText

/// The page's buttons, by the path that each posts to. Each becomes one request to the service, which judges it.
enum Button: String {
    case start = "/start"
    case stop = "/stop"
    case silence = "/silence"
    case tag = "/tag"
    case anchor = "/anchor"

    /// The region that the anchor guide's commands use too.
    private static let anchorName: String = "anchor"

    func request(fields: [String: String]) throws(Failure) -> ControlRequest {
        // A form sends an empty text for a field that was left open.
        let fields = fields.filter { !$0.value.trimmed.isEmpty }
        return switch self {
        case .start: .start
        case .stop: .stopSearch
        case .silence: .silence
        case .tag: .tag(TagRequest(name: fields["name"], note: fields["note"], category: fields["category"]))
        case .anchor: try Self.anchorRequest(fields)
        }
    }

    private static func anchorRequest(_ fields: [String: String]) throws(Failure) -> ControlRequest {
        func number(_ key: String) throws(Failure) -> Double? {
            guard let text = fields[key] else { return nil }
            guard let number = Double(text.trimmed) else {
                throw Failure(.usage, "\(key) takes a number, not \(text.cited).")
            }
            return number
        }
        var request = RegionRequest(name: fields["name"] ?? anchorName, radius: try number("radius").map { Metres($0) })
        switch fields["action"] ?? "set" {
        case "set":
            let (distance, bearing) = (try number("distance"), try number("bearing"))
            guard (distance == nil) == (bearing == nil) else {
                throw Failure(.usage, "The anchor's bearing and distance go together.", remedy: "Give both or neither.")
            }
            request.centre = .here(distance: Metres(distance ?? 0), bearing: Degrees(bearing ?? 0))
            request.isWatched = true
        case "resize": break
        case "lift" where request.name == anchorName: return .removeRegion(anchorName)
        // Any other region, such as a berth, is still of use without its watch.
        case "lift": request.isWatched = false
        case let action: throw Failure(.usage, "action is set, resize or lift, not \(action.cited).")
        }
        return .setRegion(request)
    }
}

extension Answer {
    /// Says what the service has done about `request`. Throws if that is less than was asked for.
    func outcome(of request: ControlRequest, in units: Units) throws(Failure) -> String {
        switch request {
        case .tag: try tagOutcome()
        case .setRegion, .removeRegion: [try watchOutcome(in: units), region?.warning].sentences
        case .silence where status.watch?.cause == nil: "There is no alarm."
        case .silence: "The alarm is silenced. It returns unless its cause goes."
        case .stopSearch: "Stopped."
        default: "Started."
        }
    }

    private func tagOutcome() throws(Failure) -> String {
        let stored = try storedTag()
        return ["Tagged as \((stored.tag?.name ?? "").cited).", stored.staleWarning].sentences
    }

    private func watchOutcome(in units: Units) throws(Failure) -> String {
        guard let new = region?.new, new.isWatched else { return "The watch is lifted." }
        guard status.watchDetail != nil else {
            throw Failure(.unavailable, "The watch is NOT running.", remedy: "Get a fix to start it.")
        }
        return "The watch is on, with a radius of \(units.spelled(distance: new.radius.value))."
    }
}
