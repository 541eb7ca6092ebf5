import Geo
import PinfixChecks
import PinfixLinux
import PinfixRecords
import Testing

private let time = Timestamp(unixMilliseconds: 1_798_000_000_000)

private func sent(_ finding: Finding) throws -> Finding? {
    Finding(try Record(parsing: finding.record(at: time).line(.json)))
}

@Test(arguments: [Finding.Result.passed, .warning, .skipped, .failed(.noFix), .failed(.permission)])
func everyCheckAndResultSurvivesTheSocket(result: Finding.Result) throws {
    for check in Finding.Check.allCases {
        let finding = Finding(check, result, "It is so.")
        #expect(try sent(finding) == finding)
    }
}

@Test(arguments: Denial.Reason.allCases)
func everyPartOfAFindingSurvivesTheSocket(reason: Denial.Reason) throws {
    var finding = Finding(
        .hook, .failed(.badData), "One. Two \"quoted\"\n.", remedy: "Three. Four.",
        run: ["chmod a+rx '/a && b\nc'", "reboot"])
    finding.settings = ["device = /dev/a", "baud = 4800"]
    finding.path = "/Städtle/a b"
    finding.denial = Denial(reason, user: 4_294_967_294)
    finding.folderIdentity = "2049:131"
    #expect(try sent(finding) == finding)
}

@Test(arguments: [
    "status check=hook result=ok message=\"m\"", "check check=other result=ok message=\"m\"",
    "check check=hook result=ok", "check check=hook result=fail message=\"m\"",
    "check check=hook result=fail exit_status=99999999999 message=\"m\"",
])
func anIncompleteRecordIsNoFinding(line: String) throws {
    #expect(Finding(try Record(parsing: "2026-12-25T08:00:00Z " + line)) == nil)
}
