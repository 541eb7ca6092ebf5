import Geo

/// How a country writes the two lines of an address.
///
/// In a pattern, N is the number, R the road, C the city, S the state, A its abbreviation, P the postcode and
/// L the street line. What stands between two letters is written only between two parts that are known.
struct Wording {
    private let street: StaticString
    private let city: StaticString
    /// The whole address, where it is not the street line followed by the city line.
    private let cityFirst: StaticString?

    private static let table: [(countries: String, street: StaticString, city: StaticString)] = [
        ("us pr gu vi as mp fm mh", "N R", "C, A P"),
        ("ca au cc cx nf", "N R", "C A P"),
        ("gb ie im je gg gi mt nz za sg lk pk bd ke ug gh zw kh mv jm fk bm sa", "N R", "C P"),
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
        ("cn tw kr kp jp", "R N", "P S C"),
    ]

    private static let cityFirstTable: [(countries: String, whole: StaticString)] = [
        ("cn tw jp", "P S C L"), ("kr kp", "S C L, P"), ("hu", "P C, L"), ("ir", "C, L, P"), ("by kg", "S, P C, L"),
        ("kz", "P, S, C, L"),
    ]

    private static let rows: Rows = Rows(table.map { $0.countries })
    private static let cityFirstRows: Rows = Rows(cityFirstTable.map { $0.countries })

    init(countryCode: String?) {
        let row = Self.rows[countryCode]
        street = row.map { Self.table[$0].street } ?? "N R"
        city = row.map { Self.table[$0].city } ?? "C P"
        cityFirst = Self.cityFirstRows[countryCode].map { Self.cityFirstTable[$0].whole }
    }

    static func hasRow(for countryCode: String) -> Bool { rows[countryCode] != nil }

    /// Fills in `line1`, `line2`, `alternative` and `text` from the parts.
    func apply(to address: inout Address, doubt: Doubt = Doubt()) {
        let door = Door(address)
        var line = Line()
        address.line1 = streetLine(for: door, in: &line)
        address.alternative = doubt.runnerUp.flatMap { streetLine(for: $0, in: &line) }
        line.fill(city) { Self.part($0, of: &address) }
        address.line2 = line.take()
        var street = streetInText(for: door, line1: address.line1, doubt: doubt, in: &line)
        var rest = address.line2
        if let cityFirst, let known = street {
            line.fill(cityFirst) { $0 == "L" ? known : Self.part($0, of: &address) }
            street = line.take()
            rest = nil
        }
        if let place = address.place, !door.says(place, isTossUp: doubt.runnerUp != nil) {
            line.append(place)
        }
        if address.match == .town {
            // A built-in town comes with its words, which need its direction.
            line.append(address.text)
        } else {
            line.append(street)
            line.append(rest)
            line.append(address.country)
        }
        address.text = line.take()
    }

    /// The street line with the house's name and the doubts: "Städtle 32 or 34", "Städtle 32 or Äulestrasse 5".
    private func streetInText(for door: Door, line1: String?, doubt: Doubt, in line: inout Line) -> String? {
        var text = line1
        if let other = doubt.runnerUp {
            if let number = door.number, let second = other.number, other.road == door.road {
                text = streetLine(for: Door(number: number + " or " + second, road: door.road), in: &line)
            } else if let first = line1, let second = streetLine(for: other, in: &line) {
                text = first + " or " + second
            }
        } else if door.number != nil, let name = door.name {
            text = line1.map { name + ", " + $0 }
        }
        return doubt.isOnlyNear ? text.map { "near " + $0 } : text
    }

    /// A house's name stands in for a number that it lacks.
    private func streetLine(for door: Door, in line: inout Line) -> String? {
        line.fill(street, with: door.part)
        guard door.number == nil, let name = door.name else { return line.take() }
        return line.take().map { name + ", " + $0 } ?? name
    }

    /// The address is only read. As `inout` it is not copied.
    private static func part(_ letter: Unicode.Scalar, of address: inout Address) -> String? {
        switch letter {
        case "C": return address.city
        case "P": return address.postcode
        case "S": return address.state == address.city ? nil : address.state
        case "A":
            guard let state = address.state else { return nil }
            return States.abbreviation(of: state, in: address.countryCode ?? "")
        default: return nil
        }
    }
}

extension Door {
    /// Whether its line holds `place` already. In a toss-up, a name beside a number is left out.
    fileprivate func says(_ place: String, isTossUp: Bool) -> Bool {
        Self.agree(road, place) || Self.agree(number, place) || (!isTossUp || number == nil) && Self.agree(name, place)
    }

    fileprivate func part(_ letter: Unicode.Scalar) -> String? { letter == "N" ? number : letter == "R" ? road : nil }
}

/// The row of each country in a table. A dictionary would take tens of kilobytes.
private struct Rows {
    private var bySlot: [Int8] = Array(repeating: -1, count: 26 * 26)

    init(_ lists: [String]) {
        for (row, list) in lists.enumerated() {
            for code in list.utf8.split(separator: 0x20) {
                if let slot = Towns.slot(of: String(Substring(code))) { bySlot[slot] = Int8(row) }
            }
        }
    }

    subscript(code: String?) -> Int? {
        code.flatMap(Towns.slot(of:)).flatMap { bySlot[$0] < 0 ? nil : Int(bySlot[$0]) }
    }
}

/// Joins the parts that are known. Bytes are quicker to append to than a string.
private struct Line {
    private var bytes: [UInt8] = []

    init() { bytes.reserveCapacity(96) }

    /// What was appended since the last call.
    mutating func take() -> String? {
        defer { bytes.removeAll(keepingCapacity: true) }
        return bytes.isEmpty ? nil : String(decoding: bytes, as: UTF8.self)
    }

    mutating func append(_ part: String?) {
        guard let part else { return }
        (", " as StaticString).withUTF8Buffer { append(part, after: $0[...]) }
    }

    @inline(__always) mutating func fill(_ pattern: StaticString, with part: (Unicode.Scalar) -> String?) {
        pattern.withUTF8Buffer { letters in
            var start = 0
            for index in letters.indices where letters[index] >= UInt8(ascii: "A") {
                if let text = part(Unicode.Scalar(letters[index])) { append(text, after: letters[start..<index]) }
                start = index + 1
            }
        }
    }

    @inline(__always) private mutating func append(_ part: String, after separator: Slice<UnsafeBufferPointer<UInt8>>) {
        if !bytes.isEmpty { for byte in separator { bytes.append(byte) } }
        var text = part
        text.withUTF8 { bytes.append(contentsOf: $0) }
    }
}
