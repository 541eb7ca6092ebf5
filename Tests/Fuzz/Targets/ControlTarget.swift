import Geo
import Glibc
import PinfixControl
import PinfixLinux
import PinfixReceiver
import PinfixRecords
import PinfixTextFile

@testable import PinfixDaemon

/// The input is what a client sends to the service, and then what a service sends to a client.
func fuzzControl(_ trial: Trial) throws {
    let sent = Array(trial.bytes.prefix(256))
    var lines = LineSplitter(limit: ControlRequest.lengthLimit)
    lines.add(sent[...])
    lines.finish()
    let request = try? ControlRequest(parsing: lines.next()?.bytes ?? [])
    if let request {
        let again = try ControlRequest(parsing: request.line.dropLast())
        requireEqual(
            try ControlRequest(parsing: again.line.dropLast()), again, "a request crosses the socket unchanged")
    }
    try requireServed(trial.chunks(of: sent), as: request)

    requireRelayFrames(trial.bytes)
    for status in try receive(trial.bytes) {
        requireOneLine(status.line(.text))
        requireOneLine(status.line(.json))
        requireJSON(Array(status.line(.json).utf8))
        let sent = Answer(status).lines
        requireEqual(try receive(sent).map { Answer($0).lines }, [sent], "a status crosses the socket unchanged")
    }
}

private func requireRelayFrames(_ bytes: [UInt8]) {
    var input = bytes[...]
    var left = input.count
    while case .frame(let frame) = RelayFrame.read(&input) {
        require(input.count < left, "a frame takes up bytes")
        left = input.count
        guard case .state(let state) = frame else { continue }
        if let diagnosis = state.diagnosis { requireOneLine(diagnosis.failure.message) }
    }
}

private enum Sockets {
    nonisolated(unsafe) static let server = try! ControlServer(path: Scratch.folder + "/service")
    static let impostorPath = Scratch.folder + "/impostor"
    static let impostor = try! Descriptor.listening(at: impostorPath, permissions: 0o600)
}

private func requireServed(_ chunks: [[UInt8]], as expected: ControlRequest?) throws {
    let server = Sockets.server
    var requests: [ControlRequest] = []
    var poller = Poller()
    func turn() {
        poller.wait(timeout: .zero)
        for (request, client) in server.advance(to: .zero, poller: poller) {
            requests.append(request)
            client.send(Answer(Status(.idle, at: Timestamp(unixMilliseconds: 0))).lines)
        }
        poller.removeAll()
        server.watch(with: &poller, at: .zero)
    }
    turn()
    let client = try Descriptor.connected(to: server.path)
    turn()
    for chunk in chunks where (try? client.write(chunk[...])) != nil { turn() }
    shutdown(client.number, CInt(SHUT_WR))
    for _ in 0..<2 { turn() }
    var reply = [UInt8](repeating: 0, count: 1024)
    guard case .bytes(let count) = try client.read(into: &reply) else { return require(false, "a client is answered") }
    requireJSON(Array(reply[..<count]))
    requireEqual((try? Record(parsing: reply[..<count]))?.event == "status", expected != nil, "the answer fits")
    requireEqual(requests, expected.map { [$0] } ?? [], "a request is acted on once")
    shutdown(client.number, CInt(SHUT_RDWR))
    turn()
    require(poller.deadline == nil && !server.hasWatchers, "a client that has gone is forgotten")
}

/// The statuses that a client makes of `bytes`, after which the service hangs up.
private func receive(_ bytes: [UInt8]) throws -> [Status] {
    let listener = Sockets.impostor
    var client = try ControlClient(.watch, socket: Sockets.impostorPath)
    let service = listener.accept()!
    try service.write(bytes[...])
    shutdown(service.number, CInt(SHUT_WR))
    defer { withExtendedLifetime(service) {} }
    var statuses: [Status] = []
    while true {
        do throws(Failure) {
            statuses.append(try client.next())
        } catch {
            requireOneLine(error.message)
            return statuses
        }
    }
}
