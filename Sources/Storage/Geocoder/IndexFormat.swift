/// The constants of the index file, which docs/index-format.md describes. Released values never change.
package enum IndexFormat {
    package static let magic: [UInt8] = [0x89] + Array("pinfix index\r\n\u{1A}".utf8)
    /// Raised only by a change that an older reader would misread. Readers skip what they do not know.
    package static let version: Int = 1
    package static let fileExtension: String = ".pinfix"

    package static let pageSize: Int = 4096
    /// The rest of a page is its checksum.
    package static let payloadSize: Int = 4088
    package static let nodeCapacity: Int = 16
    package static let leafCapacity: Int = 32
    package static let depthLimit: Int = 12

    /// XXH64 of the payload that `bytes` begin with. The seed ties each page after the first to its place and build.
    package static func checksum(of bytes: [UInt8], page: Int, buildID: UInt64) -> UInt64 {
        xxHash64(PageReader(bytes).prefix(payloadSize), seed: page == 0 ? 0 : buildID &+ UInt64(page))
    }

    /// Whether a file that begins like this is an index, though perhaps a damaged one.
    static func resemblesMagic(_ start: ArraySlice<UInt8>) -> Bool {
        zip(start, magic).filter { $0 == $1 }.count * 2 >= min(start.count, magic.count)
    }
}

/// An index holds one tree for each layer.
package enum Layer: Int, CaseIterable, Sendable {
    case houses, interpolations, streets, areas, towns, villages, borders
    /// A thin sample of the houses that name their city, for their neighbours that do not.
    case samples
}

package enum HouseKind: UInt8 {
    case house
    /// A plot of land with a number, which yields to any house on it.
    case grounds
}

package enum PlaceKind: UInt8 {
    case city, town, village, hamlet
}

/// Kinds 2 to 11 of the area layer are OpenStreetMap's `admin_level`.
package enum AreaKind {
    package static let country: UInt8 = 2
    package static let state: UInt8 = 4
    package static let administrative: ClosedRange<UInt8> = 2...11
    package static let postcode: UInt8 = 16
    /// The outline of a city or town, then of a village or hamlet.
    package static let town: UInt8 = 17
    package static let village: UInt8 = 18
}

/// The shared strings that a feature refers to, in their stored order.
package enum LabelPart: Int, CaseIterable, Sendable {
    /// A house's street, or the feature's own name.
    case name
    case city, postcode, state, countryCode
    /// The place that a house number belongs to in place of a street.
    case place
}
