import Geo

/// Joins the sentences of one instant. A method that returns true has left an epoch in `finished`.
struct EpochAssembler {
    /// After this many cycles of other sentences with no position among them, the line counts as having only those.
    private static var longestWaitForPosition: Int { 50 }

    private(set) var finished: Epoch = Epoch()
    /// Asking `finished` would copy its fix.
    private(set) var hasFinishedFix: Bool = false
    private(set) var sky: Sky
    /// Counts the valid positions that came again under the same time.
    private(set) var repeats: Int = 0
    private var draft: Draft = Draft()
    /// Untimed sentences that seem to open the next epoch.
    private var upcoming: Untimed = Untimed()
    private var dissent: Dissent = Dissent()
    /// The latest sentence with a place and no time. It is weighed last, as it may prove to be the next epoch's.
    private var timeless: PositionSentence?
    private var gllClock: GLLClock = GLLClock()
    /// Set while the latest count of satellites was one to three. Each sentence has its own rate.
    private var weakness: Fix.Weakness?
    private var dates: DateKeeper = DateKeeper()
    private var recent: RecentFields = RecentFields()
    private var latestGST: (time: Int32, accuracy: Metres)?
    private var instantOfLatestFix: Int64?
    /// The position sentences to wait for on a receiver that has been seen to pause in mid-epoch.
    private var awaited: SentenceKinds = SentenceKinds()
    /// The first other sentence since the latest position, and how often it has come round again.
    private var cycleMarker: UInt32?
    private var cyclesWithoutPosition: Int = 0

    init(arena: inout Arena) { sky = Sky(arena: &arena) }

    /// Whether position sentences have come whose epoch has not been delivered, and their time.
    var pending: PendingEpoch? {
        draft.kinds.isEmpty || draft.delivery != .pending ? nil : PendingEpoch(millisecondOfDay: draft.time)
    }

    // `@_transparent` inlines what is too long for `@inline(__always)`, so each literal kind gets code of its own.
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

    /// The line has fallen quiet.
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
        // A talker sends one list for each signal in every cycle.
        let didFinish = page.isFirst && markCycle(sentence, kind: .gsv, signal: sentence.trailingID ?? 0)
        if draft.kinds.isEmpty { upcoming.kinds.insert(.gsv) }
        sky.read(page)
        return didFinish
    }

    @_transparent private mutating func take(other sentence: Sentence, kind: SentenceKind) -> Bool {
        // Each cycle may have a GSA for every system, all under one name.
        let didFinish = kind != .gsa && markCycle(sentence, kind: kind, signal: 0)
        if kind == .gsa { sky.keep(gsa: sentence) }
        if kind == .zda { readZDA(sentence.fields) }
        if kind == .gst { readGST(sentence.fields) }
        if draft.kinds.isEmpty || draft.delivery != .pending || draft.leading.contains(kind) {
            upcoming.read(sentence, kind: kind)
        } else if !draft.overrules(kind) {
            draft.untimed.read(sentence, kind: kind)
        }
        return didFinish
    }

    /// The long ways read the text again, which lets the short way keep its values in registers.
    @_transparent private mutating func take(position text: Sentence, kind: SentenceKind) -> Bool {
        let sentence = PositionSentence(text, kind: kind, recent: &recent)
        guard let time = sentence.time else { return match(text, kind: kind) }
        if kind == .gll {
            if gllClock.isStray(time, repeatsPlace: draft.claim.isExactly(sentence.coordinate)) { return false }
        } else {
            if _slowPath(draft.kinds.isOnly(.gll)) { dropStrayGLL(before: time) }
            gllClock.noteOther(at: time)
        }
        if _slowPath(draft.hasTimeless) { return match(text, kind: kind) }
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

    private mutating func dropStrayGLL(before next: Int32) {
        guard draft.delivery == .pending, let time = draft.time, gllClock.wasStray(time, before: next) else { return }
        // The untimed sentences since then open the epoch that comes now.
        draft.untimed.update(with: upcoming)
        upcoming = draft.untimed
        upcoming.kinds.formUnion(draft.leading)
        draft = Draft()
    }

    /// The long way, around a sentence with no time. It goes with the neighbour whose place is nearer to its own.
    @inline(never) private mutating func match(_ text: Sentence, kind: SentenceKind) -> Bool {
        let sentence = read(text, kind: kind)
        let isTimeless = sentence.time == nil && sentence.hasPlace
        var moved: PositionSentence?
        var endsDraft = false
        if draft.hasTimeless, let held = timeless {
            let gap = held.squareMetres(to: draft.timedPlace)
            if isTimeless, held.kind == sentence.kind, held.talker == sentence.talker {
                endsDraft = draft.delivery != .pending || sentence.squareMetres(to: draft.timedPlace) >= gap
                if !endsDraft {
                    timeless = sentence
                    return false
                }
            } else if sentence.time != nil, draft.isEnded(by: sentence), gap < .infinity,
                held.squareMetres(to: sentence.coordinate) < gap
            {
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
            // An empty sentence with no time may be left from the cycle before the first fix, and denies nothing.
            draft.weigh(sentence, dissent: &dissent)
        }
        return didFinish
    }

    /// Weighing it again changes nothing.
    @inline(never) private mutating func weighTimeless() {
        if draft.hasTimeless, let timeless { draft.weigh(timeless, dissent: &dissent) }
    }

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
            weakness = count >= 1 && count <= 3 ? .countedEarlier(hdop: draft.claim.hdop ?? draft.untimed.hdop) : nil
        }
        guard draft.delivery == .pending || (draft.delivery == .withoutFix && hasFix) else { return false }
        draft.delivery = hasFix ? .withFix : .withoutFix
        finished.refusal = hasFix ? nil : draft.refusal
        finished.satellitesHeard = sky.endEpoch()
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

    /// An epoch for a line with no position sentences, such as a compass's.
    private mutating func deliverUntimed() -> Bool {
        guard !upcoming.kinds.isEmpty else { return false }
        finished = Epoch(satellitesHeard: sky.endEpoch())
        hasFinishedFix = false
        finished.compass = upcoming.compass
        finished.refusal = .noSentence
        if upcoming.kinds.contains(.zda), let zda = dates.latestZDA {
            finished.time = Timestamp(date: zda.date, millisecondOfDay: zda.time)
        }
        upcoming = Untimed()
        return true
    }

    /// Finds the cycles of a line with no positions, by the sentence that comes round again.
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
        fields.skip(4)
        guard let north = fields.decimal(), let east = fields.decimal(), north + east > 0 else { return }
        let accuracy = Metres(hypotenuse(north, east))
        latestGST = (time, accuracy)
        if time == draft.time { draft.receiverAccuracy = accuracy }
    }
}

extension Timestamp {
    fileprivate var instant: Int64 { Int64(date?.daysSince1970 ?? 0) &<< 32 | Int64(millisecondOfDay) }
}

/// The square root is one instruction, which the check for allocations takes for a call that it cannot see into.
@_semantics("no_performance_analysis")
private func hypotenuse(_ north: Double, _ east: Double) -> Double { (north * north + east * east).squareRoot() }
