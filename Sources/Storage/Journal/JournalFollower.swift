import Glibc
import PinfixLinux
import PinfixRecords
import PinfixTextFile

/// Reads a journal from its start, and goes on as it grows and rotates.
package struct JournalFollower {
    private let files: JournalFiles
    private var file: (input: InputFile, inode: UInt?)?
    private var lines: LineSplitter = LineSplitter(limit: JournalLine.limit)

    package init(_ path: String) { files = JournalFiles(path) }

    /// Nil when there is nothing more for now. Damaged lines are passed over, and half a line waits for its end.
    package mutating func next() throws(Failure) -> Record? {
        while true {
            while let line = lines.next() {
                if !line.isCut, case .record(let record, _) = JournalLine(line.bytes, isEnded: true) { return record }
            }
            if let chunk = try file?.input.nextChunk() {
                lines.add(chunk)
                continue
            }
            guard let path = successor else { return nil }
            // The file may have grown just before it was rotated.
            if let chunk = try file?.input.nextChunk() {
                lines.add(chunk)
                continue
            }
            let input = try InputFile(path)
            // An editor has replaced the file, and what it holds is not news.
            if path == files.livePath, let read = try? file?.input.descriptor.status(), read.links == 0,
                (try? input.descriptor.status().size) ?? 0 > read.size / 2
            {
                lseek(input.descriptor.number, 0, SEEK_END)
            }
            file = (input, try? input.descriptor.status().inode)
            lines = LineSplitter(limit: JournalLine.limit)
        }
    }

    /// The file after the open one. If that has been deleted, it is the live one.
    private var successor: String? {
        let live = try? Files.status(files.livePath).inode
        if live != nil, live == file?.inode { return nil }
        let all = files.rotated + (live == nil ? [] : [files.livePath])
        guard let inode = file?.inode else { return all.first }
        guard let index = all.lastIndex(where: { (try? Files.status($0).inode) == inode }) else {
            return live == nil ? nil : files.livePath
        }
        return all.dropFirst(index + 1).first
    }
}
