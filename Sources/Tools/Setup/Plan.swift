import Glibc
import PinfixLinux
import PinfixText

/// The changes that setup would make. All of them are worked out, and shown to the user, before any is made.
package struct Plan {
    enum Action {
        /// Stops the plan if the file no longer holds these bytes, from which its new contents were worked out.
        case expect([UInt8])
        case write([UInt8])
        /// Writes a file that only root may read.
        case writeSecret([UInt8])
        case remove
        case makeFolder
        case giveToService
        case removeFolderIfEmpty
        case systemctl(Systemctl)
        /// Runs `systemctl` with these arguments, on the running system.
        case tellSystemd([String])
    }

    struct Step {
        let action: Action
        /// The path as the board sees it.
        let path: String

        init(_ action: Action, _ path: String) {
            self.action = action
            self.path = path
        }
    }

    let tree: Tree
    /// The lines that show the changes to the user.
    package internal(set) var summary: [String] = []
    /// Warnings, and steps that the user must take by hand.
    package var notes: [String] = []
    /// What to tell the user once the changes are made.
    package internal(set) var closingAdvice: [String] = []
    /// Checks and backups. They are all done, and on the disk, before the first of `steps` begins.
    var preparations: [Step] = []
    var steps: [Step] = []

    package var isEmpty: Bool { steps.isEmpty }

    /// Adds a change to the summary, with the lines that it takes out of the file and those that it puts in.
    mutating func describe(_ verb: String, _ path: String, from old: [UInt8] = [], to new: [UInt8] = []) {
        summary.append("\(verb) \(tree[path].printable)")
        summary += old.textLines.subtracting(new.textLines).map { "  - \($0.printable)" }
        summary += new.textLines.subtracting(old.textLines).map { "  + \($0.printable)" }
    }

    /// Plans to replace a file that other programs may edit too, while the user is being asked.
    mutating func edit(_ path: String, from old: [UInt8], to new: [UInt8]) {
        preparations.append(Step(.expect(old), path))
        steps.append(Step(.write(new), path))
    }

    mutating func remove(_ path: String, holding bytes: [UInt8] = []) {
        describe("Remove", path, from: bytes)
        steps.append(Step(.remove, path))
    }

    package func carryOut() throws(Failure) {
        for step in preparations + steps { try check(step) }
        // systemd and udev warn about files that not everyone can read.
        let previousMask = umask(0o022)
        defer { umask(previousMask) }
        do throws(Failure) {
            for step in preparations + steps { try take(step) }
        } catch {
            guard error.isPermission else { throw error }
            throw Failure(.permission, error.cause, remedy: "Use sudo.")
        }
    }

    /// Throws if the step must not or cannot be taken, so that no plan is left half done for that reason.
    private func check(_ step: Step) throws(Failure) {
        if case .systemctl = step.action { try Systemctl.checkIsInstalled() }
        // Removing a link does not follow it, so only the links above it matter then.
        let followedPath = if case .remove = step.action { Files.folder(of: step.path) } else { step.path }
        // An absolute link on a mounted card points to a file of the machine that setup runs on.
        guard tree.resolved(followedPath) != nil else {
            throw Failure(
                .badData,
                "\(tree[step.path].printable) leads out of \(tree.prefix.printable) through a link, so nothing was "
                    + "changed.",
                remedy: "Run pinfix setup on the board itself.")
        }
    }

    private func take(_ step: Step) throws(Failure) {
        let path = tree[step.path]
        switch step.action {
        case .expect(let bytes):
            guard try tree.read(step.path) != bytes else { return }
            throw Failure(.badData, "\(path.printable) has just been edited.", remedy: "Run pinfix setup again.")
        case .write(let bytes):
            try Files.replace(path, with: bytes)
            // FAT keeps a file's position and size in its folder entry. The rename made a new entry, so sync again.
            try File(reading: path).sync()
        case .writeSecret(let bytes):
            // A replacement would take the mode of an empty file that is in its place.
            if tree.has(step.path) { try Files.remove(path) }
            try Files.replace(path, with: bytes, mode: 0o600)
        case .remove:
            if tree.has(step.path) { try Files.remove(path) }
        case .makeFolder:
            try Files.makeFolder(path)
        case .giveToService:
            // Both calls fail on FAT, which has no owners. Doctor reports whether the service can write there.
            _ = lchown(path, tree.serviceUser ?? .max, tree.serviceGroup ?? .max)
            _ = chmod(path, 0o770)
        case .removeFolderIfEmpty:
            rmdir(path)
        case .systemctl(let command):
            try command.run(in: tree)
        case .tellSystemd(let words):
            try Systemctl.run(words) { false }
        }
        try? Files.syncFolder(Files.folder(of: path))
    }
}
