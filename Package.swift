// swift-tools-version: 6.0
import PackageDescription

/// The modules with public symbols. The others get a prefix, so that they cannot clash with a client's own.
let released: Set<String> = ["Geo", "NMEA", "Geocoder", "PinfixKit"]

func moduleName(_ name: String) -> String { released.contains(name) || name == "pinfix" ? name : "Pinfix" + name }

func dependencies(_ names: [String]) -> [Target.Dependency] { names.map { .target(name: moduleName($0)) } }

/// A file may use only the modules that it imports itself. Swift 6.0 does not know this feature, and ignores it.
let ownImports: [SwiftSetting] = [.enableUpcomingFeature("MemberImportVisibility")]

/// `path` is the module's folder in `Sources`.
func module(
    _ path: String, imports: [String] = [], links: [String] = [], exclude: [String] = [], resources: [Resource]? = nil
) -> Target {
    .target(
        name: moduleName(String(path.split(separator: "/")[1])), dependencies: dependencies(imports),
        path: "Sources/" + path, exclude: exclude, resources: resources, swiftSettings: ownImports,
        linkerSettings: links.map { .linkedLibrary($0) })
}

func program(_ name: String, imports: [String]) -> Target {
    .executableTarget(
        name: name, dependencies: dependencies(imports), path: "Sources/Programs/" + name, swiftSettings: ownImports)
}

/// `path` is the folder in `Tests`.
func tests(_ path: String, imports: [String]) -> Target {
    .testTarget(
        name: String(path.split(separator: "/")[1]), dependencies: dependencies(imports), path: "Tests/" + path,
        swiftSettings: ownImports)
}

/// A page's files are compiled into the program.
func page(_ files: [String]) -> [Resource] { files.map { .embedInCode("Page/" + $0) } }

/// A module imports only those above it. docs/architecture.md says what each folder may touch.
let sources: [Target] = [
    module("Core/Geo"),
    module("Core/Text"),
    module("Core/NMEA", imports: ["Geo", "Text"]),
    module("Core/UBX", imports: ["Geo", "NMEA"]),
    module("Core/Accuracy", imports: ["Geo"]),
    module("Core/Motion", imports: ["Geo"]),
    module("Core/Location", imports: ["Geo", "Text", "Accuracy", "Motion"]),
    .systemLibrary(name: "PinfixCRecords", path: "Sources/Core/CRecords"),
    module("Core/Records", imports: ["Geo", "Text", "Motion", "Location", "CRecords"]),
    module("Core/History", imports: ["Geo", "Motion", "Location"]),
    module("Core/Gpsd", imports: ["Geo", "Text", "NMEA", "Accuracy", "Records"]),

    module("Platform/CLinux"),
    module("Platform/Linux", imports: ["Geo", "Text", "CLinux"]),
    module("Platform/TextFile", imports: ["Text", "Linux"]),
    module("Platform/Boards", imports: ["Text", "Linux", "TextFile"]),
    module("Platform/CGPIO", links: ["gpiod"]),
    module("Platform/GPIO", imports: ["Geo", "Text", "Linux", "Boards", "CGPIO"]),
    module("Platform/CHTTP", links: ["microhttpd"]),
    module("Platform/HTTP", imports: ["Geo", "Text", "Linux", "CHTTP"]),

    module("Devices/Receiver", imports: ["Geo", "Text", "NMEA", "UBX", "Linux", "TextFile"]),

    module(
        "Storage/Journal", imports: ["Geo", "Text", "Motion", "Location", "Records", "History", "Linux", "TextFile"]),
    module("Storage/CTowns", exclude: ["borders.bin", "towns.bin"]),
    module("Storage/AddressIndex", imports: ["Geo", "Text", "Linux"]),
    module("Storage/Geocoder", imports: ["Geo", "Text", "Motion", "Linux", "CTowns", "AddressIndex"]),

    module("Runtime/Options", imports: ["Geo", "Text", "Linux"]),
    module(
        "Runtime/Settings",
        imports: [
            "Geo", "Text", "Location", "Records", "Linux", "TextFile", "Boards", "Receiver", "Journal", "Geocoder",
            "Options",
        ]),
    module(
        "Runtime/Checks", imports: ["Geo", "Text", "Location", "Records", "Linux", "Journal", "Geocoder", "Settings"]),
    module(
        "Runtime/Control",
        imports: [
            "Geo", "Text", "Location", "Records", "History", "Linux", "TextFile", "Receiver", "Journal", "Settings",
            "Checks",
        ]),
    module("Runtime/Engine", imports: ["Geo", "Text", "Motion", "Location", "Linux", "Receiver", "Geocoder"]),
    module(
        "Runtime/Hooks", imports: ["Geo", "Text", "Location", "Records", "Linux", "Journal", "Settings", "Engine"]),
    module(
        "Runtime/Daemon",
        imports: [
            "Geo", "Text", "Accuracy", "Location", "Records", "History", "Gpsd", "Linux", "TextFile", "Boards", "GPIO",
            "Receiver",
            "Journal", "Options", "Settings", "Checks", "Control", "Engine", "Hooks",
        ]),

    module("API/PinfixKit", imports: ["Geo", "Location", "Linux", "Boards", "Receiver", "Geocoder", "Engine"]),

    module("Tools/Simulator", imports: ["Geo", "Text", "NMEA", "Linux"]),
    module(
        "Tools/Export",
        imports: [
            "Geo", "Text", "Motion", "Location", "Records", "History", "Linux", "Journal", "AddressIndex", "Geocoder",
        ],
        resources: page([
            "map.css", "words.js", "lines.js", "basemap.js", "pins.js", "captions.js", "logbook.js", "page.html",
            "page.css", "highlight.js", "list.js", "page.js",
        ])
    ),
    module(
        "Tools/Setup", imports: ["Text", "Linux", "TextFile", "Boards", "Receiver", "Journal", "Options", "Settings"]),
    module(
        "Tools/Card", imports: ["Geo", "Text", "Linux", "AddressIndex", "Geocoder", "Options", "Settings", "Control"]),
    module(
        "Tools/StatusView", imports: ["Geo", "Text", "Location", "Records", "Linux", "Receiver", "Options", "Control"]),
    module(
        "Tools/Doctor",
        imports: [
            "Geo", "Text", "NMEA", "Location", "Records", "Linux", "Boards", "GPIO", "Receiver", "Journal",
            "AddressIndex", "Geocoder", "Options", "Settings", "Checks", "Control", "Engine", "Setup", "StatusView",
        ]),
    module(
        "Tools/Web",
        imports: [
            "Geo", "Text", "Location", "Records", "History", "Linux", "TextFile", "HTTP", "Journal", "Geocoder",
            "Settings", "Control", "Export", "StatusView",
        ],
        resources: page([
            "live.html", "live.css", "box.js", "sky.js", "livemap.js", "history.js", "alarm.js", "buttons.js",
            "live.js",
        ])),
    // LZ4 is linked in: few maps need it, and a minimal Debian lacks it.
    module("Tools/COsmium", links: ["z", "bz2", ":liblz4.a", "expat"]),
    .systemLibrary(name: "PinfixCUnicode", path: "Sources/Tools/CUnicode"),
    module(
        "Tools/IndexBuilder",
        imports: ["Geo", "Text", "Records", "Linux", "AddressIndex", "Geocoder", "COsmium", "CUnicode"]),
    program(
        "pinfix",
        imports: [
            "Geo", "Text", "NMEA", "Location", "Records", "History", "Linux", "TextFile", "Boards", "Receiver",
            "Journal", "Geocoder", "Options", "Settings", "Checks", "Control", "Engine", "Daemon", "Simulator",
            "Export", "Setup", "Card", "StatusView", "Doctor",
        ]),
    program(
        "pinfix-index", imports: ["Text", "Linux", "Journal", "Geocoder", "Options", "Settings", "IndexBuilder"]),
    program("pinfix-web", imports: ["Text", "Linux", "Options", "Settings", "Export", "Web"]),
]

let unitTests: [Target] = [
    tests("Core/GeoTests", imports: ["Geo"]),
    tests("Core/TextTests", imports: ["Text"]),
    tests("Core/NMEATests", imports: ["Geo", "NMEA", "Linux", "Receiver", "Simulator"]),
    tests("Core/UBXTests", imports: ["Geo", "NMEA", "UBX", "Simulator"]),
    tests("Core/AccuracyTests", imports: ["Geo", "Accuracy"]),
    tests("Core/LocationTests", imports: ["Geo", "Text", "Motion", "Location", "Simulator"]),
    tests("Core/RecordsTests", imports: ["Geo", "Text", "Motion", "Location", "Records", "Simulator"]),
    tests("Core/HistoryTests", imports: ["Geo", "Location", "Records", "History", "Simulator"]),
    tests("Core/GpsdTests", imports: ["Geo", "Accuracy", "Records", "Gpsd"]),
    tests("Platform/LinuxTests", imports: ["Linux"]),
    tests("Platform/TextFileTests", imports: ["Linux", "TextFile"]),
    tests("Platform/BoardsTests", imports: ["Linux", "Boards"]),
    tests("Platform/GPIOTests", imports: ["Geo", "Linux", "Boards", "GPIO"]),
    tests("Devices/ReceiverTests", imports: ["Geo", "NMEA", "UBX", "Linux", "Receiver", "Simulator"]),
    tests(
        "Storage/JournalTests",
        imports: [
            "Geo", "Text", "Motion", "Location", "Records", "History", "Linux", "TextFile", "Journal", "Simulator",
        ]),
    tests(
        "Storage/GeocoderTests",
        imports: ["Geo", "Motion", "Linux", "AddressIndex", "Geocoder", "Simulator", "StatusView", "IndexBuilder"]),
    tests("Runtime/OptionsTests", imports: ["Linux", "Options"]),
    tests("Runtime/SettingsTests", imports: ["Geo", "Location", "Linux", "Options", "Settings"]),
    tests("Runtime/ControlTests", imports: ["Geo", "Location", "Records", "Linux", "Receiver", "Checks", "Control"]),
    tests("Runtime/ChecksTests", imports: ["Geo", "Records", "Linux", "Journal", "Settings", "Checks"]),
    tests("Runtime/EngineTests", imports: ["Geo", "Motion", "Location", "Records", "History", "Linux", "Engine"]),
    tests(
        "Runtime/HooksTests",
        imports: ["Geo", "Location", "Records", "Linux", "Journal", "Settings", "Hooks", "Simulator"]),
    tests("Runtime/DaemonTests", imports: ["Geo", "Location", "Linux", "GPIO", "Control", "Daemon"]),
    tests(
        "Runtime/StoryTests",
        imports: [
            "Geo", "NMEA", "Location", "Records", "History", "Linux", "GPIO", "Receiver", "Journal", "Settings",
            "Control", "Engine", "Hooks", "Daemon", "Simulator",
        ]),
    tests("API/PinfixKitTests", imports: ["Linux", "PinfixKit", "Simulator"]),
    tests("Tools/SetupTests", imports: ["Linux", "TextFile", "Settings", "Simulator", "Setup"]),
    tests("Tools/StatusViewTests", imports: ["Geo", "Text", "Location", "Control", "StatusView"]),
    tests(
        "Tools/DoctorTests",
        imports: [
            "Geo", "Location", "Records", "Linux", "Receiver", "Journal", "Settings", "Checks", "Control", "Doctor",
        ]),
    tests("Tools/WebTests", imports: ["Geo", "Linux", "HTTP", "Web"]),
    tests("Tools/SimulatorTests", imports: ["Geo", "NMEA", "Simulator"]),
    tests(
        "Tools/ExportTests",
        imports: ["Geo", "Motion", "Location", "Records", "History", "Linux", "Journal", "Simulator", "Export"]),
]

let package: Package = Package(
    name: "pinfix",
    products: [
        .executable(name: "pinfix", targets: ["pinfix"]),
        .executable(name: "pinfix-index", targets: ["pinfix-index"]),
        .executable(name: "pinfix-web", targets: ["pinfix-web"]),
        .library(name: "PinfixKit", targets: ["PinfixKit"]),
        .library(name: "NMEA", targets: ["NMEA"]),
        .library(name: "Geocoder", targets: ["Geocoder"]),
    ],
    targets: sources + unitTests,
    cxxLanguageStandard: .cxx17
)

// The fuzz target links only with libFuzzer, so no build but that of scripts/fuzz sees it.
let fuzzer: Target = .executableTarget(
    name: "pinfix-fuzz", dependencies: dependencies(["Export", "Daemon", "Simulator"]), path: "Tests/Fuzz/Targets",
    swiftSettings: ownImports)
if Context.environment["PINFIX_FUZZ"] != nil { package.targets.append(fuzzer) }
