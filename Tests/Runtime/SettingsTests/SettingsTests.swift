import Foundation
import PinfixLinux
import PinfixLocation
import PinfixOptions
import Testing

@testable import PinfixSettings

private func read(_ text: String) -> SettingsFile { SettingsFile(Array(text.utf8), path: "conf") }

@Test func theDefaultsThatAreShownReadBackAsTheDefaults() {
    let uncommented = Settings.commentedFile.split(separator: "\n").prefix { $0 != "### Regions" }
        .filter { $0.dropFirst().first?.isLetter == true }.map { $0.dropFirst() }
    let file = read(uncommented.joined(separator: "\n"))
    var expected = Settings()
    expected.namedIndexes = expected.indexPaths
    #expect(uncommented.count == Setting.all.count)
    #expect(file.problems == [])
    #expect(file.settings == expected)
}

@Test(arguments: [
    ("timeout = 90", "timeout = 1.5 min"), ("timeout = 7200", "timeout = 2 Hours"), ("uere = 7.5", "uere = 7,5m"),
    ("distance-filter = 1500", "distance-filter = 1.5km"), ("rotate-size = 4096", "rotate-size = 4 KB"),
    ("declination = -3.5", "declination = 3.5° W"), ("baud = 115200", "baud = 115,200"),
    ("interval = 1500", "interval = 1 500 s"), ("declination = -3.5", "declination = − 3, 5"),
    ("search-at-boot = no", "Search_At_Boot: False"), ("hook-events = fix exit", "hook-events = Fix, exit"),
    ("gpsd-listen = localhost:2947", "gpsd-listen = 2947"), ("gpsd-listen = [::1]:2947", "gpsd_listen: [::1]"),
    ("[region a]\nlat=-47.139\nlon=9\nradius=5", "[Region \"a\"]\nLatitude = 47,139 S\nlng = 9E\nradius = 5 m"),
    ("[region a]\nlat=-33.86\nlon=-122.41\nradius=5", "[region a]\nlat = -33.86 S\nlon = -122.41 W\nradius=5"),
    ("[region a]\nlat=51.5\nlon=-0.125\nradius=5", "[region a]\nlat = 51°30'N\nlon = 0 07.5 W\nradius=5"),
    ("[region a]\nlat=47.13927\nlon=9\nradius=5", "[region a]\nlat = 47.139 270\nlon = 9 degrees\nradius=5"),
    ("timeout = 9\n[region a]\nlat=1\nlon=1\nradius=1", "[region a]\nlat=1\nlon=1\nradius=1\ntimeout = 9"),
])
func spellingsMeanTheSame(plain: String, typed: String) {
    #expect(read(plain).settings != Settings())
    #expect(read(typed).problems == [])
    #expect(read(typed).settings == read(plain).settings)
}

@Test(arguments: [
    ("timout = 9", "Did you mean 'timeout'?"), ("format = jsno", "Did you mean 'json'?"),
    ("baud = 9601", "Did you mean '9600'?"), ("timeout = -1", "seconds from"), ("timeout = nan", "seconds from"),
    ("timeout = 5 km", "seconds from"), ("accuracy = 1,500", "one clear number"), ("timeout =", "has no value"),
    ("declination = 47 8", "degrees from"), ("declination = 9 N", "degrees from"),
    ("declination = 0 75.5 W", "degrees from"), ("declination = 181", "degrees from"),
    ("timeout 90", "no equals sign"), ("lat = 4", "belongs to a region"), ("[regoin a]\nlat = 1", "[region NAME]"),
    ("[region a]\nlat = 1\nlon = 2", "has no 'radius'"), ("[region a,b]", "no comma"),
    ("hook-events = fxi", "Did you mean 'fix'?"), ("on-event = a 'b", "Close the quote"), ("led = pin 11", "GPIO17"),
    ("gpsd-listen = yes", "such as localhost:2947"), ("gpsd-listen = ::1:2947", "[::1]:2947"),
    ("gpsd-listen = 127.0.0.1:0", "an address and a port"), ("chrony-socket = yes", "/run/chrony.pinfix.sock"),
    ("start-command = AT+QGPSCFG=“outport”", "Type any quotes again"),
    ("declination = -3.5 E", "3.5 W"), ("timeout = 1 30", "with no spaces"),
    ("timeout = 5 ms", "seconds from"), ("hook-events = ,", "all, or any of"),
])
func aBadLineIsNamedAndChangesNothing(text: String, advice: String) throws {
    let file = read("# heading\n" + text)
    #expect(file.settings == Settings())
    try #require(file.problems.count == 1)
    #expect(file.problems[0].hasPrefix("conf, line 2: ") && file.problems[0].contains(advice))
}

@Test(arguments: [
    (#"run 'a b' $(date) """#, ["run", "a b", "$(date)", ""]),
    (#""/my hooks/say" "shed #2" "b c""#, ["/my hooks/say", "shed #2", "b c"]),
    ("“/my hooks/say” ‘a ; b’ it’s # why", ["/my hooks/say", "a ; b", "it’s"]),
    (#"say "shed #2" # why"#, ["say", "shed #2"]), (#""say 'a b'""#, ["say", "a b"]),
])
func aHookIsSplitIntoWordsAndNothingIsExpanded(value: String, words: [String]) {
    #expect(read("on-event = " + value).settings.hooks.commands == [words])
}

@Test(arguments: ["replay = log", "power-line = 4", "led-done = 5"])
func anEmptyValueClearsWhatHasNoDefault(line: String) {
    #expect(read(line).settings != Settings())
    #expect(read(line + "\n" + line.prefix { $0 != "=" } + "=").settings == Settings())
}

@Test func regionsAndProblemsAreBounded() {
    func regions(_ count: Int) -> String { (0..<count).map { "[region r\($0)]\nlat=1\nlon=2\nradius=3\n" }.joined() }
    let file = read(regions(10_001))
    #expect(file.settings.locator.regions.count == 10_000)
    #expect(file.problems.count == 1)
    #expect(read(String(repeating: "junk\n", count: 1000)).problems.count == 21)
}

@Test func theKeysBelowABadHeadingDoNotMoveTheRegionAbove() {
    let home = "[region home]\nlat=1\nlon=2\nradius=3\n"
    let file = read(home + "[region shop\nlat=4\nlon=5\nradius=6\n")
    #expect(file.settings == read(home).settings)
    #expect(file.problems.count == 1)
}

@Test(arguments: [
    ("index = a\nindex = b", "index = c\nindex = d", "index = c\nindex = d"),
    ("on-event = a", "on-event = 'b", "on-event = a"),
    ("replay = a", "device = b", "device = b"),
    ("timeout = 9", "replay = a\ndevice = b", "timeout = 9\ndevice = b\nreplay = a"),
    ("[region a]\nlat=1\nlon=1\nradius=1", "[region a]\nlat=2\nlon=2\nradius=2", "[region a]\nlat=2\nlon=2\nradius=2"),
    ("[region a]\nlat=1\nlon=1\nradius=1", "[region a]\nlat=x\nlon=2\nradius=2", "[region a]\nlat=1\nlon=1\nradius=1"),
])
func aLaterFileReplacesWhatItSetsWell(earlier: String, later: String, same: String) {
    let file = SettingsFile(Array(later.utf8), path: "boot", overriding: read(earlier).settings)
    #expect(file.settings == read(same).settings)
}

@Test func aMistakeIsNamedButANamedFileMustBeReadable() throws {
    let path = NSTemporaryDirectory() + UUID().uuidString
    let arguments = try Arguments(["--config", path], options: [], settings: Settings.options)
    var warnings: [String] = []
    #expect(throws: Failure.self) { try Settings(arguments) { warnings.append($0) } }

    try Files.replace(path, with: Array("timout = 90\nsocket = mine\nformat = jsno\n".utf8))
    defer { try? Files.remove(path) }
    #expect(try Settings(arguments) { warnings.append($0) }.socket == "mine")
    try #require(warnings.count == 2)
    #expect(warnings[0].hasSuffix("line 1: 'timout' is not a setting. Did you mean 'timeout'?"))
    #expect(throws: Failure.self) { try Settings(arguments) }
}

/// Each value in these files differs from the default, so leaving out any line must change what the file means.
@Test(arguments: ["1.0.0", "1.1.0"])
func everyKeyThatAReleaseStoredStillCounts(release: String) throws {
    let url = URL(filePath: #filePath + "/../../../Compatibility/\(release)/stored/every-key.conf").standardized
    let lines = try String(contentsOf: url, encoding: .utf8).split(separator: "\n").filter { $0.first != "#" }
    let whole = read(lines.joined(separator: "\n"))
    #expect(lines.count > 40 && whole.problems == [])
    for index in lines.indices {
        var rest = lines
        rest.remove(at: index)
        #expect(read(rest.joined(separator: "\n")).settings != whole.settings, "\(lines[index])")
    }
}
