import Glibc
import PinfixCLinux

/// Local sockets, all non-blocking. A path that begins with `@` is abstract.
extension Descriptor {
    /// Listens at `path`, which is created with exactly these permissions.
    package static func listening(at path: String, permissions: mode_t) throws(Errno) -> Descriptor {
        let listener = try localSocket(SOCK_STREAM)
        let previous = umask(~permissions & 0o777)
        defer { umask(previous) }
        try withAddress(path) { bind(listener.number, $0, $1) }
        try systemCall { listen(listener.number, 16) }
        return listener
    }

    package static func connected(to path: String, datagrams: Bool = false) throws(Errno) -> Descriptor {
        let client = try localSocket(datagrams ? SOCK_DGRAM : SOCK_STREAM)
        try withAddress(path) { connect(client.number, $0, $1) }
        return client
    }

    /// The next waiting client of a listening socket.
    package func accept() -> Descriptor? {
        (try? systemCall { pinfix_accept(number) }).map(Descriptor.init(owning:))
    }

    private static func localSocket(_ kind: __socket_type) throws(Errno) -> Descriptor {
        let type = CInt(kind.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
        return Descriptor(owning: try systemCall { socket(AF_UNIX, type, 0) })
    }

    private static func withAddress(_ path: String, _ call: (UnsafePointer<sockaddr>, socklen_t) -> CInt) throws(Errno)
    {
        var address = sockaddr_un()
        address.sun_family = sa_family_t(AF_UNIX)
        var bytes = Array(path.utf8)
        guard bytes.count < MemoryLayout.size(ofValue: address.sun_path) else { throw Errno(ENAMETOOLONG) }
        if bytes.first == UInt8(ascii: "@") { bytes[0] = 0 }
        withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: bytes) }
        let length = socklen_t(MemoryLayout<sa_family_t>.size + bytes.count)
        try systemCall {
            withUnsafePointer(to: address) { $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { call($0, length) } }
        }
    }
}
