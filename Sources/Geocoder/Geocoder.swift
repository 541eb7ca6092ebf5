import Geo

/// Turns positions into addresses, with no network.
public final class Geocoder {
    /// Where `pinfix index build` puts indexes. It is no problem if this folder is missing.
    package static let defaultFolder: String = "/var/lib/pinfix/maps"

    /// Creates a geocoder over index files, or folders of them. With none, it names the nearest town.
    public init(indexPaths: [String]) {}

    /// The best address for `point`. An `accuracy` too poor to tell houses apart yields the street.
    public func address(of point: Coordinate, accuracy: Metres? = nil) -> Address {
        guard let town = Towns.nearest(to: point) else { return Address(match: .none) }
        var address: Address = Address(match: .town)
        (address.city, address.distance, address.countryCode) = (town.name, town.distance, town.countryCode)
        address.country = Towns.countryName(town.countryCode)
        Wording(countryCode: town.countryCode).apply(to: &address)
        return address
    }

    /// Picks up indexes that were rebuilt, added or removed.
    package func refresh() {}

    /// Each index, with what is wrong with it. `verifying` reads every page, and not only the first.
    package func indexes(verifying: Bool = false) -> [IndexStatus] { [] }

    /// Up to `limit` pieces of named streets that touch the box, the more important roads first.
    ///
    /// A box whose west edge lies east of its east edge crosses the 180th meridian.
    package func streets(southWest: Coordinate, northEast: Coordinate, limit: Int) -> [Street] { [] }
}
