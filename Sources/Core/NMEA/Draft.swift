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

    @inline(__always) var hasFix: Bool { claim > 0 && claim >= denial }

    /// Whether the positions have already stated all that a sentence of this kind could add to the fix.
    @inline(__always) func overrules(_ kind: SentenceKind) -> Bool {
        kind == .gsa ? hdop != nil : kind == .vtg && motion.metresPerSecond != nil && motion.course?.value != nil
    }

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

/// Gives each epoch its date: the one that it states, or one carried on from its neighbours across midnight.
struct DateKeeper {
    struct Moment {
        var date: CalendarDate
        var time: Int32

        /// The date of the nearest moment with that time of day, and how far off it is in milliseconds.
        func nearest(_ other: Int32) -> (date: CalendarDate, distance: Int32) {
            let day: Int32 = 86_400_000
            let ahead = other &- time
            let days: Int32 = ahead < -day / 2 ? 1 : ahead > day / 2 ? -1 : 0
            return (CalendarDate(daysSince1970: date.daysSince1970 &+ days), abs(ahead &+ days &* day))
        }
    }

    /// Moments this close were read from one setting of the receiver's clock.
    private static var sameClock: Int32 { 60_000 }

    var latestZDA: Moment?
    private var previous: Moment?
    private var previousHadFix: Bool = false

    mutating func date(at time: Int32, rmc: CalendarDate?, zda: CalendarDate?, hasFix: Bool) -> CalendarDate? {
        guard let date = Self.stated(rmc: rmc, zda: zda) ?? carried(to: time) else { return nil }
        // A fix has vouched for the clock, and losing the sky does not unset it.
        previousHadFix = hasFix || (previousHadFix && previous?.nearest(time).date.daysSince1970 == date.daysSince1970)
        previous = Moment(date: date, time: time)
        return date
    }

    /// RMC wins, except that only ZDA knows the century.
    private static func stated(rmc: CalendarDate?, zda: CalendarDate?) -> CalendarDate? {
        guard let rmc, let zda else { return rmc ?? zda }
        let days = abs(rmc.daysSince1970 &- zda.daysSince1970)
        return days == 36_524 || days == 36_525 ? zda : rmc
    }

    private func carried(to time: Int32) -> CalendarDate? {
        if let near = latestZDA?.nearest(time), near.distance <= Self.sameClock { return near.date }
        // Before its first fix a receiver may think that it is 1980. That date ends when its clock is set.
        if let near = previous?.nearest(time), previousHadFix || near.distance <= Self.sameClock { return near.date }
        return nil
    }
}
