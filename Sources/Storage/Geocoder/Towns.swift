import Geo
import Glibc
import PinfixCTowns

struct Town {
    var name: String
    var countryCode: String
    /// The state's postal letters, in the countries whose addresses use them.
    var stateCode: String?
    var population: Double
    /// From the centre of the Earth.
    var vector: SIMD3<Double>
    var distance: Metres

    var coordinate: Coordinate { Coordinate(towards: vector) }

    /// The distance in units of the town's likely radius, which grows with the root of its population.
    var remoteness: Double { distance.value / population.squareRoot() }
    /// How far from its centre the town is still "near": further for a large one, but never out of sight.
    var nearReach: Metres { Metres(min(max(Self.builtUp * population.squareRoot(), 3000), 10_000)) }

    /// The remoteness at which a city's built-up area ends: 7 km for a million people.
    static let builtUp: Double = 7
}

/// The built-in table: k-d trees over points on a sphere, so that neither the poles nor 180° are special.
enum Towns {
    enum Size: Int { case any, city, metropolis }

    private static let radius: Double = Double(1 << 30)

    /// Where each country's name lies, by `slot(of:)`, or 0. A dictionary would take tens of kilobytes.
    private static let countryOffsets: [UInt16] = {
        var list = part(0)
        var offsets = [UInt16](repeating: 0, count: 26 * 26)
        while let slot = list.field().string.flatMap(slot(of:)) {
            offsets[slot] = UInt16(part(0).remaining - list.remaining)
            _ = list.field()
        }
        return offsets
    }()

    /// The English name for a lower-case ISO 3166-1 code.
    static func countryName(_ code: String) -> String? {
        guard let slot = slot(of: code), countryOffsets[slot] > 0 else { return nil }
        var name = part(0).skipping(Int(countryOffsets[slot]))
        return name.field().string
    }

    /// A number under 26 × 26 for two small letters.
    static func slot(of code: String) -> Int? {
        var letters = code
        return letters.withUTF8 { bytes in
            guard bytes.count == 2, bytes[0] &- 0x61 < 26, bytes[1] &- 0x61 < 26 else { return nil }
            return Int(bytes[0] - 0x61) * 26 + Int(bytes[1] - 0x61)
        }
    }

    /// The nearest town within `reach` whose country passes `accepts`.
    ///
    /// A `region` is a country's code, or that and a state's: "us" or "usNY".
    static func nearest(
        to point: Coordinate, size: Size = .any, within reach: Metres? = nil, region: String = "",
        accepts: ((String) -> Bool)? = nil
    ) -> Town? {
        find(nearest: vector(of: point), size: size, within: reach, region: region, accepts: accepts)?.town
    }

    /// The town that `point` most likely belongs to: a city's centre may be further off than a suburb's.
    ///
    /// Only a city whose remoteness is under `limit` takes the place of `town`.
    static func municipality(at point: Coordinate, nearest town: Town, limit: Double = .infinity) -> Town {
        var best: Found?
        var least = min(town.remoteness, limit)
        let region = town.countryCode + (town.stateCode ?? "")
        let target = vector(of: point)
        for (size, largest, furthest) in [(Size.city, 1e6, 8000.0), (.metropolis, 4e7, 25000)] {
            // From further off, not even the largest of its size would be less remote.
            let reach = Metres(min(least * 1.1 * largest.squareRoot(), furthest))
            guard let city = find(nearest: target, size: size, within: reach, region: region, accepts: nil),
                case let remoteness = city.distance.value / city.population.squareRoot(), remoteness < least
            else { continue }
            best = city
            least = remoteness
        }
        return best?.town ?? town
    }

    private static func vector(of point: Coordinate) -> SIMD3<Double> {
        let north = Degrees(point.latitude).radians
        let east = Degrees(point.longitude).radians
        return SIMD3(cos(north) * cos(east), cos(north) * sin(east), sin(north)) * radius
    }

    private static func find(
        nearest target: SIMD3<Double>, size: Size, within reach: Metres?, region: String, accepts: ((String) -> Bool)?
    ) -> Found? {
        let chord = reach.map { $0.value / Coordinate.earthRadius.value * radius } ?? .infinity
        let tree = part(size.rawValue + 1)
        var code = region
        return code.withUTF8 { code in
            var search = Search(
                tree: tree, splitCount: 1 << Int(tree.word(0)) - 1, region: code, accepts: accepts, target: target,
                limit: chord * chord)
            search.descend(into: 0, gaps: (0, 0, 0))
            return search.best.map { Found(record: $0, squaredChord: search.limit) }
        }
    }

    /// A town's record, decoded as far as it is asked about.
    private struct Found {
        let record: RawReader
        let squaredChord: Double

        var distance: Metres { Coordinate.earthRadius * (2 * asin(min(1, squaredChord.squareRoot() / radius / 2))) }
        var population: Double { exp2(Double(record.word(3) & 255) / 8) }

        var town: Town? {
            let vector = record.vector
            var texts = record.skipping(Search.fixedSize)
            let region = texts.field()
            guard let country = region.prefix(2).string, let name = texts.field().string else { return nil }
            return Town(
                name: name, countryCode: country, stateCode: region.skipping(2).string, population: population,
                vector: vector, distance: distance)
        }
    }

    private static func part(_ number: Int) -> RawReader {
        RawReader(UnsafeRawBufferPointer(start: pinfix_towns(), count: pinfix_towns_size())).slice(listedAt: 4 * number)
    }

    private struct Search {
        /// Of a town's place and size.
        static let fixedSize: Int = 13

        let tree: RawReader
        let splitCount: Int
        let region: UnsafeBufferPointer<UInt8>
        let accepts: ((String) -> Bool)?
        let target: SIMD3<Double>
        /// The squared chord to the best town so far.
        var limit: Double
        var best: RawReader?

        /// `gaps` holds the squared distance to the node's cell along each axis.
        mutating func descend(into start: Int, gaps: (x: Double, y: Double, z: Double)) {
            var node = start
            var far = gaps
            while node < splitCount {
                let split = tree.word(1 &+ node)
                let axis = split & 3
                let offset = (axis == 0 ? target.x : axis == 1 ? target.y : target.z) - Double(split)
                descend(into: 2 &* node &+ (offset < 0 ? 1 : 2), gaps: far)
                let gap = offset * offset
                if axis == 0 { far.x = gap } else if axis == 1 { far.y = gap } else { far.z = gap }
                guard far.x + far.y + far.z < limit else { return }
                node = 2 &* node &+ (offset < 0 ? 2 : 1)
            }
            scan(tree.slice(listedAt: 4 + 4 * node))
        }

        private mutating func scan(_ bucket: RawReader) {
            var reader = bucket
            let target = target
            while reader.remaining >= Self.fixedSize + 3 {
                let record = reader
                let offset = record.vector - target
                // A region's length takes one byte.
                let regionLength = Int(record.word(3) >> 8 & 127)
                reader = record.skipping(Self.fixedSize + 1 &+ regionLength)
                _ = reader.field()
                let chord = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z
                guard chord < limit else { continue }
                let own = record.skipping(Self.fixedSize + 1).prefix(regionLength)
                if own.rest.starts(with: region), accepts?(own.prefix(2).string ?? "") ?? true {
                    limit = chord
                    best = record
                }
            }
        }
    }
}

extension RawReader {
    @inline(__always) fileprivate var vector: SIMD3<Double> { SIMD3(Double(word(0)), Double(word(1)), Double(word(2))) }

    /// The bytes between the two offsets that are stored at `position`.
    fileprivate func slice(listedAt position: Int) -> RawReader {
        var list = skipping(position)
        let start = list.int32()
        return prefix(list.int32()).skipping(start)
    }
}
