import Geo
import Glibc
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixText
import PinfixTextFile

/// All the files that may hold regions, and changes to them. The service and `pinfix region` both work through it.
///
/// A power cut leaves either the old file or the new one, and a change that fails leaves the old one.
package struct RegionStore: Sendable {
    /// Together these make a change wait up to 5 s for another one's lock.
    private static let lockTries: Int = 100
    private static let microsecondsBetweenTries: UInt32 = 50_000

    package let regionsFile: RegionsFile?
    private let settings: Settings

    package init(_ settings: Settings) {
        self.settings = settings
        regionsFile = settings.regionsFile
    }

    // MARK: Reading

    /// Every region, as the files have it now.
    package func regions() throws(Failure) -> [Region] {
        var merged = Settings()
        for path in paths {
            merged = SettingsFile(try bytes(at: path), path: path, overriding: merged, holding: kind(of: path)).settings
        }
        return merged.locator.regions
    }

    /// The mistakes in `regions.conf`. Those of the settings files are named when the settings are loaded.
    package var mistakes: [String] {
        var merged = settings
        return regionsFile?.read(into: &merged) ?? []
    }

    /// The files that have a heading for this region, in the order in which they are read. The last one wins.
    package func holders(of name: String) throws(Failure) -> [String] {
        var holders: [String] = []
        for path in paths where SettingsFile(try bytes(at: path), path: path).regionLines[name] != nil {
            holders.append(path)
        }
        return holders
    }

    private var paths: [String] {
        (SettingsFiles.paths(named: settings.namedFile) + [regionsFile?.path].compactMap { $0 }).filter(Files.exists)
    }

    private func kind(of path: String) -> SettingsFile.Kind { path == regionsFile?.path ? .regionsOnly : .settings }

    private func bytes(at path: String) throws(Failure) -> [UInt8] {
        if let regionsFile, path == regionsFile.path { return try regionsFile.bytes() }
        return Files.exists(path) ? try Files.read(path, limit: KeyValueFile.sizeLimit) : []
    }

    // MARK: Changing

    /// Throws if this user cannot replace the file at `path`. It changes nothing.
    package func checkRight(toChange path: String) throws(Failure) { _ = try makeReplacement(of: path) }

    /// Writes into the file at `path` the region that `make` makes from the present one, and closes that file.
    package func set(_ name: String, in path: String, make: (_ old: Region?) throws(Failure) -> Region) throws(Failure)
        -> (new: Region, old: Region?)
    {
        try checkRight(toChange: path)
        let lock = try lockFolder(of: path)
        defer { withExtendedLifetime(lock) {} }
        let regions = try regions()
        let old = regions.first { $0.name == name }
        let new = try make(old)
        if new.isWatched, regions.count(where: { $0.isWatched && $0.name != name }) >= SettingsFile.mostWatched {
            throw SettingsFile.tooManyWatched
        }
        let edited = try SettingsEditor(try bytes(at: path), path: path, holding: kind(of: path)).setting(new)
        // The draft takes the mode of the file, so the file is closed before a draft of it holds the position.
        if kind(of: path) == .settings, Files.exists(path) { try close(try File(reading: path)) }
        try replace(path, with: edited)
        // The file rounds the numbers. The service must have the same region now as after its next reload.
        let stored = SettingsFile(edited, path: path).ownRegions.first { $0.name == name }
        return (stored ?? new, old)
    }

    package func remove(_ name: String, from path: String) throws(Failure) {
        let lock = try lockFolder(of: path)
        defer { withExtendedLifetime(lock) {} }
        let editor = SettingsEditor(try bytes(at: path), path: path, holding: kind(of: path))
        try replace(path, with: try editor.removing(region: name))
    }

    /// A warning for the user if a change to the file at `path` will not outlast a power cut.
    package static func volatilityWarning(for path: String) -> String? {
        guard FileLocation(path).volatility == .overlay else { return nil }
        return "The root is read-only, so at power-off \(path.printable) goes back to what it was before this change."
    }

    private func replace(_ path: String, with bytes: [UInt8]) throws(Failure) {
        let replacement = try makeReplacement(of: path)
        try replacement.file.write(bytes[...])
        try replacement.commit()
    }

    /// Makes two changes take turns. The lock is on the folder, because each change replaces the file with another.
    private func lockFolder(of path: String) throws(Failure) -> Descriptor? {
        let folder = Files.folder(of: Files.resolved(path) ?? path)
        guard let descriptor = try? Descriptor(path: folder, flags: O_RDONLY) else { return nil }
        for _ in 0..<Self.lockTries {
            if descriptor.tryLock() { return descriptor }
            usleep(Self.microsecondsBetweenTries)
        }
        throw Failure(.inputOutput, "Another program has locked the folder of \(path.printable).", remedy: "Try again.")
    }

    private func makeReplacement(of path: String) throws(Failure) -> Replacement {
        do throws(Failure) {
            if let regionsFile, path == regionsFile.path { return try regionsFile.makeReplacement() }
            return try makeReplacement(ofSettings: path)
        } catch {
            guard let errno = error.errno, errno.isPermission else { throw error }
            let remedy = path == regionsFile?.path ? "Use sudo, or start the service and join dialout." : "Use sudo."
            throw Failure(.permission, "Cannot change \(path.printable): \(errno.reason).", remedy: remedy)
        }
    }

    private func makeReplacement(ofSettings path: String) throws(Failure) -> Replacement {
        guard let old = try? Files.status(path) else {
            try Files.makeFolder(Files.folder(of: path), mode: 0o755)
            let replacement = try Replacement(of: path, mode: 0o600)
            // A new file is closed in the same way as one that the package has installed, whatever the umask is.
            _ = fchmod(replacement.file.descriptor.number, 0o644)
            try close(replacement.file)
            return replacement
        }
        // Renaming needs only the right to write in the folder. That must not get round the file's own permissions.
        guard access(path, W_OK) == 0 else { throw Errno.last.writing(path) }
        let replacement = try Replacement(of: path, mode: 0o600)
        // Only root can give the new file to another owner. The service may be unable to read it under a new one.
        let new = try replacement.file.status()
        guard new.owner == old.owner, new.group == old.group else { throw Errno(EPERM).writing(path) }
        return replacement
    }

    /// The service must still be able to read the file. Its socket has a group that it is in, usually dialout.
    private func close(_ file: File) throws(Failure) {
        let group = (try? Files.status(settings.socket))?.group ?? Account.dialout?.number
        try PrivateFile.close(file, toAllBut: group)
    }
}
