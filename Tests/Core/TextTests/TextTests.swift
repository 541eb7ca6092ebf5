import Foundation
import PinfixTextFile
import Testing

@testable import PinfixText

private func lines(of bytes: [UInt8], chunk: Int, limit: Int = 100) -> [Line] {
    var splitter = LineSplitter(limit: limit)
    var found: [Line] = []
    for start in stride(from: 0, to: bytes.count, by: chunk) {
        splitter.add(bytes[start..<min(start + chunk, bytes.count)])
        while let line = splitter.next() { found.append(line) }
    }
    splitter.finish()
    while let line = splitter.next() { found.append(line) }
    return found
}

private let encodings: [String.Encoding] = [.utf8, .utf16, .utf16LittleEndian, .utf16BigEndian]

@Test(arguments: encodings, ["\n", "\r\n", "\r"])
func linesAreTheSameHoweverTheyWereSavedAndRead(encoding: String.Encoding, ending: String) throws {
    let expected = ["first", "", "Städtle 🛰", "last"]
    let bytes = Array(try #require(expected.joined(separator: ending).data(using: encoding)))
    for chunk in [1, 2, 3, 7, 1000] { #expect(lines(of: bytes, chunk: chunk).map(\.text) == expected) }
}

@Test(arguments: [1, 4, 1000])
func aLongLineIsCutAndTheNextIsWhole(chunk: Int) {
    let found = lines(of: Array("0123456789abc\n0123456789\n".utf8), chunk: chunk, limit: 10)
    #expect(found.map(\.text) == ["0123456789", "0123456789"])
    #expect(found.map(\.isCut) == [true, false])
}

@Test(arguments: [
    (1.5, 2, false, "1.50"), (1.5, 2, true, "1.5"), (-0.001, 2, false, "0.00"), (-9.996, 2, true, "-10"),
    (Double.nan, 1, false, "0.0"), (Double.infinity, 0, false, "1000000000000000000"),
])
func numbersAreSpelledPlainly(number: Double, decimals: Int, trimming: Bool, expected: String) {
    var buffer = TextBuffer()
    buffer.append(number, decimals: decimals, trimmingZeros: trimming)
    #expect(buffer.string == expected)
}

@Test(arguments: ["plain", "a\"b\\c", "line\nbreak\r\t", "\u{1B}[2J\u{9B}\u{7F}\0", "\u{202E}\u{2028}é€"])
func quotedTextIsJSONAndHarmless(text: String) throws {
    var buffer = TextBuffer()
    buffer.append(quoted: text)
    #expect(try JSONDecoder().decode(String.self, from: Data(buffer.bytes)) == text)
    #expect(buffer.string.unicodeScalars.allSatisfy { !CharacterSet.controlCharacters.contains($0) })
}

@Test(arguments: [
    ("timout", "timeout"), ("BUAD", "baud"), ("dist", "distance-filter"), ("frobnicate", nil), ("", nil),
])
func theNearestSpellingIsOfferedOnlyIfClose(typed: String, expected: String?) {
    #expect(typed.nearestSpelling(among: ["timeout", "baud", "distance-filter"]) == expected)
}

private let pairs: [(String, KeyValueFile.Content?)] = [
    ("Cold_Start=90", .pair(key: "cold-start", value: "90")),
    ("--cold start : 90 ; slow", .pair(key: "cold-start", value: "90")),
    ("output = \"/a #1/b \" # why", .pair(key: "output", value: "/a #1/b ")),
    ("output = /a#1", .pair(key: "output", value: "/a#1")),
    ("led\u{A0}=\u{A0}‘gpio0:4’", .pair(key: "led", value: "gpio0:4")),
    (" [ region a]b ] # here", .section("region a]b")),
    ("  ; note", nil),
]

@Test(arguments: pairs)
func keysAndValuesAreReadAsPeopleTypeThem(line: String, expected: KeyValueFile.Content?) {
    #expect(KeyValueFile(Array(line.utf8)).entries.first?.content == expected)
}

@Test(arguments: [
    ("/dev/ttyS0", "/dev/ttyS0"), ("a b", "'a b'"), ("$(date)'", #"'$(date)'\'''"#), ("", "''"),
    ("a\u{202E}", #"'a'$'\342\200\256'''"#),
])
func wordsStayTextInAShell(text: String, word: String) { #expect(text.shellWord == word) }
