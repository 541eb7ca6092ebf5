import Geo
import PinfixLocation

extension GPS {
    /// A fix, with what pinfix makes of it.
    public struct Position: Hashable, Sendable {
        /// What the receiver said: place, time, altitude, speed and more. Its course is nil while it stands still.
        public let fix: Fix
        /// The radius that holds about two fixes in three, or nil if the receiver gives no way to tell.
        public let accuracy: Metres?
        /// The address of this very place. With no index, it names the nearest town.
        public let address: Address
        /// Which way the receiver points or moves, if that is known.
        public let heading: Heading?
        /// The names of the regions that it lies in.
        public let regions: [String]

        /// Where the receiver is.
        public var coordinate: Coordinate { fix.coordinate }

        init(_ position: PinfixLocation.Position, address: Address) {
            fix = position.fix
            accuracy = position.accuracy
            regions = position.regions
            self.address = address
            heading = position.heading.map { Heading($0) }
        }
    }

    /// A direction, clockwise from north. At least one of its two angles is known.
    public struct Heading: Hashable, Sendable {
        /// From true north, from 0° up to 360°.
        public let trueNorth: Degrees?
        /// From magnetic north, from 0° up to 360°.
        public let magnetic: Degrees?
        /// Whether a compass gave it. If not, it is the course over ground.
        public let isFromCompass: Bool

        init(_ heading: PinfixLocation.Heading) {
            trueNorth = heading.trueNorth
            magnetic = heading.magnetic
            isFromCompass = heading.source == .compass
        }
    }
}
