import PinfixLinux
import PinfixText
import PinfixTextFile

/// The settings that the files add up to: the one in /etc, then the one on the boot partition, which any PC can edit.
package struct SettingsFiles {
    private(set) var settings: Settings = Settings()
    private(set) var problems: [String] = []
    /// Why the file that the user named could not be read, if it could not. It is among the problems too.
    private(set) var namedFileFailure: Failure?
    /// Whether this user may not read the main file. A file that holds regions is closed to most users.
    private(set) var isDenied: Bool = false

    /// A file that is `named` must exist. It is the only one that is read, unless it is the usual file in /etc.
    init(named: String?, root: String) {
        do throws(Failure) { try read(named ?? root + Settings.defaultPath) } catch {
            if named != nil { namedFileFailure = Failure(.settings, error.cause, remedy: error.remedy) }
            if named != nil || !error.isMissing { problems.append(error.message) }
            if error.isPermission { isDenied = true }
        }
        settings.isOnCard = Self.readsBootFile(named: named) && Files.exists(root + CardPaths.settings)
        if settings.isOnCard {
            readCard(root: root)
        } else if Self.readsBootFile(named: named) {
            readBootFile(root: root)
        }
        settings.namedFile = named
        if named == nil { settings.servicesOutput = settings.output }
    }

    /// The files that are read, in their order. The first may be missing.
    static func paths(named: String?) -> [String] {
        [named ?? Settings.defaultPath] + (readsBootFile(named: named) ? bootFiles().prefix(1) : [])
    }

    private static func readsBootFile(named: String?) -> Bool { named == nil || named == Settings.defaultPath }

    /// The settings files that exist on the boot partition. Only the first is read.
    ///
    /// pinfix.conf.txt counts, because Notepad adds .txt to the name of a new file, and Windows then hides that.
    package static func bootFiles(root: String = "") -> [String] {
        let isOldLayout = Files.exists(root + "/boot/config.txt") && !Files.exists(root + "/boot/firmware/config.txt")
        let folders = ["/boot/firmware"] + (isOldLayout ? ["/boot"] : [])
        return folders.flatMap { ["\(root)\($0)/pinfix.conf", "\(root)\($0)/pinfix.conf.txt"] }.filter(Files.exists)
    }

    /// The problem of a second file among `bootFiles`, if there is one.
    package static func rivalry(among found: [String]) -> String? {
        guard found.count > 1 else { return nil }
        return "\(found[1].printable) is not read, as \(found[0].printable) is there too. Delete one."
    }

    /// On the card image, the boot has already sorted the file into the lines that can be used and a list of mistakes.
    private mutating func readCard(root: String) {
        do throws(Failure) {
            let mistakes = try Files.read(root + CardPaths.mistakes, limit: KeyValueFile.sizeLimit)
            let usable = try Files.read(root + CardPaths.settings, limit: 2 * KeyValueFile.sizeLimit)
            problems += EditableText(mistakes).lines.map { $0.text }
            settings = SettingsFile(usable, path: CardPaths.settings, overriding: settings).settings
        } catch {
            problems.append(error.message)
        }
    }

    private mutating func readBootFile(root: String) {
        let found = Self.bootFiles(root: root)
        guard let path = found.first else { return }
        if let problem = Self.rivalry(among: found) { problems.append(problem) }
        do throws(Failure) { try read(path) } catch { problems.append(error.message) }
    }

    private mutating func read(_ path: String) throws(Failure) {
        let file = SettingsFile(try Files.read(path, limit: KeyValueFile.sizeLimit), path: path, overriding: settings)
        settings = file.settings
        problems += file.problems
    }
}
