import Geo
import PinfixHistory
import PinfixLinux
import PinfixLocation
import PinfixRecords

/// The local day that `today` stands for. Every command asks this type, because the board's clock may be days behind.
package struct Today {
    let date: CalendarDate?
    /// What to tell someone who asks for `today`, if it may be the wrong day.
    let doubt: String?

    /// Unless the system's clock is set, this reads the last position of the last of `journals`.
    package init(journals: [String], waiting: WaitingRecords = .none) {
        let now = KernelClock().moment
        var history = History()
        // Standard input and pipes can be read only once, and that reading is the command's own.
        if !now.isSynchronised, let path = journals.last, path != "-", Self.canBeReadTwice(path) {
            history = (try? JournalEnd(path))?.history ?? History()
            for event in waiting.belonging(to: path).events { history.add(event) }
        }
        let present = history.present(at: now)
        date = LocalTime(present.value)?.date
        if present.isUnsynced, let date {
            doubt = "The clock is not set, so today is taken to be \(date.iso8601). If that is wrong, give a date."
        } else {
            doubt = nil
        }
    }

    /// Lines for people leave this year out of their dates.
    package var year: Int? { date?.parts.year }

    package func date(daysAgo: Int) -> CalendarDate? { date?.advanced(byDays: -daysAgo) }

    /// A journal whose live file is missing may still have rotated files.
    private static func canBeReadTwice(_ path: String) -> Bool {
        guard let status = try? Files.status(path) else { return true }
        return status.kind == .regular
    }
}
