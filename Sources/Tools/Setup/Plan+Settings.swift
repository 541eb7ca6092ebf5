import PinfixLinux
import PinfixSettings
import PinfixText
import PinfixTextFile

/// A line that setup adds to the settings file. If the user edits it, it becomes the user's, and undo leaves it.
struct AddedSetting: Hashable {
    let key: String
    let value: String

    var assignment: String { "\(key) = \(value)" }
    var line: String { assignment + "  # Added by pinfix setup." }
}

extension Plan {
    /// The first line of a settings file that setup had to make. Undo removes the file if it holds nothing else.
    private static let newSettingsLine: String = "# pinfix's settings. pinfix setup made this file."

    /// Plans to add the line to the service's settings. If setup was given `otherSettings`, it asks the user to do so.
    mutating func add(_ setting: AddedSetting, otherSettings: String?) throws(Failure) {
        if let otherSettings {
            notes.append("Add the line '\(setting.assignment)' to \(otherSettings.printable).")
            return
        }
        if let path = try bootSettings(thatSet: setting.key) {
            throw Failure(
                .settings, "\(tree[path].printable) sets \(setting.key), and overrules \(Settings.defaultPath).",
                remedy: "Remove that line, then run pinfix setup again.")
        }
        try append(setting.line, toSettings: Settings.defaultPath)
    }

    /// Plans to end a settings file with `line`. The last line for a key wins, so it overrules any that is there.
    mutating func append(_ line: String, toSettings path: String) throws(Failure) {
        guard let current = try plannedContents(of: path) else {
            guard !tree.has(path) else {
                throw Failure(
                    .missingInput, "\(tree[path].printable) is a link that leads nowhere.",
                    remedy: "Mend the link, then run the same pinfix command again.")
            }
            let contents = Array("\(Self.newSettingsLine)\n\(line)\n".utf8)
            describe("Add", path, to: contents)
            steps += [Step(.makeFolder, Files.folder(of: path)), Step(.write(contents), path)]
            return
        }
        if let saved = try tree.read(path) { preparations.append(Step(.expect(saved), path)) }
        describe("Change", path, to: Array(line.utf8))
        steps.append(Step(.write(SettingsEditor(current, path: tree[path]).ending(withLine: line)), path))
    }

    /// Plans to take whichever of these lines the settings file has out of it.
    mutating func remove(_ settings: [AddedSetting], earlier: EarlierSetup) {
        let path = Settings.defaultPath
        // A settings file that cannot be read must not stop the rest of the undo.
        guard let current = try? tree.read(path) else { return }
        var rest = current
        for setting in settings { rest = SettingsEditor(rest, path: tree[path]).removing(line: setting.line) }
        guard rest != current else { return }
        let holdsOnlySetupsLines = rest.textLines == [Self.newSettingsLine] || rest.isEmpty && earlier.hasMade(path)
        if holdsOnlySetupsLines {
            preparations.append(Step(.expect(current), path))
            remove(path, holding: current)
        } else {
            describe("Change", path, from: current, to: rest)
            edit(path, from: current, to: rest)
        }
    }

    /// The path of the settings on the boot partition, if they have a line for `key`. They overrule those in /etc.
    func bootSettings(thatSet key: String) throws(Failure) -> String? {
        guard let path = SettingsFiles.bootFiles(root: tree.prefix).first else { return nil }
        let bytes = try Files.read(path, limit: KeyValueFile.sizeLimit)
        for entry in KeyValueFile(bytes).entries {
            guard case .pair(key, _) = entry.content else { continue }
            return String(path.unicodeScalars.dropFirst(tree.prefix.unicodeScalars.count))
        }
        return nil
    }

    /// What the file will hold after the steps that are planned so far. Several flags may each add a line to it.
    private func plannedContents(of path: String) throws(Failure) -> [UInt8]? {
        for step in steps.reversed() where step.path == path {
            if case .write(let bytes) = step.action { return bytes }
        }
        return try tree.read(path)
    }
}
