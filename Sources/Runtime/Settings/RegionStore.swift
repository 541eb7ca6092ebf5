import Geo
import Glibc
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixText
import PinfixTextFile

/// The settings file that `pinfix region` changes.
package struct RegionStore {
    /// Together these make a command wait up to 5 s for another one's lock.
    private static let lockTries: Int = 100
    private static let microsecondsBetweenTries: UInt32 = 50_000

    package let path: String

    /// Throws if the file cannot be replaced, or if the settings on the boot partition would overrule this region.
    package init(_ arguments: Arguments, changing name: String) throws(Failure) {
        path = arguments.settings.last { $0.name == "config" }?.value ?? Settings.defaultPath
        try askingForSudo { () throws(Failure) in _ = try makeReplacement() }
        guard path == Settings.defaultPath, let boot = SettingsFiles.bootFiles().first else { return }
        let bytes = (try? Files.read(boot, limit: KeyValueFile.sizeLimit)) ?? []
        if SettingsFile(bytes, path: boot).settings.locator.regions.contains(where: { $0.name == name }) {
            throw Failure(
                .settings, "Region \(name.cited) is set in \(boot), which wins over \(path).",
                remedy: "Change it there: --config \(boot).")
        }
    }

    /// A warning for the user if a change to the file will not outlast a power cut.
    package var volatilityWarning: String? {
        guard FileLocation(path).volatility == .overlay else { return nil }
        return "The root is read-only, so this change will be gone at power-off. To make it last, put it in "
            + "/boot/firmware/pinfix.conf."
    }

    /// Replaces the file with what `edit` returns. A power cut leaves either the old file or the new one.
    package func change(_ edit: (SettingsEditor) throws(Failure) -> [UInt8]) throws(Failure) {
        let lock = try lockFolder()
        defer { withExtendedLifetime(lock) {} }
        let current = Files.exists(path) ? try Files.read(path, limit: KeyValueFile.sizeLimit) : []
        let edited = try edit(SettingsEditor(current, path: path))
        try askingForSudo { () throws(Failure) in
            let replacement = try makeReplacement()
            try replacement.file.write(edited[...])
            try replacement.commit()
        }
    }

    /// Makes two commands take turns. The lock is on the folder, because each change replaces the file with another.
    private func lockFolder() throws(Failure) -> Descriptor? {
        let folder = Files.folder(of: Files.resolved(path) ?? path)
        guard let descriptor = try? Descriptor(path: folder, flags: O_RDONLY) else { return nil }
        for _ in 0..<Self.lockTries {
            if descriptor.tryLock() { return descriptor }
            usleep(Self.microsecondsBetweenTries)
        }
        throw Failure(.inputOutput, "Another program has locked the folder of \(path.printable).", remedy: "Try again.")
    }

    private func makeReplacement() throws(Failure) -> Replacement {
        guard let old = try? Files.status(path) else {
            try Files.makeFolder(Files.folder(of: path), mode: 0o755)
            let replacement = try Replacement(of: path)
            // The service runs as another user, so everyone must be able to read the file, whatever the umask is.
            _ = fchmod(replacement.file.descriptor.number, 0o644)
            return replacement
        }
        // Renaming needs only the right to write in the folder. That must not get round the file's own permissions.
        guard access(path, W_OK) == 0 else { throw Errno.last.writing(path) }
        let replacement = try Replacement(of: path)
        // Only root can give the new file to another owner. The service may be unable to read it under a new one.
        let new = try replacement.file.status()
        guard new.owner == old.owner, new.group == old.group else { throw Errno(EPERM).writing(path) }
        return replacement
    }

    /// Runs `body`, and gives a lack of permission the remedy that suits a settings file.
    private func askingForSudo(_ body: () throws(Failure) -> Void) throws(Failure) {
        do throws(Failure) { try body() } catch {
            guard let errno = error.errno, errno.isPermission else { throw error }
            throw Failure(.permission, "Cannot change \(path.printable): \(errno.reason).", remedy: "Use sudo.")
        }
    }
}
