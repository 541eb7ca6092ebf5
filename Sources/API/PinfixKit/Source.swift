import PinfixBoards
import PinfixReceiver
import PinfixSettings

extension GPS {
    /// Where the NMEA comes from.
    public struct Source: Hashable, Sendable {
        private var device: String?
        private var baud: Int?
        private var log: String?

        /// Whichever USB receiver or board UART gives NMEA first, at whatever speed it talks.
        public static let automatic: Source = Source()

        /// The serial port or pseudo-terminal at `path`. With no `baud`, the usual speeds are tried in turn.
        public static func device(_ path: String, baud: Int? = nil) -> Source { Source(device: path, baud: baud) }

        /// The saved log at `path`, as fast as it is consumed, with time taken from the log. `-` is standard input.
        public static func replay(_ path: String) -> Source { Source(log: path) }

        var isLive: Bool { log == nil }

        func check() throws(GPSError) {
            try GPSError.require(baud.map { $0 > 0 } ?? true, "baud must be a speed such as 9600, or nil to find it")
        }

        func make(acceptsMissingChecksums: Bool) -> any EpochSource {
            var settings = Settings()
            settings.receiver.device = device
            settings.receiver.baud = baud
            settings.replay = log
            settings.receiver.acceptsMissingChecksums = acceptsMissingChecksums
            return settings.makeSource(on: self == .automatic ? try? Board.find("auto") : nil)
        }
    }
}
