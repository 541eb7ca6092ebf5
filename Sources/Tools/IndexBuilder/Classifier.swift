import Geocoder
import PinfixAddressIndex
import PinfixText

/// Everything that the index stores about a feature, apart from its shape.
///
/// One object of an extract may give several features. An attribute list is their attributes, one after another.
struct Attributes {
    /// This bit of a house's kind says that its block's number has been put before its own. It is never stored.
    static let blockFlag: UInt8 = 0x80

    var layer: Layer
    var kind: UInt8 = 0
    /// A house number, or the rule of an interpolation line.
    var number: ByteReader = .empty
    var name: ByteReader = .empty
    /// The other parts of the label, as one field for each `LabelPart` after `name`. It is empty if none is known.
    var parts: ByteReader = .empty

    static func read(from reader: inout ByteReader) -> Attributes? {
        guard !reader.isAtEnd, let layer = Layer(rawValue: Int(reader.byte())) else { return nil }
        return Attributes(
            layer: layer, kind: reader.byte(), number: reader.field(), name: reader.field(), parts: reader.field())
    }

    /// For a country, the attributes of its border line. A border is stored even if the outline does not close.
    var border: Attributes? {
        guard layer == .areas, kind == AreaKind.country else { return nil }
        return Attributes(layer: .borders, parts: parts)
    }

    /// Returns the attributes as they are stored for a feature in `box`.
    ///
    /// Other countries have numbered blocks too, but only Japan writes the block as part of the house's number.
    func placed(in box: Box) -> Attributes {
        guard layer == .houses, kind & Self.blockFlag != 0 else { return self }
        var house = self
        house.kind &= ~Self.blockFlag
        let japan = Box(west: 1_220_000_000, south: 240_000_000, east: 1_460_000_000, north: 460_000_000)
        if !japan.touches(box), let hyphen = number.rest.lastIndex(of: UInt8(ascii: "-")) {
            house.number = number.skipping(hyphen + 1)
        }
        return house
    }

    /// For a named place, returns its attributes with the kind that encodes its area.
    func sized(_ squareMetres: Double) -> Attributes {
        Attributes(layer: layer, kind: PlaceKind.kind(ofSquareMetres: squareMetres), name: name)
    }

    func write(to writer: inout ByteBuffer) {
        writer.append(byte: UInt8(layer.rawValue))
        writer.append(byte: kind)
        writer.append(field: number)
        writer.append(field: name)
        writer.append(field: parts)
    }

    /// Returns the first attributes in the list that belong to `layer`.
    static func first(_ layer: Layer, among attributeList: ByteReader) -> Attributes? {
        var reader = attributeList
        while let attributes = Attributes.read(from: &reader) {
            if attributes.layer == layer { return attributes }
        }
        return nil
    }
}

/// Decides from its tags which features an object gives.
struct Classifier: ~Copyable {
    enum Shape { case node, way, relation }

    private var tags: Tags
    private(set) var translations: Translations = Translations()
    private var attributeList: ByteBuffer = ByteBuffer()
    private var parts: ByteBuffer = ByteBuffer()
    private var blockNumber: ByteBuffer = ByteBuffer()
    private var quarter: ByteBuffer = ByteBuffer()

    init(language: String?) { tags = Tags(language: language) }

    /// Returns the attribute list of an object with these tags. It is valid until the next call.
    mutating func attributeList(ofTags bytes: ByteReader, on shape: Shape) -> ByteReader {
        attributeList.removeAll()
        tags.read(bytes)
        guard !bytes.isAtEnd else { return .empty }
        addHouse()
        addPlace()
        if shape == .node { addSettlement() } else { addArea(on: shape) }
        if shape == .way, tags.has("addr:interpolation") {
            addAddress(Attributes(layer: .interpolations, number: tags["addr:interpolation"]))
        }
        if shape == .way || (shape == .relation && tags["type"].spells("multipolygon")) { addStreet() }
        if shape != .node { addBuilding() }
        return attributeList.reader
    }

    /// If the last object was a relation that ties houses to a street, this is the street's name, which may be empty.
    var associatedStreet: ByteReader? {
        guard tags["type"].spells("associatedStreet") || tags["type"].spells("street") else { return nil }
        return tags.name.or(tags["addr:street"])
    }

    private var isTown: Bool { settlementKind == .city || settlementKind == .town }
    private var postcode: ByteReader { tags["addr:postcode"].or(tags["postal_code"]) }

    private mutating func addHouse() {
        let number = tags["addr:housenumber"].or(tags["addr:streetnumber"]).or(tags["addr:conscriptionnumber"])
        guard !number.isAtEnd || tags.has("addr:housename") else { return }
        let isLand = tags.has("landuse") || tags.has("boundary") || tags.has("natural")
        let kind: HouseKind = isLand && !tags.has("building") ? .grounds : .house
        var house = Attributes(layer: .houses, kind: kind.rawValue, number: number)
        readQuarter()
        guard !number.isAtEnd, tags.has("addr:block_number"), !tags.has("addr:street") else {
            return addAddress(house, quarter: quarter.reader)
        }
        // Japan numbers the blocks of a district, then the houses of a block: 丸の内一丁目 9-1.
        blockNumber.removeAll()
        if !number.rest.contains(UInt8(ascii: "-")) {
            blockNumber.append(tags["addr:block_number"])
            blockNumber.append(byte: UInt8(ascii: "-"))
            house.kind |= Attributes.blockFlag
        }
        blockNumber.append(number)
        house.number = blockNumber.reader
        addAddress(house, quarter: quarter.reader)
    }

    /// Fills `quarter` with a Japanese house's 町 and 丁目. Other countries use the same tags for other things.
    private mutating func readQuarter() {
        quarter.replace(with: tags["addr:quarter"])
        quarter.append(tags["addr:neighbourhood"])
        guard !tags.has("addr:block_number"), let name = quarter.reader.string else { return }
        if !name.contains("町"), !name.hasSuffix("丁目") { quarter.removeAll() }
    }

    /// The district, or the village of a house that also names its post town.
    private var district: ByteReader {
        let named = tags["addr:suburb"].or(tags["addr:district"])
        guard named.isAtEnd, tags.has("addr:city") else { return named }
        return tags["addr:village"].or(tags["addr:hamlet"])
    }

    /// Adds a building that has no address. This comes last, so a list that starts with a building holds nothing else.
    private mutating func addBuilding() {
        guard let kind = BuildingKind(tags: tags), Attributes.first(.houses, among: attributeList.reader) == nil
        else { return }
        Attributes(layer: .buildings, kind: kind.rawValue).write(to: &attributeList)
    }

    /// Adds a house or an interpolation line, with the rest of its address from the tags.
    private mutating func addAddress(_ bare: Attributes, quarter: ByteReader = .empty) {
        var attributes = bare
        attributes.name = tags.translated("addr:street").or(tags["addr:street"])
        add(
            attributes,
            city: tags.translated("addr:city").or(tags["addr:city"]).or(tags["addr:town"]).or(tags["addr:village"]),
            postcode: postcode, state: tags["addr:state"].or(tags["addr:province"]), country: tags["addr:country"],
            addressPlace: tags["addr:place"].or(quarter), district: district,
            unit: tags["addr:unit"], houseName: tags["addr:housename"])
    }

    private mutating func addStreet() {
        guard let kind = streetKind else { return }
        let name = tags.name.or(tags["ref"])
        guard !name.isAtEnd else { return }
        translations.learn(tags.translated("name"), for: tags["name"], isStreet: true)
        add(Attributes(layer: .streets, kind: kind.rawValue, name: name), postcode: postcode, ref: tags["ref"])
    }

    /// Adds a named place as a node. If it has an outline, `Attributes.sized` replaces the kind later.
    private mutating func addPlace() {
        let name = tags.name
        guard !name.isAtEnd, isPlace else { return }
        add(Attributes(layer: .places, kind: PlaceKind.node, name: name))
    }

    private var isPlace: Bool {
        if tags.has("building"), !tags["building"].spells("no") { return true }
        if tags["amenity"].spells("hospital") || tags["shelter_type"].spells("basic_hut") { return true }
        if tags["leisure"].spells("park") || tags["leisure"].spells("marina") { return true }
        let tourism = tags["tourism"]
        if tourism.spells("camp_site") || tourism.spells("caravan_site") { return true }
        return tourism.spells("alpine_hut") || tourism.spells("wilderness_hut")
    }

    private mutating func addSettlement() {
        guard let kind = settlementKind else { return }
        let name = tags.name
        guard !name.isAtEnd else { return }
        translations.learn(tags.translated("name"), for: tags["name"], isStreet: false)
        // A city's postcode is left out: the city has many, and its node carries at most one of them.
        add(
            Attributes(layer: isTown ? .towns : .villages, kind: kind.rawValue, name: name),
            postcode: kind == .city ? .empty : postcode, state: tags["addr:state"].or(tags["is_in:state"]),
            country: tags["addr:country"].or(tags["is_in:country_code"]))
    }

    private mutating func addArea(on shape: Shape) {
        if tags["boundary"].spells("postal_code") {
            let code = postcode.or(tags["ref"]).or(tags["name"])
            if !code.isAtEnd { add(Attributes(layer: .areas, kind: AreaKind.postcode), postcode: code) }
        }
        guard tags.has("boundary") || tags.has("place") else { return }
        let name = tags.name
        guard !name.isAtEnd else { return }
        translations.learn(tags.translated("name"), for: tags["name"], isStreet: false)
        if settlementKind != nil {
            add(Attributes(layer: .areas, kind: isTown ? AreaKind.town : AreaKind.village, name: name))
        }
        guard tags["boundary"].spells("administrative"), let level = tags["admin_level"].string.flatMap({ UInt8($0) }),
            AreaKind.administrative.contains(level)
        else { return }
        // A state's code, such as "US-NY", starts with its country's.
        let stateCountry = tags["ISO3166-2"].prefix(2)
        let country = tags["ISO3166-1:alpha2"].or(tags["ISO3166-1"]).or(tags["country_code"]).or(stateCountry)
        // The coasts of islands, and lines such as "France - Deutschland", carry a country's level but no country
        // code. They are not countries, so they are left out.
        if level == AreaKind.country, country.isAtEnd, shape == .way || tags["type"].spells("multilinestring") {
            return
        }
        add(Attributes(layer: .areas, kind: level, name: name), postcode: postcode, country: country)
    }

    private var settlementKind: SettlementKind? {
        switch tags["place"].string {
        case "city": .city
        case "town": .town
        case "village": .village
        case "hamlet": .hamlet
        default: nil
        }
    }

    private var streetKind: StreetKind? {
        switch tags["highway"].string {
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
        _ bare: Attributes, city: ByteReader = .empty, postcode: ByteReader = .empty, state: ByteReader = .empty,
        country: ByteReader = .empty, addressPlace: ByteReader = .empty, district: ByteReader = .empty,
        ref: ByteReader = .empty, unit: ByteReader = .empty, houseName: ByteReader = .empty
    ) {
        parts.removeAll()
        parts.append(field: city)
        // A list of postcodes does not say which one applies.
        parts.append(field: postcode.rest.contains(UInt8(ascii: ";")) ? .empty : postcode)
        parts.append(field: state)
        parts.append(text: Self.countryCode(country))
        parts.append(field: addressPlace)
        parts.append(field: district)
        parts.append(field: ref)
        parts.append(field: unit)
        parts.append(field: houseName)
        var attributes = bare
        // An empty field takes one byte, and there is a field for each part but the name. Any more bytes are text.
        if parts.count >= LabelPart.allCases.count { attributes.parts = parts.reader }
        attributes.write(to: &attributeList)
    }

    private static func countryCode(_ tag: ByteReader) -> String? {
        guard tag.remaining == 2, let code = tag.string?.asciiLowercased else { return nil }
        // Mappers often write UK, but the ISO code is GB.
        if code == "uk" { return "gb" }
        return Geocoder.isCountry(code) ? code : nil
    }
}
