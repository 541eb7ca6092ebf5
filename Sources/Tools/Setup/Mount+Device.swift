import PinfixLinux
import PinfixText

/// What setup and the copy to a stick need to know of a disk that /etc/fstab or a mount unit names.
extension Mount {
    private static let tags: [String] = ["LABEL", "UUID", "PARTLABEL", "PARTUUID", "ID"]

    /// The path of the disk. For a source such as `LABEL=LOG`, it is the link that udev makes: /dev/disk/by-label/LOG.
    package var device: String {
        let tag = String(source.prefix { $0 != "=" })
        guard Self.tags.contains(tag) else { return source }
        let value = source.unicodeScalars.dropFirst(tag.count + 1).filter { $0 != "\"" && $0 != "'" }
        return "/dev/disk/by-\(tag.asciiLowercased)/" + value.map(Self.spelledByUdev).joined()
    }

    func isMounted(in tree: Tree) -> Bool {
        guard let status = try? Files.status(tree[folder]) else { return false }
        let parent = try? Files.status(tree[Files.folder(of: folder)])
        if status.device != parent?.device { return true }
        // A bind mount may be on the same device as its parent, so only the kernel's list shows it.
        return Mount.all(in: "/proc/self/mounts").contains { $0.folder == tree[folder] }
    }

    /// A udev rule that mounts the disk whenever it is plugged in. By itself, systemd mounts it only at boot.
    ///
    /// It is nil unless the disk is optional (`nofail`), is to be mounted by itself, and has names that need no
    /// quoting.
    var rule: String? {
        guard options.contains("nofail"), !options.contains("noauto") else { return nil }
        guard device.isPath(within: "/dev/disk"), (device + folder).isAlphanumeric(orIn: "/_-.:") else { return nil }
        return Self.rule(mounting: String(device.dropFirst("/dev/".count)), on: folder)
    }

    /// `link` is the disk's path without /dev/.
    static func rule(mounting link: String, on folder: String) -> String {
        #"ACTION=="add", SUBSYSTEM=="block", SYMLINK=="\#(link)", RUN+="/bin/systemctl --no-block start \#(folder)""#
    }

    /// In the name of a link, udev writes most ASCII punctuation as \xHH.
    private static func spelledByUdev(_ scalar: Unicode.Scalar) -> String {
        let character = String(scalar)
        if !scalar.isASCII || character.isAlphanumeric(orIn: "#+-.:=@_") { return character }
        let digits = String(scalar.value, radix: 16)
        return digits.count == 1 ? "\\x0" + digits : "\\x" + digits
    }
}
