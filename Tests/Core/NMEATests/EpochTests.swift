import Geo
import NMEA
import PinfixSimulator
import Testing

@Test(arguments: 0..<12 as Range<UInt64>)
func theOrderOfAnEpochsSentencesDoesNotMatter(seed: UInt64) {
    var random = SeededRandom(seed: seed)
    let order = (0..<7).shuffled(using: &random)
    let bodies = (1...3).flatMap { second in
        let time = "12000\(second)"
        let cycle = [
            gga(time, hdop: ""), rmc(time, motion: ",", date: ""), "GPGLL,4730.01,N,00915.0,E,\(time),A",
            gsa(hdop: "\(second).5"), "GPVTG,\(second)0,T,,M,0,N,0,K", "GPZDA,\(time),0\(second),06,2026,,",
            "GPGST,\(time),1,1,1,1,\(3 * second),\(4 * second),1",
        ]
        return order.map { cycle[$0] }
    }
    let fixes = Decoded(nmea(bodies)).fixes
    #expect(fixes.map(\.coordinate.latitude) == [47.5, 47.5, 47.5])
    #expect(fixes.map(\.hdop) == [1.5, 2.5, 3.5])
    #expect(fixes.map(\.course?.value) == [10, 20, 30])
    #expect(fixes.map(\.receiverAccuracy?.value) == [5, 10, 15])
    #expect(fixes.map(\.time.date) == (1...3).map { day(2026, 6, $0) })
}

@Test func thePositionComesFromTheMostTrustedKindAndItsFirstSentence() {
    let ranked = [
        "GPGGA,120000,0100.01,N,00900.0,E,1,,,,,,,,", "GNGNS,120000,0100.02,N,00900.0,E,A,,,,,,",
        "GPRMC,120000,A,0100.03,N,00900.0,E,,,,,", "GPGLL,0100.04,N,00900.0,E,120000,A",
    ]
    for best in 0..<4 {
        let bodies = ranked[best...].reversed() + ["GPGLL,0100.05,N,00900.0,E,120000,A"]
        let latitudes = Decoded(nmea(Array(bodies))).fixes.map(\.coordinate.latitude)
        #expect(latitudes.map { (($0 - 1) * 6000).rounded() } == [Double(best + 1)])
    }
}

private let dates: [(bodies: [String], expected: [CalendarDate?])] = [
    ([gga("120000"), rmc("120001")], [nil, day(2026, 6, 1)]),
    (
        [rmc("235959", date: "311226"), gga("000000"), gga("000001")],
        [day(2026, 12, 31), day(2027, 1, 1), day(2027, 1, 1)]
    ),
    (
        [rmc("235959", date: "311216"), gga("235960"), gga("000000")],
        [day(2016, 12, 31), day(2016, 12, 31), day(2017, 1, 1)]
    ),
    ([gga("235959"), "GPZDA,000001,01,01,2027,,", gga("000000")], [day(2026, 12, 31), day(2027, 1, 1)]),
    ([rmc("120000"), gga("180000")], [day(2026, 6, 1), day(2026, 6, 1)]),
    ([rmc("120000", date: "010169"), rmc("120001", date: "010168")], [day(1969, 1, 1), day(2068, 1, 1)]),
    ([rmc("120000", date: "010670"), "GPZDA,120000,01,06,2070,,"], [day(2070, 6, 1)]),
    ([rmc("120000"), "GPZDA,120000,16,10,2006,,"], [day(2026, 6, 1)]),
    ([rmc("000012", status: "V", date: "060180"), gga("081403")], [nil]),
    ([rmc("120000", status: "V"), gga("120001")], [day(2026, 6, 1)]),
    ([rmc("120000", date: "300226")], [nil]),
    ([rmc("120000"), rmc("120000"), rmc("120000", date: "020626")], [day(2026, 6, 1), day(2026, 6, 2)]),
    ([gga("120000"), gga("120000", quality: 0), gga("120000", quality: 0), gga("120000")], [nil]),
]

@Test(arguments: dates)
func datesAreStatedOrCarriedOn(bodies: [String], expected: [CalendarDate?]) {
    #expect(Decoded(nmea(bodies)).fixes.map(\.time.date) == expected)
}

private let cycles: [[String]] = [
    [rmc("", status: "V"), gga("", quality: 0), gga("", quality: 0, talker: "GA"), gsa(hdop: "")],
    [rmc("235959", status: "V"), gga("235959", quality: 0)],
    ["HCHDG,10,,,,", "HCHDT,12,T"],
    ["GPGSV,2,1,05,01,,,30,1", "GPGSV,2,2,05,02,,,30,1", "GPGSV,1,1,01,01,,,30,6", "GLGSV,1,1,00,1"],
    ["GPZDA,120000,01,06,2026,,"],
]

@Test(arguments: cycles)
func aCycleWithNoFixIsStillAnEpoch(cycle: [String]) {
    #expect(Decoded(nmea(cycle + cycle + cycle)).epochs.map(\.fix) == [nil, nil, nil])
}

@Test func aCompassOutlivesThePositions() {
    let epochs = Decoded(nmea([gga("120000")] + (1...100).map { "HCHDT,\($0),T" })).epochs
    #expect(epochs.count > 40)
    #expect(epochs.last?.compass.trueHeading == Degrees(100))
}

/// What each burst's end delivered: a fix's latitude, which tells GGA (47.5) from RMC (47.4995), or 0 for no fix.
private let bursts: [(bursts: [String], delivered: [[Double]])] = [
    ([nmea(rmc("120000"), gga("120000")), "", nmea(rmc("120001"), gga("120001"))], [[47.5], [], [47.5]]),
    (
        [rmc("120000"), gga("120000"), rmc("120001"), gga("120001"), rmc("120002"), rmc("120003")].map { nmea($0) },
        [[47.4995], [], [], [47.5], [], [47.4995, 47.4995]]
    ),
    ([nmea(rmc("120000", status: "V")), nmea(gga("120000"))], [[0], [47.5]]),
    ([nmea(gga("120000")), nmea(gga("120000")), nmea(gga("120000", quality: 0))], [[47.5], [], [0]]),
    ([nmea(rmc("120000")) + "$GPGGA,12", String(nmea(gga("120000")).dropFirst(9))], [[], [47.5]]),
    ([nmea(gga("120000")), nmea("HCHDT,1,T"), nmea("HCHDT,2,T"), nmea(gga("120001"))], [[47.5], [], [], [47.5]]),
    ([nmea("HCHDT,1,T"), nmea("HCHDT,2,T")], [[0], [0]]),
    ([nmea(gga("", quality: 0)), nmea(gga("", quality: 0))], [[0], [0]]),
]

@Test(arguments: bursts)
func anEpochComesOutOnceWhenItsBurstEnds(bursts: [String], delivered: [[Double]]) {
    let decoder = EpochDecoder()
    let actual = bursts.map { burst in
        var latitudes: [Double] = []
        decoder.feed(Array(burst.utf8)) { latitudes.append($0.fix?.coordinate.latitude ?? 0) }
        decoder.endBurst { latitudes.append($0.fix?.coordinate.latitude ?? 0) }
        return latitudes
    }
    #expect(actual == delivered)
}

@Test func resetForgetsEverything() {
    let decoder = EpochDecoder()
    decoder.feed(Array((nmea(rmc("120000"), "GPGSV,1,1,01,01,,,30", rmc("120001")) + "$GPGGA,1").utf8)) { _ in }
    decoder.reset()
    #expect(decoder.counts == EpochDecoder.Counts())
    #expect(decoder.satellites.isEmpty)
    var epochs: [Epoch] = []
    decoder.feed(Array(nmea(gga("120000")).utf8)) { epochs.append($0) }
    decoder.finish { epochs.append($0) }
    #expect(epochs == Decoded(nmea(gga("120000"))).epochs)
}
