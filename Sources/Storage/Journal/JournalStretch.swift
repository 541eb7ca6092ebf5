import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// The lines between two places in a journal. They are read a portion at a time, while the journal grows and rotates.
package struct JournalStretch: Equatable, Sendable {
    package struct Portion: Sendable {
        package var records: [(record: Record, format: RecordFormat, mark: LineMark)] = []
        /// Where the unread lines begin. It is the stretch's `end` if none is left.
        package var rest: JournalPlace
        /// Whether the line at the stretch's `start` is in the journal no more.
        package var isStartGone: Bool = false
    }

    /// The most records in one portion. This bounds the memory, however long the stretch is.
    private static let mostRecords: Int = 64

    package var start: JournalPlace
    package var end: JournalPlace

    package init(from start: JournalPlace, to end: JournalPlace) {
        self.start = start
        self.end = end
    }

    /// Reads the first records that are `isWanted`. If the start has been deleted, it reads from the oldest file that
    /// came after it. It waits for the disk.
    package func readPortion(in journal: String, where isWanted: (Record) -> Bool) throws(Failure) -> Portion {
        let names = JournalFiles(journal)
        while true {
            let rotated = names.rotated
            let portion = try readPortion(of: rotated + [names.livePath], where: isWanted)
            // A rotation during the reading gives a name to another file, so lines may have been passed over.
            if names.rotated == rotated { return portion }
        }
    }

    private func readPortion(of paths: [String], where isWanted: (Record) -> Bool) throws(Failure) -> Portion {
        var portion = Portion(rest: end)
        let last = try Self.locate(end, in: paths)
        var first = try Self.locate(start, in: paths)
        if first == nil {
            portion.isStartGone = true
            // Files are deleted oldest first, so if both ends are gone, then so is every line between them.
            guard last != nil else { return portion }
            // Older files may be left if a user has moved only the live file away.
            first = Location(file: try Self.countFiles(olderThan: start.line, in: paths), offset: 0)
        }
        guard let first else { return portion }
        for index in first.file..<paths.count {
            guard var lines = try ForwardLines(paths[index], from: index == first.file ? first.offset : 0) else {
                continue
            }
            while let (bytes, offset) = try lines.next() {
                if let last, (index, offset) >= (last.file, last.offset) { return portion }
                guard case .record(let record, let format) = JournalLine(bytes, isEnded: true), isWanted(record) else {
                    continue
                }
                let mark = LineMark(bytes, at: offset, inode: lines.inode, time: record.time)
                guard portion.records.count < Self.mostRecords else {
                    portion.rest = .before(mark)
                    return portion
                }
                portion.records.append((record, format, mark))
            }
        }
        return portion
    }

    /// How many of the rotated files end before the time of `line`. Times can mislead, so this is only a last resort.
    private static func countFiles(olderThan line: LineMark, in paths: [String]) throws(Failure) -> Int {
        var count = 0
        for path in paths.dropLast() {
            guard let last = try JournalPlace.lastLine(in: path), last.record?.isClockUnsynced == false,
                last.mark.milliseconds < line.milliseconds
            else { break }
            count += 1
        }
        return count
    }

    // MARK: Finding a line again

    private struct Location {
        /// An index into the journal's files, which are listed oldest first.
        var file: Int
        var offset: Int
    }

    private static func locate(_ place: JournalPlace, in paths: [String]) throws(Failure) -> Location? {
        let mark = place.line
        func search(_ file: Int, isAtOffset: Bool) throws(Failure) -> Location? {
            guard var lines = try ForwardLines(paths[file], from: isAtOffset ? mark.offset : 0) else { return nil }
            while let (bytes, offset) = try lines.next() {
                if bytes.fingerprint == mark.hash {
                    return Location(file: file, offset: place == .after(mark) ? offset + bytes.count : offset)
                }
                if isAtOffset { break }
            }
            return nil
        }
        let sameFile = paths.lastIndex { (try? Files.status($0))?.inode == mark.inode }
        if let sameFile, let found = try search(sameFile, isAtOffset: true) { return found }
        // The file may have a new inode.
        for file in paths.indices {
            if let found = try search(file, isAtOffset: true) { return found }
        }
        // An editor may have moved the line within its file. Reading all the files through could take many minutes.
        let likelyFiles: Set<Int> = [try countFiles(olderThan: mark, in: paths), paths.count - 1]
        for file in likelyFiles.sorted() {
            if let found = try search(file, isAtOffset: false) { return found }
        }
        return nil
    }
}
