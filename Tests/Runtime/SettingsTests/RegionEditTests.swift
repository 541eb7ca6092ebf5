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

@Suite struct RegionEditTests {
    @Test(arguments: encodings.indices, ["\n", "\r\n", "\r"])
    func addingAndRemovingKeepEveryOtherByte(encoding: Int, end: String) throws {
        func file(_ lines: [String]) -> [UInt8] { encodings[encoding](lines.map { $0 + end }.joined()) }
        let own = ["[region home] # Städtle", "lat=1", "", "lon : 2", "radius = 3 m", "mode = track  ; mine"]
        let added = try RegionEdit(file(own), path: "f").setting(anchor())
        #expect(added == file(own + ["[region anchor]", "lat = -33.5", "lon = 151.25", "radius = 30", "watch = yes"]))
        #expect(try RegionEdit(added, path: "f").removing("anchor") == file(own))
        #expect(try RegionEdit(file(own), path: "f").removing("home") == file(["", "mode = track  ; mine"]))
    }

    @Test(arguments: [
        (
            "Lat: 1 N  # bow\n# why\nlng=2\nradius = '5'",
            "Lat: -33.5  # bow\n# why\nlng=151.25\nradius = 30\nwatch = yes\n"
        ),
        ("watch=off\nlatitude=1\nlon=2\nradius=5\nuere=4", "watch=yes\nlatitude=-33.5\nlon=151.25\nradius=30\nuere=4"),
    ])
    func replacingChangesOnlyTheValues(before: String, after: String) throws {
        let bytes = try RegionEdit(Array(("[region anchor]\n" + before).utf8), path: "f").setting(anchor())
        #expect(String(decoding: bytes, as: UTF8.self) == "[region anchor]\n" + after)
    }

    @Test(arguments: ["Bob's bay", "berth #4", "\"x\"", "a]b", "Ærø"]) func anOddNameReadsBack(name: String) throws {
        let bytes = try RegionEdit([], path: "f").setting(anchor(name, isWatched: false))
        #expect(try RegionEdit(bytes, path: "f").regions == [anchor(name, isWatched: false)])
    }

    @Test(arguments: ["", "a,b", " a", "a]\nmode=track\n[region b", String(repeating: "x", count: 101)])
    func aBadNameIsRefused(name: String) {
        #expect(throws: Failure.self) { try RegionEdit([], path: "f").setting(anchor(name)) }
    }

    @Test func aFileWithAMistakeIsRefused() {
        #expect(throws: Failure.self) { try RegionEdit(Array("[region a]\nwatch = maybe".utf8), path: "f") }
    }
}
