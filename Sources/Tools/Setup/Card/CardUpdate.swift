import Geo
import PinfixLinux
import PinfixSettings
import PinfixText

/// The initrd installs an update before anything can show words, so an update that it has passed over is told here.
enum CardUpdate {
    static func problems(in tree: Tree) -> [String] {
        ((try? Files.names(in: tree[CardPaths.drive])) ?? []).compactMap(problem(with:))
    }

    private static func problem(with name: String) -> String? {
        if name.hasPrefix("incomplete-") {
            return "An update was copied only in part, and was not installed. Delete \(name.cited), and copy it again."
        }
        let isArchive = name.hasPrefix("pinfix-update") && name.asciiLowercased.hasSuffix(".zip")
        guard isArchive, name != "pinfix-update-\(Release.version).zip" else { return nil }
        return "\(name.cited) is not installed. Move it to a PC, unpack it, and copy its folder onto the card."
    }
}
