// Its public types appear in this module's own, so one import gives a client both.
@_exported import Geo
import Glibc
import PinfixLinux

/// Turns positions into addresses, with no network.
///
/// It keeps a few pages of its indexes in memory, so use one geocoder from one task at a time.
public final class Geocoder {
    /// Where `pinfix index build` puts indexes. It is no problem if this folder is missing.
    package static let defaultFolder: String = "/var/lib/pinfix/maps"

    /// Further than this from all that an index holds, in metres, the built-in towns know better.
    private static let indexReach: Double = 5000

    private let indexPaths: [String]
    private let cache: PageCache = PageCache()
    private let borders: Borders = Borders()
    /// The newest first.
    private var files: [IndexFile] = []
    /// Of the open files, and of the indexes that cannot be opened.
    private var statuses: [IndexStatus] = []
    private var nextRefresh: Duration = .zero

    /// Creates a geocoder over index files, or folders of them. With none, it names a town and the country.
    ///
    /// Nothing is read before the first lookup. Indexes that are rebuilt, added or removed count within a second.
    public init(indexPaths: [String]) { self.indexPaths = indexPaths }

    /// The best address for `point`. An `accuracy` that cannot tell two houses apart yields an
    /// ``Address/alternative``, and one too poor for any house yields the street.
    ///
    /// An index that is missing or damaged is left out, and ``Address/indexProblem`` says so.
    public func address(of point: Coordinate, accuracy: Metres? = nil) -> Address {
        address(of: point, accuracy: accuracy, motion: nil)
    }

    /// With a `motion`, it is the road that is being travelled.
    package func address(of point: Coordinate, accuracy: Metres?, motion: Motion?) -> Address {
        refreshIfDue()
        defer { cache.endLookup() }
        let query = QueryPoint(GridPoint(point))
        func isNear(_ file: IndexFile) -> Bool {
            query.squaredDistance(to: file.header.bounds) <= Self.indexReach * Self.indexReach
        }
        var files = files.allSatisfy(isNear) ? files : files.filter(isNear)
        let builtIn = BuiltInPlaces(point: point, borders: borders)
        var address = Address(match: .none)
        var problem = statuses.first { $0.problem != nil }?.problem
        while true {
            Lookup(files: files, builtIn: builtIn, query: query, accuracy: accuracy, motion: motion).describe(
                in: &address)
            guard let damaged = files.firstIndex(where: { $0.isDamaged }) else { break }
            problem = files.remove(at: damaged).takeDamage()
            address = Address(match: .none)
        }
        address.indexProblem = problem?.message
        return address
    }

    /// Picks up indexes that were rebuilt, added or removed.
    package func refresh() {
        let known = files
        files = []
        statuses = []
        for path in indexPaths {
            do throws(Failure) {
                for candidate in try Self.candidates(at: path) { open(candidate, unlessAmong: known) }
            } catch {
                if error.isMissing, path == Self.defaultFolder { continue }
                statuses.append(IndexStatus(path: path, problem: error))
            }
        }
        if files.count > 1 { files.sort { $0.isNewer(than: $1) } }
        cache.refresh()
        nextRefresh = Clocks.monotonic + .seconds(1)
    }

    /// Each index, with what is wrong with it. `verifying` reads every page, and not only the first.
    package func indexes(verifying: Bool = false) -> [IndexStatus] {
        refresh()
        guard verifying else { return statuses }
        return statuses.map { status in
            guard let file = files.first(where: { $0.path == status.path }) else { return status }
            return IndexStatus(path: file.path, problem: file.verify(), header: file.header)
        }
    }

    /// A newer index that holds all that the one at `path` does.
    package func successor(of path: String) -> IndexStatus? {
        refreshIfDue()
        defer { cache.endLookup() }
        guard let rank = files.firstIndex(where: { $0.path == path }) else { return nil }
        return files[..<rank].first { $0.supersedes(files[rank]) }.map { IndexStatus(path: $0.path, header: $0.header) }
    }

    /// The OpenStreetMap files among the indexes that no index was built from as they now are.
    package func unbuiltMaps() -> [UnbuiltMap] {
        let maps = indexPaths.flatMap(UnbuiltMap.all(in:))
        if !maps.isEmpty { refresh() }
        return maps.filter { map in !files.contains(where: map.isSource(of:)) }
    }

    /// Up to `limit` pieces of named streets that touch the box, the more important roads first.
    ///
    /// A box whose west edge lies east of its east edge crosses the 180th meridian. Damaged parts are left out.
    package func streets(southWest: Coordinate, northEast: Coordinate, limit: Int) -> [Street] {
        refreshIfDue()
        defer { cache.endLookup() }
        let box = Box(southWest: southWest, northEast: northEast)
        var byKind: [[Feature]] = Street.Kind.allCases.map { _ in [] }
        files.forEach(in: .streets, touching: box) { feature in
            let rank = min(Int(feature.kind), byKind.count - 1)
            if byKind[rank].count < limit, feature.box.touches(box) { byKind[rank].append(feature) }
        }
        let streets = byKind.joined().prefix(max(limit, 0)).compactMap(Street.init)
        for file in files { _ = file.takeDamage() }
        return streets
    }

    /// Up to `limit` of the indexes' cities, towns, villages and hamlets in the box, the larger ones first.
    package func settlements(southWest: Coordinate, northEast: Coordinate, limit: Int) -> [Settlement] {
        refreshIfDue()
        defer { cache.endLookup() }
        let found = Settlement.all(in: Box(southWest: southWest, northEast: northEast), of: files, limit: limit)
        for file in files { _ = file.takeDamage() }
        return found
    }

    /// Whether `code` is a country's ISO 3166-1 code in lower case.
    package static func isCountry(_ code: String) -> Bool { Towns.countryName(code) != nil }

    private func refreshIfDue() { if Clocks.monotonic >= nextRefresh { refresh() } }

    private func open(_ path: String, unlessAmong known: [IndexFile]) {
        let unchanged = known.first { $0.path == path && $0.isCurrent }
        do throws(Failure) {
            let file = if let unchanged { unchanged } else { try IndexFile(path: path, cache: cache) }
            files.append(file)
            statuses.append(IndexStatus(path: path, header: file.header))
        } catch {
            statuses.append(IndexStatus(path: path, problem: error))
        }
    }

    /// `path` itself, or what may be an index if it is a folder.
    private static func candidates(at path: String) throws(Failure) -> [String] {
        guard try Files.status(path).kind == .directory else { return [path] }
        let folder = path.utf8.last == UInt8(ascii: "/") ? path : path + "/"
        let visible = try Files.names(in: path).filter { $0.utf8.first != UInt8(ascii: ".") }
        return visible.map { folder + $0 }.filter(claimsToBeIndex)
    }

    /// A folder may hold other things too, such as the map that an index was built from.
    private static func claimsToBeIndex(_ path: String) -> Bool {
        if [IndexFormat.fileExtension, ".idx", ".index"].contains(where: path.hasSuffix) { return true }
        guard (try? Files.status(path))?.kind == .regular else { return false }
        var start = IndexFormat.magic
        // What cannot be read may well be an index, and the reason should be heard.
        guard let outcome = try? Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK).read(into: &start),
            case .bytes(let count) = outcome
        else { return true }
        // A power cut can leave zeros in place of a copied file's first page.
        return IndexFormat.resemblesMagic(start[..<count]) || start[..<count].allSatisfy { $0 == 0 }
    }
}

package struct IndexStatus: Sendable {
    package var path: String
    /// Why the index cannot be used, and what to do.
    package var problem: Failure?
    /// What the index says about itself, if it could be opened.
    package var header: IndexHeader?
}

/// A piece of a named street, for drawing.
package struct Street: Equatable, Sendable {
    /// From the most to the least important. The raw values are stored in indexes.
    package enum Kind: UInt8, CaseIterable, Sendable {
        case motorway, primary, secondary, residential, service, path
    }

    package var name: String
    package var kind: Kind
    package var points: [Coordinate]
}

extension Street {
    init?(_ feature: Feature) {
        guard let name = feature[.name] else { return nil }
        var line: [GridPoint] = []
        feature.forEachSegment { start, end in line += line.isEmpty ? [start, end] : [end] }
        self.init(name: name, kind: Kind(rawValue: feature.kind) ?? .path, points: line.compactMap { $0.coordinate })
    }
}
