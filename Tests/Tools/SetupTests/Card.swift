import Foundation
import PinfixSettings

@testable import PinfixSetup

/// The card of a Raspberry Pi with pinfix and chrony installed, in a folder that is removed with this object.
final class Card {
    static let config: String = "/boot/firmware/config.txt"
    static let commandLine: String = "/boot/firmware/cmdline.txt"

    let tree: Tree

    init(settings: String = "") throws {
        let root = NSTemporaryDirectory() + "/pinfix-card-" + UUID().uuidString
        try FileManager.default.createDirectory(atPath: root, withIntermediateDirectories: true)
        tree = try Tree(root: root)
        try put("dtparam=audio=on\n", at: Self.config)
        try put("console=serial0,115200 console=tty1 root=/dev/mmcblk0p2\n", at: Self.commandLine)
        try put(
            "config-line = enable_uart=1\nconsole = serial0\nactivity-led = ACT\n", at: "/etc/pinfix/boards/a.board")
        try put("board = a\n" + settings, at: Settings.defaultPath)
        try put("", at: "/usr/sbin/chronyd")
        try put("confdir /etc/chrony/conf.d\n", at: "/etc/chrony/chrony.conf")
        try put("[Install]\nWantedBy=sockets.target\n", at: "/usr/lib/systemd/system/pinfix-gpsd.socket")
        try put("[Service]\n", at: "/usr/lib/systemd/system/pinfix-usb-copy@.service")
    }

    deinit { try? FileManager.default.removeItem(atPath: tree.prefix) }

    func put(_ text: String, at path: String) throws {
        let file = URL(fileURLWithPath: tree[path])
        try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        try Data(text.utf8).write(to: file)
    }

    func text(at path: String) throws -> String { try String(contentsOfFile: tree[path], encoding: .utf8) }

    /// The text of each file and the target of each link, by path.
    func files() throws -> [String: String] {
        var files: [String: String] = [:]
        for name in try FileManager.default.subpathsOfDirectory(atPath: tree.prefix) {
            let path = "/" + name
            let target = try? FileManager.default.destinationOfSymbolicLink(atPath: tree[path])
            files[path] = target ?? (try? text(at: path))
        }
        return files
    }

    func planSetup(_ sharing: Sharing = Sharing()) throws -> Plan {
        let (settings, problem) = try tree.settings(flags: [])
        if let problem { throw problem }
        return try Plan(preparing: tree, for: settings, sharing: sharing)
    }

    func planUndo() throws -> Plan { try Plan(undoing: tree) }
}
