import Glibc
import PinfixCLinux

package enum ReadOutcome: Equatable, Sendable {
    case bytes(count: Int)
    case wouldBlock, endOfFile
}

/// An open file descriptor, closed when the last reference to it goes.
package final class Descriptor: Sendable {
    package let number: CInt

    package static let standardInput: Descriptor = Descriptor(owning: 0)
    package static let standardOutput: Descriptor = Descriptor(owning: 1)
    package static let standardError: Descriptor = Descriptor(owning: 2)

    package init(owning number: CInt) { self.number = number }

    /// Opens `path` with open(2)'s flags. It is never inherited, and never becomes the controlling terminal.
    package convenience init(path: String, flags: CInt = O_RDONLY, mode: mode_t = 0o666) throws(Errno) {
        self.init(owning: try systemCall { open(path, flags | O_CLOEXEC | O_NOCTTY, mode) })
    }

    deinit { close(number) }

    /// Reads into the start of `buffer`, which must not be empty; from `offset` if given, else from the position.
    package func read(into buffer: inout [UInt8], at offset: Int? = nil) throws(Errno) -> ReadOutcome {
        do throws(Errno) {
            let count = try systemCall {
                buffer.withUnsafeMutableBytes { target in
                    offset.map { pread(number, target.baseAddress, target.count, $0) }
                        ?? Glibc.read(number, target.baseAddress, target.count)
                }
            }
            return count == 0 ? .endOfFile : .bytes(count: count)
        } catch {
            guard error.code == EAGAIN else { throw error }
            return .wouldBlock
        }
    }

    /// Reads like `read`, but waits for input even on a non-blocking descriptor. Returns 0 at the end.
    package func readWaiting(into buffer: inout [UInt8]) throws(Errno) -> Int {
        while true {
            switch try read(into: &buffer) {
            case .bytes(let count): return count
            case .endOfFile: return 0
            case .wouldBlock: wait(for: POLLIN)
            }
        }
    }

    /// One write(2). Returns how many bytes it took, which is 0 if it would block.
    package func writeSome(_ bytes: ArraySlice<UInt8>) throws(Errno) -> Int {
        do throws(Errno) {
            return try systemCall { bytes.withUnsafeBytes { Glibc.write(number, $0.baseAddress, $0.count) } }
        } catch {
            guard error.code == EAGAIN else { throw error }
            return 0
        }
    }

    /// Writes all of `bytes`, waiting for room if need be.
    package func write(_ bytes: ArraySlice<UInt8>) throws(Errno) {
        var rest = bytes
        while !rest.isEmpty {
            let count = try writeSome(rest)
            if count == 0 { wait(for: POLLOUT) }
            rest = rest.dropFirst(count)
        }
    }

    package func write(_ text: String) throws(Errno) { try write(ArraySlice(text.utf8)) }

    /// Returns once the data and metadata are on the disk.
    package func sync() throws(Errno) { try systemCall { fsync(number) } }

    package func status() throws(Errno) -> FileStatus {
        var raw = stat()
        try systemCall { fstat(number, &raw) }
        return FileStatus(raw)
    }

    /// Waits for a poll(2) event, and returns false if `timeout` passes first.
    @discardableResult
    package func wait(for event: CInt, timeout: Duration? = nil) -> Bool {
        var request = pollfd(fd: number, events: Int16(event), revents: 0)
        return (try? systemCall { poll(&request, 1, pollMilliseconds(timeout)) }) != 0
    }
}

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
