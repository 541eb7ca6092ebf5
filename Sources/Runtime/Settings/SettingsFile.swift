import Geo
import PinfixLinux
import PinfixLocation
import PinfixText
import PinfixTextFile

/// The meaning of a settings file. Each bad line is noted and leaves its setting at the default.
package struct SettingsFile {
    private struct RegionDraft {
        let name: String
        let line: Int
        var latitude: Double?
        var longitude: Double?
        var radius: Metres?
        var isWatched: Bool = false
        var hasProblem: Bool = false
    }

    package private(set) var settings: Settings = Settings()
    /// Each names the file, the line and the remedy.
    package private(set) var problems: [String] = []

    /// The lines of each region: its heading, which has no key, and then its keys.
    private(set) var regionLines: [String: [(key: String?, line: Int)]] = [:]

    static let regionKeys: [String] = ["lat", "lon", "radius", "watch"]
    private static let radii: ClosedRange<Double> = 0.1...2e7
    private static let mostProblems: Int = 20
    private static let mostRegions: Int = 10_000

    private let path: String
    private var draft: RegionDraft?
    private var regionNames: Set<String> = []

    package init(_ bytes: [UInt8], path: String) {
        self.path = path
        for entry in KeyValueFile(bytes).entries {
            do throws(Failure) {
                switch entry.content {
                case .pair(let key, let text): try read(key, text, line: entry.line)
                case .section(let heading): try begin(heading, at: entry)
                case .badLine(let failure): throw failure
                case .badHeading(let failure):
                    finishRegion()
                    draft = RegionDraft(name: "", line: entry.line, hasProblem: true)
                    throw failure
                }
            } catch {
                note(error.message, line: entry.line)
            }
            guard problems.count < Self.mostProblems else {
                note("Too many problems, so the rest was not read. Is this a settings file?", line: entry.line)
                return
            }
        }
        finishRegion()
    }

    /// The value of `--radius`, read as the file's is.
    package static func radius(flag text: String) throws(Failure) -> Metres {
        do throws(Failure) { return try SettingValue(name: "--radius", text: text).metres(radii) } catch {
            throw Failure(.usage, error.message)
        }
    }

    private mutating func note(_ message: String, line: Int) {
        problems.append("\(path.printable), line \(String(line)): \(message)")
    }

    /// No setting shares a key with a region, so one that is added below the regions still counts.
    private mutating func read(_ key: String, _ text: String, line: Int) throws(Failure) {
        let value = SettingValue(name: key, text: text)
        if let setting = Setting.named(key) { return try settings.apply(setting, value) }
        guard (Self.regionKeys + ["latitude", "longitude", "lng"]).contains(key) else {
            let known = (draft == nil ? [] : Self.regionKeys) + Setting.all.map { $0.name }
            let hint = key.suggestion(among: known)
            throw Failure(.settings, "\(key.cited) is not a setting.\(hint.isEmpty ? " See 'man pinfix'." : hint)")
        }
        guard var region = draft else {
            throw Failure(
                .settings, "'\(key)' belongs to a region.", remedy: "Put a heading such as [region home] above it.")
        }
        draft?.hasProblem = true
        switch key {
        case "radius": region.radius = try value.metres(Self.radii)
        case "watch": region.isWatched = try value.flag()
        case "lat", "latitude": region.latitude = try value.degrees(-90...90, positive: "n", negative: "s").value
        default: region.longitude = try value.degrees(-180...180, positive: "e", negative: "w").value
        }
        draft = region
        regionLines[region.name]?.append((Self.regionKeys.first { key.hasPrefix($0) } ?? "lon", line))
    }

    private mutating func begin(_ heading: String, at entry: KeyValueFile.Entry) throws(Failure) {
        finishRegion()
        let kind = String(heading.unicodeScalars.prefix { !$0.isBlank })
        if ["pinfix", "general", "settings"].contains(heading.asciiLowercased) { return }
        let name = KeyValueFile.unquoted(String(heading.unicodeScalars.drop { !$0.isBlank }).trimmed)
        // Its keys then have somewhere to go, and cause no further complaints.
        draft = RegionDraft(name: name, line: entry.line, hasProblem: true)
        guard kind.asciiLowercased == "region", !name.isEmpty else {
            throw Failure(
                .settings, "\(heading.cited) is not a heading.", remedy: "Write [region NAME], as in [region home].")
        }
        guard name.utf8.count <= 100, !name.utf8.contains(UInt8(ascii: ",")) else {
            throw Failure(
                .settings, "A region's name has at most 100 bytes and no comma.", remedy: "Change \(name.cited).")
        }
        guard regionNames.insert(name).inserted else {
            throw Failure(.settings, "There is already a region \(name.cited).", remedy: "Give this one another name.")
        }
        guard regionNames.count <= Self.mostRegions else {
            throw Failure(.settings, "There are more than \(String(Self.mostRegions)) regions.", remedy: "Remove some.")
        }
        draft?.hasProblem = false
        regionLines[name] = [(nil, entry.line)]
    }

    private mutating func finishRegion() {
        guard let region = draft else { return }
        draft = nil
        if region.hasProblem { return }
        guard let latitude = region.latitude, let longitude = region.longitude, let radius = region.radius,
            let centre = Coordinate(latitude: latitude, longitude: longitude)
        else {
            let missing = region.latitude == nil ? "lat" : region.longitude == nil ? "lon" : "radius"
            return note("Region \(region.name.cited) has no '\(missing)'. Add it below the heading.", line: region.line)
        }
        var finished = Region(name: region.name, centre: centre, radius: radius)
        finished.isWatched = region.isWatched
        settings.locator.regions.append(finished)
    }
}
