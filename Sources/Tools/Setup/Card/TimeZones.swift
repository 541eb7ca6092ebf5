import PinfixLinux
import PinfixText

/// The time zones that tzdata has installed.
struct TimeZones {
    private static let folder: String = "/usr/share/zoneinfo"

    private let tree: Tree
    private let names: [String]

    init(in tree: Tree) {
        self.tree = tree
        // In tzdata.zi, a zone is "Z NAME RULES…", and another name for one is "L ZONE NAME".
        let bytes = (try? tree.read(Self.folder + "/tzdata.zi")) ?? []
        names = bytes.split(separator: UInt8(ascii: "\n")).compactMap { line in
            guard line.starts(with: "Z ".utf8) || line.starts(with: "L ".utf8) else { return nil }
            let words = line.split(separator: UInt8(ascii: " "))
            let name = words.dropFirst(line.starts(with: "Z ".utf8) ? 1 : 2).first
            return name.map { String(decoding: $0, as: UTF8.self) }
        }
    }

    /// The path of the zone's file. The name may be in any case, with spaces for underscores.
    func path(of zone: String) throws(Failure) -> String {
        let typed = String(zone.trimmed.asciiLowercased.map { $0 == " " ? "_" : $0 })
        if let name = names.first(where: { $0.asciiLowercased == typed }), tree.has("\(Self.folder)/\(name)") {
            return "\(Self.folder)/\(name)"
        }
        let advice = "Name a region and its largest city, as in Europe/Berlin or America/New_York."
        throw Failure(
            .settings, "\(zone.cited) is not a time zone.",
            remedy: nearest(to: typed).map { "Did you mean '\($0)'?" } ?? advice)
    }

    /// Only the cities are compared, since the region is often left out or wrong. An offset such as UTC+1 gets no
    /// suggestion, because the zone with the nearest spelling would be hours away.
    private func nearest(to typed: String) -> String? {
        guard !typed.unicodeScalars.contains(where: { $0.isDigit }) else { return nil }
        let places = names.filter { $0.contains("/") && !$0.hasPrefix("Etc/") && tree.has("\(Self.folder)/\($0)") }
        let cities = places.map { Files.name(of: $0).asciiLowercased }
        let typedCity = Files.name(of: typed)
        // Any abbreviation, such as PST, lies within two letters of some short city.
        guard typedCity.count > 4 || cities.contains(typedCity) else { return nil }
        return typedCity.nearestSpelling(among: cities).flatMap(cities.firstIndex).map { places[$0] }
    }
}
