import Geo
import Geocoder

/// Looks addresses up when they are first needed, and never the same position twice in a row.
package final class AddressCache {
    private let lookUp: (Coordinate, Metres?) -> Address
    private var last: (place: Coordinate, accuracy: Metres?, address: Address)?

    package init(lookUp: @escaping (Coordinate, Metres?) -> Address) { self.lookUp = lookUp }

    /// Opens no index until the first lookup, and notices a rebuilt one before each.
    package convenience init(indexPaths: [String]) {
        var geocoder: Geocoder?
        self.init { place, accuracy in
            geocoder?.refresh()
            let current = geocoder ?? Geocoder(indexPaths: indexPaths)
            geocoder = current
            return current.address(of: place, accuracy: accuracy)
        }
    }

    func address(of place: Coordinate, accuracy: Metres?) -> Address {
        if let last, last.place == place, last.accuracy == accuracy { return last.address }
        let address = lookUp(place, accuracy)
        last = (place, accuracy, address)
        return address
    }

    /// A new search at the same spot must see an index that was installed since.
    func forget() { last = nil }
}
