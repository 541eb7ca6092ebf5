import Glibc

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

    /// Opens `path` with open(2)'s flags. Child processes do not inherit it, and it never becomes the controlling
    /// terminal.
    package convenience init(path: String, flags: CInt = O_RDONLY, mode: mode_t = 0o666) throws(Errno) {
        self.init(owning: try systemCall { open(path, flags | O_CLOEXEC | O_NOCTTY, mode) })
    }

    /// A new pipe. Its reading end never blocks, and its writing end does.
    package static func pipe() throws(Errno) -> (reading: Descriptor, writing: Descriptor) {
        var numbers: [CInt] = [-1, -1]
        try systemCall { Glibc.pipe(&numbers) }
        let ends = (reading: Descriptor(owning: numbers[0]), writing: Descriptor(owning: numbers[1]))
        try systemCall { fcntl(ends.reading.number, F_SETFL, O_NONBLOCK) }
        return ends
    }

    deinit { close(number) }

    /// Reads into the start of `buffer`, which must not be empty. With no `offset`, it reads from the file's position.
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

    /// Calls write(2) once. Returns how many bytes were written, which is 0 if the call would have blocked.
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
