import Geo
import PinfixAddressIndex
import PinfixText

/// Takes a missing postcode, city or district from the tags of the houses nearby. Lengths are in metres.
struct Neighbours {
    enum Postcode: Equatable {
        case known(String)
        case unknown
        /// The neighbours have different postcodes, so not even the town's own postcode can be trusted here.
        case disputed
    }

    /// How many of the nearest houses are consulted: enough that one wrong tag does not decide.
    private static let count: Int = 6
    /// Houses further away than about a block are not consulted.
    private static let reach: Double = 150
    /// The reach in the `samples` layer. It is twice the spacing of the samples, so that several are found.
    private static let sampleReach: Double = 300
    /// In these countries a postcode covers one house or part of one street, so only the houses next door share it.
    private static let countriesWithFinePostcodes: [String] = [
        "gb", "im", "je", "gg", "ie", "nl", "ca", "pt", "br", "ar", "il", "ir", "sg",
    ]

    let locality: Locality

    /// Returns the postcode of the address's street, or else the one that all its neighbours have.
    func postcode(for address: Address, country: String?) -> Postcode {
        guard let distance = address.distance, distance.value <= Lookup.houseReach else { return .unknown }
        let road = address.road
        if let code = postcode(ofStreet: road) { return .known(code) }

        let hasFinePostcodes = country.map(Self.countriesWithFinePostcodes.contains) ?? false
        let houses =
            if hasFinePostcodes {
                nearest(.houses, having: .postcode, reach: Lookup.houseReach) { $0.feature.isNamed(road) }
            } else {
                nearest(.houses, having: .postcode, reach: Self.reach)
            }
        guard let first = houses.first, let code = first.feature[.postcode] else { return .unknown }
        // The nearest one may be the same house, mapped again as an entrance or an outline. Its postcode is certain.
        if address.match == .house, Door(first.feature).isSame(as: Door(address)) { return .known(code) }
        guard houses.dropFirst().allSatisfy({ $0.feature[.postcode] == code }) else { return .disputed }

        if hasFinePostcodes { return Self.lies(address.houseNumber, between: houses) ? .known(code) : .unknown }
        // A single neighbour is enough only if it is next door, on the same street.
        let isNextDoor = first.distance <= Lookup.houseReach && first.feature.isNamed(road)
        return houses.count > 1 || isNextDoor ? .known(code) : .unknown
    }

    /// Returns the nearest city name that two houses use. If no two houses agree, it returns the nearest house's.
    func city() -> String? {
        let samples = nearest(.samples, having: .city, reach: Self.sampleReach)
        let cities = samples.compactMap { $0.feature.city }
        let confirmed = cities.first { city in cities.count { $0 == city } > 1 }
        return confirmed ?? cities.first
    }

    /// Returns the district that the nearest houses name, if they all name the same one.
    func district() -> String? {
        let names = nearest(.houses, having: .district, reach: Self.reach).map { $0.feature[.district] }
        guard let first = names.first, names.allSatisfy({ $0 == first }) else { return nil }
        return first
    }

    /// Whether at least two other houses name a city, and none of them names the city of `address`.
    func contradict(cityOf address: Address) -> Bool {
        let door = Door(address)
        let houses = nearest(.houses, having: .city, reach: Self.reach) { !Door($0.feature).isSame(as: door) }
        return houses.count > 1 && !houses.contains { $0.feature[.city] == address.city }
    }

    /// Whether `houses` include both a lower and a higher number on the same side of the street, odd or even.
    private static func lies(_ number: String?, between houses: [Hit]) -> Bool {
        guard let own = number.flatMap(HouseNumber.leadingValue) else { return false }
        let numbers = houses.compactMap { $0.feature.houseNumber.flatMap(HouseNumber.leadingValue) }
        let sameSide = numbers.filter { $0 % 2 == own % 2 }
        return sameSide.contains { $0 < own } && sameSide.contains { $0 > own }
    }

    /// Returns the postcode in the street's own tags.
    ///
    /// A long street changes its postcode along the way, and only some of its pieces may be tagged. So a tagged
    /// piece does not count if an untagged piece is clearly nearer.
    private func postcode(ofStreet road: String?) -> String? {
        func nearestPiece(having part: LabelPart?, reach: Double) -> Hit? {
            locality.files.nearest(.streets, to: locality.query, reach: reach, having: part) {
                $0.feature.isNamed(road)
            }
        }
        guard let nearest = nearestPiece(having: nil, reach: Lookup.drivewayReach) else { return nil }
        if let code = nearest.feature[.postcode] { return code }
        return nearestPiece(having: .postcode, reach: nearest.distance + Lookup.doorReach)?.feature[.postcode]
    }

    /// Returns the nearest few features that have `part`, nearest first, without those across a national border.
    private func nearest(
        _ layer: Layer, having part: LabelPart, reach: Double, where accepts: (Hit) -> Bool = { _ in true }
    ) -> [Hit] {
        let hits = locality.files.nearest(
            Self.count, of: layer, to: locality.query, reach: reach, having: part, where: accepts)
        guard locality.hasBorders else { return hits }
        return hits.filter { !locality.isAbroad($0) }
    }
}

extension Feature {
    /// The tag `addr:city`, unless a mapper has put a postcode or a state's two capital letters there by mistake.
    var city: String? {
        guard let city = self[.city] else { return nil }
        // Digits, spaces and hyphens come before "A" in ASCII. The bytes of letters in every script come after it.
        let hasLetter = city.utf8.contains { $0 >= UInt8(ascii: "A") }
        let isStateCode = city.utf8.count == 2 && city.utf8.allSatisfy { $0.isASCIIUppercase }
        return hasLetter && !isStateCode ? city : nil
    }
}
