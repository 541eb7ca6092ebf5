import Foundation
import FoundationXML
import Geo
import Geocoder
import PinfixEngine
import PinfixExport
import PinfixHistory
import PinfixLinux
import PinfixLocation

@testable import PinfixJournal
@testable import PinfixRecords

func fuzzJournal(_ trial: Trial) throws {
    let path = try Scratch.file("journal", holding: trial.bytes)
    let records = try readForward(path)
    requireEqual(records, try readBackward(path).reversed(), "both directions read the same records")
    for record in records { try requireRoundTrip(record) }
    if trial.oneIn(4), let resaved = trial.resaved() {
        let other = try Scratch.file("resaved", holding: resaved)
        requireEqual(records, try readForward(other), "encoding and line ends change no record")
        requireEqual(records, try readBackward(other).reversed(), "encoding and line ends change no record")
    }
    guard !records.isEmpty else { return }
    try requireTags(of: records, in: path)
    try requireResumable(path)
    try requireExport(of: path, as: trial.pick(ExportFormat.allCases + [nil]))
}

/// Writes a record in both forms and reads it back.
func requireRoundTrip(_ record: Record) throws {
    for format in RecordFormat.allCases {
        let line = record.line(format)
        requireOneLine(line)
        if format == .json { requireJSON(Array(line.utf8)) }
        guard let read = try? Record(parsing: line) else { return require(false, "what is written can be read", line) }
        require(read.time == record.time && read.event == record.event, "time and event read back", line)
        guard format == .json || !record.fields.contains(where: isForeignWord) else { continue }
        requireEqual(read.line(format), line, "a record reads back as it was written")
    }
}

/// A word that pinfix never writes, such as `007` or `é`. The text form reads it back as a number or a text.
private func isForeignWord(_ field: Record.Field) -> Bool {
    guard case .word(let word) = field.value else { return false }
    return Double(word) != nil || !Record.isWord(word)
}

struct StoppedClock: SystemClock {
    let now = Instant(sinceStart: .seconds(1000))
    let wall = Timestamp(unixMilliseconds: 1_800_000_000_000)
    let isSynchronised = true
    let bootID: String? = "b00t"

    func wait(for poller: inout Poller) { poller.wait(timeout: .zero) }
}

private func readForward(_ path: String) throws -> [Record] {
    var reader = try JournalReader(path)
    var records: [Record] = []
    while let entry = try reader.next() {
        if case .record(let record) = entry { records.append(record) }
    }
    return records
}

private func readBackward(_ path: String) throws -> [Record] {
    var reader = try BackwardReader(path)
    var records: [Record] = []
    while let record = try reader.next() { records.append(record) }
    return records
}

private func requireTags(of records: [Record], in path: String) throws {
    var book = TagBook()
    for event in records.compactMap(Event.init) { book.add(event) }
    requireEqual(try TagBook(journal: path).tags, book.tags, "the quick scan for tags misses none")
    for tag in book.tags { try requireRoundTrip(tag.record(.keep, at: StoppedClock().wall)) }
}

/// What a restart, `pinfix last` and `pinfix status` make of the journal.
private func requireResumable(_ path: String) throws {
    let past = History(endOf: path)
    guard let last = past.lastPosition, let place = last.place?.position else { return }
    var settings = LocatorSettings()
    settings.regions = [Region(name: "home", centre: place.fix.coordinate, radius: Metres(100))]
    _ = Locator(settings: settings, resumingAt: place)
    _ = EventClock(after: last) { StoppedClock().moment }.event(.stopped, at: StoppedClock().now)
    require(
        Age(of: last, at: StoppedClock().moment).duration ?? .zero >= .zero, "a fix has an age that is not negative",
        last)
    try requireRoundTrip(Record(last))
}

/// Nil stands for the map.
private func requireExport(of path: String, as format: ExportFormat?) throws {
    let bytes = try export(path, as: format)
    switch format {
    case .geojson: requireJSON(bytes)
    case .gpx: require(XMLParser(data: Data(bytes)).parse(), "another parser accepts the XML", bytes.text)
    case .csv: requireTable(bytes)
    case nil: requireEqual(countTags(bytes), tagsOfEmptyMap, "no text adds markup to the map")
    }
}

private func export(_ path: String, as format: ExportFormat?) throws -> [UInt8] {
    let journey = try Journey(journals: [path], window: TimeWindow()) { requireOneLine($0) }
    let output = try Output(path: Scratch.folder + "/export", sparing: [])
    if let format {
        try format.write(journey, to: output)
    } else {
        let page = MapPage(geocoder: Geocoder(indexPaths: []), leaflet: try Leaflet(folder: emptyLeaflet))
        try page.write(journey, to: output)
    }
    return try Files.read(Scratch.folder + "/export", limit: .max)
}

private let emptyLeaflet: String = {
    for name in ["leaflet.js", "leaflet.css"] { _ = try! Scratch.file(name, holding: []) }
    return Scratch.folder
}()

private let tagsOfEmptyMap = countTags(try! export(try! Scratch.file("empty", holding: []), as: nil))

/// Foundation's search is not instrumented, and so is far quicker over a whole page than a loop here.
private func countTags(_ page: [UInt8]) -> Int {
    let data = Data(page)
    return Array(sequence(first: -1) { data.range(of: Data("<".utf8), in: $0 + 1..<data.count)?.lowerBound }).count
}

private func requireTable(_ bytes: [UInt8]) {
    var rows: [[[UInt8]]] = [[[]]]
    var isQuoted = false
    for byte in bytes.dropLast() {
        switch Unicode.Scalar(byte) {
        case "\"": isQuoted.toggle()
        case "," where !isQuoted: rows[rows.count - 1].append([])
        case "\n" where !isQuoted: rows.append([[]])
        default: rows[rows.count - 1][rows[rows.count - 1].count - 1].append(byte)
        }
    }
    require(!isQuoted && rows.allSatisfy { $0.count == rows[0].count }, "every row has every column", bytes.text)
    for cell in rows.joined() where cell.first.map("=+-@".utf8.contains) == true {
        require(Double(cell.text) != nil, "no cell is a formula", cell.text)
    }
}
