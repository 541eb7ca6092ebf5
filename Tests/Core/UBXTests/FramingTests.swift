import Geo
import NMEA
import PinfixSimulator
import PinfixUBX
import Testing

private func text(_ characters: String) -> [UInt8] { Array(characters.utf8) }
private func falseStart(length: Int) -> [UInt8] { [0xB5, 0x62, 1, 7, UInt8(length & 255), UInt8(length >> 8)] }

private let damaged: [UInt8] = pvt(7).frame.dropLast() + [pvt(7).frame[99] ^ 1]
private let rtcm: [UInt8] = [0xD3, 0, 8, 0x3E, 0x24, 0x0A, 0x23, 0xB5, 0x21, 0xB5, 0x62, 0x11, 0x22, 0x33]

private let intruders: [[UInt8]] = [
    [], [0xB5], [0xB5, 0x62], falseStart(length: 0), falseStart(length: 92), falseStart(length: 4096),
    falseStart(length: 65_535), damaged, Array(pvt(7).frame.prefix(50)), rtcm, text("$GPGGA,12"), text("\n#"),
    text("# 5 \u{B5}b \(String(decoding: gga(7), as: UTF8.self))"), framed(gga(7), class: 4, id: 2),
    framed(pvt(7).frame, class: 2, id: 7), framed([], id: 7), framed(Array(pvt(7).frame[6..<89]), id: 7),
]

@Test(arguments: intruders, [1, 7, Int.max])
func whatLiesBetweenFramesCostsNoFix(intruder: [UInt8], chunkSize: Int) {
    let log = [intruder, pvt(0).frame, intruder, pvt(1).frame, intruder]
    let heard = Listener(log: log, chunkSize: chunkSize)
    #expect(heard.story == "U0 U1")
    let counts = heard.decoder.counts
    #expect([counts.bytes, counts.ubxMessages, counts.epochs, counts.fixes] == [log.joined().count, 2, 2, 2])
}

@Test func theChecksumHoldsAtEveryLengthAndFailsOnAnyChangedByte() {
    var random = SeededRandom(seed: 1)
    for length in Array(0...50) + [1816, 4096] {
        var frame = framed((0..<length).map { _ in UInt8(truncatingIfNeeded: random.next()) }, class: 2, id: 0x15)
        #expect(Listener(log: [frame, frame]).decoder.counts.ubxFrames == 2)
        frame[Int(random.next() % UInt64(frame.count))] ^= 0x10
        #expect(Listener(log: [frame]).decoder.counts.ubxFrames == 0)
    }
}

@Test func aLivePauseInMidFrameLosesNothing() {
    let whole = pvt().frame + dop().frame
    for cut in 1..<whole.count where cut != pvt().frame.count {
        let listener = Listener()
        listener.burst(Array(whole[..<cut]))
        #expect(listener.decoder.isInSentence && listener.epochs.isEmpty)
        listener.burst(Array(whole[cut...]))
        #expect(listener.fixes.map(\.hdop) == [0.9])
    }
}

@Test(arguments: [(pvt().frame, "U0"), (gga(), "N0")])
func aLengthThatLiesHoldsUpNoLiveEpoch(epoch: [UInt8], story: String) {
    let listener = Listener()
    listener.burst(falseStart(length: 4000), epoch)
    #expect(listener.story == story)
}

@Test(arguments: 0..<6 as Range<UInt64>)
func noisyNMEAGivesTheSameEpochsAsEarlyAsItsOwnDecoder(seed: UInt64) {
    var random = SeededRandom(seed: seed)
    let noises = [[], [0xB5], [0xB5, 0x62], falseStart(length: 3000), rtcm, text("$GP"), text("\n"), damaged]
    let plain = EpochDecoder()
    var expected: [Epoch] = []
    let listener = Listener()
    for second in 0..<40 {
        let noise = { noises[Int(random.next() % UInt64(noises.count))] }
        let bytes = noise() + gga(second) + noise() + nmea("GPGSV,1,1,01,07,40,083,40")
        plain.feed(bytes) { expected.append($0) }
        listener.feed(bytes)
        if random.next() % 2 == 0 {
            plain.endBurst { expected.append($0) }
            listener.burst()
        }
        #expect(listener.epochs == expected)
    }
    #expect(expected.count >= 39)
}

/// The checksums are right, so the damage reaches the fields.
@Test(arguments: 0..<6 as Range<UInt64>)
func mangledFieldsNeverTrapOrDependOnChunks(seed: UInt64) {
    var random = SeededRandom(seed: seed)
    let log = (0..<400).map { index -> [UInt8] in
        let second = index / 8
        let sky = Payload(index % 2 == 0 ? 0x30 : 0x35, length: 32, at: noon + second * 1000).with(4, 200, 200)
        let kinds = [pvt(second), sol(second), posllh(second), status(second), timeGPS(second), timeUTC(second), sky]
        guard random.next() % 8 > 0 else { return gga(second) }
        let payload = kinds[Int(random.next() % UInt64(kinds.count))]
        let offset = Int(random.next() % UInt64(payload.frame.count - 11))
        return payload.with(offset, [0, -1, 1 << 31, 1 << 31 - 1][Int(random.next() % 4)], size: 4).frame
    }
    let whole = Listener(log: log)
    let pieces = Listener(log: log, chunkSize: 13)
    #expect(whole.epochs == pieces.epochs && whole.decoder.satellites == pieces.decoder.satellites)
    #expect(!whole.fixes.isEmpty && whole.fixes.allSatisfy { (0..<86_401_000).contains($0.time.millisecondOfDay) })
}
