import Geo

/// The satellites in view, gathered from GSV pages of any talker and signal, and those that GSA says are used.
///
/// A round is an epoch that has GSV in it. A satellite leaves when its talker finishes a later list without it.
struct Sky {
    struct Entry {
        /// The round that last listed it; 0 when it is not in view.
        var round: UInt32 = 0
        var usedInEpoch: UInt32 = 0
        var number: Int16 = 0
        var strength: UInt8 = 0
        var talker: SkySystem = .gps
        var angles: Angles = .values(elevation: -1, azimuth: -1)
    }

    /// The rounds in which a talker began its latest list, and its latest finished one.
    struct Listing {
        var begun: UInt32 = 0
        var finished: UInt32 = 0
    }

    private static var slotCount: Int { SkySystem.count * SkySystem.slotsEach }
    /// Talkers may take turns, but one that stays silent for this many rounds has lost its satellites.
    private static var longestSilence: UInt32 { 6 }

    private let entries: Table<Entry>
    private let slotsInView: Table<UInt16>
    private let listings: Table<Listing>
    /// No epoch needs to know which satellites are used, so the latest epoch's GSAs wait as text until someone asks.
    private let gsas: Table<Sentence?>
    private let gsaText: Table<UInt8>
    private var countInView: Int = 0
    private var round: UInt32 = Sky.longestSilence + 1
    private var hasNewPages: Bool = false
    private var epoch: UInt32 = 1
    private var epochOfLatestGSA: UInt32 = .max
    private var gsaCount: Int = 0
    private var heard: Int?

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
                // Two ids, of a signal and a system, are no satellite.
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
            // Another signal of the same satellite.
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

    /// Returns how many satellites are heard, or nil if there has been no GSV.
    mutating func endEpoch() -> Int? {
        epoch &+= 1
        guard hasNewPages else { return heard }
        hasNewPages = false
        var count = 0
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
            }
        }
        round = max(round &+ 1, 1)
        heard = count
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
