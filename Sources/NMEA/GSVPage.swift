/// One GSV sentence: a page of a talker's list of the satellites in view.
struct GSVPage {
    let talker: SkySystem
    let isFirst: Bool
    let isLast: Bool
    /// The fields after the heading, to be read with `sighting()`.
    let sightings: Fields

    @inline(__always) init(_ sentence: Sentence) {
        var fields: Fields = sentence.fields
        let pages: Int
        let page: Int
        if let digits = fields.digits(shaped: "0,0,00,") {
            (pages, page) = (digits.digit(at: 0), digits.digit(at: 2))
        } else {
            (pages, page) = (fields.integer() ?? 0, fields.integer() ?? 0)
            fields.skip()
        }
        talker = SkySystem(talker: sentence.talker)
        (isFirst, isLast, sightings) = (page <= 1, page >= pages, fields)
    }
}

/// One satellite's four fields in GSV. An angle that is not stated is -1.
struct Sighting {
    var number: Int
    var elevation: Int
    var azimuth: Int
    var strength: Int
}

extension Fields {
    @inline(__always) mutating func sighting() -> Sighting? {
        var ahead: Fields = self
        if let head = ahead.digits(shaped: "00,00,0"), let azimuth = ahead.digits(shaped: "00,") {
            self = ahead
            return Sighting(
                number: head.pair(at: 0), elevation: head.pair(at: 3),
                azimuth: head.digit(at: 6) &* 100 &+ azimuth.pair(at: 0),
                strength: digits(shaped: "00,")?.pair(at: 0) ?? wholePart() ?? 0)
        }
        let number: Int? = integer()
        // A lone last field is the signal id of NMEA 4.10.
        if isAtEnd { return nil }
        let (elevation, azimuth, strength): (Int?, Int?, Int?) = (wholePart(), wholePart(), wholePart())
        guard let number else { return nil }
        return Sighting(number: number, elevation: elevation ?? -1, azimuth: azimuth ?? -1, strength: strength ?? 0)
    }
}
