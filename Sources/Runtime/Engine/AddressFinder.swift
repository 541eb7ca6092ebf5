import Geo
import Geocoder
import PinfixLinux
import PinfixLocation
import PinfixMotion
import PinfixText

/// Looks addresses up, one at a time, without making the event loop wait for the disk that holds the indexes.
///
/// A caller asks for an address at each turn of the loop until it gets one. The loop calls `collect` first in each
/// turn, and `watch` last.
package final class AddressFinder {
    package struct Query: Equatable, Sendable {
        package let place: Coordinate
        let accuracy: Metres
        let travel: Travel?
    }

    private let worker: WorkerThread?
    private let lookUp: @Sendable (Query) -> Address
    private let findUnbuiltExtracts: @Sendable () -> [UnbuiltExtract]
    private var lookup: (query: Query, job: Job<Address>)?
    /// The last answer. One fix often makes several events, and `status` asks about it again.
    private var found: (query: Query, address: Address)?
    private var survey: Job<[UnbuiltExtract]>?
    private var knownExtracts: [UnbuiltExtract] = []

    /// Both functions run on `worker`. With none they run at once, which suits a saved log since that can wait.
    package init(
        on worker: WorkerThread?, lookUp: @escaping @Sendable (Query) -> Address,
        findUnbuiltExtracts: @escaping @Sendable () -> [UnbuiltExtract] = { [] }
    ) {
        self.worker = worker
        self.lookUp = lookUp
        self.findUnbuiltExtracts = findUnbuiltExtracts
    }

    /// No index is opened until the first lookup, and each lookup notices an index that has been rebuilt.
    package convenience init(indexPaths: [String], on worker: WorkerThread?, warnsOfMaps: Bool = true) {
        // Only the worker uses the geocoder, for one job at a time.
        nonisolated(unsafe) let geocoder = Geocoder(indexPaths: indexPaths)
        self.init(
            on: worker,
            lookUp: { query in
                geocoder.refresh()
                return geocoder.address(of: query.place, accuracy: query.accuracy, travel: query.travel)
            },
            findUnbuiltExtracts: { warnsOfMaps ? geocoder.unbuiltExtracts() : [] })
    }

    /// Returns the address if it is known. Otherwise it starts the lookup, unless another is still running.
    package func address(of position: Position) -> Address? {
        let fix = position.fix
        let query = Query(place: fix.coordinate, accuracy: position.assumedAccuracy, travel: position.travel)
        if found?.query != query, lookup == nil {
            lookup = (query, Job(on: worker) { [lookUp] in lookUp(query) })
            if worker == nil { collect() }
        }
        return found?.query == query ? found?.address : nil
    }

    /// Takes the answer of a lookup that has finished.
    package func collect() {
        guard let lookup, let address = lookup.job.result else { return }
        found = (lookup.query, address)
        self.lookup = nil
    }

    package func watch(with poller: inout Poller) {
        lookup?.job.watch(with: &poller)
        survey?.watch(with: &poller)
    }

    /// Forgets the last answer, so that a new search at the same spot sees an index that was installed since.
    package func forget() { found = nil }

    /// Starts to look among the indexes for OpenStreetMap extracts, which the user may have taken for indexes.
    package func surveyMaps() {
        if survey == nil { survey = Job(on: worker, findUnbuiltExtracts) }
    }

    /// Once the survey has finished, returns a warning for each extract that is new or has changed since the last one.
    package func takeWarnings() -> [Problem] {
        guard let extracts = survey?.result else { return [] }
        let newExtracts = extracts.filter { !knownExtracts.contains($0) }
        survey = nil
        knownExtracts = extracts
        return newExtracts.map { Problem(.map, "\($0.problem) \($0.remedy) Run: \($0.command.printable)") }
    }
}
