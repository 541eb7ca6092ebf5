import PinfixLinux
import PinfixText

/// The two files that chrony needs to take time samples from the service.
///
/// One declares the socket as a reference clock. The other lets the service write to it, as chrony makes it for root
/// only.
package struct ChronyFiles {
    /// Debian's AppArmor profile lets chronyd make only /run/chrony.*.sock.
    static let usualSocket: String = "/run/chrony.pinfix.sock"
    package static let dropInPath: String = SetupFile.dropInPath(of: "chrony.service")

    static let clock: SetupFile = SetupFile(
        path: "/etc/chrony/conf.d/50-pinfix-setup.conf", forms: [clockLine(for: SetupFile.anyValue)])
    static let dropIn: SetupFile = SetupFile(path: dropInPath, forms: dropInLines(for: SetupFile.anyValue))

    /// The options with which Debian starts chronyd.
    static let options: DefaultsVariable = DefaultsVariable(path: "/etc/default/chrony", name: "DAEMON_OPTS")

    private static let mainPath: String = "/etc/chrony/chrony.conf"

    private let socket: String
    private let tree: Tree

    init(socket: String, in tree: Tree) throws(Failure) {
        self.socket = socket
        self.tree = tree
        // chrony.conf has no quoting. /run is the only folder that chronyd may write in and the service can see.
        guard socket.isAlphanumeric(orIn: "/_-."), ["/run", "/var/run"].contains(Files.folder(of: socket)) else {
            throw Failure(
                .settings,
                "chrony-socket is \(socket.cited), but chrony and pinfix need a plain name directly in /run.",
                remedy: "Set it to \(Self.usualSocket).")
        }
    }

    package static func isInstalled(in tree: Tree) -> Bool {
        ["/usr/sbin", "/usr/bin", "/usr/local/sbin"].contains { tree.has($0 + "/chronyd") }
    }

    /// Adds `-s`, with which chronyd starts from the time at which it last saved its drift file.
    ///
    /// chrony replaces systemd-timesyncd, and on Raspberry Pi OS 13 nothing else carries the time across a boot.
    static func restoringTime(_ options: [String]?) -> [String] {
        let options = options ?? []
        return options.contains("-s") ? options : options + ["-s"]
    }

    /// Whether Debian's chronyd is started without `-s`.
    package static func forgetsTime(in tree: Tree) -> Bool {
        guard let bytes = try? tree.read(options.path) else { return false }
        let words = options.words(in: bytes)
        return restoringTime(words) != words
    }

    /// Empty if the user has already declared this socket to chrony.
    var clockLines: [String] {
        let usersLines = tree.lines(of: Self.mainPath) + tree.linesBeside(Self.clock.path)
        let isDeclared = usersLines.contains { Self.words(of: $0).starts(with: ["refclock", "SOCK", socket]) }
        return isDeclared ? [] : [Self.clockLine(for: socket)]
    }

    var dropInLines: [String] { Self.dropInLines(for: socket) }

    var notes: [String] {
        var notes: [String] = []
        let folder = Files.folder(of: Self.clock.path)
        let readsFolder = tree.lines(of: Self.mainPath).map(Self.words).contains { words in
            ["confdir", "include"].contains(words.first) && words.contains { $0.isPath(within: folder) }
        }
        if !readsFolder, !clockLines.isEmpty {
            notes.append("chrony does not read \(folder). Add the line 'confdir \(folder)' to its chrony.conf.")
        }
        let name = Files.name(of: socket)
        if !name.hasPrefix("chrony.") || !name.hasSuffix(".sock") {
            notes.append("AppArmor may keep chrony from making \(socket). It allows \(Self.usualSocket).")
        }
        return notes
    }

    /// `offset` corrects for the time by which a sentence follows the second that it names. `delay` tells chrony that
    /// this time is uncertain, so that chrony does not reject NTP servers for disagreeing with the receiver.
    private static func clockLine(for socket: String) -> String {
        "refclock SOCK \(socket) refid GPS poll 2 offset 0.2 delay 0.5"
    }

    /// The dash lets chrony start even if a command fails, and the plus runs the command as root.
    private static func dropInLines(for socket: String) -> [String] {
        Sandbox.serviceSection([
            "ExecStartPost=-+/bin/chgrp \(Sandbox.group) \(socket)", "ExecStartPost=-+/bin/chmod 660 \(socket)",
        ])
    }

    private static func words(of line: String) -> [String] {
        line.split { $0 == " " || $0 == "\t" }.map { String($0) }
    }
}
