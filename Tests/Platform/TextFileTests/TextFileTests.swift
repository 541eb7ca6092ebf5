import Foundation
import PinfixLinux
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
    #expect(KeyValueFile(Array(line.utf8)).entries.first?.content == expected)
}

private let notUTF8 = Failure(.settings, "The line is not UTF-8.", remedy: "Save the file as UTF-8.")
private let latin1Lines: [(String, KeyValueFile.Content)] = [
    ("a = B\u{FC}ro", .badLine(notUTF8)), ("[region B\u{FC}ro]", .badHeading(notUTF8)),
    ("a = 1 # B\u{FC}ro", .pair(key: "a", value: "1")),
]

@Test(arguments: latin1Lines)
func otherBytesMatterOnlyOutsideComments(line: String, expected: KeyValueFile.Content) {
    let file = KeyValueFile(("; \u{FC}\n" + line).unicodeScalars.map { UInt8($0.value) })
    #expect(file.entries.map(\.line) == [2])
    #expect(file.entries.map(\.content) == [expected])
}

@Test(arguments: ["a\0b\0c\0d\0\n\0e\0", "\0a\0b\0c\0d\0\n\0e", "#\0\n\0a\0=\0b\0"])
func aFileThatIsNotTextGetsOneMessage(text: String) {
    #expect(KeyValueFile(Array(text.utf8)).entries.map(\.content) == [.badLine(notUTF8)])
}

@Test(arguments: encodings, ["\n", "\r\n", "\r"])
func anEditKeepsTheEncodingAndTheLineEnds(encoding: String.Encoding, ending: String) throws {
    func saved(_ lines: [String]) throws -> [UInt8] {
        Array(try #require(("\u{FEFF}" + lines.joined(separator: ending)).data(using: encoding)))
    }
    let original = ["Städtle 🛰", "", "last"]
    var text = EditableText(try saved(original))
    #expect(text.lines.map(\.text) == original)
    #expect(try text.bytes == saved(original))
    text.append(["Büro"])
    #expect(try text.bytes == saved(original + ["Büro", ""]))
}

/// Every text of up to six bytes from LF, CR and one byte that is not UTF-8.
@Test func anEditAndAStreamSeeTheSameLinesAndNoByteIsLost() {
    var texts: [[UInt8]] = [[]]
    for _ in 1...6 {
        texts = texts.flatMap { text in [.lineFeed, .carriageReturn, 0xFC].map { text + [$0] } }
        for bytes in texts {
            let text = EditableText(bytes)
            #expect(text.bytes == bytes)
            for chunk in [1, 2, 6] {
                #expect(lines(of: bytes, chunk: chunk).map { Array($0.bytes) } == text.lines.map(\.bytes))
            }
        }
    }
}

@Test(arguments: [String.Encoding.utf16LittleEndian, .utf16BigEndian])
func aFileInUTF16IsConvertedAndACopyIsKept(encoding: String.Encoding) throws {
    let folder = NSTemporaryDirectory() + UUID().uuidString
    try Files.makeFolder(folder)
    defer { try? FileManager.default.removeItem(atPath: folder) }
    let path = folder + "/fixes.log"
    // It is long enough for some character to lie across two of the blocks that are read.
    let text = String(repeating: "Städtle 🛰🛰🛰\r\n", count: 20_000)
    let original = Array(try #require(("\u{FEFF}" + text).data(using: encoding)))
    try Files.replace(path, with: original)
    let file = try File(reading: path)
    #expect(try file.needsDecoding())
    let copy = try file.convertToUTF8(at: path)
    #expect(try Files.read(copy, limit: .max) == original)
    #expect(try Files.read(path, limit: .max) == Array(text.utf8))
    #expect(try !File(reading: path).needsDecoding())
}
