import Geocoder
import PinfixLinux

/// Sorts any number of records by key in bounded memory. Records with equal keys keep their order.
final class Sorter {
    private struct Entry {
        var key: UInt64
        var start: UInt32
        var length: UInt32
    }

    private let context: BuildContext
    @exclusivity(unchecked) private var payloads: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var entries: [Entry] = []
    @exclusivity(unchecked) private var isInOrder: Bool = true
    private var file: Descriptor?
    /// Sorted stretches of the file. A record is its key less the one before, then its payload as a field.
    private var runs: [Range<Int>] = []
    @exclusivity(unchecked) private var lastSpilledKey: UInt64 = 0
    @exclusivity(unchecked) private(set) var count: Int = 0

    init(_ context: BuildContext) { self.context = context }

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
        if payloads.count + entries.count * 24 > context.build.memoryLimit { spill() }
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
        let bufferSize = min(max(context.build.memoryLimit / 2 / max(runs.count, 1), 4096), 1 << 18)
        return SortedRecords(runs.map { Run(file: file, range: $0, bufferSize: bufferSize, context: context) })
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
        context.attempt { () throws(Errno) in
            if file == nil { file = try context.makeScratchFile() }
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

/// Reads one sorted stretch of a scratch file.
private final class Run {
    private let file: Descriptor
    private let bufferSize: Int
    private let context: BuildContext
    /// Where the records after the current one lie in the file, and as many of their bytes as are in `buffer`.
    @exclusivity(unchecked) private var unread: Range<Int>
    @exclusivity(unchecked) private var buffered: RawReader = .empty
    private var buffer: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private(set) var key: UInt64 = 0
    @exclusivity(unchecked) private(set) var payload: RawReader = .empty

    init(file: Descriptor, range: Range<Int>, bufferSize: Int, context: BuildContext) {
        self.file = file
        unread = range
        self.bufferSize = bufferSize
        self.context = context
    }

    /// Moves to the next record, and returns false if there is none.
    func advance() -> Bool {
        while !unread.isEmpty {
            var reader = buffered
            let step = reader.varint()
            let length = reader.varint()
            // A record that touches the buffer's end may have had its numbers cut.
            if length < reader.remaining || buffered.remaining == unread.count {
                key &+= UInt64(truncatingIfNeeded: step)
                payload = reader.take(length)
                unread = unread.lowerBound + buffered.remaining - reader.remaining..<unread.upperBound
                buffered = reader
                return true
            }
            // The two numbers take up to 20 bytes.
            let wanted = unread.prefix(max(bufferSize, length + 21))
            context.attempt { () throws(Errno) in try buffer.replace(with: wanted, of: file) }
            guard context.error == nil else { break }
            buffered = buffer.reader
        }
        return false
    }
}

/// A sorter's records in order, merged from its runs.
struct SortedRecords {
    private let runs: [Run]
    /// A binary heap of the runs that have records left. Among equal keys the earlier run goes first.
    private var heap: [(key: UInt64, run: Int)]

    fileprivate init(_ runs: [Run]) {
        self.runs = runs
        heap = runs.indices.filter { runs[$0].advance() }.map { (runs[$0].key, $0) }.sorted { $0 < $1 }
    }

    /// The current record's key, or nil after the last.
    var key: UInt64? { heap.first?.key }
    /// Valid until the next move.
    var payload: RawReader { runs[heap[0].run].payload }

    mutating func advance() {
        let run = runs[heap[0].run]
        if run.advance() {
            heap[0].key = run.key
        } else {
            heap.swapAt(0, heap.count - 1)
            heap.removeLast()
        }
        var parent = 0
        while case var child = 2 &* parent &+ 1, child < heap.count {
            if child &+ 1 < heap.count, heap[child &+ 1] < heap[child] { child &+= 1 }
            guard heap[child] < heap[parent] else { return }
            heap.swapAt(parent, child)
            parent = child
        }
    }

    /// Skips the records before `wanted`, and visits those that have it.
    @inline(__always) mutating func forEach(at wanted: UInt64, _ visit: (inout RawReader) -> Void) {
        while let key, key <= wanted {
            if key == wanted {
                var reader = payload
                visit(&reader)
            }
            advance()
        }
    }
}
