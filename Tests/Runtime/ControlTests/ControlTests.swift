import Geo
import Glibc
import PinfixLinux
import PinfixReceiver
import PinfixRecords
import Testing

@testable import PinfixControl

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
    ] + LinkFault.allCases.map { .link(port, $0) }

@Test(arguments: diagnoses)
func aDiagnosisCrossesTheSocketWhateverItsWords(diagnosis: Diagnosis) throws {
    var status = Status(.searching, at: Timestamp(unixMilliseconds: 0))
    status.waiting = diagnosis
    var record = try Record(parsing: status.frame[...])
    record["waiting"] = .text("Other words.")
    #expect(Status(record, satellites: []) == status)

    let state = RelayState(link: Link(path: port, baud: nil), diagnosis: diagnosis, startedAt: .zero + .seconds(7))
    var frame = RelayFrame.state(state).encoded[...]
    #expect(RelayFrame.read(&frame) == .frame(.state(state)))
}

@Test func relayFramesAreReadOnlyWhenWholeAndLaterKindsAreSkipped() {
    let sent = RelayFrame.bytes([1, 2, 3], at: .zero + .milliseconds(1500))
    let bytes = sent.encoded + [0x5A, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 9] + RelayFrame.burstEnd.encoded + Array("{".utf8)
    for length in 0..<sent.encoded.count {
        var start = bytes.prefix(length)
        #expect(RelayFrame.read(&start) == .incomplete && start.count == length)
    }
    var input = bytes[...]
    #expect(
        (0..<4).map { _ in RelayFrame.read(&input) } == [.frame(sent), .frame(.unknown), .frame(.burstEnd), .invalid])
}
