import Geocoder
import PinfixControl
import PinfixLinux
import PinfixSettings
import PinfixText

/// Gives each extract on the card an index on the data partition, and deletes the indexes of extracts that have gone.
package struct MapKeeper {
    /// The other formats that download sites offer, and what browsers call a download that has not finished.
    private static let wrongEndings: [String] = [".zip", ".gpkg", ".shp", ".crdownload", ".part", ".download"]

    private let root: String
    private let settings: Settings
    /// The folder of the indexes. On the card, nothing else writes there.
    private let folder: String
    private var extracts: [Extract] = []
    /// If an extract cannot be read, its index cannot be told from that of one which has gone. Nothing is deleted then.
    private var hasUnreadableMap: Bool = false
    private var problems: [String] = []

    /// `root` is the folder that stands for `/`.
    package init(settings: Settings, root: String) {
        self.root = root
        self.settings = settings
        folder = root + Settings.defaultIndex
    }

    package mutating func run() throws(Failure) {
        try findExtracts()
        reportMapsElsewhere()
        reportWrongDownloads()
        for extract in try tidy().unbuilt {
            if let message = earlierVerdict(on: extract) { report(message) } else { try build(extract) }
        }
        try keepProblems()
    }

    /// An extract counts at the top of the card too, since people drop it there.
    private mutating func findExtracts() throws(Failure) {
        let paths = try Extract.paths(in: root + CardPaths.maps) + Extract.paths(in: root + CardPaths.drive)
        for path in paths where (try? Files.status(path))?.kind != .directory {
            do throws(Failure) {
                let extract = try Extract(reading: path)
                if !extracts.contains(where: { $0.indexName == extract.indexName }) { extracts.append(extract) }
            } catch {
                report("\(error.cause) Copy the extract to the card again.")
                hasUnreadableMap = true
            }
        }
    }

    @discardableResult private func tidy() throws(Failure) -> MapChores {
        let sound = Geocoder(indexPaths: [folder]).indexes().filter { $0.problem == nil }
        let chores = MapChores(
            extracts: extracts, stored: try Files.names(in: folder),
            soundIndexes: Set(sound.map { Files.name(of: $0.path) }))
        for name in chores.deletions where !hasUnreadableMap { try? Files.remove("\(folder)/\(name)") }
        return chores
    }

    private func earlierVerdict(on extract: Extract) -> String? {
        Extract.Verdict.allCases.compactMap { Files.attribute("\(folder)/\(extract.verdictName($0))") }.first
    }

    private mutating func build(_ extract: Extract) throws(Failure) {
        switch MapBuild(extract: extract, folder: folder).run(report: { tell(.working(progress: $0)) }) {
        case .built:
            Console.warn("Indexed \(extract.path.printable).")
            // The index that this one replaces must be gone before the service looks the place up again.
            try tidy()
            tell(.built)
        case .failed(let message, let verdict):
            report(message)
            guard let verdict else { return }
            try? Files.replace("\(folder)/\(extract.verdictName(verdict))", with: Array(message.utf8))
        }
    }

    /// An extract in a folder of `maps`, or in one that the `index` setting names, would silently go unused.
    private mutating func reportMapsElsewhere() {
        let others = settings.indexPaths.map { $0.hasPrefix("/") ? root + $0 : "\(root)\(CardPaths.drive)/\($0)" }
        let indexed = [CardPaths.maps, CardPaths.drive].compactMap { Files.resolved(root + $0) }
        for place in others + contentsOfMaps where !indexed.contains(Files.resolved(place) ?? place) {
            for path in (try? Extract.paths(in: place)) ?? [] {
                report("\(path.printable) is not indexed where it is. Move it to the folder 'maps' on the card.")
            }
        }
    }

    private mutating func reportWrongDownloads() {
        for path in contentsOfMaps where Self.wrongEndings.contains(where: path.asciiLowercased.hasSuffix) {
            report(
                "\(Files.name(of: path).cited) is no extract that the box can read. Replace it with a whole .osm.pbf."
            )
        }
    }

    /// The paths of all that is visible in the folder `maps`.
    private var contentsOfMaps: [String] {
        let names = (try? Files.names(in: root + CardPaths.maps)) ?? []
        return names.filter { !$0.hasPrefix(".") }.map { "\(root)\(CardPaths.maps)/\($0)" }
    }

    private mutating func report(_ message: String) {
        Console.warn(message)
        problems.append(message)
        // The user may cut the power as soon as the LED shows the failure, while another extract is being indexed.
        let kept = (Files.attribute(problemsPath) ?? "").split(separator: "\n")
        if !kept.contains(message[...]) { try? keepProblems() }
        tell(.failed(message))
    }

    private var problemsPath: String { "\(folder)/\(MapChores.problemsName)" }

    private func keepProblems() throws(Failure) {
        let text = problems.joined(separator: "\n")
        if Files.attribute(problemsPath) ?? "" != text { try Files.replace(problemsPath, with: Array(text.utf8)) }
    }

    /// The work goes on if no service is running.
    private func tell(_ news: MapNews) { _ = try? ControlClient.ask(.maps(news), socket: settings.socket) }
}
