import Glibc
import PinfixLinux
import PinfixText

/// An open index. Each page is checked against its checksum when it is read, before anything in it is used.
///
/// The file is read with pread(2) and not mapped, because touching a mapped file that was cut short raises SIGBUS.
package final class IndexFile {
    package let path: String
    package let header: IndexHeader
    /// The file's status when it was opened.
    package let status: FileStatus
    /// The cache key of page 0. Page n has the key `firstKey + n`. No other index of the cache has the same first key.
    let firstKey: Int
    /// The answers of `supersedes(_:)` so far, by the other index's `firstKey`.
    var comparisons: [Int: Bool] = [:]

    private let file: File
    private let cache: PageCache
    /// The first damage that was found since `takeDamage()` was last called.
    private var damage: String?
    /// Set after a failed read. The descriptor is not tried again, because only reopening the file can help.
    private var isUnreadable: Bool = false

    package init(path: String, cache: PageCache = PageCache()) throws(Failure) {
        self.path = path
        self.cache = cache
        // Check the kind of file before opening it, because merely opening a device can have effects.
        guard try Files.status(path).kind == .regular else { throw Self.notAnIndex(path) }
        file = try File(reading: path, flags: O_NONBLOCK)
        status = try file.status()
        let page = try file.bytes(in: 0..<IndexFormat.pageSize)
        guard IndexFormat.resemblesMagic(page) else { throw Self.notAnIndex(path) }
        guard page.count == IndexFormat.pageSize else { throw Self.damaged(path, "it is cut short") }
        guard Self.isIntact(page, number: 0, buildID: 0) else { throw Self.damaged(path, "its header is corrupt") }
        header = page.read(IndexFormat.rangeInPage(from: IndexFormat.magic.count), IndexHeader.init)
        guard (1...IndexFormat.version).contains(header.version) else {
            throw Failure(
                .badData,
                "The index \(path.printable) has format \(header.version), and this pinfix reads formats 1 to "
                    + "\(IndexFormat.version).",
                remedy: "Update pinfix, or rebuild the index with 'pinfix index build'.")
        }
        guard header.pageCount > 0, header.pageCount <= status.size / IndexFormat.pageSize else {
            throw Self.damaged(path, "it is cut short")
        }
        firstKey = cache.reserveKeys(count: header.pageCount)
    }

    /// Whether the index is still readable, and the file at its path has not been changed or replaced.
    package var isCurrent: Bool { !isUnreadable && (try? Files.status(path)) == status }

    /// Whether `takeDamage()` has something to report.
    package var isDamaged: Bool { isUnreadable || damage != nil }

    /// Returns the first damage that was found since the last call, and forgets it.
    ///
    /// If there was damage, the caller must discard everything that it has read from this index since the last call.
    package func takeDamage() -> Failure? {
        if isUnreadable { return Self.damaged(path, "it was cut short while in use, or the disk cannot read it") }
        guard let cause = damage.take() else { return nil }
        return Self.damaged(path, cause)
    }

    /// Reads every page from the disk, bypassing the cache, and returns the first damage.
    package func verify() -> Failure? {
        var page: [UInt8] = []
        let isIntact = (1..<header.pageCount).allSatisfy { read(page: $0, into: &page) }
        return isIntact ? nil : takeDamage()
    }

    /// Returns the page that holds the file offset. If the page is damaged, it returns no bytes and notes the damage.
    func page(holding offset: Int) -> [UInt8] {
        let number = offset / IndexFormat.pageSize
        guard number > 0, number < header.pageCount else {
            noteDamage("a link leads outside it")
            return []
        }
        return cache.page(forKey: firstKey + number) { read(page: number, into: &$0) }
    }

    /// Calls `body` with a reader of the text that is stored at the file offset.
    func readText<Result>(at offset: Int, _ body: (ByteReader) -> Result) -> Result {
        page(holding: offset).read(IndexFormat.rangeInPage(from: offset)) { body($0.field()) }
    }

    func noteDamage(_ cause: String) { damage = damage ?? cause }

    /// Returns false, and notes the damage, if the page cannot be read or does not match its checksum.
    private func read(page number: Int, into page: inout [UInt8]) -> Bool {
        guard !isUnreadable else { return false }
        if page.isEmpty {
            // The new page is not cleared: either the read fills all of it, or it is never used.
            page = Array(unsafeUninitializedCapacity: IndexFormat.pageSize) { _, count in count = IndexFormat.pageSize }
        }
        let count = try? file.read(into: &page, at: number * IndexFormat.pageSize)
        guard count == IndexFormat.pageSize else {
            isUnreadable = true
            return false
        }
        guard Self.isIntact(page, number: number, buildID: header.buildID) else {
            noteDamage("page \(number) does not match its checksum")
            return false
        }
        return true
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
            remedy: "Make one from an OpenStreetMap extract with 'pinfix index build'.")
    }
}
