import Geo
import NMEA
import Testing

// Faults that receivers have in the field, in other hemispheres, talkers and orders than the sample logs have.

private let here = "3352.1000,S,15112.6000,E"
private let west = "3352.1000,S,15112.6000,W"
private let north = "3352.1000,N,15112.6000,E"

private func makeGGA(_ time: String = "031500", at place: String = here, _ quality: String = "1", sats: String = "07")
    -> String
{
    "GNGGA,\(time),\(place),\(quality),\(sats),1.2,30.5,M,,M,,"
}

private func makeGNS(_ time: String = "031500", at place: String = here, _ modes: String = "AAN", sats: String = "23")
    -> String
{
    "GNGNS,\(time),\(place),\(modes),\(sats),1.2,30.5,,,"
}

private func makeRMC(_ time: String = "031500", at place: String = here, _ status: String = "A", mode: String = "A")
    -> String
{
    "GPRMC,\(time),\(status),\(place),1.0,45.0,020726,,,\(mode)"
}

private func makeGLL(_ time: String = "031500", at place: String = here) -> String { "GLGLL,\(place),\(time),A,A" }

private func orders<Element>(of elements: [Element]) -> [[Element]] {
    guard elements.count > 1 else { return [elements] }
    return elements.indices.flatMap { index -> [[Element]] in
        var rest = elements
        let first = rest.remove(at: index)
        return orders(of: rest).map { [first] + $0 }
    }
}

private func seconds(of fixes: [Fix]) -> [Int32] { fixes.map { $0.time.millisecondOfDay / 1000 - 11_700 } }

private let refusals: [(bodies: [String], refusal: Refusal?)] = [
    ([makeGGA(at: west), makeRMC()], .placesDisagree),
    ([makeGGA(at: "3352.2500,S,15112.6000,E"), makeRMC()], .placesDisagree),
    ([makeGGA(at: west), makeRMC(), makeGLL(at: north)], .placesDisagree),
    ([makeGGA(at: west), makeGNS(at: west), makeRMC(), makeGLL()], .placesDisagree),
    ([makeGGA(at: west), makeRMC(), makeRMC()], .placesDisagree),
    ([makeGGA("", at: west), makeRMC()], .placesDisagree),
    ([makeGGA(at: here, "0"), makeRMC()], .statusesDisagree),
    ([makeRMC(mode: "N")], .statusesDisagree),
    ([makeGGA(at: here, "12")], .unknownStatus),
    ([makeRMC(at: here, "X")], .unknownStatus),
    ([makeGGA(""), makeRMC("")], .noTime),
    ([makeGGA("1500")], .noTime),
    (["GPGLL,\(here)"], .noTime),
    ([makeGGA(at: here, "6"), makeRMC()], .deadReckoning),
    ([makeGGA("", at: here, "6"), makeRMC()], .deadReckoning),
    ([makeRMC(at: here, "V", mode: "E")], .deadReckoning),
    ([makeRMC(at: here, "D", mode: "E")], .deadReckoning),
    ([makeGNS(at: here, "NEN")], .deadReckoning),
    ([makeGGA(at: here, "7"), makeRMC()], .manualInput),
    ([makeGGA(at: here, "8"), makeRMC()], .simulator),
    ([makeGGA(at: "-3352.1,N,15112.6,E")], .minusSign),
    ([makeRMC(at: "-3352.1,S,-15112.6,E")], .minusSign),
    ([makeGLL(at: "0000.0,N,00000.0,E")], .zeroCoordinates),
    ([makeGGA(at: "33x2.1,S,15112.6,E")], .unreadableCoordinates),
    ([makeGGA(at: "9352.1,S,15112.6,E")], .coordinatesOutOfRange),
    ([gsa(hdop: "1.0"), "GPGSV,1,1,01,01,10,100,30"], .noSentence),
    ([makeGGA(at: here, "0"), makeRMC(at: here, "V", mode: "N")], nil),
    ([makeGGA(at: here, "12"), makeRMC(at: here, "V", mode: "N")], nil),
    ([makeGGA(at: here, "")], nil),
    ([makeGGA("", at: ",,,", "0"), makeRMC("", at: ",,,", "V", mode: "N")], nil),
    ([makeGGA(at: ",,,", "6")], nil),
]

@Test(arguments: refusals)
func aRefusedPositionHasItsReason(bodies: [String], refusal: Refusal?) {
    for order in orders(of: bodies) {
        let epochs = Decoded(nmea(order)).epochs
        #expect(epochs.map(\.refusal) == [refusal] && epochs.map(\.fix) == [nil], "\(order)")
    }
}

private let agreements: [[String]] = [
    [makeGGA(at: west), makeRMC(), makeGLL()], [makeGGA(), makeRMC(at: north), makeGLL()],
    [makeGGA(), makeGNS(), makeRMC(), makeGLL(at: west)],
    [makeGGA(), makeRMC(at: "3352.1500,S,15112.6000,E")],
    [makeGGA(at: "-3352.1000,S,15112.6000,E")], [makeGGA(), makeGLL(at: "-3352.1000,N,15112.6000,E")],
    [makeGGA(at: here, "9")], [makeGGA(at: here, "RTK"), makeRMC()], [makeGGA(at: here, ""), makeGLL()],
    [makeRMC(at: here, "D")],
    ["GPGLL,\(here),031500,D"], [makeGGA("31500.0"), makeRMC()], [makeGGA("", at: ",,,", "0"), makeRMC()],
]

@Test(arguments: agreements)
func thePlaceIsTheOneThatMostSentencesState(bodies: [String]) {
    let expected = Decoded(nmea(makeGGA())).fixes.map(\.coordinate)
    for order in orders(of: bodies) {
        let fixes = Decoded(nmea(order)).fixes
        #expect(fixes.map(\.coordinate) == expected && seconds(of: fixes) == [0], "\(order)")
    }
}

@Test(arguments: [("1000.0,N,17959.999,E", "1000.0,N,17959.999,W"), ("8000.0,N,01000.0,E", "8000.0,N,01000.3,E")])
func placesAreNearAcrossTheDateLineAndTowardsThePoles(first: String, second: String) {
    #expect(Decoded(nmea(makeGGA(at: first), makeRMC(at: second))).fixes.count == 1)
}

@Test func aMinusBesideWIsWest() {
    #expect(Decoded(nmea(makeGLL(at: "3352.1000,S,-15112.6000,W"))).fixes == Decoded(nmea(makeGLL(at: west))).fixes)
}

@Test func anOutvotedSentenceGivesNothing() {
    #expect(Decoded(nmea(makeGGA(at: west), makeRMC(), makeGLL())).fixes == Decoded(nmea(makeRMC())).fixes)
}

private let qualities: [(bodies: [String], quality: Fix.Quality?)] = [
    ([makeGGA(), makeRMC(mode: "D")], nil), ([makeGGA(at: here, "3")], nil),
    ([makeGGA(at: here, "2"), makeRMC()], .differential),
    ([makeGGA(at: here, "9")], .differential), ([makeGGA(at: here, "4"), makeGNS()], .rtkFixed),
    ([makeGGA(at: here, "5")], .rtkFloat),
    ([makeGNS(at: here, "ARF")], .rtkFixed), ([makeRMC(mode: "F"), makeGLL()], .rtkFloat),
    ([makeRMC(at: here, "D")], .differential),
    ([makeGGA(at: here, "?"), makeRMC(mode: "R")], .rtkFixed),
]

@Test(arguments: qualities)
func theMostTrustedSentenceGivesTheQuality(bodies: [String], quality: Fix.Quality?) {
    for order in orders(of: bodies) { #expect(Decoded(nmea(order)).fixes.map(\.quality) == [quality]) }
}

@Test(arguments: [("12", "23", 23), ("12", "09", 12), ("12", "", 12), ("05", "14", 5)])
func gnsCountsOnWhereGGAStops(inGGA: String, inGNS: String, expected: Int) {
    for order in orders(of: [makeGGA(sats: inGGA), makeGNS(sats: inGNS)]) {
        #expect(Decoded(nmea(order)).fixes.map(\.satellitesUsed) == [expected])
    }
}

@Test func aCountOfThreeHoldsUntilTheNextCount() {
    let fixes = Decoded(nmea(makeGGA(sats: "03"), makeRMC("031501"), makeGNS("031502", sats: "04"), makeRMC("031503")))
        .fixes
    #expect(fixes.map(\.isWeak) == [true, true, false, false])
    #expect(fixes.map { $0.accuracy()?.value } == [100, 100, 6, nil])
    #expect(fixes.map(\.satellitesUsed) == [3, nil, 4, nil])
}

@Test(arguments: [
    (["2,01,02,03"], true), (["2,01,02,03", "2,65,,"], false), (["3,01,02,03"], false), (["2,,,"], false),
])
func gsaShowsAWeakFixBeforeAnyCount(lists: [String], isWeak: Bool) {
    let gsas = lists.map { "GNGSA,A,\($0),,,,,,,,,,2.0,1.5,1.0" }
    for bodies in [[makeRMC()] + gsas, gsas + [makeRMC()]] {
        #expect(Decoded(nmea(bodies)).fixes.map { $0.accuracy()?.value } == [isWeak ? 100 : 7.5])
    }
}

@Test(arguments: [false, true], [0, 1])
func aSentenceWithNoTimeJoinsItsOwnBurst(comesFirst: Bool, cut: Int) {
    let bodies = (0..<5).flatMap { second -> [String] in
        let place = "3352.10\(second)0,S,15112.6000,E"
        let pair = [makeGGA("", at: place, sats: "1\(second)"), makeRMC("03150\(second)", at: place)]
        return comesFirst ? pair : pair.reversed()
    }
    let fixes = Decoded(nmea(Array(bodies.dropFirst(cut)))).fixes.suffix(4)
    #expect(seconds(of: Array(fixes)) == [1, 2, 3, 4])
    #expect(fixes.map(\.satellitesUsed) == [11, 12, 13, 14])
}

@Test(arguments: [false, true])
func aSentenceWithNoTimeJoinsItsBurstAtRestOnALiveLine(comesFirst: Bool) {
    let decoder = EpochDecoder()
    for second in 0..<4 {
        let pair = [makeGGA("", sats: "1\(second)"), makeRMC("03150\(second)")]
        var counts: [Int?] = []
        decoder.feed(Array(nmea(comesFirst ? pair : pair.reversed()).utf8)) { counts.append($0.fix?.satellitesUsed) }
        decoder.endBurst { counts.append($0.fix?.satellitesUsed) }
        #expect(counts == [10 + second])
    }
}

@Test func aDateMayLackItsZeroToo() {
    #expect(Decoded(nmea("GPRMC,31500,A,\(here),,,20726,,")).fixes.map(\.time.date) == [day(2026, 7, 2)])
}

/// A `#` stands for the second.
@Test(arguments: ["13150#", "22150#", "03450#", "000000", "031500", "031501", "031530"], orders(of: [0, 1, 2]))
func aStrayGLLNeitherMakesAnEpochNorSplitsOne(time: String, order: [Int]) {
    // Until it repeats, a GLL that is stuck a few seconds on passes for a fix of its own.
    let start = time == "031501" ? 2 : time == "031530" ? 1 : 0
    let bodies = (0..<5).flatMap { second -> [String] in
        let stray = time.map { $0 == "#" ? String(second) : String($0) }.joined()
        let cycle = [makeGGA("03150\(second)"), makeRMC("03150\(second)"), makeGLL(stray)]
        return order.map { cycle[$0] }
    }
    let fixes = Decoded(nmea(bodies)).fixes.filter { start == 0 || seconds(of: [$0])[0] >= start }
    #expect(seconds(of: fixes) == (start..<5).map(Int32.init))
    #expect(fixes.allSatisfy { $0.altitude != nil && $0.course != nil })
}

@Test func aGLLWithATimeOfItsOwnStaysAFix() {
    #expect(
        seconds(of: Decoded(nmea(makeRMC(), makeGLL("031501"), makeRMC("031502"), makeGLL("031503"))).fixes) == [
            0, 1, 2, 3,
        ])
    #expect(Decoded(nmea(makeRMC("235959"), makeGLL("000000"))).fixes.count == 2)
    #expect(Decoded(nmea([makeRMC()] + (10..<40).map { makeGLL("1315\($0)") })).fixes.count > 15)
}

@Test func oneDigitIsAChecksumOnlyIfItIsAllOfIt() {
    for filler in 0x30...0x5A {
        let body = makeGGA() + "X" + String(UnicodeScalar(UInt8(filler))) + "1"
        for text in [body, body + "A"] {
            let sum = text.utf8.reduce(0, ^)
            for digit in [sum >> 4, sum & 15] {
                let line = "$\(text)*\(String(digit, radix: 16))"
                for isLenient in [false, true] {
                    let decoder = EpochDecoder(acceptsMissingChecksums: isLenient)
                    decoder.feed(Array((line + "$" + line + "\r\n").utf8)) { _ in }
                    #expect(decoder.counts.sentences == (digit == sum ? 1 : 0))
                }
            }
        }
    }
}

@Test(arguments: ["\r\n", "\n", "\r"], [1, Int.max])
func aSentenceSplitAnywhereIsJoined(lineEnd: String, chunkSize: Int) {
    let whole = Array(nmea(makeRMC()).utf8)
    for cut in 1..<whole.count - 2 {
        let bytes = Array(whole[..<cut] + lineEnd.utf8 + whole[cut...])
        for isLenient in [false, true] {
            let decoded = Decoded(bytes, chunkSize: chunkSize, acceptsMissingChecksums: isLenient)
            #expect(decoded.epochs == Decoded(whole).epochs && decoded.counts.missingChecksums == 0, "at \(cut)")
        }
    }
}

@Test func halvesOfDifferentSentencesAreNotJoined() {
    let decoded = Decoded(
        nmea(makeGGA()).prefix(30) + "\n" + nmea(makeGGA("031501")).dropFirst(30) + nmea(makeGGA("031502")))
    #expect(seconds(of: decoded.fixes) == [2] && decoded.counts.missingChecksums == 1)
}

@Test func aLineThatMayGoOnHoldsUpNoEpoch() {
    let decoder = EpochDecoder()
    decoder.feed(Array((nmea(makeGGA()) + "$PXYZ,1\r\n").utf8)) { _ in }
    decoder.endBurst { _ in }
    #expect(decoder.counts.fixes == 1)
}

@Test(arguments: [[0xFF, 0xFE], [0xFE, 0xFF, 0, 0x41, 0], [0xFF, 0xFE, 0xFF, 0xFE, 0]] as [[UInt8]], [1, Int.max])
func noiseThatLooksLikeAByteOrderMarkIsNoise(noise: [UInt8], chunkSize: Int) {
    for count in [1, 99] {
        let log = nmea(Array(repeating: makeGGA(), count: count))
        #expect(Decoded(noise + log.utf8, chunkSize: chunkSize).counts.sentences == count)
    }
}

@Test func utf16MayOpenWithAnotherScript() {
    let text = "\u{FEFF}#" + String(repeating: "東京", count: 50) + "\n" + nmea(makeGGA())
    #expect(Decoded(text.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] }, chunkSize: 7).fixes.count == 1)
}

@Test(arguments: [("40,0,5", 2), ("40,1,5", 2), ("40,5", 2), ("40,0,4", 1), ("5", 1)])
func qzssUnderPQIsNotBeiDou(ending: String, count: Int) {
    let decoded = Decoded(nmea("PQGSV,1,1,01,03,50,100,40,0,4", "PQGSV,1,1,01,03,70,170,\(ending)", makeGGA()))
    #expect(decoded.satellites.map(\.system) == Array([.beidou, .qzss].prefix(count)))
}
