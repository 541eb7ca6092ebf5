import Geo

/// What a GGA, GNS, RMC or GLL sentence states.
struct PositionSentence {
    let kind: SentenceKind
    let talker: UInt32
    var time: Int32?
    var coordinate: Coordinate?
    /// Whether the receiver says that it measured the position.
    var isValid: Bool = false
    var satellitesUsed: Int?
    var hdop: Double?
    var altitude: Metres?
    var motion: Motion = Motion()
    var date: CalendarDate?
    var variation: Degrees?

    /// GGA and GNS tell dead reckoning from a fix on every receiver, RMC and GLL only on newer ones.
    @inline(__always) var authority: UInt8 { kind == .gll ? 1 : kind == .rmc ? 2 : 3 }

    /// `kind` is one of the four. Where it is a literal, only its own case is compiled.
    @_transparent init(_ sentence: Sentence, kind: SentenceKind, recent: inout RecentFields) {
        self.kind = kind
        talker = sentence.talker
        var fields = sentence.fields
        switch kind {
        case .rmc:
            time = fields.timeOfDay(&recent)
            let status = fields.letter()
            coordinate = fields.coordinate(&recent)
            motion.metresPerSecond = fields.knots()
            motion.course = fields.direction()
            date = fields.value(recalling: &recent.rmcDate) { $0.shortDate() }
            variation = fields.eastward()
            // The navigational status that NMEA 4.10 adds after the mode is V on good fixes too, so it is not read.
            isValid = status == code("A") && !fields.modeDeniesFix()
        case .gll:
            coordinate = fields.coordinate(&recent)
            time = fields.timeOfDay(&recent)
            isValid = fields.letter() == code("A") && !fields.modeDeniesFix()
        default:
            time = fields.timeOfDay(&recent)
            coordinate = fields.coordinate(&recent)
            // Quality 6 is dead reckoning, 7 manual input and 8 a simulator.
            isValid = kind == .gns ? fields.hasMeasuredMode() : (1...5).contains(fields.integer() ?? 0)
            satellitesUsed = fields.integer()
            hdop = fields.decimal()
            if let height = fields.signedDecimal() { altitude = Metres(height) }
        }
    }
}

struct Motion {
    var metresPerSecond: Double?
    var course: Degrees?

    @inline(__always) mutating func fillGaps(from other: Motion) {
        if metresPerSecond == nil { metresPerSecond = other.metresPerSecond }
        if case .none = course { course = other.course }
    }
}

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

    @inline(__always) mutating func read(_ sentence: Sentence, kind: SentenceKind) {
        kinds.insert(kind)
        switch kind {
        case .gsa: if hdop == nil { readGSA(sentence) }
        case .vtg: readVTG(sentence.fields)
        case .hdg, .hdm, .hdt, .ths: readHeading(sentence.fields, kind: kind)
        case .gga, .gns, .rmc, .gll, .gsv, .zda, .gst: break
        }
    }

    private mutating func readGSA(_ sentence: Sentence) {
        var fields = sentence.fields
        fields.skip()
        guard let dimensions = fields.integer(), dimensions >= 2 else { return }
        fields.skip(sentence.gsaLayout.places + 1)
        hdop = fields.decimal()
    }

    private mutating func readVTG(_ start: Fields) {
        var fields = start
        let course = fields.direction()
        if fields.digits(shaped: "T,,M,") == nil { fields.skip(3) }
        var speed = fields.knots()
        _ = fields.letter()
        if speed == nil { speed = fields.decimal().map { $0 / 3.6 } } else { fields.skip() }
        _ = fields.letter()
        if !fields.modeDeniesFix() { motion.fillGaps(from: Motion(metresPerSecond: speed, course: course)) }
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
