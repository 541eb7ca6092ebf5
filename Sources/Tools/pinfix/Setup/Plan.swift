import Glibc
import PinfixLinux
import PinfixText

/// What setup would do, worked out in full before anything is touched.
struct Plan {
    enum Step {
        /// Stops the plan if a file is no longer what it was planned from.
        case expect(String, [UInt8])
        case write(String, [UInt8])
        case mask(String)
        case remove(String)
        case makeFolder(String)
        case giveToService(String)
        case removeFolderIfEmpty(String)
    }

    let tree: Tree
    /// The changes, for people.
    private(set) var summary: [String] = []
    /// What is left to do by hand.
    var notes: [String] = []
    /// Checks and backups, all on the disk before the first of `steps`.
    var preparations: [Step] = []
    var steps: [Step] = []

    init(_ tree: Tree) { self.tree = tree }

    var isEmpty: Bool { steps.isEmpty }

    mutating func describe(_ verb: String, _ path: String, from old: [UInt8] = [], to new: [UInt8] = []) {
        summary.append("\(verb) \(tree[path].printable)")
        let before = old.savedLines.map { $0.text }
        let after = new.savedLines.map { $0.text }
        summary += before.lacking(after).map { "  - \($0.printable)" }
        summary += after.lacking(before).map { "  + \($0.printable)" }
    }

    func carryOut() throws(Failure) {
        for step in preparations + steps {
            // A card's absolute links point into this machine.
            guard tree.resolved(step.followedPath) != nil else {
                throw Failure(
                    .badData,
                    "\(tree[step.path].printable) leads out of \(tree.prefix.printable) through a link, so nothing "
                        + "was changed. Run pinfix setup on the board itself.")
            }
        }
        for step in preparations + steps {
            if case .expect(let path, let bytes) = step, try tree.read(path) != bytes {
                throw Failure(.badData, "\(tree[path].printable) has just been edited. Run pinfix setup again.")
            }
            do throws(Errno) {
                try take(step)
            } catch {
                guard error.isPermission else { throw error.writing(tree[step.path]) }
                throw Failure(.permission, "Cannot write \(tree[step.path].printable): \(error.reason). Use sudo.")
            }
        }
    }

    private func take(_ step: Step) throws(Errno) {
        let path = tree[step.path]
        // systemd and udev warn about files that not everyone can read.
        let previousMask = umask(0o022)
        defer { umask(previousMask) }
        switch step {
        case .expect: return
        case .write(_, let bytes):
            try Files.replace(path, with: bytes)
            // FAT notes a file's place and size in its folder entry, which the rename has just moved.
            try Descriptor(path: path).sync()
        case .mask: try systemCall { symlink("/dev/null", path) }
        case .remove: if tree.has(step.path) { try Files.remove(path) }
        case .makeFolder: try Files.makeFolder(path)
        case .giveToService:
            // FAT has no owners. Doctor tells whether the service can write there.
            _ = lchown(path, tree.serviceUser ?? .max, tree.serviceGroup ?? .max)
            _ = chmod(path, 0o770)
        case .removeFolderIfEmpty: rmdir(path)
        }
        try? Files.syncFolder(Files.folder(of: path))
    }
}

extension Plan.Step {
    fileprivate var path: String {
        switch self {
        case .expect(let path, _), .write(let path, _), .mask(let path), .remove(let path), .makeFolder(let path),
            .giveToService(let path), .removeFolderIfEmpty(let path):
            path
        }
    }

    /// Removing a link does not follow it.
    fileprivate var followedPath: String {
        if case .remove = self { return Files.folder(of: path) }
        return path
    }
}

extension Array where Element: Hashable {
    /// The elements that are left once each of `others` has cancelled one.
    func lacking(_ others: [Element]) -> [Element] {
        var counts = Dictionary(others.map { ($0, 1) }, uniquingKeysWith: +)
        return filter { element in
            counts[element, default: 0] -= 1
            return counts[element, default: 0] < 0
        }
    }
}
