/// Holds checked pages for all the indexes of one geocoder.
///
/// A page's key decides its slot, and a new page evicts the one that was in its slot.
///
/// The allocator keeps freed memory in the process, and a service that looks up one address now and then should stay
/// small. So the cache has two slots and is emptied after each lookup, until lookups come in a batch.
package final class PageCache {
    struct Slot {
        /// Nil while the slot holds no checked page.
        var key: Int?
        var page: [UInt8] = []
    }

    private static let slotsForOne: Int = 2
    /// 2 MB of pages.
    static let slotsForBatch: Int = 512
    /// This many lookups between two calls of `refresh()` count as a batch.
    static let batchLength: Int = 4

    /// A lookup gets some 15 pages from here. Swift's run-time check for overlapping access would add 2% to its cost.
    @exclusivity(unchecked) private(set) var slots: [Slot] = []
    private var lookupCount: Int = 0
    private var keyCount: Int = 0

    package init() {}

    /// Reserves `count` consecutive keys, and returns the first.
    ///
    /// Keys are never reused, so a rebuilt index cannot be given the pages of the file that it replaced.
    func reserveKeys(count: Int) -> Int {
        defer { keyCount += count }
        return keyCount
    }

    /// Returns the page with `key`, calling `read` if it is not in the cache. Returns no bytes if `read` fails.
    ///
    /// A feature that still holds the evicted page keeps its bytes, because arrays are copied on writing.
    func page(forKey key: Int, read: (inout [UInt8]) -> Bool) -> [UInt8] {
        if slots.isEmpty { slots = Array(repeating: Slot(), count: Self.slotsForOne) }
        let index = key % slots.count
        if slots[index].key != key {
            let isIntact = read(&slots[index].page)
            slots[index].key = isIntact ? key : nil
            guard isIntact else { return [] }
        }
        return slots[index].page
    }

    /// Call this after each lookup. It empties the cache, or enlarges it if the lookups have become a batch.
    package func endLookup() {
        lookupCount += 1
        guard slots.count < Self.slotsForBatch else { return }
        slots = lookupCount < Self.batchLength ? [] : Array(repeating: Slot(), count: Self.slotsForBatch)
    }

    /// Empties the cache, unless there has been a batch of lookups since the last call.
    package func refresh() {
        if lookupCount < Self.batchLength { slots = [] }
        lookupCount = 0
    }
}
