/// A place in words. A part that is not known is nil, never empty.
public struct Address: Hashable, Sendable {
    /// What was matched, from the most to the least exact.
    ///
    /// Later versions may add cases, so give a `switch` a `default`.
    public enum Match: String, Sendable {
        /// A mapped house number or house name.
        case house
        /// A number estimated along an interpolation line.
        case interpolated
        /// A named street.
        case street
        /// A city or district with no street nearby, or a country with no town within 1,000 km.
        case area
        /// A town of the built-in table.
        case town
        /// Nothing was matched. This happens far out at sea.
        case none
    }

    /// What was matched.
    public var match: Match
    /// How far the matched thing is from the position.
    public var distance: Metres?
    /// The street line of another house or street that the position's accuracy cannot rule out, if there is one.
    public var alternative: String?
    /// The named campsite, park, hut, marina, hospital or building that contains the position.
    public var place: String?
    /// The house's own name, with or without a number.
    public var houseName: String?
    /// The flat or unit within the house.
    public var unit: String?
    /// The house number as it is written on the house.
    public var houseNumber: String?
    /// The street, or the place that the house number belongs to.
    public var road: String?
    /// The road's number, such as "B 27", where a street was matched.
    public var roadRef: String?
    /// The district or suburb.
    public var district: String?
    /// The city, town or village.
    public var city: String?
    /// The state or province.
    public var state: String?
    /// The postal code.
    public var postcode: String?
    /// The country's name.
    public var country: String?
    /// The ISO 3166-1 alpha-2 code, in lower case.
    public var countryCode: String?
    /// The street line, in the country's own order.
    public var line1: String?
    /// The city line, in the country's own order.
    public var line2: String?
    /// The whole address on one line. It shows any doubt: "Städtle 32 or 34, 9490 Vaduz, Liechtenstein".
    public var text: String?
    /// Why an index could not be used for this lookup, if one was missing or damaged.
    public var indexProblem: String?

    /// Creates an address with no parts. They can then be set, as a test might need.
    public init(match: Match) { self.match = match }

    /// Creates an address that has only its text.
    public init(match: Match, text: String?) {
        self.match = match
        self.text = text
    }
}
