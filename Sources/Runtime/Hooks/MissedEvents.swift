import Geo
import PinfixEngine
import PinfixJournal
import PinfixLinux
import PinfixLocation
import PinfixRecords

/// The first of the events that a hook has missed, read back from the journal as the hook would have had them.
struct MissedEvents: Sendable {
    var items: [Backlog.Item] = []
    /// Where the unread events begin.
    var rest: JournalPlace
    /// Whether some of the events have been deleted from the journal.
    var areSomeGone: Bool

    /// It waits for the disk.
    init(in gap: JournalStretch, of journal: String, named names: [Event.Name], indexPaths: [String]) throws(Failure) {
        let portion = try gap.readPortion(in: journal) { record in record.name.map(names.contains) == true }
        rest = portion.rest
        areSomeGone = portion.isStartGone
        let finder = AddressFinder(indexPaths: indexPaths, on: nil)
        for (var record, format, mark) in portion.records {
            // The text form has no parts of an address, such as `road`, so they are looked up again.
            if format == .text, let address = record.addressedPosition.flatMap(finder.address) {
                record.addParts(ofSameAddress: address)
            }
            guard let event = Event(record) else { continue }
            // Pruning writes these records itself, so no hook has ever been run for one.
            if case .tag(_, .keep, _) = event.kind { continue }
            items.append(Backlog.Item(event: event, line: mark))
        }
    }
}
