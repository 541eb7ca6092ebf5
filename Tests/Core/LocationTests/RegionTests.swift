import Geo
import PinfixLocation
import Testing

private let home = region("home", east: 0, radius: 100)

@Suite struct RegionTests {
    private func crossings(_ rig: Rig) -> [String] { rig.events.filter { $0.hasSuffix(" home") } }

    @Test(arguments: [0, 0.98], 1...5 as ClosedRange<UInt64>)
    func anHourOnTheEdgeGivesAtMostOneEvent(memory: Double, seed: UInt64) {
        var rig = Rig(.track) { ($0.regions, $0.autoPause) = ([home], false) }
        var traveller = Traveller(east: 100, wander: 5, memory: memory, seed: seed)
        rig.feed(traveller.stand(for: 3600))
        #expect(crossings(rig).count <= 1)
    }

    @Test(arguments: [20.0, 100, 5000], [1.4, 14])
    func aTripThroughGivesOneEnterAndOneExit(radius: Double, speed: Double) {
        var rig = Rig(.track) { $0.regions = [region("home", east: 0, radius: radius)] }
        var traveller = Traveller(east: -radius - 100, wander: 3)
        rig.feed(traveller.go(to: radius + 100, speed: speed))
        #expect(rig.events == ["enter home", "exit home"])
        #expect(Set(rig.positions.map(\.regions)) == [[], ["home"]])
    }

    @Test(
        arguments: [
            (nil, 99, 1, ["inside home"]), (nil, 101, 1, []), (["home"], 0, 1, []), ([], 0, 1, ["enter home"]),
            (["home"], 124, 1, []), (["home"], 126, 1, ["exit home"]), (["home"], 190, 8, []), ([], 96, 1, []),
            ([], 94, 1, ["enter home"]), ([], 70, 8, []), (["gone"], 500, 1, []),
        ] as [(Set<String>?, Double, Double, [String])])
    func carriesOnFromAKnownState(inside: Set<String>?, east: Double, hdop: Double, expected: [String]) {
        var rig = Rig(.track, trigger: .resume, inside: inside) { $0.regions = [home] }
        rig.feed(Reading(east: east, hdop: hdop), times: 3)
        #expect(rig.events == expected)
    }

    @Test func aSingleFixNamesItsRegionsAndComesLast() {
        var rig = Rig {
            $0.regions = [home, region("far", east: 900, radius: 50), region("town", east: 0, radius: 2000)]
        }
        rig.feed(Reading())
        #expect(rig.events == ["inside home", "inside town", "fix accurate"])
        guard case .fix(let position, _, _)? = rig.reports.last else { return }
        #expect(position.regions == ["home", "town"])
    }

    @Test func aReloadKeepsTheStateOfRegionsThatRemain() {
        var rig = Rig(.track) { $0.regions = [region("old", east: 0, radius: 50), home] }
        rig.feed(Reading(), times: 2)
        rig.settings.regions = [home, region("new", east: 0, radius: 50)]
        rig.locator.apply(rig.settings)
        rig.feed(Reading())
        #expect(rig.events == ["inside old", "inside home", "inside new"])
        #expect(rig.locator.regionsInside == ["home", "new"])
    }

    @Test func eachOfAThousandIsEnteredAndLeftInOrder() {
        let names = (1...1000).map { "r\($0)" }
        var rig = Rig(.track) {
            $0.regions = names.enumerated().map { region($1, east: Double($0 + 1) * 100, radius: 45) }
        }
        rig.feed((0...1001).map { Reading(east: Double($0) * 100, speed: 100) })
        #expect(rig.events == names.flatMap { ["enter \($0)", "exit \($0)"] })
    }

    @Test(arguments: [(0, 179.9999, 0, -179.9999), (89.9999, 0, 89.9999, 180)])
    func reachesAcrossTheDateLineAndThePole(lat: Double, lon: Double, fixLat: Double, fixLon: Double) {
        var rig = Rig {
            $0.regions = [Region(name: "home", centre: Coordinate(latitude: lat, longitude: lon)!, radius: Metres(30))]
        }
        var epoch = Reading().epoch(at: 1)
        epoch.fix?.coordinate = Coordinate(latitude: fixLat, longitude: fixLon)!
        rig.feed(epoch)
        #expect(crossings(rig) == ["inside home"])
    }
}

@Test func regionsThatARecordOmittedAreNotReportedAgainAfterARestart() {
    var last = Position(fix: Reading().epoch(at: 0).fix!, accuracy: nil, heading: nil, receivedAt: .zero)
    last.regionsOmitted = 1
    var settings = LocatorSettings()
    settings.regions = [home, region("far", east: 900, radius: 50)]
    #expect(Locator(settings: settings, resumingAt: last).regionsInside == ["home"])
}
