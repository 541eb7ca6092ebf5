import Glibc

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

/// An error for people. Its message says what happened, then what to do.
package struct Failure: Error, Equatable, Sendable {
    package var status: ExitStatus
    package var message: String

    package init(_ status: ExitStatus, _ message: String) {
        self.status = status
        self.message = message
    }
}

package struct Errno: Error, Equatable, Sendable {
    package let code: CInt

    package init(_ code: CInt) { self.code = code }

    package static var last: Errno { Errno(errno) }

    /// The system's own words, for the middle of a sentence: "no such file or directory".
    package var reason: String {
        let text = String(cString: strerror(code))
        return text.prefix(1).asciiLowercased + text.dropFirst()
    }

    package var isPermission: Bool { code == EACCES || code == EPERM }
    package var isFull: Bool { code == ENOSPC || code == EDQUOT }
    package var isMissing: Bool { code == ENOENT || code == ENOTDIR }

    /// The failure to show when reading `path` met this error.
    package func reading(_ path: String) -> Failure {
        let problem = "Cannot read \(path.printable): \(reason)."
        if isMissing { return Failure(.missingInput, "\(problem) Check the name.") }
        if isPermission { return Failure(.permission, "\(problem) Join the group that owns it, or use sudo.") }
        if code == EISDIR { return Failure(.missingInput, "\(problem) Name a file inside it.") }
        if code == EFBIG { return Failure(.badData, "\(problem) Check that it is the file you meant.") }
        return Failure(.inputOutput, "\(problem) Check the file and the disk that holds it.")
    }

    /// The failure to show when writing `path` met this error.
    package func writing(_ path: String) -> Failure {
        let advice =
            switch code {
            case EACCES, EPERM: "Choose a place that you may write to, or use sudo."
            case ENOSPC, EDQUOT, EFBIG: "Free some space."
            case EROFS: "Remount the disk for writing, or choose another place."
            case ENOMEDIUM: "Plug its disk in, and mount it."
            case ENOENT, ENOTDIR: "Create its folder first."
            case EISDIR: "Name a file inside it."
            default: "Check the disk that holds it."
            }
        return Failure(
            isPermission ? .permission : .inputOutput, "Cannot write \(path.printable): \(reason). \(advice)")
    }
}

/// Runs a system call that returns -1 on failure, again if a signal interrupts it.
@discardableResult
package func systemCall<Result: FixedWidthInteger>(_ call: () -> Result) throws(Errno) -> Result {
    while true {
        let result = call()
        if result != -1 { return result }
        if errno != EINTR { throw Errno.last }
    }
}
