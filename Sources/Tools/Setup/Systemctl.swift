import Glibc
import PinfixLinux

/// One call of `systemctl` that changes whether a unit starts at boot.
struct Systemctl: Hashable {
    enum Verb: String { case enable, disable, mask, unmask }

    let verb: Verb
    let unit: Unit

    init(_ verb: Verb, _ unit: Unit) {
        self.verb = verb
        self.unit = unit
    }

    var text: String { "systemctl \(verb.rawValue) \(unit.name)" }

    static func checkIsInstalled() throws(Failure) {
        let folders = (Environment["PATH"] ?? "/bin:/usr/bin").split(separator: ":")
        guard folders.contains(where: { access($0 + "/systemctl", X_OK) == 0 }) else {
            throw Failure(
                .unavailable, "These changes need systemctl, which is not on the PATH, so nothing was changed.",
                remedy: "Install systemd, or run pinfix setup on the board itself.")
        }
    }

    /// Whether the tree is already as this call would leave it.
    func isDone(in tree: Tree) -> Bool {
        switch verb {
        case .enable: unit.isWanted(in: tree)
        case .disable: !unit.isWanted(in: tree)
        case .mask: unit.isMasked(in: tree)
        case .unmask: !unit.isMasked(in: tree)
        }
    }

    func run(in tree: Tree) throws(Failure) {
        // systemctl has no exit status of its own for a lack of rights.
        let folder = tree[Unit.folder]
        guard access(folder, W_OK) == 0 else { throw Errno.last.writing(folder) }
        // With --root, even on the board itself, systemctl only edits links. So it works in a chroot too.
        // It may fail to disable a unit whose file is gone, although it has removed the unit's links.
        try Self.run(["--root=" + tree["/"], "--quiet", verb.rawValue, "--", unit.name], named: text) {
            isDone(in: tree)
        }
        // systemctl does not sync the links that it changes, and the user may pull the plug next.
        for changed in [Unit.folder] + Unit.wantsFolders { try? Files.syncFolder(tree[changed]) }
    }

    /// Runs systemctl. It is no failure if that fails but `isDone`. `name` is what a message calls the command.
    static func run(_ words: [String], named name: String? = nil, unless isDone: () -> Bool) throws(Failure) {
        let command = ["systemctl"] + words
        let ending: Child.Ending
        do throws(Errno) { ending = try Child(command, environment: Environment.all, input: []).wait() } catch {
            throw Failure(.unavailable, "Cannot run systemctl: \(error.reason).", remedy: "Install systemd.")
        }
        guard ending == .exited(status: 0) || isDone() else {
            throw Failure(
                .inputOutput,
                "'\(name ?? command.joined(separator: " "))' failed, so only some of the changes were made.",
                remedy: "Mend what its message above names, then run the same pinfix command again.")
        }
    }
}
