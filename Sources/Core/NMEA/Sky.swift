import Geo

/// The satellites in view, gathered from GSV pages of any talker and signal, and those that GSA says are used.
///
/// Epochs that have GSV in them are numbered, and called rounds. A satellite is no longer in view once its talker has
/// finished a list in a later round without it.
struct Sky {
    struct Entry {
        /// The round that last listed it; 0 when it is not in view.
        var round: UInt32 = 0
        /// The latest epoch in which a GSA listed it.
        var usedInEpoch: UInt32 = 0
        var number: Int16 = 0
        var strength: UInt8 = 0
        var talker: SkySystem = .gps
        var angles: Angles = .values(elevation: -1, azimuth: -1)
    }

    /// The round in which a talker began its latest list, and the round in which it began its latest complete list.
    struct Listing {
        var begun: UInt32 = 0
        var finished: UInt32 = 0
    }

    private static var slotCount: Int { SkySystem.count * SkySystem.slotsEach }
    /// A satellite that is not listed for this many rounds is dropped. It is more than one because talkers may take
    /// turns.
    private static var longestSilence: UInt32 { 6 }

    /// One entry for every possible satellite, at the index that `SkySystem.slot(of:)` gives.
    private let entries: Table<Entry>
    /// The first `countInView` elements are the slots of the satellites in view, so that `endEpoch` visits only those.
    private let slotsInView: Table<UInt16>
    private let listings: Table<Listing>
    /// The latest epoch's GSAs, as text. Only `satellites` needs their lists, so they are parsed only when it is read.
    private let gsas: Table<Sentence?>
    private let gsaText: Table<UInt8>
    private var countInView: Int = 0
    private var round: UInt32 = Sky.longestSilence + 1
    private var hasNewPages: Bool = false
    private var epoch: UInt32 = 1
    private var epochOfLatestGSA: UInt32 = .max
    private var gsaCount: Int = 0
    private var heard: Int?
    /// The mean strength of the four strongest satellites, as of the last call of `endEpoch`.
    private(set) var signalStrength: Double?

    init(arena: inout Arena) {
        entries = arena.table(repeating: Entry(), count: Self.slotCount)
        slotsInView = arena.table(repeating: 0, count: Self.slotCount)
        listings = arena.table(repeating: Listing(), count: SkySystem.count)
        gsas = arena.table(repeating: nil, count: SkySystem.count)
        gsaText = arena.table(repeating: 0, count: gsas.count * Sentence.paddedSize)
    }

    @inline(__always) mutating func keep(gsa sentence: Sentence) {
        if _slowPath(gsaCount == gsas.count) { markUsed() }
        if epochOfLatestGSA != epoch || gsaCount == gsas.count { gsaCount = 0 }
        epochOfLatestGSA = epoch
        gsas[gsaCount] = sentence.copy(to: gsaText, at: gsaCount &* Sentence.paddedSize)
        gsaCount &+= 1
    }

    /// Parses the GSAs that were kept, and marks the satellites that they list.
    @inline(never) private func markUsed() {
        for index in 0..<gsaCount {
            guard let sentence = gsas[index] else { continue }
            let layout = sentence.gsaLayout
            let system = SkySystem(talker: sentence.talker, systemID: layout.systemID)
            var fields = sentence.fields
            fields.skip(2)
            for _ in 0..<layout.places {
                if let slot = system.slot(of: fields.integer() ?? 0) { entries[slot].usedInEpoch = epochOfLatestGSA }
            }
        }
    }

    @_transparent mutating func read(_ page: GSVPage) {
        hasNewPages = true
        let talker = Int(page.talker.rawValue)
        if page.isFirst { listings[talker].begun = round }
        if page.isLast { listings[talker].finished = listings[talker].begun }
        // Four fields each: number, elevation, azimuth and strength.
        var fields = page.satellites
        while true {
            // The fast path is for the usual widths, "nn,ee,aaa,". That is ten bytes, so it takes two patterns.
            var ahead = fields
            if let head = ahead.digits(shaped: "00,00,00"), let tail = ahead.digits(shaped: "0,") {
                let angles = Angles.digits(head, lastOfAzimuth: UInt8(truncatingIfNeeded: tail.digit(at: 0)))
                record(head.pair(at: 0), at: angles, strength: ahead.strength(), from: page.talker)
                fields = ahead
            } else {
                guard fields.hasMoreThanID else { return }
                let number = fields.integer() ?? 0
                if fields.isAtEnd { return }
                let elevation = Int16(fields.wholePart() ?? -1)
                // If only two fields were left, they were the ids of a signal and a system, and not a satellite.
                if fields.isAtEnd { return }
                let angles = Angles.values(elevation: elevation, azimuth: Int16(fields.wholePart() ?? -1))
                record(number, at: angles, strength: fields.strength(), from: page.talker)
            }
        }
    }

    @inline(__always)
    private mutating func record(_ number: Int, at angles: Angles, strength: UInt8, from talker: SkySystem) {
        guard let slot = talker.slot(of: number) else { return }
        let entries = entries
        if entries[slot].round == round {
            // The satellite is listed again for another signal. Keep the stronger one.
            entries[slot].strength = max(entries[slot].strength, strength)
            return
        }
        if _slowPath(entries[slot].round == 0) {
            slotsInView[countInView] = UInt16(truncatingIfNeeded: slot)
            countInView &+= 1
        }
        entries[slot].round = round
        entries[slot].number = Int16(truncatingIfNeeded: number)
        entries[slot].angles = angles
        entries[slot].strength = strength
        entries[slot].talker = talker
    }

    /// Drops the satellites that are no longer in view. Returns how many have a signal, or nil if there has been no
    /// GSV.
    mutating func endEpoch() -> Int? {
        epoch &+= 1
        guard hasNewPages else { return heard }
        hasNewPages = false
        var count = 0
        var strongest = StrongestSignals()
        var index = countInView
        while index > 0 {
            index &-= 1
            let slot = Int(slotsInView[index])
            if _slowPath(entries[slot].round != round), hasLeft(entries[slot]) {
                entries[slot].round = 0
                countInView &-= 1
                slotsInView[index] = slotsInView[countInView]
            } else {
                count &+= entries[slot].strength > 0 ? 1 : 0
                strongest.add(entries[slot].strength)
            }
        }
        round = max(round &+ 1, 1)
        heard = count
        signalStrength = strongest.mean
        return count
    }

    private func hasLeft(_ entry: Entry) -> Bool {
        entry.round < listings[Int(entry.talker.rawValue)].finished || round &- entry.round >= Self.longestSilence
    }

    var satellites: [Satellite] {
        markUsed()
        return (0..<Self.slotCount).compactMap { slot in
            let entry = entries[slot]
            guard entry.round != 0, !hasLeft(entry) else { return nil }
            let (elevation, azimuth) = entry.angles.degrees
            return Satellite(
                system: SkySystem.name(ofSlot: slot), number: Int(entry.number),
                elevation: (0...90).contains(elevation) ? Degrees(Double(elevation)) : nil,
                azimuth: (0...360).contains(azimuth) ? Degrees(Double(azimuth)) : nil,
                strength: Int(entry.strength), isUsed: entry.usedInEpoch == epochOfLatestGSA)
        }
    }
}
