import Geo
import Glibc
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixSettings
import PinfixText
import PinfixTextFile

/// The settings file that `pinfix region` changes.
struct RegionStore {
    let path: String

    /// Fails if the file cannot be replaced, or if the boot partition's file would overrule it on this region.
    init(_ arguments: Arguments, changing name: String) throws(Failure) {
        path = arguments.settings.last { $0.name == "config" }?.value ?? Settings.defaultPath
        _ = try draft()
        guard path == Settings.defaultPath, let boot = SettingsFiles.bootFiles().first else { return }
        let bytes = (try? Files.read(boot, limit: KeyValueFile.sizeLimit)) ?? []
        if SettingsFile(bytes, path: boot).settings.locator.regions.contains(where: { $0.name == name }) {
            throw Failure(
                .settings, "Region \(name.cited) is set in \(boot), which wins.",
                remedy: "Change it there: --config \(boot).")
        }
    }

    /// A power cut leaves either the old file or the new one.
    func change(_ edit: (RegionEdit) throws(Failure) -> [UInt8]) throws(Failure) {
        // The file itself is replaced, so two commands at once take turns by a lock on its folder.
        let folder = try? Descriptor(path: Files.folder(of: Files.resolved(path) ?? path), flags: O_RDONLY)
        defer { withExtendedLifetime(folder) {} }
        for _ in 0..<100 where folder?.tryLock() == false { usleep(50_000) }
        guard folder?.tryLock() != false else {
            throw Failure(
                .inputOutput, "Another program has locked the folder of \(path.printable).", remedy: "Try again.")
        }
        let bytes = try edit(try read())
        let replacement = try draft()
        do throws(Failure) {
            try replacement.file.write(bytes[...])
            try replacement.commit()
        } catch { throw failure(error) }
        guard FileLocation(path).volatility == .overlay else { return }
        Console.warn(
            "The root is read-only, so this change will be gone at power-off. To make it last, put it in "
                + "/boot/firmware/pinfix.conf.")
    }

    private func read() throws(Failure) -> RegionEdit {
        var bytes: [UInt8] = []
        do throws(Failure) { bytes = try Files.read(path, limit: KeyValueFile.sizeLimit) } catch {
            guard error.isMissing else { throw error }
        }
        return try RegionEdit(bytes, path: path)
    }

    private func draft() throws(Failure) -> Replacement {
        do throws(Failure) {
            let old = try? Files.status(path)
            // The right to rename in its folder is no right to change the file.
            if old != nil, access(path, W_OK) != 0 { throw Errno.last.writing(path) }
            if old == nil { try Files.makeFolder(Files.folder(of: path), mode: 0o755) }
            let replacement = try Replacement(of: path)
            // The service runs as another user, whatever the umask here is.
            if old == nil { _ = fchmod(replacement.file.descriptor.number, 0o644) }
            let new = try replacement.file.status()
            if let old, new.owner != old.owner || new.group != old.group { throw Errno(EPERM).writing(path) }
            return replacement
        } catch { throw failure(error) }
    }

    private func failure(_ error: Failure) -> Failure {
        guard let errno = error.errno, errno.isPermission else { return error }
        return Failure(.permission, "Cannot change \(path.printable): \(errno.reason).", remedy: "Use sudo.")
    }
}
