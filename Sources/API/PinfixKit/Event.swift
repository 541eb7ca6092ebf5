import Geo
import PinfixLocation

extension GPS {
    /// Something that happened while tracking.
    public struct Event: Hashable, Sendable {
        /// What happened. Later versions may add more kinds.
        public struct Kind: Hashable, Sendable, CustomStringConvertible {
            /// The word that the journal has for it, such as `enter`.
            public let description: String

            /// The receiver has moved.
            public static let position: Kind = Kind(description: "position")
            /// The first fix lies in a region.
            public static let inside: Kind = Kind(description: "inside")
            /// The receiver has come into a region.
            public static let enter: Kind = Kind(description: "enter")
            /// The receiver has left a region.
            public static let exit: Kind = Kind(description: "exit")
            /// The heading has turned.
            public static let heading: Kind = Kind(description: "heading")
            /// Usable fixes have stopped, or never began. Tracking goes on.
            public static let lost: Kind = Kind(description: "lost")
            /// Fixes come again.
            public static let found: Kind = Kind(description: "found")
        }

        /// What happened.
        public let kind: Kind
        /// Where it happened. It is nil for ``Kind/heading`` and ``Kind/lost``.
        public internal(set) var position: Position?
        /// The region of ``Kind/inside``, ``Kind/enter`` and ``Kind/exit``.
        public internal(set) var region: Region?
        /// The new heading of ``Kind/heading``.
        public internal(set) var heading: Heading?
        /// The reason for ``Kind/lost``.
        public internal(set) var problem: GPSError?

        /// Whether the event may be dropped for a slow reader, because the next one of its kind replaces it.
        var isRoutine: Bool { kind == .position || kind == .heading }
    }

    /// The receiver has crossed the edge of a region, or began within it.
    public struct RegionEvent: Hashable, Sendable {
        /// ``Event/Kind/inside``, ``Event/Kind/enter`` or ``Event/Kind/exit``.
        public let kind: Event.Kind
        /// The region, as it was configured.
        public let region: Region
        /// The position that proved it.
        public let position: Position

        init?(_ event: Event) {
            guard let region = event.region, let position = event.position else { return nil }
            kind = event.kind
            self.region = region
            self.position = position
        }
    }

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

        /// Creates a position, such as a test needs.
        public init(
            fix: Fix, accuracy: Metres? = nil, address: Address = Address(match: .none), heading: Heading? = nil,
            regions: [String] = []
        ) {
            self.fix = fix
            self.accuracy = accuracy
            self.address = address
            self.heading = heading
            self.regions = regions
        }

        init(_ place: Place) {
            self.init(
                fix: place.position.fix, accuracy: place.position.accuracy,
                address: place.address ?? Address(match: .none), heading: place.position.heading.map(Heading.init),
                regions: place.position.regions)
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

        /// Creates a heading, such as a test needs.
        public init(trueNorth: Degrees?, magnetic: Degrees? = nil, isFromCompass: Bool = false) {
            self.trueNorth = trueNorth
            self.magnetic = magnetic
            self.isFromCompass = isFromCompass
        }

        init(_ heading: PinfixLocation.Heading) {
            self.init(
                trueNorth: heading.trueNorth, magnetic: heading.magnetic, isFromCompass: heading.source == .compass)
        }
    }
}
