import Geo
import PinfixChecks
import PinfixControl
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixSettings
import Testing

@testable import PinfixDoctor

private func denied(_ check: Finding.Check, _ path: String, _ reason: Denial.Reason) -> Finding {
    var finding = Finding(check, .failed(.permission), "The service's own words.")
    finding.path = path
    finding.denial = Denial(reason, user: 0)
    return finding
}

private let denials: [(Finding, message: String, command: String?)] = [
    (denied(.hook, "/bin/sh", .missing), "The service's sandbox hides /bin/sh.", "sudo install -m 755 /bin/sh"),
    (denied(.hook, "/bin/sh", .closedFolder), "sandbox hides /bin/sh, or its user root", "sudo install"),
    (denied(.hook, "/bin/sh", .forbidden), "user root may not read and execute", "sudo chmod a+rx"),
    (denied(.hook, "/bin/sh", .noExec), "sandbox does not let it run", "sudo install"),
    // This is no hook, so it is an interpreter, which a copy would break.
    (denied(.hook, "/usr/bin/env", .missing), "sandbox hides /usr/bin/env", nil),
    // What doctor cannot see either is not the sandbox's doing.
    (denied(.hook, "/absent/hook", .missing), "own words", nil),
    (denied(.index, "/absent/maps", .missing), "own words", nil),
    (denied(.index, "/usr", .missing), "sandbox hides /usr", "sudo install -m 644 /usr/*.pinfix"),
    (denied(.journal, "/tmp/fixes.log", .readOnly), "sandbox does not let it write", "sudo pinfix setup"),
    (denied(.journal, "/tmp/fixes.log", .forbidden), "may not write /tmp/fixes.log", "sudo chown root:dialout"),
    (denied(.journal, "/absent/fixes.log", .forbiddenFolder), "may not create /absent.", "sudo pinfix setup"),
]

@Test(arguments: denials)
func theServicesDenialIsComparedWithWhatDoctorSees(finding: Finding, message: String, command: String?) {
    let explained = ServiceLimits(hooks: ["/bin/sh"]).explain(finding)
    #expect(explained.message.contains(message) && explained.isFailure)
    #expect(explained.commands.first.map { String($0.prefix(command?.count ?? 80)) } == command)
}

@Test func aJournalInAFolderThatOnlyTheServiceSeesFails() {
    var finding = Finding(.journal, .passed, "It is fine.")
    finding.path = "/usr/fixes.log"
    finding.folderIdentity = Folder.identity(of: "/usr")
    #expect(ServiceLimits(hooks: []).explain(finding) == finding)
    finding.folderIdentity = Folder.identity(of: "/etc")
    #expect(ServiceLimits(hooks: []).explain(finding).exitStatus == .permission)
}

private func journalResults(_ service: Service, output: String = Settings().output, _ finding: Finding)
    -> [Finding.Result]
{
    var settings = Settings()
    settings.journal.path = output
    let checker: FileChecks.Checker = service.status == nil ? .doctor : .service
    let checks = FileChecks(settings: settings, service: service, checker: checker, findings: [finding])
    // Whether the journal would be in memory depends on the machine.
    return checks.journal.map { $0.result }.filter { $0 != .warning }
}

@Test func doctorsOwnRightsDoNotCountAgainstTheServicesJournal() {
    let refusal = denied(.journal, "/srv/fixes.log", .forbidden)
    let status = Status(.idle, at: Timestamp(unixMilliseconds: 0))
    #expect(journalResults(.stopped, output: "/srv/fixes.log", refusal) == [.skipped])
    #expect(journalResults(.absent, refusal) == [.skipped])
    #expect(journalResults(.absent, output: "/srv/fixes.log", refusal) == [.failed(.permission)])
    #expect(journalResults(.running(status), refusal) == [.failed(.permission)])
}

@Test func aFailedWriteOutweighsAJournalThatOpens() {
    var status = Status(.error, at: Timestamp(unixMilliseconds: 0))
    status.problem = Problem(.journal, "Cannot write it: input/output error.")
    #expect(journalResults(.running(status), Finding(.journal, .passed, "It opens.")) == [.failed(.inputOutput)])
}

@Test func aStoppedUnitsSandboxIsNotJudged() {
    #expect(Service.stopped.finding.message.contains("Only the running service can check its own sandbox"))
}
