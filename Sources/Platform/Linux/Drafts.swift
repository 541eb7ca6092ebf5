import Glibc
import PinfixCLinux

/// Unfinished files, which a signal would leave behind because it runs no `deinit`.
package enum Drafts {
    /// From here on SIGINT, SIGTERM and SIGHUP remove the drafts before they end the process.
    ///
    /// It is for short commands with one thread. A signal that is ignored, as under nohup, stays so.
    package static func removeOnInterruption() {
        for number in [SIGINT, SIGTERM, SIGHUP] where !pinfix_signal_is_ignored(number) {
            pinfix_remove_drafts_on(number)
        }
    }

    /// Call it before making the file, under a name that only this process uses.
    package static func note(file path: String) { pinfix_note_draft(path) }

    /// A folder goes after what was noted later, and only if it is empty then. The slash spares a file of that name.
    package static func note(folder path: String) { pinfix_note_draft(path + "/") }
}
