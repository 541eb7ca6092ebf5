/// One GSV sentence: a page of a talker's list of the satellites in view.
struct GSVPage {
    let talker: SkySystem
    let isFirst: Bool
    let isLast: Bool
    /// The fields after the heading, to be read with `sighting()`.
    let sightings: Fields

    @_transparent init(_ sentence: Sentence) {
        var fields = sentence.fields
        let pages: Int
        let page: Int
        if let digits = fields.digits(shaped: "0,0,00,") {
            pages = digits.digit(at: 0)
            page = digits.digit(at: 2)
        } else {
            pages = fields.integer() ?? 0
            page = fields.integer() ?? 0
            fields.skip()
        }
        talker = SkySystem(talker: sentence.talker)
        isFirst = page <= 1
        isLast = page >= pages
        sightings = fields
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
        var ahead = self
        if let head = ahead.digits(shaped: "00,00,00") {
            var sighting = Sighting(
                number: head.pair(at: 0), elevation: head.pair(at: 3), azimuth: head.pair(at: 6) &* 10, strength: 0)
            if let tail = ahead.digits(shaped: "0,00,") {
                sighting.azimuth &+= tail.digit(at: 0)
                sighting.strength = tail.pair(at: 2)
                self = ahead
                return sighting
            }
            if let tail = ahead.digits(shaped: "0,") {
                sighting.azimuth &+= tail.digit(at: 0)
                sighting.strength = min(ahead.wholePart() ?? 0, 99)
                self = ahead
                return sighting
            }
        }
        // Handing over a copy lets the cursor stay in a register.
        var copy = self
        defer { self = copy }
        return copy.sightingOfOddWidth()
    }

    @inline(never) private mutating func sightingOfOddWidth() -> Sighting? {
        let number = integer()
        if isAtEnd { return nil }
        let elevation = wholePart()
        let azimuth = wholePart()
        let strength = wholePart()
        guard let number else { return nil }
        return Sighting(
            number: number, elevation: elevation ?? -1, azimuth: azimuth ?? -1, strength: min(strength ?? 0, 99))
    }
}
