import Geo
import PinfixLinux
import PinfixLocation
import PinfixText
import PinfixTextFile

/// Edits a settings file, and leaves every byte that the edit does not concern as it is.
///
/// Each method returns the whole new file.
package struct SettingsEditor {
    private let path: String
    private let kind: SettingsFile.Kind
    private let saved: [UInt8]
    private let text: EditableText

    /// `path` is only for messages.
    package init(_ bytes: [UInt8], path: String, holding kind: SettingsFile.Kind = .settings) {
        self.path = path
        self.kind = kind
        saved = bytes
        text = EditableText(bytes)
    }

    // MARK: Whole lines

    /// Adds `line` at the end of the file. If the file has exactly that line already, the line moves there.
    package func ending(withLine line: String) -> [UInt8] {
        var edited = text
        if let index = lastIndex(ofLine: line) { edited.lines.remove(at: index) }
        edited.append([line])
        return edited.bytes
    }

    /// Removes the last line that is exactly `line`, if there is one.
    package func removing(line: String) -> [UInt8] {
        guard let index = lastIndex(ofLine: line) else { return saved }
        var edited = text
        edited.lines.remove(at: index)
        return edited.bytes
    }

    private func lastIndex(ofLine line: String) -> Int? { text.lines.lastIndex { $0.bytes.elementsEqual(line.utf8) } }

    // MARK: Regions

    /// Removes the region's heading and keys. Comments and settings between them stay.
    package func removing(region name: String) throws(Failure) -> [UInt8] {
        let before = read(saved)
        var edited = text
        for (_, number) in (before.regionLines[name] ?? []).reversed() { edited.lines.remove(at: number - 1) }
        let after = try checked(edited.bytes, changingOnly: name, of: before)
        guard after.regionLines[name] == nil else { throw misread(after) }
        return edited.bytes
    }

    /// Adds the region at the end of the file. If the file has a region of that name, its values are replaced in place.
    package func setting(_ region: Region) throws(Failure) -> [UInt8] {
        let before = read(saved)
        let ownLines = before.regionLines[region.name] ?? []
        let values = [
            (key: "lat", text: region.centre.latitude.spelled(decimals: 8)),
            (key: "lon", text: region.centre.longitude.spelled(decimals: 8)),
            (key: "radius", text: region.radius.value.spelled(decimals: 3)),
            (key: "watch", text: region.isWatched ? "yes" : "no"),
        ]
        var edited = text
        var newLines: [String] = []
        if ownLines.isEmpty { newLines.append(try Self.heading(for: region.name)) }
        for value in values {
            let indices = ownLines.filter { $0.key == value.key }.map { $0.line - 1 }
            for index in indices {
                edited.lines[index].bytes = Self.replacingValue(in: edited.lines[index].bytes, with: value.text)
            }
            let isDefault = value.key == "watch" && !region.isWatched
            if indices.isEmpty, !isDefault { newLines.append("\(value.key) = \(value.text)") }
        }
        edited.insert(newLines, at: ownLines.last?.line ?? edited.lines.count)
        let after = try checked(edited.bytes, changingOnly: region.name, of: before)
        guard after.ownRegions.contains(where: { $0.name == region.name }) else { throw misread(after) }
        return edited.bytes
    }

    /// Returns a heading that is read back as exactly this name, with quotes if the name needs them.
    package static func heading(for name: String) throws(Failure) -> String {
        let hasControlCharacter = name.unicodeScalars.contains { $0 < " " }
        if name == name.trimmed, !hasControlCharacter {
            for quote in ["", "\"", "'"] {
                let heading = "[region \(quote)\(name)\(quote)]"
                let trial = SettingsFile(Array("\(heading)\nlat=0\nlon=0\nradius=1".utf8), path: "")
                if trial.problems.isEmpty, trial.ownRegions.map({ $0.name }) == [name] { return heading }
            }
        }
        throw Failure(
            .usage, "\(name.cited) cannot name a region.", remedy: "Use plain text of at most 100 bytes, with no comma."
        )
    }

    private func read(_ bytes: [UInt8]) -> SettingsFile { SettingsFile(bytes, path: path, holding: kind) }

    /// Replaces the value in a `key = value` line. The key's spelling, the spaces and any comment stay.
    private static func replacingValue(in line: [UInt8], with value: String) -> [UInt8] {
        func isDivider(_ byte: UInt8) -> Bool { "=:".utf8.contains(byte) }
        func isSpace(_ byte: UInt8) -> Bool { " \t".utf8.contains(byte) }
        func beginsComment(_ byte: UInt8) -> Bool { "#;".utf8.contains(byte) }

        let afterDivider = line.drop { !isDivider($0) }.dropFirst()
        var oldValue = afterDivider.drop(while: isSpace).prefix { !beginsComment($0) }
        while let last = oldValue.last, isSpace(last) { oldValue.removeLast() }
        // After an unquoted value, a comment counts only if a space comes before it.
        let needsSpace = line[oldValue.endIndex...].first.map(beginsComment) == true
        var edited = line
        edited.replaceSubrange(oldValue.indices, with: (needsSpace ? value + " " : value).utf8)
        return edited
    }

    /// Reads the edited file back. Throws unless every setting and every other region is as it was.
    ///
    /// A mistake that the file had before may stay. It must not keep a sailor from lifting a watch.
    private func checked(_ bytes: [UInt8], changingOnly name: String, of before: SettingsFile) throws(Failure)
        -> SettingsFile
    {
        func rest(of file: SettingsFile) -> Settings {
            var settings = file.settings
            settings.locator.regions = file.ownRegions.filter { $0.name != name }
            return settings
        }
        let after = read(bytes)
        guard !after.isCutShort, after.problems.count <= before.problems.count, rest(of: after) == rest(of: before),
            bytes.count <= KeyValueFile.sizeLimit
        else { throw misread(after) }
        return after
    }

    private func misread(_ after: SettingsFile) -> Failure {
        let cause = "\(path.printable) was not changed, because it would not be read correctly after the edit."
        return Failure(.settings, cause, remedy: after.problems.last ?? "Edit it by hand.")
    }
}
