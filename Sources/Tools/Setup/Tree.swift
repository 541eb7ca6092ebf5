import Glibc
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixText

/// The file system that is being set up: this machine's, or a card that is mounted in it.
/// Paths are given as the board will see them.
package struct Tree: Sendable {
    /// Absolute, with no slash at the end, so empty for this machine.
    package let prefix: String

    package init(root: String) throws(Failure) {
        guard let path = Files.resolved(root), (try? Files.status(path))?.kind == .directory else {
            throw Failure(
                .missingInput, "There is no folder \(root.cited).", remedy: "Give --root the place of the mounted card."
            )
        }
        prefix = path == "/" ? "" : path
    }

    /// Where `path` is on this machine.
    package subscript(path: String) -> String { prefix + path }

    /// A card's settings are its own, not this machine's.
    package func settings(flags: [Arguments.Given]) throws(Failure) -> (settings: Settings, problem: Failure?) {
        try Settings.load(flags, root: prefix)
    }

    /// Whether the name is taken, even by a link that leads nowhere.
    package func has(_ path: String) -> Bool {
        var raw = stat()
        return lstat(self[path], &raw) == 0
    }

    func isMasked(_ path: String) -> Bool { Files.resolved(self[path]) == "/dev/null" }

    /// Nil if the file is missing.
    func read(_ path: String) throws(Failure) -> [UInt8]? {
        do throws(Failure) {
            guard try Files.status(self[path]).kind == .regular else { throw Errno(EINVAL).reading(self[path]) }
            return try Files.read(self[path], limit: 1 << 20)
        } catch {
            guard error.isMissing else { throw error }
            return nil
        }
    }

    /// Empty for a file that cannot be read.
    package func lines(of path: String) -> [String] { ((try? read(path)) ?? []).textLines }

    /// The lines of the other `.conf` files in the folder of `path`.
    package func linesBeside(_ path: String) -> [String] {
        let folder = Files.folder(of: path)
        return ((try? Files.names(in: self[folder])) ?? []).map { "\(folder)/\($0)" }
            .filter { $0 != path && $0.hasSuffix(".conf") }.flatMap(lines)
    }

    /// `path` with its links followed as far as it exists, or nil if they lead out of the tree.
    package func resolved(_ path: String) -> String? {
        guard let real = Files.resolved(self[path]) else {
            let parent = Files.folder(of: path)
            guard parent != path, let above = resolved(parent) else { return nil }
            let name = Files.name(of: path)
            if name == "." || name == ".." { return name == "." ? above : Files.folder(of: above) }
            return (above == "/" ? "/" : above + "/") + name
        }
        guard real.isPath(within: prefix) else { return nil }
        return real == prefix ? "/" : String(decoding: real.utf8.dropFirst(prefix.utf8.count), as: UTF8.self)
    }

    /// `folder` and those above it that do not exist, outermost first.
    func missingFolders(upTo folder: String) -> [String] {
        folder == "/" || has(folder) ? [] : missingFolders(upTo: Files.folder(of: folder)) + [folder]
    }

    var serviceUser: uid_t? { Account.user(named: Sandbox.user, root: prefix)?.number }
    var serviceGroup: gid_t? { Account.group(named: Sandbox.group, root: prefix)?.number }

    /// Whether a file's mode gives the service these `rights`: 4 to read, 2 to write, 1 to enter.
    package func serviceHas(_ rights: mode_t, to status: FileStatus) -> Bool {
        (status.permissions >> (status.owner == serviceUser ? 6 : status.group == serviceGroup ? 3 : 0)) & rights
            == rights
    }
}
