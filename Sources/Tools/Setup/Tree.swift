import Glibc
import PinfixBoards
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixText

/// The file system that is being set up: this machine's, or a card that is mounted in it.
/// Paths are given as the board will see them.
package struct Tree: Sendable {
    /// The rights that `serviceHas` asks about, as bits of a file's mode.
    static let readRight: mode_t = 0o4
    static let writeRight: mode_t = 0o2
    static let executeRight: mode_t = 0o1

    private static let largestFile: Int = 1 << 20

    /// The absolute path of the tree's root, with no slash at the end. It is empty for this machine's own root.
    package let prefix: String

    package init(root: String) throws(Failure) {
        guard let path = Files.resolved(root), (try? Files.status(path))?.kind == .directory else {
            throw Failure(
                .missingInput, "There is no folder \(root.cited).", remedy: "Give --root the place of the mounted card."
            )
        }
        prefix = path == "/" ? "" : path
    }

    /// Whether this is the root of the system that systemd is running now.
    var isRunningSystem: Bool { prefix.isEmpty && has("/run/systemd/system") }

    /// Where `path` is on this machine.
    package subscript(path: String) -> String { prefix + path }

    /// Loads the settings from the files in this tree, so that a card is set up by its own settings.
    package func settings(flags: [Arguments.Given]) throws(Failure) -> (settings: Settings, problem: Failure?) {
        try Settings.load(flags, root: prefix)
    }

    /// A card can move from one board to another, so an earlier run of setup may have been for any of these boards.
    func knownBoards(with namedBoard: Board?) -> [Board] {
        var boards = BoardCatalogue(root: self["/"]).paths.compactMap { try? Board(path: $0) }
        if let namedBoard { boards.append(namedBoard) }
        return boards
    }

    /// Whether anything is at `path`. A link that leads nowhere counts.
    package func has(_ path: String) -> Bool {
        var raw = stat()
        return lstat(self[path], &raw) == 0
    }

    /// Returns nil if the file is missing. Anything but a regular file is an error, as reading a pipe could hang.
    func read(_ path: String) throws(Failure) -> [UInt8]? {
        do throws(Failure) {
            guard try Files.status(self[path]).kind == .regular else { throw Errno(EINVAL).reading(self[path]) }
            return try Files.read(self[path], limit: Self.largestFile)
        } catch {
            guard error.isMissing else { throw error }
            return nil
        }
    }

    /// Returns no lines for a file that cannot be read.
    func lines(of path: String) -> [String] { ((try? read(path)) ?? []).textLines }

    /// The lines of the other `.conf` files in the folder of `path`.
    func linesBeside(_ path: String) -> [String] {
        let folder = Files.folder(of: path)
        let names = (try? Files.names(in: self[folder])) ?? []
        let others = names.filter { $0.hasSuffix(".conf") && $0 != Files.name(of: path) }
        return others.flatMap { lines(of: "\(folder)/\($0)") }
    }

    /// Follows the links in the part of `path` that exists. Returns nil if they lead out of the tree.
    package func resolved(_ path: String) -> String? {
        if let real = Files.resolved(self[path]) {
            guard real.isPath(within: prefix) else { return nil }
            return real == prefix ? "/" : String(real.unicodeScalars.dropFirst(prefix.unicodeScalars.count))
        }
        let parent = Files.folder(of: path)
        guard parent != path, let folder = resolved(parent) else { return nil }
        switch Files.name(of: path) {
        case ".": return folder
        case "..": return Files.folder(of: folder)
        case let name: return folder == "/" ? "/" + name : folder + "/" + name
        }
    }

    var serviceUser: uid_t? { Account.user(named: Sandbox.user, root: prefix)?.number }
    var serviceGroup: gid_t? { Account.group(named: Sandbox.group, root: prefix)?.number }

    /// Whether a file's owner, group and mode give the service's user all of these `rights`.
    func serviceHas(_ rights: mode_t, to status: FileStatus) -> Bool {
        // A mode holds three bits of rights each for the owner, the group and everyone else.
        var granted = status.permissions
        if status.owner == serviceUser {
            granted >>= 6
        } else if status.group == serviceGroup {
            granted >>= 3
        }
        return granted & rights == rights
    }
}
