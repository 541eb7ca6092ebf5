import Geo
import PinfixChecks
import PinfixLinux
import PinfixRecords
import Testing

@testable import PinfixDoctor

private let time = Timestamp(unixMilliseconds: 0)

@Test func sentencesAreWrappedButCommandsAreNot() {
    var report = DoctorReport(format: .text, width: 40)
    let finding = Finding(
        .port, .failed(.unavailable), "It is held. By gpsd, of all things.", remedy: "Stop it.",
        run: ["sudo systemctl disable --now gpsd.socket"])
    let expected = """
        FAIL  port        It is held. By gpsd,
                          of all things.
                          Remedy: Stop it.
                            sudo systemctl disable --now gpsd.socket
        """
    #expect(report.add(finding, satellites: [], at: time) == expected)
}

@Test func theFirstFailureGivesTheExitStatus() {
    var report = DoctorReport(format: .json, width: nil)
    let steps: [(Finding.Result, PinfixLinux.ExitStatus)] = [
        (.warning, .done), (.failed(.permission), .permission), (.failed(.settings), .permission),
    ]
    for (result, status) in steps {
        _ = report.add(Finding(.port, result, "It is so."), satellites: [], at: time)
        #expect(report.exitStatus == status)
    }
    #expect(report.summary(at: time).hasSuffix("\"failures\":2,\"warnings\":1}"))
}
