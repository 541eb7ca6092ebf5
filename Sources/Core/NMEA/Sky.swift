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
        /// Negative when it is not stated.
        var azimuth: Int16 = -1
        var elevation: Int16 = -1
        var strength: UInt8 = 0
        var talker: UInt8 = 0
    }

    /// The rounds in which a talker began its latest list, and its latest finished one.
    struct Listing {
        var begun: UInt32 = 0
        var finished: UInt32 = 0
    }

    /// The tables, which the decoder allocates once.
    struct Storage {
        let entries: UnsafeMutablePointer<Entry> = .allocate(capacity: Sky.slotCount)
        let slotsInView: UnsafeMutablePointer<UInt16> = .allocate(capacity: Sky.slotCount)
        let listings: UnsafeMutablePointer<Listing> = .allocate(capacity: SkySystem.count)

        func deallocate() {
            entries.deallocate()
            slotsInView.deallocate()
            listings.deallocate()
        }
    }

    private static var slotCount: Int { SkySystem.count * SkySystem.slotsEach }
    /// Talkers may take turns, but one that stays silent for this many rounds has lost its satellites.
    private static var patience: UInt32 { 6 }

    private let storage: Storage
    private var countInView: Int = 0
    private var round: UInt32 = Sky.patience + 1
    private var hasNewPages: Bool = false
    private var epoch: UInt32 = 1
    private var epochOfLatestGSA: UInt32 = .max
    private var heard: Int?

    init(storage: Storage) {
        self.storage = storage
        storage.entries.initialize(repeating: Entry(), count: Self.slotCount)
        storage.listings.initialize(repeating: Listing(), count: SkySystem.count)
    }

    mutating func beginUsed() { epochOfLatestGSA = epoch }

    @inline(__always) func markUsed(_ number: Int, of system: SkySystem) {
        if let slot = system.slot(of: number) { storage.entries[slot].usedInEpoch = epoch }
    }

    @inline(never) mutating func read(_ gsv: GSVPage) {
        let talker = gsv.talker
        var fields = gsv.sightings
        hasNewPages = true
        let listing = storage.listings + Int(talker.rawValue)
        if gsv.isFirst { listing.pointee.begun = round }
        if gsv.isLast { listing.pointee.finished = listing.pointee.begun }
        while fields.hasMoreThanID {
            guard let sighting = fields.sighting(), let slot = talker.slot(of: sighting.number) else { continue }
            record(sighting, in: slot, talker: talker)
        }
    }

    @inline(__always) private mutating func record(_ sighting: Sighting, in slot: Int, talker: SkySystem) {
        let entry = storage.entries + slot
        let strength = UInt8(truncatingIfNeeded: sighting.strength)
        if entry.pointee.round == round {
            // Another signal of the same satellite.
            entry.pointee.strength = max(entry.pointee.strength, strength)
            return
        }
        if entry.pointee.round == 0 {
            storage.slotsInView[countInView] = UInt16(truncatingIfNeeded: slot)
            countInView &+= 1
        }
        entry.pointee.round = round
        entry.pointee.number = Int16(truncatingIfNeeded: sighting.number)
        entry.pointee.elevation = Int16(truncatingIfNeeded: sighting.elevation)
        entry.pointee.azimuth = Int16(truncatingIfNeeded: sighting.azimuth)
        entry.pointee.strength = strength
        entry.pointee.talker = talker.rawValue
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
            let entry = storage.entries + Int(storage.slotsInView[index])
            if entry.pointee.round != round, hasLeft(entry.pointee) {
                entry.pointee.round = 0
                countInView &-= 1
                storage.slotsInView[index] = storage.slotsInView[countInView]
            } else if entry.pointee.strength > 0 {
                count &+= 1
            }
        }
        round = max(round &+ 1, 1)
        heard = count
        return count
    }

    private func hasLeft(_ entry: Entry) -> Bool {
        entry.round < storage.listings[Int(entry.talker)].finished || round &- entry.round >= Self.patience
    }

    var satellites: [Satellite] {
        (0..<Self.slotCount).compactMap { slot in
            let entry = storage.entries[slot]
            guard entry.round != 0, !hasLeft(entry) else { return nil }
            return Satellite(
                system: SkySystem.name(ofSlot: slot), number: Int(entry.number),
                elevation: (0...90).contains(entry.elevation) ? Degrees(Double(entry.elevation)) : nil,
                azimuth: (0...360).contains(entry.azimuth) ? Degrees(Double(entry.azimuth)) : nil,
                strength: Int(entry.strength), isUsed: entry.usedInEpoch == epochOfLatestGSA)
        }
    }
}
