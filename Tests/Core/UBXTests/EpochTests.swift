import Geo
import NMEA
import PinfixUBX
import Testing

private let gsv = nmea("GPGSV,1,1,01,07,40,083,40")

/// U is a PVT and E its end of epoch, N a GGA, and the lower case the same with no fix. G is a GSV.
private func stream(_ words: String) -> [UInt8] {
    words.split(separator: " ").flatMap { word in
        let second = Int(word.dropFirst()) ?? 0
        return switch word.first {
        case "U": pvt(second).frame
        case "u": pvt(second).with(21, 0).frame
        case "E": eoe(second).frame
        case "N": gga(second)
        case "n": gga(second, quality: 0)
        default: gsv
        }
    }
}

private let logs: [(String, String)] = [
    ("U0 U1 U2", "U0 U1 U2"), ("U0 U0 U1", "U0 U1"), ("u0 u0 u0", "-0 -0 -0"), ("U5 U1 U2", "U5 U1 U2"),
    ("U0 N0 U1 N1", "N0 N1"), ("N0 U0 N1 U1", "N0 N1"), ("U0 E0 N0 U1 E1 N1", "N0 N1"),
    ("N0 N1 U0 N2 U1 U2", "N0 N1 N2"),
    ("U0 N0 U1 U2 U3 N3 U4", "N0 U1 U2 N3 U4"), ("N0 U0 U1 N2 U2", "N0 U1 N2"), ("U0 N0 N1 N2 U2", "N0 N1 N2"),
    ("U0 n0 U1 N1", "-0 N1"), ("u0 N0 u1 n1", "N0 -1"), ("U0 G U1 G U2 G", "U0 U1 U2"), ("G U0 G U1 G U2", "U0 U1 U2"),
    ("N0 N1 U2 U3 N4 N5", "N0 N1 U2 U3 N4 N5"), ("U0 U1 N30 N31 N32", "U0 U1 N30 N31 N32"),
    ("U0 U1 N0 U2 N1 U3 N2 U4 N3 N4", "U0 N1 N2 N3 N4"),
]

@Test(arguments: logs) func eachInstantGivesOneEpochAndNMEAWins(log: String, story: String) {
    let heard = Listener(log: [stream(log)])
    #expect(heard.story == story)
    #expect(heard.decoder.counts.epochs == heard.epochs.count && heard.decoder.counts.fixes == heard.fixes.count)
}

/// The bursts, and what has come out after the last.
private let lives: [([String], String)] = [
    (["U0"], "U0"), (["U0 N0"], "N0"), (["N0 U0"], "N0"), (["N0", "U0", "N1", "U1"], "N0 N1"),
    (["U0", "N0", "U1", "N1", "U2", "N2"], "U0 N1 N2"), (["U0 N0", "U1", "U2"], "N0 U1 U2"),
    (["U0 G", "U1 G"], "U0 U1"), (["U0 E0", "U1 E1 N1", "U2 E2 N2"], "U0 U1 N2"),
]

@Test(arguments: lives) func aQuietLineDeliversItsEpoch(bursts: [String], story: String) {
    let listener = Listener()
    for burst in bursts { listener.burst(stream(burst)) }
    #expect(listener.story == story)
}

@Test(arguments: [("U0 E0 U1 E1", "U0 U1"), ("U0 U1", "U0"), ("U0 E0 N0 U1 E1", "N0")])
func onALineThatNeverPausesAnEpochEndsAtItsEndOrAtTheNext(bytes: String, story: String) {
    let listener = Listener()
    listener.feed(stream(bytes))
    #expect(listener.story == story)
}

@Test func aReceiverThatPausesInMidEpochIsWaitedFor() {
    let listener = Listener()
    for second in 0..<3 {
        listener.burst(pvt(second).frame)
        listener.burst(dop(second).frame)
    }
    #expect(listener.fixes.map(\.hdop) == [nil, 0.9, 0.9])
}

@Test func aFrozenReceiverRepeats() {
    let heard = Listener([pvt(), dop(), pvt(), dop(), pvt()])
    #expect(heard.story == "U0" && heard.decoder.repeats == 2)
}

@Test func timesThatRoundDifferentlyAreOneInstant() {
    #expect(Listener(log: [pvt(1).with(16, -1_000_000, size: 4).frame, gga(1)]).story == "N1")
}

@Test func assumedLeapSecondsMakeNoSecondFixBesideNMEA() {
    #expect(Listener(log: [sol(2).frame, gga(0), sol(3).frame, gga(1)]).story == "N0 N1")
}

@Test func eitherProtocolGivesTheSignalStrength() {
    var sat = Payload(0x35, length: 68, at: noon).with(5, 5)
    for (index, strength) in [30, 44, 41, 42, 45].enumerated() { sat = sat.with(9 + 12 * index, index + 1, strength) }
    let gsv = nmea("GPGSV,1,1,04,01,10,100,30,02,10,100,30,03,10,100,30,04,10,100,34")
    for (bursts, strength) in [
        ([pvt(0).frame + sat.frame, pvt(1).frame], 43.0), ([sat.frame + gga(0), gga(1)], 43),
        ([pvt(0).frame + gsv, pvt(1).frame + gsv], 31),
    ] {
        let listener = Listener()
        for burst in bursts { listener.burst(burst) }
        #expect(listener.epochs.last?.signalStrength == strength)
    }
}

@Test func eachProtocolAddsWhatTheOtherLacks() {
    let heading = nmea("HEHDT,12.5,T")
    let listener = Listener()
    listener.burst(pvt(0).frame, heading, gsv)
    listener.burst(pvt(1).frame, heading, gsv)
    #expect(listener.epochs.last?.compass.trueHeading == Degrees(12.5) && listener.epochs.last?.satellitesHeard == 1)
    #expect(listener.story == "U0 U1" && listener.decoder.satellites.map(\.number) == [7])
    listener.burst(pvt(2).with(11, 3).frame, gga(2))
    #expect(listener.story == "U0 U1 N2" && listener.fixes.last?.isTimeUncertain == true)
}

@Test func theDecoderMayBeAskedWhileItDelivers() {
    let decoder = ReceiverDecoder(acceptsMissingChecksums: false)
    var counted: [Int] = []
    decoder.feed(stream("N0 N1 U2 U3 N4 N5")[...]) { _ in
        counted.append(decoder.counts.epochs + decoder.satellites.count)
    }
    #expect(counted == [1, 2, 3, 4, 5])
}
