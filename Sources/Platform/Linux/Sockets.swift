import Geo
import Glibc
import PinfixCLinux

/// The address that a socket listens on or connects to, as the bytes of a `sockaddr`.
package struct SocketAddress: Equatable, Sendable {
    /// A client's IP address without its port. All clients of a Unix socket have the same one.
    package struct Host: Hashable, Sendable {
        private let bytes: [UInt8]

        package init(bytes: [UInt8]) { self.bytes = bytes }

        package init(peerOf socket: Descriptor) {
            bytes = Array((try? SocketAddress(of: socket, askedWith: getpeername))?.hostBytes ?? [])
        }
    }

    /// getsockname(2) or getpeername(2).
    private typealias AddressCall = (CInt, UnsafeMutablePointer<sockaddr>?, UnsafeMutablePointer<socklen_t>?) -> CInt

    private var bytes: [UInt8]

    /// The address of a Unix socket. A path that begins with `@` is in the abstract namespace, and has no file.
    package init(path: String) throws(Errno) {
        var name = Array(path.utf8)
        guard name.count < MemoryLayout.size(ofValue: sockaddr_un().sun_path) else { throw Errno(ENAMETOOLONG) }
        if name.first == UInt8(ascii: "@") { name[0] = 0 }
        bytes = withUnsafeBytes(of: sa_family_t(AF_UNIX), Array.init) + name
    }

    /// The address that a socket is bound to.
    package init(of socket: Descriptor) throws(Errno) { try self.init(of: socket, askedWith: getsockname) }

    private init(of socket: Descriptor, askedWith call: AddressCall) throws(Errno) {
        var storage = [UInt8](repeating: 0, count: MemoryLayout<sockaddr_storage>.size)
        var length = socklen_t(storage.count)
        try systemCall {
            storage.withUnsafeMutableBytes {
                call(socket.number, $0.assumingMemoryBound(to: sockaddr.self).baseAddress, &length)
            }
        }
        bytes = Array(storage.prefix(Int(length)))
    }

    private init(bytes: [UInt8]) { self.bytes = bytes }

    private init(_ entry: addrinfo) {
        bytes = Array(UnsafeRawBufferPointer(start: entry.ai_addr, count: Int(entry.ai_addrlen)))
    }

    /// The host's TCP addresses, or none if it is unknown. Asking a name server can take seconds.
    package static func all(for endpoint: Endpoint, asksForNames: Bool = true) -> [SocketAddress] {
        var hints = addrinfo()
        hints.ai_socktype = CInt(SOCK_STREAM.rawValue)
        hints.ai_flags = asksForNames ? 0 : AI_NUMERICHOST
        var list: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(endpoint.host, String(endpoint.port), &hints, &list) == 0, let list else { return [] }
        defer { freeaddrinfo(list) }
        return sequence(first: list.pointee) { $0.ai_next?.pointee }.map(SocketAddress.init)
    }

    /// The IPv4 addresses at which other machines can reach this one, as text.
    package static var ownIPv4Addresses: [String] {
        var list: UnsafeMutablePointer<ifaddrs>?
        guard getifaddrs(&list) == 0, let list else { return [] }
        defer { freeifaddrs(list) }
        let all = sequence(first: list.pointee) { $0.ifa_next?.pointee }.compactMap { $0.ifa_addr?.pointee }
        let addresses = all.map { SocketAddress(bytes: withUnsafeBytes(of: $0, Array.init)) }
        let reachable = addresses.filter { $0.family == AF_INET && !$0.isLocal }
        return reachable.map { $0.hostBytes.map { String($0) }.joined(separator: ".") }
    }

    /// Whether only this machine can reach it.
    package var isLocal: Bool {
        switch family {
        case AF_INET: return hostBytes.first == 127
        case AF_INET6:
            let zeros = [UInt8](repeating: 0, count: 10)
            let loopback = zeros + [0, 0, 0, 0, 0, 1]
            let mappedIPv4Loopback = zeros + [255, 255, 127]
            return hostBytes.starts(with: loopback) || hostBytes.starts(with: mappedIPv4Loopback)
        default: return true
        }
    }

    /// The IP address, which begins at byte 4 of a `sockaddr_in`, and at byte 8 of a `sockaddr_in6`.
    private var hostBytes: ArraySlice<UInt8> {
        switch family {
        case AF_INET: bytes.dropFirst(4).prefix(4)
        case AF_INET6: bytes.dropFirst(8).prefix(16)
        default: []
        }
    }

    fileprivate var family: CInt { CInt(bytes.withUnsafeBytes { $0.loadUnaligned(as: sa_family_t.self) }) }

    @discardableResult
    fileprivate func use<Result: FixedWidthInteger>(_ call: (UnsafePointer<sockaddr>?, socklen_t) -> Result)
        throws(Errno) -> Result
    {
        try systemCall {
            bytes.withUnsafeBytes { call($0.assumingMemoryBound(to: sockaddr.self).baseAddress, socklen_t($0.count)) }
        }
    }
}

// Sockets. None of them blocks.
extension Descriptor {
    /// Listens at `path`, which is created with exactly these permissions.
    package static func listening(at path: String, permissions: mode_t) throws(Errno) -> Descriptor {
        let previous = umask(~permissions & 0o777)
        defer { umask(previous) }
        return try listening(on: SocketAddress(path: path))
    }

    package static func listening(on address: SocketAddress) throws(Errno) -> Descriptor {
        let listener = try socket(address.family, SOCK_STREAM)
        // Without SO_REUSEADDR, a restart would have to wait for the last run's connections to time out.
        listener.setOption(SOL_SOCKET, SO_REUSEADDR, to: 1)
        // IP_FREEBIND allows an address that the board does not have yet, as at boot before DHCP has answered.
        listener.setOption(CInt(IPPROTO_IP), IP_FREEBIND, to: 1)
        try address.use { bind(listener.number, $0, $1) }
        try systemCall { listen(listener.number, SOMAXCONN) }
        return listener
    }

    package static func connected(to path: String, datagrams: Bool = false) throws(Errno) -> Descriptor {
        let client = try socket(AF_UNIX, datagrams ? SOCK_DGRAM : SOCK_STREAM)
        try SocketAddress(path: path).use { connect(client.number, $0, $1) }
        return client
    }

    /// Begins a connection. Once the socket is ready for writing, `connectionError` tells how that went.
    package static func connecting(to address: SocketAddress) throws(Errno) -> Descriptor {
        let client = try socket(address.family, SOCK_STREAM)
        do throws(Errno) { try address.use { connect(client.number, $0, $1) } } catch {
            guard error.code == EINPROGRESS else { throw error }
        }
        return client
    }

    /// False in a sandbox that has no network, where even looking up a name fails for no clear reason.
    package static var mayUseNetwork: Bool { (try? socket(AF_INET, SOCK_STREAM)) != nil }

    /// The listening sockets that systemd has passed to this process. Call this only once, as the result owns them.
    package static func passedBySystemd() -> [Descriptor] {
        guard Environment["LISTEN_PID"].flatMap({ pid_t($0) }) == getpid(),
            let count = Environment["LISTEN_FDS"].flatMap({ UInt8($0) })
        else { return [] }
        // systemd passes them from number 3 on. They must be made non-blocking, and be kept from hooks.
        return (3..<3 + CInt(count)).filter {
            fcntl($0, F_SETFD, FD_CLOEXEC) == 0 && fcntl($0, F_SETFL, O_NONBLOCK) == 0
        }
        .map(Descriptor.init(owning:))
    }

    package var connectionError: Errno? {
        var code: CInt = 0
        var size = socklen_t(MemoryLayout<CInt>.size)
        guard getsockopt(number, SOL_SOCKET, SO_ERROR, &code, &size) == 0 else { return .last }
        return code == 0 ? nil : Errno(code)
    }

    /// The next waiting client of a listening socket.
    package func accept() -> Descriptor? {
        (try? systemCall { pinfix_accept(number) }).map(Descriptor.init(owning:))
    }

    /// Makes TCP send each write at once, and has the kernel hold about `size` bytes for a peer that is slow.
    package func sendPromptly(buffering size: Int) {
        setOption(CInt(IPPROTO_TCP), TCP_NODELAY, to: 1)
        setOption(SOL_SOCKET, SO_SNDBUF, to: CInt(size))
    }

    /// Makes TCP close the connection if the peer has taken nothing of what was sent for this long.
    package func giveUpOnPeer(after time: Duration) {
        setOption(CInt(IPPROTO_TCP), TCP_USER_TIMEOUT, to: CInt(clamping: time.wholeMilliseconds))
    }

    /// Returns whether all of `bytes` were sent without waiting. If the peer has gone, there is no SIGPIPE.
    package func send(_ bytes: [UInt8]) -> Bool { (try? sendSome(bytes[...])) == bytes.count }

    /// Sends as much as fits without waiting, and returns how many bytes that was.
    package func sendSome(_ bytes: ArraySlice<UInt8>) throws(Errno) -> Int {
        do throws(Errno) {
            return try systemCall {
                bytes.withUnsafeBytes { Glibc.send(number, $0.baseAddress, $0.count, CInt(MSG_NOSIGNAL)) }
            }
        } catch {
            guard error.code == EAGAIN else { throw error }
            return 0
        }
    }

    /// Sends one datagram to the process that has the Unix socket at `path` at this moment.
    package static func send(_ datagram: [UInt8], to path: String) throws(Errno) {
        let sender = try socket(AF_UNIX, SOCK_DGRAM)
        try SocketAddress(path: path).use { sendto(sender.number, datagram, datagram.count, 0, $0, $1) }
    }

    private static func socket(_ family: CInt, _ kind: __socket_type) throws(Errno) -> Descriptor {
        let type = CInt(kind.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
        return Descriptor(owning: try systemCall { Glibc.socket(family, type, 0) })
    }

    private func setOption(_ level: CInt, _ name: CInt, to value: CInt) {
        var value = value
        setsockopt(number, level, name, &value, socklen_t(MemoryLayout<CInt>.size))
    }
}
