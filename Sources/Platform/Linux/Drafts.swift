import Glibc
import PinfixCLinux

/// Removes unfinished files that no `deinit` will remove: at once when a signal ends the process, and at a later run
/// after SIGKILL or a power cut.
package enum Drafts {
    /// A draft is named `.NAME.PID.part`. Another program could use that form too, so a draft is removed only if NAME is
    /// the file in hand, is a hidden file named after that one, or has one of these endings.
    private static let ownEndings: Set<Substring> = ["gpx", "geojson", "csv", "html", "pinfix", "conf", "waiting"]
    /// A draft is claimed just after it is created. So for this long, one with no claim is spared if its process
    /// number is in use. Later the number proves nothing, since each boot gives it to another process.
    private static let timeToClaim: Duration = .seconds(600)

    /// From here on SIGINT, SIGTERM and SIGHUP remove the drafts before they end the process.
    ///
    /// It is meant for short commands with one thread. A signal that is being ignored, as under nohup, stays ignored.
    package static func removeOnInterruption() {
        for number in [SIGINT, SIGTERM, SIGHUP] where !pinfix_signal_is_ignored(number) {
            pinfix_remove_drafts_on(number)
        }
    }

    /// Notes a draft. Call this before creating the file, and give the file a name that only this process uses.
    package static func note(file path: String) { pinfix_note_draft(path) }

    /// Notes a folder. It is removed after the drafts that are noted later, and only if it is then empty.
    ///
    /// The final slash makes sure that a file of the same name is never removed in its place.
    package static func note(folder path: String) { pinfix_note_draft(path + "/") }

    /// The name of this process's draft for `path`.
    static func path(for path: String) -> String {
        "\(Files.folder(of: path))/.\(Files.name(of: path)).\(getpid()).part"
    }

    /// The name of the file that a draft was to become, and the process that made it. Nil if `name` is no draft's.
    package static func origin(ofName name: String) -> (name: String, process: pid_t)? {
        let parts = name.split(separator: ".", omittingEmptySubsequences: false)
        guard parts.count >= 4, parts.first == "", parts.last == "part" else { return nil }
        guard let process = pid_t(parts[parts.count - 2]), process > 0 else { return nil }
        return (parts.dropFirst().dropLast(2).joined(separator: "."), process)
    }

    /// Removes the drafts in the folder of `path` that no running process is writing.
    package static func removeAbandoned(beside path: String) {
        let folder = Files.folder(of: path)
        for name in (try? Files.names(in: folder)) ?? [] {
            // The maker of a scratch file unlinks it at once, so it never needs the name.
            let isScratch = name.hasPrefix(File.scratchPrefix)
            if isScratch || isAbandoned(name, beside: path) { unlink(folder + "/" + name) }
        }
    }

    private static func isAbandoned(_ name: String, beside path: String) -> Bool {
        guard let origin = origin(ofName: name) else { return false }
        let ending = origin.name.split(separator: ".").last ?? ""
        let isRelated = origin.name == Files.name(of: path) || origin.name.hasPrefix(".\(Files.name(of: path)).")
        guard isRelated || ownEndings.contains(ending) else { return false }
        let flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK
        guard let draft = try? Descriptor(path: Files.folder(of: path) + "/" + name, flags: flags),
            let status = try? draft.status(), status.kind == .regular, !draft.isClaimedByAnother
        else { return false }
        let isNumberInUse = kill(origin.process, 0) == 0 || errno == EPERM
        let age = Clocks.wall - status.modified
        return !isNumberInUse || age > timeToClaim || age < .zero - timeToClaim
    }
}

extension Descriptor {
    /// Marks a draft or a folder as in use, until this descriptor is closed or the process ends in any way.
    package func claim() { pinfix_claim(number) }

    package var isClaimedByAnother: Bool { pinfix_is_claimed_by_another(number) }
}
