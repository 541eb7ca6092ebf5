import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

package struct JournalSettings: Equatable, Sendable {
    package var path: String
    package var format: RecordFormat
    /// The size in bytes at which the live file is rotated. With 0 it is never rotated.
    package var rotateSize: Int
    /// How many rotated files to keep. Nil keeps them all.
    package var keep: Int?
    /// A `rotate-size` so small that its unit was probably forgotten. `rotateSize` is then 0.
    package var ambiguousSize: Int?
    /// The path of `where.txt`, or nil if it is not to be written.
    package var readable: String?
    /// The units of `where.txt`.
    package var units: Units = .metric
    /// Whether each write says where its lines are, which only hooks need to know.
    package var reportsLines: Bool = false

    package init(path: String, format: RecordFormat = .text, rotateSize: Int = 64 << 20, keep: Int? = nil) {
        self.path = path
        self.format = format
        self.rotateSize = rotateSize
        self.keep = keep
    }

    /// Whether the journal is a regular file or will be created as one. It may also be a terminal, a pipe or /dev/null.
    package var isFile: Bool {
        guard JournalWriter.standardStream(path) == nil else { return false }
        guard let status = try? Files.status(path) else { return true }
        return status.kind == .regular
    }

    /// Removes the drafts that a kill or a power cut has left beside the journal.
    package func removeAbandonedDrafts() {
        if isFile { Drafts.removeAbandoned(beside: JournalFiles(path).livePath) }
    }

    /// The problems with the journal that cause no write error. Finding them reads the disk.
    package var warnings: [Problem] { [volatilityWarning, ambiguousSizeWarning].compactMap { $0 } }

    private var volatilityWarning: Problem? {
        guard isFile, let volatility = FileLocation(path).volatility else { return nil }
        let (place, betterPlace) =
            switch volatility {
            case .memory: ("in memory", "a card or a stick")
            case .overlay:
                (
                    "on a read-only root whose changes are kept in memory",
                    "a FAT stick or partition, which the overlay does not cover"
                )
            }
        let cause = "\(path.printable) is \(place), and will be gone at power-off."
        return Problem(.volatile, "\(cause) Put 'output' on \(betterPlace).")
    }

    private var ambiguousSizeWarning: Problem? {
        guard let size = ambiguousSize.map({ String($0) }) else { return nil }
        let cause = "rotate-size is \(size) with no unit, so nothing is rotated or deleted."
        return Problem(.settings, "\(cause) Write \(size) MB, or \(size) B.")
    }
}
