import Glibc
import PinfixLinux

/// The indexes that a list of files and folders holds.
struct IndexShelf {
    struct Entry {
        var path: String
        var status: FileStatus?
        /// Nil for a file in a folder that is no index and does not claim to be one.
        var index: Result<IndexFile, Failure>?
    }

    private let paths: [String]
    let cache: PageCache = PageCache()
    private var entries: [Entry] = []
    private(set) var files: [IndexFile] = []
    /// What is wrong with the first index that cannot be opened.
    private(set) var problem: Failure?

    init(paths: [String]) { self.paths = paths }

    var indexes: [(path: String, index: Result<IndexFile, Failure>)] {
        entries.compactMap { entry in entry.index.map { (entry.path, $0) } }
    }

    /// Opens what is new or has changed, and keeps the rest.
    mutating func refresh() {
        entries = paths.flatMap(entries(at:))
        files = []
        problem = nil
        for (_, index) in indexes {
            switch index {
            case .success(let file): files.append(file)
            case .failure(let failure): problem = problem ?? failure
            }
        }
        cache.refresh()
    }

    private func entries(at path: String) -> [Entry] {
        do throws(Errno) {
            let status = try Files.status(path)
            guard status.kind == .directory else { return [entry(path, status: status, isNamed: true)] }
            return try Files.names(in: path).filter { $0.utf8.first != UInt8(ascii: ".") }.map { name in
                let inner = path.utf8.last == UInt8(ascii: "/") ? path + name : path + "/" + name
                return entry(inner, status: try? Files.status(inner), isNamed: false)
            }
        } catch {
            if error.isMissing, path == Geocoder.defaultFolder { return [] }
            return [Entry(path: path, index: .failure(error.reading(path)))]
        }
    }

    private func entry(_ path: String, status: FileStatus?, isNamed: Bool) -> Entry {
        if let known = entries.first(where: { $0.path == path }), known.status == status,
            case .success(let file) = known.index, file.takeDamage() == nil
        {
            return known
        }
        guard isNamed || Self.claimsToBeIndex(path, status: status) else { return Entry(path: path, status: status) }
        do throws(Failure) {
            return Entry(path: path, status: status, index: .success(try IndexFile(path: path, cache: cache)))
        } catch {
            return Entry(path: path, status: status, index: .failure(error))
        }
    }

    /// A folder may hold other things too, such as the map that an index was built from.
    private static func claimsToBeIndex(_ path: String, status: FileStatus?) -> Bool {
        if [IndexFormat.fileExtension, ".idx", ".index"].contains(where: path.hasSuffix) { return true }
        guard status?.kind == .regular else { return false }
        var start = IndexFormat.magic
        // What cannot be read may well be an index, and the reason should be heard.
        guard let outcome = try? Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK).read(into: &start),
            case .bytes(let count) = outcome
        else { return true }
        // A power cut can leave zeros in place of a copied file's first page.
        return IndexFormat.resemblesMagic(start[..<count]) || start[..<count].allSatisfy { $0 == 0 }
    }
}
