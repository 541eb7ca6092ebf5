import Glibc
import PinfixJournal
import PinfixLinux
import PinfixText

package enum ExportFormat: String, CaseIterable, Sendable {
    case gpx, geojson, csv

    package func write(_ journey: Journey, to output: Output, isForExcel: Bool = false) throws(Failure) {
        switch self {
        case .gpx: try journey.write(to: GPXWriter(output))
        case .geojson: try journey.write(to: GeoJSONWriter(output))
        case .csv: try journey.write(to: CSVWriter(output, isForExcel: isForExcel))
        }
    }
}

extension TextBuffer {
    /// Appends `text` with `escape`'s spelling for each character that has one, and U+FFFD for what XML forbids or a
    /// terminal would obey. Tabs and line ends are neither.
    mutating func append(_ text: String, escapedBy escape: (Unicode.Scalar) -> String?) {
        for scalar in text.unicodeScalars {
            if let escaped = escape(scalar) {
                append(escaped)
                continue
            }
            switch scalar {
            case " "..."~", "\t", "\n", "\r": append(ascii: scalar)
            case "\0"..."\u{9F}", "\u{FFFE}", "\u{FFFF}": append("\u{FFFD}")
            default: append(String(scalar))
            }
        }
    }
}

/// Where an export goes. A file takes its name only when it is complete, so a failure spoils no earlier one.
package final class Output {
    var buffer: TextBuffer = TextBuffer()
    private var replacement: Replacement?
    private var file: File?

    static let chunkSize: Int = 64 << 10

    /// Nil or `-` is standard output. It refuses to replace any of `inputs`, or any other journal.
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
        if old == nil || old?.kind == .regular { replacement = try Replacement(of: path) }
        if let replacement { file = replacement.file } else { file = try File(writing: path) }
    }

    /// Passes the buffer on once it is worth a system call.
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

/// Text that belongs later in the output than it arises. Past a small size it waits in a nameless temporary file.
final class Spool {
    var buffer: TextBuffer = TextBuffer()
    private var file: File?
    private var spilled: Int = 0

    // /tmp is often memory, which is what a spool is meant to spare.
    private let folder: String = Environment["TMPDIR"] ?? (access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp")

    func spill() throws(Failure) {
        guard buffer.bytes.count >= 16 * Output.chunkSize else { return }
        do throws(Failure) {
            if file == nil { file = try File(scratchIn: folder, name: "a temporary file in " + folder) }
            try file?.write(buffer.bytes[...])
        } catch {
            throw Failure(.inputOutput, error.cause, remedy: "Set TMPDIR to a folder with room.")
        }
        spilled += buffer.bytes.count
        buffer.removeAll()
    }

    /// Leaves the spool empty.
    func move(to output: Output) throws(Failure) {
        var chunk = [UInt8](repeating: 0, count: min(spilled, Output.chunkSize))
        var offset = 0
        while let file, offset < spilled {
            let count = try file.read(into: &chunk, at: offset)
            guard count > 0 else { throw Errno(EIO).reading(file.name) }
            output.buffer.append(bytes: chunk[..<count])
            offset += count
            try output.drain()
        }
        output.buffer.append(bytes: buffer.bytes[...])
        buffer.removeAll()
        file = nil
        spilled = 0
        try output.drain()
    }

}
