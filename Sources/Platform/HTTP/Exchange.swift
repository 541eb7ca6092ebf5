import PinfixLinux

/// One request and its answer. The answer may be given later, and piece by piece. No call waits for the client.
package final class Exchange {
    /// What comes after the bytes that wait to be sent.
    enum Rest {
        case more, end
    }

    package let request: Request
    /// The client's host.
    package let peer: SocketAddress.Host
    private(set) var head: ResponseHead?
    /// The body's size. It is nil for a body that is sent piece by piece.
    private(set) var size: Int?
    private(set) var rest: Rest = .more
    private var unsent: ArraySlice<UInt8> = []
    private weak var connection: Connection?

    init(_ request: Request, on connection: Connection) {
        self.request = request
        peer = connection.peer
        self.connection = connection
    }

    /// False once the answer has been sent, or the client has gone.
    package var isOpen: Bool { connection?.isServing(self) == true }

    /// Whether the client has closed its side while it waited. The library does not look at such a connection.
    package var hasClientLeft: Bool { connection?.hasHungUp ?? true }

    /// Whether all that was given to `send` has left for the client.
    package var hasRoom: Bool { unsent.isEmpty }

    /// Whether the connection belongs to a client that is known. Such a connection is the last to lose its place.
    package var isTrusted: Bool {
        get { connection?.isTrusted == true }
        set { connection?.isTrusted = newValue }
    }

    package func answer(_ head: ResponseHead, body: [UInt8]) {
        size = body.count
        begin(head)
        send(body[...])
        end()
    }

    /// Begins an answer whose body follows through `send` and `end`.
    package func begin(_ head: ResponseHead) {
        self.head = head
        wake()
    }

    /// Wait for `hasRoom` before sending more, or a slow client makes the bytes pile up.
    package func send(_ bytes: ArraySlice<UInt8>) {
        if unsent.isEmpty { unsent = bytes } else { unsent += bytes }
        wake()
    }

    package func end() {
        rest = .end
        wake()
    }

    /// Breaks the connection, so that the client cannot take a part of the answer for the whole.
    package func abort() {
        if isOpen { connection?.drop() }
    }

    /// Moves as many waiting bytes as fit into `buffer`, and returns their number.
    func fill(_ buffer: UnsafeMutableRawBufferPointer) -> Int {
        let piece = unsent.prefix(buffer.count)
        piece.withUnsafeBytes { buffer.copyMemory(from: $0) }
        // An empty slice would keep its whole array in memory.
        unsent = piece.count == unsent.count ? [] : unsent.dropFirst(piece.count)
        return piece.count
    }

    private func wake() {
        if isOpen { connection?.resume() }
    }
}
