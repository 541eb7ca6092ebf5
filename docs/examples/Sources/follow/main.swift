// follow LOG: the positions, crossings and headings of a saved log.
import PinfixKit

let source: GPS.Source = .replay(CommandLine.arguments.dropFirst().first ?? "-")

let home: Coordinate = try Coordinate(parsing: "47.13927, 9.5225")
var configuration: GPS.Configuration = GPS.Configuration()
configuration.distanceFilter = Metres(100)
configuration.regions = [Region(name: "home", centre: home, radius: Metres(50))]
let gps: GPS = GPS(source, configuration: configuration)

try await withThrowingDiscardingTaskGroup { group in
    group.addTask {
        for try await position in gps.positions() {
            print("at", position.address.text ?? "")
        }
    }
    group.addTask {
        for try await crossing in gps.regionEvents() {
            print(crossing.kind, crossing.region.name)
        }
    }
}

for try await heading in gps.headings().prefix(1) {
    print("heading", heading.trueNorth?.value ?? .nan)
}

for try await event in gps.events() {
    switch event.kind {
    case .lost: print("lost:", event.problem?.description ?? "")
    case .found: print("found again")
    default: break
    }
}

let address: Address = try await gps.address(of: home)
print("home is", address.text ?? "")
