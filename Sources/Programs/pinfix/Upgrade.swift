import PinfixJournal
import PinfixLinux
import PinfixOptions
import PinfixSettings
import PinfixSetup
import PinfixText
import PinfixTextFile

extension Command {
    /// The package and scripts/install run this command when they replace release 1.0.0.
    static let upgrade: Command = Command(
        "upgrade", summary: "Convert the first release's settings and journals to UTF-8, keeping copies",
        options: [
            Option("root", .named("DIR"), help: "Work on the system that is mounted here."),
            Option("keep-led", help: "Only set 'led' to the pin that releases before 1.3.0 drove by default."),
            Option("close-regions", help: "Only close the settings files that hold regions to other users."),
        ], isHidden: true
    ) { arguments throws(Failure) in
        let tree = try Tree(root: arguments.value("root") ?? "/")
        if arguments.has("keep-led") { return keepWiredLED(in: tree) }
        let areRegionsClosed = OpenRegions.close(in: tree)
        if arguments.has("close-regions") { return areRegionsClosed ? .done : .settings }
        // The settings come first, because they name the journal, and cannot be read until they are converted.
        let failedSettings = settingsFiles(in: tree).filter { !convert($0) }
        let failedJournals = try journalFiles(in: tree).filter { !convert($0) }
        return failedSettings.isEmpty && failedJournals.isEmpty ? .done : .inputOutput
    }

    private static func keepWiredLED(in tree: Tree) -> ExitStatus {
        do throws(Failure) {
            let plan = try Plan(keepingWiredLEDIn: tree)
            try plan.carryOut()
            for line in plan.closingAdvice { Console.warn(line) }
            return .done
        } catch {
            Console.warn(
                "\(error.cause) A wired LED is now off unless 'led' names its line. To turn it on, run "
                    + "'sudo pinfix setup --wired-led' on the board.")
            return .inputOutput
        }
    }

    /// The settings file and the user's own board files.
    private static func settingsFiles(in tree: Tree) -> [String] {
        let folder = "/etc/pinfix/boards"
        let names = (try? Files.names(in: tree[folder])) ?? []
        let boardFiles = names.filter { $0.asciiLowercased.hasSuffix(".board") }.map { folder + "/" + $0 }
        return ([Settings.defaultPath] + boardFiles).compactMap(tree.resolved).map { tree[$0] }
    }

    /// The rotated journals and the live one.
    ///
    /// This command runs as root, and the service's user can make symbolic links in the journal's folder. A link could
    /// lead root to rewrite any file. So links among the rotated files are skipped, and the live journal may be a link
    /// only if it leads to a journal.
    private static func journalFiles(in tree: Tree) throws(Failure) -> [String] {
        let output = tree[try tree.settings(flags: []).settings.output]
        let journal = JournalFiles(output)
        var paths = journal.rotated.filter { Files.target(ofLink: $0) == nil }
        if journal.livePath == output || JournalFiles.isJournal(journal.livePath) { paths.append(journal.livePath) }
        return paths
    }

    /// Converts a file if it needs that, and tells the user. Returns false if the conversion failed.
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
