import Geo
import PinfixChecks
import PinfixControl
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings

/// The findings about the indexes, the journal and the hooks.
///
/// A running service checks these itself, because only it knows what its user and its sandbox allow. With no service,
/// doctor makes the same checks with its own rights.
struct FileChecks {
    enum Checker {
        case service
        case doctor
    }

    let settings: Settings
    let service: Service
    let checker: Checker
    /// What `OwnChecks` found, in the process of `checker`.
    let findings: [Finding]
    /// Holds a failure if the running service did not answer the request to check itself.
    var requestFailure: [Finding] = []

    var serviceFindings: [Finding] { checker == .service ? findings : [] }

    func indexes(at fix: Fix?) -> [Finding] {
        IndexCheck(paths: settings.indexPaths, serviceFindings: serviceFindings.filter { $0.check == .index })
            .findings(at: fix)
    }

    var journal: [Finding] {
        let checked = findings.filter { $0.check == .journal }.map(excusingDoctorsRights)
        // A write can fail although the file opens, for example on a disk with errors. Only the status shows that.
        if let problem = service.status?.problem, problem.code == .journal, !checked.contains(where: { $0.isFailure }) {
            return [Finding(.journal, .failed(.inputOutput), problem.message)]
        }
        return journalWarnings.map { Finding(.journal, .warning, $0.message) } + checked
    }

    var hooks: [Finding] {
        let checked = findings.filter { $0.check == .hook }
        let checkedCount = checked.filter { $0 != .unheardAlarm }.count
        guard checkedCount < settings.hooks.commands.count else { return checked }
        let unread = Finding(
            .hook, .warning, "The settings name more hooks than the service runs with.",
            remedy: "Have the service read its settings again.", run: [Service.reloadCommand])
        return checked + [unread]
    }

    private var journalWarnings: [Problem] {
        guard let status = service.status else { return settings.journal.warnings }
        return status.warning.map { [$0] } ?? []
    }

    /// The service's journal is meant to be written by the service alone. So it is no failure if doctor, which checks
    /// in place of the service, may not write it.
    private func excusingDoctorsRights(_ finding: Finding) -> Finding {
        guard checker == .doctor, finding.exitStatus == .permission, let path = finding.path else { return finding }
        if case .absent = service, settings.output != Settings().output { return finding }
        return Finding(
            .journal, .skipped,
            "You may not write \(path), but only the service has to. It can check that only while it runs.")
    }
}

extension FileChecks {
    /// Has the checks made by the service if it runs, and otherwise makes them in this process.
    init(settings: Settings, service: Service) {
        guard service.status != nil else {
            self.init(settings: settings, service: service, checker: .doctor, findings: OwnChecks.run(settings))
            return
        }
        do throws(Failure) {
            let limits = ServiceLimits(hooks: settings.hooks.commands.compactMap { $0.first })
            let findings = try ControlClient.check(socket: settings.socket).map(limits.explain)
            self.init(settings: settings, service: service, checker: .service, findings: findings)
        } catch {
            self.init(settings: settings, service: service, checker: .doctor, findings: OwnChecks.run(settings))
            var failure = Finding(.service, error)
            failure.message =
                "The service did not check its files and hooks, so they are checked with your rights. \(error.cause)"
            requestFailure = [failure]
        }
    }
}
