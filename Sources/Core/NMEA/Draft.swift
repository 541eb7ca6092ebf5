import Geo

/// An epoch whose sentences are still arriving.
struct Draft {
    /// Whether the epoch has been delivered. One that went out without a fix is delivered again if it gains one.
    enum Delivery { case pending, withoutFix, withFix }

    /// Milliseconds since midnight.
    var time: Int32?
    /// The kinds of position sentence that have come so far.
    private(set) var kinds: SentenceKinds = SentenceKinds()
    /// The talker of the first position sentence.
    private var talker: UInt32 = 0
    /// The kinds of untimed sentence that came before the first position sentence.
    var leading: SentenceKinds = SentenceKinds()
    var untimed: Untimed = Untimed()
    var delivery: Delivery = .pending
    /// Whether one of its sentences has a place but no time. The assembler keeps that sentence in `timeless`.
    var hasTimeless: Bool = false

    /// The place that most kinds of sentence state.
    private(set) var claim: Claim = Claim()
    /// How many kinds of sentence state some other place.
    private var dissenters: UInt8 = 0
    /// The highest authority among the sentences that said there is no fix.
    private var denial: UInt8 = 0
    /// Whether a sentence said plainly that there is no fix.
    private var hasVoid: Bool = false
    /// Why the position of a sentence could not be used. Of several such sentences, the most trusted one counts.
    private var flaw: Refusal?
    private var authorityOfFlaw: UInt8 = 0
    private(set) var rmcDate: CalendarDate?
    var zdaDate: CalendarDate?
    var receiverAccuracy: Metres?

    /// Whether the sentences state different places, and none of the places has a majority.
    @inline(__always) private var isDisputed: Bool { dissenters > 0 && claim.backers.count <= Int(dissenters) }

    @inline(__always) var hasFix: Bool {
        claim.authority > 0 && claim.authority >= denial && time != nil && !isDisputed
    }

    /// The epoch's place, if the epoch has a time.
    var timedPlace: Coordinate? { time == nil ? nil : claim.coordinate }

    /// Why pinfix refuses the position. It is nil if there is a fix, or if the receiver itself says that it has none.
    var refusal: Refusal? {
        if claim.authority > 0 {
            if claim.authority < denial { return authorityOfFlaw == denial ? flaw : .statusesDisagree }
            if isDisputed { return .placesDisagree }
            return time == nil ? .noTime : nil
        }
        switch flaw {
        case .deadReckoning?, .manualInput?, .simulator?, nil: return flaw
        // If one sentence says that there is no fix, an unusable position in another is only a placeholder.
        case _ where hasVoid: return nil
        case .unknownStatus? where time == nil: return .noTime
        default: return flaw
        }
    }

    /// Whether the position sentences have already stated the HDOP of a GSA, or the speed and course of a VTG.
    @inline(__always) func overrules(_ kind: SentenceKind) -> Bool {
        if kind == .gsa { return claim.hdop != nil }
        return kind == .vtg && claim.motion.metresPerSecond != nil && claim.motion.course?.value != nil
    }

    /// Whether `sentence` belongs to the next epoch.
    @inline(__always) func isEnded(by sentence: PositionSentence) -> Bool {
        if let time, let other = sentence.time, time != other { return true }
        if let rmcDate, let other = sentence.date, rmcDate.daysSince1970 != other.daysSince1970 { return true }
        if time == nil, sentence.time != nil, delivery != .pending { return true }
        // With no fix the time may be empty or frozen. A new epoch then shows only by the same kind of sentence
        // coming again from the same talker.
        let needsCycle = time == nil || sentence.time == nil || !sentence.isValid
        return needsCycle && kinds.contains(sentence.kind) && sentence.talker == talker
    }

    /// Records the sentence's kind, time and date. Its position is added by `addIfPlain` or `weigh`.
    @inline(__always) mutating func enter(_ sentence: PositionSentence) {
        if kinds.isEmpty { talker = sentence.talker }
        kinds.insert(sentence.kind)
        guard let stated = sentence.time else { return }
        time = stated
        if case .none = rmcDate { rmcDate = sentence.date }
    }

    /// The fast path of `weigh`: adds a valid sentence that states exactly the same place as those before it. For any
    /// other sentence it changes nothing, and returns false.
    @_transparent mutating func addIfPlain(_ sentence: PositionSentence) -> Bool {
        guard sentence.isValid, dissenters == 0, let place = sentence.coordinate else { return false }
        guard claim.backers.isEmpty || claim.isExactly(place) else { return false }
        claim.add(sentence, at: place)
        return true
    }

    /// Counts the sentence as a vote for its place, or records why its position cannot be used.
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

    /// Removes the sentence that has no time, because it has turned out to belong to the next epoch.
    mutating func withdraw(_ kind: SentenceKind) {
        kinds.remove(kind)
        hasTimeless = false
    }

    /// `weakness` comes from an earlier epoch's count of satellites. It applies only if this epoch has no count.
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
            let listsTooFew = listed >= 1 && listed <= 3
            fix.weakness = weakness ?? (listsTooFew ? .listedInGSA : nil)
        }
        return fix
    }
}
