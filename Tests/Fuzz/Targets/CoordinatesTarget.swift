import Geo
import Geocoder
import PinfixText

func fuzzCoordinates(_ trial: Trial) {
    let text = String(decoding: trial.bytes, as: UTF8.self)
    let place: Coordinate
    do throws(CoordinateError) {
        place = try Coordinate(parsing: text)
    } catch {
        requireOneLine(error.description)
        return require(error.description.utf8.count < 700, "a complaint is short", error)
    }
    require(abs(place.latitude) <= 90 && abs(place.longitude) <= 180, "a position is on Earth", place)
    for variant in [" \t\(text) \r\n", "\u{FEFF}" + text, text.asciiLowercased] where variant.utf8.count <= 1024 {
        requireEqual(try? Coordinate(parsing: variant), place, "spaces, a byte order mark and case change nothing")
    }
    let (north, east) = (place.latitude.spelled(decimals: 9), place.longitude.spelled(decimals: 9))
    let angles = [sexagesimal(place.latitude, "N", "S"), sexagesimal(place.longitude, "E", "W")]
    let spelling = trial.pick([
        "\(north),\(east)", "\(north) \(east)", "geo:\(north),\(east);u=5", "lon=\(east) lat=\(north)",
        "\(angles[0]) \(angles[1])", "\(angles[1]), \(angles[0])",
    ])
    let distance = (try? Coordinate(parsing: spelling))?.distance(to: place)
    require(distance ?? Metres(1) < Metres(0.1), "every spelling of a position reads back", spelling)
}

private func sexagesimal(_ degrees: Double, _ positive: String, _ negative: String) -> String {
    let milliseconds = Int((abs(degrees) * 3_600_000).rounded())
    let seconds = (Double(milliseconds % 60_000) / 1000).spelled(decimals: 3)
    return "\(milliseconds / 3_600_000)°\(milliseconds / 60_000 % 60)'\(seconds)\"\(degrees < 0 ? negative : positive)"
}
