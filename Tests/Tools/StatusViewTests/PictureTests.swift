import Foundation
import Geo
import PinfixControl
import PinfixLocation
import PinfixText
import Testing

@testable import PinfixStatusView

private let plain = Style(hasColour: false, hasUnicode: false)

private func satellite(_ number: Int, up: Double?, round: Double?, strength: Int = 40) -> Satellite {
    Satellite(
        system: .gps, number: number, elevation: up.map { Degrees($0) }, azimuth: round.map { Degrees($0) },
        strength: strength, isUsed: strength >= 40)
}

private func summary(_ satellites: [Satellite], style: Style = plain, text: String? = nil) -> Summary {
    var status = Status(.searching, at: Timestamp(unixMilliseconds: 0))
    status.satellites = satellites
    if let text {
        let fix = Fix(coordinate: Coordinate(latitude: 47, longitude: 9)!, time: status.time)
        let position = Position(fix: fix, accuracy: nil, heading: nil, receivedAt: .zero)
        status.position = Event(
            .position(Place(position, address: Address(match: .house, text: text), boot: nil)), at: fix.time)
        status.problem = Problem(.noSignal, text)
    }
    return Summary(status: status, style: style)
}

@Test(arguments: [plain, Style(hasColour: true, hasUnicode: true)], [0, 3, 70])
func thePictureFitsAnyWindow(style: Style, count: Int) {
    var sky = (0..<count).map {
        satellite($0 * 7, up: Double($0 * 13 % 91), round: Double($0 * 47 % 360), strength: $0)
    }
    if count > 0 {
        sky += [satellite(1, up: nil, round: nil), satellite(2, up: -.infinity, round: .nan, strength: .max)]
    }
    let view = summary(sky, style: style, text: "東京都千代田区丸の内一丁目 \u{1B}[2J\nStädtle 32, 9490 Vaduz")
    for columns in [0, 1, 9, 17, 34, 47, 48, 80, 200] {
        for rows in [0, 1, 2, 7, 8, 12, 24, 60] {
            let lines = view.picture(columns: columns, rows: rows)
            #expect(lines.count <= rows && lines.allSatisfy { Screen.width(of: $0) <= columns }, "\(columns)x\(rows)")
            #expect(!lines.joined().contains("\u{1B}[2J") && !lines.joined().contains("\n"))
            #expect(style.hasUnicode || lines.joined().allSatisfy { $0.isASCII })
        }
    }
}

@Test(arguments: [(90.0, 0.0, 16, 8), (45, 0, 16, 4), (45, 90, 24, 8), (45, 180, 16, 12), (0, 270, 0, 8)])
func northIsUpAndTheZenithInTheMiddle(up: Double, round: Double, column: Int, row: Int) {
    var canvas = Canvas(columns: 33, rows: 17)
    SkyPlot(radius: 8).draw([satellite(5, up: up, round: round)], on: &canvas, style: plain)
    #expect(canvas.lines(in: plain)[row].dropFirst(column).hasPrefix("*G05"))
}

@Test func barsGrowWithStrengthAndTheWeakestGiveWay() {
    var canvas = Canvas(columns: 21, rows: 3)
    let sky = [10, 25, 0, 50].enumerated().map { satellite($0.offset + 1, up: 10, round: 10, strength: $0.element) }
    SignalBars(left: 0, top: 0).draw(sky, on: &canvas, style: plain)
    #expect(canvas.lines(in: plain) == ["o G02  25 #####", "* G04  50 ##########", "+2 weaker"])
}

@Test func thirtySatellitesFitTheUsualWindow() {
    let sky = (1...30).map { satellite($0, up: nil, round: nil) }
    let picture = summary(sky).picture(columns: 80, rows: 24).joined()
    #expect(sky.allSatisfy { picture.contains($0.label) })
}

@Test func onlyChangedLinesAreSent() {
    var screen = Screen()
    #expect(screen.change(to: ["a", "b"], columns: 3) == "\u{1B}[2J\u{1B}[1;1Ha\u{1B}[K\u{1B}[2;1Hb\u{1B}[K")
    #expect(screen.change(to: ["a", "b"], columns: 3) == "")
    #expect(screen.change(to: ["abc"], columns: 3) == "\u{1B}[1;1Habc\u{1B}[2;1H\u{1B}[K")
}

@Test(arguments: [
    (["LANG": "de_LI.UTF-8"], true, true), (["LANG": "C.utf8", "LC_ALL": "C"], true, false), ([:], true, false),
    (["LC_ALL": "", "LC_CTYPE": "sr_RS.UTF-8@latin", "NO_COLOR": "1"], false, true), (["NO_COLOR": ""], true, false),
])
func theEnvironmentChoosesTheStyle(environment: [String: String], hasColour: Bool, hasUnicode: Bool) {
    #expect(Style { environment[$0] } == Style(hasColour: hasColour, hasUnicode: hasUnicode))
}

@Test func theSummarySaysWhereTheBoatLiesInTheUsersUnits() {
    let region = Region(name: "anchor", centre: Coordinate(latitude: 47, longitude: 9)!, radius: Metres(30.48))
    let reading = WatchReading(distance: Metres(60.96), bearing: Degrees(359.7), limit: Metres(45.72))
    var status = Status(.tracking, at: Timestamp(unixMilliseconds: 0))
    status.watch = .alarm(.outside, isSilenced: true)
    status.watchDetail = WatchDetail(region: region, reading: reading, snoozeLeft: .seconds(250))
    let expected = [
        "State     tracking, watch silenced", "Watch     'anchor', radius 100 ft, sounds again in 4 min",
        "Boat      200 ft N of the centre (bearing 0), and the limit is 150 ft",
    ]
    let summary = Summary(status: status, style: plain, units: .imperial)
    #expect(summary.lines(columns: 80).starts(with: expected))
    #expect(summary.picture(columns: 80, rows: 24).starts(with: expected))
    status.watch = .alarm(.noFix, isSilenced: true)
    #expect(Summary(status: status, style: plain).lines(columns: 80)[2].hasPrefix("Boat      perhaps 61 m N"))
    let alarm = Alarm(.noFix, region: region, reading: reading)
    #expect(alarm.message(in: .metric).contains("A poor fix, which may be far out, puts the boat 61 m N"))
    status.watchDetail?.reading = nil
    #expect(Summary(status: status, style: plain).lines(columns: 80)[2].hasSuffix("there is no current fix"))
}

@Test func theSummaryShowsSharingOnlyWhileItIsOn() {
    var status = Status(.idle, at: Timestamp(unixMilliseconds: 0))
    #expect(Summary(status: status, style: plain).lines(columns: 80).count == 2)
    status.chrony = Status.Chrony(state: .waiting, samples: 12, message: "There is no fix.")
    status.gpsdClients = 1
    #expect(
        Summary(status: status, style: plain).lines(columns: 80).suffix(2) == [
            "chrony    waiting, 12 samples so far. There is no fix.", "gpsd      1 client",
        ])
    status.warning = Problem(.volatile, "It will be gone.")
    #expect(Summary(status: status, style: plain).lines(columns: 80).contains("Warning   It will be gone."))
}
