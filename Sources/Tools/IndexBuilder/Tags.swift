import Geocoder
import PinfixText

/// The tags that matter, of one object at a time. The values point into the object.
struct Tags {
    enum Key: String, CaseIterable {
        case number = "addr:housenumber"
        case streetNumber = "addr:streetnumber"
        case conscriptionNumber = "addr:conscriptionnumber"
        case street = "addr:street"
        case addressPlace = "addr:place"
        case block = "addr:block_number"
        case quarter = "addr:quarter"
        case neighbourhood = "addr:neighbourhood"
        case city = "addr:city"
        case town = "addr:town"
        case village = "addr:village"
        case postcode = "addr:postcode"
        case state = "addr:state"
        case province = "addr:province"
        case country = "addr:country"
        case interpolation = "addr:interpolation"
        case postalCode = "postal_code"
        case adminLevel = "admin_level"
        case isoCountry = "ISO3166-1"
        case isoCountryAlpha2 = "ISO3166-1:alpha2"
        case isoState = "ISO3166-2"
        case countryCode = "country_code"
        case inState = "is_in:state"
        case inCountry = "is_in:country_code"
        case name, ref, highway, place, boundary, building, landuse, natural, type
        // These stand for the same key with ":" and the chosen language after it.
        case translatedName = "name:"
        case translatedStreet = "addr:street:"
        case translatedCity = "addr:city:"
    }

    /// OpenStreetMap allows 255 characters.
    private static let valueLimit: Int = 1020

    private var keysByLength: [[(spelling: [UInt8], key: Key)]] = Array(repeating: [], count: 64)
    private var found: [(key: Key, value: ByteReader)] = []

    init(language: String?) {
        for key in Key.allCases {
            let spelling = Array((key.rawValue + (key.rawValue.hasSuffix(":") ? language ?? "" : "")).utf8)
            if spelling.count < keysByLength.count { keysByLength[spelling.count].append((spelling, key)) }
        }
    }

    var isEmpty: Bool { found.isEmpty }

    /// The value without spaces around it; empty if there is none.
    subscript(key: Key) -> ByteReader {
        for tag in found where tag.key.number == key.number { return tag.value }
        return .empty
    }

    func has(_ key: Key) -> Bool { !self[key].isAtEnd }

    mutating func read(_ bytes: ByteReader) {
        found.removeAll(keepingCapacity: true)
        var reader = bytes
        while !reader.isAtEnd {
            let name = reader.terminated()
            let value = reader.terminated()
            guard name.remaining < keysByLength.count else { continue }
            for known in keysByLength[name.remaining]
            where known.spelling.withUnsafeBytes({ name.holdsSameBytes(as: ByteReader($0)) }) {
                found.append((known.key, Self.trimmed(value)))
            }
        }
    }

    private static func trimmed(_ value: ByteReader) -> ByteReader {
        let bytes = value.rest
        guard let first = bytes.firstIndex(where: { $0 > 0x20 }), let last = bytes.lastIndex(where: { $0 > 0x20 })
        else { return .empty }
        var reader = value.moved(to: first)
        return reader.take(min(last + 1 - first, valueLimit))
    }
}

extension Tags.Key {
    /// `==` on this enumeration would compare its strings.
    fileprivate var number: UInt8 { unsafeBitCast(self, to: UInt8.self) }
}

extension ByteReader {
    fileprivate mutating func terminated() -> ByteReader {
        defer { _ = byte() }
        return take(rest.firstIndex(of: 0) ?? remaining)
    }
}
