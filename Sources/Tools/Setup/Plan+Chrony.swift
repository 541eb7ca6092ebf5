import PinfixLinux
import PinfixSettings

extension Plan {
    static let chronySetting: AddedSetting = AddedSetting(key: "chrony-socket", value: ChronyFiles.usualSocket)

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
            try restore(ChronyFiles.options)
            return false
        }

        let files = try ChronyFiles(socket: settings.chronySocket ?? ChronyFiles.usualSocket, in: tree)
        try put(files.clockLines, in: ChronyFiles.clock)
        try put(files.dropInLines, in: ChronyFiles.dropIn)
        notes += files.notes
        if tree.has(ChronyFiles.options.path) { try set(ChronyFiles.options, to: ChronyFiles.restoringTime) }
        if settings.chronySocket == nil { try add(Self.chronySetting, otherSettings: sharing.otherSettings) }
        return true
    }
}
