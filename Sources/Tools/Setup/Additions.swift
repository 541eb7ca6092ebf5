import PinfixLinux
import PinfixText

/// The files, links and folders that setup has added to the system. Their list is kept, so that it removes no others.
struct Additions {
    private struct Entry: Equatable {
        /// `folder`, `mask`, `link`, or a file's checksum.
        var kind: String
        var path: String
    }

    private static let listPath: String = "/etc/pinfix/setup.list"

    private let tree: Tree
    private let listed: [Entry]
    private var entries: [Entry]

    init(in tree: Tree) throws(Failure) {
        self.tree = tree
        listed = (try tree.read(Self.listPath) ?? []).split(separator: 0x0A).compactMap { line in
            let fields = line.split(separator: 0x20, maxSplits: 1).map { String(decoding: $0, as: UTF8.self) }
            return fields.count == 2 && fields[1].hasPrefix("/") ? Entry(kind: fields[0], path: fields[1]) : nil
        }
        entries = listed
    }

    /// Makes `path` hold `bytes`. Nil removes a file that setup wrote.
    mutating func put(_ bytes: [UInt8]?, at path: String, in plan: inout Plan) throws(Failure) {
        let current = try tree.read(path)
        guard current != bytes else { return }
        if let current, !wrote(current, at: path) {
            let problem = "\(tree[path].printable) holds lines that pinfix setup did not write"
            guard bytes == nil else {
                throw Failure(.badData, "\(problem).", remedy: "Give it another name, then run pinfix setup again.")
            }
            return plan.notes.append("\(problem), so it stays. Remove it if you do not need them.")
        }
        plan.describe(
            bytes == nil ? "Remove" : current == nil ? "Add" : "Change", path, from: current ?? [], to: bytes ?? [])
        guard let bytes else { return plan.steps.append((.remove, path)) }
        plan.steps += folders(upTo: Files.folder(of: path)) + [(.write(bytes), path)]
        // The old checksum stays, in case the power fails before the file is replaced.
        note(Self.checksum(bytes), path)
    }

    func wrote(_ bytes: [UInt8], at path: String) -> Bool {
        listed.contains(Entry(kind: Self.checksum(bytes), path: path))
    }

    /// Returns false if the unit was enabled already.
    mutating func enable(_ unit: Unit, in plan: inout Plan) throws(Failure) -> Bool {
        let path = try unit.installedPath(in: tree)
        guard !tree.has(unit.linkPath) else { return false }
        plan.describe("Enable", unit.linkPath)
        plan.steps += folders(upTo: Files.folder(of: unit.linkPath)) + [(.link(to: path), unit.linkPath)]
        note("link", unit.linkPath)
        return true
    }

    /// A getty that the kernel's console starts goes with that console. One that was enabled by hand does not.
    mutating func maskGetty(on port: String, in plan: inout Plan) {
        let units = "/etc/systemd/system"
        let path = "\(units)/serial-getty@\(port).service"
        let isEnabled = ["getty", "multi-user"].contains {
            tree.has("\(units)/\($0).target.wants/\(Files.name(of: path))")
        }
        guard isEnabled, !tree.isMasked(path) else { return }
        guard !tree.has(path) else {
            return plan.notes.append("Stop the login on \(port): sudo systemctl disable \(Files.name(of: path))")
        }
        plan.describe("Mask the serial login", path)
        plan.steps.append((.link(to: "/dev/null"), path))
        note("mask", path)
    }

    mutating func makeMountPoint(_ folder: String, in plan: inout Plan) {
        plan.describe("Add the mount point", folder)
        plan.steps += folders(upTo: folder)
    }

    mutating func makeServiceFolder(_ folder: String, in plan: inout Plan) {
        plan.describe("Add the service's folder", folder)
        plan.steps += folders(upTo: folder) + [(.giveToService, folder)]
    }

    /// The list reaches the disk before anything that is on it.
    mutating func save(in plan: inout Plan) {
        guard entries != listed else { return }
        plan.preparations += folders(upTo: Files.folder(of: Self.listPath))
        plan.preparations.append((.write(entries.flatMap { Array("\($0.kind) \($0.path)\n".utf8) }), Self.listPath))
    }

    mutating func undo(in plan: inout Plan) throws(Failure) {
        guard tree.has(Self.listPath) else { return }
        let files = [
            Sandbox.dropInPath, Sandbox.rulePath, Sandbox.mountRulePath, ChronyFiles.clockPath, ChronyFiles.dropInPath,
            USBCopyFiles.rulePath, USBCopyFiles.dropInPath,
        ]
        for path in files { try put(nil, at: path, in: &plan) }
        for entry in listed where entry.kind == "link" && Files.target(ofLink: tree[entry.path]) != nil {
            plan.describe("Disable", entry.path)
            plan.steps.append((.remove, entry.path))
        }
        for entry in listed where entry.kind == "mask" && tree.isMasked(entry.path) {
            plan.describe("Unmask", entry.path)
            plan.steps.append((.remove, entry.path))
        }
        plan.describe("Remove", Self.listPath)
        plan.steps.append((.remove, Self.listPath))
        let folders = listed.filter { $0.kind == "folder" }.map { $0.path }
        plan.steps += folders.sorted(by: >).map { (.removeFolderIfEmpty, $0) }
    }

    private mutating func folders(upTo folder: String) -> [Plan.Step] {
        let missing = tree.missingFolders(upTo: folder)
        for path in missing { note("folder", path) }
        return missing.map { (.makeFolder, $0) }
    }

    private mutating func note(_ kind: String, _ path: String) {
        let entry = Entry(kind: kind, path: path)
        if !entries.contains(entry) { entries.append(entry) }
    }

    /// FNV-1a.
    private static func checksum(_ bytes: [UInt8]) -> String {
        String(bytes.reduce(0xCBF2_9CE4_8422_2325 as UInt64) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 }, radix: 16)
    }
}
