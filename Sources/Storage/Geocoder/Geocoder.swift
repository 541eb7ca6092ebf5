// The interface of this module uses Geo's types, such as `Coordinate` and `Address`, so one import gives a client both.
@_exported import Geo
import Glibc
import PinfixAddressIndex
import PinfixLinux
import PinfixMotion

/// Turns positions into addresses, with no network.
///
/// It keeps a few pages of its indexes in memory, so use one geocoder from one task at a time.
public final class Geocoder {
    /// Where `pinfix index build` puts indexes. It is not an error if this folder is missing.
    package static let defaultFolder: String = "/var/lib/pinfix/maps"

    /// In metres. An index is not used for a position further than this outside its bounds, because the built-in
    /// towns give a better answer there.
    private static let indexReach: Double = 5000
    /// A lookup checks for changed indexes if the last check is this old.
    private static let refreshInterval: Duration = .seconds(1)

    private let indexPaths: [String]
    private let cache: PageCache = PageCache()
    private let borders: Borders = Borders()
    /// The open indexes, the newest first.
    private var files: [IndexFile] = []
    /// A status for each index, including those that could not be opened.
    private var statuses: [IndexStatus] = []
    private var nextRefresh: Duration = .zero

    /// Creates a geocoder over index files, or folders of them. With none, it names a town and the country.
    ///
    /// Nothing is read before the first lookup. Indexes that are rebuilt, added or removed are noticed within a second.
    public init(indexPaths: [String]) { self.indexPaths = indexPaths }

    /// The best address for `point`. An `accuracy` that cannot tell two houses apart yields an
    /// ``Address/alternative``, and one too poor for any house yields the street.
    ///
    /// An index that is missing or damaged is left out, and ``Address/indexProblem`` says so.
    public func address(of point: Coordinate, accuracy: Metres? = nil) -> Address {
        address(of: point, accuracy: accuracy, travel: nil)
    }

    /// With a `travel`, the address names the road that is being travelled, and not a house beside it.
    package func address(of point: Coordinate, accuracy: Metres?, travel: Travel?) -> Address {
        refreshIfDue()
        defer { cache.endLookup() }
        let query = QueryPoint(GridPoint(point))
        func isNear(_ file: IndexFile) -> Bool {
            query.squaredDistance(to: file.header.bounds) <= Self.indexReach * Self.indexReach
        }
        var files = files
        if !files.allSatisfy(isNear) { files = files.filter(isNear) }
        let builtIn = BuiltInPlaces(point: point, borders: borders)
        var problem = statuses.first { $0.problem != nil }?.problem
        // If the lookup meets damage, its answer cannot be trusted. It is repeated without the damaged index.
        while true {
            var address = Address(match: .none)
            address.indexProblem = problem?.message
            let current = files.withoutSuperseded()
            let lookup = Lookup(files: current, builtIn: builtIn, query: query, accuracy: accuracy, travel: travel)
            lookup.describe(in: &address)
            guard let damaged = files.firstIndex(where: { $0.isDamaged }) else { return address }
            problem = files.remove(at: damaged).takeDamage()
        }
    }

    /// Picks up indexes that were rebuilt, added or removed.
    package func refresh() {
        let known = files
        files = []
        statuses = []
        for path in indexPaths {
            do throws(Failure) {
                for candidate in try Self.candidates(at: path) { open(candidate, reusing: known) }
            } catch {
                if error.isMissing, path == Self.defaultFolder { continue }
                statuses.append(IndexStatus(path: path, problem: error))
            }
        }
        if files.count > 1 { files.sort { $0.isNewer(than: $1) } }
        cache.refresh()
        nextRefresh = Clocks.monotonic + Self.refreshInterval
    }

    /// Returns the status of each index. With `verifying`, every page is checked, and not only the header.
    package func indexes(verifying: Bool = false) -> [IndexStatus] {
        refresh()
        guard verifying else { return statuses }
        return statuses.map { status in
            guard let file = files.first(where: { $0.path == status.path }) else { return status }
            return IndexStatus(path: file.path, problem: file.verify(), header: file.header)
        }
    }

    /// Returns a newer index that covers everything that the index at `path` covers, if there is one.
    package func successor(of path: String) -> IndexStatus? {
        refreshIfDue()
        defer { cache.endLookup() }
        guard let rank = files.firstIndex(where: { $0.path == path }) else { return nil }
        guard let newer = files[..<rank].first(where: { $0.supersedes(files[rank]) }) else { return nil }
        return IndexStatus(path: newer.path, header: newer.header)
    }

    /// Returns the OpenStreetMap files in the index folders that have no index, or have changed since it was built.
    package func unbuiltExtracts() -> [UnbuiltExtract] {
        let extracts = indexPaths.flatMap(UnbuiltExtract.all(in:))
        if !extracts.isEmpty { refresh() }
        return extracts.filter { extract in !files.contains(where: extract.isSource(of:)) }
    }

    /// Returns up to `limit` pieces of named streets that touch the box, the more important roads first.
    ///
    /// A box whose west edge lies east of its east edge crosses the 180th meridian. Damaged parts are left out.
    package func streets(southWest: Coordinate, northEast: Coordinate, limit: Int) -> [Street] {
        refreshIfDue()
        defer { cache.endLookup() }
        let streets = Street.all(in: Box(southWest: southWest, northEast: northEast), of: files, limit: limit)
        forgetDamage()
        return streets
    }

    /// Returns up to `limit` of the indexes' cities, towns, villages and hamlets in the box, the larger ones first.
    package func settlements(southWest: Coordinate, northEast: Coordinate, limit: Int) -> [Settlement] {
        refreshIfDue()
        defer { cache.endLookup() }
        let found = Settlement.all(in: Box(southWest: southWest, northEast: northEast), of: files, limit: limit)
        forgetDamage()
        return found
    }

    /// Whether `code` is a country's ISO 3166-1 code in lower case.
    package static func isCountry(_ code: String) -> Bool { Towns.countryName(code) != nil }

    private func refreshIfDue() { if Clocks.monotonic >= nextRefresh { refresh() } }

    /// Keeps damage that was met while drawing a map from spoiling the next lookup, which may not need that page.
    private func forgetDamage() { for file in files { _ = file.takeDamage() } }

    /// Adds the index at `path`. It is not opened again if it is among the `known` ones and has not changed.
    private func open(_ path: String, reusing known: [IndexFile]) {
        let unchanged = known.first { $0.path == path && $0.isCurrent }
        do throws(Failure) {
            let file = if let unchanged { unchanged } else { try IndexFile(path: path, cache: cache) }
            files.append(file)
            statuses.append(IndexStatus(path: path, header: file.header))
        } catch {
            statuses.append(IndexStatus(path: path, problem: error))
        }
    }

    /// If `path` is a folder, returns the files in it that may be indexes. Otherwise it returns `path` itself.
    private static func candidates(at path: String) throws(Failure) -> [String] {
        guard try Files.status(path).kind == .directory else { return [path] }
        let folder = path.utf8.last == UInt8(ascii: "/") ? path : path + "/"
        let visible = try Files.names(in: path).filter { $0.utf8.first != UInt8(ascii: ".") }
        return visible.map { folder + $0 }.filter(mayBeIndex)
    }

    /// Tells indexes from the other files that a folder may hold, such as the extract that an index was built from.
    private static func mayBeIndex(_ path: String) -> Bool {
        if [IndexFormat.fileExtension, ".idx", ".index"].contains(where: path.hasSuffix) { return true }
        guard (try? Files.status(path))?.kind == .regular else { return false }
        // Treat an unreadable file as an index, so that the user sees the error from opening it.
        guard let start = try? File(reading: path, flags: O_NONBLOCK).bytes(in: IndexFormat.magic.indices) else {
            return true
        }
        // A power cut during a copy can leave an index empty, or with zeros in place of its first page.
        return IndexFormat.resemblesMagic(start) || start.allSatisfy { $0 == 0 }
    }
}

/// The outcome of opening one index.
package struct IndexStatus: Sendable {
    package var path: String
    /// Why the index cannot be used, and what to do about it.
    package var problem: Failure?
    /// The index's header, if the index could be opened.
    package var header: IndexHeader?
}
