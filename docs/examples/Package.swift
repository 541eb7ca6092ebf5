// swift-tools-version: 6.0
import PackageDescription

let package: Package = Package(
    name: "examples",
    dependencies: [.package(name: "pinfix", path: "../..")],
    targets: [
        .executableTarget(name: "where-am-i", dependencies: [.product(name: "PinfixKit", package: "pinfix")]),
        .executableTarget(name: "follow", dependencies: [.product(name: "PinfixKit", package: "pinfix")]),
        .executableTarget(name: "ask-service", dependencies: [.product(name: "PinfixKit", package: "pinfix")]),
        .executableTarget(name: "count-fixes", dependencies: [.product(name: "NMEA", package: "pinfix")]),
        .executableTarget(name: "name-place", dependencies: [.product(name: "Geocoder", package: "pinfix")]),
    ]
)
