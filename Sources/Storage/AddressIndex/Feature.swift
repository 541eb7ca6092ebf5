/// A house, a piece of street, an area or a town in an index. Each part is decoded only when it is asked for.
package struct Feature {
    private let leaf: Leaf
    /// Where the label, the house number and the lines lie in the leaf's page.
    private let label: Range<Int>
    private let number: Range<Int>
    private let lines: Range<Int>
    /// The cells of the leaf that the feature covers. Its points are stored relative to their south-west corner.
    let cells: Box
    package let isPolygon: Bool
    /// Its meaning depends on the layer: see `HouseKind`, `StreetKind`, `AreaKind`, `SettlementKind` and `PlaceKind`.
    package let kind: UInt8

    /// `bytes` is the feature's own field, and `labels` is the leaf's field of labels. Both read `leaf.page`.
    init(_ bytes: ByteReader, labels: ByteReader, cells: Box, in leaf: Leaf) {
        var reader = bytes
        let format1Flags = leaf.isFormat1 ? reader.byte() : 0
        var ownLabel = labels.skipping(reader.varint())
        var parts = ownLabel.field()
        let numberStart = reader.position
        _ = reader.houseNumber(isFormat1: leaf.isFormat1)
        number = numberStart..<reader.position
        lines = reader.range
        if leaf.isFormat1 {
            kind = format1Flags / 2
            isPolygon = format1Flags % 2 == 1
        } else {
            kind = parts.byte()
            // Each line starts with twice its number of points, plus one in a polygon.
            isPolygon = reader.byte() % 2 == 1
        }
        label = parts.range
        self.cells = cells
        self.leaf = leaf
    }

    /// For an interpolation line, this is the stored form of its `NumberSeries`.
    package var houseNumber: String? {
        leaf.page.read(number) { reader in
            let (plain, text) = reader.houseNumber(isFormat1: leaf.isFormat1)
            guard let plain else { return text.string }
            return String(plain)
        }
    }

    package subscript(part: LabelPart) -> String? {
        guard let offset = textOffset(of: part) else { return nil }
        return leaf.file.readText(at: offset) { $0.string }
    }

    /// Compares the name byte for byte. That is many times faster than comparing strings that are not ASCII.
    package func isNamed(_ name: String?) -> Bool {
        guard let offset = textOffset(of: .name) else { return name == nil }
        guard var name else { return false }
        return leaf.file.readText(at: offset) { own in
            name.withUTF8 { own.remaining == $0.count && own.rest.elementsEqual($0) }
        }
    }

    /// Whether the label has `part`. It does not read the text, which may lie on another page.
    package func has(_ part: LabelPart) -> Bool { textOffset(of: part) != nil }

    /// Returns the file offset of the text of `part`, or nil if the label has no such part.
    private func textOffset(of part: LabelPart) -> Int? {
        let distance = leaf.page.read(label) { $0.textDistance(of: part) }
        // Both numbers come from the file, so a damaged one must wrap around and not trap.
        return distance == 0 ? nil : leaf.textBase &- distance
    }

    /// Visits the start and the end of each segment, including the one that closes each ring of a polygon.
    ///
    /// A feature that is a single point has one segment of zero length.
    /// It is inlined so that each caller's closure becomes part of the loop, which saves a lookup about 1%.
    @inline(__always) package func forEachSegment(_ visit: (GridPoint, GridPoint) -> Void) {
        leaf.page.read(lines) { reader in
            let packing = Packing(cells: cells, shift: leaf.shift)
            var point = GridPoint(x: cells.west, y: cells.south)
            while !reader.isAtEnd {
                let statedCount = leaf.isFormat1 ? reader.varint() : reader.varint() / 2
                let count = min(max(statedCount, 0), IndexFormat.pointLimit)
                let packed = reader.take(leaf.isFormat1 ? 0 : packing.byteCount(ofPoints: count))
                var first = point
                for index in 0..<count {
                    let next = leaf.isFormat1 ? reader.point(after: point) : packing.point(index, in: packed)
                    if index == 0 { first = next } else { visit(point, next) }
                    point = next
                }
                if isPolygon || count == 1 { visit(point, first) }
            }
        }
    }
}

/// What the features of one leaf share.
struct Leaf {
    let file: IndexFile
    let page: [UInt8]
    /// A label stores each of its texts as a distance before this file offset.
    let textBase: Int
    /// The layer's points lie on a grid with a step of 2^shift units.
    let shift: Int
    let isFormat1: Bool
}

/// How format 2 stores a feature's points: as steps of the layer's grid from the south-west corner of its cells.
///
/// Each axis gets just enough bits to count the steps across those cells.
package struct Packing {
    /// 360° is less than 2^33 units, so only a damaged box would ask for more bits.
    private static let mostBits: Int = 33

    package let eastBits: Int
    package let northBits: Int
    /// The south-west corner of the cells, in steps of the layer's grid.
    private let corner: GridPoint
    private let shift: Int

    package init(cells: Box, shift: Int) {
        func bits(toCount steps: Int) -> Int { min(Int.bitWidth - steps.leadingZeroBitCount, Self.mostBits) }
        self.shift = shift
        corner = GridPoint(x: cells.west &>> shift, y: cells.south &>> shift)
        eastBits = bits(toCount: (cells.east &>> shift) - corner.x)
        northBits = bits(toCount: (cells.north &>> shift) - corner.y)
    }

    /// Returns the two numbers that are stored for `point`.
    package func steps(to point: GridPoint) -> GridPoint {
        GridPoint(x: (point.x &>> shift) - corner.x, y: (point.y &>> shift) - corner.y)
    }

    func byteCount(ofPoints count: Int) -> Int { (count * (eastBits + northBits) + 7) / 8 }

    func point(_ index: Int, in packed: ByteReader) -> GridPoint {
        let start = index &* (eastBits &+ northBits)
        let east = packed.bits(from: start, count: eastBits)
        let north = packed.bits(from: start &+ eastBits, count: northBits)
        return GridPoint(x: (corner.x &+ east) &<< shift, y: (corner.y &+ north) &<< shift)
    }
}

extension ByteReader {
    /// For a reader of a label's parts: how far before `Leaf.textBase` the text of `part` starts. 0 means no text.
    func textDistance(of part: LabelPart) -> Int {
        var reader = self
        for _ in 0..<part.rawValue { _ = reader.varint() }
        return reader.varint()
    }

    /// Reads a house number. Format 2 stores a plain number n as the varint 2n + 1, and a text of n bytes after the
    /// varint 2n. Format 1 stores every number as text.
    fileprivate mutating func houseNumber(isFormat1: Bool) -> (plain: Int?, text: ByteReader) {
        let head = varint()
        if isFormat1 { return (nil, take(head)) }
        return head.isMultiple(of: 2) ? (nil, take(head / 2)) : (head / 2, take(0))
    }
}
