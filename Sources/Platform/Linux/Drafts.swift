import Glibc
import PinfixCLinux

/// Removes unfinished files when a signal ends the process. They would otherwise be left, as no `deinit` runs then.
package enum Drafts {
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
}
