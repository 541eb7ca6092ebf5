import Glibc
import PinfixJournal
import PinfixLinux

/// What this process sees of the folder that holds a file, or that will hold it.
package enum Folder {
    /// The folder of `path`. If `path` is a symbolic link, it is the folder of the link's target.
    package static func holding(_ path: String) -> String { Files.folder(of: JournalFiles(path).livePath) }

    /// The deepest folder above `path` that is not missing.
    package static func nearest(above path: String) -> String {
        var folder = holding(path)
        while accessError(folder, mode: F_OK)?.code == ENOENT, Files.folder(of: folder) != folder {
            folder = Files.folder(of: folder)
        }
        return folder
    }

    /// The device and inode numbers, as in `2049:131`. They tell whether two processes see the same folder at a path.
    package static func identity(of folder: String) -> String? {
        guard let status = try? Files.status(folder) else { return nil }
        return "\(String(status.device)):\(String(status.inode))"
    }

    /// Whether the folder's file system is mounted read-only for this process.
    package static func isReadOnly(_ folder: String) -> Bool {
        var disk = statvfs()
        return statvfs(folder, &disk) == 0 && disk.f_flag & UInt(ST_RDONLY) != 0
    }
}
