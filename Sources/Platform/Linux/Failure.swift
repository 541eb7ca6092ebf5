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
