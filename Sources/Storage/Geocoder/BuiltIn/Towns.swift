import Geo
import Glibc
import PinfixAddressIndex
import PinfixCTowns

/// A town of the built-in table, as a search found it.
struct Town {
    /// The remoteness at which a city's built-up area ends. For a million people that is 7 km from the centre.
    static let builtUpRemoteness: Double = 7

    /// The name as UTF-8. Most towns that are found are never named, so it is decoded only on demand.
    var nameBytes: ByteReader
    var countryCode: String
    /// The state's postal abbreviation, in the countries whose addresses use one.
    var stateCode: String?
    var population: Double
    /// The town's direction from the centre of the Earth.
    var vector: SIMD3<Double>
    /// The position that was searched for, in the same form.
    var origin: SIMD3<Double>
    /// The distance from that position.
    var distance: Metres

    var name: String { nameBytes.string ?? "" }
    var coordinate: Coordinate { Coordinate(towards: vector) }

    /// Metres / √population. A town's radius grows with √population, so this compares towns of different sizes.
    var remoteness: Double { distance.value / population.squareRoot() }

    /// Up to this distance from its centre, a position is "near" the town. It is the radius of the built-up area, but
    /// at least 3 km and at most 10 km.
    var nearReach: Metres {
        let builtUpRadius = Self.builtUpRemoteness * population.squareRoot()
        return Metres(min(max(builtUpRadius, 3000), 10_000))
    }
}

/// The built-in table of towns and country names. docs/index-format.md describes its layout.
enum Towns {
    /// The table has one tree for each size class. The raw value is the tree's part of the table.
    enum Size: Int {
        case any = 1
        /// 100,000 people or more.
        case city
        /// A million people or more.
        case metropolis
    }

    /// The classes of city that may take a nearer town's place: their greatest population, and how far they may reach.
    private static let cityClasses: [(size: Size, mostPeople: Double, furthest: Metres)] = [
        (.city, 1_000_000, Metres(8000)), (.metropolis, 40_000_000, Metres(25_000)),
    ]

    /// Stored populations are rounded by up to 4.4%. This factor safely allows for that.
    private static let populationMargin: Double = 1.1

    /// The first part of the table: a code and an English name for each country.
    private static var countries: ByteReader { part(0) }

    /// Where each country's name starts in `countries`.
    private static let nameOffsets: CountryTable<UInt16> = {
        var offsets = CountryTable<UInt16>()
        var list = countries
        while let code = list.field().string {
            offsets[code] = UInt16(countries.remaining - list.remaining)
            _ = list.field()
        }
        return offsets
    }()

    /// Returns the English name for an ISO 3166-1 code in lower case.
    static func countryName(_ code: String) -> String? {
        guard let offset = nameOffsets[code] else { return nil }
        var name = countries.skipping(Int(offset))
        return name.field().string
    }

    /// Returns the nearest town within `reach` that is not in one of the `excluded` countries.
    ///
    /// `region` limits the search to a country, such as "us", or to a state, such as "usNY".
    static func nearest(
        to point: Coordinate, size: Size = .any, within reach: Metres = Metres(.infinity), region: String = "",
        excluding excluded: [String] = []
    ) -> Town? {
        nearest(to: TownSearch.vector(of: point), size: size, within: reach, region: region, excluding: excluded)
    }

    /// Returns the town or city that a position most likely belongs to, given the nearest town to it.
    ///
    /// In a large city, a suburb's centre is often nearer than the city's. So a city of the same country and state
    /// is preferred if its remoteness is less than the town's, and less than `limit`.
    static func municipality(nearest town: Town, limit: Double = .infinity) -> Town {
        var best = town
        var leastRemoteness = min(town.remoteness, limit)
        let region = town.countryCode + (town.stateCode ?? "")
        for (size, mostPeople, furthest) in cityClasses {
            // Limit the search radius. Beyond it, even the most populous city of this class cannot beat the least
            // remoteness so far.
            let reach = min(Metres(leastRemoteness * populationMargin * mostPeople.squareRoot()), furthest)
            guard let city = nearest(to: town.origin, size: size, within: reach, region: region, excluding: []) else {
                continue
            }
            if city.remoteness < leastRemoteness {
                best = city
                leastRemoteness = city.remoteness
            }
            // If the nearest city belongs to the next class too, a search of that class would only find it again.
            if city.population > mostPeople * populationMargin { break }
        }
        return best
    }

    private static func nearest(
        to target: SIMD3<Double>, size: Size, within reach: Metres, region: String, excluding excluded: [String]
    ) -> Town? {
        var region = region
        return region.withUTF8 { region in
            var search = TownSearch(tree: part(size.rawValue), around: target, region: region, excluding: excluded)
            return search.nearest(within: reach)
        }
    }

    private static func part(_ number: Int) -> ByteReader {
        let table = ByteReader(UnsafeRawBufferPointer(start: pinfix_towns(), count: pinfix_towns_size()))
        return table.slice(boundedAt: 4 * number)
    }
}

/// Searches one k-d tree of towns. Towns are points on a sphere, so neither the poles nor 180° need special care.
///
/// Distances are chords: straight lines through the sphere, which rank towns in the same order as arcs do.
private struct TownSearch {
    /// The radius of the sphere, in the units of the stored coordinates.
    private static let radius: Double = Double(1 << 30)
    /// A town's record has three `Int32` coordinates, a byte for the population, and then its region and its name.
    private static let populationOffset: Int = 12
    private static let textsOffset: Int = 13

    private let tree: ByteReader
    /// Nodes are numbered as in a binary heap. The first `splitCount` are splits, and the rest are buckets of towns.
    private let splitCount: Int
    private let target: SIMD3<Double>
    private let region: UnsafeBufferPointer<UInt8>
    private let excluded: [String]
    /// The record of the nearest town so far, and its squared chord. Until a town is found, the record is empty and
    /// the chord is that of the search's reach.
    private var best: ByteReader
    private var leastSquaredChord: Double = .infinity

    init(
        tree: ByteReader, around target: SIMD3<Double>, region: UnsafeBufferPointer<UInt8>, excluding excluded: [String]
    ) {
        self.tree = tree
        best = tree.prefix(0)
        self.region = region
        self.excluded = excluded
        let depth = tree.int32(at: 0)
        splitCount = (1 << depth) - 1
        self.target = target
    }

    /// Returns the point's position on the sphere.
    static func vector(of point: Coordinate) -> SIMD3<Double> { point.unitVector * radius }

    mutating func nearest(within reach: Metres) -> Town? {
        let chord = reach.value / Coordinate.earthRadius.value * Self.radius
        leastSquaredChord = chord * chord
        descend(into: 0, squaredGaps: .zero)
        return best.isAtEnd ? nil : town(from: best)
    }

    /// `squaredGaps` holds the squared distance from the target to the node's cell, along each axis.
    private mutating func descend(into node: Int, squaredGaps: SIMD3<Double>) {
        // The tree starts with its depth. Then comes an `Int32` for each node: a split's value, or a bucket's offset.
        let entry = 4 &+ 4 &* node
        guard node < splitCount else { return scan(bucket: tree.slice(boundedAt: entry)) }
        let split = tree.int32(at: entry)
        // The lowest two bits of a split's value give its axis.
        let axis = split & 3
        let offset = target[axis] - Double(split)
        let (lower, upper) = (2 &* node &+ 1, 2 &* node &+ 2)
        descend(into: offset < 0 ? lower : upper, squaredGaps: squaredGaps)
        var farGaps = squaredGaps
        farGaps[axis] = offset * offset
        guard farGaps.x + farGaps.y + farGaps.z < leastSquaredChord else { return }
        descend(into: offset < 0 ? upper : lower, squaredGaps: farGaps)
    }

    /// The table is part of the program and cannot be damaged, so this innermost loop reads it without checks.
    private mutating func scan(bucket: ByteReader) {
        let bytes = bucket.rest
        let target = target
        var start = 0
        while start < bytes.count {
            // The region and the name each follow one byte that gives their length.
            let regionStart = start &+ Self.textsOffset &+ 1
            let regionEnd = regionStart &+ Int(bytes[regionStart &- 1])
            let offset = Self.vector(at: start, in: bytes) - target
            let squaredChord = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z
            if squaredChord < leastSquaredChord, isWanted(region: bytes[regionStart..<regionEnd]) {
                leastSquaredChord = squaredChord
                best = bucket.skipping(start)
            }
            start = regionEnd &+ 1 &+ Int(bytes[regionEnd])
        }
    }

    private func isWanted(region townRegion: Slice<UnsafeRawBufferPointer>) -> Bool {
        guard townRegion.starts(with: region) else { return false }
        return excluded.isEmpty || !excluded.contains { townRegion.starts(with: $0.utf8) }
    }

    private func town(from record: ByteReader) -> Town? {
        var texts = record.skipping(Self.textsOffset)
        let townRegion = texts.field()
        guard let country = townRegion.prefix(2).string else { return nil }
        // The stored byte is 8 × log₂(population).
        let size: UInt8 = record.number(at: Self.populationOffset)
        let angle = 2 * asin(min(1, leastSquaredChord.squareRoot() / Self.radius / 2))
        return Town(
            nameBytes: texts.field(), countryCode: country, stateCode: townRegion.skipping(2).string,
            population: exp2(Double(size) / 8), vector: Self.vector(at: 0, in: record.rest), origin: target,
            distance: Coordinate.earthRadius * angle)
    }

    private static func vector(at start: Int, in bytes: UnsafeRawBufferPointer) -> SIMD3<Double> {
        let (x, y, z) = bytes.loadUnaligned(fromByteOffset: start, as: (Int32, Int32, Int32).self)
        return SIMD3(Double(x.littleEndian), Double(y.littleEndian), Double(z.littleEndian))
    }
}

extension ByteReader {
    /// Reads two `Int32` offsets at `position`, and returns the bytes between those offsets.
    fileprivate func slice(boundedAt position: Int) -> ByteReader {
        prefix(int32(at: position + 4)).skipping(int32(at: position))
    }
}
