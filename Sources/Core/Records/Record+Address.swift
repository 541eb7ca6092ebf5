import Geo
import PinfixText

extension Record {
    /// The keys that the text form leaves out.
    static let addressParts: [String] = {
        var keys: [String] = []
        Address(match: .none).forEachPart { key, _ in keys.append(key) }
        return keys
    }()

    /// Adds the keys of an address to a record that has none.
    package mutating func add(_ address: Address) {
        appendNew("address", .nonEmpty(address.text))
        appendNew("match", .word(address.match.rawValue))
        appendNew("distance_m", .rounded(address.distance?.value, decimals: 1))
        address.forEachRemark { appendNew($0, .nonEmpty($1)) }
        address.forEachPart { appendNew($0, .nonEmpty($1)) }
    }

    /// The address that the record states. The text form has none of its parts.
    package var address: Address? {
        guard let match = text("match").flatMap(Address.Match.init) ?? text("address").map({ _ in .none }) else {
            return nil
        }
        var address = Address(match: match, text: text("address"))
        address.distance = number("distance_m").map(Metres.init)
        address.indexProblem = text("address_error")
        address.alternative = text("alternative")
        address.place = text("place")
        address.houseNumber = text("house_number")
        address.road = text("road")
        address.city = text("city")
        address.state = text("state")
        address.postcode = text("postcode")
        address.country = text("country")
        address.countryCode = text("country_code")
        address.line1 = text("line1")
        address.line2 = text("line2")
        address.district = text("district")
        address.unit = text("unit")
        address.houseName = text("house_name")
        address.roadRef = text("road_ref")
        return address
    }
}

extension Address {
    /// Appends the line that a bare record of `point` and this address would give, in half the time.
    package func append(at point: Coordinate, to buffer: inout TextBuffer, format: RecordFormat) {
        // For the keys and the numbers.
        var room = 400
        forEachRemark { _, text in room &+= text.map(ByteWriter.room(forQuoted:)) ?? 0 }
        forEachPart { _, text in room &+= text.map(ByteWriter.room(forQuoted:)) ?? 0 }
        buffer.append(room: room + ByteWriter.room(forQuoted: text ?? "")) { writer in
            func append(_ key: String, _ text: String?) {
                guard let text, !text.isEmpty else { return }
                writer.append(key: key, format: format, isFirst: false)
                writer.append(quoted: text)
            }
            func append(_ key: String, value: Record.Value?, isFirst: Bool = false) {
                guard let value else { return }
                writer.append(key: key, format: format, isFirst: isFirst)
                value.append(to: &writer, format: format)
            }
            if format == .json { writer.append(ascii: "{") }
            append("lat", value: .degrees(point.latitude), isFirst: true)
            append("lon", value: .degrees(point.longitude))
            append("address", text)
            append("match", value: .word(match.rawValue))
            append("distance_m", value: .rounded(distance?.value, decimals: 1))
            forEachRemark(append)
            if format == .json { forEachPart(append) }
            writer.append(format == .json ? "}\n" : "\n")
        }
    }

    @inline(__always) fileprivate func forEachRemark(_ visit: (String, String?) -> Void) {
        visit("address_error", indexProblem)
        visit("alternative", alternative)
        visit("place", place)
    }

    @inline(__always) fileprivate func forEachPart(_ visit: (String, String?) -> Void) {
        visit("house_number", houseNumber)
        visit("road", road)
        visit("city", city)
        visit("state", state)
        visit("postcode", postcode)
        visit("country", country)
        visit("country_code", countryCode)
        visit("line1", line1)
        visit("line2", line2)
        visit("district", district)
        visit("unit", unit)
        visit("house_name", houseName)
        visit("road_ref", roadRef)
    }
}
