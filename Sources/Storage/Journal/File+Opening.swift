import Glibc
import PinfixLinux

extension File {
    /// Returns nil if there is no such file. It does not wait for the writer of a named pipe.
    package static func ifExists(reading path: String) throws(Failure) -> File? {
        do throws(Failure) {
            return try File(reading: path, flags: O_NONBLOCK)
        } catch {
            guard error.isMissing else { throw error }
            return nil
        }
    }

    /// Opens a file that holds positions, for appending. If it is missing, it is created with its folders, and only
    /// its owner and the group dialout may read it. With `syncsFolders`, new folders survive a power cut.
    static func appending(to path: String, syncsFolders: Bool = false) throws(Failure) -> File {
        let flags = O_RDWR | O_APPEND | O_NONBLOCK
        do throws(Failure) {
            return try File(writing: path, flags: flags)
        } catch {
            guard error.errno?.code == ENOENT else { throw error }
        }
        let folder = Files.folder(of: path)
        if syncsFolders { try Files.makeSyncedFolder(folder) } else { try Files.makeFolder(folder) }
        do throws(Failure) {
            let file = try File(writing: path, flags: flags | O_CREAT | O_EXCL, mode: 0o600)
            file.shareWithService(in: folder)
            return file
        } catch {
            // Another writer has just created it.
            guard error.errno?.code == EEXIST else { throw error }
            return try File(writing: path, flags: flags)
        }
    }

    /// Errors are ignored. These calls fail on FAT and for a user outside the group, and the file works all the same.
    package func shareWithService(in folder: String) {
        // If root kept the file, the service could not write to it. The service's user owns the folder.
        if geteuid() == 0, let home = try? Files.status(folder) {
            _ = fchown(descriptor.number, home.owner, home.group)
        }
        if let dialout = Account.dialout?.number { setGroup(dialout) }
        _ = fchmod(descriptor.number, 0o660)
    }

    /// It does nothing if the user may not give the file to that group.
    func setGroup(_ group: gid_t) {
        let sameOwner = uid_t.max
        _ = fchown(descriptor.number, sameOwner, group)
    }
}

extension Files {
    /// Some file systems cannot sync a folder, and a folder that may be written but not read cannot be opened for it.
    static func syncFolderIfPossible(_ folder: String) throws(Failure) {
        do throws(Failure) {
            try syncFolder(folder)
        } catch {
            guard error.errno?.code == EINVAL || error.isPermission else { throw error }
        }
    }

    package static func makeSyncedFolder(_ path: String) throws(Failure) {
        let parent = folder(of: path)
        guard !exists(path), parent != path else { return }
        try makeSyncedFolder(parent)
        try makeFolder(path)
        try syncFolderIfPossible(parent)
    }
}
