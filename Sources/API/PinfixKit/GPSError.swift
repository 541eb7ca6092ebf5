import PinfixLinux
import PinfixLocation

/// Why a receiver gives no position.
public struct GPSError: Error, Hashable, Sendable, CustomStringConvertible {
    /// The kind of trouble. Later versions may add more.
    public struct Code: Hashable, Sendable, CustomStringConvertible {
        /// The word that the journal has for it, such as `no-signal`.
        public let description: String

        /// The device or the log is missing, or was unplugged.
        public static let noReceiver: Code = Code(description: "no-receiver")
        /// The user may not open it.
        public static let permission: Code = Code(description: "permission")
        /// Another program has the port, or another ``GPS`` of this one. If it is the service, use
        /// ``GPS/Source/service``.
        public static let busy: Code = Code(description: "busy")
        /// The port is silent.
        public static let noData: Code = Code(description: "no-data")
        /// What arrives is not NMEA.
        public static let notNMEA: Code = Code(description: "not-nmea")
        /// NMEA arrives, but it has no sentence with a position, or only positions that cannot be trusted.
        public static let noPosition: Code = Code(description: "no-position")
        /// The receiver's time stands still, or does not keep pace, so its position may be old.
        public static let frozen: Code = Code(description: "frozen")
        /// The receiver works, and sees too little sky.
        public static let noSignal: Code = Code(description: "no-signal")
        /// A value of the ``GPS/Configuration`` or the ``GPS/Source`` is out of range.
        public static let settings: Code = Code(description: "settings")
        /// The process has run out of threads or file descriptors.
        public static let system: Code = Code(description: "system")
    }

    /// The kind of trouble, for programs.
    public let code: Code
    /// What happened and what to do next, for people.
    public let description: String
}

extension GPSError {
    init(_ problem: Problem) { self.init(code: Code(description: problem.code.rawValue), description: problem.message) }

    init(_ error: Errno) {
        self.init(
            code: .system,
            description: "Cannot start work: \(error.reason). Check the limits on threads and open files.")
    }

    static func require(_ holds: Bool, _ rule: String) throws(GPSError) {
        if !holds { throw GPSError(code: .settings, description: "The GPS is set up wrongly: \(rule).") }
    }
}
