import Geo

extension Record {
    /// A record at the fix's own time, with the keys of a fix.
    package init(event: String, fix: Fix, accuracy: Metres?, address: Address?) {
        self.init(time: fix.time, event: event)
        reserveRoom(forFields: address == nil ? 10 : 28)
        appendNew("lat", .degrees(fix.coordinate.latitude))
        appendNew("lon", .degrees(fix.coordinate.longitude))
        appendNew("accuracy_m", .rounded(accuracy?.value, decimals: 4))
        if let address { add(address) }
        appendNew("alt_m", .rounded(fix.altitude?.value, decimals: 3))
        if let hdop = fix.hdop, hdop > 0, hdop < 99 { appendNew("hdop", .rounded(hdop, decimals: 4)) }
        if let count = fix.satellitesUsed, count > 0 { appendNew("sats", .integer(count)) }
        appendNew("speed_mps", .rounded(fix.metresPerSecond, decimals: 4))
        appendNew("course_deg", .rounded(fix.course?.value, decimals: 3))
        appendNew("receiver_accuracy_m", .rounded(fix.receiverAccuracy?.value, decimals: 3))
    }

    /// Sets `lat` and `lon`.
    package mutating func add(_ coordinate: Coordinate) {
        self["lat"] = .degrees(coordinate.latitude)
        self["lon"] = .degrees(coordinate.longitude)
    }

    /// Sets the keys of an address, and clears those that it lacks.
    package mutating func add(_ address: Address) {
        self["address"] = .nonEmpty(address.text)
        self["match"] = .word(address.match.rawValue)
        self["distance_m"] = .rounded(address.distance?.value, decimals: 1)
        self["address_error"] = .nonEmpty(address.indexProblem)
        self["house_number"] = .nonEmpty(address.houseNumber)
        self["road"] = .nonEmpty(address.road)
        self["city"] = .nonEmpty(address.city)
        self["state"] = .nonEmpty(address.state)
        self["postcode"] = .nonEmpty(address.postcode)
        self["country"] = .nonEmpty(address.country)
        self["country_code"] = .nonEmpty(address.countryCode)
        self["line1"] = .nonEmpty(address.line1)
        self["line2"] = .nonEmpty(address.line2)
    }

    /// The address that the record states. The text form has none of its parts.
    package var address: Address? {
        guard let match = text("match").flatMap(Address.Match.init) ?? text("address").map({ _ in .none }) else {
            return nil
        }
        var address = Address(match: match)
        address.text = text("address")
        address.distance = number("distance_m").map(Metres.init)
        address.indexProblem = text("address_error")
        address.houseNumber = text("house_number")
        address.road = text("road")
        address.city = text("city")
        address.state = text("state")
        address.postcode = text("postcode")
        address.country = text("country")
        address.countryCode = text("country_code")
        address.line1 = text("line1")
        address.line2 = text("line2")
        return address
    }

    /// Whether the text form leaves this key out.
    static func isAddressPart(_ key: String) -> Bool {
        switch key {
        case "house_number", "road", "city", "state", "postcode", "country", "country_code", "line1", "line2": true
        default: false
        }
    }
}
