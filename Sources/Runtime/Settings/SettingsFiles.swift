import Geo
import PinfixLinux
import PinfixLocation
import PinfixText
import PinfixTextFile

/// The settings that the files add up to: the one in /etc, then the one on the boot partition, which any PC can edit.
package struct SettingsFiles {
    private(set) var settings: Settings = Settings()
    private(set) var problems: [String] = []

    /// A file that is `named` is the only one, and must exist.
    init(named: String?, root: String) {
        let main = named ?? root + Settings.defaultPath
        if let bytes = read(main, mayBeMissing: named == nil) {
            let file = SettingsFile(bytes, path: main)
            settings = file.settings
            problems = file.problems
        }
        guard named == nil || named == Settings.defaultPath else { return }
        let found = Self.bootFiles(root: root)
        if found.count > 1 {
            problems.append("\(found[1].printable) is not read, as \(found[0].printable) is there too. Delete one.")
        }
        if let path = found.first, let bytes = read(path, mayBeMissing: true) { override(with: bytes, from: path) }
    }

    /// Notepad adds .txt to a new file's name, and Windows then hides that.
    package static func bootFiles(root: String = "") -> [String] {
        let isOldLayout = Files.exists(root + "/boot/config.txt") && !Files.exists(root + "/boot/firmware/config.txt")
        let folders = ["/boot/firmware"] + (isOldLayout ? ["/boot"] : [])
        return folders.flatMap { ["\(root)\($0)/pinfix.conf", "\(root)\($0)/pinfix.conf.txt"] }.filter(Files.exists)
    }

    private mutating func read(_ path: String, mayBeMissing: Bool) -> [UInt8]? {
        do { return try Files.read(path, limit: KeyValueFile.sizeLimit) } catch {
            if !(error.isMissing && mayBeMissing) { problems.append(error.message) }
            return nil
        }
    }

    /// A bad line leaves the earlier file's value. A region replaces the one of the same name.
    private mutating func override(with bytes: [UInt8], from path: String) {
        let file = SettingsFile(bytes, path: path)
        problems += file.problems
        var overridden: Set<String> = []
        for entry in KeyValueFile(bytes).entries {
            guard case .pair(let key, let text) = entry.content, let setting = Setting.named(key) else { continue }
            var changed = settings
            if !overridden.contains(key) { changed.prepareToOverride([key]) }
            guard (try? changed.apply(setting, SettingValue(name: key, text: text))) != nil else { continue }
            settings = changed
            overridden.insert(key)
        }
        let names = Set(file.settings.locator.regions.map { $0.name })
        settings.locator.regions =
            settings.locator.regions.filter { !names.contains($0.name) } + file.settings.locator.regions
    }
}
