/// The names and postal abbreviations of states, in the countries whose addresses abbreviate them.
enum States {
    private final class Table: ExpressibleByDictionaryLiteral, Sendable {
        let names: [String: String]
        let codes: [String: String]

        init(dictionaryLiteral states: (String, String)...) {
            names = Dictionary(states) { first, _ in first }
            codes = Dictionary(uniqueKeysWithValues: states.map { code, name in (name, code) })
        }
    }

    /// Returns the postal abbreviation for a state's name, or the name itself if it has none.
    static func abbreviation(of name: String, in country: String) -> String {
        table(of: country)?.codes[name] ?? name
    }

    /// Returns the name for a state's postal abbreviation, or the abbreviation itself if it is not known.
    static func name(of code: String, in country: String) -> String {
        table(of: country)?.names[code] ?? code
    }

    /// Whether the built-in towns and borders have the states of `country`.
    static func areKnown(in country: String?) -> Bool { country == "us" || country == "ca" || country == "au" }

    private static func table(of country: String) -> Table? {
        switch country {
        case "us": unitedStates
        case "ca": canada
        case "au": australia
        case "br": brazil
        default: nil
        }
    }

    private static let unitedStates: Table = [
        "AL": "Alabama", "AK": "Alaska", "AZ": "Arizona", "AR": "Arkansas", "CA": "California", "CO": "Colorado",
        "CT": "Connecticut", "DE": "Delaware", "DC": "District of Columbia", "FL": "Florida", "GA": "Georgia",
        "HI": "Hawaii", "ID": "Idaho", "IL": "Illinois", "IN": "Indiana", "IA": "Iowa", "KS": "Kansas",
        "KY": "Kentucky", "LA": "Louisiana", "ME": "Maine", "MD": "Maryland", "MA": "Massachusetts", "MI": "Michigan",
        "MN": "Minnesota", "MS": "Mississippi", "MO": "Missouri", "MT": "Montana", "NE": "Nebraska", "NV": "Nevada",
        "NH": "New Hampshire", "NJ": "New Jersey", "NM": "New Mexico", "NY": "New York", "NC": "North Carolina",
        "ND": "North Dakota", "OH": "Ohio", "OK": "Oklahoma", "OR": "Oregon", "PA": "Pennsylvania", "PR": "Puerto Rico",
        "RI": "Rhode Island", "SC": "South Carolina", "SD": "South Dakota", "TN": "Tennessee", "TX": "Texas",
        "UT": "Utah", "VT": "Vermont", "VA": "Virginia", "WA": "Washington", "WV": "West Virginia", "WI": "Wisconsin",
        "WY": "Wyoming",
    ]

    /// Mappers spell Québec in two ways. The first entry gives the name that pinfix writes.
    private static let canada: Table = [
        "AB": "Alberta", "BC": "British Columbia", "MB": "Manitoba", "NB": "New Brunswick",
        "NL": "Newfoundland and Labrador", "NS": "Nova Scotia", "NT": "Northwest Territories", "NU": "Nunavut",
        "ON": "Ontario", "PE": "Prince Edward Island", "QC": "Québec", "QC": "Quebec", "SK": "Saskatchewan",
        "YT": "Yukon",
    ]

    private static let australia: Table = [
        "ACT": "Australian Capital Territory", "NSW": "New South Wales", "NT": "Northern Territory",
        "QLD": "Queensland", "SA": "South Australia", "TAS": "Tasmania", "VIC": "Victoria", "WA": "Western Australia",
    ]

    private static let brazil: Table = [
        "AC": "Acre", "AL": "Alagoas", "AP": "Amapá", "AM": "Amazonas", "BA": "Bahia", "CE": "Ceará",
        "DF": "Distrito Federal", "ES": "Espírito Santo", "GO": "Goiás", "MA": "Maranhão", "MT": "Mato Grosso",
        "MS": "Mato Grosso do Sul", "MG": "Minas Gerais", "PA": "Pará", "PB": "Paraíba", "PR": "Paraná",
        "PE": "Pernambuco", "PI": "Piauí", "RJ": "Rio de Janeiro", "RN": "Rio Grande do Norte",
        "RS": "Rio Grande do Sul", "RO": "Rondônia", "RR": "Roraima", "SC": "Santa Catarina", "SP": "São Paulo",
        "SE": "Sergipe", "TO": "Tocantins",
    ]
}
