import Geo
import PinfixLinux

/// Turns positions into addresses, with no network.
///
/// It keeps a few pages of its indexes in memory, so use one geocoder from one task at a time.
public final class Geocoder {
    /// Where `pinfix index build` puts indexes. It is no problem if this folder is missing.
    package static let defaultFolder: String = "/var/lib/pinfix/maps"

    /// Further than this from all that an index holds, in metres, the built-in towns know better.
    private static let indexReach: Double = 5000

    private var shelf: IndexShelf
    private var nextRefresh: Duration = .zero

    /// Creates a geocoder over index files, or folders of them. With none, it names the nearest town.
    ///
    /// Nothing is read before the first lookup. Indexes that are rebuilt, added or removed count within a second.
    public init(indexPaths: [String]) { shelf = IndexShelf(paths: indexPaths) }

    /// The best address for `point`. An `accuracy` too poor to tell houses apart yields the street.
    ///
    /// An index that is missing or damaged is left out, and ``Address/indexProblem`` says so.
    public func address(of point: Coordinate, accuracy: Metres? = nil) -> Address {
        refreshIfDue()
        defer { shelf.cache.endLookup() }
        let probe = Probe(GridPoint(point))
        var files = shelf.files.filter {
            probe.squaredDistance(to: $0.header.bounds) <= Self.indexReach * Self.indexReach
        }
        var problem = shelf.problem
        while true {
            var address = Lookup(files: files, point: point, accuracy: accuracy).address()
            let count = files.count
            files.removeAll { file in
                guard let damage = file.takeDamage() else { return false }
                problem = damage
                return true
            }
            address.indexProblem = problem?.message
            if files.count == count { return address }
        }
    }

    /// Picks up indexes that were rebuilt, added or removed.
    package func refresh() {
        shelf.refresh()
        nextRefresh = Clocks.monotonic + .seconds(1)
    }

    /// Each index, with what is wrong with it. `verifying` reads every page, and not only the first.
    package func indexes(verifying: Bool = false) -> [IndexStatus] {
        refresh()
        return shelf.indexes.map { path, index in
            switch index {
            case .success(let file):
                IndexStatus(path: path, problem: verifying ? file.verify() : nil, header: file.header)
            case .failure(let failure): IndexStatus(path: path, problem: failure)
            }
        }
    }

    /// Up to `limit` pieces of named streets that touch the box, the more important roads first.
    ///
    /// A box whose west edge lies east of its east edge crosses the 180th meridian. Damaged parts are left out.
    package func streets(southWest: Coordinate, northEast: Coordinate, limit: Int) -> [Street] {
        refreshIfDue()
        defer { shelf.cache.endLookup() }
        let box = Box(southWest: southWest, northEast: northEast)
        var byKind: [[Feature]] = Street.Kind.allCases.map { _ in [] }
        shelf.files.forEach(in: .streets, touching: box) { feature in
            let rank = min(Int(feature.kind), byKind.count - 1)
            if byKind[rank].count < limit, feature.box.touches(box) { byKind[rank].append(feature) }
        }
        let streets = byKind.joined().prefix(max(limit, 0)).compactMap(Street.init)
        for file in shelf.files { _ = file.takeDamage() }
        return streets
    }

    /// Whether `code` is a country's ISO 3166-1 code in lower case.
    package static func isCountry(_ code: String) -> Bool { Towns.countryName(code) != nil }

    private func refreshIfDue() { if Clocks.monotonic >= nextRefresh { refresh() } }
}
