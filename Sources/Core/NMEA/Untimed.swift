import Geo

/// What GSA, VTG and the heading sentences state. They carry no time, so their place in the stream assigns them.
struct Untimed {
    var kinds: SentenceKinds = SentenceKinds()
    var hdop: Double?
    var motion: Motion = Motion()
    var compass: CompassReading = CompassReading()

    /// Takes over whatever `later` states.
    mutating func update(with later: Untimed) {
        if let value = later.hdop { hdop = value }
        if let value = later.motion.metresPerSecond { motion.metresPerSecond = value }
        if let value = later.motion.course { motion.course = value }
        if let value = later.compass.trueHeading { compass.trueHeading = value }
        if let value = later.compass.magneticHeading { compass.magneticHeading = value }
        if let value = later.compass.variation { compass.variation = value }
    }

    @inline(__always) mutating func read(_ sentence: Sentence, kind: SentenceKind, sky: inout Sky) {
        kinds.insert(kind)
        switch kind {
        case .gsa: readGSA(sentence, sky: &sky)
        case .vtg: readVTG(sentence.fields)
        case .hdg, .hdm, .hdt, .ths: readHeading(sentence.fields, kind: kind)
        case .gga, .gns, .rmc, .gll, .gsv, .zda, .gst: break
        }
    }

    private mutating func readGSA(_ sentence: Sentence, sky: inout Sky) {
        // The standard has 12 places for satellites between two modes and three DOPs; receivers have more or fewer.
        let count = sentence.fieldCount
        let systemID = count == 17 ? nil : sentence.trailingID
        var places = count == 18 ? 12 : count &- (systemID == nil ? 5 : 6)
        let system = SkySystem(talker: sentence.talker, systemID: systemID)
        var fields = sentence.fields
        _ = fields.letter()
        let dimensions = fields.integer() ?? 0
        sky.beginUsed()
        while places > 0 {
            if let number = fields.integer() {
                sky.markUsed(number, of: system)
            } else {
                while places > 4, fields.digits(shaped: ",,,,") != nil { places &-= 4 }
            }
            places &-= 1
        }
        fields.skip()
        if let value = fields.decimal(), dimensions >= 2, hdop == nil { hdop = value }
    }

    private mutating func readVTG(_ start: Fields) {
        var fields = start
        var stated = Motion()
        stated.course = fields.direction()
        _ = (fields.letter(), fields.skip(), fields.letter())
        stated.metresPerSecond = fields.knots()
        _ = fields.letter()
        if stated.metresPerSecond != nil {
            fields.skip()
        } else if let kilometresPerHour = fields.decimal() {
            stated.metresPerSecond = kilometresPerHour / 3.6
        }
        _ = fields.letter()
        if !fields.modeDeniesFix() { motion.fillGaps(from: stated) }
    }

    private mutating func readHeading(_ start: Fields, kind: SentenceKind) {
        var fields = start
        guard let heading = fields.direction() else { return }
        if kind == .hdg {
            compass.magneticHeading = Self.withinCircle(heading.value + (fields.eastward()?.value ?? 0))
            if let variation = fields.eastward() { compass.variation = variation }
        } else if kind == .hdm {
            compass.magneticHeading = Self.withinCircle(heading.value)
        } else {
            let mode = fields.letter()
            let isMeasured = kind == .hdt || mode == code("A") || mode == code("D")
            if isMeasured { compass.trueHeading = Self.withinCircle(heading.value) }
        }
    }

    private static func withinCircle(_ degrees: Double) -> Degrees {
        Degrees(degrees < 0 ? degrees + 360 : degrees >= 360 ? degrees - 360 : degrees)
    }
}
