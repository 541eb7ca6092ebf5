/// The `admin_level`s at which a country's municipalities and their districts are mapped, the preferred level first.
struct Levels {
    /// What a country's letters need between the city and the street.
    enum DistrictRule {
        /// Letters arrive without a district.
        case optional
        /// The district is needed, because streets of one name recur within a city.
        case required
        /// Japan needs the ward, and then the 町 or 丁目.
        case wardAndQuarter
        /// The United Kingdom needs the village before its post town.
        case village
    }

    var city: [UInt8]
    var district: [UInt8] = []
    /// The levels that name the city if no settlement is near and no neighbouring house names one.
    var lastResort: [UInt8] = [8, 7]
    /// Australian addresses name the suburb, and not the city that it is part of.
    var suburbIsCity: Bool = false
    var districtRule: DistrictRule = .optional

    /// In East Asia a place node is often a quarter of a city, so the neighbours' city counts before it.
    var trustsNeighboursOverNodes: Bool { districtRule == .required || districtRule == .wardAndQuarter }

    private static let usual: Levels = Levels(city: [8, 7], district: [10, 9])
    private static let exceptions: [(countries: String, levels: Levels)] = [
        ("au", Levels(city: [9, 10], suburbIsCity: true)),
        ("nl", Levels(city: [10, 8])),
        ("pt", Levels(city: [7])),
        ("jp", Levels(city: [7], district: [8], districtRule: .wardAndQuarter)),
        ("cn", Levels(city: [5], district: [6], districtRule: .required)),
        // Taiwan's addresses begin with the county or the city, and its largest cities are at a state's level.
        ("tw", Levels(city: [6, 5, 4], district: [7, 8], districtRule: .required)),
        // In these countries, no level of boundary reliably gives the town that an address names.
        ("gb", Levels(city: [], districtRule: .village)),
        ("ie ru ua by", Levels(city: [])),
        // In the remaining ones, level 8 is a district, so it must never be taken for the city.
        ("id", Levels(city: [5], district: [8], lastResort: [])),
        ("kr", Levels(city: [6], district: [7, 8], lastResort: [], districtRule: .required)),
        ("co nz ph th tr vn", Levels(city: [6], district: [8], lastResort: [])),
        ("se", Levels(city: [7], district: [8], lastResort: [])),
    ]
    private static let exceptionRows: CountryTable<UInt8> = CountryTable(rows: exceptions.map { $0.countries })

    static func of(country: String?) -> Levels {
        guard let country, let row = exceptionRows[country] else { return usual }
        return exceptions[Int(row)].levels
    }
}
