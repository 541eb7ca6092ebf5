import Glibc
import PinfixJournal
import PinfixLinux
import PinfixText
import PinfixTextFile

/// `regions.conf`, in which `pinfix region` keeps its regions. It lies beside the journal, where the service may write.
///
/// Every member of dialout may write it, so it must never be able to set anything else, such as a hook.
package struct RegionsFile: Equatable, Sendable {
    package let path: String

    /// Nil if the journal is a pipe or a device, which has nothing beside it, or if the journal has this very name.
    package init?(besideJournal journal: String) {
        guard JournalSettings(path: journal).isFile else { return nil }
        let journal = FileLocation(journal).path
        path = Files.folder(of: journal) + "/regions.conf"
        if path == journal { return nil }
    }

    /// Whether the file belongs on a disk that is not mounted. Nobody can then tell which regions it holds.
    package var isUnmounted: Bool { FileLocation(path).mountFailure != nil }

    /// Puts the file's regions into `settings`, in place of any with the same names. Returns the file's mistakes.
    package func read(into settings: inout Settings) -> [String] {
        do throws(Failure) {
            // A folder that may not be entered is the journal's fault, and is reported as that.
            guard Files.exists(path) else { return [] }
            let file = SettingsFile(try bytes(), path: path, overriding: settings, holding: .regionsOnly)
            settings = file.settings
            return file.problems
        } catch {
            return [error.message]
        }
    }

    /// A warning if `output` has been moved in the usual settings files, and the regions have stayed behind.
    package func leftBehindWarning(for settings: Settings) -> String? {
        guard settings.servicesOutput == settings.output, !Files.exists(path),
            let usual = RegionsFile(besideJournal: Settings().output), (try? usual.bytes())?.isEmpty == false
        else { return nil }
        return "The regions in \(usual.path) are not read, as the journal is elsewhere. Move it to \(path.printable)."
    }

    /// A missing file is an empty one.
    func bytes() throws(Failure) -> [UInt8] {
        // Root reads and writes this file too, and a link could lead it to any other file. A pipe would make it hang.
        let isLink = Files.target(ofLink: path) != nil
        if !isLink, Files.isMissing(path) { return [] }
        guard !isLink, try Files.status(path).kind == .regular else {
            throw Failure(.settings, "\(path.printable) is not a plain file.", remedy: "Remove it.")
        }
        return try Files.read(path, limit: KeyValueFile.sizeLimit)
    }

    /// Makes a draft that is closed like the journal, whoever writes it and whatever mode the file had.
    func makeReplacement() throws(Failure) -> Replacement {
        if let failure = FileLocation(path).mountFailure { throw failure }
        _ = try bytes()
        let folder = Files.folder(of: path)
        try Files.makeSyncedFolder(folder)
        let replacement = try Replacement(of: path, mode: 0o600)
        replacement.file.shareWithService(in: folder)
        return replacement
    }
}

extension Settings {
    /// Adds the regions of `regions.conf`, for a command that reports or draws regions. It passes mistakes to `warn`.
    ///
    /// With `--output`, the regions beside the service's journal count too, as those in the settings files do. A user
    /// who may not enter the journal's folder gets no warning, because the file may not even exist.
    package mutating func addStoredRegions(warn: (String) -> Void) {
        var seen: [String] = []
        for journal in [servicesOutput, output].compactMap({ $0 }) {
            guard let file = regionsFile(besideJournal: journal), !seen.contains(file.path) else { continue }
            seen.append(file.path)
            file.read(into: &self).forEach(warn)
        }
    }

    /// The `regions.conf` beside this journal.
    package var regionsFile: RegionsFile? { regionsFile(besideJournal: output) }

    /// Nil also if `--config` names that very file, which has then been read as a settings file already.
    private func regionsFile(besideJournal journal: String) -> RegionsFile? {
        guard let file = RegionsFile(besideJournal: journal) else { return nil }
        return namedFile.map { FileLocation($0).path } == file.path ? nil : file
    }
}
