import PinfixLinux
import PinfixText

/// The board files on this machine.
package struct BoardCatalogue: Sendable {
    private let root: String
    private let folders: [String]

    package init(root: String = "/", programFolder: String? = Files.programFolder) {
        self.root = root.hasSuffix("/") ? root : root + "/"
        folders = [self.root + "etc/pinfix/boards"] + (programFolder.map(Self.shippedFolders) ?? [])
    }

    /// The path of every board file. A file in /etc hides the shipped file of the same name.
    package var paths: [String] {
        var found: [String] = []
        for folder in folders {
            for file in (try? Files.names(in: folder)) ?? [] {
                guard file.asciiLowercased.hasSuffix(Board.suffix), !file.hasPrefix(".") else { continue }
                if !found.contains(where: { Self.lowercasedName($0) == Self.lowercasedName(file) }) {
                    found.append(folder + "/" + file)
                }
            }
        }
        return found
    }

    /// Whether the board's file came with pinfix, and is not the user's own.
    package func isShipped(_ board: Board) -> Bool {
        let folder = Files.resolved(Files.folder(of: board.path))
        return folders.dropFirst().contains { Files.resolved($0) == folder }
    }

    /// The device tree's names for this machine, the most specific first. A PC has none.
    package var machine: [String] {
        // The path in /proc is a link to the one in /sys. Both are tried, because a sandbox may hide /proc.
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
        if let path = paths.first(where: { Self.lowercasedName($0) == Self.lowercasedName(word) }) {
            return try Board(path: path)
        }
        if word.hasSuffix(Board.suffix), Files.exists(setting) { return try Board(path: setting) }
        let names = ["auto", "none"] + paths.map(Self.lowercasedName).sorted()
        let remedies = [word.didYouMean(names), "Choose \((names + ["the path of a board file"]).alternatives)."]
        throw Failure(.settings, "There is no board \(setting.cited).", remedy: remedies.sentences)
    }

    /// Finds the board file for this machine. If none fits and one cannot be read, that file's error is thrown,
    /// because it may be the file for this machine.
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

    private static func lowercasedName(_ path: String) -> String { Board.name(ofFile: path).asciiLowercased }

    /// Where the shipped board files are: in share/pinfix of an installation, or in the checkout that built the
    /// program.
    private static func shippedFolders(besideProgramIn folder: String) -> [String] {
        // SwiftPM builds into CHECKOUT/.build/TRIPLE/CONFIGURATION.
        var above = folder
        while Files.name(of: above) != ".build", Files.folder(of: above) != above { above = Files.folder(of: above) }
        let checkout = Files.name(of: above) == ".build" ? [Files.folder(of: above) + "/boards"] : []
        return [Files.folder(of: folder) + "/share/pinfix/boards"] + checkout
    }
}
