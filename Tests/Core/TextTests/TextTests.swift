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

@Test(arguments: [
    (Units.metric, 999.4, "999 m"), (.metric, 999.5, "1 km"), (.metric, 3720, "3.7 km"), (.imperial, 304, "997 ft"),
    (.imperial, 305, "0.2 mi"), (.imperial, 160_934.4, "100 mi"), (.nautical, 850, "850 m"),
    (.nautical, 2778, "1.5 nmi"),
])
func aDistanceTakesTheUnitThatFits(units: Units, metres: Double, expected: String) {
    #expect(units.spelled(distance: metres) == expected)
}

@Test func accuraciesAndSpeedsAreConverted() {
    #expect(Units.allCases.map { $0.spelled(accuracy: 7.2) } == ["±7 m", "±24 ft", "±7 m"])
    #expect(Units.allCases.map { $0.spelled(accuracy: 0.2) } == ["±0.2 m", "±0.7 ft", "±0.2 m"])
    #expect(Units.allCases.map { $0.spelled(speed: 5) } == ["18 km/h", "11 mph", "9.7 kn"])
}

@Test(arguments: [(59.4, "59 s"), (59.5, "1 min"), (3569, "59 min"), (3570, "1 h 0 min"), (10_740, "2 h 59 min")])
func aLogbooksDurationIsRoundedToTheMinute(seconds: Double, expected: String) {
    #expect(Duration.seconds(seconds).spelledToTheMinute == expected)
}
