import Glibc
import PinfixChecks
import PinfixLinux
import PinfixRecords
import PinfixText
import PinfixTextFile

/// A command's side of the control socket.
package struct ControlClient {
    private static let advice: String = "See 'systemctl status pinfix'."

    package let descriptor: Descriptor
    /// The longest that the service may take to answer this request.
    package let timeout: Duration
    private let path: String
    private var reader: AnswerReader = AnswerReader()
    private var lines: LineSplitter = LineSplitter(limit: 65536)
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 4096)

    /// Connects and sends the request. Fails as `unavailable` if no service is listening.
    package init(_ request: ControlRequest, socket path: String) throws(Failure) {
        self.path = path.printable
        timeout = request.longestWait
        do throws(Errno) {
            descriptor = try Descriptor.connected(to: path)
            try descriptor.write(request.line[...])
        } catch {
            throw Self.failure(error, reaching: path.printable)
        }
    }

    /// Makes one request, and returns the status that follows from it.
    package static func ask(_ request: ControlRequest, socket path: String) throws(Failure) -> Status {
        try answer(to: request, socket: path).status
    }

    /// Has the service check its journal, indexes and hooks.
    package static func check(socket path: String) throws(Failure) -> [Finding] {
        try answer(to: .check, socket: path).findings
    }

    /// Makes a request about a region, and returns what the service has done.
    package static func region(after request: ControlRequest, socket path: String) throws(Failure) -> RegionEdit {
        guard let edit = try answer(to: request, socket: path).region else {
            throw Failure(.badData, "The service did not say what it changed.", remedy: "See 'pinfix region list'.")
        }
        return edit
    }

    package static func answer(to request: ControlRequest, socket path: String) throws(Failure) -> Answer {
        var client = try ControlClient(request, socket: path)
        return try client.nextAnswer()
    }

    /// Waits for the next status.
    package mutating func next() throws(Failure) -> Status { try nextAnswer().status }

    /// Returns the next answer if it has arrived in full, and never waits. Poll `descriptor` only after a nil.
    package mutating func takeAnswer() throws(Failure) -> Answer? {
        while let line = try takeLine() {
            let record = try? Record(parsing: line.bytes)
            switch record.map({ reader.add($0) }) {
            case .incomplete?: continue
            case .answer(let answer)?:
                reader = AnswerReader()
                return answer
            case .refusal(let failure)?: throw failure
            case .invalid?, nil:
                throw Failure(
                    .badData, "What answers on \(path) is not this pinfix.", remedy: "Check the 'socket' setting.")
            }
        }
        return nil
    }

    /// What to report if no answer comes within `timeout`.
    package var silence: Failure {
        Failure(.inputOutput, "The service on \(path) does not answer.", remedy: Self.advice)
    }

    private mutating func nextAnswer() throws(Failure) -> Answer {
        while true {
            if let answer = try takeAnswer() { return answer }
            guard descriptor.wait(for: POLLIN, timeout: timeout) else { throw silence }
        }
    }

    private mutating func takeLine() throws(Failure) -> Line? {
        while true {
            if let line = lines.next() { return line }
            switch try? descriptor.read(into: &buffer) {
            case .bytes(let count)?: lines.add(buffer[..<count])
            case .wouldBlock?: return nil
            case .endOfFile?, nil: throw Failure(.unavailable, "The service on \(path) hung up.", remedy: Self.advice)
            }
        }
    }

    private static func failure(_ error: Errno, reaching path: String) -> Failure {
        if error.isMissing || error.code == ECONNREFUSED {
            return Failure(
                .unavailable, "The service is not running: nothing listens on \(path).",
                remedy: "Start it with 'sudo systemctl start pinfix' or 'pinfix run'.")
        }
        let cause = "Cannot reach the service on \(path): \(error.reason)."
        if error.isPermission { return Failure(.permission, cause, remedy: "Join the dialout group, or use sudo.") }
        return Failure(.inputOutput, cause, remedy: advice)
    }
}

extension ControlRequest {
    /// How long a client waits for an answer.
    fileprivate var longestWait: Duration {
        switch self {
        // The service answers these only when the write has succeeded or failed, and a write may hang for 30 s.
        case .tag, .changeTag: .seconds(90)
        // The service's own `timeout` and `cold-start` end the search, and they may be long.
        case .setRegion(let request) where request.needsFix: .seconds(3600)
        case .setRegion, .removeRegion, .reloadRegion: .seconds(90)
        // Other answers take at most 14 s: 1 s behind a reload, 12 s for the disk and 1 s for the address.
        default: .seconds(15)
        }
    }
}
