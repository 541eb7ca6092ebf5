import Geocoder

/// Packs one layer's features, which come in Hilbert order, into leaves and the nodes above them.
final class TreeWriter {
    private typealias Entry = (box: Box, offset: Int)

    /// A leaf is closed at this many bytes of numbers and points. With the largest feature on top it fits a page.
    private static let leafSize: Int = 700
    /// Near features share their strings, so the table of those already written need not reach back far.
    private static let stringLimit: Int = 30_000

    private let pages: PageWriter
    private let translations: Translations?
    private var strings: [[UInt8]: Int] = [:]
    /// The waiting features' records, each as a field.
    @exclusivity(unchecked) private var waiting: ByteBuffer = ByteBuffer()
    private var waitingCount: Int = 0
    private var waitingSize: Int = 0
    private var waitingBox: Box = .empty
    private var leaves: [Entry] = []
    /// The lowest nodes are written among their leaves. Those above wait, to share a few pages.
    private var nodes: [Entry] = []
    private var tree: IndexHeader.Tree = IndexHeader.Tree()
    private var labels: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var features: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var piece: ByteBuffer = ByteBuffer()
    @exclusivity(unchecked) private var record: ByteBuffer = ByteBuffer()

    init(pages: PageWriter, translations: Translations?) {
        self.pages = pages
        self.translations = translations
    }

    /// Adds a record of `FeatureSink`.
    func add(_ feature: RawReader) {
        var reader = feature
        guard let attributes = Attributes.read(from: &reader) else { return }
        _ = reader.byte()
        waitingBox.include(Box(reading: &reader))
        waiting.append(field: feature)
        waitingCount += 1
        waitingSize += attributes.number.remaining + reader.remaining
        tree.featureCount += 1
        if waitingCount == IndexFormat.leafCapacity || waitingSize > Self.leafSize { writeLeaf() }
    }

    func finish() -> IndexHeader.Tree {
        if waitingCount > 0 { writeLeaf() }
        if !leaves.isEmpty { nodes.append(writeNode(leaves[...])) }
        guard !nodes.isEmpty else { return tree }
        tree.depth = 1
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

    private func writeLeaf() {
        var attributeList: [(attributes: Attributes, shape: RawReader)] = []
        var reader = waiting.reader
        while case var feature = reader.field(), let attributes = Attributes.read(from: &feature) {
            attributeList.append((attributes, feature))
        }
        let labelOffsets = writeLabels(of: attributeList.map { $0.attributes })
        record.removeAll()
        features.removeAll()
        record.append(byte: UInt8(waitingCount))
        for (feature, labelOffset) in zip(attributeList, labelOffsets) {
            encode(feature.attributes, shape: feature.shape, labelOffset: labelOffset)
        }
        record.append(field: labels.reader)
        record.append(features.reader)
        leaves.append((waitingBox, pages.append(record.reader)))
        waiting.removeAll()
        waitingCount = 0
        waitingSize = 0
        waitingBox = .empty
        guard leaves.count == IndexFormat.nodeCapacity else { return }
        nodes.append(writeNode(leaves[...]))
        leaves.removeAll(keepingCapacity: true)
    }

    /// Appends the feature's small box to `record`, and the rest to `features`.
    private func encode(_ attributes: Attributes, shape: RawReader, labelOffset: Int) {
        var reader = shape
        piece.removeAll()
        piece.append(byte: attributes.kind << 1 | reader.byte())
        piece.append(varint: labelOffset)
        piece.append(field: attributes.number)
        let box = Box(reading: &reader)
        let cell = waitingBox.cellSize
        let column = (box.west - waitingBox.west) / cell.x
        let row = (box.south - waitingBox.south) / cell.y
        record.append(byte: UInt8(column))
        record.append(byte: UInt8(row))
        record.append(byte: UInt8((box.east - waitingBox.west) / cell.x))
        record.append(byte: UInt8((box.north - waitingBox.south) / cell.y))
        var previous = GridPoint(x: waitingBox.west + column * cell.x, y: waitingBox.south + row * cell.y)
        while !reader.isAtEnd {
            let count = reader.varint()
            piece.append(varint: count)
            reader.forEachPoint(count: count) { point in
                piece.append(point, after: previous)
                previous = point
            }
        }
        features.append(field: piece.reader)
    }

    /// Writes the strings that are new, fills `labels`, and returns where each feature's label is in it.
    private func writeLabels(of attributeList: [Attributes]) -> [Int] {
        if strings.count > Self.stringLimit { strings.removeAll(keepingCapacity: true) }
        var distinct: [Attributes] = []
        let numbers = attributeList.map { attributes in
            let known = distinct.firstIndex {
                $0.name.holdsSameBytes(as: attributes.name) && $0.locality.holdsSameBytes(as: attributes.locality)
            }
            if known == nil { distinct.append(attributes) }
            return known ?? distinct.count - 1
        }
        let parts = distinct.map { attributes in
            var locality = attributes.locality
            return LabelPart.allCases.map { offset(of: $0 == .name ? attributes.name : locality.field(), as: $0) }
        }
        let base = pages.offset
        labels.removeAll()
        labels.append(varint: base)
        let offsets = parts.map { label in
            piece.removeAll()
            for part in label.prefix(through: label.lastIndex { $0 != nil } ?? 0) {
                piece.append(varint: part.map { base - $0 } ?? 0)
            }
            defer { labels.append(field: piece.reader) }
            return labels.count
        }
        return numbers.map { offsets[$0] }
    }

    private func offset(of text: RawReader, as part: LabelPart) -> Int? {
        guard let local = text.string else { return nil }
        let string = translations?.translate(local, as: part) ?? local
        let key = Array(string.utf8)
        if let known = strings[key] { return known }
        piece.removeAll()
        piece.append(text: string)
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

/// Picks, from houses in Hilbert order, enough of those that name their city to speak for the ones that do not.
struct Samples {
    private static let spacing: Int = 48

    let tree: TreeWriter
    private var city: [UInt8] = []
    private var sinceLast: Int = Self.spacing

    init(tree: TreeWriter) { self.tree = tree }

    mutating func consider(_ house: RawReader) {
        sinceLast += 1
        guard var locality = Attributes.first(.houses, among: house)?.locality, case let name = locality.field(),
            !name.isAtEnd,
            sinceLast >= Self.spacing || (sinceLast >= Self.spacing / 4 && !name.rest.elementsEqual(city))
        else { return }
        city = Array(name.rest)
        sinceLast = 0
        tree.add(house)
    }
}
