import Geocoder
import PinfixControl
import PinfixExport
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixOptions
import PinfixSettings
import PinfixText

extension Command {
    static let collect: Command = Command(
        "collect", summary: "Copy the journal to a stick, with its trips, a CSV, a GPX and a map page",
        usage: ["FOLDER"],
        details: """
            Each copy goes into a new folder, inside a folder that is named after this box. No earlier copy is \
            changed. The command prints the new folder's path once the whole copy is on the disk.

              pinfix collect /media/stick
            """,
        options: [.leaflet], settings: ["journal", "readable", "index", "units"], operandCount: 1...1
    ) { arguments throws(Failure) in
        Drafts.removeOnInterruption()
        // Copy in spite of a mistake in the service's settings. On a box with no screen, notes.txt may be the only way
        // to learn of it.
        var mistakes: [String] = []
        var settings = try Settings(arguments) { mistakes.append($0) }
        var collector = Collector(journal: settings.output)
        for mistake in mistakes { collector.note(mistake) }
        settings.addStoredRegions { collector.note($0) }
        collector.readable = settings.serviceJournal.readable
        collector.regions = settings.locator.regions
        collector.units = settings.units
        collector.waiting = settings.waitingRecords(for: [settings.output]) { collector.note($0) }
        do throws(Failure) {
            collector.page = try MapPage(arguments, settings) { collector.note($0) }
        } catch {
            collector.note(error.message)
        }
        let folder = try collector.collect(into: arguments.operands[0], box: BoxName.current)
        for note in collector.notes { Console.warn(note) }
        try Console.print(folder.printable)
        return .done
    }
}
