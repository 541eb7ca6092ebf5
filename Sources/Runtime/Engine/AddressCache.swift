import Geo
import Geocoder
import PinfixLocation
import PinfixText

/// Looks addresses up when they are first needed, and never the same position twice in a row.
package final class AddressCache {
    package struct Query: Equatable {
        package let place: Coordinate
        let accuracy: Metres
        let motion: Motion?
    }

    private let lookUp: (Query) -> Address
    private var findUnbuiltMaps: () -> [UnbuiltMap] = { [] }
    private var last: (query: Query, address: Address)?
    private var knownMaps: [UnbuiltMap] = []

    package init(lookUp: @escaping (Query) -> Address) { self.lookUp = lookUp }

    /// Opens no index until the first lookup, and notices a rebuilt one before each.
    package convenience init(indexPaths: [String]) {
        let geocoder = Geocoder(indexPaths: indexPaths)
        self.init { query in
            geocoder.refresh()
            return geocoder.address(of: query.place, accuracy: query.accuracy, motion: query.motion)
        }
        findUnbuiltMaps = geocoder.unbuiltMaps
    }

    func address(of position: Position) -> Address {
        let fix = position.fix
        let query = Query(place: fix.coordinate, accuracy: position.assumedAccuracy, motion: Motion(of: fix))
        if let last, last.query == query { return last.address }
        let address = lookUp(query)
        last = (query, address)
        return address
    }

    /// A new search at the same spot must see an index that was installed since.
    func forget() { last = nil }

    /// One for each map among the indexes that was not there, or not as it is, at the last call.
    func newWarnings() -> [Problem] {
        let known = knownMaps
        knownMaps = findUnbuiltMaps()
        return knownMaps.filter { !known.contains($0) }.map {
            Problem(.map, "\($0.problem) \($0.remedy) Run: \($0.command.printable)")
        }
    }
}
