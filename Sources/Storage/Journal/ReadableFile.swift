import Geo
import Glibc
import PinfixLinux
import PinfixText
import PinfixTextFile

/// `where.txt`, the summary of the journal for people. It holds nothing that the journal lacks, so it is never synced.
package struct ReadableFile {
    private let path: String

    package init(_ path: String) { self.path = JournalFiles(path).livePath }

    /// `mountedDevice` is a device that is known to be mounted. For a file on it, the mount tables are not read.
    func append(_ lines: [ReadableLine], units: Units, mountedDevice: UInt?) throws(Failure) {
        let location = FileLocation(path)
        if location.device != mountedDevice, location.missingMount != nil { throw Errno(ENOMEDIUM).writing(path) }
        var file = try File.appending(to: path)
        // An editor may have saved the file in another encoding. Lines are appended in UTF-8 only.
        if try file.status().kind == .regular, try file.needsDecoding() {
            try file.convertToUTF8(at: path)
            file = try File.appending(to: path)
        }
        let status = try file.status()
        var text = try file.endsInMidLine(size: status.size) ? "\n" : ""
        // A line leaves out its year if the file was last written in that year. So each new year's first line names it.
        let lastWritten = LocalTime(Timestamp(unixMilliseconds: status.modified.wholeMilliseconds))
        for line in lines { text += line.text(thisYear: lastWritten?.year, units: units) + "\n" }
        try file.write(ArraySlice(text.utf8))
    }

    /// The last lines, oldest first. A file that is missing has none.
    package func lastLines(_ count: Int) throws(Failure) -> [String] {
        var source = try BackwardReader.lines(of: try File.ifExists(reading: path))
        var lines: [String] = []
        while lines.count < count, let line = try source?.previousLine() {
            lines.append(String(decoding: line.bytes.withoutLeadingMarks, as: UTF8.self))
        }
        return lines.reversed()
    }

    /// Renames the file so that it has the same stamp as `rotated`, a file of the journal.
    func rotate(like rotated: String) {
        let target = companion(of: rotated)
        if (try? Files.status(path))?.kind == .regular, !Files.exists(target) { try? Files.rename(path, to: target) }
    }

    /// Deletes the file that has the same stamp as `rotated`, a file of the journal.
    func remove(like rotated: String) { try? Files.remove(companion(of: rotated)) }

    private func companion(of rotated: String) -> String { path + "." + rotated.suffix(JournalFiles.stampLength) }
}
