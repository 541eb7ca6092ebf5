import PinfixLinux
import PinfixSettings
import PinfixText
import PinfixTextFile

/// The card's pinfix.conf, sorted into the lines that can be used and the mistakes.
///
/// A line that cannot work on the card is left out, so that its setting keeps the default and the fixes go on.
struct CardFile {
    /// A file with more mistakes is probably no settings file, and a status must stay short enough to send.
    private static let mostMistakes: Int = 21

    /// Everything that the usable lines set, with the passwords.
    private(set) var settings: Settings = Settings()
    /// The usable lines that the service may see: no password, no comment line and no line that is not understood.
    private(set) var servicesLines: [String] = []
    private var allMistakes: [String] = []

    var mistakes: [String] { Array(allMistakes.prefix(Self.mostMistakes)) }

    init(in tree: Tree) {
        let found = SettingsFiles.bootFiles(root: tree.prefix)
        if let problem = SettingsFiles.rivalry(among: found) { note(problem) }
        if let path = found.first {
            do throws(Failure) {
                sort(try Files.read(path, limit: KeyValueFile.sizeLimit), name: Files.name(of: path), in: tree)
            } catch {
                note(error.message)
            }
        }
        let folders = (tree.has(CardPaths.maps) ? [CardPaths.maps] : []) + [Settings.defaultIndex]
        // These come first, because the reading of a file ends at its twentieth mistake.
        let named = settings.namedIndexes.map(CardLimits.absolute)
        let indexLines = folders.filter { !named.contains($0) }.map { "index = " + $0 }
        servicesLines = indexLines + servicesLines
    }

    mutating func note(_ mistake: String) { allMistakes.append(mistake) }

    private mutating func sort(_ bytes: [UInt8], name: String, in tree: Tree) {
        let whole = SettingsFile(bytes, path: name)
        allMistakes += whole.problems
        let limits = CardLimits(whole.settings, in: tree)
        var usableLines: [String] = []
        for entry in KeyValueFile(bytes, verbatimKeys: Secret.keys).entries {
            switch entry.content {
            case .badLine: continue
            case .section, .badHeading: break
            case .pair(let key, _) where SettingsFile.isRegionKey(key): break
            case .pair(let key, _):
                let alone = SettingsFile(Array(entry.text.utf8), path: name)
                guard alone.problems.isEmpty else { continue }
                do throws(Failure) { try limits.check(key, in: alone.settings) } catch {
                    note(SettingsFile.problem(Secret.concealed(error, in: entry).message, in: name, line: entry.line))
                    continue
                }
            }
            usableLines.append(entry.text)
            if let line = Self.servicesLine(for: entry) { servicesLines.append(line) }
        }
        settings = SettingsFile(Array(usableLines.joined(separator: "\n").utf8), path: name).settings
    }

    private static func servicesLine(for entry: KeyValueFile.Entry) -> String? {
        switch entry.content {
        case .pair(let key, _): SettingsFile.isOrdinary(key: key) ? entry.text : nil
        case .section(let heading) where SettingsFile.isHeading(heading): "[\(heading)]"
        // A bad heading must stay bad, or the keys below it would change the region above it.
        case .section, .badHeading: "["
        case .badLine: nil
        }
    }
}
