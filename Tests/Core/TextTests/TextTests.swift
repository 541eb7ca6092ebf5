import Foundation
import Testing

@testable import PinfixText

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

@Test(arguments: [
    ("/dev/ttyS0", "/dev/ttyS0"), ("a b", "'a b'"), ("$(date)'", #"'$(date)'\'''"#), ("", "''"),
    ("a\u{202E}", #"'a'$'\342\200\256'''"#),
])
func wordsStayTextInAShell(text: String, word: String) { #expect(text.shellWord == word) }
