import Geo

/// A fault of a pipe, a network connection, the service or a modem. The raw values are sent over the control socket.
package enum LinkFault: String, CaseIterable, Sendable {
    case connecting, refused, unreachable, ended
    case unknownHost = "unknown-host"
    case noAnswer = "no-answer"
    case noNetwork = "no-network"
    case hungUp = "hung-up"
    case nothingSent = "nothing-sent"
    case otherData = "other-data"
    case speaksGpsd = "speaks-gpsd"
    case gpsdIdle = "gpsd-idle"
    case ownListener = "own-listener"
    case noService = "no-service"
    case serviceForbidden = "service-forbidden"
    case notTheService = "not-the-service"
    case serviceReplays = "service-replays"
    case notStarted = "not-started"
    case startPortMissing = "start-port-missing"
    case startPortBusy = "start-port-busy"
    case startPortForbidden = "start-port-forbidden"

    var trouble: ReceiverTrouble {
        switch self {
        case .refused, .unreachable, .ended, .unknownHost, .noAnswer, .hungUp, .ownListener, .noService, .notTheService,
            .serviceReplays:
            .noReceiver
        case .noNetwork, .serviceForbidden: .permission
        case .otherData, .speaksGpsd: .notNMEA
        // A fault of the start port does not end a search, because another program may have started the modem.
        case .connecting, .nothingSent, .gpsdIdle, .notStarted, .startPortMissing, .startPortBusy, .startPortForbidden:
            .noData
        }
    }
}
