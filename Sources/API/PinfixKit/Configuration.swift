import Geo
import Geocoder
import PinfixBoards
import PinfixLocation
import PinfixReceiver

extension GPS {
    /// Where the NMEA comes from.
    public struct Source: Hashable, Sendable {
        private var device: String?
        private var baud: Int?
        private var log: String?
        private var socket: String?

        /// Whichever USB receiver or board UART gives NMEA first, at whatever speed it talks.
        public static let automatic: Source = Source()

        /// The running service's receiver, whether or not the service is searching. It needs the group `dialout`.
        public static let service: Source = service(socket: ServiceReceiver.defaultSocket)

        /// The receiver of the service whose control socket is at `socket`.
        public static func service(socket: String) -> Source { Source(socket: socket) }

        /// The serial port or pseudo-terminal at `path`. With no `baud`, the usual speeds are tried in turn.
        ///
        /// As in the `device` setting, it may also be a named pipe, `gpsd://HOST` or `tcp://HOST:PORT`.
        public static func device(_ path: String, baud: Int? = nil) -> Source { Source(device: path, baud: baud) }

        /// The saved log at `path`, as fast as it is consumed, with time taken from the log. `-` is standard input.
        public static func replay(_ path: String) -> Source { Source(log: path) }

        var isLive: Bool { log == nil }

        func check() throws(GPSError) {
            try GPSError.require(baud.map { $0 > 0 } ?? true, "baud must be a speed such as 9600, or nil to find it")
        }

        func make(acceptsMissingChecksums: Bool) -> any EpochSource {
            if let socket { return ServiceReceiver(socket: socket, acceptsMissingChecksums: acceptsMissingChecksums) }
            var settings = ReceiverSettings()
            settings.device = device
            settings.baud = baud
            settings.replay = log
            settings.acceptsMissingChecksums = acceptsMissingChecksums
            return settings.makeSource(headerUART: self == .automatic ? try? Board.find("auto")?.uart : nil)
        }
    }

    /// How to search, track and name places. No settings file is read.
    public struct Configuration: Hashable, Sendable {
        private static let usual: LocatorSettings = LocatorSettings()

        /// A search ends at the first fix that is this good. The default is 10 m.
        public var accuracy: Metres = usual.accuracy
        /// How long a search may take, not counting a cold start. The default is 60 s.
        public var timeout: Duration = usual.timeout
        /// For how long ``timeout`` starts again while satellites are heard but give no fix. The default is 300 s.
        public var coldStart: Duration = usual.coldStart
        /// The longest wait for a receiver that has just started to stop drifting. The default is 60 s.
        ///
        /// Zero takes the first fix that is accurate by HDOP alone, which after a start can be tens of metres out.
        public var warmUp: Duration = usual.warmUp
        /// The least distance between positions. Zero gives every epoch. The default is 10 m.
        public var distanceFilter: Metres = usual.distanceFilter
        /// Fixes that are worse than this yield no position and cross no region. The default is 50 m.
        public var trackAccuracy: Metres = usual.trackAccuracy
        /// The least turn between headings, from 0° to 180°. The default is 5°.
        public var headingFilter: Degrees = Degrees(5)
        /// The circles whose crossings are reported. Their names must differ.
        public var regions: [Region] = []
        /// Address indexes, or folders of them. The default is `/var/lib/pinfix/maps`, where `pinfix` puts them.
        public var indexPaths: [String] = [Geocoder.defaultFolder]
        /// Whether sentences with no checksum count. By default they do not.
        public var acceptsMissingChecksums: Bool = false

        /// Creates the default configuration.
        public init() {}

        func check() throws(GPSError) {
            let times = Duration.zero...Duration.seconds(10_000_000)
            try GPSError.require(timeout > .zero && times.contains(timeout), "timeout must be above 0, up to 10^7 s")
            try GPSError.require(times.contains(coldStart), "coldStart must be from 0 to 10^7 s")
            try GPSError.require(times.contains(warmUp), "warmUp must be from 0 to 10^7 s")
            try GPSError.require(accuracy.value >= 0, "accuracy must be 0 m or more")
            try GPSError.require(distanceFilter.value >= 0, "distanceFilter must be 0 m or more")
            try GPSError.require(trackAccuracy.value > 0, "trackAccuracy must be above 0 m")
            try GPSError.require((0...180).contains(headingFilter.value), "headingFilter must be from 0° to 180°")
            let areCircles = regions.allSatisfy { $0.radius.value > 0 && $0.radius.value.isFinite }
            try GPSError.require(areCircles, "each region's radius must be above 0 m, and finite")
            try GPSError.require(Set(regions.map(\.name)).count == regions.count, "each region needs its own name")
        }

        func settings(for request: Request) -> LocatorSettings {
            var settings = Self.usual
            settings.mode = request.isSearch ? .once : .track
            settings.accuracy = accuracy
            settings.timeout = timeout
            settings.coldStart = coldStart
            settings.warmUp = warmUp
            settings.distanceFilter = distanceFilter
            settings.tracksWeakFixes = trackAccuracy != settings.trackAccuracy
            settings.trackAccuracy = trackAccuracy
            settings.headingFilter = headingFilter
            settings.regions = regions
            // A pause would close the port, which other callers may be sharing.
            settings.autoPause = false
            return settings
        }
    }
}
