import PinfixLinux
import PinfixSettings
import PinfixText
import PinfixTextFile

/// The one line that setup adds to the owner's settings file. Every other byte stays, in the file's own encoding.
struct SettingsLine {
    private static let text: String = "chrony-socket = \(ChronyFiles.usualSocket)  # Added by pinfix setup."

    let bytes: [UInt8]

    /// The file with the line at its end, where it wins over any that switches the feed off.
    var added: [UInt8] {
        let end = ["\r\n", "\n", "\r"].map(encoded).first { !places(of: $0).isEmpty } ?? encoded("\n")
        return bytes + (beginsLine(bytes.count) ? [] : end) + encoded(Self.text) + end
    }

    /// The file without the line. One that has been edited is the owner's, and stays.
    var removed: [UInt8] {
        for end in ["\r\n", "\n", "\r"] {
            let line = encoded(Self.text + end)
            if let start = places(of: line).last(where: beginsLine) {
                return Array(bytes[..<start] + bytes[(start + line.count)...])
            }
        }
        return bytes
    }

    private func encoded(_ ascii: String) -> [UInt8] {
        if bytes.starts(with: [0xFF, 0xFE]) { return ascii.utf8.flatMap { [$0, 0] } }
        if bytes.starts(with: [0xFE, 0xFF]) { return ascii.utf8.flatMap { [0, $0] } }
        return Array(ascii.utf8)
    }

    private func places(of part: [UInt8]) -> [Int] {
        stride(from: 0, to: bytes.count, by: encoded(" ").count).filter { bytes[$0...].starts(with: part) }
    }

    private func beginsLine(_ index: Int) -> Bool {
        index == 0 || ["\n", "\r"].map(encoded).contains { bytes[..<index].suffix($0.count).elementsEqual($0) }
    }
}

extension Plan {
    /// Has the service feed chrony.
    mutating func addChronySetting(_ additions: inout Additions) throws(Failure) {
        if let boot = SettingsFiles.bootFiles(root: tree.prefix).first,
            let bytes = try? Files.read(boot, limit: KeyValueFile.sizeLimit),
            KeyValueFile(bytes).entries.contains(where: { entry in
                if case .pair("chrony-socket", _) = entry.content { true } else { false }
            })
        {
            throw Failure(
                .settings,
                "\(boot.printable) switches chrony-socket off.",
                remedy: "Remove that line, then run pinfix setup again.")
        }
        let path = Settings.defaultPath
        guard let current = try tree.read(path) else {
            guard !tree.has(path) else {
                throw Failure(
                    .missingInput,
                    "\(tree[path].printable) is a link that leads nowhere.", remedy: "Mend it, then run setup again.")
            }
            return try additions.put(SettingsLine(bytes: []).added, at: path, in: &self)
        }
        // An earlier line of setup's has been overruled since, so it moves to the end.
        let rest = SettingsLine(bytes: current).removed
        changeSettings(from: current, to: SettingsLine(bytes: rest).added)
    }

    mutating func removeChronySetting(_ additions: inout Additions) throws(Failure) {
        // Undo must work whatever has become of the settings.
        guard let current = try? tree.read(Settings.defaultPath) else { return }
        let rest = SettingsLine(bytes: current).removed
        guard rest != current else { return }
        if additions.wrote(current, at: Settings.defaultPath) {
            return try additions.put(nil, at: Settings.defaultPath, in: &self)
        }
        changeSettings(from: current, to: rest)
    }

    private mutating func changeSettings(from current: [UInt8], to bytes: [UInt8]) {
        let line = SettingsLine(bytes: []).added
        let isAdded = bytes.count >= current.count
        describe("Change", Settings.defaultPath, from: isAdded ? [] : line, to: isAdded ? line : [])
        preparations.append((.expect(current), Settings.defaultPath))
        steps.append((.write(bytes), Settings.defaultPath))
    }
}
