import Foundation
import PinfixTextFile
import Testing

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

private let encodings: [String.Encoding] = [.utf8, .utf16LittleEndian, .utf16BigEndian]

@Test(arguments: encodings, ["\n", "\r\n", "\r"])
func linesAreTheSameHoweverTheyWereSavedAndRead(encoding: String.Encoding, ending: String) throws {
    let expected = ["first", "", "Städtle 🛰", "last"]
    let bytes = Array(try #require(("\u{FEFF}" + expected.joined(separator: ending)).data(using: encoding)))
    for chunk in [1, 2, 3, 7, 1000] { #expect(lines(of: bytes, chunk: chunk).map(\.text) == expected) }
}

@Test(arguments: [1, 4, 1000])
func aLongLineIsCutAndTheNextIsWhole(chunk: Int) {
    let found = lines(of: Array("0123456789abc\n0123456789\n".utf8), chunk: chunk, limit: 10)
    #expect(found.map(\.text) == ["0123456789", "0123456789"])
    #expect(found.map(\.isCut) == [true, false])
}

private let pairs: [(String, KeyValueFile.Content?)] = [
    ("Cold_Start=90", .pair(key: "cold-start", value: "90")),
    ("--cold start : 90 ; slow", .pair(key: "cold-start", value: "90")),
    ("output = \"/a #1/b \" # why", .pair(key: "output", value: "/a #1/b ")),
    ("output = /a#1", .pair(key: "output", value: "/a#1")),
    ("led\u{A0}=\u{A0}‘gpio0:4’", .pair(key: "led", value: "gpio0:4")),
    (" [ region a]b ] # here", .section("region a]b")),
    ("  ; note", nil), ("a = 'Bob's' # c", .pair(key: "a", value: "Bob's")),
    ("a = b' c # d's", .pair(key: "a", value: "b' c")),
    (#"a = "b c" "d #2" # e"#, .pair(key: "a", value: #""b c" "d #2""#)),
]

@Test(arguments: pairs)
func keysAndValuesAreReadAsPeopleTypeThem(line: String, expected: KeyValueFile.Content?) {
    #expect(KeyValueFile(Array(line.utf8), path: "conf").entries.first?.content == expected)
}

@Test(arguments: [("a = B\u{FC}ro", true), ("[region B\u{FC}ro]", true), ("a = 1 # B\u{FC}ro", false)])
func otherBytesMatterOnlyInsideAValue(line: String, isProblem: Bool) throws {
    let file = KeyValueFile(("; \u{FC}\n" + line).unicodeScalars.map { UInt8($0.value) }, path: "my conf")
    try #require(file.entries.map(\.line) == [2])
    let advice = "iconv -f WINDOWS-1252 -t UTF-8 -o new 'my conf'"
    #expect(file.entries[0].encodingProblem?.hasSuffix(advice) == (isProblem ? true : nil))
}

@Test(arguments: [("a\0b\0c\0d\0\n\0e\0", "UTF-16LE"), ("\0a\0b\0c\0d\0\n\0e", "UTF-16BE")])
func unmarkedUTF16GetsOneMessage(text: String, name: String) {
    let entries = KeyValueFile(Array(text.utf8), path: "conf").entries
    #expect(entries.count == 1 && "\(entries)".contains("iconv -f \(name)"))
}
