import Geocoder
import PinfixLinux
import PinfixSettings

/// Checks whether this process can use the files that the settings name.
///
/// Each check asks the kernel, so the answer holds for the process's real user, mounts and sandbox. The service runs
/// the checks on request, and doctor runs them itself when there is no service.
package enum OwnChecks {
    /// Checks the indexes, the journal with its side files, and the hooks, in that order.
    ///
    /// It runs no hook and creates no file. It waits for the disk, and shares no state, so call it from a worker thread.
    package static func run(_ settings: Settings) -> [Finding] {
        let indexFindings = indexes(at: settings.indexPaths)
        let journalFindings = JournalCheck(settings).findings
        let hookFindings = settings.hooks.commands.compactMap { $0.first }.map { HookCheck().finding(for: $0) }
        return indexFindings + journalFindings + hookFindings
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
