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
    /// They are appended to the copy of the journal.
    package var waiting: WaitingRecords = .none
    /// What the copy lacks, and why. They also go to `notes.txt`, since a box with no screen shows no errors.
    package private(set) var notes: [String] = []
    private let journal: String

    package init(journal: String) { self.journal = journal }

    package mutating func note(_ message: String) { if !notes.contains(message) { notes.append(message) } }

    /// Returns the new folder, once all of it is on the disk.
    package mutating func collect(into target: String, box: String) throws(Failure) -> String {
        waiting = waiting.belonging(to: journal)
        guard RotatingFile(journal).exists || !waiting.isEmpty else {
            let remedy = "Start the service, or name a journal with --journal."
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
        try copyOriginals(to: folder)
        // The folder is about to be renamed, so the notes name its files without it.
        for remark in try export(in: folder) { note(remark.without((folder.path + "/").printable)) }
        guard !notes.isEmpty else { return }
        let output = try folder.output(CopyFile.notes.rawValue)
        for note in notes { output.buffer.append(note + "\r\n") }
        try output.finish()
    }

    private mutating func copyOriginals(to folder: CopyFolder) throws(Failure) {
        for gap in try RotatingFile(journal).copy(to: folder, as: CopyFile.journal.rawValue) { note(gap) }
        try waiting.append(toJournal: folder.journalPath)
        if let warning = waiting.warning(areIncluded: true) { note(warning) }
        guard let readable, RotatingFile(readable).exists else { return }
        if !waiting.isEmpty { note("where.txt has no lines for the records that wait.") }
        do throws(Failure) {
            for gap in try RotatingFile(readable).copy(to: folder, as: CopyFile.readable.rawValue) { note(gap) }
        } catch {
            guard error.status == .permission else { throw error }
            note(error.message)
        }
    }

    /// Makes the files that a PC can open, and returns what there is to say about them.
    ///
    /// They are made from one reading of the copy, not from the journal. They then all agree, even if the service
    /// writes meanwhile.
    private func export(in folder: CopyFolder) throws(Failure) -> [String] {
        var remarks: [String] = []
        func leaveOut(_ name: String, after failure: Failure) throws(Failure) {
            // An error of the system is the stick's. After any other, such as a journal that pinfix cannot read or
            // no room for a temporary file, the copy of the journal is still worth having.
            guard failure.errno == nil else { throw failure }
            remarks += [failure.message, "\(name) is left out."]
        }
        let writers = WriterGroup(onFailure: leaveOut)
        func include(_ file: CopyFile, _ makeWriter: (Output) -> any JourneyWriter) throws(Failure) {
            writers.include(makeWriter(try folder.output(file.rawValue)), as: file.rawValue)
        }
        try include(.csv) { CSVWriter($0, isForExcel: true) }
        try include(.gpx) { GPXWriter($0) }
        try include(.trips) { LogbookWriter($0, regions: regions, units: units) }
        if let page { try include(.map) { MapWriter(page: page, output: $0) } }
        do throws(Failure) {
            let journey = try Journey(journals: [folder.journalPath], window: TimeWindow()) { remarks.append($0) }
            try journey.write(to: writers)
        } catch {
            // A failure of the stick may have come from the last writer, when no name is open any more.
            guard error.errno == nil else { throw error }
            for name in writers.openNames { try leaveOut(name, after: error) }
        }
        return remarks
    }

    /// The local date of the newest position. It comes from the receiver, so it is right even if the board's clock is
    /// not.
    private func newestDay(in folder: CopyFolder) -> CalendarDate? {
        let end = try? JournalEnd(folder.journalPath)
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
