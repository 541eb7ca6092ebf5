extension GPS {
    /// What a receiver reports as it moves. Each loop over it is a new track, which begins with the loop.
    ///
    /// On a device it goes on through lost signal and unplugging, until the loop is left or its task is cancelled.
    /// A loop that falls 256 elements behind misses the oldest, positions and headings first. On a replay it misses
    /// nothing, and ends with the log.
    public struct Updates<Element: Sendable>: AsyncSequence, Sendable {
        /// One track. Dropping it lets go of the port.
        public struct AsyncIterator: AsyncIteratorProtocol {
            fileprivate let updates: Updates
            fileprivate var lease: Lease?

            /// The next element, or nil at the end of a replay.
            ///
            /// - Throws: ``GPSError`` if the source cannot be opened or never gives NMEA, or `CancellationError`.
            public mutating func next() async throws -> Element? {
                let pick = updates.pick
                if lease == nil {
                    lease = Lease(try updates.gps.subscribe(Request(isSearch: false) { pick($0) != nil }))
                }
                return try await lease?.mailbox.next().flatMap(pick)
            }
        }

        let gps: GPS
        let pick: @Sendable (Event) -> Element?

        /// Creates a track, which starts when it is first asked for an element.
        public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(updates: self) }
    }
}

/// Ends a subscription when its last holder goes. The mailbox cannot, as the reading thread holds that too.
private final class Lease {
    let mailbox: Mailbox

    init(_ mailbox: Mailbox) { self.mailbox = mailbox }

    deinit { mailbox.abandon() }
}
