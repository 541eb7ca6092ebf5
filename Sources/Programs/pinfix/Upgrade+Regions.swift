import Glibc
import PinfixLinux
import PinfixSettings
import PinfixSetup
import PinfixText
import PinfixTextFile

/// Closes the settings files in which earlier releases left regions for every user to read.
enum OpenRegions {
    /// Returns false if a file stays open. It has then told the user why.
    static func close(in tree: Tree) -> Bool {
        let group = (Account.group(named: "dialout", root: tree.prefix) ?? Account.dialout)?.number
        let stillOpen = candidates(in: tree).filter { !close($0, toAllBut: group) }
        return stillOpen.isEmpty
    }

    /// The settings files, with the copies and drafts that pinfix or an editor has left beside the main one.
    private static func candidates(in tree: Tree) -> [String] {
        var paths = SettingsFiles.bootFiles(root: tree.prefix)
        for path in [Settings.defaultPath, tree.resolved(Settings.defaultPath)].compactMap({ $0 }) {
            let folder = Files.folder(of: path)
            let names = ((try? Files.names(in: tree[folder])) ?? []).filter { isCopy($0, of: Files.name(of: path)) }
            paths += names.compactMap { tree.resolved(folder + "/" + $0) }.map { tree[$0] }
        }
        return Set(paths).sorted().filter { (try? Files.status($0))?.kind == .regular }
    }

    /// The file itself counts, and so do `NAME~`, `NAME.before-utf8`, `.NAME.123.part` and `#NAME#`.
    private static func isCopy(_ name: String, of original: String) -> Bool {
        ["", ".", "#"].contains { name.hasPrefix($0 + original) }
    }

    private static func close(_ path: String, toAllBut group: gid_t?) -> Bool {
        do throws(Failure) {
            guard holdsPosition(try Files.read(path, limit: KeyValueFile.sizeLimit)),
                try PrivateFile.close(try File(reading: path), toAllBut: group)
            else { return true }
            Console.warn("\(path.printable) holds regions, so now only its owner and the group dialout can read it.")
            return true
        } catch {
            Console.warn(error.message)
            return false
        }
    }

    /// A copy may be in UTF-16 with no byte order mark. Without its NUL bytes, its keys read as they do in UTF-8.
    private static func holdsPosition(_ bytes: [UInt8]) -> Bool {
        SettingsFile.holdsPosition(bytes) || SettingsFile.holdsPosition(bytes.filter { $0 != 0 })
    }
}
