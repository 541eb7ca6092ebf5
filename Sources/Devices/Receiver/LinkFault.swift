import Geo

/// What can be wrong with a pipe, a connection, the service or a modem. The raw values cross the control socket.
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
        // A modem may have been started by someone else, so its port is still worth listening to.
        case .connecting, .nothingSent, .gpsdIdle, .notStarted, .startPortMissing, .startPortBusy, .startPortForbidden:
            .noData
        }
    }

    func message(about name: String) -> String {
        switch self {
        case .connecting: "\(name) has not answered yet. Check the network, and that the host is on."
        case .refused: "\(name) refuses the connection. Start the server there, and check the port's number."
        case .unreachable: "There is no route to \(name). Check that the board is on that network, and the host is on."
        case .ended:
            "The pipe on \(name) has ended. Check the program that writes it, or read a saved log with --replay."
        case .unknownHost: "The host of \(name) was not found. Check its name and the network, or give its address."
        case .noAnswer: "\(name) does not answer. Check its address, and that no firewall is in the way."
        case .noNetwork:
            "The service may not use the network, which \(name) needs. Run 'sudo pinfix setup' and reboot."
        case .hungUp: "\(name) closed the connection. Check the program that serves it."
        case .nothingSent: "Nothing comes from \(name). Check that the program or the device behind it is sending."
        case .otherData: "\(name) sends data that is neither NMEA nor UBX. Have it send NMEA 0183."
        case .speaksGpsd: "\(name) speaks gpsd's protocol. Write gpsd:// in place of tcp://."
        case .gpsdIdle:
            "\(name) answers, but passes on no NMEA. Check that gpsd has a receiver: 'gpspipe -w' lists them."
        case .ownListener:
            "\(name) is this service's own gpsd socket. Set 'device' to the receiver, or stop serving that port."
        case .noService:
            "The service is not running: nothing listens on \(name). Start it with 'sudo systemctl start pinfix'."
        case .serviceForbidden: "Cannot reach the service on \(name): permission denied. Join the dialout group."
        case .notTheService:
            "What answers on \(name) cannot share a receiver. Check the 'socket' setting, or restart an older service."
        case .serviceReplays: "The service reads a saved log. Remove 'replay' from its settings."
        case .notStarted:
            "No NMEA comes from \(name) after 'start-command'. Check the commands, 'start-port' and, on a UART, 'baud'."
        case .startPortMissing: "Cannot open \(name) to start the modem. Correct 'start-port'."
        case .startPortBusy:
            "\(name) is in use, so the modem was not started. Set 'start-port' to its spare port, or stop ModemManager."
        case .startPortForbidden: "Cannot open \(name) to start the modem: permission denied. Join the dialout group."
        }
    }
}
