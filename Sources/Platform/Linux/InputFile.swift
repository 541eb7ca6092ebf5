import Glibc

/// A file that a user named, read chunk by chunk. `-` is standard input.
package final class InputFile {
    package let path: String
    private let file: File
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 65536)

    /// Opening a named pipe waits for its writer. With `isPolled` it does not, and the caller must poll before each
    /// read.
    package init(_ path: String, isPolled: Bool = false) throws(Failure) {
        self.path = path
        if path == "-" {
            file = File(.standardInput, name: Self.name(of: path))
        } else {
            file = try File(reading: path, flags: isPolled ? O_NONBLOCK : 0)
        }
    }

    package var descriptor: Descriptor { file.descriptor }

    /// What messages call the file.
    package var name: String { Self.name(of: path) }

    package static func name(of path: String) -> String { path == "-" ? "standard input" : path }

    /// The next bytes, or nil at the end. Release each chunk before asking for the next, or the buffer must be copied.
    package func nextChunk() throws(Failure) -> ArraySlice<UInt8>? {
        let count = try file.read(into: &buffer)
        return count == 0 ? nil : buffer[..<count]
    }
}
