import Glibc

/// A file that a user named, read chunk by chunk. `-` is standard input.
package final class InputFile {
    package let path: String
    package let descriptor: Descriptor
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 65536)

    /// Opening a named pipe waits for its writer, unless the caller says that it will poll before each read.
    package init(_ path: String, isPolled: Bool = false) throws(Failure) {
        self.path = path
        do throws(Errno) {
            let flags = isPolled ? O_RDONLY | O_NONBLOCK : O_RDONLY
            descriptor = path == "-" ? .standardInput : try Descriptor(path: path, flags: flags)
        } catch {
            throw error.reading(path)
        }
    }

    /// For messages.
    package var name: String { Self.name(of: path) }

    package static func name(of path: String) -> String { path == "-" ? "standard input" : path }

    /// The next bytes, or nil at the end. Let go of one chunk before asking for the next, or the buffer is copied.
    package func nextChunk() throws(Failure) -> ArraySlice<UInt8>? {
        do throws(Errno) {
            let count = try descriptor.readWaiting(into: &buffer)
            return count == 0 ? nil : buffer[..<count]
        } catch {
            throw error.reading(name)
        }
    }
}
