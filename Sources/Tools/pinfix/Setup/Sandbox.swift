import Glibc
import PinfixLinux

/// What the service's unit must be allowed beyond its own folder.
struct Sandbox {
    static let user: String = "pinfix"
    static let group: String = "dialout"
    static let dropInPath: String = "/etc/systemd/system/pinfix.service.d/50-pinfix-setup.conf"
    static let rulePath: String = "/etc/udev/rules.d/61-pinfix-activity-led.rules"
    /// Looking up a host's name asks the kernel for the board's own addresses, over netlink.
    static let networkLines: [String] = [
        "PrivateNetwork=no", "IPAddressDeny=", "RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK",
    ]

    private static let heading: String =
        "# Written by pinfix setup, from its settings. Put your own lines in another file."

    private let tree: Tree
    private let leds: [String]
    /// The journal's folder, if the unit does not allow it already.
    private let folder: String?

    init(output: String, activityLEDs: [String], in tree: Tree) throws(Failure) {
        self.tree = tree
        leds = activityLEDs
        if let odd = leds.first(where: { !$0.utf8.allSatisfy { isalnum(CInt($0)) != 0 || ":_-.".utf8.contains($0) } }) {
            throw Failure(.settings, "\(odd.cited) is not the name of an LED. Correct activity-led in the board file.")
        }
        guard output.hasPrefix("/"), output.printable == output else {
            throw Failure(.settings, "output is \(output.cited). The service needs a plain path that begins with /.")
        }
        let folder = Files.folder(of: tree.resolved(output) ?? output)
        guard folder != "/",
            !["/dev", "/proc", "/sys"].contains(where: folder.isPath) || folder.isPath(within: "/dev/shm")
        else { throw Failure(.settings, "The service cannot keep a journal in \(folder). Choose another output.") }
        self.folder = ["/var/lib/pinfix", "/run/pinfix"].contains(where: folder.isPath) ? nil : folder
    }

    /// Whether the unit may write the journal. A drop-in of the user's own that opens any path is trusted.
    var allowsOutput: Bool {
        outputLines.allSatisfy(tree.lines(of: Self.dropInPath).contains)
            || tree.linesBeside(Self.dropInPath).contains {
                $0.hasPrefix("ReadWritePaths") || $0.hasPrefix("BindPaths")
            }
    }

    /// Whether setup's drop-in has these lines. One of the user's own that sets any of their keys is trusted.
    static func allows(_ lines: [String], in tree: Tree) -> Bool {
        let keys = lines.map { $0.prefix { $0 != "=" } }
        return lines.allSatisfy(tree.lines(of: dropInPath).contains)
            || tree.linesBeside(dropInPath).contains { keys.contains($0.prefix { $0 != "=" }) }
    }

    static func isInHome(_ path: String) -> Bool { ["/home", "/root", "/run/user"].contains(where: path.isPath) }

    /// `more` are the lines that the receiver and its sharing need.
    func dropIn(with more: [String]) -> [UInt8]? {
        // ProtectKernelTunables= closes /sys. systemd follows these links to the LED's real folder.
        var lines = leds.map { "ReadWritePaths=" + Self.optional("/sys/class/leds/" + $0) } + outputLines
        for line in more where !lines.contains(line) { lines.append(line) }
        return lines.isEmpty ? nil : Self.file(["[Service]"] + lines)
    }

    private var outputLines: [String] {
        guard let folder else { return [] }
        // The whole of it, because the service must make its folder again after each boot.
        if let temporaryFolder { return ["PrivateTmp=no", "ReadWritePaths=" + Self.optional(temporaryFolder)] }
        guard Self.isInHome(folder) else {
            return ["ReadWritePaths=" + Self.optional(folder)]
        }
        // Nothing can be opened up below ProtectHome=yes. This hides the rest just as well.
        return ["ProtectHome=tmpfs", "BindPaths=" + Self.optional(folder)]
    }

    var rule: [UInt8]? {
        guard !leds.isEmpty else { return nil }
        let files = "/sys%p/brightness /sys%p/trigger"
        let match = "ACTION!=\"remove\", SUBSYSTEM==\"leds\", KERNEL==\"\(leds.joined(separator: "|"))\""
        return Self.file(["\(match), RUN+=\"/bin/chgrp gpio \(files)\", RUN+=\"/bin/chmod g+w \(files)\""])
    }

    /// The journal's folder, if it has to be made.
    var newFolder: String? { folder.flatMap { tree.has($0) || temporaryFolder != nil ? nil : $0 } }

    var notes: [String] {
        guard let folder else { return [] }
        var notes: [String] = []
        if temporaryFolder != nil || folder.isPath(within: "/run") {
            notes.append("The system clears \(folder), and the journal with it. Choose another output to keep fixes.")
        }
        // An existing folder may be someone's home, so its rights are not setup's to change.
        if let status = try? Files.status(tree[folder]), !tree.serviceHas(0o3, to: status) {
            let word = folder.shellWord
            notes.append(
                "The service may not write in \(folder). Set output to a file in a new folder and run pinfix setup "
                    + "again, or run: sudo chgrp \(Self.group) \(word) && sudo chmod g+rwx \(word)")
        }
        return notes
    }

    private var temporaryFolder: String? {
        ["/tmp", "/var/tmp", "/dev/shm"].first { folder?.isPath(within: $0) == true }
    }

    /// A path in a unit file's spelling. With the dash, a missing one does not stop the service.
    static func optional(_ path: String) -> String {
        let escaped = path.unicodeScalars.map { scalar in
            scalar == "%" ? "%%" : scalar == "\"" || scalar == "\\" ? "\\" + String(scalar) : String(scalar)
        }
        return "\"-\(escaped.joined())\""
    }

    static func file(_ lines: [String]) -> [UInt8] { ([heading] + lines).flatMap { Array($0.utf8) + [0x0A] } }
}
