import Geo
import PinfixLocation
import PinfixRecords
import PinfixSimulator
import PinfixText
import Testing

let christmas = Timestamp(iso8601: "2026-12-25T08:14:03Z")!

private func vaduz() -> Record {
    var fix = Fix(coordinate: Coordinate(latitude: 47.13927, longitude: 9.5225)!, time: christmas)
    (fix.altitude, fix.hdop, fix.satellitesUsed) = (Metres(459.2), 0.9, 9)
    var address = Address(match: .house)
    (address.text, address.distance) = ("Städtle 32, 9490 Vaduz, Liechtenstein", Metres(3.1234))
    (address.houseNumber, address.road, address.countryCode, address.state) = ("32", "Städtle", "li", "")
    let position = Position(fix: fix, accuracy: fix.accuracy(), heading: nil, receivedAt: .zero)
    let place = Place(position, address: address, boot: nil)
    return Record(Event(.fix(place, reason: .accurate, took: .seconds(42)), at: christmas))
}

@Test func fixInBothForms() {
    #expect(
        vaduz().line(.text) == """
            2026-12-25T08:14:03Z fix lat=47.13927000 lon=9.52250000 accuracy_m=4.5 \
            address="Städtle 32, 9490 Vaduz, Liechtenstein" match=house distance_m=3.1 alt_m=459.2 hdop=0.9 sats=9 \
            reason=accurate took_s=42
            """)
    #expect(
        vaduz().line(.json) == """
            {"time":"2026-12-25T08:14:03Z","event":"fix","lat":47.13927000,"lon":9.52250000,"accuracy_m":4.5,\
            "address":"Städtle 32, 9490 Vaduz, Liechtenstein","match":"house","distance_m":3.1,"house_number":"32",\
            "road":"Städtle","country_code":"li","alt_m":459.2,"hdop":0.9,"sats":9,"reason":"accurate","took_s":42}
            """)
}

@Test(arguments: RecordFormat.allCases) func eitherFormReadsBackAsTheSameText(format: RecordFormat) throws {
    #expect(try Record(parsing: vaduz().line(format)).line(.text) == vaduz().line(.text))
}

private let qualities: [(hdop: Double?, satellites: Int?, altitude: Double?, keys: String)] = [
    (1.03, 7, 12.345, " accuracy_m=5.15 alt_m=12.345 hdop=1.03 sats=7"),
    (2, 3, -0.0001, " accuracy_m=100 alt_m=0 hdop=2 sats=3"),
    (0, 0, nil, ""),
    (99, nil, .infinity, ""),
    (nil, nil, .nan, ""),
]

@Test(arguments: qualities)
func whatIsUnknownIsLeftOut(hdop: Double?, satellites: Int?, altitude: Double?, keys: String) {
    var fix = Fix(coordinate: Coordinate(latitude: -0.5, longitude: -180)!, time: christmas)
    (fix.hdop, fix.satellitesUsed, fix.altitude) = (hdop, satellites, altitude.map(Metres.init))
    var buffer = TextBuffer()
    Record(decoded: fix, accuracy: fix.accuracy()).appendFields(to: &buffer, format: .text)
    #expect(buffer.string == "lat=-0.50000000 lon=-180.00000000\(keys)\n")
}

private let times: [(String, String?)] = [
    ("2026-12-25T08:14:03Z", "2026-12-25T08:14:03Z"),
    ("2026-12-25T08:14:03.000Z", "2026-12-25T08:14:03Z"),
    ("2026-12-25T08:14:03.05Z", "2026-12-25T08:14:03.050Z"),
    ("2026-12-25 08:14", "2026-12-25T08:14:00Z"),
    ("2027-01-01T00:30:00+01:00", "2026-12-31T23:30:00Z"),
    ("2026-12-25T08:00-0530", "2026-12-25T13:30:00Z"),
    ("2016-12-31T23:59:60.5Z", "2016-12-31T23:59:60.500Z"),
    ("08:14:03Z", "08:14:03Z"), ("08:14+01", "07:14:00Z"), ("08:14+01:", nil), ("08:14+01:60", nil), ("08:60Z", nil),
    ("2026-02-29T08:14:03Z", nil), ("2026-12-25T24:00:00Z", nil), ("2026-12-25T08:14:60Z", nil),
    ("2026-12-25", nil), ("2026-1-5T08:14:03Z", nil), ("8:14:03Z", nil), ("08:14+24:00", nil),
    ("2026-12-25T08:14:03.Z", nil), ("2026-12-25T08:14:03Zx", nil), ("", nil),
]

@Test(arguments: times) func timesAreRead(text: String, expected: String?) {
    #expect(Timestamp(iso8601: text)?.iso8601 == expected)
}

private let foreignLines: [(String, String)] = [
    ("  08:14:03Z\tlost   later=yes boot=00123456 x=1e-3 ", "08:14:03Z lost later=yes boot=00123456 x=0.001"),
    (
        #"{ "event": "x", "a": null, "b": [1, {"c": "]"}], "time": "08:14:03Z" }"#,
        #"08:14:03Z x b="[1,{\"c\":\"]\"}]""#
    ),
    (#"{"time":"08:14:03Z","event":"x","a b\n":"\ud83d\ude00\u00e4\ud83d"}"#, "08:14:03Z x a_b_=\"😀ä\u{FFFD}\""),
    ("{\"time\":\"08:14:03Z\",\"event\":\"x\",\"a\":07,\"b\":\"\t\"}\r", #"08:14:03Z x a=7 b="\t""#),
    (#"{"time":"08:14:03Z","event":"x","code":"two words"}"#, #"08:14:03Z x code="two words""#),
]

@Test(arguments: foreignLines) func linesFromOtherProgramsAreRead(line: String, expected: String) throws {
    #expect(try Record(parsing: line).line(.text) == expected)
}

@Test func numbersSavedAsStringsAreNumbers() throws {
    let record = try Record(parsing: #"{"time":"08:14:03Z","event":"fix","lat":"-1.5","lon":" 2","road":"A1"}"#)
    #expect(record.coordinate == Coordinate(latitude: -1.5, longitude: 2))
    #expect(record.number("road") == nil)
}

private let damagedLines: [(String, RecordDamage)] = [
    ("$GPGGA,081403", .notARecord), ("2026-13-25T08:14:03Z fix", .badTime), ("08:14:03Z", .cutShort),
    ("08:14:03Z fix lat", .cutShort), ("08:14:03Z fix lat= lon=1", .badValue), ("08:14:03Z fix a=\"b", .cutShort),
    (#"08:14:03Z fix a="\x""#, .badText), (#"{"time":"08:14:03Z","event":"fix","lat":4"#, .cutShort),
    (#"{"event":"fix"}"#, .badTime), (#"{"time":"08:14:03Z","event":"a b"}"#, .notARecord),
    (#"{"time":"08:14:03Z","event":"x","a":1e999}"#, .badValue), (#"{"time":"08:14:03Z","event":"x"}{"#, .notARecord),
    (#"{"time":"08:14:03Z","event":"x","a":NaN}"#, .badValue),
    (#"{"time":"08:14:03Z","event":"x","a":"# + String(repeating: "[", count: 60_000), .notARecord),
    ("08:14:03Z x " + (0...256).map { "k\($0)=1" }.joined(separator: " "), .notARecord),
]

@Test(arguments: damagedLines) func damageIsNamed(line: String, damage: RecordDamage) {
    #expect(throws: damage) { try Record(parsing: line) }
}

@Test(arguments: RecordFormat.allCases) func anyTextStaysOnItsLineAndReadsBack(format: RecordFormat) throws {
    var random = SeededRandom(seed: 1)
    let pieces = ["\"", "\\", "\n", "\r", "\0", "\u{1B}[2J", "\u{9B}", "\u{2028}", " lat=1", "=", "ä", "😀", "u", "}"]
    for _ in 0..<500 {
        var record = Record(time: christmas, event: "tag")
        record["name"] = .text((0..<6).map { _ in pieces.randomElement(using: &random)! }.joined())
        let line = record.line(format)
        #expect(line.unicodeScalars.allSatisfy { $0.properties.generalCategory != .control })
        #expect(try Record(parsing: line) == record)
    }
}

@Test(arguments: RecordFormat.allCases) func whateverParsesCanBeWrittenAndReadAgain(format: RecordFormat) throws {
    var random = SeededRandom(seed: 2)
    let alphabet = Array("\"\\{}[]:,= -.e09u".utf8) + [0, 0xFF]
    var survivors = 0
    for _ in 0..<2000 {
        var bytes = Array(vaduz().line(format).utf8)
        for _ in 0..<2 { bytes[bytes.indices.randomElement(using: &random)!] = alphabet.randomElement(using: &random)! }
        guard let record = try? Record(parsing: bytes[...]) else { continue }
        survivors += 1
        #expect(try Record(parsing: record.line(format)).line(format) == record.line(format))
    }
    #expect(survivors > 100)
}

private let numbers: [(Record.Value?, String)] = [
    (.integer(.min), "-9223372036854775808"), (.integer(0), "0"), (.number(-0.004, decimals: 2), "0.00"),
    (.number(-0.05, decimals: 3), "-0.050"), (.number(9.9996, decimals: 3), "10.000"), (.number(2.5, decimals: 0), "3"),
    (.number(-.infinity, decimals: 99), "-1000000000.000000000"), (.rounded(100.0004, decimals: 3), "100"),
]

@Test(arguments: numbers) func numbersAreSpelled(value: Record.Value?, expected: String) {
    var buffer = TextBuffer()
    value?.append(to: &buffer, format: .json)
    #expect(buffer.string == expected)
}

@Test(arguments: [
    ("08:14:03Z lost time=soon event=fix a=1", "08:14:03Z lost a=1"),
    ("08:14:03Z lost a=999999999999999.9", "08:14:03Z lost a=1000000000000000"),
    ("08:14:03Z lost a=123456789.123456789", "08:14:03Z lost a=123456789.123457"),
    ("08:14:03Z lost lat=47.139300000000001", "08:14:03Z lost lat=47.1393"),
    ("0001-01-01T01:00+01:00 lost", "0001-01-01T00:00:00Z lost"),
])
func whateverIsReadCanBeWrittenAndReadAgain(line: String, expected: String) throws {
    let record = try Record(parsing: line)
    for format in RecordFormat.allCases { #expect(try Record(parsing: record.line(format)).line(.text) == expected) }
}

@Test(arguments: ["0001-01-01T00:59+01:00", "9999-12-31T23:00-01:00"])
func anOffsetCannotLeaveTheCalendar(time: String) {
    #expect(throws: RecordDamage.badTime) { try Record(parsing: time + " lost") }
}

@Test(arguments: RecordFormat.allCases, ["é \"", String(repeating: "\u{1}", count: 1000)])
func everyPartOfAnAddressIsWrittenAndComesBack(format: RecordFormat, filler: String) throws {
    let parts: [WritableKeyPath<Address, String?>] = [
        \.text, \.indexProblem, \.alternative, \.place, \.houseNumber, \.road, \.city, \.state, \.postcode, \.country,
        \.countryCode, \.line1, \.line2, \.district, \.unit, \.houseName, \.roadRef,
    ]
    var address = Address(match: .interpolated)
    address.distance = Metres(999_999.5)
    var inText = address
    for (number, part) in parts.enumerated() {
        address[keyPath: part] = filler + String(number)
        if number < 4 { inText[keyPath: part] = address[keyPath: part] }
    }
    #expect(Mirror(reflecting: address).children.count == parts.count + 2)
    let point = try #require(Coordinate(latitude: -89.5, longitude: -179.5))
    var record = Record(time: christmas, event: "fix")
    record.add(point)
    record.add(address)
    let read = try Record(parsing: ArraySlice(record.line(format).utf8))
    #expect(read.address == (format == .json ? address : inText))
}

@Test(arguments: Record.Key.allCases) func aKeyIsTheSameByNameAndByType(key: Record.Key) throws {
    var record = try Record(parsingFields: "\(key.rawValue)=\"a\" \(key.rawValue)x=1 \(key.rawValue)=\"b\"")
    #expect(record.fields.map { $0.key } == [key.rawValue, key.rawValue + "x"])
    #expect(record[key] == .text("b"))
    record[key.rawValue] = .integer(2)
    #expect(record[key] == .integer(2))
    var found: [Record.Key] = []
    record.forEachValue(of: Record.Key.allCases) { index, _ in found.append(Record.Key.allCases[index]) }
    #expect(found == [key])
}
