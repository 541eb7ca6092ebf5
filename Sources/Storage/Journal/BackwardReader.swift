import Glibc
import PinfixLinux
import PinfixRecords
import PinfixTextFile

/// Reads a journal newest first, from the live file on into the rotated ones, and only as far as it is asked to.
package struct BackwardReader {
    private var lines: (any BackwardLineSource)?
    /// The rotated files that have not been opened yet, oldest first.
    private var older: [String]

    /// A journal that does not exist has no records.
    package init(_ path: String) throws(Failure) {
        // Standard output may be redirected to a file, but that file is not a journal to read back.
        let live = JournalWriter.standardStream(path) == nil ? try File.ifExists(reading: path) : nil
        older = JournalFiles(path).rotated(before: live?.descriptor)
        lines = try Self.lines(of: live)
    }

    /// Returns the next older record, and skips damaged lines.
    package mutating func next() throws(Failure) -> Record? {
        while let line = try nextLine() {
            if case .record(let record, _) = JournalLine(line.bytes, isEnded: line.isEnded) { return record }
        }
        return nil
    }

    mutating func nextLine() throws(Failure) -> (bytes: ArraySlice<UInt8>, isEnded: Bool)? {
        while true {
            if let line = try lines?.previousLine() { return line }
            guard let path = older.popLast() else { return nil }
            lines = try Self.lines(of: try File.ifExists(reading: path))
        }
    }

    /// Returns nil for a pipe or a device, which has no end to read from.
    static func lines(of file: File?) throws(Failure) -> (any BackwardLineSource)? {
        guard let file else { return nil }
        let status = try file.status()
        if status.kind == .directory { throw Errno(EISDIR).reading(file.name) }
        guard status.kind == .regular else { return nil }
        if try file.needsDecoding() { return DecodedBackwardLines(file.name) }
        return BackwardLines(file, before: status.size)
    }
}
