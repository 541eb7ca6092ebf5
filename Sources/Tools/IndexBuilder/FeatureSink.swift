import PinfixAddressIndex

/// Cuts shapes into features that are small enough for a leaf, and sorts them by layer and then by position.
final class FeatureSink {
    /// A record's key has the layer in its top byte, above a Hilbert key of this many bits.
    static let layerShift: UInt64 = 56
    /// Lines are cut into pieces of this many segments. Short pieces have tight boxes, which a search can skip.
    private static let segmentsInPiece: Int = 24
    /// In metres. Streets are simplified by this much, which is little beside the width of a road.
    private static let streetTolerance: Double = 0.3
    /// About 300 m, in grid units. A house number on a larger plot of land is taken to be a mistake.
    private static let groundsLimit: Int = 30_000
    /// About 3 km. A house number on anything larger is taken to be a mistake.
    private static let houseLimit: Int = 300_000
    /// Beyond 80°, degrees of longitude are so short that a width in grid units says nothing about size.
    private static let polarLatitude: Int = 800_000_000
    /// 0.15°. Towns and boundaries this far outside the chosen area are kept, because addresses inside it need them.
    private static let margin: Int = 1_500_000

    /// Each record is the attributes, a flag that is set for a polygon, the box, and then the lines.
    let records: Sorter
    /// The area that the user chose with --bbox.
    private let area: Box?
    /// The box around every feature that touches the chosen area.
    private(set) var bounds: Box = .empty
    /// Whether the index would be worth having. With a chosen area, the boundaries around it are not enough.
    private(set) var hasContent: Bool = false
    /// A digest of the features. It becomes the build id, so that the same extract always gives the same file.
    private(set) var digest: UInt64 = 0
    private var houseCells: HouseCells = HouseCells()

    init(_ context: BuildContext) {
        area = context.build.area
        records = Sorter(context)
    }

    func add(_ attributes: Attributes, at point: GridPoint) {
        emit(attributes, box: Box(point), isPolygon: false) { record in
            record.append(varint: 1)
            record.append(point, after: .origin)
        }
    }

    func add(_ attributes: Attributes, line: ArraySlice<GridPoint>) {
        guard !isStray(attributes, box: Box(around: line.unwrapped(isRing: false))) else { return }
        // Each piece starts at the last point of the one before. A line of a single point gives one piece.
        let end = max(line.endIndex - 1, line.startIndex + 1)
        for start in stride(from: line.startIndex, to: end, by: Self.segmentsInPiece) {
            var piece = line[start...].prefix(Self.segmentsInPiece + 1)
            if attributes.layer == .streets { piece = piece.simplified(tolerance: Self.streetTolerance)[...] }
            add(attributes, wholeLine: piece)
        }
    }

    /// Adds a line as one feature. If it has too many points, evenly spaced ones are kept.
    func add(_ attributes: Attributes, wholeLine: ArraySlice<GridPoint>) {
        var line = wholeLine.unwrapped(isRing: false)
        if line.count > IndexFormat.pointLimit {
            let last = IndexFormat.pointLimit - 1
            line = (0...last).map { line[line.startIndex + $0 * (line.count - 1) / last] }[...]
        }
        emit(attributes, box: Box(around: line), isPolygon: false) { $0.append(line: line) }
    }

    func add(_ attributes: Attributes, ring: ArraySlice<GridPoint>) {
        // Most rings are small houses, which need no cutting and no check for a stray number.
        let box = Box(around: ring)
        guard ring.count <= IndexFormat.pointLimit, box.width < Self.groundsLimit, box.height < Self.groundsLimit else {
            return add(attributes, rings: [Array(ring)])
        }
        emit(attributes, box: box, isPolygon: true) { $0.append(line: ring) }
    }

    /// Adds a ring as one feature. It must not have more points than a feature can hold.
    func add(_ attributes: Attributes, wholeRing ring: ArraySlice<GridPoint>) {
        emit(attributes, box: Box(around: ring), isPolygon: true) { $0.append(line: ring) }
    }

    func add(_ attributes: Attributes, rings: [[GridPoint]]) {
        let unwrapped = rings.map { Array($0[...].unwrapped(isRing: true)) }
        guard !isStray(attributes, box: Box(around: unwrapped)) else { return }
        subdivide(unwrapped, limit: IndexFormat.pointLimit) { piece, box in
            emit(attributes, box: box, isPolygon: true) { for ring in piece { $0.append(line: ring[...]) } }
        }
    }

    /// Whether a record of the `buildings` layer lies near a house. Ask only after all features have been added.
    func isNearHouse(_ building: ByteReader) -> Bool {
        var reader = building
        _ = Attributes.read(from: &reader)
        return houseCells.mayHaveHouse(near: StoredShape(reader).box)
    }

    /// Whether this is a house number on something far too large to have one, such as a whole forest.
    private func isStray(_ attributes: Attributes, box: Box) -> Bool {
        guard attributes.layer == .houses else { return false }
        let isGrounds = attributes.placed(in: box).kind == HouseKind.grounds.rawValue
        let limit = isGrounds ? Self.groundsLimit : Self.houseLimit
        // Up to 60°, where most people live, a degree of longitude is at least half as long as one of latitude.
        let isTooWide = box.width > 2 * limit && abs(box.north) < Self.polarLatitude
        return box.height > limit || isTooWide
    }

    /// Adds one feature, unless it lies outside the chosen area. `lines` writes its points.
    @inline(__always) private func emit(
        _ attributes: Attributes, box: Box, isPolygon: Bool, lines: (inout ByteBuffer) -> Void
    ) {
        if attributes.layer == .buildings {
            // A building gives no answer by itself, so it counts neither as content nor towards the bounds.
            guard area?.touches(box) ?? true else { return }
        } else if area?.touches(box) ?? true {
            if attributes.layer == .houses { houseCells.insert(box) }
            bounds.include(box)
            let isBoundary = attributes.layer == .areas || attributes.layer == .borders
            if area == nil || !isBoundary { hasContent = true }
        } else {
            let isContext = [.areas, .towns, .villages, .borders].contains(attributes.layer)
            guard isContext, area?.widened(by: Self.margin).touches(box) == true else { return }
        }
        let key = (UInt64(attributes.layer.rawValue) << Self.layerShift) | box.centre.hilbertKey
        var newDigest = digest
        records.add(key: key) { record in
            let start = record.count
            attributes.placed(in: box).write(to: &record)
            record.append(flag: isPolygon)
            record.append(box.snapped(toShift: attributes.layer.gridShift))
            lines(&record)
            Self.mix(record.reader.skipping(start), into: &newDigest)
        }
        digest = newDigest
    }

    /// Mixes bytes into the digest. The digest only has to differ between extracts, so one multiplication for each word
    /// is enough. The factor is 2⁶⁴ divided by the golden ratio, as in Fibonacci hashing.
    private static func mix(_ bytes: ByteReader, into digest: inout UInt64) {
        var reader = bytes
        while !reader.isAtEnd {
            let word = reader.remaining >= 8 ? reader.uint64() : UInt64(reader.byte())
            digest = (digest ^ word ^ (digest >> 29)) &* 0x9E37_79B9_7F4A_7C15
        }
    }
}

/// The part of a `FeatureSink` record that follows the attributes.
struct StoredShape {
    let isPolygon: Bool
    let box: Box
    let lines: ByteReader

    init(_ bytes: ByteReader) {
        var reader = bytes
        isPolygon = reader.flag()
        box = Box(reading: &reader)
        lines = reader
    }
}

extension Layer {
    /// The layer's points are rounded to steps of 2^gridShift units. A unit is at most 1.1 cm, so the steps run from
    /// 9 cm for houses to 70 cm for towns. Coarser points take fewer bits.
    var gridShift: Int {
        switch self {
        case .houses, .interpolations: 3
        case .streets, .places, .buildings: 4
        case .areas, .borders: 5
        case .towns, .villages, .samples: 6
        }
    }
}
