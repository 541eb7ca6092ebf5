import PinfixLinux
import PinfixSettings
import PinfixText
import PinfixTextFile

extension Plan {
    /// The one line that setup adds to the settings. If the user edits it, it becomes the user's, and undo leaves it.
    private static let chronyLine: String = "chrony-socket = \(ChronyFiles.usualSocket)  # Added by pinfix setup."
    /// The first line of a settings file that setup had to make. Undo removes the file if it holds nothing else.
    private static let newSettingsLine: String = "# pinfix's settings. pinfix setup made this file."

    /// Plans chrony's files for `--chrony` or the setting `chrony-socket`. Returns whether chrony will get samples.
    mutating func prepareChrony(_ sharing: Sharing, for settings: Settings) throws(Failure) -> Bool {
        let isInstalled = ChronyFiles.isInstalled(in: tree)
        let notInstalled = Failure(
            .unavailable, "chrony is not installed.",
            remedy: "Run 'sudo apt install chrony', then pinfix setup again. "
                + "To set the clock without chrony, use --set-clock.")
        if sharing.chrony, !isInstalled { throw notInstalled }
        if settings.chronySocket != nil, !isInstalled {
            notes.append("chrony-socket is set, but \(notInstalled.message)")
        }
        guard isInstalled, sharing.chrony || settings.chronySocket != nil else {
            try remove(ChronyFiles.clock)
            try remove(ChronyFiles.dropIn)
            return false
        }

        let files = try ChronyFiles(socket: settings.chronySocket ?? ChronyFiles.usualSocket, in: tree)
        try put(files.clockLines, in: ChronyFiles.clock)
        try put(files.dropInLines, in: ChronyFiles.dropIn)
        notes += files.notes
        guard settings.chronySocket == nil else { return true }
        if let other = sharing.otherSettings {
            notes.append("Add the line 'chrony-socket = \(ChronyFiles.usualSocket)' to \(other.printable).")
        } else {
            try addChronySetting()
        }
        return true
    }

    mutating func removeChronySetting(earlier: EarlierSetup) {
        let path = Settings.defaultPath
        // A settings file that cannot be read must not stop the rest of the undo.
        guard let current = try? tree.read(path) else { return }
        let rest = SettingsEditor(current, path: tree[path]).removing(line: Self.chronyLine)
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

    private mutating func addChronySetting() throws(Failure) {
        try checkBootSettingsAllowChrony()
        let path = Settings.defaultPath
        guard let current = try tree.read(path) else {
            guard !tree.has(path) else {
                throw Failure(
                    .missingInput, "\(tree[path].printable) is a link that leads nowhere.",
                    remedy: "Mend the link, then run pinfix setup again.")
            }
            let contents = Array("\(Self.newSettingsLine)\n\(Self.chronyLine)\n".utf8)
            describe("Add", path, to: contents)
            steps += [Step(.makeFolder, Files.folder(of: path)), Step(.write(contents), path)]
            return
        }
        // The last line for a key wins, so at the end this line overrules any that switches chrony-socket off.
        describe("Change", path, to: Array(Self.chronyLine.utf8))
        edit(path, from: current, to: SettingsEditor(current, path: tree[path]).ending(withLine: Self.chronyLine))
    }

    /// The settings on the boot partition overrule those in /etc, so a line there would make setup's line useless.
    private func checkBootSettingsAllowChrony() throws(Failure) {
        guard let path = SettingsFiles.bootFiles(root: tree.prefix).first else { return }
        let bytes = try Files.read(path, limit: KeyValueFile.sizeLimit)
        for entry in KeyValueFile(bytes).entries {
            guard case .pair("chrony-socket", _) = entry.content else { continue }
            throw Failure(
                .settings, "\(path.printable) switches chrony-socket off.",
                remedy: "Remove that line, then run pinfix setup again.")
        }
    }
}
