import Geo
import Glibc
import PinfixCHTTP
import PinfixLinux

/// One client's connection. libmicrohttpd speaks the protocol, and calls this class at each step of a request.
final class Connection {
    private enum Stage {
        /// No request has begun yet, or the last one has been answered.
        case idle
        case receiving(RequestReader)
        case answering(Exchange)
        /// The library has yet to notice that the socket has been shut down.
        case dropped
    }

    /// The size of the library's buffer for a body. Each open page has one.
    private static let blockSize: Int = 8 << 10
    /// The values that the library's header calls MHD_CONTENT_READER_END_OF_STREAM and …_END_WITH_ERROR.
    private static let endOfBody: Int = -1
    private static let brokenBody: Int = -2

    let peer: SocketAddress.Host
    let openedAt: Instant
    var isTrusted: Bool = false
    /// Since when the server has waited for a whole request. It is nil while a request is being answered.
    private(set) var waitingSince: Instant?
    /// Set when the connection has been resumed. No descriptor shows that, so the loop must not sleep until `MHD_run`.
    var needsRun: Bool = false
    private let socket: Descriptor
    private var stage: Stage = .idle
    /// The library's handle. It is known from the first request on.
    private var handle: OpaquePointer?
    /// While there is nothing to send, the library must be told to leave the connection alone, or it would spin.
    private var isSuspended: Bool = false

    init(_ socket: Descriptor, at now: Instant) {
        self.socket = socket
        peer = SocketAddress.Host(peerOf: socket)
        openedAt = now
        waitingSince = now
    }

    var isDropped: Bool {
        if case .dropped = stage { true } else { false }
    }

    var hasHungUp: Bool {
        var byte: UInt8 = 0
        return recv(socket.number, &byte, 1, CInt(MSG_PEEK)) == 0
    }

    func isServing(_ exchange: Exchange) -> Bool {
        guard case .answering(let current) = stage else { return false }
        return current === exchange
    }

    func resume() {
        guard isSuspended else { return }
        isSuspended = false
        MHD_resume_connection(handle)
        needsRun = true
    }

    func drop() {
        stage = .dropped
        waitingSince = nil
        shutdown(socket.number, CInt(SHUT_RDWR))
        resume()
    }

    func noteAnswered(at now: Instant) {
        guard !isDropped else { return }
        stage = .idle
        waitingSince = now
    }

    /// The library's handle is gone after this.
    func noteClosed() {
        stage = .dropped
        isSuspended = false
    }

    /// The library calls this when a request's headers have come, for each piece of its body, when it is whole, and
    /// again after each `resume` until it has an answer. Returns false to close the connection.
    func step(
        _ handle: OpaquePointer?, method: String, path: String, body: UnsafePointer<CChar>?, count: Int,
        arrived: (Exchange) -> Void
    ) -> Bool {
        self.handle = handle
        switch stage {
        case .idle:
            let reader = RequestReader(handle, method: method, path: path)
            // A body that is too large is refused before the client has sent it.
            if reader.fault == .tooLarge { return refuse(reader, for: .tooLarge) }
            stage = .receiving(reader)
            return true
        case .receiving(let reader) where count > 0:
            reader.add(body: body, count: count)
            // A body in chunks states no length beforehand. The library can send no answer in the middle of it.
            return reader.fault != .tooLarge
        case .receiving(let reader):
            if let fault = reader.fault { return refuse(reader, for: fault) }
            arrived(beginExchange(reader))
            suspend()
            return true
        case .answering(let exchange): return queueResponse(of: exchange)
        case .dropped: return false
        }
    }

    private func beginExchange(_ reader: RequestReader) -> Exchange {
        let exchange = Exchange(reader.finish(), on: self)
        stage = .answering(exchange)
        waitingSince = nil
        return exchange
    }

    private func refuse(_ reader: RequestReader, for fault: RequestReader.Fault) -> Bool {
        let (status, message): (ResponseHead.Status, String) =
            switch fault {
            case .tooLarge: (.contentTooLarge, "A request's body has at most \(String(RequestReader.bodyLimit)) bytes.")
            case .notAForm: (.unsupportedMediaType, "The body is not a form. Send fields such as name=camp.")
            }
        let exchange = beginExchange(reader)
        let head = ResponseHead(status, headers: ["Content-Type": "text/plain", "Connection": "close"])
        exchange.answer(head, body: Array((message + "\n").utf8))
        return queueResponse(of: exchange)
    }

    private func queueResponse(of exchange: Exchange) -> Bool {
        guard let head = exchange.head else {
            suspend()
            return true
        }
        // The library takes the largest size to mean that the size is not known.
        let response = MHD_create_response_from_callback(
            exchange.size.map(UInt64.init) ?? .max, Self.blockSize,
            { context, _, buffer, capacity in
                guard let context else { return Connection.brokenBody }
                let connection = Unmanaged<Connection>.fromOpaque(context).takeUnretainedValue()
                return connection.readBody(into: UnsafeMutableRawBufferPointer(start: buffer, count: capacity))
            }, Unmanaged.passRetained(self).toOpaque(),
            { context in
                if let context { Unmanaged<Connection>.fromOpaque(context).release() }
            })
        guard let response else { return false }
        defer { MHD_destroy_response(response) }
        for (name, value) in head.headers { MHD_add_response_header(response, name, value) }
        if head.status == .unauthorized {
            return MHD_queue_basic_auth_fail_response(handle, HTTPServer.realm, response) == .YES
        }
        return MHD_queue_response(handle, head.status.rawValue, response) == .YES
    }

    private func readBody(into buffer: UnsafeMutableRawBufferPointer) -> Int {
        guard case .answering(let exchange) = stage else { return Self.brokenBody }
        if !exchange.hasRoom { return exchange.fill(buffer) }
        if exchange.rest == .end { return Self.endOfBody }
        suspend()
        return 0
    }

    private func suspend() {
        guard !isSuspended else { return }
        isSuspended = true
        MHD_suspend_connection(handle)
    }
}
