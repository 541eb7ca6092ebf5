import Geo
import Glibc
import PinfixLinux
import PinfixRecords
import PinfixTextFile

/// Reads a journal from its oldest file, and goes on reading as it grows and rotates.
package struct JournalFollower {
    private let files: JournalFiles
    private var search: JournalSearch?
    private var input: InputFile?
    private var lines: LineSplitter = LineSplitter(limit: JournalLine.limit)

    /// `start` skips old records, as it does for a `JournalReader`.
    package init(_ path: String, from start: Timestamp? = nil) {
        files = JournalFiles(path)
        search = JournalSearch(for: start, in: files.rotated + [files.livePath])
    }

    /// Returns nil when there is no further record for now. It skips damaged lines, and waits for the end of half a
    /// line.
    package mutating func next() throws(Failure) -> Record? {
        while true {
            while let line = lines.next() {
                guard !line.isCut, case .record(let record, _) = JournalLine(line.bytes, isEnded: true) else {
                    continue
                }
                if search?.isEnded(by: record) == true { search = nil }
                return record
            }
            if try readChunk() { continue }
            guard let path = nextPath else {
                // Whatever is written from now on is new, so none of it may be skipped.
                search = nil
                return nil
            }
            // The open file may have grown between the read above and its rotation.
            if try readChunk() { continue }
            try open(path)
        }
    }

    /// Returns false at the end of the open file.
    private mutating func readChunk() throws(Failure) -> Bool {
        guard let chunk = try input?.nextChunk() else { return false }
        lines.add(chunk)
        return true
    }

    private mutating func open(_ path: String) throws(Failure) {
        let next = try InputFile(path)
        if path == files.livePath, isRewrite(next) {
            lseek(next.descriptor.number, 0, SEEK_END)
        } else {
            _ = try search?.seek(in: next)
        }
        input = next
        lines = LineSplitter(limit: JournalLine.limit)
    }

    /// Whether `next` is the open file saved anew, by an editor or by a change of encoding. Its records have been read.
    private func isRewrite(_ next: InputFile) -> Bool {
        guard let input, let old = try? input.descriptor.status(), let new = try? next.descriptor.status() else {
            return false
        }
        let wasDeleted = old.links == 0
        if wasDeleted { return new.size > old.size / 2 }
        let wasRotated = files.rotated(before: input.descriptor) != files.rotated
        return !wasRotated && (try? File(input.descriptor, name: input.name).needsDecoding()) == true
    }

    /// The file that follows the open one, or nil if the open one is the newest.
    private var nextPath: String? {
        let openInode = try? input?.descriptor.status().inode
        let liveInode = try? Files.status(files.livePath).inode
        if liveInode != nil, liveInode == openInode { return nil }
        let live = liveInode == nil ? [] : [files.livePath]
        let all = files.rotated + live
        guard let openInode else { return all.first }
        // If the open file has been deleted or moved away, go on with the live one.
        guard let index = all.lastIndex(where: { (try? Files.status($0).inode) == openInode }) else {
            return live.first
        }
        return all.dropFirst(index + 1).first
    }
}
