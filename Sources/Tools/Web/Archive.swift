import Geo
import Geocoder
import PinfixControl
import PinfixExport
import PinfixHTTP
import PinfixHistory
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords
import PinfixSettings
import PinfixText

/// What the page reads from the card: the journal, `where.txt` and the indexes. Every method waits for the disk.
///
/// No path comes from a request. A request chooses only a span of time or an area.
struct Archive: Sendable {
    /// The lines of `where.txt` that the page shows.
    private static let recentLineCount: Int = 20
    /// The trips of this many days are listed until the user chooses a span.
    private static let usualDays: Int = 7

    /// The settings are read anew for each request, since the regions change while the page is open.
    let loadSettings: @Sendable () throws(Failure) -> Settings
    let leaflet: Leaflet

    func recentLines() throws(Failure) -> Reply {
        guard let path = try loadSettings().serviceJournal.readable else { return Reply([], type: .text) }
        let lines = try ReadableFile(path).lastLines(Self.recentLineCount)
        return Reply(Array(lines.map { $0 + "\n" }.joined().utf8), type: .text)
    }

    func track(_ request: Request) throws(Failure) -> Reply {
        let settings = try loadSettings()
        return Reply(try LiveMap.track(of: try journey(request, settings), units: settings.units), type: .json)
    }

    func tags() throws(Failure) -> Reply {
        let settings = try loadSettings()
        return Reply(LiveMap.tags(try settings.tagBook { _ in }.tags, units: settings.units), type: .json)
    }

    func streets(_ request: Request) throws(Failure) -> Reply {
        let edges = ["south", "west", "north", "east"].compactMap { request.fields[$0].flatMap { Double($0) } }
        guard edges.count == 4, edges[0] <= edges[2],
            let southWest = Coordinate(latitude: edges[0], longitude: edges[1]),
            let northEast = Coordinate(latitude: edges[2], longitude: edges[3])
        else { throw Failure(.usage, "That is not an area.", remedy: "Give south, west, north and east in degrees.") }
        let geocoder = Geocoder(indexPaths: try loadSettings().indexPaths)
        return Reply(LiveMap.streets(southWest: southWest, northEast: northEast, from: geocoder), type: .json)
    }

    func trips(_ request: Request) throws(Failure) -> Reply {
        let settings = try loadSettings()
        var request = request
        if request.span("since") == nil, request.span("until") == nil {
            request.fields["since"] = Today(journals: [settings.output]).date(daysAgo: Self.usualDays - 1)?.iso8601
        }
        return Reply(LiveMap.trips(try logbook(request, settings), since: request.span("since")), type: .json)
    }

    func writeTrips(_ request: Request, to output: Output) throws(Failure) {
        try logbook(request, try loadSettings()).writeCSV(by: nil, to: output, isForExcel: false)
    }

    func writeFixes(_ request: Request, as format: ExportFormat, to output: Output) throws(Failure) {
        try format.write(try journey(request, try loadSettings()), to: output)
    }

    func writeMap(_ request: Request, to output: Output) throws(Failure) {
        let settings = try loadSettings()
        var page = MapPage(geocoder: Geocoder(indexPaths: settings.indexPaths), leaflet: leaflet)
        page.title = Files.name(of: settings.output)
        page.regions = settings.locator.regions
        page.units = settings.units
        try page.write(try journey(request, settings), to: output)
    }

    private func journey(_ request: Request, _ settings: Settings) throws(Failure) -> Journey {
        let span = try Span(request, settings)
        return try Journey(journals: span.journals, waiting: span.waiting, window: span.window, warn: { _ in })
    }

    private func logbook(_ request: Request, _ settings: Settings) throws(Failure) -> Logbook {
        let span = try Span(request, settings)
        var list = try TripList(journals: span.journals, waiting: span.waiting, window: span.window, warn: { _ in })
        list.dropTripsThatBeganEarlier()
        return Logbook(list, regions: settings.locator.regions, units: settings.units)
    }
}

/// The part of the service's journal that a request asks for.
private struct Span {
    /// It is empty on a new box, which has no journal yet.
    let journals: [String]
    let waiting: WaitingRecords
    let window: TimeWindow

    init(_ request: Request, _ settings: Settings) throws(Failure) {
        let waiting = settings.waitingRecords(for: [settings.output]) { _ in }
        let journals = try settings.isJournalBegun(waiting: waiting) ? [settings.output] : []
        self.waiting = waiting
        self.journals = journals
        window = try TimeWindow(
            since: request.span("since"), until: request.span("until"),
            today: Today(journals: journals, waiting: waiting), warn: { _ in })
    }
}

extension Request {
    /// One end of a span of time. A form sends an empty text for a date that was left open.
    fileprivate func span(_ name: String) -> String? { fields[name].flatMap { $0.isEmpty ? nil : $0 } }
}
