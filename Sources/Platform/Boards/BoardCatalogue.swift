import PinfixLinux
import PinfixText

extension Board {
    /// The board that the setting means: `auto`, `none`, a name, or the path of a board file. It is nil for `none`,
    /// and for `auto` on an unknown machine. The device tree and /etc are looked for under `root`.
    package static func find(_ setting: String, root: String = "/") throws(Failure) -> Board? {
        try BoardCatalogue(root: root).find(setting)
    }
}

/// The board files on this machine.
package struct BoardCatalogue: Sendable {
    private let root: String
    private let folders: [String]

    package init(root: String = "/", programFolder: String? = Files.programFolder) {
        self.root = root.hasSuffix("/") ? root : root + "/"
        folders = [self.root + "etc/pinfix/boards"] + (programFolder.map(Self.shippedFolders) ?? [])
    }

    /// Every board file. One in /etc hides a shipped one of the same name.
    package var paths: [String] {
        var found: [String] = []
        for folder in folders {
            for file in (try? Files.names(in: folder)) ?? [] {
                guard file.asciiLowercased.hasSuffix(Board.suffix), !file.hasPrefix(".") else { continue }
                if !found.contains(where: { Self.key($0) == Self.key(file) }) { found.append(folder + "/" + file) }
            }
        }
        return found
    }

    /// What the device tree calls this machine, most exact first. It is empty on a PC.
    package var machine: [String] {
        // The second is the same file. /proc's is only a link, which a sandbox may hide.
        let places = ["proc/device-tree/compatible", "sys/firmware/devicetree/base/compatible"]
        let bytes = places.compactMap { try? Files.read(root + $0, limit: 4096) }.first ?? []
        return bytes.split(separator: 0).map { String(decoding: $0, as: UTF8.self).trimmed.asciiLowercased }
    }

    package func find(_ setting: String) throws(Failure) -> Board? {
        let word = setting.trimmed.asciiLowercased
        if word == "none" { return nil }
        if word == "auto" { return try recognise() }
        if setting.utf8.contains(UInt8(ascii: "/")) { return try Board(path: setting) }
        let paths = paths
        if let path = paths.first(where: { Self.key($0) == Self.key(word) }) { return try Board(path: path) }
        if word.hasSuffix(Board.suffix), Files.exists(setting) { return try Board(path: setting) }
        let names = ["auto", "none"] + paths.map(Self.key).sorted()
        throw Failure(
            .settings,
            "There is no board \(setting.cited).\(word.suggestion(among: names)) "
                + "Choose \((names + ["the path of a board file"]).alternatives).")
    }

    /// A broken file matters only if no other fits, since it may have been the one.
    private func recognise() throws(Failure) -> Board? {
        let machine = machine
        guard !machine.isEmpty else { return nil }
        var boards: [Board] = []
        var broken: Failure?
        for path in paths {
            do throws(Failure) { boards.append(try Board(path: path)) } catch { broken = broken ?? error }
        }
        for name in machine {
            if let board = boards.first(where: { $0.compatible.contains(name) }) { return board }
        }
        if let broken { throw broken }
        return nil
    }

    private static func key(_ path: String) -> String { Board.name(ofFile: path).asciiLowercased }

    private static func shippedFolders(besideProgramIn folder: String) -> [String] {
        // SwiftPM builds into CHECKOUT/.build/TRIPLE/CONFIGURATION.
        var above = folder
        while Files.name(of: above) != ".build", Files.folder(of: above) != above { above = Files.folder(of: above) }
        let checkout = Files.name(of: above) == ".build" ? [Files.folder(of: above) + "/boards"] : []
        return [Files.folder(of: folder) + "/share/pinfix/boards"] + checkout
    }
}
