// The keys that say how far a record's time can be trusted.

extension Record {
    /// Whether the time is from a system clock that nothing had set.
    package var isClockUnsynced: Bool { entry(for: .clock) != nil }

    /// Whether the receiver's time went back at this record, or earlier in the same file. Only journals have the key.
    package var isRewound: Bool { self[.rewound] != nil }

    /// The key goes before all others, so that a line which a power cut has shortened still has it.
    package mutating func markRewound() {
        if !isRewound { entries.insert(Entry(key: .rewound, value: .flag(true)), at: 0) }
    }
}
