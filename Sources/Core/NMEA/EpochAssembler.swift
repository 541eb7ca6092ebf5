import Geo

/// Joins the sentences of one instant. A method that returns true has left an epoch in `finished`.
struct EpochAssembler {
    /// After this many cycles of other sentences with no position among them, the line counts as having only those.
    private static var longestWaitForPosition: Int { 50 }

    private(set) var finished: Epoch = Epoch()
    private(set) var sky: Sky
    private var draft: Draft = Draft()
    /// Untimed sentences that seem to open the next epoch.
    private var upcoming: Untimed = Untimed()
    private var dates: DateKeeper = DateKeeper()
    private var latestGST: (time: Int32, accuracy: Metres)?
    private var instantOfLatestFix: Int64?
    /// The position sentences to wait for on a receiver that has been seen to pause in mid-epoch.
    private var awaited: SentenceKinds = SentenceKinds()
    /// The first other sentence since the latest position, and how often it has come round again.
    private var cycleMarker: UInt32?
    private var cyclesWithoutPosition: Int = 0

    init(sky: Sky) { self.sky = sky }

    // `@_transparent` inlines what is too long for `@inline(__always)`.
    @_transparent mutating func take(_ sentence: Sentence, kind: SentenceKind) -> Bool {
        switch kind {
        case .gga, .gns: return take(PositionSentence(fixData: sentence, kind: kind))
        case .rmc: return take(PositionSentence(rmc: sentence))
        case .gll: return take(PositionSentence(gll: sentence))
        case .gsv:
            let page = GSVPage(sentence)
            // A talker sends one list for each signal in every cycle.
            let didFinish = page.isFirst && markCycle(sentence, kind: kind, signal: sentence.trailingID ?? 0)
            sky.read(page)
            if draft.kinds.isEmpty { upcoming.kinds.insert(.gsv) }
            return didFinish
        case .gsa, .vtg, .zda, .gst, .hdg, .hdm, .hdt, .ths:
            // Each cycle may have a GSA for every system, all under one name.
            let didFinish = kind != .gsa && markCycle(sentence, kind: kind, signal: 0)
            if kind == .zda { readZDA(sentence.fields) }
            if kind == .gst { readGST(sentence.fields) }
            if draft.kinds.isEmpty || draft.delivery != .pending || draft.leading.contains(kind) {
                upcoming.read(sentence, kind: kind, sky: &sky)
            } else {
                draft.untimed.read(sentence, kind: kind, sky: &sky)
            }
            return didFinish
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

    private mutating func take(_ sentence: PositionSentence) -> Bool {
        var didFinish = false
        if draft.kinds.isEmpty || draft.isEnded(by: sentence) {
            didFinish = openDraft(at: sentence.time)
        } else {
            if !upcoming.kinds.isEmpty { adoptUpcoming() }
            if draft.delivery != .pending, !draft.kinds.contains(sentence.kind) { awaited.insert(sentence.kind) }
        }
        draft.add(sentence)
        cycleMarker = nil
        cyclesWithoutPosition = 0
        return didFinish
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
        guard draft.delivery == .pending || (draft.delivery == .withoutFix && draft.hasFix) else { return false }
        draft.delivery = draft.hasFix ? .withFix : .withoutFix
        finished = Epoch(satellitesHeard: sky.endEpoch())
        finished.compass = draft.untimed.compass
        if case .none = finished.compass.variation { finished.compass.variation = draft.variation }
        guard let time = draft.time else { return true }
        let date = dates.date(at: time, rmc: draft.rmcDate, zda: draft.zdaDate, hasFix: draft.hasFix)
        let timestamp = Timestamp(date: date, millisecondOfDay: time)
        finished.time = timestamp
        let instant = Int64(date?.daysSince1970 ?? 0) &<< 32 | Int64(time)
        if draft.hasFix, instant != instantOfLatestFix {
            finished.fix = draft.fix(at: timestamp)
            instantOfLatestFix = instant
        }
        return true
    }

    /// An epoch for a line with no position sentences, such as a compass's.
    private mutating func deliverUntimed() -> Bool {
        guard !upcoming.kinds.isEmpty else { return false }
        finished = Epoch(satellitesHeard: sky.endEpoch())
        finished.compass = upcoming.compass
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
        guard let time = fields.timeOfDay(), let day = fields.integer(), let month = fields.integer(),
            let year = fields.integer(), year >= 1900, year < 3000,
            let date = CalendarDate(year: year, month: month, day: day)
        else { return }
        dates.latestZDA = DateKeeper.Moment(date: date, time: time)
        if time == draft.time { draft.zdaDate = date }
    }

    private mutating func readGST(_ start: Fields) {
        var fields = start
        guard let time = fields.timeOfDay() else { return }
        _ = (fields.skip(), fields.skip(), fields.skip(), fields.skip())
        guard let north = fields.decimal(), let east = fields.decimal(), north + east > 0 else { return }
        let accuracy = Metres(hypotenuse(north, east))
        latestGST = (time, accuracy)
        if time == draft.time { draft.receiverAccuracy = accuracy }
    }
}

/// The square root is one instruction, which the check for allocations takes for a call that it cannot see into.
@_semantics("no_performance_analysis")
private func hypotenuse(_ north: Double, _ east: Double) -> Double { (north * north + east * east).squareRoot() }
