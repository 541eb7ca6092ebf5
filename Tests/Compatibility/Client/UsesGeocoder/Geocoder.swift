import Geocoder
import Probes

func lookups(geocoder: Geocoder, paths: [String], here: Coordinate, accuracy: Metres?) {
    isClass(Geocoder.self)
    same(type(of: Geocoder(indexPaths: paths)), Geocoder.self)
    same(type(of: geocoder.address(of: here)), Address.self)
    same(type(of: geocoder.address(of: here, accuracy: accuracy)), Address.self)
}

func parsing(text: String) throws(CoordinateError) {
    same(type(of: try Coordinate(parsing: text)), Coordinate.self)
    isValue(CoordinateError.self)
    isError(CoordinateError.self)
    isDescribed(CoordinateError.self)
    reads(\CoordinateError.description, as: String.self)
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
