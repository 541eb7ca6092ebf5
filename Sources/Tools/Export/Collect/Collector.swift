import Geo
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Copies a journal to a stick, with the files that a PC opens.
package struct Collector {
    /// The file for people that goes along, if it is there.
    package var readable: String?
    /// With none, the copy has no map.
    package var page: MapPage?
    /// What the copy lacks, and why. They go on the stick too, as nobody may be reading standard error.
    package private(set) var notes: [String] = []
    private let journal: String

    /// The copy's names are fixed, so that FAT takes them whatever the settings say.
    private static let journalName: String = "fixes.log"

    package init(journal: String) { self.journal = journal }

    package mutating func note(_ message: String) { if !notes.contains(message) { notes.append(message) } }

    /// Returns the new folder, once all of it is on the disk.
    package mutating func collect(into target: String, box: String) throws(Failure) -> String {
        guard RotatingFile(journal).exists else {
            let advice = "Start the service, or name one with --output."
            throw Failure(.missingInput, "There is no journal at \(journal.printable). \(advice)")
        }
        let folder = try CopyFolder(in: target, box: box)
        do throws(Failure) {
            try fill(folder)
            return try folder.commit(day: newestDay(in: folder))
        } catch {
            let isThere = (try? Files.names(in: Files.folder(of: folder.path))) != nil
            let cause = isThere ? error.message : "\(target.printable) went away. Plug it in, and collect again."
            throw Failure(
                isThere ? error.status : .inputOutput, "\(cause) This copy is not finished. Earlier ones are untouched."
            )
        }
    }

    private mutating func fill(_ folder: CopyFolder) throws(Failure) {
        try RotatingFile(journal).copy(to: folder, as: Self.journalName)
        if let readable, RotatingFile(readable).exists {
            do throws(Failure) { try RotatingFile(readable).copy(to: folder, as: "where.txt") } catch {
                guard error.status == .permission else { throw error }
                note(error.message)
            }
        }
        var remarks: [String] = []
        // Reading the copy makes all the files agree, whatever the service has written since.
        func journey() throws(Failure) -> Journey {
            try Journey(journals: ["\(folder.path)/\(Self.journalName)"], window: try TimeWindow()) {
                remarks.append($0)
            }
        }
        do throws(Failure) {
            try journey().write(to: CSVWriter(try folder.output("fixes.csv"), isForExcel: true))
            try journey().write(to: GPXWriter(try folder.output("fixes.gpx")))
            try page?.write(try journey(), to: try folder.output("map.html"))
        } catch {
            // A journal that pinfix cannot read is all the more worth taking home.
            guard error.status == .badData else { throw error }
            remarks.append(error.message)
        }
        for remark in remarks { note(remark.without((folder.path + "/").printable)) }
        guard !notes.isEmpty else { return }
        let output = try folder.output("notes.txt")
        for note in notes { output.buffer.append(note + "\r\n") }
        try output.finish()
    }

    /// The local day of the newest position. That is the receiver's, which knows better than the board.
    private func newestDay(in folder: CopyFolder) -> CalendarDate? {
        let end = try? JournalEnd("\(folder.path)/\(Self.journalName)")
        guard let newest = end?.history.lastPosition, !newest.isClockUnsynced else { return nil }
        return LocalTime(newest.time)?.date
    }
}

extension String {
    /// The text with the first `part` in it left out.
    fileprivate func without(_ part: String) -> String {
        guard let start = utf8.indices.first(where: { utf8[$0...].starts(with: part.utf8) }) else { return self }
        return String(decoding: Array(utf8[..<start]) + utf8[start...].dropFirst(part.utf8.count), as: UTF8.self)
    }
}
