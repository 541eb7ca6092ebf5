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

    /// The folders for the file, best first. When one proves full or read-only, the file moves to the next.
    private var folders: [String]

    /// /var/tmp comes first, because the purpose of the file is to save memory. The folder of `output` is for a card that
    /// is full or failing. The last two are for an output that has no folder, and are usually in memory.
    init(for output: Output) {
        folders = [Environment["TMPDIR"] ?? "/var/tmp", output.folder, "/tmp", "/dev/shm"].compactMap { $0 }
    }

    /// How many bytes the spool holds.
    var count: Int { bytesInFile + buffer.bytes.count }

    /// Moves the buffer to the temporary file if it has grown too large.
    func spill() throws(Failure) {
        guard buffer.bytes.count >= Self.mostInMemory else { return }
        if (try? file?.write(buffer.bytes[...])) == nil { try spillToNewFile() }
        bytesInFile += buffer.bytes.count
        buffer.removeAll()
    }

    private func spillToNewFile() throws(Failure) {
        // The folder of the old file has just refused a write. Releasing that file gives its room back.
        let candidates = folders.dropFirst(file == nil ? 0 : 1)
        for index in candidates.indices {
            guard let newFile = try? writeAll(toFileIn: folders[index]) else { continue }
            file = newFile
            folders.removeFirst(index)
            return
        }
        throw Failure(
            .inputOutput, "The track needs a temporary file, and no folder has room for it.",
            remedy: "Free some space, set TMPDIR to a folder with room, or choose a shorter span with --since.")
    }

    private func writeAll(toFileIn folder: String) throws(Failure) -> File {
        let newFile = try File(scratchIn: folder, name: "a temporary file in " + folder)
        try readFile(0..<bytesInFile) { bytes throws(Failure) in try newFile.write(bytes) }
        try newFile.write(buffer.bytes[...])
        return newFile
    }

    /// Passes on the part of `range` that is in the file, chunk by chunk.
    private func readFile(_ range: Range<Int>, take: (ArraySlice<UInt8>) throws(Failure) -> Void) throws(Failure) {
        var rest = range.clamped(to: 0..<bytesInFile)
        while let file, !rest.isEmpty {
            guard let count = try? file.read(into: &chunk, at: rest.lowerBound), count > 0 else {
                throw Failure(.inputOutput, "Cannot read \(file.name.printable).", remedy: "Check that disk.")
            }
            try take(chunk.prefix(min(count, rest.count)))
            rest = rest.dropFirst(count)
        }
    }

    /// Appends a part of the text to `output`.
    func copy(_ range: Range<Int>, to output: Output) throws(Failure) {
        try readFile(range) { bytes throws(Failure) in
            output.buffer.append(bytes: bytes)
            try output.drain()
        }
        let rest = range.clamped(to: bytesInFile..<count)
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
