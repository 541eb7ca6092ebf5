import Geo
import Glibc
import PinfixLinux
import PinfixReceiver
import PinfixRecords
import PinfixSettings
import PinfixText
import PinfixTextFile

/// A command's side of the control socket.
package struct ControlClient {
    private static let timeout: Duration = .seconds(15)

    package let descriptor: Descriptor
    private let path: String
    private var lines: LineSplitter = LineSplitter(limit: 65536)
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 4096)

    /// Fails as `unavailable` if no service is listening.
    package init(_ request: ControlRequest, socket path: String) throws(Failure) {
        self.path = path.printable
        do throws(Errno) {
            descriptor = try Descriptor.connected(to: path)
            try descriptor.write(request.rawValue + "\n")
        } catch {
            let problem = "Cannot reach the service on \(path.printable): \(error.reason)."
            if error.isPermission {
                throw Failure(.permission, problem, remedy: "Join the dialout group, or use sudo.")
            }
            guard error.isMissing || error.code == ECONNREFUSED else {
                throw Failure(.inputOutput, problem, remedy: "See 'systemctl status pinfix'.")
            }
            throw Failure(
                .unavailable,
                "The service is not running: nothing listens on \(path.printable). "
                    + "Start it with 'sudo systemctl start pinfix' or 'pinfix run'.")
        }
    }

    /// Makes one request and returns the status after it.
    package static func ask(_ request: ControlRequest, socket path: String) throws(Failure) -> Status {
        var client = try ControlClient(request, socket: path)
        return try client.next()
    }

    /// Waits for the next status.
    package mutating func next() throws(Failure) -> Status {
        var satellites: [Satellite] = []
        while true {
            guard let line = lines.next() else {
                try receive()
                continue
            }
            let record = try? Record(parsing: line.bytes)
            if let record, record.event != "status", satellites.count < 1000 {
                if let satellite = Satellite(record) { satellites.append(satellite) }
            } else if let record, let status = Status(record, satellites: satellites) {
                return status
            } else {
                throw Failure(
                    .badData, "What answers on \(path) is not this pinfix.", remedy: "Check the 'socket' setting.")
            }
        }
    }

    private mutating func receive() throws(Failure) {
        guard descriptor.wait(for: POLLIN, timeout: Self.timeout) else {
            throw Failure(
                .inputOutput, "The service on \(path) does not answer.", remedy: "See 'systemctl status pinfix'.")
        }
        guard case .bytes(let count)? = try? descriptor.read(into: &buffer) else {
            throw Failure(.unavailable, "The service on \(path) hung up.", remedy: "See 'systemctl status pinfix'.")
        }
        lines.add(buffer[..<count])
    }
}

extension Settings {
    /// The running service as a source, if it holds the port that these settings name. A port has only one owner.
    package var serviceHoldingPort: (any EpochSource)? {
        guard receiver.replay == nil, receiver.network == nil, receiver.device != "-",
            let status = try? ControlClient.ask(.status, socket: socket),
            let held = status.link?.path ?? status.heldPipe
                ?? status.waiting.flatMap({ $0.preventsListening ? nil : $0.port }),
            receiver.device.map({ Files.resolved($0) ?? $0 == Files.resolved(held) }) ?? true
        else { return nil }
        return serviceSource
    }

    /// The service as a source, if it runs at all.
    package var runningService: (any EpochSource)? {
        (try? Descriptor.connected(to: socket)).map { _ in serviceSource }
    }

    private var serviceSource: any EpochSource {
        ServiceReceiver(socket: socket, acceptsMissingChecksums: receiver.acceptsMissingChecksums)
    }
}
