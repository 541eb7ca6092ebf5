import Geocoder
import PinfixSettings

/// OpenStreetMap files that were put among the indexes, where lookups pass them over.
enum UnbuiltMaps {
    private static let endings: [String] = [".pbf", ".osm", ".osm.gz", ".osm.bz2"]

    /// One for each map that no index was built from.
    static func findings(in indexPaths: [String]) -> [Finding] {
        let sources = Geocoder(indexPaths: indexPaths).indexes().compactMap { $0.header?.source }
        return indexPaths.flatMap { folder in
            let names = ((try? Files.names(in: folder)) ?? []).sorted()
            return names.filter { isMap($0) && !sources.contains($0) }.map { finding(for: $0, in: folder) }
        }
    }

    private static func isMap(_ name: String) -> Bool {
        !name.hasPrefix(".") && endings.contains(where: name.asciiLowercased.hasSuffix)
    }

    private static func finding(for name: String, in folder: String) -> Finding {
        let path = folder + (folder.hasSuffix("/") ? "" : "/") + name
        return Finding(
            .index, .warning, "\(path) is a map and not an index, so addresses do not use it.",
            remedy: "Build an index from it. The map can then be deleted.",
            run: ["sudo pinfix index build \(path.shellWord) -o \(folder.shellWord)"])
    }
}
