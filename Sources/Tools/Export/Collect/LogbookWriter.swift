import Geo
import PinfixLinux
import PinfixText

/// Writes a journey's trips as the rows of `pinfix trips --format csv --excel`.
final class LogbookWriter: JourneyWriter {
    let needsTrips: Bool = true
    private let output: Output
    private let regions: [Region]
    private let units: Units
    private var trips: [TripList.Listed] = []

    init(_ output: Output, regions: [Region], units: Units) {
        self.output = output
        self.regions = regions
        self.units = units
    }

    func add(waypoint: PlacedEvent) {}

    func add(point: PlacedEvent, toTrack number: Int) {}

    func endTrack() {}

    func endJournal(trips: [TripList.Listed]) { self.trips += trips }

    func finish() throws(Failure) {
        try Logbook(trips, regions: regions, units: units).writeCSV(by: nil, to: output, isForExcel: true)
    }
}
