import Geo
import PinfixDaemon
import PinfixLocation
import PinfixReceiver
import PinfixRecords

/// One caller's search or track, on the reading thread.
final class Subscription {
    let station: Station
    let mailbox: Mailbox
    private let request: Request
    private let regions: [Region]
    private var failure: GPSError?
    private var hasPosition: Bool = false

    init(
        _ caller: Switchboard.Caller, configuration: GPS.Configuration, source: any EpochSource,
        addresses: AddressBook, at now: Instant
    ) {
        request = caller.request
        mailbox = caller.mailbox
        regions = configuration.regions
        station = Station(
            settings: configuration.settings(for: request), source: source, addresses: addresses, store: nil)
        station.onRecord = { [unowned self] record, report in
            if let report, let event = event(for: report, record: record), request.wants(event) { mailbox.post(event) }
        }
        if let diagnosis = source.diagnosis, diagnosis.preventsListening {
            failure = GPSError(diagnosis)
        } else {
            station.send(.start(.command), at: now)
        }
    }

    var isOver: Bool { failure != nil || !station.isRunning || mailbox.isAbandoned }

    /// Why it is over, if it failed. A log's own fault outranks any other.
    var error: GPSError? {
        guard case .log(let fault)? = station.source.diagnosis, !hasPosition || fault.status != .badData else {
            return failure
        }
        return GPSError(Diagnosis.log(fault))
    }

    private func event(for report: Report, record: Record) -> GPS.Event? {
        func event(_ kind: GPS.Event.Kind, at position: Position) -> GPS.Event {
            hasPosition = true
            let address = record.address ?? Address(match: .none)
            return GPS.Event(kind: kind, position: GPS.Position(position, address: address))
        }
        switch report {
        case .fix(let position, _, _), .position(let position): return event(.position, at: position)
        case .found(let position): return event(.found, at: position)
        case .region(let change, let name, let position):
            var crossing = event(GPS.Event.Kind(description: change.rawValue), at: position)
            crossing.region = regions.first { $0.name == name }
            return crossing
        case .heading(let heading, _): return GPS.Event(kind: .heading, heading: GPS.Heading(heading))
        case .lost(let trouble) where trouble == nil || hasPosition:
            return GPS.Event(kind: .lost, problem: station.problem.map { GPSError($0) })
        // Waiting will not mend a receiver that has never worked.
        case .lost, .failed: failure = station.problem.map { GPSError($0) }
        case .searching, .stopped, .tracking, .paused, .resumed, .visit: break
        }
        return nil
    }
}
