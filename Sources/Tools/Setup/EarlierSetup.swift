import PinfixLinux

/// The list in which earlier releases noted what their setup had added. Only `--undo` reads it, and then removes it.
///
/// Each line is a kind and a path. The kind is `link`, `mask` or `folder`, or else the checksum of a file. Checksums
/// are not needed, because those files have the same names and forms as today's.
struct EarlierSetup {
    private struct Entry {
        let kind: Substring
        let path: String
    }

    private static let listPath: String = "/etc/pinfix/setup.list"

    private let entries: [Entry]

    init(in tree: Tree) throws(Failure) {
        let lines = try tree.read(Self.listPath)?.textLines ?? []
        entries = lines.compactMap { line in
            let fields = line.split(separator: " ", maxSplits: 1)
            guard fields.count == 2, fields[1].hasPrefix("/") else { return nil }
            return Entry(kind: fields[0], path: String(fields[1]))
        }
    }

    /// The calls that take back the list's changes to units.
    var unitCalls: [Systemctl] {
        entries.compactMap { entry in
            let unit = Unit(name: Files.name(of: entry.path))
            switch entry.kind {
            case "link": return Systemctl(.disable, unit)
            case "mask": return Systemctl(.unmask, unit)
            default: return nil
            }
        }
    }

    func hasMade(_ path: String) -> Bool { entries.contains { $0.path == path } }

    /// Plans to remove the list, and each listed folder that is empty by then.
    func removeListAndFolders(in plan: inout Plan) {
        guard plan.tree.has(Self.listPath) else { return }
        plan.remove(Self.listPath)
        let folders = entries.filter { $0.kind == "folder" }.map { $0.path }
        // In reverse order, each folder comes before the folder that holds it.
        plan.steps += folders.sorted(by: >).map { Plan.Step(.removeFolderIfEmpty, $0) }
    }
}
