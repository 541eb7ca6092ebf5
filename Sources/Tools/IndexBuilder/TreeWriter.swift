import PinfixAddressIndex
import PinfixText

/// Packs one layer's features, which come in Hilbert order, into leaves and the nodes above them.
///
/// docs/index-format.md describes the layout.
final class TreeWriter {
    private typealias Entry = (box: Box, offset: Int)
    private typealias Feature = (attributes: Attributes, shape: StoredShape)

    /// In bytes. If a page has less room left than this, the next leaf starts on a new page.
    private static let smallestLeaf: Int = 120
    /// The table of written texts is emptied when it has more entries than this, which bounds its memory. Little is
    /// lost, because the features that share a text lie close together.
    private static let stringLimit: Int = 30_000

    private let pages: PageWriter
    private let translations: Translations?
    /// The file offsets of the texts that have been written.
    private var strings: [[UInt8]: Int] = [:]
    /// The records of the features that are not yet in a leaf, each as a field.
    @exclusivity(unchecked) private var waiting: ByteBuffer = ByteBuffer()
    private var waitingCount: Int = 0
    private var leftOver: ByteBuffer = ByteBuffer()
    /// The leaves that have no parent node yet.
    private var leaves: [Entry] = []
    /// The nodes directly above the leaves, which are written among those leaves. The higher levels are written
    /// together at the end, so that they share a few pages.
    private var nodes: [Entry] = []
    private var tree: IndexHeader.Tree = IndexHeader.Tree()
    // These buffers are reused for each leaf.
    private var labels: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var features: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var piece: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var record: ByteBuffer = ByteBuffer()

    init(_ layer: Layer, pages: PageWriter, translations: Translations?) {
        self.pages = pages
        self.translations = translations
        tree.shift = layer.gridShift
    }

    /// Adds a record of `FeatureSink`.
    func add(_ feature: ByteReader) {
        waiting.append(field: feature)
        waitingCount += 1
        tree.featureCount += 1
        if waitingCount == IndexFormat.leafCapacity { writeLeaf() }
    }

    /// Writes the remaining leaves and the upper levels of the tree.
    func finish() -> IndexHeader.Tree {
        while waitingCount > 0 { writeLeaf() }
        if nodes.isEmpty, leaves.count <= 1 {
            nodes = leaves
        } else {
            if !leaves.isEmpty { nodes.append(writeNode(leaves[...])) }
            tree.depth = 1
        }
        guard !nodes.isEmpty else { return tree }
        while nodes.count > 1 {
            let level = nodes
            nodes = stride(from: 0, to: level.count, by: IndexFormat.nodeCapacity).map {
                writeNode(level[$0...].prefix(IndexFormat.nodeCapacity))
            }
            tree.depth += 1
        }
        tree.box = nodes[0].box
        tree.root = nodes[0].offset
        return tree
    }

    /// Writes as many of the waiting features as the page has room for, and at least one.
    private func writeLeaf() {
        var all: [Feature] = []
        var reader = waiting.reader
        while !reader.isAtEnd {
            var feature = reader.field()
            if let attributes = Attributes.read(from: &feature) { all.append((attributes, StoredShape(feature))) }
        }
        if pages.room < Self.smallestLeaf { pages.seal() }
        var count = all.count
        var box = encode(leaf: all[...])
        // If the leaf is too large, estimate how many features would fit, and try again.
        while record.count > pages.room, count > 1 {
            count = max(count * pages.room / record.count, 1)
            box = encode(leaf: all[..<count])
        }
        leaves.append((box, pages.append(record.reader)))
        reader = waiting.reader
        for _ in 0..<count { _ = reader.field() }
        leftOver.replace(with: reader)
        waiting.replace(with: leftOver.reader)
        waitingCount -= count
        guard leaves.count == IndexFormat.nodeCapacity else { return }
        nodes.append(writeNode(leaves[...]))
        leaves.removeAll(keepingCapacity: true)
    }

    /// Encodes a leaf into `record`, and returns the leaf's box.
    private func encode(leaf: ArraySlice<Feature>) -> Box {
        var box = Box.empty
        for feature in leaf { box.include(feature.shape.box) }
        let labelOffsets = writeLabels(of: leaf.map { $0.attributes })
        record.removeAll()
        features.removeAll()
        record.append(byte: UInt8(leaf.count))
        let grid = CellGrid(over: box)
        for (feature, labelOffset) in zip(leaf, labelOffsets) { encode(feature, in: grid, labelOffset: labelOffset) }
        record.append(field: labels.reader)
        record.append(features.reader)
        return box
    }

    /// Appends the feature's cells to `record`, and the rest of the feature to `features`.
    private func encode(_ feature: Feature, in grid: CellGrid, labelOffset: Int) {
        let cells = grid.cells(of: feature.shape.box)
        record.append(byte: cells.west)
        record.append(byte: cells.south)
        record.append(byte: cells.east)
        record.append(byte: cells.north)
        piece.removeAll()
        piece.append(varint: labelOffset)
        // A plain number n is stored as 2n + 1. Any other is stored as twice its length, followed by its text.
        if let plain = feature.attributes.number.plainNumber {
            piece.append(varint: 2 * plain + 1)
        } else {
            piece.append(varint: 2 * feature.attributes.number.remaining)
            piece.append(feature.attributes.number)
        }
        let packing = Packing(cells: grid.box(of: cells), shift: tree.shift)
        var reader = feature.shape.lines
        while !reader.isAtEnd {
            let count = reader.varint()
            piece.append(varint: 2 * count + (feature.shape.isPolygon ? 1 : 0))
            var bits = BitWriter()
            reader.forEachPoint(count: count) { point in
                let steps = packing.steps(to: point.snapped(toShift: tree.shift))
                bits.append(steps.x, count: packing.eastBits, to: &piece)
                bits.append(steps.y, count: packing.northBits, to: &piece)
            }
            bits.finish(&piece)
        }
        features.append(field: piece.reader)
    }

    /// Writes the texts that are new, and encodes the leaf's labels into `labels`. Features may share a label.
    ///
    /// Returns the offset of each feature's label within `labels`.
    private func writeLabels(of attributeList: [Attributes]) -> [Int] {
        if strings.count > Self.stringLimit { strings.removeAll(keepingCapacity: true) }
        var distinct: [Attributes] = []
        let labelNumbers = attributeList.map { attributes in
            if let known = distinct.firstIndex(where: { $0.hasSameLabel(as: attributes) }) { return known }
            distinct.append(attributes)
            return distinct.count - 1
        }
        let textOffsets = distinct.map(writeTexts)
        // Every text now lies before this offset, so a label can store each one as a positive distance back from it.
        let base = pages.offset
        labels.removeAll()
        labels.append(varint: base)
        var labelOffsets: [Int] = []
        for (attributes, offsets) in zip(distinct, textOffsets) {
            piece.removeAll()
            piece.append(byte: attributes.kind)
            // An unknown part is stored as 0, and unknown parts at the end are left out.
            let lastKnown = offsets.lastIndex { $0 != nil } ?? 0
            for offset in offsets[...lastKnown] { piece.append(varint: base - (offset ?? base)) }
            labelOffsets.append(labels.count)
            labels.append(field: piece.reader)
        }
        return labelNumbers.map { labelOffsets[$0] }
    }

    /// Returns the file offset of the text of each `LabelPart`, or nil for a part that is not known.
    private func writeTexts(of attributes: Attributes) -> [Int?] {
        var parts = attributes.parts
        return LabelPart.allCases.map { part in
            let text = part == .name ? attributes.name : parts.field()
            return offset(of: text, as: part)
        }
    }

    /// Returns the file offset of a text, and writes the text first if it is new.
    private func offset(of text: ByteReader, as part: LabelPart) -> Int? {
        guard let local = text.string else { return nil }
        let string = translations?.translate(local, as: part) ?? local
        let key = Array(string.utf8)
        if let known = strings[key] { return known }
        piece.removeAll()
        piece.append(text: string.composed)
        let offset = pages.append(piece.reader)
        strings[key] = offset
        return offset
    }

    private func writeNode(_ children: ArraySlice<Entry>) -> Entry {
        var box = Box.empty
        record.removeAll()
        record.append(byte: UInt8(children.count))
        for child in children {
            record.append(child.box)
            record.append(fixed: UInt64(child.offset))
            box.include(child.box)
        }
        return (box, pages.append(record.reader))
    }
}

extension Attributes {
    fileprivate func hasSameLabel(as other: Attributes) -> Bool {
        kind == other.kind && name.holdsSameBytes(as: other.name) && parts.holdsSameBytes(as: other.parts)
    }
}

/// Packs numbers of any width into bytes, lowest bit first.
private struct BitWriter {
    /// The bits that do not yet fill a byte, and how many there are.
    private var pending: Int = 0
    private var pendingCount: Int = 0

    @inline(__always) mutating func append(_ number: Int, count: Int, to bytes: inout ByteBuffer) {
        let mask = (1 &<< count) &- 1
        pending |= (number & mask) &<< pendingCount
        pendingCount &+= count
        while pendingCount >= 8 {
            bytes.append(byte: UInt8(truncatingIfNeeded: pending))
            pending >>= 8
            pendingCount &-= 8
        }
    }

    func finish(_ bytes: inout ByteBuffer) { if pendingCount > 0 { bytes.append(byte: UInt8(pending)) } }
}

extension ByteReader {
    /// The text's value if it is one to nine digits with no leading zero. Printing that value gives the text back.
    fileprivate var plainNumber: Int? {
        let zero = UInt8(ascii: "0")
        guard (1...9).contains(remaining), rest.first != zero, rest.allSatisfy({ $0.isASCIIDigit }) else { return nil }
        return rest.reduce(0) { $0 * 10 + Int($1 - zero) }
    }
}
