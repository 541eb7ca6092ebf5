import Geocoder
import Glibc
import PinfixLinux

/// Appends records to an index so that none crosses a page, and seals each page with its checksum.
final class PageWriter {
    private let file: Descriptor
    private let buildID: UInt64
    private var page: ByteBuffer = ByteBuffer()
    private var sealed: [UInt8] = []
    private var pageNumber: Int = 1
    private var error: Errno?

    init(_ file: Descriptor, buildID: UInt64) {
        self.file = file
        self.buildID = buildID
        // The header comes last, when the trees are known.
        sealed = [UInt8](repeating: 0, count: IndexFormat.pageSize)
    }

    var offset: Int { pageNumber * IndexFormat.pageSize + page.count }

    /// Returns the record's offset in the file.
    func append(_ record: UnsafeRawBufferPointer) -> Int {
        precondition(record.count <= IndexFormat.payloadSize, "leaves and strings are cut to fit a page")
        if page.count + record.count > IndexFormat.payloadSize { seal() }
        defer { page.append(record) }
        return offset
    }

    /// Writes what is left, then the first page. Returns the header as it was written.
    func finish(_ incomplete: IndexHeader) throws(Errno) -> IndexHeader {
        seal()
        flush()
        var header = incomplete
        header.pageCount = pageNumber
        header.buildID = buildID
        page.append(header)
        pageNumber = 0
        seal()
        try systemCall { lseek(file.number, 0, SEEK_SET) }
        flush()
        if let error { throw error }
        return header
    }

    private func seal() {
        page.pad(to: IndexFormat.payloadSize)
        let checksum = IndexFormat.checksum(of: page.bytes, page: pageNumber, buildID: buildID)
        page.append(fixed: checksum)
        sealed.append(contentsOf: page.bytes)
        page.removeAll()
        pageNumber += 1
        if sealed.count >= 1 << 16 { flush() }
    }

    private func flush() {
        do throws(Errno) {
            if error == nil { try file.write(sealed[...]) }
        } catch {
            self.error = error
        }
        sealed.removeAll(keepingCapacity: true)
    }
}

extension ByteBuffer {
    fileprivate mutating func append(_ header: IndexHeader) {
        for byte in IndexFormat.magic { append(byte: byte) }
        append(fixed: Int32(IndexFormat.version))
        append(fixed: UInt64(header.pageCount))
        append(fixed: header.buildID)
        var field: ByteBuffer = ByteBuffer()
        field.append(header.bounds)
        for text in [header.source, header.language, header.dataTime] {
            field.append(text: text.map { String($0.unicodeScalars.prefix(255)) })
        }
        append(fieldFrom: field)
        for tree in header.trees {
            field.removeAll()
            for number in [tree.featureCount, tree.depth, tree.root] { field.append(varint: number) }
            field.append(tree.box)
            append(fieldFrom: field)
        }
    }

    mutating func append(fieldFrom other: borrowing ByteBuffer) { append(field: other.reader) }
}
