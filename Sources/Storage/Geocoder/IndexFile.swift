import Glibc
import PinfixLinux
import PinfixText

/// An open index. Each page is checked against its checksum as it is read, and never trusted before.
///
/// It is read and not mapped, because touching a mapped file that was cut short raises SIGBUS.
final class IndexFile {
    let path: String
    let header: IndexHeader
    private let file: Descriptor
    let status: FileStatus
    private let cache: PageCache
    /// Added to a page's number, it gives the page's key in the cache.
    let firstKey: Int
    /// What `supersedes` has found, by the other index's first key.
    var comparisons: [Int: Bool] = [:]
    private var damage: String?
    /// After a failed read the descriptor is not tried again: only opening the file anew can help.
    private var isUnreadable: Bool = false

    init(path: String, cache: PageCache = PageCache()) throws(Failure) {
        self.path = path
        self.cache = cache
        var page = [UInt8](repeating: 0, count: IndexFormat.pageSize)
        // Merely opening a device can have effects.
        guard try Files.status(path).kind == .regular else { throw Self.notAnIndex(path) }
        let opened = try File(reading: path, flags: O_NONBLOCK)
        file = opened.descriptor
        status = try opened.status()
        let count = try opened.read(into: &page)
        guard IndexFormat.resemblesMagic(page[..<count]) else { throw Self.notAnIndex(path) }
        guard count == page.count else { throw Self.damaged(path, "it is cut short") }
        guard Self.isIntact(page, number: 0, buildID: 0) else { throw Self.damaged(path, "its header is corrupt") }
        header = page.read(IndexFormat.record(at: IndexFormat.magic.count), IndexHeader.init)
        guard (1...IndexFormat.version).contains(header.version) else {
            throw Failure(
                .badData,
                "The index \(path.printable) has format \(header.version), and this pinfix reads formats 1 to "
                    + "\(IndexFormat.version). Update pinfix, or rebuild the index with 'pinfix index build'.")
        }
        guard header.pageCount > 0, header.pageCount <= status.size / IndexFormat.pageSize else {
            throw Self.damaged(path, "it is cut short")
        }
        firstKey = cache.reserveKeys(count: header.pageCount)
    }

    /// Whether it still reads, and is still what lies at its path.
    var isCurrent: Bool { !isUnreadable && (try? Files.status(path)) == status }

    /// On damage it is empty, and `takeDamage` tells.
    @inline(__always) func page(holding offset: Int) -> [UInt8] {
        let number = offset >> 12
        guard number > 0, number < header.pageCount else {
            noteDamage("a link leads outside it")
            return []
        }
        return cache.page(forKey: firstKey &+ number) { read(page: number, into: &$0) }
    }

    /// Lends a reader of the text's bytes.
    @inline(__always) func text<Result>(at offset: Int, _ body: (RawReader) -> Result) -> Result {
        page(holding: offset).read(IndexFormat.record(at: offset)) { body($0.field()) }
    }

    var isDamaged: Bool { isUnreadable || damage != nil }

    func noteDamage(_ cause: String) { damage = damage ?? cause }

    /// The first damage that was met since the last call, which voids all that was read meanwhile.
    func takeDamage() -> Failure? {
        if isUnreadable { return Self.damaged(path, "it was cut short while in use, or the disk cannot read it") }
        defer { damage = nil }
        return damage.map { Self.damaged(path, $0) }
    }

    /// Checks every page as it is on the disk.
    func verify() -> Failure? {
        var page: [UInt8] = []
        return (1..<header.pageCount).allSatisfy { read(page: $0, into: &page) } ? nil : takeDamage()
    }

    private func read(page number: Int, into page: inout [UInt8]) -> Bool {
        guard !isUnreadable else { return false }
        // The read fills it, or it is never looked at.
        if page.isEmpty {
            page = Array(unsafeUninitializedCapacity: IndexFormat.pageSize) { $1 = IndexFormat.pageSize }
        }
        isUnreadable = (try? file.read(into: &page, at: number * IndexFormat.pageSize)) != .bytes(count: page.count)
        if !isUnreadable, Self.isIntact(page, number: number, buildID: header.buildID) { return true }
        noteDamage("page \(number) does not match its checksum")
        return false
    }

    private static func isIntact(_ page: [UInt8], number: Int, buildID: UInt64) -> Bool {
        let stored = page.read(IndexFormat.payloadSize..<IndexFormat.pageSize) { $0.uint64() }
        return stored == IndexFormat.checksum(of: page, page: number, buildID: buildID)
    }

    private static func damaged(_ path: String, _ cause: String) -> Failure {
        Failure(
            .badData, "The index \(path.printable) is damaged: \(cause).",
            remedy: "Rebuild it with 'pinfix index build'.")
    }

    private static func notAnIndex(_ path: String) -> Failure {
        Failure(
            .badData, "\(path.printable) is not a pinfix index.",
            remedy: "Make one from a map with 'pinfix index build'.")
    }
}

/// The checked pages of all of a geocoder's indexes. A page can lie in one slot only, and evicts what was there.
///
/// Freed memory stays with the process, so the cache is tiny, and empty between lookups, until they come in a batch.
final class PageCache {
    /// Both are powers of two.
    private static let slotsForOne: Int = 2
    static let slotsForBatch: Int = 512
    /// This many lookups between two refreshes make a batch.
    static let batchLength: Int = 4

    @exclusivity(unchecked) private(set) var slots: [(key: Int, page: [UInt8])] = []
    private var lookupCount: Int = 0
    private var keyCount: Int = 0

    /// Returns the first. No key is used twice, so an index never meets the pages of the one that it replaced.
    func reserveKeys(count: Int) -> Int {
        defer { keyCount += count }
        return keyCount
    }

    /// Empty if `read` fails. Whoever still holds the evicted page keeps it, since arrays are copied on writing.
    @inline(__always) func page(forKey key: Int, read: (inout [UInt8]) -> Bool) -> [UInt8] {
        if slots.isEmpty { slots = Array(repeating: (-1, []), count: Self.slotsForOne) }
        let slot = key & (slots.count &- 1)
        if slots[slot].key != key { slots[slot].key = read(&slots[slot].page) ? key : -1 }
        return slots[slot].key == key ? slots[slot].page : []
    }

    func endLookup() {
        lookupCount += 1
        guard slots.count < Self.slotsForBatch else { return }
        slots = lookupCount < Self.batchLength ? [] : Array(repeating: (-1, []), count: Self.slotsForBatch)
    }

    /// Drops the pages, unless a batch is still running.
    func refresh() {
        if lookupCount < Self.batchLength { slots = [] }
        lookupCount = 0
    }
}
