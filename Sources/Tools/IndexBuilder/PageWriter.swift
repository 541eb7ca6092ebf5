import Glibc
import PinfixAddressIndex
import PinfixLinux

/// Appends records to an index so that none crosses a page, and ends each page with its checksum.
final class PageWriter {
    /// In characters. It lets the header's three texts fit the first page, even at four bytes a character.
    private static let longestHeaderText: Int = 255

    private let file: File
    private let buildID: UInt64
    private let context: BuildContext
    private var page: [UInt8] = []
    private var pageNumber: Int = 0
    private var record: ByteBuffer = ByteBuffer()
    private var field: ByteBuffer = ByteBuffer()

    init(_ file: File, buildID: UInt64, context: BuildContext) {
        self.file = file
        self.buildID = buildID
        self.context = context
        // Write a blank first page. `finish` replaces it with the header, once the trees are known.
        seal()
    }

    /// The file offset of the next free byte.
    var offset: Int { pageNumber * IndexFormat.pageSize + page.count }
    /// How many more bytes the current page can take.
    var room: Int { IndexFormat.payloadSize - page.count }

    /// Appends a record, on a new page if it does not fit the current one. Returns its offset in the file.
    func append(_ record: ByteReader) -> Int {
        precondition(record.remaining <= IndexFormat.payloadSize, "leaves and strings are cut to fit a page")
        if record.remaining > room { seal() }
        defer { page.append(contentsOf: record.rest) }
        return offset
    }

    /// Writes the last page, then completes `header` and writes it as the first page.
    func finish(_ header: inout IndexHeader) {
        seal()
        header.pageCount = pageNumber
        header.buildID = buildID
        record.append(fixed: Int32(header.version))
        record.append(fixed: UInt64(header.pageCount))
        record.append(fixed: header.buildID)
        field.append(header.bounds)
        for text in [header.source, header.language, header.dataTime] {
            field.append(text: text.map { String($0.unicodeScalars.prefix(Self.longestHeaderText)) })
        }
        record.append(field: field.reader)
        for tree in header.trees {
            field.removeAll()
            for number in [tree.featureCount, tree.depth, tree.root] { field.append(varint: number) }
            field.append(tree.box)
            field.append(varint: tree.shift)
            record.append(field: field.reader)
        }
        page = IndexFormat.magic + record.reader.rest
        pageNumber = 0
        context.attempt { () throws(Failure) in
            try systemCall(writing: file.name) { CInt(lseek(file.descriptor.number, 0, SEEK_SET)) }
        }
        seal()
    }

    /// Pads the current page with zeros, adds its checksum and writes it.
    func seal() {
        page += repeatElement(0, count: room)
        let checksum = IndexFormat.checksum(of: page, page: pageNumber, buildID: buildID)
        withUnsafeBytes(of: checksum.littleEndian) { page.append(contentsOf: $0) }
        context.attempt { () throws(Failure) in try file.write(page[...]) }
        page.removeAll(keepingCapacity: true)
        pageNumber += 1
    }
}
