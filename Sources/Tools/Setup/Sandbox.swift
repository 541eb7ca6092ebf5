import Glibc
import PinfixLinux
import PinfixText

/// What the service's unit must be allowed beyond its own folder.
package struct Sandbox {
    package static let user: String = "pinfix"
    package static let group: String = "dialout"
    package static let dropInPath: String = "/etc/systemd/system/pinfix.service.d/50-pinfix-setup.conf"
    static let rulePath: String = "/etc/udev/rules.d/61-pinfix-activity-led.rules"
    static let mountRulePath: String = "/etc/udev/rules.d/62-pinfix-mount.rules"
    /// Looking up a host's name asks the kernel for the board's own addresses, over netlink.
    package static let networkLines: [String] = [
        "PrivateNetwork=no", "IPAddressDeny=", "RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK",
    ]

    private static let heading: String =
        "# Written by pinfix setup, from its settings. Put your own lines in another file."

    private let tree: Tree
    private let leds: [String]
    /// Those that the unit does not allow already.
    let folders: [WrittenFolder]

    package init(output: String, readable: String? = nil, latest: String? = nil, activityLEDs: [String], in tree: Tree)
        throws(Failure)
    {
        self.tree = tree
        leds = activityLEDs
        if let odd = leds.first(where: { !$0.utf8.allSatisfy { isalnum(CInt($0)) != 0 || ":_-.".utf8.contains($0) } }) {
            throw Failure(
                .settings, "\(odd.cited) is not the name of an LED.", remedy: "Correct activity-led in the board file.")
        }
        var folders: [WrittenFolder] = []
        for (setting, file) in [("output", output), ("readable", readable), ("latest", latest)] {
            guard let file, let folder = try WrittenFolder(of: file, setting: setting, in: tree) else { continue }
            if !folders.contains(where: { $0.path == folder.path }) { folders.append(folder) }
        }
        self.folders = folders
    }

    /// Whether the unit may write its files. A drop-in of the user's own that opens any path is trusted.
    package var allowsOutput: Bool {
        let present = tree.lines(of: Self.dropInPath)
        return folders.allSatisfy { folder in
            [folder.unitLines, folder.unitLines(opening: folder.path)].contains { $0.allSatisfy(present.contains) }
        }
            || tree.linesBeside(Self.dropInPath).contains {
                $0.hasPrefix("ReadWritePaths") || $0.hasPrefix("BindPaths")
            }
    }

    /// Whether setup's drop-in has these lines. One of the user's own that sets any of their keys is trusted.
    package static func allows(_ lines: [String], in tree: Tree) -> Bool {
        let keys = lines.map { $0.prefix { $0 != "=" } }
        return lines.allSatisfy(tree.lines(of: dropInPath).contains)
            || tree.linesBeside(dropInPath).contains { keys.contains($0.prefix { $0 != "=" }) }
    }

    package static func isInHome(_ path: String) -> Bool {
        ["/home", "/root", "/run/user"].contains(where: path.isPath)
    }

    /// `more` are the lines that the receiver and its sharing need.
    func dropIn(with more: [String]) -> [UInt8]? {
        // ProtectKernelTunables= closes /sys. systemd follows these links to the LED's real folder.
        let lines = leds.map { "ReadWritePaths=" + Self.optional("/sys/class/leds/" + $0) } + folderLines + more
        return lines.isEmpty ? nil : Self.file(["[Service]"] + lines.withoutRepeats)
    }

    var folderLines: [String] { folders.flatMap { $0.unitLines }.withoutRepeats }

    var mountRule: [UInt8]? {
        let lines = folders.compactMap { $0.mount?.rule }.withoutRepeats
        return lines.isEmpty ? nil : Self.file(lines)
    }

    var rule: [UInt8]? {
        guard !leds.isEmpty else { return nil }
        let files = "/sys%p/brightness /sys%p/trigger"
        let match = "ACTION!=\"remove\", SUBSYSTEM==\"leds\", KERNEL==\"\(leds.joined(separator: "|"))\""
        return Self.file(["\(match), RUN+=\"/bin/chgrp gpio \(files)\", RUN+=\"/bin/chmod g+w \(files)\""])
    }

    package var notes: [String] { folders.flatMap { $0.notes } }

    /// A path in a unit file's spelling. With the dash, a missing one does not stop the service.
    static func optional(_ path: String) -> String {
        let escaped = path.unicodeScalars.map { scalar in
            scalar == "%" ? "%%" : scalar == "\"" || scalar == "\\" ? "\\" + String(scalar) : String(scalar)
        }
        return "\"-\(escaped.joined())\""
    }

    static func file(_ lines: [String]) -> [UInt8] { ([heading] + lines).flatMap { Array($0.utf8) + [0x0A] } }
}
