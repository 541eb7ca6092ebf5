import Geo
import PinfixAddressIndex
import PinfixText

/// How one country writes an address.
///
/// Each line has a pattern. In it, N is the house number, R the road, D the district, C the city, S the state,
/// A the state's abbreviation, P the postcode and L the whole street line. The text before a letter is a separator,
/// which is written only if that part is known and some earlier part was written.
struct Wording {
    private let streetPattern: StaticString
    private let cityPattern: StaticString
    /// The pattern of the whole address, in countries where it is not the street line followed by the city line.
    private let wholePattern: StaticString?

    private static let lineTable: [(countries: String, street: StaticString, city: StaticString)] = [
        ("us pr gu vi as mp fm mh", "N R", "C, A P"),
        ("ca au cc cx nf", "N R", "C A P"),
        ("gb", "N R", "D, C P"),
        ("ie im je gg gi mt nz za sg lk pk bd ke ug gh zw kh mv jm fk bm sa", "N R", "C P"),
        ("in ng", "N R", "C P, S"),
        ("th", "N R", "C S P"),
        ("vn", "N R", "C, S P"),
        ("mm tt vg", "N R", "C, P"),
        ("ph", "N R", "C, P S"),
        ("my", "N R", "P C, S"),
        ("eg iq ye", "N R", "C, S, P"),
        ("xk mu", "N, R", "C P"),
        ("fr mc lu dz ma tn sn ci cd mg gn re gp mq gf yt nc pf bl mf pm wf am az la om tm tz zm", "N R", "P C"),
        (
            "de at ch li nl be dk no se fi is fo gl ax sj ee lt pl cz sk si hr ba rs me mk al ro gr it sm va hu pt ad "
                + "cy ge tj mn il ps jo sy kw sd et lr cv gw ao ar cl uy py co ec gt hn pa ht", "R N", "P C"
        ),
        ("es md mz", "R, N", "P C"),
        ("tr", "R N", "P C/S"),
        ("mx sv", "R N", "P C, S"),
        ("lv cu do cr", "R N", "C, P"),
        (
            "bg pe bo ni sr aw cw sx bq ai gd lc vc af np bt qa ly ml td cf cm gq st bi er so ss sz bw km mo tl ws sb "
                + "vu ki", "R N", "C P"
        ),
        ("id ve", "R N", "C P, S"),
        ("ir", "R, N", "C, P"),
        ("br", "R, N", "C - A, P"),
        ("ru ua uz", "R, N", "C, S, P"),
        ("by kg", "R, N", "S, P C"),
        ("kz", "R, N", "P, S, C"),
        ("cn tw kr kp jp", "R N", "P S C D"),
    ]

    private static let wholeTable: [(countries: String, whole: StaticString)] = [
        ("cn tw jp", "P S C D L"), ("kr kp", "S C D L, P"), ("hu", "P C, L"), ("ir", "C, L, P"),
        ("by kg", "S, P C, L"), ("kz", "P, S, C, L"),
    ]

    private static let lineRows: CountryTable<UInt8> = CountryTable(rows: lineTable.map { $0.countries })
    private static let wholeRows: CountryTable<UInt8> = CountryTable(rows: wholeTable.map { $0.countries })

    init(countryCode: String?) {
        let code = countryCode ?? ""
        if let row = Self.lineRows[code] {
            (_, streetPattern, cityPattern) = Self.lineTable[Int(row)]
        } else {
            (streetPattern, cityPattern) = ("N R", "C P")
        }
        wholePattern = Self.wholeRows[code].map { Self.wholeTable[Int($0)].whole }
    }

    static func hasRow(for countryCode: String) -> Bool { lineRows[countryCode] != nil }

    /// Fills in `line1`, `line2`, `alternative` and `text` from the other parts of `address`.
    func apply(to address: inout Address, doubt: Doubt = Doubt()) {
        let door = Door(address)
        let locality = CityLine(
            district: address.district, city: address.city, postcode: address.postcode, state: address.state,
            countryCode: address.countryCode ?? "")
        var line = Line()
        address.line1 = streetLine(for: door, using: &line)
        if let runnerUp = doubt.runnerUp { address.alternative = streetLine(for: runnerUp, using: &line) }
        if doubt.mayBeNextDoor, address.alternative == nil { address.alternative = address.line1.map { "near " + $0 } }
        line.fill(cityPattern) { locality.part($0) }
        address.line2 = line.take()

        var place = address.place
        var street: String?
        if place == nil, door.name == nil {
            street = fullStreetLine(for: door, line1: address.line1, doubt: doubt, using: &line)
        } else {
            var shown = door
            shown.dropRepeats(of: &place, city: address.city, doubt: doubt)
            street = fullStreetLine(for: shown, line1: streetLine(for: shown, using: &line), doubt: doubt, using: &line)
        }
        var cityLine = address.line2
        if let wholePattern, let knownStreet = street {
            line.fill(wholePattern) { $0 == "L" ? knownStreet : locality.part($0) }
            street = line.take()
            cityLine = nil
        } else if street == nil, doubt.isOnlyNear {
            // A place's postcode may not reach as far as a position that is only near the place.
            line.fill(cityPattern) { $0 == "P" ? nil : locality.part($0) }
            cityLine = line.take().map { "near " + $0 }
        } else if areSameBytes(cityLine, door.road) {
            // A village with no streets numbers its houses by its own name: "Dolní Březovka 41".
            cityLine = nil
        }

        if let place { line.append(place) }
        if address.match == .town {
            // For a built-in town, `BuiltInPlaces` has already set `address.text` ("12 km S of Kinsale, Ireland"),
            // because the text needs the bearing from the town.
            line.append(address.text)
        } else {
            line.append(street)
            line.append(cityLine)
            // A city that is its own country, such as Singapore, is written once.
            if !areSameBytes(address.country, address.city) { line.append(address.country) }
        }
        address.text = line.take()
    }

    /// Returns the street line as the whole address shows it: with the house's name, the runner-up, or "near".
    private func fullStreetLine(for door: Door, line1: String?, doubt: Doubt, using line: inout Line) -> String? {
        guard var text = line1 else { return nil }
        if let other = doubt.runnerUp {
            let (first, second) = other.precedes(door) ? (other, door) : (door, other)
            if let number = first.number, let otherNumber = second.number, Name.areSame(first.road, second.road) {
                // "Städtle 32 or 34"
                let both = Door(number: number + " or " + otherNumber, road: first.road)
                text = streetLine(for: both, using: &line) ?? text
            } else {
                // "Kirchstrasse 5 or Städtle 32"
                text = [first, second].compactMap { streetLine(for: $0, using: &line) }.joined(separator: " or ")
            }
        } else if door.number != nil, let name = door.name {
            text = name + ", " + text
        }
        if doubt.mayBeNextDoor { return "at or near " + text }
        return doubt.isOnlyNear ? "near " + text : text
    }

    /// Returns the plain street line. A house with no number is given by its name: "Rose Cottage, Main Street".
    private func streetLine(for door: Door, using line: inout Line) -> String? {
        if door.number == nil, let road = door.road {
            line.append(RoadNumber.spelledOut(road))
        } else {
            line.fill(streetPattern) { door.part($0) }
        }
        let text = line.take()
        guard door.number == nil, let name = door.name else { return text }
        guard let text else { return name }
        return name + ", " + text
    }
}

/// Compares two known texts. Comparing strings that are not ASCII as `==` does is many times slower.
@inline(__always) private func areSameBytes(_ one: String?, _ other: String?) -> Bool {
    guard let one, let other, one.utf8.count == other.utf8.count else { return false }
    return one.utf8.elementsEqual(other.utf8)
}

/// The parts of a city line.
private struct CityLine {
    let district: String?
    let city: String?
    let postcode: String?
    let state: String?
    let countryCode: String

    /// The district, unless the city's name says it already, as "수원시 장안구" does.
    private var ownDistrict: String? {
        guard let district, let city else { return district }
        return Name(city).contains(Name(district)) ? nil : district
    }

    /// The state's abbreviation, unless a mapper has put it in the city's name, as in "Vancouver, BC".
    private var ownAbbreviation: String? {
        guard let state else { return nil }
        let abbreviation = States.abbreviation(of: state, in: countryCode)
        return city?.hasSuffix(", " + abbreviation) == true ? nil : abbreviation
    }

    /// Returns the part that a letter of a pattern stands for.
    func part(_ letter: Unicode.Scalar) -> String? {
        switch letter {
        case "D": ownDistrict
        case "C": city
        case "P": postcode
        // A city that is its own state, such as Moscow, is written once.
        case "S": Name.areSame(state, city) ? nil : state
        case "A": ownAbbreviation
        default: nil
        }
    }
}

extension Door {
    /// Clears the house's name or the named `place` where the rest of the address says the same.
    fileprivate mutating func dropRepeats(of place: inout String?, city: String?, doubt: Doubt) {
        // A house with no number needs its name to be told from a runner-up, or to be "near".
        let needsName = number == nil && (doubt.runnerUp != nil || doubt.isOnlyNear)
        // With a runner-up, the line leaves out the name of a house that has a number.
        if number != nil, doubt.runnerUp != nil { name = nil }
        if let text = name, !needsName, restates(text) { name = nil }
        if let text = place, restates(text) || Name.areSame(text, city) { place = nil }

        guard let houseName = name.map(Name.init), let placeName = place.map(Name.init) else { return }
        if houseName.contains(placeName) || Name.areSame(name, place) {
            place = nil
        } else if placeName.contains(houseName), !needsName {
            name = nil
        }
    }

    /// Whether `text` is the street's name, or the street line in other words.
    private func restates(_ text: String) -> Bool {
        if Name.areSame(text, road) { return true }
        guard let number else { return false }
        return Name(text).restates(number: number, road: road)
    }

    /// Returns the part that a letter stands for in the pattern of a street line.
    fileprivate func part(_ letter: Unicode.Scalar) -> String? {
        switch letter {
        case "N": number
        case "R": road
        default: nil
        }
    }
}

/// Joins the parts of a line, and leaves out those that are not known.
///
/// One buffer of bytes serves all the lines of an address. Joining strings instead costs a lookup about 3% more.
private struct Line {
    private var bytes: [UInt8] = []

    /// Most addresses fit the reserved room.
    init() { bytes.reserveCapacity(96) }

    /// Returns the line and starts a new one. Returns nil if the line has no parts.
    mutating func take() -> String? {
        defer { bytes.removeAll(keepingCapacity: true) }
        return bytes.isEmpty ? nil : String(decoding: bytes, as: UTF8.self)
    }

    /// Appends a part after a comma.
    mutating func append(_ part: String?) {
        let comma: StaticString = ", "
        comma.withUTF8Buffer { append(part, after: $0[...]) }
    }

    /// Appends `pattern`, with each letter replaced by its part.
    mutating func fill(_ pattern: StaticString, with part: (Unicode.Scalar) -> String?) {
        pattern.withUTF8Buffer { symbols in
            var separatorStart = 0
            for index in symbols.indices where symbols[index].isASCIIUppercase {
                append(part(Unicode.Scalar(symbols[index])), after: symbols[separatorStart..<index])
                separatorStart = index + 1
            }
        }
    }

    private mutating func append(_ part: String?, after separator: Slice<UnsafeBufferPointer<UInt8>>) {
        guard var part else { return }
        if !bytes.isEmpty { for byte in separator { bytes.append(byte) } }
        part.withUTF8 { bytes.append(contentsOf: $0) }
    }
}
