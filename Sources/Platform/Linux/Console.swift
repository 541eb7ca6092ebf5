import Glibc
import PinfixText

/// Standard output and standard error, unbuffered.
package enum Console {
    package static func write(_ bytes: ArraySlice<UInt8>) throws(Failure) {
        do throws(Errno) { try Descriptor.standardOutput.write(bytes) } catch {
            // A closed pipe means that a reader such as `head` has all it wants, so the command ends quietly with
            // status 0.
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

    /// Opens /dev/null in place of each standard stream that is closed.
    ///
    /// Otherwise a port or a journal could get that descriptor number, and messages would be written into it. /dev/null
    /// is opened in the wrong direction, so that using the stream still fails.
    package static func reserveClosedStreams() {
        for number: CInt in 0...2 where fcntl(number, F_GETFD) < 0 {
            _ = open("/dev/null", number == 0 ? O_WRONLY : O_RDONLY)
        }
    }

    /// Writes "pinfix: message" to standard error.
    package static func warn(_ message: String) { try? Descriptor.standardError.write("pinfix: \(message)\n") }
}
