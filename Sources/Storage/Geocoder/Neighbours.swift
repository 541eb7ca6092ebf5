import Geo

/// What the houses around a place say of its postcode and city. Lengths are in metres.
struct Neighbours {
    /// So many of the nearest are asked.
    private static let count: Int = 6
    private static let reach: Double = 150
    private static let sampleReach: Double = 300
    /// Here a postcode covers part of one street, or one house, so only the houses next door know it.
    private static let finePostcodes: [String] = [
        "gb", "im", "je", "gg", "ie", "nl", "ca", "pt", "br", "ar", "il", "ir", "sg",
    ]

    let locality: Locality

    enum Postcode: Equatable {
        case known(String)
        case unknown
        /// The neighbours differ, so not even the town's own postcode can be trusted here.
        case disputed
    }

    /// The postcode of the address's street, or else the one that its neighbours all have.
    func postcode(for address: Address, country: String?) -> Postcode {
        let isAmongHouses = address.distance.map { $0.value <= Lookup.houseReach } ?? false
        guard isAmongHouses else { return .unknown }
        let road = address.road
        if let code = postcode(ofStreet: road) { return .known(code) }
        let isFine = country.map(Self.finePostcodes.contains) ?? false
        let houses = nearest(.houses, having: .postcode, reach: isFine ? Lookup.houseReach : Self.reach) {
            !isFine || $0.feature.isNamed(road)
        }
        guard let first = houses.first, let code = first.feature[.postcode] else { return .unknown }
        // The house's own entrance or outline is no guess.
        if address.match == .house, Door(first.feature).isSame(as: Door(address)) { return .known(code) }
        guard houses.dropFirst().allSatisfy({ $0.feature[.postcode] == code }) else { return .disputed }
        let isNextDoor = first.distance <= Lookup.houseReach && first.feature.isNamed(road)
        let isEnough = isFine ? Self.lies(address.houseNumber, between: houses) : houses.count > 1 || isNextDoor
        return isEnough ? .known(code) : .unknown
    }

    /// Whether a lower and a higher number on the same side of the street are among `houses`.
    private static func lies(_ number: String?, between houses: [Hit]) -> Bool {
        func value(_ number: String?) -> Int? { number.flatMap { Int($0.prefix { $0.isASCII && $0.isNumber }) } }
        guard let own = value(number) else { return false }
        let side = houses.compactMap { value($0.feature.houseNumber) }.filter { $0 % 2 == own % 2 }
        return side.contains { $0 < own } && side.contains { $0 > own }
    }

    /// What the nearest house calls its city, unless it is alone in that and others agree.
    func city() -> String? {
        let samples = nearest(.samples, having: .city, reach: Self.sampleReach) { _ in true }
        let cities = samples.compactMap { $0.feature.city }
        return cities.first { city in cities.count { $0 == city } > 1 } ?? cities.first
    }

    /// The one that all the nearest houses name.
    func district() -> String? {
        let names = nearest(.houses, having: .district, reach: Self.reach) { _ in true }.map { $0.feature[.district] }
        return names.allSatisfy { $0 == names[0] } ? names.first ?? nil : nil
    }

    /// Whether at least two other houses name a city, and none names that of `address`.
    func contradict(cityOf address: Address) -> Bool {
        let door = Door(address)
        let houses = nearest(.houses, having: .city, reach: Self.reach) { !Door($0.feature).isSame(as: door) }
        return houses.count > 1 && !houses.contains { $0.feature[.city] == address.city }
    }

    /// A long street changes its postcode on the way, and only some of its pieces may state one.
    private func postcode(ofStreet road: String?) -> String? {
        func piece(having part: LabelPart, reach: Double) -> Hit? {
            locality.files.nearest(.streets, to: locality.query, reach: reach, having: part) {
                $0.feature.isNamed(road)
            }
        }
        guard let coded = piece(having: .postcode, reach: Lookup.drivewayReach) else { return nil }
        let nearer = coded.distance - Lookup.doorReach
        if nearer > 0, piece(having: .name, reach: nearer) != nil { return nil }
        return coded.feature[.postcode]
    }

    /// The nearest few on this side of any border, nearest first.
    private func nearest(_ layer: Layer, having part: LabelPart, reach: Double, where accepts: (Hit) -> Bool) -> [Hit] {
        locality.files.nearest(Self.count, of: layer, to: locality.query, reach: reach, having: part, where: accepts)
            .filter { !locality.isAbroad($0) }
    }
}

extension Feature {
    /// Its `addr:city`, unless that is a slip: a postcode, or a state's two letters.
    var city: String? {
        guard let city = self[.city], city.utf8.contains(where: { $0 >= 0x41 }) else { return nil }
        return city.utf8.count == 2 && city.utf8.allSatisfy { $0 &- 0x41 < 26 } ? nil : city
    }
}
