import Geo
import Geocoder
import PinfixLinux
import PinfixLocation
import PinfixText
import PinfixTextFile

/// What one settings file means. A bad line is noted as a problem, and leaves its setting as it was.
package struct SettingsFile {
    /// What a file may hold.
    package enum Kind {
        case settings, regionsOnly
    }

    /// A region whose lines are still being read.
    private struct RegionDraft {
        let name: String
        let line: Int
        var latitude: Double?
        var longitude: Double?
        var radius: Metres?
        var isWatched: Bool = false
        /// One of its lines was bad and has been reported, so the region is dropped with no further message.
        var hasProblem: Bool = false
    }

    package private(set) var settings: Settings
    /// Each names the file, the line and the remedy.
    package private(set) var problems: [String] = []

    /// The regions that this file itself sets, in its order.
    package private(set) var ownRegions: [Region] = []
    /// Whether the file had so many problems that the rest was not read.
    private(set) var isCutShort: Bool = false

    /// The lines of each region: its heading, which has no key, and then its keys.
    private(set) var regionLines: [String: [(key: String?, line: Int)]] = [:]

    static let regionKeys: [String] = ["lat", "lon", "radius", "watch"]
    private static let regionKeyAliases: [String: String] = ["latitude": "lat", "longitude": "lon", "lng": "lon"]
    /// People put these above their settings out of habit. They mean nothing.
    private static let generalHeadings: [String] = ["pinfix", "general", "settings"]
    package static let radii: ClosedRange<Double> = 0.1...2e7
    static let mostProblems: Int = 20
    static let mostRegions: Int = 10_000
    static let longestRegionName: Int = 100
    /// Each watch judges every fix, and raises alarms of its own. A boat has one or two.
    static let mostWatched: Int = 100
    static let tooManyWatched: Failure = Failure(
        .settings, "At most \(String(mostWatched)) regions can be watched.", remedy: "End the watch on some.")

    private let path: String
    private let kind: Kind
    private var draft: RegionDraft?
    /// The settings that this file has set so far.
    private var given: Set<String> = []

    /// `path` is only for messages. What the file sets replaces what `earlier` has, and so does a region of the same
    /// name.
    package init(
        _ bytes: [UInt8], path: String, overriding earlier: Settings = Settings(), holding kind: Kind = .settings
    ) {
        self.path = path
        self.kind = kind
        settings = earlier
        var previous: KeyValueFile.Entry?
        for entry in KeyValueFile(bytes, verbatimKeys: Secret.keys).entries {
            do throws(Failure) { try read(entry) } catch {
                note(Secret.concealed(error, in: entry, after: previous).message, line: entry.line)
            }
            previous = entry
            if problems.count >= Self.mostProblems {
                note("Too many problems, so the rest was not read. Is this a settings file?", line: entry.line)
                draft = nil
                isCutShort = true
                break
            }
        }
        finishRegion()
        settings.locator.regions.merge(ownRegions)
        limitWatches()
    }

    /// Whether the file gives a latitude, even for a region that has a mistake.
    package static func holdsPosition(_ bytes: [UInt8]) -> Bool {
        KeyValueFile(bytes).entries.contains { entry in
            guard case .pair(let key, _) = entry.content else { return false }
            return regionKeyAliases[key] ?? key == "lat"
        }
    }

    /// Notes one problem if too many regions are watched, and leaves those beyond the limit as plain regions.
    private mutating func limitWatches() {
        let regions = settings.locator.regions
        let surplus = regions.indices.filter { regions[$0].isWatched }.dropFirst(Self.mostWatched)
        guard let first = surplus.first else { return }
        note(Self.tooManyWatched.message, line: regionLines[regions[first].name]?.first?.line ?? 1)
        for index in surplus { settings.locator.regions[index].isWatched = false }
    }

    /// A problem as it is worded in `problems`.
    package static func problem(_ message: String, in path: String, line: Int) -> String {
        "\(path.printable), line \(String(line)): \(message)"
    }

    /// Whether `key` is that of a setting which works on every install, or of a region.
    package static func isOrdinary(key: String) -> Bool {
        Setting.all.contains { $0.name == key } || isRegionKey(key)
    }

    package static func isRegionKey(_ key: String) -> Bool { regionKeys.contains(regionKeyAliases[key] ?? key) }

    /// Whether the text between two brackets is that of a region's heading, or of one that means nothing.
    package static func isHeading(_ text: String) -> Bool {
        (generalHeadings + ["region"]).contains(text.asciiLowercased.words.first ?? "")
    }

    private mutating func note(_ message: String, line: Int) {
        problems.append(Self.problem(message, in: path, line: line))
    }

    private mutating func read(_ entry: KeyValueFile.Entry) throws(Failure) {
        switch entry.content {
        case .pair(let key, let text):
            let value = SettingValue(name: key, text: text)
            // No setting has the name of a region's key, so a setting may also stand below the regions.
            guard let setting = Setting.named(key) else { return try readRegionKey(value, line: entry.line) }
            guard kind == .settings else {
                throw Failure(
                    .settings, "This file holds only regions.", remedy: "Move '\(key)' to \(Settings.defaultPath).")
            }
            try settings.set(setting, to: value, given: &given)
        case .section(let heading):
            finishRegion()
            if Self.generalHeadings.contains(heading.asciiLowercased) { return }
            beginBadRegion(line: entry.line)
            let name = try regionName(in: heading)
            draft = RegionDraft(name: name, line: entry.line)
            regionLines[name] = [(nil, entry.line)]
        case .badHeading(let failure):
            finishRegion()
            beginBadRegion(line: entry.line)
            throw failure
        case .badLine(let failure):
            throw failure
        }
    }

    /// Collects the keys below a bad heading, so that they neither change the region above nor get messages too.
    private mutating func beginBadRegion(line: Int) { draft = RegionDraft(name: "", line: line, hasProblem: true) }

    private mutating func readRegionKey(_ value: SettingValue, line: Int) throws(Failure) {
        let key = Self.regionKeyAliases[value.name] ?? value.name
        guard Self.regionKeys.contains(key) else {
            let known = (draft == nil ? [] : Self.regionKeys) + (Setting.all + Setting.card).map { $0.name }
            throw Failure(
                .settings, "\(key.cited) is not a setting.", remedy: key.didYouMean(known) ?? "See 'man pinfix.conf'.")
        }
        guard var region = draft else {
            throw Failure(
                .settings, "'\(value.name)' belongs to a region.",
                remedy: "Put a heading such as [region home] above it.")
        }
        regionLines[region.name]?.append((key, line))
        // This mark stays if the value is rejected below. Otherwise `region`, which lacks it, replaces the draft.
        draft?.hasProblem = true
        switch key {
        case "lat": region.latitude = try value.degrees(along: .latitude).value
        case "lon": region.longitude = try value.degrees(along: .longitude).value
        case "radius": region.radius = try value.metres(Self.radii)
        default: region.isWatched = try value.flag()
        }
        draft = region
    }

    /// Returns the NAME of "region NAME", if a new region may have it.
    private func regionName(in heading: String) throws(Failure) -> String {
        let kind = String(heading.unicodeScalars.prefix { !$0.isBlank })
        let name = KeyValueFile.unquoted(String(heading.unicodeScalars.drop { !$0.isBlank }).trimmed)
        guard kind.asciiLowercased == "region", !name.isEmpty else {
            throw Failure(
                .settings, "\(heading.cited) is not a heading.", remedy: "Write [region NAME], as in [region home].")
        }
        guard name.utf8.count <= Self.longestRegionName, !name.utf8.contains(UInt8(ascii: ",")) else {
            throw Failure(
                .settings, "A region's name has at most \(String(Self.longestRegionName)) bytes and no comma.",
                remedy: "Change \(name.cited).")
        }
        guard regionLines[name] == nil else {
            throw Failure(.settings, "There is already a region \(name.cited).", remedy: "Give this one another name.")
        }
        guard regionLines.count < Self.mostRegions else {
            throw Failure(.settings, "There are more than \(String(Self.mostRegions)) regions.", remedy: "Remove some.")
        }
        return name
    }

    private mutating func finishRegion() {
        guard let region = draft.take(), !region.hasProblem else { return }
        guard let latitude = region.latitude else { return note(region, lacks: "lat") }
        guard let longitude = region.longitude, let centre = Coordinate(latitude: latitude, longitude: longitude) else {
            return note(region, lacks: "lon")
        }
        guard let radius = region.radius else { return note(region, lacks: "radius") }
        var finished = Region(name: region.name, centre: centre, radius: radius)
        finished.isWatched = region.isWatched
        ownRegions.append(finished)
    }

    private mutating func note(_ region: RegionDraft, lacks key: String) {
        note("Region \(region.name.cited) has no '\(key)'. Add it below the heading.", line: region.line)
    }
}

extension [Region] {
    /// Adds the `newer` regions. Each takes the place of the one with its name, or else goes at the end.
    package mutating func merge(_ newer: [Region]) {
        let places = Dictionary(enumerated().map { ($0.element.name, $0.offset) }) { first, _ in first }
        for region in newer {
            if let place = places[region.name] { self[place] = region } else { append(region) }
        }
    }
}
