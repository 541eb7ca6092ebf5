import PinfixAddressIndex
import PinfixLinux

/// Sorts any number of records by key in bounded memory. Records with equal keys keep their order.
///
/// It is an external merge sort. Records gather in memory, and are spilled to a scratch file as sorted runs.
/// Every record of the extract passes through here several times, so the run-time checks for exclusive access are off.
final class Sorter {
    private struct Entry {
        var key: UInt64
        var start: UInt32
        var length: UInt32
    }

    /// An entry takes 16 bytes, and sorting needs half as much again.
    private static let memoryPerEntry: Int = 24
    /// The scratch file is written, and at most read, in blocks of this size.
    private static let blockSize: Int = 256 << 10
    private static let smallestReadBuffer: Int = 4096

    private let context: BuildContext
    @exclusivity(unchecked) private var payloads: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var entries: [Entry] = []
    @exclusivity(unchecked) private var isInOrder: Bool = true
    private var file: File?
    /// Where the sorted runs lie in the file. A record is the step from the previous key, then its payload as a field.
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
        if payloads.count + entries.count * Self.memoryPerEntry > context.build.memoryLimit { spill() }
    }

    /// Spills the remaining records and frees the memory. Call it once all records have been added.
    func close() {
        spill()
        payloads = ByteBuffer()
        entries = []
    }

    /// Returns a reader of the records in order. It may be called more than once.
    func sorted() -> SortedRecords {
        close()
        guard let file else { return SortedRecords([]) }
        // The runs' read buffers share half of the memory limit.
        let share = context.build.memoryLimit / 2 / max(runs.count, 1)
        let bufferSize = min(max(share, Self.smallestReadBuffer), Self.blockSize)
        return SortedRecords(runs.map { Run(file: file, range: $0, bufferSize: bufferSize, context: context) })
    }

    /// Like `sorted()`, but gives up the scratch file, so that its disk space is freed along with the reader.
    func drain() -> SortedRecords {
        defer {
            file = nil
            runs = []
        }
        return sorted()
    }

    /// Sorts the records in memory and appends them to the scratch file.
    private func spill() {
        defer {
            entries.removeAll(keepingCapacity: true)
            payloads.removeAll()
            isInOrder = true
        }
        guard !entries.isEmpty else { return }
        if !isInOrder { entries.sort { $0.key < $1.key } }
        context.attempt { () throws(Failure) in
            if file == nil { file = try context.makeScratchFile() }
            let end = runs.last?.upperBound ?? 0
            // Start a new run only if these records do not continue the last one. Sorted input then stays one run.
            if runs.isEmpty || entries[0].key < lastSpilledKey {
                runs.append(end..<end)
                lastSpilledKey = 0
            }
            var block = ByteBuffer()
            for entry in entries {
                block.append(varint: Int(truncatingIfNeeded: entry.key &- lastSpilledKey))
                block.append(field: payloads.reader.skipping(Int(entry.start)).prefix(Int(entry.length)))
                lastSpilledKey = entry.key
                if block.count >= Self.blockSize { try extendLastRun(with: &block) }
            }
            try extendLastRun(with: &block)
        }
    }

    private func extendLastRun(with block: inout ByteBuffer) throws(Failure) {
        try file?.write(ArraySlice(block.reader.rest))
        if let run = runs.popLast() { runs.append(run.lowerBound..<run.upperBound + block.count) }
        block.removeAll()
    }
}

/// Reads one sorted run of a scratch file.
private final class Run {
    /// A record starts with two varints of up to 10 bytes each.
    private static let longestHead: Int = 20

    private let file: File
    private let bufferSize: Int
    private let context: BuildContext
    /// Where the records after the current one lie in the file.
    @exclusivity(unchecked) private var unread: Range<Int>
    /// The first of those bytes, as far as they have been read into `buffer`.
    @exclusivity(unchecked) private var buffered: ByteReader = .empty
    private var buffer: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private(set) var key: UInt64 = 0
    @exclusivity(unchecked) private(set) var payload: ByteReader = .empty

    init(file: File, range: Range<Int>, bufferSize: Int, context: BuildContext) {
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
            // A record that reaches the buffer's very end may be cut, even within its varints. It is known to be whole
            // only if a byte follows it, or if the buffer holds all the rest of the run.
            let isWhole = length < reader.remaining || buffered.remaining == unread.count
            if isWhole {
                key &+= UInt64(truncatingIfNeeded: step)
                payload = reader.take(length)
                let recordSize = buffered.remaining - reader.remaining
                unread = unread.lowerBound + recordSize..<unread.upperBound
                buffered = reader
                return true
            }
            // Refill the buffer with at least the whole record and one byte more.
            let wanted = unread.prefix(max(bufferSize, Self.longestHead + length + 1))
            context.attempt { () throws(Failure) in try buffer.replace(with: wanted, of: file) }
            guard context.diskFailure == nil else { break }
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
        heap = []
        for (number, run) in runs.enumerated() where run.advance() { heap.append((run.key, number)) }
        // A sorted array is a valid heap.
        heap.sort { $0 < $1 }
    }

    /// The current record's key, or nil after the last.
    var key: UInt64? { heap.first?.key }
    /// The current record. It is valid until the next call of `advance()`.
    var payload: ByteReader { runs[heap[0].run].payload }

    mutating func advance() {
        let run = runs[heap[0].run]
        if run.advance() {
            heap[0].key = run.key
        } else {
            heap.swapAt(0, heap.count - 1)
            heap.removeLast()
        }
        // Move the changed root down to its place in the heap.
        var parent = 0
        while 2 &* parent &+ 1 < heap.count {
            var child = 2 &* parent &+ 1
            if child &+ 1 < heap.count, heap[child &+ 1] < heap[child] { child &+= 1 }
            guard heap[child] < heap[parent] else { return }
            heap.swapAt(parent, child)
            parent = child
        }
    }

    /// Skips the records whose key is less than `wanted`, and visits those with that key.
    @inline(__always) mutating func forEach(at wanted: UInt64, _ visit: (inout ByteReader) -> Void) {
        while let key, key <= wanted {
            if key == wanted {
                var reader = payload
                visit(&reader)
            }
            advance()
        }
    }
}
