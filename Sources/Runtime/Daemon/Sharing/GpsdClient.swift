import Geo
import PinfixGpsd
import PinfixLinux
import PinfixText

/// One connection from a program that speaks gpsd's protocol. If a method returns false, the caller must drop the
/// client.
final class GpsdClient {
    /// A client that leaves this many bytes unread is dropped. The kernel's buffer is larger, so no line is sent in
    /// part.
    private static let backlogLimit: Int = 65536

    private let socket: Descriptor
    private var requests: GpsdRequestReader = GpsdRequestReader()
    /// The requests that have not been answered. They wait only behind a poll that is being held.
    private var unanswered: [GpsdRequest] = []
    /// An upper bound on the bytes that the client has not read. The kernel is asked only when it passes the limit.
    private var backlog: Int = 0

    init(_ socket: Descriptor) {
        self.socket = socket
        socket.sendPromptly(buffering: 3 * Self.backlogLimit)
    }

    var watch: GpsdWatch { requests.watch }

    func watch(with poller: inout Poller) {
        poller.add(socket.number)
        poller.wake(at: requests.deadline)
    }

    func read(at now: Instant, poller: Poller) -> Bool {
        guard poller.isReady(socket.number) || requests.deadline.map({ $0 <= now }) == true else { return true }
        var buffer = [UInt8](repeating: 0, count: GpsdRequestReader.lengthLimit)
        guard let outcome = try? socket.read(into: &buffer), outcome != .endOfFile else { return false }
        let count = if case .bytes(let count) = outcome { count } else { 0 }
        do throws(GpsdRequestReader.Excess) {
            unanswered += try requests.read(buffer[..<count], at: now)
            return true
        } catch {
            dismiss(error.message)
            return false
        }
    }

    /// Answers the requests in order. With `holdingPolls`, it stops at the first poll.
    func answerRequests(holdingPolls: Bool, with answer: (GpsdRequest) -> [UInt8]) -> Bool {
        guard !unanswered.isEmpty else { return true }
        let due = unanswered.prefix { !holdingPolls || $0 != .poll }
        unanswered.removeFirst(due.count)
        return due.allSatisfy { send(answer($0)) }
    }

    /// Sends the forms that the client has asked to watch.
    func send(reports: [UInt8], sentences: [UInt8], raw: [UInt8]) -> Bool {
        guard watch.isEnabled else { return true }
        // In gpsd's protocol, raw=2 asks for the receiver's exact bytes, and raw=1 for its sentences.
        let heard: [UInt8] =
            switch watch.raw {
            case 2: raw
            case 1: sentences
            default: watch.nmea ? sentences : []
            }
        return send(heard) && (!watch.json || send(reports))
    }

    func send(_ bytes: [UInt8]) -> Bool {
        guard !bytes.isEmpty else { return true }
        if backlog > Self.backlogLimit { backlog = socket.unsentBytes }
        guard backlog <= Self.backlogLimit else { return false }
        backlog += bytes.count
        return socket.send(bytes)
    }

    /// Says why the connection is about to be closed.
    func dismiss(_ reason: String) {
        var writer = GpsdWriter(device: "")
        writer.addError(reason)
        _ = send(writer.bytes)
    }
}

extension GpsdRequestReader.Excess {
    fileprivate var message: String {
        let period = "\(GpsdRequestReader.period.inSeconds.spelled(decimals: 0)) s"
        return switch self {
        case .tooLong: "A request has at most \(GpsdRequestReader.lengthLimit) bytes. Shorten it."
        case .unfinished: "A request was not finished in \(period). End it with a semicolon."
        case .flood: "That is too much for \(period). Watch, or poll less often."
        }
    }
}
