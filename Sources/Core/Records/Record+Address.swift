import Geo

extension Record {
    /// A record of `point` and its address, with no time or event, as `pinfix address` prints it.
    package init(_ address: Address, at point: Coordinate) {
        self = .bare
        reserveRoomForPlace()
        add(point)
        add(address)
    }

    /// Adds the keys of an address. The record must not have any of them yet.
    package mutating func add(_ address: Address) {
        appendNew(.address, .nonEmpty(address.text))
        appendNew(.match, .word(address.match.rawValue))
        appendNew(.distance, .rounded(address.distance?.value, decimals: 1))
        appendNew(.addressError, .nonEmpty(address.indexProblem))
        appendNew(.alternative, .nonEmpty(address.alternative))
        appendNew(.place, .nonEmpty(address.place))
        appendNew(.houseNumber, .nonEmpty(address.houseNumber))
        appendNew(.road, .nonEmpty(address.road))
        appendNew(.city, .nonEmpty(address.city))
        appendNew(.state, .nonEmpty(address.state))
        appendNew(.postcode, .nonEmpty(address.postcode))
        appendNew(.country, .nonEmpty(address.country))
        appendNew(.countryCode, .nonEmpty(address.countryCode))
        appendNew(.line1, .nonEmpty(address.line1))
        appendNew(.line2, .nonEmpty(address.line2))
        appendNew(.district, .nonEmpty(address.district))
        appendNew(.unit, .nonEmpty(address.unit))
        appendNew(.houseName, .nonEmpty(address.houseName))
        appendNew(.roadRef, .nonEmpty(address.roadRef))
    }

    /// Adds the parts of `address`, which the text form leaves out, but only if the record has that same address.
    package mutating func addParts(ofSameAddress address: Address) {
        guard address.text == addressText else { return }
        var whole = Record.bare
        whole.add(address)
        for key in Key.allCases where key.isAddressPart { self[key] = whole[key] }
    }

    /// The whole address on one line, as `address?.text` gives it.
    package var addressText: String? { text(.address) }

    /// The record's address. If the record was read from the text form, the address has no parts, such as `road`.
    package var address: Address? {
        let match: Address.Match? = word(.match)
        guard match != nil || addressText != nil else { return nil }
        var address = Address(match: match ?? Address.Match.none)
        for entry in entries {
            switch entry.key {
            case .address: address.text = text(in: entry)
            case .distance: address.distance = number(in: entry).map(Metres.init)
            case .addressError: address.indexProblem = text(in: entry)
            case .alternative: address.alternative = text(in: entry)
            case .place: address.place = text(in: entry)
            case .houseNumber: address.houseNumber = text(in: entry)
            case .road: address.road = text(in: entry)
            case .city: address.city = text(in: entry)
            case .state: address.state = text(in: entry)
            case .postcode: address.postcode = text(in: entry)
            case .country: address.country = text(in: entry)
            case .countryCode: address.countryCode = text(in: entry)
            case .line1: address.line1 = text(in: entry)
            case .line2: address.line2 = text(in: entry)
            case .district: address.district = text(in: entry)
            case .unit: address.unit = text(in: entry)
            case .houseName: address.houseName = text(in: entry)
            case .roadRef: address.roadRef = text(in: entry)
            default: break
            }
        }
        return address
    }
}
