import Foundation
import Geo
import PinfixAccuracy
import PinfixGpsd
import PinfixRecords
import Testing

private func watch(enabled: Bool = true, json: Bool = false, nmea: Bool = false, raw: Int = 0) -> GpsdRequest {
    var watch = GpsdWatch()
    (watch.isEnabled, watch.json, watch.nmea, watch.raw) = (enabled, json, nmea, raw)
    return .watch(watch)
}

private let conversations: [(String, [GpsdRequest])] = [
    ("?VERSION;?DEVICES;\r\n ?POLL\n?DEVICE;", [.version, .devices, .poll, .device]),
    (#"?WATCH={"enable":true,"json":true}"#, [watch(json: true)]),
    (#"?WATCH={"device":"a;}\"","nmea":true};?POLL;"#, [watch(nmea: true), .poll]),
    (#"?WATCH={"raw":2};?WATCH={"enable":false};"#, [watch(raw: 2), watch(enabled: false, raw: 2)]),
    ("?WATCH;?POLL", [watch(enabled: false)]),
]

@Test(arguments: conversations)
func requestsAreTheSameHoweverTheyAreCut(text: String, expected: [GpsdRequest]) throws {
    var (whole, bytewise) = (GpsdRequestReader(), GpsdRequestReader())
    #expect(try whole.read(ArraySlice(text.utf8), at: .zero) == expected)
    #expect(try text.utf8.flatMap { try bytewise.read([$0], at: .zero) } == expected)
}

@Test(arguments: [#"?DEVICE={"bps":4800}"#, #"?WATCH={"raw":3}"#, "?WATCH=[];", "?POLL=1;", "POLL;", "?WATCH={\n"])
func aBadRequestIsRefusedAndChangesNothing(text: String) throws {
    var reader = GpsdRequestReader()
    let requests = try reader.read(ArraySlice((text + "?POLL;").utf8), at: .zero)
    guard case .refused? = requests.first else { return #expect(Bool(false), "\(requests)") }
    #expect(requests.dropFirst() == [.poll] && reader.watch == GpsdWatch())
}

private let limits: [([(String, Int)], GpsdRequestReader.Excess?)] = [
    ([(String(repeating: "?", count: 1024), 0)], nil), ([(String(repeating: "?", count: 1025), 0)], .tooLong),
    ([("?PO", 10), ("L", 14), ("L;?", 14), ("", 18)], nil), ([("?PO", 10), ("L", 14), ("", 15)], .unfinished),
    ([(String(repeating: "?POLL;", count: 500), 10), ("?POLL;", 15)], nil),
    ([(String(repeating: "?POLL;", count: 500), 10), ("?POLL;", 14)], .flood),
    ([(String(repeating: " ", count: 65537), 10)], .flood),
]

@Test(arguments: limits)
func aClientPastALimitIsGivenUp(reads: [(String, Int)], expected: GpsdRequestReader.Excess?) {
    var reader = GpsdRequestReader()
    var excess: GpsdRequestReader.Excess?
    for (text, second) in reads {
        do throws(GpsdRequestReader.Excess) {
            _ = try reader.read(ArraySlice(text.utf8), at: .zero + .seconds(second))
        } catch { excess = error }
    }
    #expect(excess == expected)
}

@Test func aCrowdedSkyFitsALineOfLibgpsAndKeepsTheUsedSatellites() throws {
    let satellites = (1...400).map {
        Satellite(
            system: .beidou, number: $0, elevation: Degrees(45), azimuth: Degrees(359), strength: 45, isUsed: $0 > 390)
    }
    var writer = GpsdWriter(device: "/dev/serial/by-id/" + String(repeating: "x", count: 100))
    writer.addPoll(GpsdFix(fix, is3D: true, accuracy: Metres(5)), satellites: satellites, at: fix.time)
    let poll = try #require(JSONSerialization.jsonObject(with: Data(writer.bytes)) as? [String: Any])
    #expect(writer.bytes.count < 10_240 && (poll["sky"] as? [[String: Any]])?.first?["uSat"] as? Int == 10)
}

private let fix = Fix(coordinate: Coordinate(latitude: -47.5, longitude: 9.25)!, time: Timestamp(unixMilliseconds: 0))

extension GpsdFixMaker {
    fileprivate mutating func take(_ epoch: Epoch, at now: Instant, widens: Bool = true) -> GpsdFix? {
        let settings = WarmUp.Settings(
            uere: Metres(5), longestWait: .seconds(widens ? 60 : 0), longestSearch: .seconds(360), accuracy: Metres(10))
        return take(epoch, receivedAt: now, poweredAt: nil, at: now, settings: settings)
    }
}

@Test func aWeakFixWithNoDateClaimsNeitherHeightNorTime() {
    var weak = fix
    (weak.altitude, weak.satellitesUsed, weak.hdop, weak.time.date) = (Metres(400), 3, 2, nil)
    var writer = GpsdWriter(device: "a")
    var maker = GpsdFixMaker()
    writer.addPosition(maker.take(Epoch(fix: weak), at: .zero))
    let expected =
        #"{"class":"TPV","device":"a","mode":2,"lat":-47.5,"lon":9.25,"eph":200,"epx":141.421,"epy":141.421}"#
    #expect(String(decoding: writer.bytes, as: UTF8.self) == expected + "\r\n")
}

@Test func onlyWholeSentencesPassAndNoneIsMadeUpBesideThem() {
    var stream = SentenceStream()
    let own = "$GPGLL,,,,,,V,N*64"
    stream.add(
        heard: ArraySlice("V,N*64\r\n\u{B5}b$\0\(own)\n$GPGLL,,,,,,A,N*64\r\n{\"class\":1}\r\n$GP".utf8), at: .zero)
    stream.add(fix, at: .zero + .seconds(4))
    #expect(String(decoding: stream.bytes, as: UTF8.self) == own + "\r\n")
    stream.removeAll()
    stream.add(fix, at: .zero + .seconds(5))
    #expect(stream.bytes.starts(with: "$GPRMC,000000.000,A,4730.00000,S,00915.00000,E,".utf8))
}

/// Each letter is an epoch: `2` and `3` have a GSA that says so, `h` has a height, `H` has both a height and a 2D GSA,
/// `w` is weak, and `.` has none of these.
@Test(arguments: [
    ("3333", "3333"), ("2222", "2222"), ("h...h", "33333"), ("....", "2222"), ("HH3", "223"), ("3hw3", "3323"),
    ("2h", "22"), ("h...........", "333333333332"), ("3...........", "333333333332"),
])
func theModeOutlastsTheSentenceThatStatesIt(epochs: String, modes: String) {
    var maker = GpsdFixMaker()
    let made = epochs.enumerated().map { second, letter in
        var epoch = Epoch(fix: fix)
        epoch.dimensions = ["2": .two, "H": .two, "3": .three][letter]
        if letter == "h" || letter == "H" { epoch.fix?.altitude = Metres(400) }
        if letter == "w" { epoch.fix?.satellitesUsed = 3 }
        return maker.take(epoch, at: .zero + .seconds(second))?.is3D == true ? "3" : "2"
    }
    #expect(made.joined() == modes)
}

@Test(arguments: [(false, true, 6.5), (true, true, 21.2), (true, false, 5)])
func clientsGetTheSameAccuracyAsTheJournal(isStart: Bool, widens: Bool, metres: Double) {
    var maker = GpsdFixMaker()
    var epoch = Epoch(fix: fix)
    epoch.fix?.hdop = 1
    if isStart { #expect(maker.take(Epoch(), at: .zero, widens: widens) == nil) }
    #expect(maker.take(epoch, at: .zero + .seconds(1), widens: widens)?.accuracy == Metres(metres))
}

@Test(arguments: [
    ("12.11", "3.22", 14), ("bookworm/sid", "3.22", 14), ("13.1", "3.25", 15), ("trixie/sid", "3.25", 15),
    (nil, "3.25", 15),
])
func theGreetingNamesTheSystemsOwnRelease(debian: String?, release: String, minor: Int) {
    var writer = GpsdWriter(device: "a")
    writer.addVersion(GpsdRelease(debianVersion: debian), revision: "r")
    let expected = #"{"class":"VERSION","release":"\#(release)","rev":"r","proto_major":3,"proto_minor":\#(minor)}"#
    #expect(String(decoding: writer.bytes, as: UTF8.self) == expected + "\r\n")
}
