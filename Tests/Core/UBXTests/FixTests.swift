import Geo
import PinfixUBX
import Testing

@Test(arguments: [84, 92, 100]) func pvtStatesAWholeFix(length: Int) throws {
    var expected = Fix(
        coordinate: try #require(Coordinate(latitude: 47.5, longitude: 9.25)),
        time: Timestamp(date: june1, millisecondOfDay: 43_200_000))
    expected.altitude = Metres(455.5)
    expected.geoidSeparation = Metres(48)
    expected.satellitesUsed = 9
    expected.metresPerSecond = 1.5
    expected.course = Degrees(90.5)
    expected.receiverAccuracy = Metres(2.5)
    expected.pdopHundredths = 160
    #expect(Listener([pvt(length: length)]).fixes == [expected])
}

@Test func ecefGivesDegreesAndMotionOverTheGroundButNoHeight() throws {
    // 30 m/s east, 40 north and 5 up.
    let velocity = Payload(0x11, length: 20, at: noon).with(4, -3060, 2541, 3071, size: 4)
    let position = Payload(0x01, length: 20, at: noon).with(4, 426_106_918, 69_395_918, 467_986_897, 300, size: 4)
    for messages in [[sol().with(28, -3060, 2541, 3071, size: 4)], [position, velocity, status()]] {
        let fix = try #require(Listener(messages).fixes.first)
        #expect(fix.coordinate.distance(to: try #require(Coordinate(latitude: 47.5, longitude: 9.25))) < Metres(0.01))
        #expect(abs((fix.metresPerSecond ?? 0) - 50) < 0.02 && abs((fix.course?.value ?? 0) - 36.87) < 0.02)
        #expect(fix.altitude == nil && fix.geoidSeparation == nil && fix.receiverAccuracy == Metres(3))
    }
}

@Test func theOrderOfAnEpochsMessagesChangesNothing() {
    let velned = Payload(0x12, length: 36, at: noon).with(20, 150, -9_000_000, size: 4)
    let messages = [posllh(), sol(), status(), dop(), timeGPS(), timeUTC(), velned]
    let expected = Listener(messages).fixes
    #expect(expected.map(\.course) == [Degrees(270)] && expected.map(\.receiverAccuracy) == [Metres(2.5)])
    for turn in messages.indices {
        let turned = Array(messages[turn...] + messages[..<turn])
        #expect(Listener(turned).fixes == expected && Listener(turned.reversed()).fixes == expected)
    }
}

private let refusals: [([Payload], Refusal?)] = [
    ([pvt().with(21, 0)], nil), ([pvt().with(20, 0)], nil), ([sol().with(11, 12)], nil),
    ([posllh(), status().with(5, 12)], nil), ([status(), pvt().with(21, 0), sol()], nil),
    ([pvt().with(20, 1)], .deadReckoning), ([pvt().with(20, 6)], .unknownStatus), ([posllh()], .unknownStatus),
    ([timeGPS(), status()], .noSentence), ([pvt().with(11, 0)], .noTime), ([pvt().with(8, 24)], .noTime),
    ([sol().with(11, 1)], .noTime), ([pvt().with(24, 0, 0, size: 4)], .zeroCoordinates),
    ([sol().with(12, 0, 0, 0, size: 4)], .zeroCoordinates),
    ([sol().with(12, 637_813_700, 0, 0, size: 4)], .zeroCoordinates),
    ([pvt().with(28, 900_000_001, size: 4)], .coordinatesOutOfRange),
    ([sol().with(12, 1, 2, 3, size: 4)], .coordinatesOutOfRange),
]

@Test(arguments: refusals) func onlyAMeasuredPositionIsAFix(messages: [Payload], refusal: Refusal?) {
    let heard = Listener(messages)
    #expect(heard.fixes.isEmpty && heard.epochs.map(\.refusal) == [refusal])
}

private let qualities: [([Payload], Fix.Quality?)] = [
    ([pvt().with(20, 5)], nil), ([pvt().with(21, 3)], .differential), ([pvt().with(21, 0x43)], .rtkFloat),
    ([pvt().with(21, 0x83)], .rtkFixed), ([sol().with(11, 0xDD)], nil), ([sol().with(11, 0xDF)], .differential),
    ([posllh(), status().with(6, 2, 0x80)], .rtkFixed), ([posllh(), status().with(5, 0xDD, 0, 0x80)], nil),
]

@Test(arguments: qualities) func correctionsBecomeTheQuality(messages: [Payload], quality: Fix.Quality?) {
    #expect(Listener(messages).fixes.map(\.quality) == [quality])
}

private let accuracies: [([Payload], Double?)] = [
    ([pvt(), dop()], 4.5), ([pvt()], 8), ([sol()], 8), ([pvt(), dop(hdop: 9999)], 8), ([pvt(), dop(hdop: 0)], 8),
    ([pvt().with(76, 9999, size: 2)], nil), ([posllh(), status()], nil), ([pvt().with(23, 3)], 100),
    ([posllh(), status().with(4, 2), dop()], 100),
]

@Test(arguments: accuracies) func pdopStandsInForAMissingHDOP(messages: [Payload], accuracy: Double?) {
    #expect(Listener(messages).fixes.map { $0.accuracy()?.value } == [accuracy])
}

@Test func bothListsOfSatellitesGiveNMEAsNumbers() {
    let sat = Payload(0x35, length: 56, at: noon).with(5, 4).with(8, 6, 3, 40, 50, 200, 0, 0, 0, 8)
        .with(20, 1, 123, 0, -91).with(32, 2, 5, 30, 10, 20).with(44, 6, 255, 20)
    let svinfo = Payload(0x30, length: 56, at: noon).with(4, 4).with(9, 67, 1, 0, 40, 50, 200)
        .with(21, 123, 0, 0, 0, -91).with(33, 215, 0, 0, 30, 10, 20).with(45, 255, 0, 0, 20)
    let expected = [
        Satellite(system: .sbas, number: 36, elevation: nil, azimuth: nil, strength: 0, isUsed: false),
        Satellite(
            system: .glonass, number: 67, elevation: Degrees(50), azimuth: Degrees(200), strength: 40, isUsed: true),
        Satellite(
            system: .galileo, number: 5, elevation: Degrees(10), azimuth: Degrees(20), strength: 30, isUsed: false),
    ]
    for list in [sat, svinfo] {
        let heard = Listener([list, posllh(), status(), pvt(1), list, dop(1)])
        #expect(heard.decoder.satellites == expected)
        #expect(heard.epochs.map(\.satellitesHeard) == [3, 3] && heard.fixes.map(\.satellitesUsed) == [1, 9])
    }
}
