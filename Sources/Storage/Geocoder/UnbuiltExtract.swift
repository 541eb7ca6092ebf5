import PinfixAddressIndex
import PinfixLinux
import PinfixText

/// An OpenStreetMap file that was put in an index folder. Lookups ignore it until an index is built from it.
package struct UnbuiltExtract: Equatable, Sendable {
    private let folder: String
    private let name: String
    private let modified: Duration?

    package var problem: String { "\(path.printable) is an extract and not an index, so addresses do not use it." }
    package var remedy: String { "Build an index from it. The extract can then be deleted." }
    package var command: String { "sudo pinfix index build \(path.shellWord) -o \(folder.shellWord)" }

    private var path: String { folder + (folder.hasSuffix("/") ? "" : "/") + name }

    static func all(in folder: String) -> [UnbuiltExtract] {
        let names = (try? Files.names(in: folder)) ?? []
        return names.filter(isExtract).map { name in
            let status = try? Files.status(folder + "/" + name)
            return UnbuiltExtract(folder: folder, name: name, modified: status?.modified)
        }
    }

    /// Whether `index` was built from this extract. One that is newer than the index is an update, and does not count.
    func isSource(of index: IndexFile) -> Bool {
        index.header.source == name && index.status.modified >= (modified ?? .zero)
    }

    package static func isExtract(_ name: String) -> Bool {
        !name.hasPrefix(".") && [".pbf", ".osm", ".osm.gz", ".osm.bz2"].contains(where: name.asciiLowercased.hasSuffix)
    }
}
