import Geo
import Geocoder
import PinfixLinux
import PinfixLocation

/// A GPS receiver, or a saved log of one, for `async` code.
///
///     let gps = GPS(.device("/dev/ttyUSB0"))
///     let position = try await gps.fix()
///     print(position.address.text ?? "nowhere")
///
/// The port is open only while a call or a loop needs it, and all that run at once on one `GPS` share it. On a replay
/// each of them reads the whole log for itself. The work is done on the library's own threads, so no task is blocked.
public final class GPS: Sendable {
    private let source: Source
    private let configuration: Configuration
    private let reader: Reader
    /// The thread for `address(of:)`, since reading an index may have to wait for the disk.
    private let lookups: WorkerThread = WorkerThread()
    /// Only the `lookups` thread uses the geocoder.
    private nonisolated(unsafe) let geocoder: Geocoder

    /// Creates a receiver. Nothing is opened or checked before it is first used.
    public init(_ source: Source = .automatic, configuration: Configuration = Configuration()) {
        self.source = source
        self.configuration = configuration
        reader = Reader(source: source, configuration: configuration)
        geocoder = Geocoder(indexPaths: configuration.indexPaths)
    }

    /// Searches until a fix is within ``Configuration/accuracy``, has stopped improving, or time has run out.
    ///
    /// - Returns: The best fix of the search. Its ``Position/accuracy`` may be worse than was asked for.
    /// - Throws: ``GPSError`` if there was no fix at all, or `CancellationError`. Either way the search has let go of
    ///   the port by then.
    public func fix() async throws -> Position {
        let queue = try subscribe(Request(isSearch: true) { $0.kind == .position })
        var best: Position?
        while let event = try await queue.next() { best = event.position }
        guard let best else { throw CancellationError() }
        return best
    }

    /// The first usable position, and then one for each ``Configuration/distanceFilter`` moved.
    public func positions() -> Updates<Position> { Updates(gps: self) { $0.kind == .position ? $0.position : nil } }

    /// Each crossing of the edge of one of ``Configuration/regions``.
    public func regionEvents() -> Updates<RegionEvent> { Updates(gps: self) { RegionEvent($0) } }

    /// The first heading, and then one for each turn of ``Configuration/headingFilter``.
    public func headings() -> Updates<Heading> { Updates(gps: self) { $0.kind == .heading ? $0.heading : nil } }

    /// Positions, crossings, headings, and the signal's comings and goings, in the order in which they happened.
    public func events() -> Updates<Event> { Updates(gps: self) { $0 } }

    /// The address of any place, with no network and no receiver.
    ///
    /// An `accuracy` too poor to tell houses apart yields the street. A damaged index is no error: the nearest town is
    /// given, and `indexProblem` says why.
    ///
    /// - Throws: ``GPSError`` with the code ``GPSError/Code/system`` if no thread can be started.
    public func address(of place: Coordinate, accuracy: Metres? = nil) async throws -> Address {
        try await withCheckedThrowingContinuation { caller in
            do throws(Errno) {
                try lookups.submit { caller.resume(returning: self.geocoder.address(of: place, accuracy: accuracy)) }
            } catch {
                caller.resume(throwing: GPSError(error))
            }
        }
    }

    func subscribe(_ request: Request) throws -> EventQueue {
        try Task.checkCancellation()
        try source.check()
        try configuration.check()
        // Each caller gets its own reader of a saved log. A shared one would be half read when the second caller
        // joined.
        let chosen = source.isLive ? reader : Reader(source: source, configuration: configuration)
        return try chosen.subscribe(request)
    }
}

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
                return try await lease?.queue.next().flatMap(pick)
            }
        }

        let gps: GPS
        let pick: @Sendable (Event) -> Element?

        /// Creates a track, which starts when it is first asked for an element.
        public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(updates: self) }
    }
}

/// Ends a subscription when its iterator is dropped. The queue's own `deinit` cannot, as the reading thread keeps it
/// alive.
private final class Lease {
    let queue: EventQueue

    init(_ queue: EventQueue) { self.queue = queue }

    deinit { queue.abandon() }
}
