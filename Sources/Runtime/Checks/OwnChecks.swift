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
    /// thread.
    package static func run(_ settings: Settings) -> [Finding] {
        let indexFindings = indexes(at: settings.indexPaths)
        let journalFindings = JournalCheck(settings).findings
        return indexFindings + journalFindings + hooks(of: settings) + SharingCheck(settings: settings).failures
    }

    private static func hooks(of settings: Settings) -> [Finding] {
        let programs = settings.hooks.commands.compactMap { $0.first }
        var findings = programs.map(HookCheck().finding)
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
