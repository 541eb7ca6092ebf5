import PinfixLinux
import PinfixText
import PinfixTextFile

extension Mount {
    private static let unitFolders: [String] = ["/etc/systemd/system", "/run/systemd/system"]
    private static let largestUnit: Int = 65536

    /// The mounts that /etc/fstab and systemd's mount units name, whether they are mounted or not. `root` is the
    /// folder that stands for `/`. Each mount's folder is absolute, and does not end in a slash.
    package static func named(root: String = "") -> [Mount] {
        var mounts = all(in: root + "/etc/fstab")
        for folder in unitFolders {
            let names = (try? Files.names(in: root + folder)) ?? []
            mounts += names.filter { $0.hasSuffix(".mount") }.compactMap { Mount(unit: "\(root)\(folder)/\($0)") }
        }
        // A swap partition has "none" in place of a folder.
        return mounts.filter { $0.folder.hasPrefix("/") }.map { mount in
            var tidy = mount
            tidy.folder = "/" + mount.folder.split(separator: "/").joined(separator: "/")
            return tidy
        }
    }

    private init?(unit path: String) {
        var values: [String: String] = [:]
        for entry in KeyValueFile((try? Files.read(path, limit: Self.largestUnit)) ?? []).entries {
            if case .pair(let key, let value) = entry.content { values[key] = value }
        }
        guard let folder = values["where"] else { return nil }
        self.init(
            source: values["what"] ?? "", folder: folder, type: values["type"] ?? "",
            options: values["options"]?.words ?? [])
    }
}
