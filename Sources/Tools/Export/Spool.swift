import Glibc
import PinfixLinux
import PinfixText

/// Holds text that must come later in the output than it is produced. Beyond 1 MiB, it is kept in a temporary file.
final class Spool {
    private static let mostInMemory: Int = 1 << 20

    var buffer: TextBuffer = TextBuffer()
    private var file: File?
    private var bytesInFile: Int = 0
    /// The file is read back through this buffer.
    private var chunk: [UInt8] = [UInt8](repeating: 0, count: Output.chunkSize)

    /// /var/tmp is preferred because /tmp is often in RAM, and the purpose of the file is to save RAM.
    private let folder: String = Environment["TMPDIR"] ?? (access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp")

    /// How many bytes the spool holds.
    var count: Int { bytesInFile + buffer.bytes.count }

    /// Moves the buffer to the temporary file if it has grown too large.
    func spill() throws(Failure) {
        guard buffer.bytes.count >= Self.mostInMemory else { return }
        do throws(Failure) {
            if file == nil { file = try File(scratchIn: folder, name: "a temporary file in " + folder) }
            try file?.write(buffer.bytes[...])
        } catch {
            throw Failure(.inputOutput, error.cause, remedy: "Set TMPDIR to a folder with room.")
        }
        bytesInFile += buffer.bytes.count
        buffer.removeAll()
    }

    /// Appends a part of the text to `output`.
    func copy(_ range: Range<Int>, to output: Output) throws(Failure) {
        var rest = range
        while let file, !rest.isEmpty, rest.lowerBound < bytesInFile {
            let length = min(try file.read(into: &chunk, at: rest.lowerBound), rest.count)
            guard length > 0 else { throw Errno(EIO).reading(file.name) }
            output.buffer.append(bytes: chunk[..<length])
            rest = rest.dropFirst(length)
            try output.drain()
        }
        guard !rest.isEmpty else { return }
        output.buffer.append(bytes: buffer.bytes[rest.lowerBound - bytesInFile..<rest.upperBound - bytesInFile])
        try output.drain()
    }

    /// Appends all the text to `output`, and leaves the spool empty.
    func move(to output: Output) throws(Failure) {
        try copy(0..<count, to: output)
        removeAll()
    }

    func removeAll() {
        buffer.removeAll()
        file = nil
        bytesInFile = 0
    }
}
