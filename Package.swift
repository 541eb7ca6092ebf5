// swift-tools-version: 6.0
import PackageDescription

/// Each library module with the modules that it imports.
let modules: KeyValuePairs<String, [Target.Dependency]> = [
    "Geo": [],
    "Text": [],
    "Linux": ["CLinux", "Text"],
    "Options": ["Linux", "Text"],
    "NMEA": ["Geo", "Text"],
    "Simulator": ["Geo", "Linux", "NMEA", "Text"],
    "Location": ["Geo"],
    "Geocoder": ["CTowns", "Geo", "Linux", "Text"],
    "IndexBuilder": ["COsmium", "Geo", "Geocoder", "Linux", "Text"],
    "Journal": ["Geo", "Linux", "Text"],
    "Export": ["Geo", "Geocoder", "Journal", "Linux", "Text"],
    "GPIO": ["CGPIO", "Geo", "Linux", "Text"],
    "Boards": ["GPIO", "Linux", "Text"],
    "Settings": ["GPIO", "Geo", "Journal", "Linux", "Location", "Options", "Receiver", "Text"],
    "Receiver": ["Geo", "Linux", "Location", "NMEA", "Text"],
    "Service": ["Boards", "GPIO", "Geo", "Geocoder", "Journal", "Linux", "Location", "Receiver", "Settings", "Text"],
    "Setup": ["Boards", "GPIO", "Linux", "Settings", "Text"],
    "SkyView": ["Geo", "Journal", "Options", "Text"],
    "Doctor": [
        "Boards", "GPIO", "Geo", "Geocoder", "Journal", "Linux", "Location", "NMEA", "Options", "Receiver", "Service",
        "Settings", "Setup", "SkyView", "Text",
    ],
    "PinfixKit": ["Boards", "Geo", "Geocoder", "Journal", "Linux", "Location", "Receiver", "Service", "Settings"],
]

/// The map page's files are compiled into the program.
let page: [Resource] = ["page.html", "page.css", "lines.js", "pins.js", "page.js"].map { .embedInCode("Page/" + $0) }

let libraries: [Target] = modules.map {
    .target(name: $0.key, dependencies: $0.value, resources: $0.key == "Export" ? page : nil)
}

let tested: KeyValuePairs<String, [Target.Dependency]> = [
    "Geo": [], "Text": [], "Linux": [], "Options": [], "NMEA": [], "Simulator": [], "Location": [],
    "Geocoder": ["IndexBuilder"], "Journal": [], "Export": [], "GPIO": [], "Boards": [], "Settings": [],
    "Receiver": ["Simulator"], "Service": ["Simulator"], "Setup": [], "SkyView": [], "Doctor": [],
    "PinfixKit": ["Simulator"],
]

let tests: [Target] = tested.map {
    .testTarget(name: $0.key + "Tests", dependencies: [.target(name: $0.key)] + $0.value)
}

let package: Package = Package(
    name: "pinfix",
    products: [
        .executable(name: "pinfix", targets: ["pinfix"]),
        .executable(name: "pinfix-index", targets: ["pinfix-index"]),
        .library(name: "PinfixKit", targets: ["PinfixKit"]),
        .library(name: "NMEA", targets: ["NMEA"]),
        .library(name: "Geocoder", targets: ["Geocoder"]),
    ],
    targets: libraries + tests + [
        .testTarget(name: "StoryTests", dependencies: ["Service"]),
        .target(name: "CLinux"),
        .target(name: "CTowns", exclude: ["towns.bin"]),
        .target(name: "CGPIO", linkerSettings: [.linkedLibrary("gpiod")]),
        .target(
            name: "COsmium",
            linkerSettings: [.linkedLibrary("z"), .linkedLibrary("bz2"), .linkedLibrary("expat")]),
        .executableTarget(
            name: "pinfix",
            dependencies: [
                "Doctor", "Export", "Geocoder", "Options", "Service", "Settings", "Setup", "Simulator", "SkyView",
            ]),
        .executableTarget(name: "pinfix-index", dependencies: ["IndexBuilder", "Options", "Settings"]),
    ],
    cxxLanguageStandard: .cxx17
)

// It links only with libFuzzer, so no build but that of scripts/fuzz sees it.
if Context.environment["PINFIX_FUZZ"] != nil {
    package.targets.append(
        .executableTarget(
            name: "pinfix-fuzz", dependencies: ["Export", "Service", "Simulator"], path: "Tests/Fuzz/Targets"))
}
