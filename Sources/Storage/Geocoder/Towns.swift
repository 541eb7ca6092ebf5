import Glibc
import PinfixCTowns

struct Town {
    var name: String
    var countryCode: String
    /// The state's postal letters, in the countries whose addresses use them.
    var stateCode: String?
    var population: Double
    var coordinate: Coordinate
    var distance: Metres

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

    private static func slot(of code: String) -> Int? {
        guard code.utf8.count == 2, code.utf8.allSatisfy({ $0 &- 0x61 < 26 }) else { return nil }
        return code.utf8.reduce(0) { $0 * 26 + Int($1 - 0x61) }
    }

    /// The nearest town within `reach` whose country passes `accepts`.
    ///
    /// A `region` is a country's code, or that and a state's: "us" or "usNY".
    static func nearest(
        to point: Coordinate, size: Size = .any, within reach: Metres? = nil, region: String = "",
        accepts: ((String) -> Bool)? = nil
    ) -> Town? {
        let north = Degrees(point.latitude).radians
        let east = Degrees(point.longitude).radians
        let chord = reach.map { $0.value / Coordinate.earthRadius.value * radius } ?? .infinity
        var search = Search(
            tree: part(size.rawValue + 1), region: region, accepts: accepts,
            target: SIMD3(cos(north) * cos(east), cos(north) * sin(east), sin(north)) * radius, limit: chord * chord)
        search.descend(into: 0, gaps: .zero)
        guard var record = search.best else { return nil }
        let vector = record.vector()
        let population = exp2(Double(record.byte()) / 8)
        let region = record.field()
        let location = Coordinate(
            latitude: Degrees(radians: atan2(vector.z, hypot(vector.x, vector.y))).value,
            longitude: Degrees(radians: atan2(vector.y, vector.x)).value)
        guard let country = region.prefix(2).string, let name = record.field().string else { return nil }
        return Town(
            name: name, countryCode: country, stateCode: region.skipping(2).string, population: population,
            coordinate: location ?? point,
            distance: Coordinate.earthRadius * (2 * asin(min(1, search.limit.squareRoot() / radius / 2))))
    }

    /// The town that `point` most likely belongs to: a city's centre may be further off than a suburb's.
    ///
    /// Only a city whose remoteness is under `limit` takes the place of `town`.
    static func municipality(at point: Coordinate, nearest town: Town, limit: Double = .infinity) -> Town {
        var best = town
        let region = town.countryCode + (town.stateCode ?? "")
        for size in [Size.city, .metropolis] {
            let reach = Metres(size == .city ? 8000 : 25000)
            guard let city = nearest(to: point, size: size, within: reach, region: region) else { continue }
            if city.remoteness < min(best.remoteness, limit) { best = city }
        }
        return best
    }

    private static func part(_ number: Int) -> RawReader {
        RawReader(UnsafeRawBufferPointer(start: pinfix_towns(), count: pinfix_towns_size())).slice(listedAt: 4 * number)
    }

    private struct Search {
        let tree: RawReader
        let region: String
        let accepts: ((String) -> Bool)?
        let target: SIMD3<Double>
        /// The squared chord to the best town so far.
        var limit: Double
        var best: RawReader?

        /// `gaps` holds the squared distance to the node's cell along each axis.
        mutating func descend(into node: Int, gaps: SIMD3<Double>) {
            var reader = tree
            let splitCount = 1 << reader.int32() - 1
            guard node < splitCount else { return scan(tree.slice(listedAt: 4 + 4 * node)) }
            reader = tree.skipping(4 + 4 * node)
            let split = reader.int32()
            let axis = min(split & 3, 2)
            let offset = target[axis] - Double(split)
            descend(into: 2 * node + (offset < 0 ? 1 : 2), gaps: gaps)
            var farGaps = gaps
            farGaps[axis] = offset * offset
            if farGaps.sum() < limit { descend(into: 2 * node + (offset < 0 ? 2 : 1), gaps: farGaps) }
        }

        private mutating func scan(_ bucket: RawReader) {
            var reader = bucket
            while !reader.isAtEnd {
                let record = reader
                let offset = reader.vector() - target
                _ = reader.byte()
                let own = reader.field()
                _ = reader.field()
                let chord = (offset * offset).sum()
                if chord < limit, own.rest.starts(with: region.utf8), accepts?(own.prefix(2).string ?? "") ?? true {
                    limit = chord
                    best = record
                }
            }
        }
    }
}

extension RawReader {
    @inline(__always) fileprivate mutating func vector() -> SIMD3<Double> {
        SIMD3(Double(int32()), Double(int32()), Double(int32()))
    }

    /// The bytes between the two offsets that are stored at `position`.
    fileprivate func slice(listedAt position: Int) -> RawReader {
        var list = skipping(position)
        let start = list.int32()
        return prefix(list.int32()).skipping(start)
    }
}
