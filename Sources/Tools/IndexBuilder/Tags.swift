import PinfixAddressIndex

/// The tags of one object at a time. Keys and values point into libosmium's copy of the object.
struct Tags {
    /// In bytes. OpenStreetMap allows 255 characters, of up to four bytes each. Longer values are cut.
    private static let valueLimit: Int = 1020

    /// The ending of keys in the chosen language, such as the ":en" of "name:en".
    private let languageSuffix: [UInt8]
    private var pairs: [(key: ByteReader, value: ByteReader)] = []

    init(language: String?) { languageSuffix = Array((":" + (language ?? "")).utf8) }

    /// The tag's value, without white space around it. It is empty if the object has no such tag.
    subscript(key: StaticString) -> ByteReader { value { $0.spells(key) } }

    /// The name in the chosen language, or else the local one.
    var name: ByteReader { translated("name").or(self["name"]) }

    func has(_ key: StaticString) -> Bool { !self[key].isAtEnd }

    /// Returns the value of `key` in the chosen language. It is empty if the object has no such tag.
    func translated(_ key: StaticString) -> ByteReader {
        let length = key.utf8CodeUnitCount
        return value { $0.prefix(length).spells(key) && $0.skipping(length).rest.elementsEqual(languageSuffix) }
    }

    /// `bytes` holds keys and values in turn, each ended by a zero byte.
    mutating func read(_ bytes: ByteReader) {
        pairs.removeAll(keepingCapacity: true)
        var reader = bytes
        while !reader.isAtEnd { pairs.append((reader.terminated(), reader.terminated())) }
    }

    @inline(__always) private func value(whereKey matches: (ByteReader) -> Bool) -> ByteReader {
        guard let bytes = pairs.first(where: { matches($0.key) })?.value,
            let first = bytes.rest.firstIndex(where: { $0 > UInt8(ascii: " ") }),
            let last = bytes.rest.lastIndex(where: { $0 > UInt8(ascii: " ") })
        else { return .empty }
        return bytes.skipping(first).prefix(min(last + 1 - first, Self.valueLimit))
    }
}

extension ByteReader {
    /// Reads a text that ends in a zero byte, and moves past that byte.
    fileprivate mutating func terminated() -> ByteReader {
        defer { _ = byte() }
        return take(rest.prefix { $0 != 0 }.count)
    }
}

/// Maps the local names of streets and places to their names in the chosen language.
///
/// A house's tags give its street and city only in the local language, so they are translated through this table.
struct Translations {
    /// The table stops growing at about 30 MB. Any further names stay untranslated in addresses.
    private static let byteLimit: Int = 30 << 20
    /// An estimate of the memory that an entry takes, apart from the bytes of its two names.
    private static let bytesPerEntry: Int = 160

    private var streets: [String: String] = [:]
    private var places: [String: String] = [:]
    private var size: Int = 0

    mutating func learn(_ translation: ByteReader, for local: ByteReader, isStreet: Bool) {
        guard !translation.isAtEnd, size < Self.byteLimit else { return }
        guard let name = local.string, let translated = translation.string, name != translated else { return }
        let known = isStreet ? streets[name] : places[name]
        guard known == nil else { return }
        size += Self.bytesPerEntry + translation.remaining + local.remaining
        if isStreet { streets[name] = translated } else { places[name] = translated }
    }

    /// Returns a part of a house's label in the chosen language, or unchanged if no translation is known.
    func translate(_ text: String, as part: LabelPart) -> String {
        switch part {
        case .name: streets[text] ?? text
        case .city, .state, .addressPlace, .district: places[text] ?? text
        case .postcode, .countryCode, .ref, .unit, .houseName: text
        }
    }
}
