import Glibc
import PinfixLinux
import PinfixText

/// What setup and the copy to a stick need to know of a disk that /etc/fstab or a mount unit gives a place to.
extension Mount {
    private static let tags: [String] = ["LABEL", "UUID", "PARTLABEL", "PARTUUID", "ID"]

    /// For `LABEL=LOG` and its like, the link that udev makes.
    package var device: String {
        let tag = String(source.prefix { $0 != "=" })
        let value = source.utf8.dropFirst(tag.utf8.count + 1).filter { !"\"'".utf8.contains($0) }
        let escaped = value.flatMap { byte in
            let isPlain = byte >= 0x80 || isalnum(CInt(byte)) != 0 || "#+-.:=@_".utf8.contains(byte)
            return isPlain ? [byte] : Array("\\x\(byte < 16 ? "0" : "")\(String(byte, radix: 16))".utf8)
        }
        let link = "/dev/disk/by-\(tag.asciiLowercased)/\(String(decoding: escaped, as: UTF8.self))"
        return Self.tags.contains(tag) ? link : source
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
}
