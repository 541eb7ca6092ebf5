import Glibc

/// The constants of the index file, which docs/index-format.md describes. Stored indexes depend on these values.
package enum IndexFormat {
    /// The first bytes of an index. As in PNG, the odd bytes show whether a transfer has treated the file as text.
    package static let magic: [UInt8] = [0x89] + Array("pinfix index\r\n\u{1A}".utf8)
    /// The version that the builder writes. All earlier versions are still read.
    ///
    /// Raise it only for a change that an older reader would misread.
    package static let version: Int = 3
    package static let fileExtension: String = ".pinfix"

    package static let pageSize: Int = 4096
    /// The bytes of a page that hold records. The last eight hold the checksum.
    package static let payloadSize: Int = 4088
    /// The most children of a node.
    package static let nodeCapacity: Int = 16
    /// A node stores a box and a 64-bit file offset for each child.
    static let childSize: Int = 24
    /// The most features of a leaf.
    package static let leafCapacity: Int = 32
    /// The most levels of nodes in a tree. It is far more than an index of the planet needs, and bounds the recursion.
    static let depthLimit: Int = 12
    /// The most points of one line or ring.
    package static let pointLimit: Int = 64

    /// Returns the range within a page from a file offset to the end of that page's payload.
    static func rangeInPage(from offset: Int) -> Range<Int> { min(offset % pageSize, payloadSize)..<payloadSize }

    /// Returns the checksum of the payload that `bytes` begin with.
    ///
    /// After the first page, the seed is the build id plus the page number. So a page that is misplaced, or left over
    /// from another build, does not match.
    package static func checksum(of bytes: [UInt8], page: Int, buildID: UInt64) -> UInt64 {
        let seed = page == 0 ? 0 : buildID &+ UInt64(page)
        return XXHash64.hash(bytes, wordCount: payloadSize / 8, seed: seed)
    }

    /// Whether at least half of the first bytes match `magic`. Such a file is an index, though perhaps a damaged one.
    package static func resemblesMagic(_ start: [UInt8]) -> Bool {
        let matches = zip(start, magic).count { $0 == $1 }
        return 2 * matches >= min(start.count, magic.count)
    }
}

/// An index holds one tree for each layer.
package enum Layer: Int, CaseIterable, Sendable {
    case houses, interpolations, streets, areas, towns, villages, borders
    /// A thin sample of the houses that have a city tag. Houses without that tag take their city from these.
    case samples
    /// Named campsites, parks, huts, marinas, hospitals and buildings. Format 1 lacks this layer.
    case places
    /// The outlines of buildings that have no address of their own. Formats 1 and 2 lack this layer.
    case buildings
}

/// The kinds of the `buildings` layer.
package enum BuildingKind: UInt8 {
    /// It is tagged `building=yes`, so only its size tells a house from a garage.
    case untyped
    /// Its tag says that it is a house, a shop, a school or the like.
    case typed
}

/// The kinds of the `places` layer. For an outline, the kind encodes its area, so a larger kind is a larger place.
package enum PlaceKind {
    /// The kind of a place that is mapped as a single point.
    package static let node: UInt8 = 0

    /// Returns 8 × log₂(area), rounded and kept within 1 to 255.
    package static func kind(ofSquareMetres area: Double) -> UInt8 {
        let eighths = (8 * log2(max(area, 1))).rounded()
        return UInt8(min(max(eighths, 1), 255))
    }
}

/// The kinds of the `houses` layer.
package enum HouseKind: UInt8 {
    case house
    /// A plot of land that has a house number. A lookup prefers any house that stands on it.
    case grounds
}

/// The kinds of the `streets` layer, from the most to the least important.
package enum StreetKind: UInt8, CaseIterable, Sendable {
    case motorway, primary, secondary, residential, service, path
}

/// The kinds of the `towns` and `villages` layers, from the largest to the smallest.
package enum SettlementKind: UInt8, CaseIterable, Sendable {
    case city, town, village, hamlet
}

/// The kinds of the `areas` layer. Kinds 2 to 11 are OpenStreetMap's `admin_level`.
package enum AreaKind {
    package static let country: UInt8 = 2
    package static let state: UInt8 = 4
    package static let administrative: ClosedRange<UInt8> = 2...11
    package static let postcode: UInt8 = 16
    /// The outline of a city or a town.
    package static let town: UInt8 = 17
    /// The outline of a village or a hamlet.
    package static let village: UInt8 = 18
}

/// The texts that a feature's label can refer to, in their stored order. Format 1 ends with `addressPlace`.
package enum LabelPart: Int, CaseIterable, Sendable {
    /// For a house, the name of its street. For any other feature, its own name.
    case name
    case city, postcode, state, countryCode
    /// The tag `addr:place`: a hamlet or a square that the house number belongs to, where there is no street.
    case addressPlace
    case district
    /// A road's number, such as "B 27".
    case ref
    case unit, houseName
}

/// The contents of an index's first page, after the magic bytes.
package struct IndexHeader: Sendable {
    package struct Tree: Sendable {
        package var featureCount: Int = 0
        /// The number of levels of nodes above the leaves.
        package var depth: Int = 0
        /// The file offset of the root.
        package var root: Int = 0
        package var box: Box = .empty
        /// The layer's points lie on a grid with a step of 2^shift units.
        package var shift: Int = 0

        package init() {}
    }

    package var version: Int = IndexFormat.version
    package var pageCount: Int = 0
    /// A number that differs between extracts. It goes into the checksums of the other pages.
    package var buildID: UInt64 = 0
    /// The box around the index's content.
    package var bounds: Box = .empty
    /// The name of the extract that the index was built from.
    package var source: String?
    package var language: String?
    /// When the data was current, if the extract said so.
    package var dataTime: String?
    package var trees: [Tree] = Layer.allCases.map { _ in Tree() }

    package init() {}

    init(reading reader: inout ByteReader) {
        version = reader.int32()
        pageCount = Int(truncatingIfNeeded: reader.uint64())
        buildID = reader.uint64()
        var description = reader.field()
        bounds = Box(reading: &description)
        source = description.field().string
        language = description.field().string
        dataTime = description.field().string
        for layer in trees.indices {
            var field = reader.field()
            trees[layer].featureCount = field.varint()
            trees[layer].depth = field.varint()
            trees[layer].root = field.varint()
            trees[layer].box = Box(reading: &field)
            // Keep the shift under 16, so that a damaged one cannot make a coordinate overflow.
            trees[layer].shift = field.varint() & 15
        }
    }

    package var byteCount: Int { pageCount * IndexFormat.pageSize }

    /// For an index of an earlier format, a sentence that says what building it again would gain.
    package var gainOfRebuilding: String? {
        let gaps = "keep a house that has no number in OpenStreetMap from being given its neighbour's"
        switch version {
        case 1: return "A rebuild would add named places, road numbers, districts, units and house names, and \(gaps)."
        case 2: return "A rebuild would \(gaps)."
        default: return nil
        }
    }

    package subscript(layer: Layer) -> Tree {
        get { trees[layer.rawValue] }
        set { trees[layer.rawValue] = newValue }
    }
}
