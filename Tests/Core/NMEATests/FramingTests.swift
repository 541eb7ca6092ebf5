import Foundation
import Geo
import NMEA
import PinfixLinux
import PinfixReceiver
import PinfixSimulator
import Testing

private let clean = nmea(gga("120000"), rmc("120000"), gsa(hdop: "1.5"), gga("120001"), rmc("120001"))
private let lines = clean.components(separatedBy: "\r\n").dropLast()

private func eachLine(_ change: (String) -> String) -> [UInt8] { Array(lines.map { change($0) + "\n" }.joined().utf8) }

private func utf16(_ text: String, bigEndian: Bool) -> [UInt8] {
    text.utf16.flatMap { bigEndian ? [UInt8($0 >> 8), UInt8($0 & 255)] : [UInt8($0 & 255), UInt8($0 >> 8)] }
}

private let savedForms: [String: [UInt8]] = [
    "byte order mark, then a comment": Array(("\u{FEFF}# " + nmea(gga("110000")) + clean).utf8),
    "indented comment after CR": Array(("x\r  #" + nmea(gga("110000")) + clean).utf8),
    "LF": eachLine { $0 },
    "CR, and no last line end": Array(lines.joined(separator: "\r").utf8),
    "no line ends at all": Array(lines.joined().utf8),
    "UTF-16 LE": utf16("\u{FEFF}" + clean, bigEndian: false),
    "UTF-16 BE": utf16("\u{FEFF}" + clean, bigEndian: true),
    "lower case": eachLine { $0.lowercased() },
    "padded": eachLine { "  \($0) \t" },
    "spaces after commas": eachLine { $0.replacingOccurrences(of: ",", with: ", ") },
    "spaces around the star": eachLine { $0.replacingOccurrences(of: "*", with: " * ") },
    "quoted lines": eachLine { "\"\($0)\"" },
    "quoted fields": eachLine { "\"" + $0.replacingOccurrences(of: ",", with: "\",\"") + "\"" },
    "terminal timestamps": eachLine { "[2026-06-01 12:00:00.123] #7 -> \($0)" },
    "a broken sentence before each": eachLine { "$GPGGA,1200\($0)" },
    "binary before each": eachLine { "\u{0}$\u{1}µb!*\($0)" },
    "a hash in binary data": eachLine { "\r#\u{1}\($0)" },
]

@Test(arguments: savedForms.keys.sorted(), [1, 5, Int.max])
func aLogAsPeopleSaveItGivesTheSameEpochs(form: String, chunkSize: Int) throws {
    let decoded = Decoded(try #require(savedForms[form]), chunkSize: chunkSize)
    #expect(decoded.fixes.count == 2)
    #expect(decoded.epochs == Decoded(clean).epochs)
    #expect(decoded.counts.sentences == 5)
}

@Test func noChangeOfOneBitMovesAFix() {
    let bytes = Array((nmea(gga("120000")) + String(repeating: "\n", count: 32)).utf8)
    let original = Decoded(bytes).fixes
    for bit in 0..<bytes.count * 8 {
        var damaged = bytes
        damaged[bit / 8] ^= 1 << (bit % 8)
        let fixes = Decoded(damaged).fixes
        #expect(fixes.isEmpty || fixes == original, "bit \(bit)")
    }
}

@Test(arguments: [(240, 1), (255, 1), (256, 1), (257, 0), (5000, 0)])
func sentencesMayHave256Bytes(length: Int, fixes: Int) {
    let body = gga("120000")
    let long = nmea(body + String(repeating: ",", count: length - 4 - body.count))
    #expect(Decoded(long + nmea(gga("120001"))).fixes.count == fixes + 1)
}

/// Each is more than the decoder's buffer holds.
@Test(arguments: ["$", "$GPGGA,1*", "$GPGGA,1*4", "#"], [" ", "0", "!", "$"])
func noRunOfBytesBlocksTheSentencesAfterIt(start: String, filler: String) {
    let bytes = Array((start + String(repeating: filler, count: 5000) + "\n" + clean).utf8)
    #expect(Decoded(bytes).epochs == Decoded(clean).epochs)
    #expect(Decoded(bytes, chunkSize: 7) == Decoded(bytes))
}

@Test func countsTellEachKindOfInputApart() {
    let text =
        nmea(gga("120000"), "PGRMC,120005,A,4715.0,N,00930.0,E", "GPTXT,01,01,02,Hello there!")
        + "!AIVDM,1,1,,B,x,0*5D\n$\(gga("120001"))*00\n$\(gga("120002"))*\n$\(gga("120003"))\n$5 a day\n$*00\n"
    let counts = Decoded(text).counts
    #expect([counts.sentences, counts.skipped, counts.badChecksums, counts.missingChecksums] as [Int] == [4, 3, 2, 1])
    #expect([counts.epochs, counts.fixes, counts.bytes] as [Int] == [1, 1, text.utf8.count + 32])
}

@Test func missingChecksumsCountOnlyOnRequest() {
    let bytes = Array("$\(gga("120000"))\n$\(gga("120001"))*00\n$\(gga("120002"))".utf8)
    #expect(Decoded(bytes).fixes.isEmpty)
    #expect(
        Decoded(bytes, acceptsMissingChecksums: true).fixes.map(\.time.millisecondOfDay) == [43_200_000, 43_202_000])
}

private let ubxFrame: [UInt8] = [0xB5, 0x62, 0x01, 0x02, 0x02, 0x00, 0x24, 0x2A, 0x53, 0x8A]

@Test(arguments: [1, Int.max])
func ubxFramesAreCountedWhenTheirSumsHold(chunkSize: Int) {
    let falseStart: [UInt8] = [0xB5, 0x62, 1, 1, 0, 8]
    let parts: [[UInt8]] = [falseStart, Array(clean.utf8), [0xB5], ubxFrame, ubxFrame.dropLast(), [0], ubxFrame]
    let bytes = Array(parts.joined())
    #expect(Decoded(bytes, chunkSize: chunkSize).counts.ubxFrames == 2)
}

private let uselessLogs: [(bytes: [UInt8], cause: String?)] = [
    ([], "is empty"),
    (Array("lat,lon\n47,9\n".utf8), "no NMEA sentences"),
    (Array("$\(gga("120000"))\n".utf8), "--no-checksum"),
    (Array("\(nmea("GPTXT,hello"))$\(gga("120000"))\n$\(gga("120001"))\n".utf8), "--no-checksum"),
    (Array("$\(gga("120000"))*00\n".utf8), "wrong checksums"),
    (ubxFrame, "UBX"),
    (Array(nmea(gga("", quality: 0)).utf8), nil),
]

@Test(arguments: uselessLogs)
func aUselessLogIsExplained(bytes: [UInt8], cause: String?) {
    let decoder = LogDecoder()
    decoder.feed(bytes[...]) { _ in }
    decoder.finish { _ in }
    let failure = decoder.failure(naming: "x.log")
    #expect(failure?.status == (cause == nil ? nil : .badData))
    if let cause { #expect(failure?.message.contains(cause) == true) }
}

/// The checksums are right, so the damage reaches the fields.
@Test(arguments: 0..<8 as Range<UInt64>)
func mangledFieldsNeverTrapOrDependOnChunks(seed: UInt64) {
    var random = SeededRandom(seed: seed)
    let bodies = [
        gga("120000"), rmc("120001"), gsa(hdop: "1.0"), "GPGSV,1,1,02,01,40,083,46,193,17,308,,1", "HCHDG,359,9,E,3,W",
        "GPZDA,120000,01,06,2026,,", "GPVTG,1,T,,M,2,N,3,K,A", "GPGST,120000,1,1,1,1,3,4,1",
        "GNGNS,120002,4730.0,N,00915.0,E,AN,9,1.0,5,,,", "GPGLL,4730.0,N,00915.0,E,120003,A",
    ]
    let pieces = ["", ",", ",,", ".", "-", "9", "0", "99999999999999999999", "A", "W"]
    let mangled = (0..<300).map { _ in
        var body = bodies.randomElement(using: &random)!.map(String.init)
        for _ in 0..<3 { body[Int.random(in: 5..<body.count, using: &random)] = pieces.randomElement(using: &random)! }
        return body.prefix(Int.random(in: 6...90, using: &random)).joined()
    }
    let bytes = Array(nmea(mangled).utf8)
    let whole = Decoded(bytes)
    #expect(whole.counts.sentences > 200)
    #expect(whole == Decoded(bytes, chunkSize: 3))
}
