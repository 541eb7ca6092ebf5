import Foundation
import Geo
import PinfixExport
import PinfixJournal
import PinfixLinux
import PinfixRecords
import Testing

private func export(_ lines: [String], as format: ExportFormat) throws -> String {
    let path = NSTemporaryDirectory() + "/pinfix-export-" + UUID().uuidString
    defer { for file in [path, path + ".out"] { try? FileManager.default.removeItem(atPath: file) } }
    try lines.map { $0 + "\n" }.joined().write(toFile: path, atomically: false, encoding: .utf8)
    let journey = try Journey(journals: [path], window: TimeWindow()) { _ in }
    try format.write(journey, to: Output(path: path + ".out", sparing: journey.paths))
    return try String(contentsOfFile: path + ".out", encoding: .utf8)
}

private func at(_ time: String, _ event: String = "position", _ rest: String = "lat=1 lon=2") -> String {
    "2026-12-25T\(time)Z \(event) \(rest)"
}

private let trips: [(lines: [String], tracks: [String])] = [
    ([at("08:00:00"), at("08:10:00"), at("08:20:01")], ["1", "1", "2"]),
    ([at("08:00:01"), at("08:00:00")], ["1", "2"]),
    ([at("08:00:00"), at("08:00:01", "lost", ""), at("08:00:02")], ["1", "2"]),
    ([at("08:00:00"), at("08:00:01", "stopped", ""), at("08:00:02")], ["1", "2"]),
    ([at("08:00:00"), at("08:00:01", "tracking", ""), at("08:00:02")], ["1", "2"]),
    ([at("08:00:00", "fix"), at("08:00:01", "searching", ""), at("08:00:02", "fix")], ["", ""]),
    ([at("08:00:00"), at("08:00:01", "enter"), at("08:00:02")], ["1", "", "1"]),
    ([at("08:00:00", "fix"), at("08:00:01", "fix"), at("09:00:00", "fix")], ["1", "1", ""]),
    (
        [at("08:00:00", "fix", "lat=1 lon=2 reason=accurate"), at("08:00:01", "fix", "lat=1 lon=2 address=x")],
        ["", ""]
    ),
    (["23:59:59Z fix lat=1 lon=2", "00:00:00Z fix lat=1 lon=2"], ["1", "1"]),
]

@Test(arguments: trips) func tracksBreakAtGaps(lines: [String], tracks: [String]) throws {
    let rows = try export(lines, as: .csv).split(separator: "\n").dropFirst()
    #expect(rows.map { $0.components(separatedBy: ",")[19] } == tracks)
}

private let spellings: [(format: ExportFormat, lines: [String], expected: String)] = [
    (.gpx, [at("23:59:60", "position", "lat=1 lon=180")], #"lon="-180.00000000"><time>2026-12-25T23:59:59.999Z<"#),
    (.gpx, ["08:00:00Z position lat=1 lon=2 sats=5"], #"lon="2.00000000"><sat>5</sat></wpt>"#),
    (.gpx, [at("08:00:00", "tag", #"name="<&\u0001\uffff" lat=1 lon=2"#)], "<name>&lt;&amp;\u{FFFD}\u{FFFD}</name>"),
    (
        .csv, [at("08:00:00", "tag", #"name=" \t@x\"" lat=-1 lon=-2.5"#)],
        "-1.00000000,-2.50000000,,,,,,,,,,\"' \t@x\"\"\","
    ),
    (.geojson, [at("08:00:00")], #"{"type":"Point","coordinates":[2.00000000,1.00000000]}"#),
    (
        .geojson, [at("08:00:00", "position", "lat=0 lon=179"), at("08:00:04", "position", "lat=4 lon=-177")],
        #"[[-180.00000000,1.00000000],[-177.00000000,4.00000000]]},"properties":{"time":"2026-12-25T08:00:01Z""#
    ),
    (
        .geojson, [at("08:00:00", "position", "lat=0 lon=-180"), at("08:00:04", "position", "lat=4 lon=180")],
        "[[180.00000000,0.00000000],[180.00000000,4.00000000]]"
    ),
]

@Test(arguments: spellings) func awkwardValuesAreSpelled(format: ExportFormat, lines: [String], expected: String) throws
{
    #expect(try export(lines, as: format).contains(expected))
}

private let commands: [(name: String, flags: [String], expected: String)] = [
    ("camp", [], "pinfix tag camp --move 1,2"),
    ("it's $(date)", ["--output", "/my log"], #"pinfix tag 'it'\''s $(date)' --move 1,2 --output '/my log'"#),
    ("-5C", ["--output", "/a.log"], "pinfix tag --move 1,2 --output /a.log -- -5C"),
    ("a\u{1B}\nb", [], "pinfix tag 'a'$'\\33''\nb' --move 1,2"),
]

@Test(arguments: commands) func theOfferedCommandIsQuoted(name: String, flags: [String], expected: String) {
    let command = MoveCommand(tag: name, flags: flags)
    #expect(command.before + "1,2" + command.after == expected)
}

private let hosts: [(host: String, expected: String)] = [
    ("raspberrypi", "pinfix-raspberrypi-"), ("Van.Local", "pinfix-van-local-"), ("../a:b*ü ", "pinfix-a-b-"),
    ("", "pinfix-"),
]

@Test(arguments: hosts) func aBoxHasANameThatFATTakes(host: String, expected: String) {
    let names = ["10000000a1", "10000000a2"].map { BoxName.spelled(host: host, identity: $0) }
    #expect(names.map { String($0.dropLast(6)) } == [expected, expected])
    #expect(names[0] != names[1])
}
