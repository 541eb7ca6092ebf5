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
    var authority: UInt8 { kind == .gll ? 1 : kind == .rmc ? 2 : 3 }

    /// GGA or GNS.
    init(fixData sentence: Sentence, kind: SentenceKind) {
        self.kind = kind
        talker = sentence.talker
        var fields = sentence.fields
        time = fields.timeOfDay()
        coordinate = fields.coordinate()
        isValid = kind == .gns ? fields.hasMeasuredMode() : Self.isMeasured(quality: fields.integer() ?? 0)
        satellitesUsed = fields.integer()
        hdop = fields.decimal()
        if let height = fields.signedDecimal() { altitude = Metres(height) }
    }

    init(rmc sentence: Sentence) {
        kind = .rmc
        talker = sentence.talker
        var fields = sentence.fields
        time = fields.timeOfDay()
        let status = fields.letter()
        coordinate = fields.coordinate()
        motion.metresPerSecond = fields.knots()
        motion.course = fields.direction()
        date = fields.date()
        variation = fields.eastward()
        // The navigational status that NMEA 4.10 adds after the mode is V on good fixes too, so it is not read.
        isValid = status == code("A") && !fields.modeDeniesFix()
    }

    init(gll sentence: Sentence) {
        kind = .gll
        talker = sentence.talker
        var fields = sentence.fields
        coordinate = fields.coordinate()
        time = fields.timeOfDay()
        isValid = fields.letter() == code("A") && !fields.modeDeniesFix()
    }

    /// 6 is dead reckoning, 7 manual input and 8 a simulator.
    private static func isMeasured(quality: Int) -> Bool { quality >= 1 && quality <= 5 }
}

struct Motion {
    var metresPerSecond: Double?
    var course: Degrees?

    @inline(__always) mutating func fillGaps(from other: Motion) {
        if metresPerSecond == nil { metresPerSecond = other.metresPerSecond }
        if case .none = course { course = other.course }
    }
}
