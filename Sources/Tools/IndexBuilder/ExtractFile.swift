import Glibc
import PinfixAddressIndex
import PinfixCOsmium
import PinfixLinux
import PinfixText

/// An open OpenStreetMap file. Its format is recognised by its content, and not by its name.
final class ExtractFile {
    /// The raw values are libosmium's names for the formats.
    private enum Format: String {
        case pbf
        case xml = "osm"
        case gzippedXML = "osm.gz"
        case bzippedXML = "osm.bz2"
    }

    /// In Overpass's language, `>` fetches the nodes of the ways and the members of the relations. The brackets add
    /// them to the objects that the query has found.
    static let overpassAdvice: String = "In Overpass, end the query with '(._;>;); out body;' as its only output."
    /// How many bytes are looked at to recognise the format at the file's start, or an error message at its end.
    private static let sampleSize: Int = 1024

    let path: String
    private let size: Int
    private let reader: OpaquePointer

    init(path: String) throws(Failure) {
        self.path = path
        let file = try File(reading: path, flags: O_NONBLOCK)
        let status = try file.status()
        if status.kind == .directory { throw Errno(EISDIR).reading(path) }
        guard status.kind == .regular else {
            throw Failure(
                .missingInput, "\(path.printable) is not a regular file.", remedy: "Save the extract to a file first.")
        }
        size = status.size
        let format = try Self.format(beginning: file.bytes(in: 0..<min(size, Self.sampleSize)), path: path)
        if format == .pbf, try !Self.endsWithItsLastBlock(file, size: size) {
            throw Self.unreadable(path, "it is cut short or damaged")
        }
        if format == .xml, try Self.endsInAnError(file, size: size) {
            throw Self.unreadable(path, "the server gave up partway, as the <remark> at its end says")
        }
        reader = pinfix_osm_open(path, format.rawValue)
    }

    deinit { pinfix_osm_close(reader) }

    var dataTime: String { String(cString: pinfix_osm_time(reader)) }
    var shareRead: Double { Double(pinfix_osm_offset(reader)) / Double(size) }

    /// Reads the next object, and returns false at the end.
    func read(into object: inout pinfix_osm_object) throws(Failure) -> Bool {
        if pinfix_osm_next(reader, &object) { return true }
        guard let error = pinfix_osm_error(reader) else { return false }
        throw explain(libraryError: String(cString: error))
    }

    /// Turns one of libosmium's error messages into a cause and a remedy.
    private func explain(libraryError: String) -> Failure {
        var reason = libraryError.printable
        if reason.hasSuffix(".") { reason.removeLast() }
        if reason.hasSuffix(": center") || reason.utf8.includes("inside <member>") {
            let cause = "it comes from 'out center' or 'out geom', which leave out the nodes"
            return Self.unreadable(path, cause, remedy: Self.overpassAdvice)
        }
        if reason.utf8.includes("history") {
            let command = "osmium time-filter \(path.shellWord.printable) -o now.osm.pbf"
            return Self.unreadable(path, reason, remedy: "Use a current extract, or make one from history: \(command)")
        }
        // A message such as "bzip2 error: read failed: -7" tells a user nothing by itself.
        let isDamage = ["gzip", "bzip2", "XML parsing"].contains(where: reason.hasPrefix)
        return Self.unreadable(path, isDamage ? "it is cut short or damaged (\(reason))" : reason)
    }

    private static func format(beginning start: [UInt8], path: String) throws(Failure) -> Format {
        let gzipMagic: [UInt8] = [0x1F, 0x8B]
        if start.starts(with: gzipMagic) { return .gzippedXML }
        if start.starts(with: "BZh".utf8) { return .bzippedXML }
        if start.prefix(32).includes("OSMHeader") { return .pbf }
        // Keep only the visible ASCII characters. That drops white space, and also a byte order mark and the zero
        // bytes of UTF-16, both of which the XML parser handles by itself.
        let visible = start.filter { $0 > UInt8(ascii: " ") && Unicode.ASCII.isASCII($0) }
        let text = String(decoding: visible, as: UTF8.self).asciiLowercased.utf8
        if text.includes("<osm") { return .xml }
        if text.includes("<html") || text.includes("<!doctypehtml") {
            throw unreadable(path, "it is an HTML page, most likely a server's error message")
        }
        if text.first == UInt8(ascii: "<") { return .xml }
        if text.first == UInt8(ascii: "{") || text.first == UInt8(ascii: "[") {
            throw unreadable(path, "it is JSON", remedy: "In Overpass, write [out:xml] in place of [out:json].")
        }
        throw unreadable(path, start.isEmpty ? "it is empty" : "it is not .osm.pbf, .osm, .osm.gz or .osm.bz2")
    }

    /// When a query runs out of time or memory, Overpass ends the XML properly and says so only in a remark.
    private static func endsInAnError(_ file: File, size: Int) throws(Failure) -> Bool {
        let end = try file.bytes(in: max(size - sampleSize, 0)..<size)
        return end.filter { $0 > UInt8(ascii: " ") }.includes("<remark>runtimeerror")
    }

    /// Follows a PBF file from block to block, so that half a download is refused at once and not after an hour's work.
    ///
    /// A block is a big-endian 32-bit length, a header of that length, and then data whose size the header gives.
    private static func endsWithItsLastBlock(_ file: File, size: Int) throws(Failure) -> Bool {
        // The PBF format limits a block's header to 64 KiB.
        let longestHeader = 65536
        var offset = 0
        while offset < size {
            let lengthBytes = try file.bytes(in: offset..<offset + 4)
            let headerLength = lengthBytes.reduce(0) { $0 * 256 + Int($1) }
            guard lengthBytes.count == 4, (1...longestHeader).contains(headerLength) else { return false }
            offset += 4
            let header = try file.bytes(in: offset..<offset + headerLength)
            guard header.count == headerLength, let dataSize = dataSize(inHeader: header), (0...size).contains(dataSize)
            else { return false }
            offset += headerLength + dataSize
        }
        return offset == size
    }

    /// A block's header is a protocol buffer. Its field 3 is the size of the data, and its other fields are strings.
    private static func dataSize(inHeader bytes: [UInt8]) -> Int? {
        // A field's tag is its number × 8 + its type, and the type of a varint is 0.
        let dataSizeTag = 3 * 8
        return bytes.read(bytes.indices) { header in
            while !header.isAtEnd {
                if header.varint() == dataSizeTag { return header.varint() }
                _ = header.field()
            }
            return nil
        }
    }

    private static func unreadable(
        _ path: String, _ cause: String, remedy: String = "Download or export it again."
    ) -> Failure {
        Failure(.badData, "Cannot read \(path.printable) as an OpenStreetMap file: \(cause).", remedy: remedy)
    }
}

extension Collection<UInt8> {
    fileprivate func includes(_ word: String) -> Bool { indices.contains { self[$0...].starts(with: word.utf8) } }
}

extension pinfix_osm_object {
    var members: UnsafeBufferPointer<pinfix_osm_reference> {
        UnsafeBufferPointer(start: references, count: reference_count)
    }

    var tagBytes: ByteReader { ByteReader(UnsafeRawBufferPointer(start: tags, count: tags_size)) }
}

extension pinfix_osm_reference {
    var isNode: Bool { type == UInt8(ascii: "n") }
    var isWay: Bool { type == UInt8(ascii: "w") }

    /// Whether this member of a relation has the role `name`.
    func plays(_ name: String) -> Bool { strcmp(role, name) == 0 }
}
