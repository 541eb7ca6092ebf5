import Foundation
import PinfixKit
import PinfixLinux
import PinfixSimulator
import Testing

private let trip: [Leg] = [.travel(to: north, metresPerSecond: 10)]

@Suite(.timeLimit(.minutes(2))) struct ReplayTests {
    @Test func aFixHasItsPlaceAccuracyAndAddress() async throws {
        let log = try Log(of: receiver([.stay(seconds: 5)]))
        let position = try await GPS(.replay(log.path), configuration: configured()).fix()
        #expect(position.coordinate.distance(to: vaduz) < Metres(3))
        #expect(position.accuracy == position.fix.accuracy())
        #expect(position.address.text == "near Vaduz, Liechtenstein")
        #expect(descriptors(for: log.path).isEmpty)
    }

    @Test func loopsThatRunAtOnceEachGetTheWholeLog() async throws {
        let log = try Log(of: receiver(trip, hasCompass: true))
        let gps = GPS(.replay(log.path), configuration: configured { $0.regions = [halfway] })
        async let positions = gps.positions().all()
        async let crossings = gps.regionEvents().all()
        async let headings = gps.headings().all()
        let events = try await gps.events().all()

        #expect(try await positions == events.filter { $0.kind == .position }.map(\.position))
        #expect(try await positions.count > 15)
        #expect(try await crossings.map(\.kind) == [.enter, .exit])
        #expect(try await crossings.map(\.region) == [halfway, halfway])
        #expect(try await crossings.map(\.position.regions) == [["halfway"], []])
        #expect(try await headings == events.compactMap(\.heading))
        #expect(try await headings.first?.isFromCompass == true)
        withExtendedLifetime(log) {}
    }

    @Test func aLostSignalIsAnEventAndNoError() async throws {
        let log = try Log(of: receiver([.stay(seconds: 5), .loseSky(seconds: 20), .stay(seconds: 15)]))
        let events = try await GPS(.replay(log.path), configuration: configured()).events().all()
        let expected: [GPS.Event.Kind] = [.lost, .found]
        let changes = events.map(\.kind).filter(expected.contains)
        #expect(changes == expected)
        #expect(events.compactMap(\.problem?.code) == [.noSignal])
        withExtendedLifetime(log) {}
    }

    @Test func aSlowReaderHoldsTheLogUpAndMissesNothing() async throws {
        let log = try Log(of: receiver([.stay(seconds: 1500)]))
        let bytes = try Data(contentsOf: URL(fileURLWithPath: log.path))
        let epochs = String(decoding: bytes, as: UTF8.self).components(separatedBy: "GGA,").count - 1
        let gps = GPS(.replay(log.path), configuration: configured { $0.distanceFilter = Metres(0) })
        var (count, mostAhead) = (0, 0)
        for try await _ in gps.positions() {
            count += 1
            guard count % 10 == 0, let number = descriptors(for: log.path).first else { continue }
            try await Task.sleep(for: .milliseconds(10))
            let info = Files.attribute("/proc/self/fdinfo/\(number)") ?? ""
            let offset = info.split(whereSeparator: \.isWhitespace).dropFirst().first.flatMap { Int($0) } ?? 0
            mostAhead = max(mostAhead, min(offset, bytes.count) * epochs / bytes.count - count)
        }
        #expect(count == epochs)
        let epochsInAChunk: Int = 65_536 * epochs / bytes.count
        #expect(mostAhead > 0)
        #expect(mostAhead <= 260 + epochsInAChunk)
    }

    @Test(arguments: [([], GPSError.Code.notNMEA), (Array("hello\n".utf8), .notNMEA)])
    func aUselessLogIsAnError(bytes: [UInt8], expected: GPSError.Code) async throws {
        let log = try Log(bytes)
        let gps = GPS(.replay(log.path), configuration: configured())
        #expect(await code { try await gps.fix() } == expected)
        #expect(await code { try await gps.positions().all() } == expected)
        withExtendedLifetime(log) {}
    }

    @Test func aLogWithNoSkyFailsASearchAndEndsATrack() async throws {
        let log = try Log(of: receiver([.loseSky(seconds: 10)]))
        let gps = GPS(.replay(log.path), configuration: configured())
        #expect(await code { try await gps.fix() } == .noSignal)
        #expect(try await gps.positions().all().isEmpty)
        withExtendedLifetime(log) {}
    }

    @Test(arguments: [GPS.Source.replay("/missing/gps"), .device("/missing/gps")])
    func aMissingSourceIsNamedAtOnce(source: GPS.Source) async throws {
        let gps = GPS(source, configuration: configured { $0.timeout = .seconds(3600) })
        #expect(await code { try await gps.positions().all() } == .noReceiver)
        await #expect { try await gps.fix() } throws: { "\($0)".contains("/missing/gps") }
    }

    static let badConfigurations = [
        configured { $0.timeout = .zero }, configured { $0.timeout = .seconds(Int64.max) },
        configured { $0.coldStart = .seconds(-1) }, configured { $0.accuracy = Metres(.nan) },
        configured { $0.distanceFilter = Metres(-1) }, configured { $0.trackAccuracy = Metres(0) },
        configured { $0.headingFilter = Degrees(.nan) }, configured { $0.regions = [halfway, halfway] },
        configured { $0.regions = [Region(name: "all", centre: vaduz, radius: Metres(.infinity))] },
    ]

    @Test(arguments: badConfigurations)
    func aBadConfigurationIsAnError(configuration: GPS.Configuration) async {
        #expect(await code { try await GPS(.replay("/missing/gps"), configuration: configuration).fix() } == .settings)
    }

    @Test func manyLookupsAtOnceEachGetTheirOwnAnswer() async throws {
        let gps = GPS(.device("/missing/gps"), configuration: configured())
        let places = [("47.14,9.52", "li"), ("-33.86 151.21", "au"), ("64.14,-21.9", "is")]
        try await withThrowingTaskGroup(of: Void.self) { group in
            for (text, country) in Array(repeating: places, count: 30).joined() {
                group.addTask {
                    let address = try await gps.address(of: Coordinate(parsing: text))
                    #expect(address.countryCode == country)
                }
            }
            try await group.waitForAll()
        }
    }
}
