/// A reading of a clock that never jumps: the monotonic clock, or a replayed log's own time.
package struct Instant: Hashable, Comparable, Sendable {
    package var sinceStart: Duration

    package init(sinceStart: Duration) { self.sinceStart = sinceStart }

    package static let zero: Instant = Instant(sinceStart: .zero)

    package static func < (left: Instant, right: Instant) -> Bool { left.sinceStart < right.sinceStart }
    package static func - (left: Instant, right: Instant) -> Duration { left.sinceStart - right.sinceStart }
    package static func + (left: Instant, right: Duration) -> Instant { Instant(sinceStart: left.sinceStart + right) }

    /// The earlier of two deadlines, either of which may be absent.
    package static func earliest(_ first: Instant?, _ second: Instant?) -> Instant? {
        guard let first, let second else { return first ?? second }
        return min(first, second)
    }
}

extension Duration {
    package var inSeconds: Double { Double(components.seconds) + Double(components.attoseconds) / 1e18 }

    package var wholeMilliseconds: Int64 { components.seconds * 1000 + components.attoseconds / 1_000_000_000_000_000 }
}
