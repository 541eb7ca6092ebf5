import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

// `where.txt` is not synced, so that a fix costs the card one sync and not two. A power cut can therefore take the lines
// of the last half minute, and the next start writes them again from the journal.
extension ReadableFile {
    /// Half a minute of a track at 10 Hz has this many records.
    private static let mostRecords: Int = 300
    private static let mostLostLines: Int = 8
    /// Whether these get a line depends on earlier records, which may not be among those that are read.
    private static let dependent: Set<Event.Name> = [.position, .lost, .found, .paused, .resumed]

    /// Appends the lines of the journal's last records that come after the newest one which the file has.
    fileprivate func mend(from journal: String, units: Units) throws(Failure) {
        let present = try lastLines(2 * Self.mostLostLines)
        var reader = try BackwardReader(journal)
        var lost: [ReadableLine] = []
        for _ in 0..<Self.mostRecords {
            guard lost.count < Self.mostLostLines, let record = try reader.next() else { break }
            guard let name = record.name, !Self.dependent.contains(name),
                let line = Event(record).flatMap({ ReadableLine($0) })
            else { continue }
            if present.contains(where: { line.isWritten(as: $0) }) { break }
            lost.append(line)
        }
        if !lost.isEmpty { try append(lost.reversed(), units: units, mountedDevice: nil) }
    }
}

extension JournalSettings {
    /// Gives `where.txt` the lines that a power cut has taken. A file that the user has removed is not made again.
    package func mendReadableFile() {
        guard isFile, let readable, (try? Files.status(readable))?.kind == .regular else { return }
        try? ReadableFile(readable).mend(from: path, units: units)
    }
}
