import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings

// How a command that reads a journal gets the records that are not in it yet.
extension Settings {
    /// Only the system's service, which has the default socket, owns the folder of the default journal.
    package var rescueFiles: RescueFiles {
        let defaults = Settings()
        let stateFolder = socket == defaults.socket ? Files.folder(of: defaults.output) : nil
        return RescueFiles(for: journal, stateFolder: stateFolder, socket: socket)
    }

    /// If the service's journal is among `journals`, has the service write the positions that it has deferred, and
    /// returns the records that it cannot write. `warn` is told if the service cannot be asked.
    package func waitingRecords(for journals: [String], warn: (String) -> Void) -> WaitingRecords {
        let paths = journals.filter { $0 != "-" }.map { FileLocation($0).path }
        let isInSettings = paths.contains(FileLocation(output).path)
        guard isInSettings || isServiceWriting(oneOf: paths) else { return .none }
        do throws(Failure) {
            let answer = try ControlClient.answer(to: .flush, socket: socket)
            let problem = answer.status.problem
            return WaitingRecords(
                lines: answer.waitingLines, journal: answer.status.journal ?? "", holder: "the service's memory",
                cause: problem?.code == .journal ? problem?.message : nil)
        } catch {
            if error.status == .unavailable { return rescueFiles.waitingRecords }
            warn("The newest positions may be missing. \(error.message)")
            return .none
        }
    }

    /// The service may have been given its journal by a flag, which these settings know nothing of.
    private func isServiceWriting(oneOf paths: [String]) -> Bool {
        guard !paths.isEmpty, let journal = (try? ControlClient.ask(.status, socket: socket))?.journal else {
            return false
        }
        return paths.contains(journal)
    }
}
