import Glibc
import PinfixLinux
import PinfixText

/// An open index. A page is checked against its checksum when it is first needed, and never trusted before.
final class IndexFile {
    /// Past this many pages, all are handed back to the kernel, which keeps them in its cache.
    private static let residentLimit: Int = 128

    let path: String
    let header: IndexHeader
    private let mapping: MappedFile
    /// One bit for each page that has been checked.
    private var checked: [UInt64]
    private var residentPages: [Int] = []
    private var overflowCount: Int = 0
    private var damagedPage: Int?
    private var hasLoop: Bool = false

    init(path: String) throws(Failure) {
        self.path = path
        do throws(Errno) {
            mapping = try MappedFile(path: path)
        } catch {
            throw error.code == EINVAL ? Self.notAnIndex(path) : error.reading(path)
        }
        let size = mapping.bytes.count
        var reader = Self.bytes(ofPage: 0, in: mapping)
        Paging.isolate(reader.rest)
        let magic = reader.take(IndexFormat.magic.count).rest
        guard Self.resemblesMagic(magic) else { throw Self.notAnIndex(path) }
        guard size >= IndexFormat.pageSize else { throw Self.damaged(path, "it is cut short") }
        guard Self.isIntact(reader.moved(to: 0), page: 0, buildID: 0) else {
            throw Self.damaged(path, "its header is corrupt")
        }
        let version = reader.int32()
        guard version == IndexFormat.version else {
            throw Failure(
                .badData,
                "The index \(path.printable) has format \(version), and this pinfix reads format "
                    + "\(IndexFormat.version). Update pinfix, or rebuild the index with 'pinfix index build'.")
        }
        header = IndexHeader(reading: &reader)
        guard header.pageCount > 0, header.pageCount <= size / IndexFormat.pageSize else {
            throw Self.damaged(path, "it is cut short")
        }
        checked = [UInt64](repeating: 0, count: header.pageCount / 64 + 1)
    }

    /// Whether a file that begins like this is an index, though perhaps a damaged one.
    static func resemblesMagic(_ start: some Collection<UInt8>) -> Bool {
        zip(start, IndexFormat.magic).filter { $0 == $1 }.count * 2 >= min(start.count, IndexFormat.magic.count)
    }

    /// The bytes from `offset` to the end of its page. On damage they are empty, and `takeDamage` tells.
    @inline(__always) func record(at offset: Int) -> ByteReader {
        let page = offset >> 12
        guard page > 0, page < header.pageCount, checked[page >> 6] & 1 &<< UInt64(page & 63) != 0 || check(page)
        else {
            damagedPage = page
            return ByteReader(UnsafeRawBufferPointer(start: nil, count: 0))
        }
        var reader = ByteReader(mapping.bytes).moved(to: offset)
        return reader.take(IndexFormat.payloadSize - offset & (IndexFormat.pageSize - 1))
    }

    func noteLoop() { hasLoop = true }

    /// The damage that was met since the last call, which voids all that was read meanwhile.
    func takeDamage() -> Failure? {
        if mapping.hasFailed { return Self.damaged(path, "it was cut short while in use, or the disk cannot read it") }
        defer {
            damagedPage = nil
            hasLoop = false
        }
        if hasLoop { return Self.damaged(path, "its links form a loop") }
        return damagedPage.map { Self.damaged(path, "page \($0) does not match its checksum") }
    }

    /// Checks every page.
    func verify() -> Failure? {
        damagedPage = (1..<header.pageCount).first { page in
            if page % Self.residentLimit == 0 { Paging.release(mapping.bytes) }
            return !Self.isIntact(Self.bytes(ofPage: page, in: mapping), page: page, buildID: header.buildID)
        }
        Paging.release(mapping.bytes)
        return takeDamage()
    }

    func releasePages() {
        guard !residentPages.isEmpty else { return }
        for page in residentPages { checked[page >> 6] = 0 }
        residentPages.removeAll(keepingCapacity: true)
        Paging.release(mapping.bytes)
    }

    /// No single lookup comes near the resident limit. Once many have overflowed it, pages stay, for the sake of speed.
    /// The larger the index, the more memory that may take, and so the longer it is put off.
    private var servesLongBatch: Bool { overflowCount >= min(max(header.pageCount / 256, 4), 200) }

    private func check(_ page: Int) -> Bool {
        if residentPages.count >= Self.residentLimit {
            releasePages()
            overflowCount += 1
        }
        let bytes = Self.bytes(ofPage: page, in: mapping)
        if !servesLongBatch {
            residentPages.append(page)
            Paging.isolate(bytes.rest)
        }
        guard Self.isIntact(bytes, page: page, buildID: header.buildID) else {
            return false
        }
        checked[page >> 6] |= 1 &<< UInt64(page & 63)
        return true
    }

    private static func bytes(ofPage page: Int, in mapping: MappedFile) -> ByteReader {
        var reader = ByteReader(mapping.bytes).moved(to: page * IndexFormat.pageSize)
        return reader.take(IndexFormat.pageSize)
    }

    private static func isIntact(_ bytes: ByteReader, page: Int, buildID: UInt64) -> Bool {
        var reader = bytes
        let payload = reader.take(IndexFormat.payloadSize).rest
        return reader.uint64() == IndexFormat.checksum(of: payload, page: page, buildID: buildID)
    }

    private static func damaged(_ path: String, _ cause: String) -> Failure {
        Failure(.badData, "The index \(path.printable) is damaged: \(cause). Rebuild it with 'pinfix index build'.")
    }

    private static func notAnIndex(_ path: String) -> Failure {
        Failure(.badData, "\(path.printable) is not a pinfix index. Make one from a map with 'pinfix index build'.")
    }
}
