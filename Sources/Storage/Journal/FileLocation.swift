import Glibc
import PinfixLinux
import PinfixText

/// The file system that a file is on, or will be created on.
///
/// It detects the two cases in which a write succeeds and the data is lost anyway: the intended disk is not mounted,
/// or the file system is kept in RAM.
package struct FileLocation {
    package enum Volatility: Equatable, Sendable {
        /// A file system in RAM, such as tmpfs.
        case memory
        /// A read-only root, with an overlay that keeps all changes in RAM.
        case overlay
    }

    private static let memoryTypes: [String] = ["tmpfs", "ramfs", "rootfs"]
    private static let mountTable: String = "/proc/self/mounts"

    /// The absolute path, with all symbolic links followed, even those whose target does not exist.
    package let path: String
    /// The path as the user wrote it.
    private let given: String
    /// The file if it exists, or else the nearest folder above it that does. Links are followed.
    private let nearest: String

    package init(_ given: String) {
        self.given = given
        var existing = JournalFiles(given).livePath
        var missingPart = ""
        // The limit on the length ends the walk if links form a loop.
        while !Files.exists(existing), Files.folder(of: existing) != existing, missingPart.utf8.count <= PATH_MAX {
            // A link into a disk that is not mounted has no target, but it still says where the file would go.
            let target = JournalFiles(existing).livePath
            if target != existing, Files.target(ofLink: target) == nil {
                existing = target
            } else {
                missingPart = "/" + Files.name(of: existing) + missingPart
                existing = Files.folder(of: existing)
            }
        }
        nearest = Files.resolved(existing) ?? existing
        path = nearest == "/" && !missingPart.isEmpty ? missingPart : nearest + missingPart
    }

    /// The number of the device that holds the file. It changes when a disk is mounted or unmounted above the file.
    var device: UInt? { try? Files.status(nearest).device }

    /// A mount point above the file that /etc/fstab or a mount unit names, and on which nothing is mounted.
    var missingMount: String? {
        for mount in Mount.named() {
            // Never touch the other mount points. One whose network server has gone would block for ever.
            guard path.isPath(within: mount.folder) || given.isPath(within: mount.folder) else { continue }
            let folder = FileLocation(mount.folder).path
            if folder != "/", path.isPath(within: folder), !Self.isMounted(mount, on: folder) { return folder }
        }
        return nil
    }

    /// The failure to report if there is a `missingMount`.
    package var mountFailure: Failure? {
        guard let folder = missingMount else { return nil }
        let cause = "Cannot write \(path.printable): nothing is mounted on \(folder.printable)."
        return Failure(.inputOutput, cause, remedy: "Plug its disk in, and mount it.")
    }

    /// Why the file will be gone at power-off. Nil if it will not.
    package var volatility: Volatility? {
        guard missingMount == nil else { return nil }
        let kernelFlags = Files.attribute("/proc/cmdline") ?? ""
        return Self.volatility(of: nearest, among: Mount.all(in: Self.mountTable), kernelFlags: kernelFlags)
    }

    static func volatility(of path: String, among mounts: [Mount], kernelFlags: String) -> Volatility? {
        // The last match counts, because a later mount hides whatever was mounted at or below its folder.
        func mount(holding path: String) -> Mount? { mounts.last { path.isPath(within: $0.folder) } }
        guard let home = mount(holding: path) else { return nil }
        if memoryTypes.contains(home.type) { return .memory }
        // An overlay stores its changes in the folder that this option names.
        let option = "upperdir="
        guard home.type == "overlay", let upper = home.options.first(where: { $0.hasPrefix(option) }) else {
            return nil
        }
        if let store = mount(holding: String(upper.dropFirst(option.count))), store.type != "overlay" {
            return memoryTypes.contains(store.type) ? .overlay : nil
        }
        // The mount table does not show that folder if the initial RAM disk made it. The kernel's flags tell instead.
        let isInMemory = kernelFlags.words.contains { $0.hasPrefix("overlayroot=tmpfs") || $0 == "boot=overlay" }
        return isInMemory ? .overlay : nil
    }

    private static func isMounted(_ mount: Mount, on folder: String) -> Bool {
        // A bind mount may be on the same device as the folder above it, so only the mount table shows it.
        if mount.options.contains("bind") || mount.options.contains("rbind") {
            return Mount.all(in: mountTable).contains { $0.folder == folder }
        }
        // Otherwise compare devices. The table would mislead, since systemd's sandbox binds the empty folder to itself.
        guard let device = try? Files.status(folder).device else { return false }
        return device != (try? Files.status(Files.folder(of: folder)).device)
    }
}
