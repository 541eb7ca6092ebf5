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
    /// Whether one of its sentences has a place and no time.
    var hasTimeless: Bool = false

    /// The place that most kinds of sentence state.
    private(set) var claim: Claim = Claim()
    /// How many kinds of sentence state some other place.
    private var dissenters: UInt8 = 0
    /// The highest authority among the sentences that said there is no fix.
    private var denial: UInt8 = 0
    private var hasVoid: Bool = false
    /// What was wrong with the most trusted sentence that had a position of no use.
    private var flaw: Refusal?
    private var authorityOfFlaw: UInt8 = 0
    private(set) var rmcDate: CalendarDate?
    var zdaDate: CalendarDate?
    var receiverAccuracy: Metres?

    @inline(__always) private var isDisputed: Bool { dissenters > 0 && claim.backers.count <= Int(dissenters) }

    @inline(__always) var hasFix: Bool {
        claim.authority > 0 && claim.authority >= denial && time != nil && !isDisputed
    }

    var timedPlace: Coordinate? { time == nil ? nil : claim.coordinate }

    /// Why there is no fix, unless the receiver says so itself.
    var refusal: Refusal? {
        if claim.authority > 0, claim.authority < denial { return authorityOfFlaw == denial ? flaw : .statusesDisagree }
        if claim.authority > 0, isDisputed { return .placesDisagree }
        if claim.authority > 0 { return time == nil ? .noTime : nil }
        switch flaw {
        case .deadReckoning?, .manualInput?, .simulator?, nil: return flaw
        // Beside a sentence that says there is no fix, a broken one is only a placeholder.
        case _ where hasVoid: return nil
        case .unknownStatus? where time == nil: return .noTime
        default: return flaw
        }
    }

    /// Whether the positions have already stated all that a sentence of this kind could add to the fix.
    @inline(__always) func overrules(_ kind: SentenceKind) -> Bool {
        if kind == .gsa { return claim.hdop != nil }
        return kind == .vtg && claim.motion.metresPerSecond != nil && claim.motion.course?.value != nil
    }

    /// Whether `sentence` belongs to the next epoch.
    @inline(__always) func isEnded(by sentence: PositionSentence) -> Bool {
        if let time, let other = sentence.time, time != other { return true }
        if let rmcDate, let other = sentence.date, rmcDate.daysSince1970 != other.daysSince1970 { return true }
        if time == nil, sentence.time != nil, delivery != .pending { return true }
        // With no fix the time may be empty or frozen, and only a sentence that comes round again shows the cycle.
        let needsCycle = time == nil || sentence.time == nil || !sentence.isValid
        return needsCycle && kinds.contains(sentence.kind) && sentence.talker == talker
    }

    /// Notes that the sentence has come. What it says of the position is left to `weigh`.
    @inline(__always) mutating func enter(_ sentence: PositionSentence) {
        if kinds.isEmpty { talker = sentence.talker }
        kinds.insert(sentence.kind)
        guard let stated = sentence.time else { return }
        time = stated
        if case .none = rmcDate { rmcDate = sentence.date }
    }

    /// The short way of `weigh`, for a valid sentence that repeats the place of the others.
    @_transparent mutating func addIfPlain(_ sentence: PositionSentence) -> Bool {
        guard sentence.isValid, dissenters == 0, let place = sentence.coordinate else { return false }
        guard claim.backers.isEmpty || claim.isExactly(place) else { return false }
        claim.add(sentence, at: place)
        return true
    }

    mutating func weigh(_ sentence: PositionSentence, dissent: inout Dissent) {
        if !sentence.isValid {
            noteDoubt(sentence.status, hasPlace: sentence.hasPlace, authority: sentence.authority)
            if sentence.status.deniesFix { return }
        }
        guard let place = sentence.coordinate else {
            if sentence.isValid { note(sentence.flaw, authority: sentence.authority) }
            return
        }
        if dissenters == 0 { dissent = Dissent() }
        if claim.admits(place) {
            claim.add(sentence, at: place)
        } else if dissent.rival.admits(place) {
            dissent.rival.add(sentence, at: place)
        } else {
            dissent.others.insert(sentence.kind)
        }
        if dissent.rival.backers.count > claim.backers.count {
            let outvoted = claim
            claim = dissent.rival
            dissent.rival = outvoted
        }
        dissenters = UInt8(truncatingIfNeeded: dissent.rival.backers.count &+ dissent.others.count)
    }

    private mutating func noteDoubt(_ status: FixStatus, hasPlace: Bool, authority: UInt8) {
        if status.deniesFix { denial = max(denial, authority) }
        if status == .void { hasVoid = true }
        if hasPlace, let refusal = status.refusal { note(refusal, authority: authority) }
    }

    private mutating func note(_ refusal: Refusal, authority: UInt8) {
        guard authority > authorityOfFlaw else { return }
        flaw = refusal
        authorityOfFlaw = authority
    }

    /// Takes back the sentence that has no time.
    mutating func withdraw(_ kind: SentenceKind) {
        kinds.remove(kind)
        hasTimeless = false
    }

    @inline(__always) func fix(at time: Timestamp, after weakness: Fix.Weakness?) -> Fix? {
        guard let coordinate = claim.coordinate else { return nil }
        var fix = Fix(coordinate: coordinate, time: time)
        fix.altitude = claim.altitude
        fix.geoidSeparation = claim.geoidSeparation
        fix.hdop = claim.hdop ?? untimed.hdop
        fix.satellitesUsed = claim.satellitesUsed
        fix.metresPerSecond = claim.motion.metresPerSecond ?? untimed.motion.metresPerSecond
        fix.course = claim.motion.course ?? untimed.motion.course
        fix.receiverAccuracy = receiverAccuracy
        fix.correction = claim.status.correction
        if claim.satellitesUsed == nil {
            let listed = untimed.satellitesIn2D
            fix.weakness = weakness ?? (listed >= 1 && listed <= 3 ? .listedInGSA : nil)
        }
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
