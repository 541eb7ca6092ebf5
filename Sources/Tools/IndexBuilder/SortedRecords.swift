import Geocoder
import PinfixLinux

/// Reads one sorted stretch of a scratch file.
final class Run {
    private let file: Descriptor
    private let bufferSize: Int
    private let scratch: Scratch
    /// Where the records after the current one lie in the file, and as many of their bytes as are in `buffer`.
    @exclusivity(unchecked) private var unread: Range<Int>
    @exclusivity(unchecked) private var buffered: RawReader = .empty
    private var buffer: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private(set) var key: UInt64 = 0
    @exclusivity(unchecked) private(set) var payload: RawReader = .empty

    init(file: Descriptor, range: Range<Int>, bufferSize: Int, scratch: Scratch) {
        self.file = file
        unread = range
        self.bufferSize = bufferSize
        self.scratch = scratch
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
            scratch.attempt { () throws(Errno) in try buffer.replace(with: wanted, of: file) }
            guard scratch.error == nil else { break }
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

    init(_ runs: [Run]) {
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
