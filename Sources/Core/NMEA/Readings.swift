import Geo

/// What a GGA, GNS, RMC or GLL sentence states.
struct PositionSentence {
    let kind: SentenceKind
    let talker: UInt32
    var time: Int32?
    var coordinate: Coordinate?
    /// Why there is no coordinate, if there is none.
    var flaw: Refusal = .unreadableCoordinates
    var status: FixStatus = .void
    var satellitesUsed: Int?
    var hdop: Double?
    var altitude: Metres?
    var geoidSeparation: Metres?
    var motion: Motion = Motion()
    var date: CalendarDate?
    var variation: Degrees?

    /// Whether the receiver says that it measured the position.
    @inline(__always) var isValid: Bool { status.isMeasured }

    @inline(__always) var hasPlace: Bool { coordinate?.latitude != nil }

    /// Which sentence wins when they disagree on whether there is a fix: the higher number. GGA and GNS rank highest,
    /// because they mark dead reckoning on every receiver. RMC and GLL do so only on newer ones.
    @inline(__always) var authority: UInt8 {
        switch kind {
        case .gll: 1
        case .rmc: 2
        default: 3
        }
    }

    /// The square of the distance to `other`, or infinity if either place is missing.
    func squareMetres(to other: Coordinate?) -> Double {
        guard let coordinate, let other else { return .infinity }
        return coordinate.squareMetres(to: other)
    }

    /// Parses a GGA, GNS, RMC or GLL. Where `kind` is a literal, inlining leaves only the code for that kind.
    @_transparent init(_ sentence: Sentence, kind: SentenceKind, recent: inout RecentFields) {
        self.kind = kind
        talker = sentence.talker
        var fields = sentence.fields
        switch kind {
        case .rmc:
            time = fields.timeOfDay(&recent)
            let letter = fields.letter()
            coordinate = fields.coordinate(&recent, flaw: &flaw)
            motion.metresPerSecond = fields.knots()
            motion.course = fields.direction()
            date = fields.value(recalling: &recent.rmcDate) { $0.shortDate() }
            variation = fields.eastward()
            // The navigational status that NMEA 4.10 adds after the mode is V on good fixes too, so it is not read.
            status = FixStatus(letter, mode: fields.letter())
        case .gll:
            coordinate = fields.coordinate(&recent, flaw: &flaw)
            time = fields.timeOfDay(&recent)
            // The oldest form of GLL has neither a time nor a status.
            status = fields.isAtEnd ? .unlisted : FixStatus(fields.letter(), mode: fields.letter())
        default:
            time = fields.timeOfDay(&recent)
            coordinate = fields.coordinate(&recent, flaw: &flaw)
            status = kind == .gns ? fields.bestMode() : fields.quality()
            satellitesUsed = fields.integer()
            hdop = fields.decimal()
            if let height = fields.signedDecimal() { altitude = Metres(height) }
            // Skip the altitude's unit, a field that GNS lacks.
            if kind == .gga, fields.digits(shaped: "M,") == nil { fields.skip() }
            geoidSeparation = fields.value(recalling: &recent.geoidSeparation) { $0.geoidSeparation() }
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

/// What GSA, VTG and the heading sentences state. They carry no time, so their place in the stream decides
/// which epoch they join.
struct Untimed {
    var kinds: SentenceKinds = SentenceKinds()
    var hdop: Double?
    /// How many satellites the GSAs of a 2D fix list. A 3D fix has at least four, whatever is listed.
    var satellitesIn2D: UInt8 = 0
    var dimensions: Epoch.Dimensions?
    var motion: Motion = Motion()
    var compass: CompassReading = CompassReading()

    /// Replaces each value for which `later` has one.
    mutating func update(with later: Untimed) {
        if let value = later.hdop { hdop = value }
        if later.kinds.contains(.gsa) { satellitesIn2D = later.satellitesIn2D }
        if let value = later.dimensions { dimensions = value }
        if let value = later.motion.metresPerSecond { motion.metresPerSecond = value }
        if let value = later.motion.course { motion.course = value }
        if let value = later.compass.trueHeading { compass.trueHeading = value }
        if let value = later.compass.magneticHeading { compass.magneticHeading = value }
        if let value = later.compass.variation { compass.variation = value }
    }

    @inline(__always) mutating func read(_ sentence: Sentence, kind: SentenceKind) {
        kinds.insert(kind)
        switch kind {
        case .gsa:
            readDimensions(fromGSA: sentence)
            if hdop == nil || satellitesIn2D > 0 { readGSA(sentence) }
        case .vtg: readVTG(sentence.fields)
        case .hdg, .hdm, .hdt, .ths: readHeading(sentence.fields, kind: kind)
        case .gga, .gns, .rmc, .gll, .gsv, .zda, .gst: break
        }
    }

    /// Each satellite system may have a GSA of its own. The fix is 3D if any of them says so.
    @inline(__always) mutating func readDimensions(fromGSA sentence: Sentence) {
        if case .three? = dimensions { return }
        var fields = sentence.fields
        fields.skip()
        let stated = fields.integer() ?? 0
        if stated >= 2 { dimensions = stated == 2 ? .two : .three }
    }

    private mutating func readGSA(_ sentence: Sentence) {
        var fields = sentence.fields
        // The fields are the selection mode, 2D or 3D, the satellites in use, PDOP and HDOP.
        fields.skip()
        guard let dimensions = fields.integer(), dimensions >= 2 else { return }
        let places = sentence.gsaLayout.places
        if _slowPath(dimensions == 2 || satellitesIn2D > 0) {
            for _ in 0..<places where (fields.integer() ?? 0) > 0 { satellitesIn2D = min(satellitesIn2D, 99) &+ 1 }
        } else {
            fields.skip(places)
        }
        fields.skip()
        if hdop == nil { hdop = fields.decimal() }
    }

    private mutating func readVTG(_ start: Fields) {
        var fields = start
        // The fields are the true course, the magnetic course, knots and km/h, each with a letter, and then the mode.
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
            let deviation = fields.eastward()?.value ?? 0
            compass.magneticHeading = Self.withinCircle(heading.value + deviation)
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
        if degrees < 0 { return Degrees(degrees + 360) }
        if degrees >= 360 { return Degrees(degrees - 360) }
        return Degrees(degrees)
    }
}
