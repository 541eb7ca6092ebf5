import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixSetup
import PinfixText
import PinfixTextFile

extension Command {
    /// The package and the installer run it when they replace the first release.
    static let upgrade: Command = Command(
        "upgrade", summary: "Convert the first release's settings and journals to UTF-8, keeping copies",
        options: [Option("root", .named("DIR"), help: "Work on the system that is mounted here.")], isHidden: true
    ) { arguments throws(Failure) in
        let tree = try Tree(root: arguments.value("root") ?? "/")
        let boards = "/etc/pinfix/boards"
        let boardFiles = ((try? Files.names(in: tree[boards])) ?? []).filter { $0.asciiLowercased.hasSuffix(".board") }
        var isDone = ([Settings.defaultPath] + boardFiles.map { boards + "/" + $0 }).compactMap(tree.resolved).map {
            convert(tree[$0])
        }
        // Only now can the name of the journal be read.
        let output = tree[try tree.settings(flags: []).settings.output]
        let journal = JournalFiles(output)
        // The service's user can make links there, and root must not be led by one to some other file.
        let isOwn = journal.livePath == output || JournalFiles.isJournal(journal.livePath)
        isDone += (journal.rotated.filter { Files.target(ofLink: $0) == nil } + (isOwn ? [journal.livePath] : [])).map(
            convert)
        return isDone.contains(false) ? .inputOutput : .done
    }

    private static func convert(_ path: String) -> Bool {
        do throws(Failure) {
            guard let copy = try EncodingUpgrade.convert(path) else { return true }
            Console.warn("Converted \(path.printable) to UTF-8. The original is \(copy.printable).")
            return true
        } catch {
            Console.warn("\(error.message) Then run 'sudo pinfix upgrade'.")
            return false
        }
    }
}
