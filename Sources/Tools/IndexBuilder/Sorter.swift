import Glibc
import PinfixLinux

/// The folder that takes what does not fit in memory.
final class Scratch {
    private let folder: String
    /// How many bytes of records one sorter holds before it spills them.
    let memoryLimit: Int
    /// The first failure. Sorters then drop what they are given, and the build ends at its next look.
    private(set) var error: Errno?

    init(folder: String, memoryLimit: Int) {
        self.folder = folder
        self.memoryLimit = memoryLimit
    }

    /// Does `work` unless the disk has failed before, and keeps its failure.
    func attempt(_ work: () throws(Errno) -> Void) {
        do throws(Errno) {
            if error == nil { try work() }
        } catch {
            self.error = error
        }
    }

    /// A file with no name, so that no end of the process, however sudden, leaves it behind.
    func makeFile() throws(Errno) -> Descriptor {
        var name = Array((folder + "/.pinfix-scratch-XXXXXX").utf8CString)
        let file = Descriptor(owning: try systemCall { mkstemp(&name) })
        unlink(name)
        return file
    }
}

/// Sorts any number of records by key in bounded memory. Records with equal keys keep their order.
final class Sorter {
    private struct Entry {
        var key: UInt64
        var start: UInt32
        var length: UInt32
    }

    private let scratch: Scratch
    @exclusivity(unchecked) private var payloads: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var entries: [Entry] = []
    @exclusivity(unchecked) private var isInOrder: Bool = true
    private var file: Descriptor?
    /// Sorted stretches of the file. A record is its key less the one before, then its payload as a field.
    private var runs: [Range<Int>] = []
    @exclusivity(unchecked) private var lastSpilledKey: UInt64 = 0
    @exclusivity(unchecked) private(set) var count: Int = 0

    init(_ scratch: Scratch) { self.scratch = scratch }

    @inline(__always) func add(id: Int, _ write: (inout ByteBuffer) -> Void) {
        add(key: UInt64(truncatingIfNeeded: id), write)
    }

    @inline(__always) func add(key: UInt64, _ write: (inout ByteBuffer) -> Void) {
        let start = payloads.count
        write(&payloads)
        if let last = entries.last, last.key > key { isInOrder = false }
        entries.append(
            Entry(key: key, start: UInt32(clamping: start), length: UInt32(clamping: payloads.count - start)))
        count += 1
        // Sorting takes half as much memory again as the entries.
        if payloads.count + entries.count * 24 > scratch.memoryLimit { spill() }
    }

    /// Ends the adding and gives back the memory.
    func close() {
        spill()
        payloads = ByteBuffer()
        entries = []
    }

    /// Reads the records from the start.
    func sorted() -> SortedRecords {
        close()
        guard let file else { return SortedRecords([]) }
        let bufferSize = min(max(scratch.memoryLimit / 2 / max(runs.count, 1), 4096), 1 << 18)
        return SortedRecords(runs.map { Run(file: file, range: $0, bufferSize: bufferSize, scratch: scratch) })
    }

    /// Reads the records for the last time, so that their disk space is free once the reader goes.
    func drain() -> SortedRecords {
        defer {
            file = nil
            runs = []
        }
        return sorted()
    }

    private func spill() {
        defer {
            entries.removeAll(keepingCapacity: true)
            payloads.removeAll()
            isInOrder = true
        }
        guard !entries.isEmpty else { return }
        if !isInOrder { entries.sort { $0.key < $1.key } }
        scratch.attempt { () throws(Errno) in
            if file == nil { file = try scratch.makeFile() }
            let end = runs.last?.upperBound ?? 0
            // Input that came sorted stays one run, and needs no merging.
            if runs.isEmpty || entries[0].key < lastSpilledKey {
                runs.append(end..<end)
                lastSpilledKey = 0
            }
            var block = ByteBuffer()
            for entry in entries {
                block.append(varint: Int(truncatingIfNeeded: entry.key &- lastSpilledKey))
                block.append(field: payloads.reader.skipping(Int(entry.start)).prefix(Int(entry.length)))
                lastSpilledKey = entry.key
                if block.count >= 1 << 18 { try extendLastRun(with: &block) }
            }
            try extendLastRun(with: &block)
        }
    }

    private func extendLastRun(with block: inout ByteBuffer) throws(Errno) {
        try file?.write(ArraySlice(block.reader.rest))
        if let run = runs.popLast() { runs.append(run.lowerBound..<run.upperBound + block.count) }
        block.removeAll()
    }
}
