import Geocoder
import Glibc
import PinfixCOsmium
import PinfixLinux
import PinfixText

/// An OpenStreetMap file, known by its content and not by its name.
final class MapFile {
    /// `>` fetches the nodes of the ways and the members of the relations, and the union keeps both.
    static let overpassAdvice: String = "In Overpass, end the query with '(._;>;); out body;' as its only output."

    let path: String
    private let size: Int
    private let reader: OpaquePointer

    init(path: String) throws(Failure) {
        self.path = path
        var start = [UInt8](repeating: 0, count: 1024)
        let file: Descriptor
        do throws(Errno) {
            file = try Descriptor(path: path, flags: O_RDONLY | O_NONBLOCK)
            let status = try file.status()
            size = status.kind == .regular ? status.size : -1
            if status.kind == .directory { throw Errno(EISDIR) }
            let count = size > 0 ? try file.readWaiting(into: &start) : 0
            start.removeLast(start.count - count)
        } catch {
            throw error.reading(path)
        }
        guard size >= 0 else {
            throw Failure(
                .missingInput, "\(path.printable) is not a regular file.", remedy: "Save the map to a file first.")
        }
        let format = try Self.format(beginning: start, path: path)
        if format == "pbf", !Self.endsWithItsLastBlock(file, size: size) {
            throw Self.unreadable(path, "it is cut short or damaged")
        }
        if format == "osm", Self.endsInAnError(file, size: size) {
            throw Self.unreadable(path, "the server gave up partway, as the <remark> at its end says")
        }
        reader = pinfix_osm_open(path, format)
    }

    deinit { pinfix_osm_close(reader) }

    var dataTime: String { String(cString: pinfix_osm_time(reader)) }
    var shareRead: Double { Double(pinfix_osm_offset(reader)) / Double(size) }

    /// Reads the next object, and returns false at the end.
    func read(into object: inout pinfix_osm_object) throws(Failure) -> Bool {
        if pinfix_osm_next(reader, &object) { return true }
        guard let error = pinfix_osm_error(reader) else { return false }
        var reason = String(cString: error).printable
        if reason.hasSuffix(".") { reason.removeLast() }
        if reason.hasSuffix(": center") || reason.utf8.holds("inside <member>") {
            let cause = "it comes from 'out center' or 'out geom', which leave out the nodes"
            throw Self.unreadable(path, cause, advice: Self.overpassAdvice)
        }
        if reason.utf8.holds("history") {
            let command = "osmium time-filter \(path.shellWord.printable) -o now.osm.pbf"
            throw Self.unreadable(path, reason, advice: "Use a current extract, or make one from history: \(command)")
        }
        // Such as "bzip2 error: read failed: -7", which tells a user nothing.
        let isDamage = ["gzip", "bzip2", "XML parsing"].contains(where: reason.hasPrefix)
        throw Self.unreadable(path, isDamage ? "it is cut short or damaged (\(reason))" : reason)
    }

    private static func format(beginning start: [UInt8], path: String) throws(Failure) -> String {
        if start.starts(with: [0x1F, 0x8B]) { return "osm.gz" }
        if start.starts(with: "BZh".utf8) { return "osm.bz2" }
        if start.prefix(32).holds("OSMHeader") { return "pbf" }
        // Leaving out zeros and marks lets UTF-16 and a byte order mark through; the XML parser knows both.
        let text = start.filter { $0 > 0x20 && $0 < 0x80 }.map { $0 | 0x20 }
        if text.holds("<osm") { return "osm" }
        if text.holds("<html") || text.holds("<!doctypehtml") {
            throw unreadable(path, "it is an HTML page, most likely a server's error message")
        }
        if text.first == UInt8(ascii: "<") { return "osm" }
        if text.first == UInt8(ascii: "{") {
            throw unreadable(path, "it is JSON", advice: "In Overpass, write [out:xml] in place of [out:json].")
        }
        throw unreadable(path, start.isEmpty ? "it is empty" : "it is not .osm.pbf, .osm, .osm.gz or .osm.bz2")
    }

    /// When a query runs out of time or memory, Overpass ends the XML properly and says so only in a remark.
    private static func endsInAnError(_ file: Descriptor, size: Int) -> Bool {
        var end = [UInt8](repeating: 0, count: 1024)
        _ = try? file.read(into: &end, at: max(size - end.count, 0))
        return end.filter { $0 > 0x20 }.holds("<remark>runtimeerror")
    }

    /// Hops over the blocks, so that half a download is refused at once and not after an hour's work.
    private static func endsWithItsLastBlock(_ file: Descriptor, size: Int) -> Bool {
        var offset = 0
        var start = [UInt8](repeating: 0, count: 4)
        while offset < size {
            guard (try? file.read(into: &start, at: offset)) == .bytes(count: 4) else { return false }
            let length = start.reduce(0) { $0 << 8 | Int($1) }
            guard length > 0, length <= 65536 else { return false }
            var header = [UInt8](repeating: 0, count: length)
            guard (try? file.read(into: &header, at: offset + 4)) == .bytes(count: length),
                let dataSize = dataSize(inHeader: header), (0...size).contains(dataSize)
            else { return false }
            offset += 4 + length + dataSize
        }
        return offset == size
    }

    /// Field 3 of a protocol buffer whose other fields are strings.
    private static func dataSize(inHeader bytes: [UInt8]) -> Int? {
        var header = ByteReader(bytes)
        while !header.isAtEnd {
            if header.varint() == 3 << 3 { return header.varint() }
            _ = header.field()
        }
        return nil
    }

    private static func unreadable(
        _ path: String, _ cause: String, advice: String = "Download or export it again."
    ) -> Failure {
        Failure(.badData, "Cannot read \(path.printable) as an OpenStreetMap file: \(cause). \(advice)")
    }
}

extension Collection<UInt8> {
    fileprivate func holds(_ word: String) -> Bool { indices.contains { self[$0...].starts(with: word.utf8) } }
}

extension pinfix_osm_object {
    var members: UnsafeBufferPointer<pinfix_osm_reference> {
        UnsafeBufferPointer(start: references, count: reference_count)
    }

    var tagBytes: RawReader { RawReader(UnsafeRawBufferPointer(start: tags, count: tags_size)) }
}

extension pinfix_osm_reference {
    var isNode: Bool { type == UInt8(ascii: "n") }
    var isWay: Bool { type == UInt8(ascii: "w") }

    func plays(_ name: String) -> Bool { strcmp(role, name) == 0 }
}
