import Glibc
import PinfixLinux
import PinfixReceiver
import PinfixRecords
import Testing

@testable import PinfixDaemon

private let requests: [(String, Bool, ControlRequest.Reading)] = [
    ("status\n", false, .request(.status)), (" Stop\r\n", false, .request(.stop)), ("start", true, .request(.start)),
    ("start", false, .incomplete), ("", true, .invalid), (String(repeating: " ", count: 64), false, .invalid),
]

@Test(arguments: requests)
func aRequestIsOneShortLine(text: String, hasEnded: Bool, expected: ControlRequest.Reading) {
    #expect(ControlRequest.read(Array(text.utf8)[...], hasEnded: hasEnded) == expected)
}

private let port = "/dev/ttyUSB3"

private let diagnoses: [Diagnosis] =
    [EACCES, EPERM, EBUSY, ENOENT, ENXIO, ENODEV, EIO].map { .cannotOpen(port, Errno($0)) } + [
        .noCandidates, .notSerial(port), .locked(port), .console(port), .unplugged(port), .silent(port),
        .noise(port, baud: 4800), .noise(port, baud: nil), .badChecksums(port), .noChecksums(port), .binary(port),
    ]

@Test(arguments: diagnoses)
func aDiagnosisCrossesTheSocketWhateverItsWords(diagnosis: Diagnosis) throws {
    var status = Status(.searching, at: Timestamp(unixMilliseconds: 0))
    status.waiting = diagnosis
    var record = try Record(parsing: status.frame[...])
    record["waiting"] = .text("Other words.")
    #expect(Status(record, satellites: []) == status)
}
