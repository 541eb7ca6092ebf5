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

        /// Whether the next one of its kind makes up for missing it.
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
}
