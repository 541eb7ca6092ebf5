import Geo

/// An epoch whose sentences are still arriving.
struct Draft {
    enum Delivery { case pending, withoutFix, withFix }

    var time: Int32?
    /// The position sentences so far, and the sender of the first.
    private(set) var kinds: SentenceKinds = SentenceKinds()
    private var talker: UInt32 = 0
    /// The untimed sentences that came before the first position sentence.
    var leading: SentenceKinds = SentenceKinds()
    var untimed: Untimed = Untimed()
    var delivery: Delivery = .pending

    private var coordinate: Coordinate?
    private var source: SentenceKind = .gll
    /// The highest authority among the sentences that gave a position, and among those that said there is none.
    private var claim: UInt8 = 0
    private var denial: UInt8 = 0
    private var altitude: Metres?
    private var hdop: Double?
    private var satellitesUsed: Int?
    private var motion: Motion = Motion()
    private(set) var variation: Degrees?
    private(set) var rmcDate: CalendarDate?
    var zdaDate: CalendarDate?
    var receiverAccuracy: Metres?

    var hasFix: Bool { claim > 0 && claim >= denial }

    /// Whether `sentence` belongs to the next epoch.
    @inline(__always) func isEnded(by sentence: PositionSentence) -> Bool {
        if let time, let other = sentence.time, time != other { return true }
        if let rmcDate, let other = sentence.date, rmcDate.daysSince1970 != other.daysSince1970 { return true }
        if time == nil, sentence.time != nil, delivery != .pending { return true }
        // With no fix the time may be empty or frozen, and only a sentence that comes round again shows the cycle.
        return (time == nil || !sentence.isValid) && kinds.contains(sentence.kind) && sentence.talker == talker
    }

    @inline(__always) mutating func add(_ sentence: PositionSentence) {
        if kinds.isEmpty { talker = sentence.talker }
        kinds.insert(sentence.kind)
        guard let stated = sentence.time else { return }
        time = stated
        if case .none = rmcDate { rmcDate = sentence.date }
        guard sentence.isValid else {
            denial = max(denial, sentence.authority)
            return
        }
        guard let place = sentence.coordinate else { return }
        if claim == 0 || sentence.kind.rawValue < source.rawValue {
            coordinate = place
            source = sentence.kind
            claim = sentence.authority
            altitude = sentence.altitude
            satellitesUsed = sentence.satellitesUsed
            hdop = sentence.hdop ?? hdop
        } else if hdop == nil {
            hdop = sentence.hdop
        }
        motion.fillGaps(from: sentence.motion)
        if case .none = variation { variation = sentence.variation }
    }

    @inline(__always) func fix(at time: Timestamp) -> Fix? {
        guard hasFix, let coordinate else { return nil }
        var fix = Fix(coordinate: coordinate, time: time)
        fix.altitude = altitude
        fix.hdop = hdop ?? untimed.hdop
        fix.satellitesUsed = satellitesUsed
        fix.metresPerSecond = motion.metresPerSecond ?? untimed.motion.metresPerSecond
        fix.course = motion.course ?? untimed.motion.course
        fix.receiverAccuracy = receiverAccuracy
        return fix
    }
}
