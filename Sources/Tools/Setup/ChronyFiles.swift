import Glibc
import PinfixLinux
import PinfixText

/// What chrony needs before it takes samples from the service: a reference clock, and a socket that is not root's alone.
package struct ChronyFiles {
    /// Debian's AppArmor profile lets chronyd make only /run/chrony.*.sock.
    package static let usualSocket: String = "/run/chrony.pinfix.sock"
    static let clockPath: String = "/etc/chrony/conf.d/50-pinfix-setup.conf"
    package static let dropInPath: String = "/etc/systemd/system/chrony.service.d/50-pinfix-setup.conf"

    private static let mainPath: String = "/etc/chrony/chrony.conf"

    private let socket: String
    private let tree: Tree

    init(socket: String, in tree: Tree) throws(Failure) {
        self.socket = socket
        self.tree = tree
        // chrony's file has no quoting, and the two units' sandboxes share nothing else that chronyd may write.
        let isPlain = socket.utf8.allSatisfy { isalnum(CInt($0)) != 0 || "/_-.".utf8.contains($0) }
        guard isPlain, ["/run", "/var/run"].contains(Files.folder(of: socket)) else {
            throw Failure(
                .settings,
                "chrony-socket is \(socket.cited). Both services need a plain name in /run itself. "
                    + "Set it to \(Self.usualSocket).")
        }
    }

    package static func isInstalled(in tree: Tree) -> Bool {
        ["/usr/sbin", "/usr/bin", "/usr/local/sbin"].contains { tree.has($0 + "/chronyd") }
    }

    /// Nil if the user has named the socket to chrony already.
    var clock: [UInt8]? {
        let others = tree.lines(of: Self.mainPath) + tree.linesBeside(Self.clockPath)
        guard !others.contains(where: { Self.words(of: $0).starts(with: ["refclock", "SOCK", socket]) }) else {
            return nil
        }
        // A sentence comes a little after the second that it names. The delay keeps NTP servers from being ruled out.
        return Sandbox.file(["refclock SOCK \(socket) refid GPS poll 2 offset 0.2 delay 0.5"])
    }

    /// With the dash, chrony still starts if the socket is gone. With the plus, the commands run as root.
    var dropIn: [UInt8] {
        Sandbox.file([
            "[Service]", "ExecStartPost=-+/bin/chgrp \(Sandbox.group) \(socket)",
            "ExecStartPost=-+/bin/chmod 660 \(socket)",
        ])
    }

    var notes: [String] {
        var notes: [String] = []
        let folder = Files.folder(of: Self.clockPath)
        let readsFolder = tree.lines(of: Self.mainPath).map(Self.words).contains { words in
            ["confdir", "include"].contains(words.first) && words.contains { $0.isPath(within: folder) }
        }
        if !readsFolder, clock != nil {
            notes.append("chrony does not read \(folder). Add the line 'confdir \(folder)' to its chrony.conf.")
        }
        let name = Files.name(of: socket)
        if !name.hasPrefix("chrony.") || !name.hasSuffix(".sock") {
            notes.append("AppArmor may keep chrony from making \(socket). It allows \(Self.usualSocket).")
        }
        return notes
    }

    private static func words(of line: String) -> [String] {
        line.split { $0 == " " || $0 == "\t" }.map { String($0) }
    }
}
