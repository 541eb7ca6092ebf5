import Geocoder
import PinfixText

/// Decides from its tags what an object means.
struct Interpreter: ~Copyable {
    enum Shape { case node, way, relation }

    private(set) var tags: Tags
    private(set) var translations: Translations = Translations()
    private var meanings: ByteBuffer = ByteBuffer()
    private var locality: ByteBuffer = ByteBuffer()
    private var blockNumber: ByteBuffer = ByteBuffer()
    private var district: ByteBuffer = ByteBuffer()

    init(language: String?) { tags = Tags(language: language) }

    /// The meanings one after another, valid until the next call.
    mutating func meanings(ofTags bytes: ByteReader, on shape: Shape) -> ByteReader {
        meanings.removeAll()
        tags.read(bytes)
        guard !tags.isEmpty else { return .empty }
        addHouse()
        if shape == .node { addPlace() } else { addArea(on: shape) }
        if shape == .way, tags.has(.interpolation) {
            addAddress(Meaning(.interpolations, number: tags[.interpolation]))
        }
        if shape == .way || (shape == .relation && tags[.type].spells("multipolygon")) { addStreet() }
        return meanings.reader
    }

    private var name: ByteReader { tags[.translatedName].or(tags[.name]) }
    private var postcode: ByteReader { tags[.postcode].or(tags[.postalCode]) }

    private mutating func addHouse() {
        let number = tags[.number].or(tags[.streetNumber]).or(tags[.conscriptionNumber])
        guard !number.isAtEnd else { return }
        let isLand = tags.has(.landuse) || tags.has(.boundary) || tags.has(.natural)
        let kind: HouseKind = isLand && !tags.has(.building) ? .grounds : .house
        var house = Meaning(.houses, kind: kind.rawValue, number: number)
        guard tags.has(.block), !tags.has(.street) else { return addAddress(house) }
        // Japan numbers the blocks of a district, then the houses of a block: 丸の内一丁目 9-1.
        blockNumber.removeAll()
        if !number.rest.contains(UInt8(ascii: "-")) {
            blockNumber.append(tags[.block].rest)
            blockNumber.append(byte: UInt8(ascii: "-"))
        }
        blockNumber.append(number.rest)
        district.removeAll()
        district.append(tags[.quarter].rest)
        district.append(tags[.neighbourhood].rest)
        house.number = blockNumber.reader
        addAddress(house, district: district.reader)
    }

    private mutating func addAddress(_ bare: Meaning, district: ByteReader = .empty) {
        var meaning = bare
        meaning.name = tags[.translatedStreet].or(tags[.street])
        add(
            meaning, city: tags[.translatedCity].or(tags[.city]).or(tags[.town]).or(tags[.village]),
            postcode: postcode, state: tags[.state].or(tags[.province]), country: tags[.country],
            place: tags[.addressPlace].or(district))
    }

    private mutating func addStreet() {
        guard let kind = tags[.highway].string.flatMap(Self.streetKind),
            tags.has(.name) || tags.has(.ref) || !name.isAtEnd
        else { return }
        translations.learn(tags[.translatedName], for: tags[.name], isStreet: true)
        add(Meaning(.streets, kind: kind.rawValue, name: name.or(tags[.ref])), postcode: postcode)
    }

    private mutating func addPlace() {
        guard let kind = placeKind, !name.isAtEnd else { return }
        translations.learn(tags[.translatedName], for: tags[.name], isStreet: false)
        // A city has many postcodes, and its node carries at most one of them.
        add(
            Meaning(kind == .city || kind == .town ? .towns : .villages, kind: kind.rawValue, name: name),
            postcode: kind == .city ? .empty : postcode, state: tags[.state].or(tags[.inState]),
            country: tags[.country].or(tags[.inCountry]))
    }

    private mutating func addArea(on shape: Shape) {
        if tags[.boundary].spells("postal_code") {
            let code = postcode.or(tags[.ref]).or(tags[.name])
            if !code.isAtEnd { add(Meaning(.areas, kind: AreaKind.postcode), postcode: code) }
        }
        guard !name.isAtEnd, tags.has(.boundary) || tags.has(.place) else { return }
        translations.learn(tags[.translatedName], for: tags[.name], isStreet: false)
        if let kind = placeKind {
            add(Meaning(.areas, kind: kind == .city || kind == .town ? AreaKind.town : AreaKind.village, name: name))
        }
        guard tags[.boundary].spells("administrative"), let level = tags[.adminLevel].string.flatMap({ UInt8($0) }),
            AreaKind.administrative.contains(level)
        else { return }
        var state = tags[.isoState]
        let country = tags[.isoCountryAlpha2].or(tags[.isoCountry]).or(tags[.countryCode]).or(state.take(2))
        // The coasts of islands, and lines such as "France - Deutschland", carry a country's level but not its code.
        if level == AreaKind.country, country.isAtEnd, shape == .way || tags[.type].spells("multilinestring") { return }
        add(Meaning(.areas, kind: level, name: name), postcode: postcode, country: country)
    }

    private var placeKind: PlaceKind? {
        switch tags[.place].string {
        case "city": .city
        case "town": .town
        case "village": .village
        case "hamlet": .hamlet
        default: nil
        }
    }

    private static func streetKind(_ highway: String) -> Street.Kind? {
        switch highway {
        case "residential", "unclassified", "living_street", "pedestrian", "road": .residential
        case "service", "track", "busway", "bus_guideway", "raceway", "construction": .service
        case "footway", "path", "cycleway", "steps", "bridleway": .path
        case "secondary", "secondary_link", "tertiary", "tertiary_link": .secondary
        case "primary", "primary_link", "trunk", "trunk_link": .primary
        case "motorway", "motorway_link": .motorway
        default: nil
        }
    }

    private mutating func add(
        _ bare: Meaning, city: ByteReader = .empty, postcode: ByteReader = .empty, state: ByteReader = .empty,
        country: ByteReader = .empty, place: ByteReader = .empty
    ) {
        locality.removeAll()
        locality.append(field: city)
        // A list of postcodes does not say which one applies.
        locality.append(field: postcode.rest.contains(UInt8(ascii: ";")) ? .empty : postcode)
        locality.append(field: state)
        locality.append(text: Self.countryCode(country))
        locality.append(field: place)
        var meaning = bare
        if locality.count >= LabelPart.allCases.count { meaning.locality = locality.reader }
        meaning.write(to: &meanings)
    }

    private static func countryCode(_ tag: ByteReader) -> String? {
        guard tag.remaining == 2, let code = tag.string?.asciiLowercased else { return nil }
        return code == "uk" ? "gb" : Geocoder.isCountry(code) ? code : nil
    }
}
