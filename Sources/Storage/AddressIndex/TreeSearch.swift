/// Walks one R-tree of one index, and visits the features whose boxes touch a window.
///
/// In a search around a point, the window is the square around its reach. At each level the nearer boxes are visited
/// first, and the window shrinks as the caller lowers the reach.
struct TreeSearch {
    /// In metres. It is added to the reach, so that rounding never skips a feature that lies exactly at the reach.
    private static let slack: Double = 0.02

    private let file: IndexFile
    private let tree: IndexHeader.Tree
    /// If set, only features whose label has this part are visited.
    private var part: LabelPart?
    private var window: Box = .empty
    /// The point of a search around a point. Without one, features are visited in their stored order.
    private var query: QueryPoint?
    /// Boxes whose squared distance in metres from `query` is greater than this are skipped.
    private var squaredReach: Double = 0
    /// How many more nodes and leaves may be visited. A damaged index could link them in a loop.
    private var budget: Int

    init(_ layer: Layer, of file: IndexFile) {
        self.file = file
        tree = file.header[layer]
        // Each node or leaf takes an entry in its parent, so a sound tree has no more of them than this.
        budget = file.header.pageCount * (IndexFormat.pageSize / IndexFormat.childSize)
    }

    /// `reach` is in metres. `visit` returns the new reach, so a search for the nearest feature narrows as it goes.
    mutating func run(around query: QueryPoint, reach: Double, having part: LabelPart?, visit: (Feature) -> Double) {
        self.query = query
        self.part = part
        narrow(to: reach)
        descendFromRoot(visit: visit)
    }

    mutating func run(touching box: Box, visit: (Feature) -> Void) {
        window = box
        descendFromRoot { feature in
            visit(feature)
            return 0
        }
    }

    private mutating func narrow(to reach: Double) {
        let metres = reach + Self.slack
        guard let query, metres * metres != squaredReach else { return }
        squaredReach = metres * metres
        window = query.box(reaching: metres)
    }

    @inline(__always) private func squaredDistance(to box: Box) -> Double { query?.squaredDistance(to: box) ?? 0 }

    private mutating func descendFromRoot(visit: (Feature) -> Double) {
        guard tree.featureCount > 0, tree.depth <= IndexFormat.depthLimit else { return }
        descend(to: tree.root, box: tree.box, depth: tree.depth, visit: visit)
    }

    private mutating func descend(to offset: Int, box: Box, depth: Int, visit: (Feature) -> Double) {
        budget -= 1
        guard budget >= 0 else { return file.noteDamage("its links form a loop") }
        let page = file.page(holding: offset)
        page.read(IndexFormat.rangeInPage(from: offset)) { record in
            if depth > 0 {
                scan(node: record, box: box, depth: depth, visit: visit)
            } else {
                scan(leaf: record, in: page, box: box, visit: visit)
            }
        }
    }

    private mutating func scan(node: ByteReader, box: Box, depth: Int, visit: (Feature) -> Double) {
        var children = node
        let count = min(Int(children.byte()), IndexFormat.nodeCapacity, children.remaining / IndexFormat.childSize)
        let window = window.aligned(with: box)
        EntryQueue.withRoom(for: IndexFormat.nodeCapacity) { queue in
            let bytes = children.rest
            for number in 0..<count {
                let box = Box(at: number * IndexFormat.childSize, in: bytes)
                if box.overlaps(window) { queue.add(number, squaredDistance: squaredDistance(to: box)) }
            }
            while let number = queue.takeNearest(within: squaredReach) {
                let start = number * IndexFormat.childSize
                let box = Box(at: start, in: bytes)
                let offset: Int = children.number(at: start + Box.storedSize)
                descend(to: offset, box: box, depth: depth - 1, visit: visit)
            }
        }
    }

    private mutating func scan(leaf bytes: ByteReader, in page: [UInt8], box: Box, visit: (Feature) -> Double) {
        var record = bytes
        let count = min(Int(record.byte()), IndexFormat.leafCapacity)
        let cellList = record.take(count * MemoryLayout<Cells>.size).rest.assumingMemoryBound(to: Cells.self)
        let labels = record.field()
        var labelList = labels
        let textBase = labelList.varint()
        let isFormat1 = file.header.version == 1
        if let part, !Self.anyLabel(in: labelList, has: part, isFormat1: isFormat1) { return }

        let grid = CellGrid(over: box)
        let wanted = grid.cells(of: window.aligned(with: box))
        EntryQueue.withRoom(for: IndexFormat.leafCapacity) { queue in
            for number in cellList.indices where cellList[number].overlap(wanted) {
                let squared = squaredDistance(to: grid.box(of: cellList[number]))
                if squared <= squaredReach { queue.add(number, squaredDistance: squared) }
            }
            var features = FieldList(record)
            while let number = queue.takeNearest(within: squaredReach) {
                let cells = grid.box(of: cellList[number])
                let leaf = Leaf(file: file, page: page, textBase: textBase, shift: tree.shift, isFormat1: isFormat1)
                let feature = Feature(features.field(number), labels: labels, cells: cells, in: leaf)
                if let part, !feature.has(part) { continue }
                narrow(to: visit(feature))
            }
        }
    }

    private static func anyLabel(in labels: ByteReader, has part: LabelPart, isFormat1: Bool) -> Bool {
        // In format 2, a label starts with one byte for the feature's kind.
        let kindSize = isFormat1 ? 0 : 1
        var list = labels
        while !list.isAtEnd {
            let parts = list.field().skipping(kindSize)
            if parts.textDistance(of: part) != 0 { return true }
        }
        return false
    }
}

/// Finds the fields of a list by number. The features of one search tend to lie together, so it resumes where it can.
private struct FieldList {
    private let start: ByteReader
    private var rest: ByteReader
    /// The number of the first field in `rest`.
    private var next: Int = 0

    init(_ fields: ByteReader) {
        start = fields
        rest = fields
    }

    mutating func field(_ number: Int) -> ByteReader {
        if number < next { self = FieldList(start) }
        for _ in next..<number { _ = rest.field() }
        next = number + 1
        return rest.field()
    }
}

/// The entries of one node or leaf that a search has yet to visit, sorted by distance.
///
/// It lives on the stack, because a lookup goes through a dozen or more nodes and leaves.
private struct EntryQueue {
    private typealias Entry = (number: Int, squaredDistance: Double)

    private let entries: UnsafeMutableBufferPointer<Entry>
    private var count: Int = 0
    private var takenCount: Int = 0

    static func withRoom(for capacity: Int, _ body: (inout EntryQueue) -> Void) {
        withUnsafeTemporaryAllocation(of: Entry.self, capacity: capacity) { entries in
            var queue = EntryQueue(entries: entries)
            body(&queue)
        }
    }

    /// Inserts an entry after all those that are at least as near.
    mutating func add(_ number: Int, squaredDistance: Double) {
        precondition(count < entries.count, "callers limit a stored count to the capacity")
        var position = count
        while position > 0, entries[position - 1].squaredDistance > squaredDistance {
            entries[position] = entries[position - 1]
            position -= 1
        }
        entries[position] = (number, squaredDistance)
        count += 1
    }

    /// Takes the nearest remaining entry and returns its number. Returns nil if none is within reach.
    mutating func takeNearest(within squaredReach: Double) -> Int? {
        guard takenCount < count, entries[takenCount].squaredDistance <= squaredReach else { return nil }
        defer { takenCount += 1 }
        return entries[takenCount].number
    }
}
