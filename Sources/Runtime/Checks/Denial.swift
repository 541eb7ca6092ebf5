import Glibc
import PinfixLinux

/// Why the kernel did not let a process use a file, and which user that process runs as.
package struct Denial: Equatable, Sendable {
    package enum Reason: String, CaseIterable, Sendable {
        /// The file does not exist, as far as the process can see.
        case missing
        /// The process may not enter one of the folders above the file.
        case closedFolder = "closed-folder"
        /// The process can reach the file, but lacks the permission that it needs.
        case forbidden
        /// The process may not create the file, because it may not write to the folder.
        case forbiddenFolder = "forbidden-folder"
        /// The file system is mounted read-only, at least for this process.
        case readOnly = "read-only"
        /// The file system is mounted with `noexec`.
        case noExec = "noexec"
    }

    package var reason: Reason
    package var user: uid_t

    package init(_ reason: Reason, user: uid_t = geteuid()) {
        self.reason = reason
        self.user = user
    }

    /// Classifies an error that this process got for `path`. Returns nil for an error that any process would get too,
    /// such as a full disk.
    init?(_ error: Errno?, at path: String) {
        guard let error else { return nil }
        if error.isMissing {
            self.init(.missing)
        } else if error.code == EROFS {
            self.init(.readOnly)
        } else if error.isPermission {
            let isUnreachable = accessError(path, mode: F_OK)?.isPermission == true
            self.init(isUnreachable ? .closedFolder : .forbidden)
        } else {
            return nil
        }
    }
}

/// Asks the kernel whether this process may use `path`. `mode` is that of access(2). Returns nil if it may.
func accessError(_ path: String, mode: CInt) -> Errno? {
    access(path, mode) == 0 ? nil : Errno.last
}
