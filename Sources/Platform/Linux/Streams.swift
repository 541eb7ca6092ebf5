import Glibc
import PinfixText

/// Standard output and standard error, unbuffered.
package enum Console {
    package static func write(_ bytes: ArraySlice<UInt8>) throws(Failure) {
        do throws(Errno) { try Descriptor.standardOutput.write(bytes) } catch {
            // A reader such as `head` has all it wanted, which is nobody's fault.
            throw error.code == EPIPE ? Failure(.done, "") : error.writing("the output")
        }
    }

    package static func print(_ line: String) throws(Failure) { try write(ArraySlice((line + "\n").utf8)) }

    /// Writes the buffer out and empties it, if it holds at least `threshold` bytes.
    package static func drain(_ buffer: inout TextBuffer, threshold: Int = 0) throws(Failure) {
        guard buffer.bytes.count >= threshold else { return }
        try write(buffer.bytes[...])
        buffer.removeAll()
    }

    /// Keeps a port or a journal from taking the number of a closed standard stream. Using that stream still fails.
    package static func reserveClosedStreams() {
        for number: CInt in 0...2 where fcntl(number, F_GETFD) < 0 {
            _ = open("/dev/null", number == 0 ? O_WRONLY : O_RDONLY)
        }
    }

    /// Writes "pinfix: message" to standard error.
    package static func warn(_ message: String) { try? Descriptor.standardError.write("pinfix: \(message)\n") }
}

/// A file that a user named, read chunk by chunk. `-` is standard input.
package final class InputFile {
    package let path: String
    private let file: File
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 65536)

    /// Opening a named pipe waits for its writer, unless the caller says that it will poll before each read.
    package init(_ path: String, isPolled: Bool = false) throws(Failure) {
        self.path = path
        if path == "-" {
            file = File(.standardInput, name: Self.name(of: path))
        } else {
            file = try File(reading: path, flags: isPolled ? O_NONBLOCK : 0)
        }
    }

    package var descriptor: Descriptor { file.descriptor }

    /// For messages.
    package var name: String { Self.name(of: path) }

    package static func name(of path: String) -> String { path == "-" ? "standard input" : path }

    /// The next bytes, or nil at the end. Let go of one chunk before asking for the next, or the buffer is copied.
    package func nextChunk() throws(Failure) -> ArraySlice<UInt8>? {
        let count = try file.read(into: &buffer)
        return count == 0 ? nil : buffer[..<count]
    }
}
