import Geo

/// Joins the sentences of one instant into an epoch. A method that returns true has left an epoch in `finished`.
///
/// Position sentences (GGA, GNS, RMC and GLL) state a time, which groups them. Untimed sentences (GSA, VTG and the
/// headings) are grouped by their place in the stream. A cycle is one round of the sentences that a talker sends.
struct EpochAssembler {
    /// After this many cycles with no position sentence, the line is taken to carry only the other sentences.
    private static var longestWaitForPosition: Int { 50 }

    private(set) var finished: Epoch = Epoch()
    /// Whether `finished` has a fix. Testing `finished.fix` itself would copy the whole fix.
    private(set) var hasFinishedFix: Bool = false
    private(set) var sky: Sky
    /// How many valid positions repeated the time of an earlier sentence of the same kind.
    private(set) var repeats: Int = 0
    private var draft: Draft = Draft()
    /// Untimed sentences that probably belong to the next epoch.
    private var upcoming: Untimed = Untimed()
    private var dissent: Dissent = Dissent()
    /// The latest sentence with a place but no time. It is added to the draft only on delivery, because a later
    /// sentence may show that it belongs to the next epoch.
    private var timeless: PositionSentence?
    private var gllClock: GLLClock = GLLClock()
    /// Set while the latest count of satellites was one to three. It marks later fixes as weak too, because a receiver
    /// may send the sentence with the count less often than its positions.
    private var weakness: Fix.Weakness?
    private var dates: DateKeeper = DateKeeper()
    private var recent: RecentFields = RecentFields()
    private var latestGST: (time: Int32, accuracy: Metres)?
    /// Keeps one instant from giving two fixes in a row.
    private var instantOfLatestFix: Int64?
    /// The kinds of position sentence that once came after their epoch was delivered. `endBurst` now waits for them.
    private var awaited: SentenceKinds = SentenceKinds()
    /// Identifies the first sentence after the latest position sentence. Each time it comes again, a cycle has passed.
    private var cycleMarker: UInt32?
    private var cyclesWithoutPosition: Int = 0

    init(arena: inout Arena) { sky = Sky(arena: &arena) }

    /// The epoch that has position sentences and has not been delivered yet, if there is one.
    var pending: PendingEpoch? {
        guard !draft.kinds.isEmpty, draft.delivery == .pending else { return nil }
        return PendingEpoch(millisecondOfDay: draft.time)
    }

    /// Takes a sentence. Each case passes its kind as a literal, and `@_transparent` forces the call to be inlined. The
    /// compiler then makes a parser for that kind alone, with the tests for other kinds removed.
    @_transparent mutating func take(_ sentence: Sentence, kind: SentenceKind) -> Bool {
        switch kind {
        case .gga, .gns: take(position: sentence, kind: kind == .gga ? .gga : .gns)
        case .rmc: take(position: sentence, kind: .rmc)
        case .gll: take(position: sentence, kind: .gll)
        case .gsv: take(gsv: sentence)
        case .gsa: take(other: sentence, kind: .gsa)
        case .vtg: take(other: sentence, kind: .vtg)
        case .zda, .gst, .hdg, .hdm, .hdt, .ths: take(other: sentence, kind: kind)
        }
    }

    /// Delivers the pending epoch now that the line is quiet, unless an `awaited` sentence is missing from it.
    mutating func endBurst() -> Bool {
        (draft.kinds.isEmpty || draft.kinds.containsAll(of: awaited)) && finish()
    }

    /// Delivers what is there without waiting for more.
    mutating func finish() -> Bool {
        if draft.kinds.isEmpty { return deliverUntimed() }
        if draft.delivery == .pending { adoptUpcoming() }
        return deliverDraft()
    }

    @_transparent private mutating func take(gsv sentence: Sentence) -> Bool {
        let page = GSVPage(sentence)
        // In every cycle a talker sends one list for each signal, so the signal's id is part of the cycle's marker.
        let didFinish = page.isFirst && markCycle(sentence, kind: .gsv, signal: sentence.trailingID ?? 0)
        if draft.kinds.isEmpty { upcoming.kinds.insert(.gsv) }
        sky.read(page)
        return didFinish
    }

    @_transparent private mutating func take(other sentence: Sentence, kind: SentenceKind) -> Bool {
        // GSA cannot mark a cycle: one cycle may have a GSA for each satellite system, all from the same talker.
        let didFinish = kind != .gsa && markCycle(sentence, kind: kind, signal: 0)
        if kind == .gsa { sky.keep(gsa: sentence) }
        if kind == .zda { readZDA(sentence.fields) }
        if kind == .gst { readGST(sentence.fields) }
        // If the draft began with this kind of sentence, the receiver sends it first, so this one begins the next
        // epoch.
        if draft.kinds.isEmpty || draft.delivery != .pending || draft.leading.contains(kind) {
            upcoming.read(sentence, kind: kind)
        } else if !draft.overrules(kind) {
            draft.untimed.read(sentence, kind: kind)
        } else if kind == .gsa {
            draft.untimed.readDimensions(fromGSA: sentence)
        }
        return didFinish
    }

    /// The fast path for a position sentence. The slow paths, `takeNearTimeless` and `weigh`, parse the text again.
    /// Passing them the parsed values would make the fast path store those in memory, and not keep them in registers.
    @_transparent private mutating func take(position text: Sentence, kind: SentenceKind) -> Bool {
        let sentence = PositionSentence(text, kind: kind, recent: &recent)
        guard let time = sentence.time else { return takeNearTimeless(text, kind: kind) }
        if kind == .gll {
            if gllClock.isStray(time, repeatsPlace: draft.claim.isExactly(sentence.coordinate)) { return false }
        } else {
            if _slowPath(draft.kinds.isOnly(.gll)) { dropStrayGLL(before: time) }
            gllClock.noteOther(at: time)
        }
        if _slowPath(draft.hasTimeless) { return takeNearTimeless(text, kind: kind) }
        let didFinish = enter(sentence)
        if _slowPath(!draft.addIfPlain(sentence)) { weigh(text, kind: kind) }
        return didFinish
    }

    @inline(never) private mutating func read(_ text: Sentence, kind: SentenceKind) -> PositionSentence {
        PositionSentence(text, kind: kind, recent: &recent)
    }

    @inline(never) private mutating func weigh(_ text: Sentence, kind: SentenceKind) {
        let sentence = read(text, kind: kind)
        draft.weigh(sentence, dissent: &dissent)
    }

    /// Enters the sentence in the draft. If it belongs to the next epoch, the old draft is delivered first.
    @_transparent private mutating func enter(_ sentence: PositionSentence, endsDraft: Bool = false) -> Bool {
        var didFinish = false
        if endsDraft || draft.kinds.isEmpty || draft.isEnded(by: sentence) {
            didFinish = openDraft(at: sentence.time)
        } else {
            if !upcoming.kinds.isEmpty { adoptUpcoming() }
            if draft.kinds.contains(sentence.kind) {
                if sentence.isValid { repeats &+= 1 }
            } else if draft.delivery != .pending {
                awaited.insert(sentence.kind)
            }
        }
        draft.enter(sentence)
        cycleMarker = nil
        cyclesWithoutPosition = 0
        return didFinish
    }

    /// Discards a draft that holds only a GLL, if the time of the next position sentence shows the GLL's to be wrong.
    private mutating func dropStrayGLL(before next: Int32) {
        guard draft.delivery == .pending, let time = draft.time, gllClock.wasStray(time, before: next) else { return }
        // Keep the draft's untimed sentences for the epoch that begins now.
        draft.untimed.update(with: upcoming)
        upcoming = draft.untimed
        upcoming.kinds.formUnion(draft.leading)
        draft = Draft()
    }

    /// The slow path, for a position sentence that has no time or that follows one with no time.
    ///
    /// A sentence with no time joins the epoch before it or the one after it, whichever states the nearer place.
    @inline(never) private mutating func takeNearTimeless(_ text: Sentence, kind: SentenceKind) -> Bool {
        let sentence = read(text, kind: kind)
        let isTimeless = sentence.time == nil && sentence.hasPlace
        var moved: PositionSentence?
        var endsDraft = false
        if draft.hasTimeless, let held = timeless {
            let gap = held.squareMetres(to: draft.timedPlace)
            if isTimeless, held.kind == sentence.kind, held.talker == sentence.talker {
                // An epoch has only one such sentence. The new one replaces `held` if it is nearer to the draft's
                // place.
                endsDraft = draft.delivery != .pending || sentence.squareMetres(to: draft.timedPlace) >= gap
                if !endsDraft {
                    timeless = sentence
                    return false
                }
            } else if sentence.time != nil, draft.isEnded(by: sentence), gap < .infinity,
                held.squareMetres(to: sentence.coordinate) < gap
            {
                // This sentence begins the next epoch, and `held` is nearer to its place than to the draft's.
                moved = held
                draft.withdraw(held.kind)
            }
        }
        let didFinish = enter(sentence, endsDraft: endsDraft)
        if let moved {
            draft.enter(moved)
            draft.hasTimeless = true
        }
        if isTimeless {
            weighTimeless()
            timeless = sentence
            draft.hasTimeless = true
        } else if sentence.time != nil || sentence.isValid {
            // A sentence with no time and no fix is left out. It may be from the cycle before the first fix, and must
            // not deny that fix.
            draft.weigh(sentence, dissent: &dissent)
        }
        return didFinish
    }

    /// Adds the position of the sentence with no time to the draft. A second call changes nothing.
    @inline(never) private mutating func weighTimeless() {
        if draft.hasTimeless, let timeless { draft.weigh(timeless, dissent: &dissent) }
    }

    /// Delivers the present draft, and starts a new one.
    private mutating func openDraft(at time: Int32?) -> Bool {
        let didFinish = !draft.kinds.isEmpty && deliverDraft()
        awaited.keepOnly(draft.kinds)
        draft = Draft()
        if !upcoming.kinds.isEmpty {
            draft.leading = upcoming.kinds
            adoptUpcoming()
        }
        if let zda = dates.latestZDA, zda.time == time { draft.zdaDate = zda.date }
        if let gst = latestGST, gst.time == time { draft.receiverAccuracy = gst.accuracy }
        return didFinish
    }

    private mutating func adoptUpcoming() {
        draft.untimed.update(with: upcoming)
        upcoming = Untimed()
    }

    private mutating func deliverDraft() -> Bool {
        if _slowPath(draft.hasTimeless) { weighTimeless() }
        let hasFix = draft.hasFix
        if hasFix, let count = draft.claim.satellitesUsed {
            let isTooFew = count >= 1 && count <= 3
            weakness = isTooFew ? .countedEarlier(hdop: draft.claim.hdop ?? draft.untimed.hdop) : nil
        }
        guard draft.delivery == .pending || (draft.delivery == .withoutFix && hasFix) else { return false }
        draft.delivery = hasFix ? .withFix : .withoutFix
        finished.refusal = hasFix ? nil : draft.refusal
        finished.satellitesHeard = sky.endEpoch()
        finished.signalStrength = sky.signalStrength
        finished.dimensions = draft.untimed.dimensions
        finished.compass = draft.untimed.compass
        if case .none = finished.compass.variation { finished.compass.variation = draft.claim.variation }
        finished.time = draft.time.map { time in
            let date = dates.date(at: time, rmc: draft.rmcDate, zda: draft.zdaDate, hasFix: hasFix)
            return Timestamp(date: date, millisecondOfDay: time)
        }
        if let time = finished.time, hasFix, time.instant != instantOfLatestFix,
            let fix = draft.fix(at: time, after: weakness)
        {
            finished.fix = fix
            hasFinishedFix = true
            instantOfLatestFix = time.instant
        } else {
            finished.fix = nil
            hasFinishedFix = false
        }
        return true
    }

    /// Delivers an epoch that has no position sentence, as on a line that carries only a compass.
    private mutating func deliverUntimed() -> Bool {
        guard !upcoming.kinds.isEmpty else { return false }
        finished = Epoch(satellitesHeard: sky.endEpoch())
        finished.signalStrength = sky.signalStrength
        hasFinishedFix = false
        finished.compass = upcoming.compass
        finished.refusal = .noSentence
        if upcoming.kinds.contains(.zda), let zda = dates.latestZDA {
            finished.time = Timestamp(date: zda.date, millisecondOfDay: zda.time)
        }
        upcoming = Untimed()
        return true
    }

    /// Detects the end of a cycle that had no position sentence: the sentence that began it has come again.
    @inline(__always) private mutating func markCycle(_ sentence: Sentence, kind: SentenceKind, signal: UInt8) -> Bool {
        let marker = sentence.talker | UInt32(kind.rawValue) &<< 16 | UInt32(signal) &<< 24
        guard let cycleMarker else {
            cycleMarker = marker
            return false
        }
        return marker == cycleMarker && endCycleWithoutPosition()
    }

    private mutating func endCycleWithoutPosition() -> Bool {
        if draft.kinds.isEmpty { return deliverUntimed() }
        cyclesWithoutPosition &+= 1
        return cyclesWithoutPosition >= Self.longestWaitForPosition && openDraft(at: nil)
    }

    // ZDA and GST never end an epoch: some receivers stamp them a second or two away from the positions around them.

    private mutating func readZDA(_ start: Fields) {
        var fields = start
        guard let time = fields.timeOfDay(&recent) else { return }
        guard let date = fields.value(recalling: &recent.zdaDate, else: { $0.longDate() }) else { return }
        dates.latestZDA = DateKeeper.Moment(date: date, time: time)
        if time == draft.time { draft.zdaDate = date }
    }

    private mutating func readGST(_ start: Fields) {
        var fields = start
        guard let time = fields.timeOfDay(&recent) else { return }
        // Skip the RMS of the ranges and the three fields of the error ellipse.
        fields.skip(4)
        guard let north = fields.decimal(), let east = fields.decimal(), north + east > 0 else { return }
        let accuracy = Metres(hypotenuse(north, east))
        latestGST = (time, accuracy)
        if time == draft.time { draft.receiverAccuracy = accuracy }
    }
}

extension Timestamp {
    /// The date and the time in one integer, which is cheaper to compare than a `Timestamp`.
    fileprivate var instant: Int64 { Int64(date?.daysSince1970 ?? 0) &<< 32 | Int64(millisecondOfDay) }
}

/// The attribute exempts this function from `@_noAllocation`. That check rejects `squareRoot()` as an unknown call,
/// although it compiles to one instruction.
@_semantics("no_performance_analysis")
private func hypotenuse(_ north: Double, _ east: Double) -> Double { (north * north + east * east).squareRoot() }
