import Geo
import Glibc
import PinfixChecks
import PinfixLinux
import PinfixLocation
import PinfixReceiver
import PinfixRecords
import Testing

@testable import PinfixControl

private let noon = Timestamp(unixMilliseconds: 1_798_200_000_000)

private func event(_ line: String) -> Event { Event(try! Record(parsing: line))! }

private let camp = event(
    #"{"time":"2026-12-25T12:00:00Z","event":"tag","action":"rename","name":"Camp \"1\"","old_name":"camp","#
        + #""lat":47.1,"lon":9.5,"address":"Städtle 32","match":"house","road":"Städtle"}"#)

private let requests: [(String, ControlRequest?)] = [
    ("status", .status), (" Stop\r", .stop), ("copy-failed", .copyFailed),
    ("silence", .silence), ("stop-search", .stopSearch), ("tag", .tag(TagRequest())),
    (#"tag name="a b" note="""#, .tag(TagRequest(name: "a b", note: ""))),
    ("note-copy-failure It is full.", .noteCopyFailure("It is full.")), ("note-copy-failure ", nil),
    ("tag name=camp", .tag(TagRequest(name: "camp"))),
    ("", nil), ("tagged", nil), ("stop now", nil), ("tag camp", nil), ("tag name=7", nil), (#"tag nmae="x""#, nil),
    ("change-tag", nil), ("change-tag 2026-12-25T12:00:00Z stopped", nil),
    (#"change-tag 2026-12-25T12:00:00Z tag name="" lat=47 lon=9"#, nil),
]

@Test(arguments: requests)
func aRequestIsAWordAndItsArguments(line: String, expected: ControlRequest?) {
    #expect((try? ControlRequest(parsing: ArraySlice(line.utf8))) == expected)
}

@Test func aRequestCrossesTheSocketWhole() throws {
    guard case .tag(let tag, let action, let oldName) = camp.kind else { throw TagRequest.noFix }
    let awkward = TagRequest(name: "yes", note: "a\n\"b\" \\ \u{1B} ü", category: "7")
    for request: ControlRequest in [.check, .tag(awkward), .changeTag(tag, action, oldName: oldName)] {
        #expect(request.line.count { $0 == 0x0A } == 1)
        #expect(try ControlRequest(parsing: request.line.dropLast()) == request)
    }
}

@Test(arguments: [
    RegionRequest.Centre.unchanged, .here(), .here(distance: Metres(25.5), bearing: Degrees(240)),
    .at(Coordinate(latitude: -33.5, longitude: 151.25)!),
])
func aRequestAboutARegionCrossesTheSocketWhole(centre: RegionRequest.Centre) throws {
    let region = RegionRequest(name: "7", centre: centre, radius: Metres(30.5), isWatched: false)
    for request: ControlRequest in [.setRegion(region), .removeRegion("yes"), .reloadRegion("Bob's \"bay\"")] {
        #expect(try ControlRequest(parsing: request.line.dropLast()) == request)
    }
}

@Test func aTagWithNoNameIsNamedForItsTime() throws {
    let fix = event("2026-12-25T08:14:03Z fix lat=1 lon=2")
    let tag = StoredTag(Event(try TagRequest().tag(on: fix, isStale: false, at: noon), at: noon)).tag
    #expect(tag?.name == "2026-12-25-120000" && tag?.fixTime == fix.time)
}

private func read(_ lines: [UInt8]) throws -> AnswerReader.Progress? {
    var reader = AnswerReader()
    return try lines.split(separator: 0x0A).map { reader.add(try Record(parsing: $0)) }.last
}

@Test(arguments: [WatchState?.none, .off, .waiting, .alarm(.outside, isSilenced: false)])
func theKeysOfTheLastEventDoNotChangeTheStatus(watch: WatchState?) throws {
    var status = Status(.tracking, at: noon)
    status.watch = watch
    status.position = event(
        #"{"time":"2026-12-25T11:00:00Z","event":"exit","lat":1,"lon":2,"match":"town","state":"Bavaria","#
            + #""region":"anchor","region_lat":1,"region_lon":2,"region_radius_m":30,"watch":true}"#)
    guard case .answer(let answer)? = try read(Answer(status).lines) else { throw TagRequest.noFix }
    #expect(answer.status.watch == watch && answer.status.state == .tracking)
    #expect(answer.status.position?.place == status.position?.place)
}

@Test(arguments: [nil, WatchReading(distance: Metres(48.5), bearing: Degrees(270), limit: Metres(33))])
func aWatchCrossesTheSocketWhole(reading: WatchReading?) throws {
    var region = Region(name: "Bucht \"2\"", centre: Coordinate(latitude: -1.5, longitude: 2)!, radius: Metres(30))
    region.isWatched = true
    var status = Status(.tracking, at: noon)
    status.watch = .alarm(.outside, isSilenced: true)
    status.watchDetail = WatchDetail(region: region, reading: reading, snoozeLeft: .seconds(42))
    guard case .answer(let answer)? = try read(Answer(status).lines) else { throw TagRequest.noFix }
    #expect(answer.status == status)
}

@Test func anAnswerAndARefusalCrossTheSocketWhole() throws {
    let failure = Failure(.permission, "It failed. Twice.", remedy: "Try again.")
    let sent = Answer(
        Status(.idle, at: noon), tag: StoredTag(camp, fixAge: Age(duration: .seconds(42), isStale: false)),
        findings: [Finding(.hook, failure)])
    guard case .answer(let answer)? = try read(sent.lines),
        case .refusal(let refusal)? = try read(Answer.line(refusingWith: failure, at: noon))
    else { throw TagRequest.noFix }
    #expect(answer == sent && refusal == failure)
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
    var record = Record(status)
    record["waiting"] = .text("Other words.")
    #expect(Status(record, satellites: []) == status)

    let state = RelayState(link: Link(path: port, baud: nil), diagnosis: diagnosis, startedAt: .zero + .seconds(7))
    var frame = RelayFrame.state(state).encoded[...]
    #expect(RelayFrame.read(&frame) == .frame(.state(state)))
}

@Test func relayFramesAreReadOnlyWhenWhole() {
    let sent = RelayFrame.bytes([1, 2, 3], at: .zero + .milliseconds(1500))
    let bytes = sent.encoded + RelayFrame.burstEnd.encoded + Array("{".utf8)
    for length in 0..<sent.encoded.count {
        var start = bytes.prefix(length)
        #expect(RelayFrame.read(&start) == .incomplete && start.count == length)
    }
    var input = bytes[...]
    #expect(
        (0..<3).map { _ in RelayFrame.read(&input) } == [.frame(sent), .frame(.burstEnd), .invalid])
}
