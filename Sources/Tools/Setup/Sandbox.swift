import Glibc
import PinfixJournal
import PinfixLinux
import PinfixSettings
import PinfixText

/// The LEDs and folders that the settings make the service use, and the lines that let its systemd unit reach them.
package struct Sandbox {
    package static let user: String = "pinfix"
    package static let group: String = "dialout"
    /// AF_NETLINK is needed because looking up a host's name asks the kernel for the board's own addresses.
    static let networkLines: [String] = [
        "PrivateNetwork=no", "IPAddressDeny=", "RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK",
    ]
    static let sharedTmpLine: String = "PrivateTmp=no"

    /// The forms of the lines that open folders to a unit, with the heading of their section.
    static let folderForms: [String] = serviceSection(
        [sharedTmpLine, line(allowingWritesIn: SetupFile.anyValue)] + lines(showingInHome: SetupFile.anyValue))

    static let dropIn: SetupFile = SetupFile(
        path: SetupFile.dropInPath(of: Unit.service.name), forms: folderForms + networkLines)
    static let ledRule: SetupFile = SetupFile(
        path: "/etc/udev/rules.d/61-pinfix-activity-led.rules", forms: [rule(forLEDs: [SetupFile.anyValue])])
    static let mountRule: SetupFile = SetupFile(
        path: "/etc/udev/rules.d/62-pinfix-mount.rules",
        forms: [Mount.rule(mounting: SetupFile.anyValue, on: SetupFile.anyValue)])

    private let leds: [String]
    /// The folders that the packaged unit does not let the service write in.
    let folders: [WrittenFolder]

    init(for settings: Settings, activityLEDs: [String], in tree: Tree) throws(Failure) {
        leds = activityLEDs
        if let badName = leds.first(where: { !$0.isAlphanumeric(orIn: ":_-.") }) {
            throw Failure(
                .settings, "\(badName.cited) is not the name of an LED.",
                remedy: "Correct activity-led in the board file.")
        }
        var folders: [WrittenFolder] = []
        for (setting, file) in settings.writtenFiles {
            guard let folder = try WrittenFolder(of: file, setting: setting, in: tree) else { continue }
            if !folders.contains(where: { $0.path == folder.path }) { folders.append(folder) }
        }
        self.folders = folders
    }

    /// All that the service's drop-in needs for these settings.
    func serviceLines(for settings: Settings, in tree: Tree) -> [String] {
        let sharingLines = settings.gpsdListen == nil ? [] : Self.networkLines
        return ledLines + folderLines + Source(settings.receiver, in: tree).unitLines + sharingLines
    }

    /// ProtectKernelTunables= makes /sys read-only. Each path here is a link, which systemd follows to the LED's
    /// folder.
    var ledLines: [String] { leds.map { Self.line(allowingWritesIn: "/sys/class/leds/" + $0) } }
    var folderLines: [String] { folders.flatMap { $0.unitLines } }

    /// The lines for a unit that only reads the folders. Its sandbox shows it all but those in a home or in /tmp.
    var readingLines: [String] { folders.compactMap { $0.hiddenPath }.flatMap(Self.lines(showingForReading:)) }

    var ledRuleLines: [String] { leds.isEmpty ? [] : [Self.rule(forLEDs: leds)] }
    var mountRuleLines: [String] { folders.compactMap { $0.mount?.rule }.withoutRepeats }

    var notes: [String] { folders.flatMap { $0.notes } }

    /// Whether the unit's ProtectHome= hides this path.
    static func isInHome(_ path: String) -> Bool {
        ["/home", "/root", "/run/user"].contains(where: path.isPath)
    }

    /// The lines under their heading, or nothing if there are none.
    static func serviceSection(_ lines: [String]) -> [String] {
        lines.isEmpty ? [] : ["[Service]"] + lines.withoutRepeats
    }

    static func line(allowingWritesIn path: String) -> String { "ReadWritePaths=" + optionalPath(path) }

    /// systemd can open no path below ProtectHome=yes. ProtectHome=tmpfs hides the homes too, and allows one to be
    /// bound.
    static func lines(showingInHome path: String) -> [String] {
        ["ProtectHome=tmpfs", "BindPaths=" + optionalPath(path)]
    }

    static func lines(showingForReading path: String) -> [String] {
        ["ProtectHome=tmpfs", "BindReadOnlyPaths=" + optionalPath(path)]
    }

    /// `copy` must need no quotes.
    static func line(showing copy: String, inPlaceOf path: String) -> String {
        "BindReadOnlyPaths=\(copy):\(quoted(path))"
    }

    /// Quotes a path for a unit file. The dash before it lets the service start even if the path is missing.
    private static func optionalPath(_ path: String) -> String { quoted("-" + path) }

    private static func quoted(_ path: String) -> String {
        var escaped = ""
        for scalar in path.unicodeScalars {
            switch scalar {
            case "%": escaped += "%%"
            case "\"", "\\": escaped += "\\\(scalar)"
            default: escaped.unicodeScalars.append(scalar)
            }
        }
        return "\"\(escaped)\""
    }

    /// The udev rule that lets the group gpio drive these LEDs.
    private static func rule(forLEDs names: [String]) -> String {
        let files = "/sys%p/brightness /sys%p/trigger"
        let match = #"ACTION!="remove", SUBSYSTEM=="leds", KERNEL=="\#(names.joined(separator: "|"))""#
        return #"\#(match), RUN+="/bin/chgrp gpio \#(files)", RUN+="/bin/chmod g+w \#(files)""#
    }
}

extension Settings {
    /// The files that the service writes wherever a setting says.
    var writtenFiles: [(setting: String, path: String)] {
        let files = [
            ("output", output), ("readable", serviceJournal.readable), ("latest", latestPath(hasSocket: false)),
        ]
        return files.compactMap { setting, path in path.map { (setting, $0) } }
    }
}

extension String {
    /// Whether the text has only ASCII letters, digits and `punctuation`, and so needs no quoting in a rule or a unit.
    func isAlphanumeric(orIn punctuation: String) -> Bool {
        utf8.allSatisfy { isalnum(CInt($0)) != 0 || punctuation.utf8.contains($0) }
    }
}
