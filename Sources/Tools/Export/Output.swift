import PinfixJournal
import PinfixLinux
import PinfixText

/// Where an export goes: a file or standard output.
///
/// A file is written under a temporary name and renamed when it is complete, so a failure leaves an earlier file
/// intact.
package final class Output {
    var buffer: TextBuffer = TextBuffer()
    private var replacement: Replacement?
    private var file: File?
    /// The folder of the file that is being written. Nil for standard output, a pipe or a device.
    private(set) var folder: String?

    static let chunkSize: Int = 64 << 10

    /// A `path` of nil or `-` means standard output. Throws if `path` is one of `inputs`, or is any other journal.
    package init(path: String?, sparing inputs: [String]) throws(Failure) {
        guard let path, path != "-", path != "/dev/stdout" else { return }
        let old = try? Files.status(path)
        for input in inputs {
            guard let old, let read = try? Files.status(input == "-" ? "/dev/stdin" : input) else { continue }
            if old.kind == .regular, (read.device, read.inode) == (old.device, old.inode) {
                throw Failure(.usage, "\(path.printable) is the journal itself.", remedy: "Give -o another name.")
            }
        }
        try JournalFiles.refuseToReplace(path)
        // A device or a pipe cannot be replaced by renaming, so it is written directly.
        if old == nil || old?.kind == .regular { replacement = try Replacement(of: path) }
        guard let replacement else {
            file = try File(writing: path)
            return
        }
        file = replacement.file
        folder = Files.folder(of: path)
    }

    /// Writes straight into a file that is open already, such as a pipe.
    package init(_ file: File) { self.file = file }

    /// Writes and empties the buffer if it holds at least `threshold` bytes.
    func drain(threshold: Int = Output.chunkSize) throws(Failure) {
        guard let file else { return try Console.drain(&buffer, threshold: threshold) }
        guard buffer.bytes.count >= threshold else { return }
        try file.write(buffer.bytes[...])
        buffer.removeAll()
    }

    func finish() throws(Failure) {
        try drain(threshold: 0)
        try replacement?.commit()
    }
}
