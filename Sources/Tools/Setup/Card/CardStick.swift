import PinfixLinux
import PinfixText

/// A USB stick that a setting names by a path such as /media/LOG/fixes.log. The card has no fstab that a PC could edit.
struct CardStick: Hashable {
    private static let parent: String = "/media"

    /// The name that the stick was given on a PC.
    private let label: String

    var folder: String { "\(Self.parent)/\(label)" }

    /// Returns nil if the path is not on a stick.
    init?(holding path: String) throws(Failure) {
        let parts = path.split(separator: "/")
        guard path.isPath(within: Self.parent), parts.count >= 2 else { return nil }
        label = String(parts[1])
        // The card's own drive is named PINFIX.
        guard label.isAlphanumeric(orIn: "_-"), label.asciiLowercased != "pinfix" else {
            throw Failure(
                .settings, "The box cannot use a stick that is named \(label.cited).",
                remedy: "Rename it with only letters and digits, as in LOG, and use that name here.")
        }
    }

    /// systemd names a mount unit after its folder, with `-` for a slash and `\x2d` for a dash.
    var unitPath: String {
        let escaped = label.map { $0 == "-" ? "\\x2d" : String($0) }.joined()
        return "\(Unit.folder)/media-\(escaped).mount"
    }

    /// FAT and exFAT have no owners, so the options give the whole stick to the service.
    var unitLines: [String] {
        [
            "[Mount]", "What=/dev/disk/by-label/\(label)", "Where=\(folder)",
            "Options=nofail,noatime,noexec,nosuid,nodev,uid=\(Sandbox.user),gid=\(Sandbox.group),umask=007",
        ]
    }

    /// Windows turns the name of a FAT stick into capitals. The first rule links it under the name that was typed too.
    var ruleLines: [String] {
        let pattern = label.map { $0.isLetter ? "[\($0.lowercased())\($0.uppercased())]" : String($0) }.joined()
        let link = "disk/by-label/" + label
        return [
            #"ACTION!="remove", SUBSYSTEM=="block", ENV{ID_FS_LABEL}=="\#(pattern)", SYMLINK+="\#(link)""#,
            Mount.rule(mounting: link, on: folder),
        ]
    }
}
