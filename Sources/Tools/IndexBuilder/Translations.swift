import Geocoder

/// Names in the chosen language, by their local names, since houses name their street and city only locally.
struct Translations {
    /// Keeps the table to about 30 MB. Names past it stay local in addresses.
    private static let byteLimit: Int = 30 << 20

    private var streets: [String: String] = [:]
    private var places: [String: String] = [:]
    private var size: Int = 0

    mutating func learn(_ translation: RawReader, for local: RawReader, isStreet: Bool) {
        guard !translation.isAtEnd, size < Self.byteLimit, let name = local.string, let translated = translation.string,
            name != translated, (isStreet ? streets[name] : places[name]) == nil
        else { return }
        size += 160 + translation.remaining + local.remaining
        if isStreet { streets[name] = translated } else { places[name] = translated }
    }

    /// A part of a house's label in the chosen language, where that is known.
    func translate(_ text: String, as part: LabelPart) -> String {
        guard size > 0 else { return text }
        return switch part {
        case .name: streets[text] ?? text
        case .city, .state, .place: places[text] ?? text
        case .postcode, .countryCode: text
        }
    }
}
