import Geo
import PinfixControl
import PinfixExport
import PinfixHTTP
import PinfixLinux
import PinfixRecords
import PinfixSettings
import PinfixText

/// Answers the requests that have passed the gate. docs/interfaces.md lists them.
final class Router {
    /// Each download has a thread and about 3 MB, or more for a map.
    private static let mostDownloads: Int = 4
    /// With that many running, a download that has stalled for this long makes room for a new one of the same host.
    private static let longestStallWhenFull: Duration = .seconds(1)
    /// The service has room for 32 clients, and the commands must find some of it free.
    private static let mostOrders: Int = 16

    private let settings: Settings
    private let archive: Archive
    private let files: PageFiles
    private let feed: StatusFeed
    private var orders: [Order] = []
    private var downloads: [Download] = []
    /// Reading a span of the journal can take long, so the small readings have a queue of their own.
    private let journalQueue: ReadingQueue = ReadingQueue()
    private let quickQueue: ReadingQueue = ReadingQueue()

    init(settings: Settings, archive: Archive) {
        self.settings = settings
        self.archive = archive
        files = PageFiles(leaflet: archive.leaflet)
        feed = StatusFeed(settings)
    }

    func advance(_ poller: inout Poller, at now: Instant) {
        let count = downloads.count
        downloads = downloads.filter { $0.advance(&poller, at: now) }
        if downloads.count < count { Heap.trim() }
        orders = orders.filter { $0.advance(&poller, at: now) }
        journalQueue.advance(&poller)
        quickQueue.advance(&poller)
        feed.advance(&poller, at: now)
    }

    func serve(_ exchange: Exchange, at now: Instant) {
        let request = exchange.request
        do throws(Failure) {
            if let button = Button(rawValue: request.path) {
                guard request.method == "POST" else { return refuseMethod(of: exchange, allowing: "POST") }
                try press(button, for: exchange, at: now)
            } else {
                guard request.onlyReads else { return refuseMethod(of: exchange, allowing: "GET, HEAD") }
                try get(exchange, at: now)
            }
        } catch {
            exchange.answer(with: Reply(error))
        }
    }

    private func get(_ exchange: Exchange, at now: Instant) throws(Failure) {
        let (request, archive) = (exchange.request, archive)
        func download(_ type: MediaType, _ write: @escaping @Sendable (Output) throws(Failure) -> Void) throws(Failure)
        {
            guard makeRoomForDownload(of: exchange.peer, at: now) else {
                return exchange.answer(with: .busy(.serviceUnavailable, "Too many downloads are running."))
            }
            downloads.append(try Download(named: Files.name(of: request.path), type: type, for: exchange, write: write))
        }
        switch request.path {
        case "/": exchange.answer(with: files.page)
        case "/page.js": exchange.answer(with: files.script)
        case "/page.css": exchange.answer(with: files.style)
        case "/events": feed.add(exchange)
        case "/status.json": try askForStatus(exchange, at: now)
        case "/where.txt": quickQueue.add(exchange) { () throws(Failure) in try archive.recentLines() }
        case "/streets.json": quickQueue.add(exchange) { () throws(Failure) in try archive.streets(request) }
        case "/track.json": journalQueue.add(exchange) { () throws(Failure) in try archive.track(request) }
        case "/tags.json": journalQueue.add(exchange) { () throws(Failure) in try archive.tags() }
        case "/trips.json": journalQueue.add(exchange) { () throws(Failure) in try archive.trips(request) }
        case "/trips.csv": try download(.csv) { output throws(Failure) in try archive.writeTrips(request, to: output) }
        case "/fixes.csv":
            try download(.csv) { output throws(Failure) in try archive.writeFixes(request, as: .csv, to: output) }
        case "/fixes.gpx":
            try download(.gpx) { output throws(Failure) in try archive.writeFixes(request, as: .gpx, to: output) }
        case "/map.html": try download(.html) { output throws(Failure) in try archive.writeMap(request, to: output) }
        default: exchange.answer(with: Reply(.notFound, "There is nothing at this address. The page is at /."))
        }
    }

    private func press(_ button: Button, for exchange: Exchange, at now: Instant) throws(Failure) {
        let request = try button.request(fields: exchange.request.fields)
        try order(request, for: exchange, at: now) { [units = settings.units] answer throws(Failure) in
            Reply(.ok, try answer.outcome(of: request, in: units))
        }
    }

    private func askForStatus(_ exchange: Exchange, at now: Instant) throws(Failure) {
        do throws(Failure) {
            try order(.status, for: exchange, at: now) { Reply($0.status) }
        } catch {
            guard error.status == .unavailable else { throw error }
            let journal = settings.output
            quickQueue.add(exchange) { Reply(Status(withoutServiceFrom: journal)) }
        }
    }

    private func order(
        _ request: ControlRequest, for exchange: Exchange, at now: Instant,
        reply: @escaping (Answer) throws(Failure) -> Reply
    ) throws(Failure) {
        // Nothing may keep someone from silencing an alarm.
        guard request == .silence || orders.count < Self.mostOrders else {
            return exchange.answer(with: .busy(.serviceUnavailable, "Too many requests wait for the service."))
        }
        orders.append(try Order(request, socket: settings.socket, for: exchange, at: now, reply: reply))
    }

    /// Returns whether another download may begin.
    private func makeRoomForDownload(of host: SocketAddress.Host, at now: Instant) -> Bool {
        guard downloads.count >= Self.mostDownloads else { return true }
        let stalled = downloads.first { download in
            download.peer == host && download.stalledSince.map { now - $0 >= Self.longestStallWhenFull } == true
        }
        stalled?.cancel()
        return stalled != nil
    }

    private func refuseMethod(of exchange: Exchange, allowing methods: String) {
        var reply = Reply(.methodNotAllowed, "This address takes only \(methods).")
        reply.head.headers["Allow"] = methods
        exchange.answer(with: reply)
    }
}

extension Reply {
    fileprivate init(_ status: Status) { self.init(Array((status.line(.json) + "\n").utf8), type: .json) }
}
