import PinfixLinux
import PinfixLocation
import PinfixText
import PinfixTextFile

/// What is known of the disk that a file lies on, or will: the two ways in which a write succeeds and is lost.
package struct FileLocation {
    package enum Volatility: Equatable, Sendable { case memory, overlay }

    private static let memoryTypes: [String] = ["tmpfs", "ramfs", "rootfs"]

    /// Absolute, with links followed as far as they lead.
    package let path: String
    private let given: String
    /// The file, or the nearest folder above it that exists, with links followed.
    private let nearest: String

    package init(_ given: String) {
        self.given = given
        var existing = JournalFiles(given).livePath
        var rest = ""
        while !Files.exists(existing), Files.folder(of: existing) != existing {
            // A link into a disk that is not mounted leads nowhere, and still tells where the file would go.
            let target = JournalFiles(existing).livePath
            if target != existing, Files.target(ofLink: target) == nil {
                existing = target
            } else {
                rest = "/" + Files.name(of: existing) + rest
                existing = Files.folder(of: existing)
            }
            if rest.utf8.count > 4096 { break }
        }
        nearest = Files.resolved(existing) ?? existing
        path = (nearest == "/" && !rest.isEmpty ? "" : nearest) + rest
    }

    /// It changes when something is mounted above the file, or unmounted.
    var device: UInt? { try? Files.status(nearest).device }

    /// A mount point above the file that /etc/fstab or a mount unit names, while nothing is mounted there.
    var missingMount: String? {
        Mount.named().lazy.compactMap { mount -> String? in
            // Another mount point is not even looked at, since a server that has gone would never answer.
            guard path.isPath(within: mount.folder) || given.isPath(within: mount.folder) else { return nil }
            let folder = FileLocation(mount.folder).path
            guard folder != "/", path.isPath(within: folder) else { return nil }
            if mount.options.contains("bind") || mount.options.contains("rbind") {
                return Mount.all(in: "/proc/self/mounts").contains { $0.folder == folder } ? nil : folder
            }
            // The kernel's list would not do: a sandbox mounts the card's own folder there.
            let device = try? Files.status(folder).device
            return device == nil || device == (try? Files.status(Files.folder(of: folder)).device) ? folder : nil
        }.first
    }

    package var mountFailure: Failure? {
        missingMount.map {
            Failure(
                .inputOutput,
                "Cannot write \(path.printable): nothing is mounted on \($0.printable).",
                remedy: "Plug its disk in, and mount it."
            )
        }
    }

    /// Why the file will be gone at power-off, if it will.
    package var volatility: Volatility? {
        guard missingMount == nil else { return nil }
        return Self.volatility(
            of: nearest, among: Mount.all(in: "/proc/self/mounts"), kernelFlags: Files.attribute("/proc/cmdline") ?? "")
    }

    static func volatility(of path: String, among mounts: [Mount], kernelFlags: String) -> Volatility? {
        // A later mount hides whatever was mounted at or below its folder.
        func mount(holding path: String) -> Mount? { mounts.last { path.isPath(within: $0.folder) } }
        guard let home = mount(holding: path) else { return nil }
        if memoryTypes.contains(home.type) { return .memory }
        guard home.type == "overlay", let upper = home.options.first(where: { $0.hasPrefix("upperdir=") }) else {
            return nil
        }
        let below = mount(holding: String(upper.dropFirst("upperdir=".count)))
        if let below, below.type != "overlay" { return memoryTypes.contains(below.type) ? .overlay : nil }
        // The upper layer is out of sight, as when the initial RAM disk has made it.
        return kernelFlags.words.contains { $0.hasPrefix("overlayroot=tmpfs") || $0 == "boot=overlay" } ? .overlay : nil
    }
}

extension Mount {
    /// Those that /etc/fstab and the mount units name, on the system at `root`. No folder ends in a slash.
    package static func named(root: String = "") -> [Mount] {
        let units = ["/etc/systemd/system", "/run/systemd/system"].flatMap { folder in
            ((try? Files.names(in: root + folder)) ?? []).filter { $0.hasSuffix(".mount") }.compactMap {
                Mount(unit: "\(root)\(folder)/\($0)")
            }
        }
        return (all(in: root + "/etc/fstab") + units).filter { $0.folder.hasPrefix("/") }.map { mount in
            var plain = mount
            plain.folder = "/" + mount.folder.split(separator: "/").joined(separator: "/")
            return plain
        }
    }

    private init?(unit path: String) {
        var values: [String: String] = [:]
        for entry in KeyValueFile((try? Files.read(path, limit: 65536)) ?? []).entries {
            if case .pair(let key, let value) = entry.content { values[key] = value }
        }
        guard let folder = values["where"] else { return nil }
        self.init(
            source: values["what"] ?? "", folder: folder, type: values["type"] ?? "",
            options: values["options"]?.words ?? [])
    }
}

extension JournalSettings {
    /// Whether the journal is a file, and not a terminal, a pipe or /dev/null.
    package var isFile: Bool {
        JournalWriter.standardStream(path) == nil && (try? Files.status(path).kind) ?? .regular == .regular
    }

    /// What will cost history, although every write succeeds.
    package var warnings: [Problem] {
        var problems: [Problem] = []
        if isFile, let volatility = FileLocation(path).volatility {
            let place = volatility == .memory ? "in memory" : "on a read-only root whose changes are kept in memory"
            let remedy =
                volatility == .memory ? "a card or a stick" : "a FAT stick or partition, which the overlay leaves alone"
            problems.append(
                Problem(
                    .volatile,
                    "\(path.printable) is \(place), and will be gone at power-off. Put 'output' on \(remedy)."))
        }
        if let ambiguousSize {
            let size = String(ambiguousSize)
            let message =
                "rotate-size is \(size) with no unit, so nothing is rotated or deleted. Write \(size) MB, or \(size) B."
            problems.append(Problem(.settings, message))
        }
        return problems
    }
}
