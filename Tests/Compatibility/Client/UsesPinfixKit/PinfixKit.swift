import PinfixKit
import Probes

func creation(source: GPS.Source, configuration: GPS.Configuration, path: String, baud: Int?) {
    isClass(PinfixKit.GPS.self)
    isSendable(GPS.self)
    isValue(GPS.Source.self)
    same(type(of: GPS()), GPS.self)
    same(type(of: GPS(source)), GPS.self)
    same(type(of: GPS(configuration: configuration)), GPS.self)
    same(type(of: GPS(source, configuration: configuration)), GPS.self)
    same(type(of: GPS.Source.automatic), GPS.Source.self)
    same(type(of: GPS.Source.device(path)), GPS.Source.self)
    same(type(of: GPS.Source.device(path, baud: baud)), GPS.Source.self)
    same(type(of: GPS.Source.replay(path)), GPS.Source.self)
}

func configuration() {
    isValue(GPS.Configuration.self)
    same(type(of: GPS.Configuration()), GPS.Configuration.self)
    writes(\GPS.Configuration.accuracy, as: Metres.self)
    writes(\GPS.Configuration.distanceFilter, as: Metres.self)
    writes(\GPS.Configuration.trackAccuracy, as: Metres.self)
    writes(\GPS.Configuration.timeout, as: Duration.self)
    writes(\GPS.Configuration.coldStart, as: Duration.self)
    writes(\GPS.Configuration.headingFilter, as: Degrees.self)
    writes(\GPS.Configuration.regions, as: [Region].self)
    writes(\GPS.Configuration.indexPaths, as: [String].self)
    writes(\GPS.Configuration.acceptsMissingChecksums, as: Bool.self)
}

func calls(gps: GPS, here: Coordinate, accuracy: Metres?) async throws {
    same(type(of: try await gps.fix()), GPS.Position.self)
    same(type(of: try await gps.address(of: here)), Address.self)
    same(type(of: try await gps.address(of: here, accuracy: accuracy)), Address.self)
}

func sequences(gps: GPS) {
    same(type(of: gps.positions()), GPS.Updates<GPS.Position>.self)
    same(type(of: gps.regionEvents()), GPS.Updates<GPS.RegionEvent>.self)
    same(type(of: gps.headings()), GPS.Updates<GPS.Heading>.self)
    same(type(of: gps.events()), GPS.Updates<GPS.Event>.self)
}

func iteration<Element: Sendable>(updates: GPS.Updates<Element>) async throws {
    isSendable(GPS.Updates<Element>.self)
    for try await element in updates { same(type(of: element), Element.self) }
    var iterator: GPS.Updates<Element>.AsyncIterator = updates.makeAsyncIterator()
    same(type(of: try await iterator.next()), Element?.self)
    let _: any AsyncIteratorProtocol = iterator
    let _: any AsyncSequence<Element, any Error> = updates
}

func positions() {
    isValue(GPS.Position.self)
    isValue(GPS.Heading.self)
    reads(\GPS.Position.fix, as: Fix.self)
    reads(\GPS.Position.accuracy, as: Metres?.self)
    reads(\GPS.Position.address, as: Address.self)
    reads(\GPS.Position.heading, as: GPS.Heading?.self)
    reads(\GPS.Position.regions, as: [String].self)
    reads(\GPS.Position.coordinate, as: Coordinate.self)
    reads(\GPS.Heading.trueNorth, as: Degrees?.self)
    reads(\GPS.Heading.magnetic, as: Degrees?.self)
    reads(\GPS.Heading.isFromCompass, as: Bool.self)
}

func events() {
    isValue(GPS.Event.self)
    isValue(GPS.Event.Kind.self)
    isValue(GPS.RegionEvent.self)
    isDescribed(GPS.Event.Kind.self)
    same(type(of: GPS.Event.Kind.position), GPS.Event.Kind.self)
    same(type(of: GPS.Event.Kind.inside), GPS.Event.Kind.self)
    same(type(of: GPS.Event.Kind.enter), GPS.Event.Kind.self)
    same(type(of: GPS.Event.Kind.exit), GPS.Event.Kind.self)
    same(type(of: GPS.Event.Kind.heading), GPS.Event.Kind.self)
    same(type(of: GPS.Event.Kind.lost), GPS.Event.Kind.self)
    same(type(of: GPS.Event.Kind.found), GPS.Event.Kind.self)
    reads(\GPS.Event.Kind.description, as: String.self)
    reads(\GPS.Event.kind, as: GPS.Event.Kind.self)
    reads(\GPS.Event.position, as: GPS.Position?.self)
    reads(\GPS.Event.region, as: Region?.self)
    reads(\GPS.Event.heading, as: GPS.Heading?.self)
    reads(\GPS.Event.problem, as: GPSError?.self)
    reads(\GPS.RegionEvent.kind, as: GPS.Event.Kind.self)
    reads(\GPS.RegionEvent.region, as: Region.self)
    reads(\GPS.RegionEvent.position, as: GPS.Position.self)
}

func errors() {
    isValue(PinfixKit.GPSError.self)
    isValue(GPSError.Code.self)
    isError(GPSError.self)
    isDescribed(GPSError.self)
    isDescribed(GPSError.Code.self)
    same(type(of: GPSError.Code.noReceiver), GPSError.Code.self)
    same(type(of: GPSError.Code.permission), GPSError.Code.self)
    same(type(of: GPSError.Code.busy), GPSError.Code.self)
    same(type(of: GPSError.Code.noData), GPSError.Code.self)
    same(type(of: GPSError.Code.notNMEA), GPSError.Code.self)
    same(type(of: GPSError.Code.noSignal), GPSError.Code.self)
    same(type(of: GPSError.Code.settings), GPSError.Code.self)
    same(type(of: GPSError.Code.system), GPSError.Code.self)
    reads(\GPSError.code, as: GPSError.Code.self)
    reads(\GPSError.description, as: String.self)
    reads(\GPSError.Code.description, as: String.self)
}

func geocoderComesWithTheImport(text: String) throws(CoordinateError) {
    same(type(of: Geocoder(indexPaths: []).address(of: try Coordinate(parsing: text))), Address.self)
}

func typesThatComeWithTheImport() {
    isValue(Address.self)
    isValue(Address.Match.self)
    isValue(CalendarDate.self)
    isValue(CompassReading.self)
    isValue(Coordinate.self)
    isValue(Degrees.self)
    isValue(Epoch.self)
    isValue(Fix.self)
    isValue(Metres.self)
    isValue(Region.self)
    isValue(Timestamp.self)
}
