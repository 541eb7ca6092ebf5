import Geo
import PinfixLinux
import PinfixLocation
import PinfixText
import PinfixTextFile

/// Changes one region of a settings file, and leaves every other byte as it is.
package struct RegionEdit {
    /// A line as code units, so that bytes which are not UTF-8 survive.
    private struct RawLine {
        var text: [UInt16]
        var end: [UInt16] = []
    }

    private let path: String
    private let before: SettingsFile
    private let encoding: TextEncoding
    private let mark: [UInt8]
    private var lines: [RawLine] = []

    /// `path` is only for messages. A file with a mistake is refused, as the service would refuse to reload it.
    package init(_ bytes: [UInt8], path: String) throws(Failure) {
        self.path = path
        before = SettingsFile(bytes, path: path)
        guard before.problems.isEmpty else { throw Failure(.settings, before.problems.joined(separator: "\n")) }
        let encoding = TextEncoding(markedBy: bytes[...])
        self.encoding = encoding
        mark = Array(bytes.prefix(encoding != .utf8 ? 2 : bytes.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0))
        var line = RawLine(text: [])
        for start in stride(from: mark.count, through: bytes.count - encoding.width, by: encoding.width) {
            let pair = bytes[start..<start + encoding.width].reduce(0) { $0 << 8 | UInt16($1) }
            let unit = encoding == .utf16LittleEndian ? pair.byteSwapped : pair
            if !line.end.isEmpty, line.end != [0x0D] || unit != 0x0A {
                lines.append(line)
                line = RawLine(text: [])
            }
            if unit == 0x0A || unit == 0x0D { line.end.append(unit) } else { line.text.append(unit) }
        }
        if !line.text.isEmpty || !line.end.isEmpty { lines.append(line) }
    }

    package var regions: [Region] { before.settings.locator.regions }

    /// The file without the region's heading and keys.
    package func removing(_ name: String) throws(Failure) -> [UInt8] {
        let own = Set(before.regionLines[name]?.map { $0.line - 1 } ?? [])
        let kept = lines.indices.filter { !own.contains($0) }.map { lines[$0] }
        return try checked(kept, holds: regions.filter { $0.name != name }.map { $0.name })
    }

    /// The file with the region at its end, or with new values in the lines of the one that has its name.
    package func setting(_ region: Region) throws(Failure) -> [UInt8] {
        let values = [
            "lat": region.centre.latitude.spelled(decimals: 8), "lon": region.centre.longitude.spelled(decimals: 8),
            "radius": region.radius.value.spelled(decimals: 3), "watch": region.isWatched ? "yes" : "no",
        ]
        let own = before.regionLines[region.name] ?? []
        var edited = lines
        for (key, number) in own {
            guard let value = key.flatMap({ values[$0] }), edited.indices.contains(number - 1) else { continue }
            edited[number - 1].text = replacingValue(in: edited[number - 1].text, with: value)
        }
        var added = own.isEmpty ? [try Self.heading(for: region.name)] : []
        for key in SettingsFile.regionKeys where key != "watch" || region.isWatched {
            if !own.contains(where: { $0.key == key }) { added.append("\(key) = \(values[key] ?? "")") }
        }
        let end = lines.first { !$0.end.isEmpty }?.end ?? [0x0A]
        let place = min(own.last?.line ?? edited.count, edited.count)
        if !added.isEmpty, place > 0, edited[place - 1].end.isEmpty { edited[place - 1].end = end }
        edited.insert(contentsOf: added.map { RawLine(text: units(of: $0), end: end) }, at: place)
        return try checked(edited, holds: regions.map { $0.name } + (own.isEmpty ? [region.name] : []))
    }

    /// The heading that reads back as this name.
    package static func heading(for name: String) throws(Failure) -> String {
        let headings = ["", "\"", "'"].map { "[region \($0)\(name)\($0)]" }
        let heading = headings.first { heading in
            let file = SettingsFile(Array((heading + "\nlat=0\nlon=0\nradius=1").utf8), path: "")
            return file.problems.isEmpty && file.settings.locator.regions.map { $0.name } == [name]
        }
        guard let heading, name == name.trimmed, !name.unicodeScalars.contains(where: { $0.value < 0x20 }) else {
            throw Failure(
                .usage, "\(name.cited) cannot name a region.",
                remedy: "Use plain text of at most 100 bytes, with no comma.")
        }
        return heading
    }

    /// Keeps the key as it is spelled, the spaces, and a comment after the value.
    private func replacingValue(in line: [UInt16], with value: String) -> [UInt16] {
        func isAny(of characters: String) -> (UInt16) -> Bool { { characters.utf16.contains($0) } }
        let rest = line.drop { !isAny(of: "=:")($0) }.dropFirst().drop(while: isAny(of: " \t"))
        var old = rest.prefix { !isAny(of: "#;")($0) }
        while old.last.map(isAny(of: " \t")) == true { old.removeLast() }
        let gap = old.endIndex < line.count && !isAny(of: " \t")(line[old.endIndex]) ? " " : ""
        return Array(line[..<rest.startIndex]) + units(of: value + gap) + Array(line[old.endIndex...])
    }

    private func units(of text: String) -> [UInt16] {
        encoding == .utf8 ? text.utf8.map { UInt16($0) } : Array(text.utf16)
    }

    /// The bytes, once they have been read back with these regions and every other setting as it was.
    private func checked(_ lines: [RawLine], holds names: [String]) throws(Failure) -> [UInt8] {
        var bytes = mark
        for unit in lines.flatMap({ $0.text + $0.end }) {
            let ordered = encoding == .utf16BigEndian ? unit.byteSwapped : unit
            bytes.append(UInt8(truncatingIfNeeded: ordered))
            if encoding != .utf8 { bytes.append(UInt8(ordered >> 8)) }
        }
        let after = SettingsFile(bytes, path: path)
        var expected = before.settings
        expected.locator.regions = after.settings.locator.regions
        guard after.problems.isEmpty, after.settings == expected, expected.locator.regions.map({ $0.name }) == names,
            bytes.count <= KeyValueFile.sizeLimit
        else {
            let reason = after.problems.first ?? "Edit it by hand."
            throw Failure(.settings, "\(path.printable) is unchanged, as it would not read back. \(reason)")
        }
        return bytes
    }
}
