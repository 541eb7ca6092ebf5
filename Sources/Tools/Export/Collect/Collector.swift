import Geo
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Copies a journal to a stick, and adds its positions, its trips and a map in forms that a PC can open.
package struct Collector {
    /// The path of `where.txt`. It is copied too, if it exists.
    package var readable: String?
    /// If this is nil, the copy has no map.
    package var page: MapPage?
    /// These name the ends of the trips in `trips.csv`.
    package var regions: [Region] = []
    package var units: Units = .metric
    /// What the copy lacks, and why. They also go to `notes.txt`, since a box with no screen shows no errors.
    package private(set) var notes: [String] = []
    private let journal: String

    /// The copy has fixed names, because the journal's own name may be one that FAT does not allow.
    private static let journalName: String = "fixes.log"

    package init(journal: String) { self.journal = journal }

    package mutating func note(_ message: String) { if !notes.contains(message) { notes.append(message) } }

    /// Returns the new folder, once all of it is on the disk.
    package mutating func collect(into target: String, box: String) throws(Failure) -> String {
        guard RotatingFile(journal).exists else {
            let remedy = "Start the service, or name a journal with --output."
            throw Failure(.missingInput, "There is no journal at \(journal.printable).", remedy: remedy)
        }
        let folder = try CopyFolder(in: target, box: box)
        do throws(Failure) {
            try fill(folder)
            return try folder.commit(day: newestDay(in: folder))
        } catch {
            var failure = error
            if (try? Files.names(in: Files.folder(of: folder.path))) == nil {
                failure = Failure(
                    .inputOutput, "\(target.printable) went away.", remedy: "Plug it in, and collect again.")
            }
            failure.cause += " This copy is not finished. Earlier ones are untouched."
            throw failure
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
        // Export from the copy, not from the journal. All the files then agree, even if the service writes meanwhile.
        let copy = ["\(folder.path)/\(Self.journalName)"]
        func journey() throws(Failure) -> Journey {
            try Journey(journals: copy, window: TimeWindow()) { remarks.append($0) }
        }
        do throws(Failure) {
            try journey().write(to: CSVWriter(try folder.output("fixes.csv"), isForExcel: true))
            try journey().write(to: GPXWriter(try folder.output("fixes.gpx")))
            // The exports above have reported any damaged line, and a journal with no trip has no fault.
            let trips = try TripList(journals: copy, window: TimeWindow()) { _ in }
            let logbook = Logbook(trips, regions: regions, units: units)
            try logbook.writeCSV(by: nil, to: try folder.output("trips.csv"), isForExcel: true)
            try page?.write(try journey(), to: try folder.output("map.html"))
        } catch {
            // Keep the copy of a journal that pinfix cannot read. The user may be able to repair it.
            guard error.status == .badData else { throw error }
            remarks.append(error.message)
        }
        // The folder is about to be renamed, so the notes name its files without it.
        for remark in remarks { note(remark.without((folder.path + "/").printable)) }
        guard !notes.isEmpty else { return }
        let output = try folder.output("notes.txt")
        for note in notes { output.buffer.append(note + "\r\n") }
        try output.finish()
    }

    /// The local date of the newest position. It comes from the receiver, so it is right even if the board's clock is
    /// not.
    private func newestDay(in folder: CopyFolder) -> CalendarDate? {
        let end = try? JournalEnd("\(folder.path)/\(Self.journalName)")
        guard let newest = end?.history.lastPosition, !newest.isClockUnsynced else { return nil }
        return LocalTime(newest.time)?.date
    }
}

extension String {
    /// Returns the text without the first occurrence of `part`.
    fileprivate func without(_ part: String) -> String {
        guard let start = utf8.indices.first(where: { utf8[$0...].starts(with: part.utf8) }) else { return self }
        return String(decoding: Array(utf8[..<start]) + utf8[start...].dropFirst(part.utf8.count), as: UTF8.self)
    }
}
