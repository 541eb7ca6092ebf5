import Glibc
import PinfixText

/// The error of a system call.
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
}

/// Runs a system call that returns -1 on failure. If a signal interrupts the call, it is made again.
@discardableResult
package func systemCall<Result: FixedWidthInteger>(_ call: () -> Result) throws(Errno) -> Result {
    while true {
        let result = call()
        if result != -1 { return result }
        if errno != EINTR { throw Errno.last }
    }
}
