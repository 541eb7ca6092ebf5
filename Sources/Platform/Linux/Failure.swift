import Glibc
import PinfixText

/// How a command ends: 0, 1, or one of sysexits.h.
package enum ExitStatus: Int32, Sendable {
    case done = 0
    case noFix = 1
    case usage = 64
    case badData = 65
    case missingInput = 66
    case unavailable = 69
    case inputOutput = 74
    case permission = 77
    case settings = 78
}

/// An error for people: what happened, and what to do about it.
package struct Failure: Error, Equatable, Sendable {
    package var status: ExitStatus
    /// What happened, in whole sentences that name the thing it happened to.
    package var cause: String
    /// What to do next, in whole sentences. It is nil only if the cause already makes that plain.
    package var remedy: String?
    /// The system's error behind the failure, for callers that treat some errors differently.
    package var errno: Errno?

    package init(_ status: ExitStatus, _ cause: String, remedy: String? = nil, errno: Errno? = nil) {
        self.status = status
        self.cause = cause
        self.remedy = remedy
        self.errno = errno
    }

    /// The cause and then the remedy, as a command prints them.
    package var message: String {
        guard let remedy else { return cause }
        return cause + " " + remedy
    }

    package var isMissing: Bool { errno?.isMissing == true }
    package var isPermission: Bool { errno?.isPermission == true }
    package var isFull: Bool { errno?.isFull == true }
}

extension Errno {
    /// The failure to show when reading `path` met this error.
    package func reading(_ path: String) -> Failure {
        let (status, remedy): (ExitStatus, String) =
            switch code {
            case ENOENT, ENOTDIR: (.missingInput, "Check the name.")
            case EACCES, EPERM: (.permission, "Join the group that owns it, or use sudo.")
            case EISDIR: (.missingInput, "Name a file inside it.")
            case EFBIG: (.badData, "Check that it is the file you meant.")
            default: (.inputOutput, "Check the file and the disk that holds it.")
            }
        return Failure(status, "Cannot read \(path.printable): \(reason).", remedy: remedy, errno: self)
    }

    /// The failure to show when writing `path` met this error.
    package func writing(_ path: String) -> Failure {
        let remedy =
            switch code {
            case EACCES, EPERM: "Choose a place that you may write to, or use sudo."
            case ENOSPC, EDQUOT, EFBIG: "Free some space."
            case EROFS: "Remount the disk for writing, or choose another place."
            case ENOMEDIUM: "Plug its disk in, and mount it."
            case ENOENT, ENOTDIR: "Create its folder first."
            case EISDIR: "Name a file inside it."
            default: "Check the disk that holds it."
            }
        let status: ExitStatus = isPermission ? .permission : .inputOutput
        return Failure(status, "Cannot write \(path.printable): \(reason).", remedy: remedy, errno: self)
    }
}
