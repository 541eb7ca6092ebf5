import Geo
import PinfixLinux
import PinfixLocation
import PinfixSettings
import Testing

private func anchor(_ name: String = "anchor", isWatched: Bool = true) -> Region {
    var region = Region(name: name, centre: Coordinate(latitude: -33.5, longitude: 151.25)!, radius: Metres(30))
    region.isWatched = isWatched
    return region
}

private let encodings: [@Sendable (String) -> [UInt8]] = [
    { Array($0.utf8) }, { Array(("\u{FEFF}" + $0).utf8) },
    { $0.unicodeScalars.map { UInt8($0.value) } },
    { ("\u{FEFF}" + $0).utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] } },
    { ("\u{FEFF}" + $0).utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] } },
]

@Suite struct SettingsEditorTests {
    @Test(arguments: encodings.indices, ["\n", "\r\n", "\r"])
    func addingAndRemovingKeepEveryOtherByte(encoding: Int, end: String) throws {
        func file(_ lines: [String]) -> [UInt8] { encodings[encoding](lines.map { $0 + end }.joined()) }
        let own = ["[region home] # Städtle", "lat=1", "", "lon : 2", "radius = 3 m", "mode = track  ; mine"]
        let added = try SettingsEditor(file(own), path: "f").setting(anchor())
        #expect(added == file(own + ["[region anchor]", "lat = -33.5", "lon = 151.25", "radius = 30", "watch = yes"]))
        #expect(try SettingsEditor(added, path: "f").removing(region: "anchor") == file(own))
        #expect(
            try SettingsEditor(file(own), path: "f").removing(region: "home") == file(["", "mode = track  ; mine"]))
    }

    @Test(arguments: encodings.indices, ["\n", "\r\n", "\r"])
    func aLineIsAddedMovedAndRemovedEvenInAFileWithAMistake(encoding: Int, end: String) {
        func file(_ lines: [String]) -> [UInt8] { encodings[encoding](lines.map { $0 + end }.joined()) }
        func editor(_ lines: [String]) -> SettingsEditor { SettingsEditor(file(lines), path: "f") }
        let own = ["# Müller", "timeuot = 5", "mode = track # edited"]
        let line = "mode = track"
        #expect(editor(own).ending(withLine: line) == file(own + [line]))
        #expect(editor([line] + own).ending(withLine: line) == file(own + [line]))
        #expect(editor([line] + own).removing(line: line) == file(own))
        #expect(editor(own).removing(line: line) == file(own))
    }

    @Test(arguments: [
        (
            "Lat: 1 N  # bow\n# why\nlng=2\nradius = '5'",
            "Lat: -33.5  # bow\n# why\nlng=151.25\nradius = 30\nwatch = yes\n"
        ),
        ("watch=off\nlatitude=1\nlon=2\nradius=5\nuere=4", "watch=yes\nlatitude=-33.5\nlon=151.25\nradius=30\nuere=4"),
    ])
    func replacingChangesOnlyTheValues(before: String, after: String) throws {
        let bytes = try SettingsEditor(Array(("[region anchor]\n" + before).utf8), path: "f").setting(anchor())
        #expect(String(decoding: bytes, as: UTF8.self) == "[region anchor]\n" + after)
    }

    @Test(arguments: ["Bob's bay", "berth #4", "\"x\"", "a]b", "Ærø"]) func anOddNameReadsBack(name: String) throws {
        let bytes = try SettingsEditor([], path: "f").setting(anchor(name, isWatched: false))
        #expect(SettingsFile(bytes, path: "f").settings.locator.regions == [anchor(name, isWatched: false)])
    }

    @Test(arguments: ["", "a,b", " a", "a]\nmode=track\n[region b", String(repeating: "x", count: 101)])
    func aBadNameIsRefused(name: String) {
        #expect(throws: Failure.self) { try SettingsEditor([], path: "f").setting(anchor(name)) }
    }

    @Test(arguments: ["timout = 90\n", "[region a]\nwatch = maybe\n", "[region b\nlat = 1\n", "nonsense\n"])
    func aMistakeElsewhereStaysAndStopsNoEdit(mistake: String) throws {
        let added = try SettingsEditor(Array(mistake.utf8), path: "f").setting(anchor())
        #expect(SettingsFile(added, path: "f").ownRegions == [anchor()])
        #expect(try SettingsEditor(added, path: "f").removing(region: "anchor") == Array(mistake.utf8))
    }

    @Test func aRegionWithAMistakeCanBeMendedOrRemoved() throws {
        let editor = SettingsEditor(Array("[region anchor]\nlat = north\nlon = 2\nwatch = maybe\n".utf8), path: "f")
        let mended = SettingsFile(try editor.setting(anchor()), path: "f")
        #expect(mended.problems.isEmpty && mended.ownRegions == [anchor()])
        #expect(try editor.removing(region: "anchor").isEmpty)
    }

    @Test(arguments: [
        String(repeating: "nonsense\n", count: 30) + "[region anchor]\nlat=1\nlon=2\nradius=3\n",
        String(repeating: "[region anchor]\nlat=1\nlon=2\nradius=3\n", count: 2),
    ])
    func aRemovalThatWouldLeaveTheRegionIsRefused(text: String) {
        #expect(throws: Failure.self) { try SettingsEditor(Array(text.utf8), path: "f").removing(region: "anchor") }
    }
}
