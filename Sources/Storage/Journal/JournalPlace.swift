import Geo
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixText

/// Identifies one line of a journal, so that it can be found again after a rotation, a restart or an edit.
///
/// A time could not do that, because records may have equal times, and the receiver's time may go back.
package struct LineMark: Equatable, Sendable {
    /// The file that held the line. It is only a hint: FAT numbers its files anew each time it is mounted.
    package var inode: UInt
    package var offset: Int
    /// The hash of the line without its line end.
    package var hash: UInt64
    /// The record's time in Unix milliseconds, or 0 if that is not known. It is used only once the line is gone.
    package var milliseconds: Int64

    package init(inode: UInt, offset: Int, hash: UInt64, milliseconds: Int64) {
        self.inode = inode
        self.offset = offset
        self.hash = hash
        self.milliseconds = milliseconds
    }

    init(_ line: ArraySlice<UInt8>, at offset: Int, inode: UInt, time: Timestamp?) {
        self.init(inode: inode, offset: offset, hash: line.fingerprint, milliseconds: time?.unixMilliseconds ?? 0)
    }
}

/// A place between two lines of a journal.
package enum JournalPlace: Equatable, Sendable {
    case before(LineMark)
    case after(LineMark)

    package var line: LineMark {
        switch self {
        case .before(let line), .after(let line): line
        }
    }

    /// The place after the last whole line of the live file. Nil if there is no such line, or if it cannot be read.
    package init?(endOf path: String) {
        guard JournalSettings(path: path).isFile, let last = try? Self.lastLine(in: path) else { return nil }
        self = .after(last.mark)
    }

    /// The last line of one file that has its line end, with its record unless it is damaged.
    static func lastLine(in path: String) throws(Failure) -> (mark: LineMark, record: Record?)? {
        guard let file = try File.ifExists(reading: path) else { return nil }
        let status = try file.status()
        var lines = BackwardLines(file, before: status.size)
        while let line = try lines.previous() {
            guard line.isEnded else { continue }
            let record = JournalLine(line.bytes, isEnded: true).record
            return (LineMark(line.bytes, at: line.offset, inode: status.inode, time: record?.time), record)
        }
        return nil
    }
}

/// Says where a record has been written.
package struct StoredLine: Equatable, Sendable {
    /// The journal's path, as the settings give it.
    package var journal: String
    package var name: Event.Name?
    package var time: Timestamp
    package var mark: LineMark

    package init(journal: String, name: Event.Name?, time: Timestamp, mark: LineMark) {
        self.journal = journal
        self.name = name
        self.time = time
        self.mark = mark
    }
}

extension JournalLine {
    var record: Record? {
        if case .record(let record, _) = self { record } else { nil }
    }
}
