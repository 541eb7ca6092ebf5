import Geo
import PinfixLinux
import PinfixText

extension Diagnosis {
    /// The diagnosis in words for the user, with the exit status of a command that ends because of it.
    package var failure: Failure {
        switch self {
        case .noCandidates:
            failure(
                "No receiver found.",
                remedy: "Plug in a USB receiver, run 'sudo pinfix setup' for one on the header, "
                    + "or name its port with the 'device' setting.")
        case .cannotOpen(let path, let error) where trouble == .permission:
            failure(
                "Cannot open \(path): \(error.reason).",
                remedy: "Add the user to the dialout group and log in again. "
                    + "If a login console is on that port, run 'sudo pinfix setup'.")
        case .cannotOpen(let path, let error) where trouble == .noReceiver:
            failure(
                "Cannot open \(path): \(error.reason).",
                remedy: "Plug the receiver in, or correct the 'device' setting.")
        case .cannotOpen(let path, _), .locked(let path):
            failure(
                "\(path) is in use by another program, such as gpsd or the pinfix service.",
                remedy: "Stop that program; 'sudo pinfix doctor' names it.")
        case .notSerial(let path):
            failure(
                "\(path) is not a serial port, a GNSS device or a pipe.",
                remedy: "Correct the 'device' setting, or read a saved log with --replay.")
        case .console(let path):
            failure(
                "\(path) carries the system's serial console.",
                remedy: "Run 'sudo pinfix setup' and reboot.")
        case .unplugged(let path):
            failure(
                "The receiver on \(path) was unplugged.",
                remedy: "Plug it back in, and check its cable and power.")
        case .silent(let path):
            failure(
                "\(path) is silent.",
                remedy: "Check the receiver's power, and that its TX wire goes to the board's RX pin.")
        case .noise(let path, let baud?):
            failure(
                "\(path) sends data that is not NMEA at \(String(baud)) baud.",
                remedy: "Set 'baud' to auto, and check the wiring.")
        case .noise(let path, nil):
            failure(
                "\(path) sends data that is not NMEA at any baud rate tried.",
                remedy: "Check that it is a GPS receiver in NMEA mode, and check the ground wire. "
                    + "If it is on USB, plug it in again afterwards.")
        case .badChecksums(let path):
            failure(
                "Every sentence from \(path) has a wrong checksum.",
                remedy: "Check the wiring, and that no other program reads from the port.")
        case .noChecksums(let path):
            failure(
                "\(path) sends NMEA with no checksums.",
                remedy: "Accept it unchecked with --no-checksum (no-checksum = yes).")
        case .binary(let path):
            failure(
                "\(path) sends u-blox binary (UBX) with no position in it, and no NMEA.",
                remedy: "Cut the receiver's power for a moment, or run 'gpsctl -n'.")
        case .frozen(let path):
            failure(
                "The receiver on \(path) is frozen: its time stands still, so its position may be old.",
                remedy: "Cut its power for a moment.")
        case .outOfPace(let path):
            failure(
                "The time from \(path) does not keep pace with a clock, so its position may be old.",
                remedy: "Cut the receiver's power for a moment, or read a saved log with --replay.")
        case .link(let name, let fault): failure(of: fault, on: name)
        case .log(let failure): failure
        }
    }

    private func failure(of fault: LinkFault, on name: String) -> Failure {
        switch fault {
        case .connecting:
            failure("\(name) has not answered yet.", remedy: "Check the network, and that the host is on.")
        case .refused:
            failure("\(name) refuses the connection.", remedy: "Start the server there, and check the port's number.")
        case .unreachable:
            failure(
                "There is no route to \(name).", remedy: "Check that the board is on that network, and the host is on.")
        case .ended:
            failure(
                "The pipe on \(name) has ended.",
                remedy: "Check the program that writes it, or read a saved log with --replay.")
        case .unknownHost:
            failure(
                "The host of \(name) was not found.", remedy: "Check its name and the network, or give its IP address.")
        case .noAnswer:
            failure("\(name) does not answer.", remedy: "Check its address, and that no firewall is in the way.")
        case .noNetwork:
            failure(
                "The service may not use the network, which \(name) needs.",
                remedy: "Run 'sudo pinfix setup' and reboot.")
        case .hungUp:
            failure("\(name) closed the connection.", remedy: "Check the program that serves it.")
        case .nothingSent:
            failure("Nothing comes from \(name).", remedy: "Check that the program or the device behind it is sending.")
        case .otherData:
            failure("\(name) sends data that is neither NMEA nor UBX.", remedy: "Have it send NMEA 0183.")
        case .speaksGpsd:
            failure("\(name) speaks gpsd's protocol.", remedy: "Write gpsd:// in place of tcp://.")
        case .gpsdIdle:
            failure(
                "\(name) answers, but passes on no NMEA.",
                remedy: "Check that gpsd has a receiver: 'gpspipe -w' lists them.")
        case .ownListener:
            failure(
                "\(name) is this service's own gpsd socket.",
                remedy: "Set 'device' to the receiver, or stop serving that port.")
        case .noService:
            failure(
                "The service is not running: nothing listens on \(name).",
                remedy: "Start it with 'sudo systemctl start pinfix'.")
        case .serviceForbidden:
            failure("Cannot reach the service on \(name): permission denied.", remedy: "Join the dialout group.")
        case .notTheService:
            failure(
                "What answers on \(name) cannot share a receiver.",
                remedy: "Check the 'socket' setting. If pinfix was just upgraded, restart the service.")
        case .serviceReplays:
            failure("The service reads a saved log.", remedy: "Remove 'replay' from its settings.")
        case .notStarted:
            failure(
                "No NMEA comes from \(name) after 'start-command'.",
                remedy: "Check the commands, 'start-port' and, on a UART, 'baud'.")
        case .startPortMissing:
            failure("Cannot open \(name) to start the modem.", remedy: "Correct 'start-port'.")
        case .startPortBusy:
            failure(
                "\(name) is in use, so the modem was not started.",
                remedy: "Set 'start-port' to the modem's port if03, and reboot. Or stop ModemManager.")
        case .startPortForbidden:
            failure("Cannot open \(name) to start the modem: permission denied.", remedy: "Join the dialout group.")
        }
    }

    private func failure(_ cause: String, remedy: String) -> Failure {
        let status: ExitStatus =
            switch trouble {
            case .permission: .permission
            case .notNMEA, .frozen: .badData
            case .noReceiver, .busy, .noData: .unavailable
            }
        // A path in the cause may hold control characters.
        return Failure(status, cause.printable, remedy: remedy, errno: errno)
    }
}
