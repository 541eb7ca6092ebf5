import Glibc
import PinfixLinux

/// A disk that /etc/fstab or a mount unit gives a place to.
struct NamedMount: Equatable {
    private static let unitFolder: String = "/etc/systemd/system"
    private static let tags: [String] = ["LABEL", "UUID", "PARTLABEL", "PARTUUID", "ID"]

    /// For `LABEL=LOG` and its like, the link that udev makes.
    let device: String
    let folder: String
    let options: [String]

    init(source: String, folder: String, options: String) {
        let tag = String(source.prefix { $0 != "=" })
        let value = source.utf8.dropFirst(tag.utf8.count + 1).filter { !"\"'".utf8.contains($0) }
        let escaped = value.flatMap { byte in
            let isPlain = byte >= 0x80 || isalnum(CInt(byte)) != 0 || "#+-.:=@_".utf8.contains(byte)
            return isPlain ? [byte] : Array("\\x\(byte < 16 ? "0" : "")\(String(byte, radix: 16))".utf8)
        }
        let link = "/dev/disk/by-\(tag.asciiLowercased)/\(String(decoding: escaped, as: UTF8.self))"
        device = Self.tags.contains(tag) ? link : source
        self.folder = folder.utf8.count > 1 && folder.hasSuffix("/") ? String(folder.dropLast()) : folder
        self.options = options.split(separator: ",").map { String($0) }
    }

    static func all(in tree: Tree) -> [NamedMount] {
        let names = ((try? Files.names(in: tree[unitFolder])) ?? []).filter { $0.hasSuffix(".mount") }
        let units = names.map { name in
            let lines = tree.lines(of: "\(unitFolder)/\(name)")
            func value(_ key: String) -> String {
                lines.last { $0.prefix { $0 != "=" }.trimmed == key }?.drop { $0 != "=" }.dropFirst().trimmed ?? ""
            }
            return NamedMount(source: value("What"), folder: value("Where"), options: value("Options"))
        }
        let table = tree.lines(of: "/etc/fstab").filter { !$0.hasPrefix("#") }.compactMap { line -> NamedMount? in
            let fields = line.split { $0 == " " || $0 == "\t" }.map(unescaped)
            guard fields.count >= 2 else { return nil }
            return NamedMount(source: fields[0], folder: fields[1], options: fields.dropFirst(3).first ?? "")
        }
        return table + units
    }

    func isMounted(in tree: Tree) -> Bool {
        guard let device = try? Files.status(tree[folder]).device else { return false }
        // A bind mount may have its parent's device.
        return device != (try? Files.status(tree[Files.folder(of: folder)]).device)
            || Mount.all(in: "/proc/self/mounts").contains { $0.folder == tree[folder] }
    }

    /// A udev rule that mounts it whenever it comes, as systemd does so only at boot. Nil unless it is a disk that the
    /// system may boot without, and its names need no quoting.
    var rule: String? {
        let isPlain = (device + folder).utf8.allSatisfy { isalnum(CInt($0)) != 0 || "/_-.:".utf8.contains($0) }
        guard isPlain, device.isPath(within: "/dev/disk"), options.contains("nofail"), !options.contains("noauto")
        else { return nil }
        return "ACTION==\"add\", SUBSYSTEM==\"block\", SYMLINK==\"\(device.dropFirst("/dev/".count))\", "
            + "RUN+=\"/bin/systemctl --no-block start \(folder)\""
    }

    /// fstab writes a space as \040.
    private static func unescaped(_ field: Substring) -> String {
        let parts = field.split(separator: "\\", omittingEmptySubsequences: false)
        return parts.prefix(1).joined()
            + parts.dropFirst().map { $0.hasPrefix("040") ? " " + $0.dropFirst(3) : "\\" + $0 }.joined()
    }
}
