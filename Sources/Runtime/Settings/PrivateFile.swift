import Glibc
import PinfixLinux
import PinfixText
import PinfixTextFile

/// Keeps the positions in a settings file from other users, as those in the journal are kept.
package enum PrivateFile {
    private static let othersRights: mode_t = 0o007
    private static let groupsRights: mode_t = 0o070
    private static let groupsRightToRead: mode_t = 0o040

    /// Whether the settings file at `path` shows a position to every user.
    package static func showsPosition(_ path: String) -> Bool {
        guard let status = try? Files.status(path), status.kind == .regular, status.permissions & othersRights != 0
        else { return false }
        return SettingsFile.holdsPosition((try? Files.read(path, limit: KeyValueFile.sizeLimit)) ?? [])
    }

    /// Takes all rights from other users, and lets the service's `group` read. Returns whether the file was open.
    ///
    /// A file that is closed already keeps its group and its mode. It throws if the file stays open, as one on FAT does.
    @discardableResult package static func close(_ file: File, toAllBut group: gid_t?) throws(Failure) -> Bool {
        let old = try file.status()
        guard old.permissions & othersRights != 0 else { return false }
        var mode = old.permissions & ~othersRights
        let sameOwner = uid_t.max
        if let group, group != old.group, fchown(file.descriptor.number, sameOwner, group) == 0 {
            // The new group must not inherit a right to write: a settings file names programs that the service runs.
            mode &= ~groupsRights
        }
        _ = fchmod(file.descriptor.number, mode | groupsRightToRead)
        guard try file.status().permissions & othersRights == 0 else {
            throw Failure(
                .settings, "Every user can read \(file.name.printable), and its mode cannot be changed, as on FAT.",
                remedy: "Keep regions out of it: 'pinfix region add' without --config stores them privately.")
        }
        return true
    }
}
