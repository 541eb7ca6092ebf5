import Glibc
import Text

/// A file that a user named, read chunk by chunk. `-` is standard input.
package final class InputFile {
    /// The path, or "standard input", for messages.
    package let name: String
    package let descriptor: Descriptor
    private var buffer: [UInt8] = [UInt8](repeating: 0, count: 65536)

    /// Opening a named pipe waits for its writer, unless the caller says that it will poll before each read.
    package init(_ path: String, isPolled: Bool = false) throws(Failure) {
        name = path == "-" ? "standard input" : path
        do throws(Errno) {
            let flags = isPolled ? O_RDONLY | O_NONBLOCK : O_RDONLY
            descriptor = path == "-" ? .standardInput : try Descriptor(path: path, flags: flags)
        } catch {
            throw error.reading(path)
        }
    }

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

/// The lines of a file that a user named, in bounded memory.
package struct LineReader {
    package let file: InputFile
    private var splitter: LineSplitter
    private var hasEnded: Bool = false

    package init(_ path: String, lineLimit: Int) throws(Failure) {
        file = try InputFile(path)
        splitter = LineSplitter(limit: lineLimit)
    }

    /// The next line that needs no more input. When there is none, it is time to flush any answers.
    package mutating func nextBuffered() -> Line? { splitter.next() }

    package mutating func next() throws(Failure) -> Line? {
        while true {
            if let line = splitter.next() { return line }
            if hasEnded { return nil }
            if let chunk = try file.nextChunk() {
                splitter.add(chunk)
            } else {
                splitter.finish()
                hasEnded = true
            }
        }
    }
}
