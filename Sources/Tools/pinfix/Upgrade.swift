import PinfixJournal
import PinfixSettings

extension Command {
    /// The package and the installer run it when they replace the first release.
    static let upgrade: Command = Command(
        "upgrade", summary: "Convert the first release's settings and journals to UTF-8, keeping copies",
        options: [Option("root", .named("DIR"), help: "Work on the system that is mounted here.")], isHidden: true
    ) { arguments throws(Failure) in
        let tree = try Tree(root: arguments.value("root") ?? "/")
        let boards = tree["/etc/pinfix/boards"]
        let boardFiles = ((try? Files.names(in: boards)) ?? []).filter { $0.asciiLowercased.hasSuffix(".board") }
        for path in [tree[Settings.defaultPath]] + boardFiles.map({ boards + "/" + $0 }) { try convert(path) }
        // Only now can the name of the journal be read.
        let journal = JournalFiles(tree[try tree.settings(flags: []).settings.output])
        for path in journal.rotated + [journal.livePath] { try convert(path) }
        return .done
    }

    private static func convert(_ path: String) throws(Failure) {
        do throws(Errno) {
            guard let copy = try EncodingUpgrade.convert(path) else { return }
            Console.warn("Converted \(path.printable) to UTF-8. The original is \(copy.printable).")
        } catch {
            throw error.writing(path)
        }
    }
}
