import Geocoder
import PinfixLinux
import PinfixLocation
import PinfixSettings

/// Checks whether this process can use the files that the settings name.
///
/// Each check asks the kernel, so the answer holds for the process's real user, mounts and sandbox. The service runs
/// the checks on request, and doctor runs them itself when there is no service.
package enum OwnChecks {
    /// Checks the indexes, the journal with its side files, the hooks, and the feeds for other programs.
    ///
    /// It runs no hook and creates no file. It waits for the disk, and shares no state, so call it from a worker
    /// thread. `hookFindings` say, by their commands, which hooks are known to fail when they are run.
    package static func run(_ settings: Settings, hookFindings: [[String]: Finding] = [:]) -> [Finding] {
        let indexFindings = indexes(at: settings.indexPaths)
        let journalFindings = JournalCheck(settings).findings
        let hookFindings = hooks(of: settings, known: hookFindings)
        return indexFindings + journalFindings + hookFindings + SharingCheck(settings: settings).failures
    }

    private static func hooks(of settings: Settings, known: [[String]: Finding]) -> [Finding] {
        var findings = settings.hooks.commands.map { command in
            // If the hook cannot even start, the check of its file names the cause more exactly.
            let finding = HookCheck().finding(for: command.first ?? "")
            return finding.isFailure ? finding : known[command] ?? finding
        }
        if settings.locator.hasWatchedRegion, !settings.canWakeAnyone { findings.append(.unheardAlarm) }
        return findings
    }

    /// Opens each index and reads its header. Reading every page would keep the caller waiting too long.
    private static func indexes(at paths: [String]) -> [Finding] {
        Geocoder(indexPaths: paths).indexes().map { index in
            guard let problem = index.problem else {
                return Finding(.index, .passed, "\(index.path) opens.").about(index.path)
            }
            return Finding(.index, problem).about(index.path, denial: Denial(problem.errno, at: index.path))
        }
    }
}
